"""Runs the tutorial's commands for real, and shows each with what it printed."""

import contextlib
import inspect
import io
import runpy
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from IPython.display import Markdown, display

from compendium import standalone
from compendium.analysis.stored import AUDITS
from fairmut import cli

EXAMPLES = Path(__file__).parents[1] / "examples"
IN_A_NOTEBOOK = """\
import os
import sysconfig
from pathlib import Path

# Work in a folder of its own, with the commands of this notebook's Python.
if Path.cwd().name != "fairmut-tutorial":
    Path("fairmut-tutorial").mkdir(exist_ok=True)
    os.chdir("fairmut-tutorial")
os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]"""


class Terminal:
    """In a copy of the folder `examples`, where the audits find their fits from an earlier run.

    An audit retrains some of those, and starts afresh if they come out otherwise.

    Each output also carries the cells that do the same in the page's downloaded notebook.
    """

    def __init__(self) -> None:
        self._temporary = tempfile.TemporaryDirectory()
        self.folder = Path(shutil.copytree(EXAMPLES, Path(self._temporary.name, "examples")))
        shutil.copytree(AUDITS / "tutorial", self.folder, dirs_exist_ok=True)
        self._cells = [IN_A_NOTEBOOK]
        self._written: set[str] = set()

    def show(self, name: str, language: str) -> None:
        self._write(name)
        text = (self.folder / name).read_text()
        self._display(f"The file `{name}`:\n\n```{language}\n{text}```", is_cell=True)

    def run(self, command: str, status: int = 0) -> str:
        """Fail unless it ends with this exit status. Standard error, the progress, isn't shown."""
        command = " \\\n  ".join(inspect.cleandoc(command).splitlines())
        program, *words = shlex.split(command.replace("\\\n", ""))
        out, error, path = io.StringIO(), io.StringIO(), list(sys.path)
        with (
            contextlib.chdir(self.folder),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(error),
        ):
            ended = cli.main(words) if program == "fairmut" else _python(*words)
        sys.path[:] = path
        if ended != status:
            raise RuntimeError(f"{command} ended with {ended}:\n{out.getvalue()}{error.getvalue()}")
        printed = f"\n\n```text\n{out.getvalue()}```" if out.getvalue() else ""
        if program == "python":
            self._write(*words)
        self._cells.append(f"!{command}")
        self._display(f"```sh\n{command}\n```{printed}", is_cell=not printed)
        return out.getvalue()

    def _write(self, name: str) -> None:
        if name not in self._written:
            self._written.add(name)
            self._cells.append(f"%%writefile {name}\n{(self.folder / name).read_text()}")

    def _display(self, text: str, *, is_cell: bool) -> None:
        """`is_cell` says that the notebook's cells show all that this text does."""
        metadata = {standalone.CODE: self._cells, standalone.IS_CODE: is_cell}
        display(Markdown(text), metadata=metadata)
        self._cells = []


def _python(script: str) -> int:
    runpy.run_path(script)
    return 0
