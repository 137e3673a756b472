"""Which mutants are made."""

from collections.abc import Hashable, Iterable
from itertools import product

from fairmut.operators import ColumnChange, ColumnShuffle

__all__ = ["blind"]


def blind(
    columns: Iterable[Hashable], *, rates: Iterable[float] = (0.05, 0.1, 0.15, 0.2)
) -> list[ColumnChange | ColumnShuffle]:
    """The thesis's blind mutation: both operators on every column at every rate.

    Examples
    --------
    >>> len(blind(["age", "sex"]))
    16
    """
    kinds: list[type[ColumnChange | ColumnShuffle]] = [ColumnChange, ColumnShuffle]
    return [kind(column, rate=rate) for kind, column, rate in product(kinds, columns, rates)]
