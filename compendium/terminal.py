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

from compendium.analysis.stored import AUDITS
from fairmut import cli

EXAMPLES = Path(__file__).parents[1] / "examples"


class Terminal:
    """In a copy of the folder `examples`, where the audits find their fits from an earlier run.

    An audit retrains some of those, and starts afresh if they come out otherwise.
    """

    def __init__(self) -> None:
        self._temporary = tempfile.TemporaryDirectory()
        self.folder = Path(shutil.copytree(EXAMPLES, Path(self._temporary.name, "examples")))
        shutil.copytree(AUDITS / "tutorial", self.folder, dirs_exist_ok=True)

    def show(self, name: str, language: str) -> None:
        display(Markdown(f"```{language}\n{(self.folder / name).read_text()}```"))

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
        display(Markdown(f"```sh\n{command}\n```{printed}"))
        return out.getvalue()


def _python(script: str) -> int:
    runpy.run_path(script)
    return 0
