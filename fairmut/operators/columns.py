"""Operators that change the values of one column."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fairmut.data.dataset import Dataset, is_numeric, is_whole
from fairmut.data.selection import Mask
from fairmut.errors import InputError, require_choice
from fairmut.operators.base import Operator, Rows, copy_cells, with_column


@dataclass(frozen=True)
class ColumnOperator(Operator):
    """An operator on the column named by its first argument."""

    column: Hashable
    needs_numbers: ClassVar[bool] = False

    def _values(self, data: Dataset) -> pd.Series:
        require_choice("column", self.column, data.frame.columns)
        return data.frame[self.column]

    def _plain_feature(self, data: Dataset) -> pd.Series:
        if self.column in (data.target, data.protected):
            raise InputError(
                f"{type(self).__name__} can't work on {self.column!r}, which gives each row its "
                "class or group. Name another column, or use LabelFlip or GroupFlip."
            )
        return self._values(data)

    def _add_deviations(
        self, data: Dataset, rows: Rows, deviations: ArrayLike, rng: np.random.Generator
    ) -> Dataset:
        values = self._plain_feature(data)
        if not is_numeric(values):
            raise InputError(f"Column {self.column!r} is not numeric. Use ColumnChange on it.")
        offsets = np.zeros(len(data))
        if values.nunique() > 1:
            offsets[rows] = np.multiply(deviations, values.std())
        if is_whole(values):  # up or down at random, so that the mean moves by as much as was asked
            offsets[rows] = np.floor(offsets[rows] + rng.random(len(rows)))
            offsets = offsets.astype(int)
        moved = values + offsets if offsets.any() else values
        if pd.api.types.is_float_dtype(values):
            moved = moved.astype(values.dtype)
        return with_column(data, self.column, moved)


@dataclass(frozen=True)
class ColumnChange(ColumnOperator):
    """Give each drawn row another value, uniformly among the column's distinct observed values.

    Parameters
    ----------
    column
        The name of the column.
    rate, group, label
        How many rows are drawn, and among which: see `Operator`.

    References
    ----------
    Herbay, "Assessing Machine Learning Fairness via Dataset Mutation", University of Namur,
    2022, section 4.4.2.

    Examples
    --------
    >>> from fairmut import datasets
    >>> from fairmut.operators import ColumnChange
    >>> data = datasets.load("german")
    >>> mutant = ColumnChange("housing", rate=0.1)(data, seed=0)
    >>> int((mutant.frame["housing"] != data.frame["housing"]).sum())
    100
    """

    def mutate(self, data: Dataset, rows: Rows, rng: np.random.Generator) -> Dataset:
        codes, distinct = self._values(data).factorize()
        if len(distinct) < 2:
            return copy_cells(data, self.column, rows, rows)
        # A step of 1 to n - 1 round the n values reaches every other one. Missing has no own value.
        old = codes[rows]
        new = (old + rng.integers(old >= 0, len(distinct))) % len(distinct)
        holder = np.empty(len(distinct), dtype=np.intp)
        observed = np.flatnonzero(codes >= 0)
        holder[codes[observed]] = observed
        return copy_cells(data, self.column, rows, holder[new])


@dataclass(frozen=True)
class ColumnShuffle(ColumnOperator):
    """Permute the column's values among the drawn rows.

    The column keeps its distribution. A row may get an equal value back, so fewer cells change than
    rows are drawn.

    Parameters
    ----------
    column
        The name of the column.
    rate, group, label
        How many rows are drawn, and among which: see `Operator`.

    References
    ----------
    Herbay, "Assessing Machine Learning Fairness via Dataset Mutation", University of Namur,
    2022, section 4.4.2.

    Examples
    --------
    >>> from fairmut import datasets
    >>> from fairmut.operators import ColumnShuffle
    >>> data = datasets.load("german")
    >>> mutant = ColumnShuffle("age", rate=0.5)(data, seed=0)
    >>> sorted(mutant.frame["age"]) == sorted(data.frame["age"])
    True
    """

    def mutate(self, data: Dataset, rows: Rows, rng: np.random.Generator) -> Dataset:
        self._values(data)
        return copy_cells(data, self.column, rows, rng.permutation(rows))


@dataclass(frozen=True)
class MissingValues(ColumnOperator):
    """Blank the column in the drawn rows.

    Parameters
    ----------
    column
        The name of the column.
    rate, group, label
        How many rows are drawn, and among which: see `Operator`.

    Examples
    --------
    >>> from fairmut import datasets
    >>> from fairmut.operators import MissingValues
    >>> data = datasets.load("german")
    >>> int(MissingValues("age", rate=0.1)(data).frame["age"].isna().sum())
    100
    """

    def mutate(self, data: Dataset, rows: Rows, rng: np.random.Generator) -> Dataset:
        values = self._plain_feature(data)
        if rows.size and pd.api.types.is_bool_dtype(values):
            values = values.astype("boolean")
        return with_column(data, self.column, values.mask(_mask(rows, len(data))))


@dataclass(frozen=True, kw_only=True)
class Shift(ColumnOperator):
    """Add `by` standard deviations to a numeric column, as a miscalibrated measurement would.

    Whole numbers stay whole: each is rounded up or down at random, which keeps the mean shift.

    Parameters
    ----------
    column
        The name of the column.
    rate, group, label
        How many rows are drawn, and among which: see `Operator`.
    by
        The shift, in standard deviations of the column. It may be negative.

    Examples
    --------
    >>> from fairmut import datasets
    >>> from fairmut.operators import Shift
    >>> data = datasets.load("german")
    >>> mutant = Shift("age", rate=1, by=0.5)(data)
    >>> round((mutant.frame["age"] - data.frame["age"]).mean())
    6
    """

    by: float = 1.0
    needs_numbers = True

    def mutate(self, data: Dataset, rows: Rows, rng: np.random.Generator) -> Dataset:
        return self._add_deviations(data, rows, self.by, rng)


@dataclass(frozen=True, kw_only=True)
class Noise(ColumnOperator):
    """Add Gaussian noise of `scale` standard deviations to a numeric column.

    Whole numbers stay whole, as under `Shift`.

    Parameters
    ----------
    column
        The name of the column.
    rate, group, label
        How many rows are drawn, and among which: see `Operator`.
    scale
        The noise's standard deviation, in those of the column.

    Examples
    --------
    >>> from fairmut import datasets
    >>> from fairmut.operators import Noise
    >>> data = datasets.load("german")
    >>> mutant = Noise("age", rate=1)(data)
    >>> bool(mutant.frame["age"].std() > data.frame["age"].std())
    True
    """

    scale: float = 1.0
    needs_numbers = True

    def mutate(self, data: Dataset, rows: Rows, rng: np.random.Generator) -> Dataset:
        return self._add_deviations(data, rows, self.scale * rng.standard_normal(len(rows)), rng)


@dataclass(frozen=True, kw_only=True)
class DropColumn(ColumnOperator):
    """Lose a column, from training and test rows alike. It has no rate but 1, and no aim.

    Parameters
    ----------
    column
        The name of the column.
    rate, group, label
        Leave them out.

    Examples
    --------
    >>> from fairmut import datasets
    >>> from fairmut.operators import DropColumn
    >>> data = datasets.load("german")
    >>> "age" in DropColumn("age")(data).frame
    False
    """

    rate: float = 1.0
    has_a_rate = False

    def __post_init__(self) -> None:
        if self.rate != 1 or self.group or self.label:
            raise InputError("A column is lost from all rows. To blank some, use MissingValues.")

    def mutate(self, data: Dataset, rows: Rows, rng: np.random.Generator) -> Dataset:
        return self.on_test(data)

    def on_test(self, test: Dataset, *, seed: int = 0) -> Dataset:
        self._plain_feature(test)
        return test.with_frame(test.frame.drop(columns=[self.column]))


def _mask(rows: Rows, length: int) -> Mask:
    return np.bincount(rows, minlength=length) > 0
