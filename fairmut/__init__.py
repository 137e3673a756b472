"""Learn which flaws in training data break a model's fairness, and what mends it."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fairmut import datasets, metrics, operators, strategies, stream, studies
    from fairmut.data.dataset import Dataset

__version__ = "0.1.0"
__all__ = ["Dataset", "datasets", "metrics", "operators", "strategies", "stream", "studies"]

_HOMES = {"Dataset": "data.dataset"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that nobody waits for the parts they don't need."""
    if name in _HOMES:
        return getattr(importlib.import_module(f"fairmut.{_HOMES[name]}"), name)
    if name in __all__:
        return importlib.import_module(f"fairmut.{name}")
    raise AttributeError(f"module 'fairmut' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
