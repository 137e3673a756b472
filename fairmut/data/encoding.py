"""Tables as numbers."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from fairmut.data.dataset import Dataset, is_numeric
from fairmut.errors import InputError


def as_numbers(data: Dataset) -> pd.DataFrame:
    """Label encoding, with target and protected column as 0/1 flags. Missing stays missing."""
    columns = {
        name: floats(column)
        if is_numeric(column)
        else (column.astype("string").rank(method="dense") - 1).astype(float).to_numpy()
        for name, column in data.frame.items()
    }
    columns |= {data.protected: data.is_privileged, data.target: data.is_favourable}
    return pd.DataFrame(columns, index=data.frame.index, dtype=float)


@dataclass(frozen=True, eq=False)
class Categories:
    """Codes, and the texts that they stand for. Every kind of missing is one value."""

    codes: NDArray[np.intp]
    texts: list[str]

    @classmethod
    def of(cls, column: Any) -> "Categories":
        if isinstance(column, Categories):
            return column
        codes, distinct = (
            column if isinstance(column, pd.Series) else pd.Series(column)
        ).array.factorize()
        texts = [*map(str, distinct.to_numpy(object)), "\0"]  # a text that no category has
        return cls(np.where(codes < 0, len(distinct), codes), texts)


Column: TypeAlias = NDArray[np.float64] | Categories
Table: TypeAlias = pd.DataFrame | Mapping[Hashable, Column]


class TableEncoder(TransformerMixin, BaseEstimator):
    """Any DataFrame as a matrix, by what the training rows alone show.

    A number is standardised, and a missing one is replaced by the mean and flagged. Anything else
    is one-hot encoded, missing included, with one column for all rarer and unseen values.

    scikit-learn's encoders would do the same at several times the cost of a small fit, which an
    audit pays a thousand times, and they refuse mixed types.
    """

    def __init__(self, *, sparse: bool = False, most_categories: int = 50) -> None:
        self.sparse, self.most_categories = sparse, most_categories

    def fit(self, X: Table, y: object = None) -> Self:
        self.scales_: dict[Hashable, tuple[float, float, bool]] = {}
        self.categories_: dict[Hashable, dict[Hashable, int]] = {}
        for name, given in X.items():
            column = read_column(given)
            if isinstance(column, Categories):
                sizes = np.bincount(column.codes, minlength=len(column.texts)).tolist()
                # By frequency, then by name: the order of the rows must not matter.
                ranked = sorted(
                    (-n, text) for n, text in zip(sizes, column.texts, strict=True) if n
                )
                kept = [text for _, text in ranked[: self.most_categories]]
                self.categories_[name] = {text: place for place, text in enumerate(kept)}
            else:
                known = column[np.isfinite(column)]
                mean, spread = (known.mean(), known.std()) if known.size else (0.0, 0.0)
                self.scales_[name] = (mean, spread or 1.0, known.size < column.size)
        return self

    def transform(self, X: Table) -> Any:
        # Every row gets the same number of entries. Each entry has a place and a value per row.
        places: list[Any] = []
        values: list[Any] = []
        width = 0
        for name, (mean, spread, flagged) in self.scales_.items():
            column = X[name]
            numbers = floats(column) if isinstance(column, pd.Series) else np.asarray(column)
            scaled = (numbers - mean) / spread
            missing = ~np.isfinite(scaled)
            filled = np.where(missing, 0.0, scaled)
            for entry in [filled, missing] if flagged else [filled]:
                places.append(width)
                values.append(entry)
                width += 1
        for name, known in self.categories_.items():
            categories = Categories.of(X[name])
            other = len(known)
            place_of_code = np.array([known.get(text, other) for text in categories.texts])
            places.append((width + place_of_code)[categories.codes])
            values.append(1.0)
            width += other + 1
        if not places:
            raise InputError("No column is left for the model to learn from.")
        rows = len(places[-1]) if self.categories_ else len(values[0])
        entries, columns = np.empty((len(places), rows)), np.empty((len(places), rows), np.int32)
        for n, (place, value) in enumerate(zip(places, values, strict=True)):
            columns[n], entries[n] = place, value
        row_starts = np.arange(rows + 1, dtype=np.int32) * len(places)
        parts = (entries.T.ravel(), columns.T.ravel(), row_starts)
        matrix = sparse.csr_array(parts, shape=(rows, width))
        return matrix if self.sparse else matrix.toarray()

    def terms(self) -> list[Hashable]:
        """What each column of the matrix stands for."""
        found: list[Hashable] = []
        for name, (_, _, flagged) in self.scales_.items():
            found += [(name, "number"), (name, "is missing")][: 1 + flagged]
        for name, known in self.categories_.items():
            found += [(name, "is", text) for text in [*known, None]]
        return found


def read_column(column: Any) -> Column:
    """As plain arrays, which are quick to take rows from and to encode."""
    if not isinstance(column, pd.Series):
        return column  # type: ignore[no-any-return]
    return floats(column) if is_numeric(column) else Categories.of(column)


def floats(column: pd.Series) -> NDArray[np.float64]:
    return np.asarray(column.to_numpy(dtype=float, na_value=np.nan))
