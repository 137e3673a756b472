"""What all operators share: a rate, an aim, and the drawing of rows."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fairmut.data.dataset import Dataset
from fairmut.data.selection import Mask
from fairmut.errors import InputError, require_choice

Rows: TypeAlias = NDArray[np.intp]
"""Positions of rows, as opposed to their index labels."""

COPIES_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3
"""Only then may a mutant share columns with its input, since writing to one can't reach both."""


class NoChangeWarning(UserWarning):
    """An operator found nothing to change, so the mutant equals its input.

    Examples
    --------
    >>> import warnings
    >>> from fairmut import datasets, operators
    >>> from fairmut.operators import NoChangeWarning
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     mutant = operators.LabelFlip(rate=0.0001)(datasets.load("german"))
    ...
    >>> caught[0].category is NoChangeWarning
    True
    """


@dataclass(frozen=True, kw_only=True)
class Operator(ABC):
    """A way to change training rows. Call it with a `Dataset` and a seed to get a mutant.

    To write your own, subclass it as a frozen dataclass and implement `mutate`.

    Parameters
    ----------
    rate
        The share of the rows aimed at that is drawn, from 0 to 1, rounded to whole rows.
    group
        Aim at the `"privileged"` or `"unprivileged"` rows alone.
    label
        Aim at the `"favourable"` or `"unfavourable"` rows alone.

    Examples
    --------
    >>> from fairmut import datasets
    >>> from fairmut.operators import Operator
    >>> data = datasets.load("german")
    >>> class KeepOnly(Operator):
    ...     def mutate(self, data, rows, rng):
    ...         return data.take(rows)
    ...
    >>> len(KeepOnly(rate=0.25)(data, seed=0))
    250
    """

    rate: float
    group: Literal["privileged", "unprivileged"] | None = None
    label: Literal["favourable", "unfavourable"] | None = None
    has_a_rate: ClassVar[bool] = True
    """Whether `rate` may be varied."""

    def __post_init__(self) -> None:
        check_rate(self.rate)
        require_choice("group", self.group, ["privileged", "unprivileged", None])
        require_choice("label", self.label, ["favourable", "unfavourable", None])

    def __call__(self, data: Dataset, *, seed: int = 0) -> Dataset:
        """A mutant of `data`: the same one for the same seed."""
        before = data.frame.copy(deep=not COPIES_ON_WRITE)  # a user's `mutate` may write to it
        mutant = self.mutate(data, self.rows(data, seed=seed), np.random.default_rng(seed))
        if _checked(mutant).frame.equals(before) and self.rate:
            message = (
                f"{self} changed nothing: the values are constant, or too few rows were drawn."
            )
            warnings.warn(message, NoChangeWarning, stacklevel=2)
        return mutant

    def __or__(self, other: Callable[..., Dataset]) -> "Chain":
        """This operator, and then the other."""
        return Chain((self, other)) if callable(other) else NotImplemented

    def __ror__(self, other: Callable[..., Dataset]) -> "Chain":
        return Chain((other, self)) if callable(other) else NotImplemented

    def _at_rate(self, rate: float) -> Self:
        return replace(self, rate=rate) if self.has_a_rate else self

    def rows(self, data: Dataset, *, seed: int = 0) -> Rows:
        """Draw a sample of the rows aimed at, stratified by class.

        Parameters
        ----------
        data
            The rows to draw from.
        seed
            The same seed draws the same rows.

        Returns
        -------
        numpy.ndarray
            Their positions, in rising order.
        """
        from sklearn.model_selection import StratifiedShuffleSplit

        check_seed(seed)
        aimed = np.flatnonzero(self._aim(data))
        classes = data.is_favourable[aimed]
        size = whole_rows(self.rate, len(aimed))
        if min(size, len(aimed) - size, classes.sum(), (~classes).sum()) < 2:  # nothing to stratify
            drawn = np.random.RandomState(seed).permutation(len(aimed))[:size]
        else:
            splitter = StratifiedShuffleSplit(1, test_size=size, random_state=seed)
            _, drawn = next(splitter.split(aimed, classes))
        return aimed[np.sort(drawn)]

    def count(self, data: Dataset, *, seed: int = 0) -> int:
        """Count the rows that are drawn.

        Parameters
        ----------
        data
            The rows to draw from.
        seed
            The same seed draws the same rows.

        Returns
        -------
        int
            The length of `rows`.
        """
        return whole_rows(self.rate, int(self._aim(data).sum()))

    @abstractmethod
    def mutate(self, data: Dataset, rows: Rows, rng: np.random.Generator) -> Dataset:
        """Change the drawn rows. This is what a subclass implements.

        Parameters
        ----------
        data
            The input, which must be left as it is.
        rows
            The positions drawn.
        rng
            The source of all further randomness.

        Returns
        -------
        Dataset
            The mutant.
        """

    def on_test(self, test: Dataset, *, seed: int = 0) -> Dataset:
        """Fit the test rows to the mutant's columns.

        Parameters
        ----------
        test
            The untouched test rows.
        seed
            The seed that the mutant was made with.

        Returns
        -------
        Dataset
            The same rows. They differ only by a column added or lost.
        """
        return test

    def _aim(self, data: Dataset) -> Mask:
        aimed = np.ones(len(data), dtype=bool)
        if self.group:
            aimed &= data.is_privileged == (self.group == "privileged")
        if self.label:
            aimed &= data.is_favourable == (self.label == "favourable")
        return aimed


