"""What all operators share: a rate, an aim, and the drawing of rows."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import ClassVar, Literal, TypeAlias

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
        mutant = self.mutate(data, self.rows(data, seed=seed), np.random.default_rng(seed))
        if self.rate and mutant.frame.equals(data.frame):
            message = (
                f"{self} changed nothing: the values are constant, or too few rows were drawn."
            )
            warnings.warn(message, NoChangeWarning, stacklevel=2)
        return mutant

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


def changed_cells(before: Dataset, after: Dataset) -> int:
    """Count the cells that really differ.

    Parameters
    ----------
    before, after
        A table and its mutant. Rows are compared by position.

    Returns
    -------
    int
        The number of cells. A row or column that is added or lost counts in full.

    Examples
    --------
    >>> from fairmut import datasets
    >>> from fairmut.operators import changed_cells
    >>> data = datasets.load("german")
    >>> older = data.with_frame(data.frame.assign(age=data.frame["age"] + 1))
    >>> changed_cells(data, older)
    1000
    """
    old, new = before.frame, after.frame
    if old.shape != new.shape:
        return int(abs(old.size - new.size))
    return sum(
        int(differs(old[name], new[name]).sum())
        for name in old.columns
        if not old[name].equals(new[name])
    )


def changed_rows(before: Dataset, after: Dataset) -> int:
    """How many rows really differ, or are added or lost."""
    old, new = before.frame, after.frame
    if len(old) != len(new):
        return abs(len(old) - len(new))
    if not old.columns.equals(new.columns):
        return len(old)
    return int(np.any([differs(old[name], new[name]) for name in old.columns], axis=0).sum())


def flipped_share(before: Dataset, after: Dataset) -> float:
    """The share of a group's labels that a mutant has flipped, in the group where it is larger.

    A row is known by its index label.
    """
    was, side = before.is_favourable, before.is_privileged
    if not after.frame.index.equals(before.frame.index):
        by_label = pd.DataFrame({"was": was, "side": side}, before.frame.index, dtype=float)
        if not by_label.index.is_unique:
            by_label = by_label.groupby(by_label.index.to_flat_index()).mean()
        was, side = by_label.reindex(after.frame.index).to_numpy().T
    is_flipped = was == ~after.is_favourable
    return float(max(is_flipped[own].sum() / max(own.sum(), 1) for own in (side == 0, side == 1)))


def differs(old: pd.Series, new: pd.Series) -> Mask:
    """Where two columns differ, by position. Two missing values are equal."""
    if old.dtype == new.dtype == np.float64:
        first, second = old.to_numpy(), new.to_numpy()
        return np.asarray((first != second) & ~(np.isnan(first) & np.isnan(second)))
    codes, _ = pd.concat([old, new], ignore_index=True).factorize()
    return np.asarray(codes[: len(old)] != codes[len(old) :])
