"""Writes a page's tables and figures to the folder that its parameter `export` names."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from IPython import get_ipython

from compendium import markup


@dataclass
class _Page:
    start: str = ""
    names: Counter[str] = field(default_factory=Counter)
    waiting: dict[str, Callable[[], bytes]] = field(default_factory=dict)
    """A chapter shows its first results before it comes to its parameters."""


def start_names_with(*words: object) -> None:
    """Those that tell this run from others, so that one folder can serve them all."""
    _page().start = "".join(f"{word}-" for word in words)


def name_for(caption: str) -> str:
    """One that nothing else on the page has."""
    names, name = _page().names, markup.file_name(caption)
    names[name] += 1
    return name if names[name] == 1 else f"{name}-{names[name]}"


def offer(file: str, content: Callable[[], bytes]) -> None:
    variables, waiting = _variables(), _page().waiting
    waiting[file] = content
    if not variables.get("export"):
        return
    folder = Path(str(variables["export"])).expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    while waiting:
        name, made = waiting.popitem()
        (folder / f"{_page().start}{name}").write_bytes(made())


def _page() -> _Page:
    page: _Page = _variables().setdefault("_exported", _Page())
    return page


def _variables() -> dict[str, Any]:
    """Those of the running notebook."""
    shell = get_ipython()
    return shell.user_ns if shell else {}