@dataclass(frozen=True)
class Chain(Operator):
    """Several operators, one after the other. Write it as `a | b`.

    Each step draws its own rows, from what the step before has left. The first gets the chain's
    seed, so it does just what it would do alone. The chain's `rate` is the highest of its steps'.

    Parameters
    ----------
    steps
        Operators, or functions `f(data, seed)` that return a `Dataset`.

    Examples
    --------
    >>> from fairmut import datasets
    >>> from fairmut.operators import DropRows, MissingValues
    >>> both = MissingValues("age", rate=0.1) | DropRows(rate=0.1)
    >>> mutant = both(datasets.load("german"), seed=0)
    >>> len(mutant), bool(mutant.frame["age"].isna().any())
    (900, True)
    """

    steps: tuple[Callable[..., Dataset], ...]
    rate: float = field(default=1.0, init=False)
    group: None = field(default=None, init=False)
    label: None = field(default=None, init=False)

    def __post_init__(self) -> None:
        steps = tuple(step for own in self.steps for step, _ in steps_of(own, 0))
        rates = [own.rate for own in steps if isinstance(own, Operator) and own.has_a_rate]
        object.__setattr__(self, "steps", steps)
        object.__setattr__(self, "rate", max(rates, default=1.0))

    def __repr__(self) -> str:
        return " | ".join(getattr(step, "__name__", repr(step)) for step in self.steps)

    def __call__(self, data: Dataset, *, seed: int = 0) -> Dataset:
        for step, own_seed in steps_of(self, seed):
            data = mutated(step, data, own_seed)
        return data

    def mutate(self, data: Dataset, rows: Rows, rng: np.random.Generator) -> Dataset:
        return self(data, seed=int(rng.integers(2**32)))

    def on_test(self, test: Dataset, *, seed: int = 0) -> Dataset:
        for step, own_seed in steps_of(self, seed):
            test = step.on_test(test, seed=own_seed) if isinstance(step, Operator) else test
        return test

    def _at_rate(self, rate: float) -> Self:
        return type(self)(
            tuple(s._at_rate(rate) if isinstance(s, Operator) else s for s in self.steps)
        )


def steps_of(operator: Any, seed: int) -> list[tuple[Any, int]]:
    """Each step with its seed. An operator that is no chain is its own only step."""
    check_seed(seed)
    steps = operator.steps if isinstance(operator, Chain) else [operator]
    later_seeds = np.random.SeedSequence(seed).generate_state(len(steps) - 1).tolist()
    return list(zip(steps, [seed, *later_seeds], strict=True))


def mutated(operator: Callable[..., Any], data: Dataset, seed: int) -> Dataset:
    """By code that may be the user's. It gets a copy, since many fits share the rows."""
    return _checked(operator(data.with_frame(data.frame.copy()), seed=seed))


def _checked(mutant: Any) -> Dataset:
    if not isinstance(mutant, Dataset):
        raise InputError(
            f"An operator returns a Dataset, not a {type(mutant).__name__}. "
            "`data.with_frame(frame)` makes one."
        )
    return mutant


def check_rate(rate: float) -> None:
    if not (isinstance(rate, Real) and 0 <= rate <= 1):
        raise InputError(f"rate is a share from 0 to 1, such as 0.1 for 10%, not {rate!r}.")


def check_seed(seed: int) -> None:
    if not (isinstance(seed, Integral) and 0 <= seed < 2**32):
        raise InputError(f"The seed must be a whole number from 0 to 2**32 - 1, not {seed!r}.")


def whole_rows(rate: float, rows: int) -> int:
    """A share of some rows, with halves rounded up."""
    return int(rate * rows + 0.5)


def with_column(data: Dataset, name: Hashable, values: pd.Series) -> Dataset:
    """`data` with one column set by position, which is safe under repeated index labels."""
    frame = data.frame.copy(deep=not COPIES_ON_WRITE)
    frame[name] = values.set_axis(frame.index)
    return data.with_frame(frame)


def copy_cells(data: Dataset, name: Hashable, rows: Rows, donors: Rows) -> Dataset:
    """Give each row its donor's value in one column. Copying keeps every dtype."""
    source = np.arange(len(data))
    source[rows] = donors
    return with_column(data, name, data.frame[name].take(source))


def switch_sides(
    data: Dataset, name: Hashable, side: Mask, rows: Rows, rng: np.random.Generator
) -> Dataset:
    """Move rows to the other group or class, each with a value drawn from a row that is there."""
    return copy_cells(data, name, rows, donors_across(side, rows, rng))


def donors_across(side: Mask, rows: Rows, rng: np.random.Generator) -> Rows:
    """For each row, a random one from the other side, or itself if that side is empty."""
    donors = rows.copy()
    for here in (True, False):
        moving, there = side[rows] == here, np.flatnonzero(side != here)
        if there.size:
            donors[moving] = rng.choice(there, moving.sum())
    return donors
