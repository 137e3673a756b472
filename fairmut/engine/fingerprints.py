"""A hash of a model or an operator that changes with its settings, and with the user's code in it.

A class or function from a file stands for that file's text. One from a notebook or from the running
script stands for its compiled code and for the globals that this refers to. A change in a file that
only those other files import goes unnoticed.
"""

import inspect
import sys
import uuid
from contextlib import suppress
from functools import cached_property
from types import CodeType, FunctionType, ModuleType
from typing import Any

from joblib.hashing import NumpyHasher

LIBRARIES = {*sys.stdlib_module_names, "fairmut", "numpy", "pandas", "scipy", "sklearn"}


def fingerprint(value: Any) -> str:
    try:
        return str(_Hasher().hash(value))
    except Exception:  # what can't be looked into may have changed
        return uuid.uuid4().hex


class _Hasher(NumpyHasher):
    """It walks a value as pickle does, which would know code by its name alone."""

    def __init__(self) -> None:
        super().__init__()
        self._met: set[Any] = set()

    def save(self, value: Any) -> None:
        if isinstance(value, type | FunctionType) and _is_the_users(value.__module__):
            is_new = value not in self._met
            self._met.add(value)
            value = [value.__qualname__, _content(value) if is_new else None]
        elif isinstance(value, CodeType):
            value = [value.co_code, value.co_consts, value.co_names]
        elif isinstance(value, ModuleType):
            value = [value.__name__, _text(value) if _is_the_users(value.__name__) else None]
        elif isinstance(value, property | cached_property):
            value = [value.fget if isinstance(value, property) else value.func]
        elif isinstance(value, frozenset):  # its order differs between processes
            value = set(value)
        elif _is_the_users(type(value).__module__) and hasattr(value, "__dict__"):
            value = [type(value), vars(value)]
        elif not isinstance(value, type | FunctionType) and hasattr(value, "__wrapped__"):
            value = [type(value).__name__, value.__wrapped__]  # such as a static or cached function
        super().save(value)


def _content(code: Any) -> list[Any]:
    text = None if code.__module__ == "__main__" else _text(sys.modules.get(code.__module__))
    if isinstance(code, FunctionType):
        enclosed = [cell.cell_contents for cell in code.__closure__ or ()]
        used = {} if text else {n: code.__globals__.get(n) for n in _names(code.__code__)}
        return [text, code.__code__, code.__defaults__, code.__kwdefaults__, enclosed, used]
    if text and "<locals>" not in code.__qualname__:
        return [text, code.__bases__]
    written = {
        name: own
        for name, own in vars(code).items()
        if inspect.isfunction(own) or not name.startswith(("__", "_abc_"))
    }
    return [text, code.__bases__, written]


def _names(code: CodeType) -> list[str]:
    inner = (own for own in code.co_consts if isinstance(own, CodeType))
    return [*code.co_names, *(name for own in inner for name in _names(own))]


def _text(module: Any) -> str | None:
    with suppress(OSError, TypeError):  # a compiled or interactive module has none
        return inspect.getsource(module)
    return None


def _is_the_users(module: str | None) -> bool:
    return module == "__main__" or str(module).partition(".")[0] not in LIBRARIES
