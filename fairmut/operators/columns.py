"""Operators that change the values of one column."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairmut.data.dataset import Dataset
from fairmut.errors import require_choice
from fairmut.operators.base import Operator, Rows, copy_cells


@dataclass(frozen=True)
class ColumnOperator(Operator):
    """An operator on the column named by its first argument."""

    column: Hashable

    def _values(self, data: Dataset) -> pd.Series:
        require_choice("column", self.column, data.frame.columns)
        return data.frame[self.column]


@dataclass(frozen=True)
class ColumnChange(ColumnOperator):
    """Give each drawn row another value, uniformly among the column's distinct observed values.

    Examples
    --------
    >>> from fairmut import datasets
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
    """

    def mutate(self, data: Dataset, rows: Rows, rng: np.random.Generator) -> Dataset:
        self._values(data)
        return copy_cells(data, self.column, rows, rng.permutation(rows))
