"""Copies of a model that are untrained, faithful to it, and the same for the same seed."""

import copy
import random
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator


def seeded(model: Any, seed: int, *, as_given: bool = False) -> Any:
    """An untrained copy with every `random_state` in it set; if `as_given`, every unset one."""
    return with_seed(untrained(model), seed, as_given=as_given)


def untrained(model: Any) -> Any:
    """A copy that has learned nothing.

    scikit-learn's `clone` keeps nothing but the constructor's arguments, so it is used only where
    there is training to forget.
    """
    return clone(model, safe=False) if is_trained(model) else copy.deepcopy(model)


def with_seed(model: Any, seed: int, *, as_given: bool = False) -> Any:
    """The model itself, with every `random_state` in it set."""
    for part in parts_of(model):
        if as_given and getattr(part, "random_state", None) is not None:
            continue
        if hasattr(part, "set_params") and "random_state" in _settings(part):
            part.set_params(random_state=seed)
        elif "random_state" in getattr(part, "__dict__", ()):
            part.random_state = seed
    return model


def is_trained(model: Any) -> bool:
    """By scikit-learn's conventions. A part that is frozen on purpose doesn't count."""

    def trained(part: Any) -> bool:
        learned = any(name.endswith("_") and not name.startswith("__") for name in vars(part))
        # A Pipeline answers for its last step, which is asked in its own turn.
        asked = hasattr(part, "__sklearn_is_fitted__") and not hasattr(part, "steps")
        return learned or (asked and bool(part.__sklearn_is_fitted__()))

    estimators = (part for part in parts_of(model) if hasattr(part, "fit"))
    return any(trained(part) for part in estimators if not isinstance(part, FrozenEstimator))


def parts_of(value: Any, seen: set[int] | None = None) -> Iterator[Any]:
    """Every estimator and splitter in a model: itself, its steps, and the candidates of a grid."""
    seen = set() if seen is None else seen
    if isinstance(value, str | type) or id(value) in seen:
        return
    inner: Any = ()
    if isinstance(value, Mapping):
        inner = value.values()
    elif isinstance(value, list | tuple):
        inner = value
    elif hasattr(value, "__dict__") and (hasattr(value, "fit") or hasattr(value, "split")):
        seen.add(id(value))
        yield value
        if not isinstance(value, FrozenEstimator):
            inner = list(_settings(value).values())
    for item in inner:
        yield from parts_of(item, seen)


def deciding(parts: Iterable[Any]) -> list[Any]:
    """Those that classify. What a Pipeline has before its last step doesn't, whatever it can do."""
    parts = list(parts)
    before = [part.steps[:-1] for part in parts if hasattr(part, "steps")]
    preparing = {id(part) for part in [*fitted_parts(before), *parts_of(before)]}
    return [part for part in parts if hasattr(part, "predict") and id(part) not in preparing]


def fitted_parts(value: Any, seen: set[int] | None = None) -> Iterator[Any]:
    """Every estimator that a fitted model holds, however deep inside it."""
    seen = set() if seen is None else seen
    if id(value) in seen or isinstance(value, type):
        return
    seen.add(id(value))
    is_estimator = hasattr(value, "__dict__") and callable(getattr(value, "fit", None))
    if is_estimator:
        yield value
    inner: Any = ()
    if isinstance(value, list | tuple):
        inner = value
    elif is_estimator or hasattr(value, "estimator"):
        inner = getattr(value, "__dict__", {}).values()
    for item in inner:
        yield from fitted_parts(item, seen)


@contextmanager
def global_seed(seed: int) -> Iterator[None]:
    """For what has no `random_state` and draws from NumPy's or Python's shared generator."""
    numpy_state, python_state = np.random.get_state(), random.getstate()
    np.random.seed(seed)
    random.seed(int(seed))
    try:
        yield
    finally:
        np.random.set_state(numpy_state)
        random.setstate(python_state)


def _settings(part: Any) -> dict[str, Any]:
    """Its parameters and, unless it keeps to scikit-learn's rules for sure, its attributes."""
    if not hasattr(part, "get_params"):
        return dict(vars(part))
    if type(part).__module__.startswith("sklearn."):
        return dict(part.get_params(deep=False))
    return {**vars(part), **part.get_params()}
