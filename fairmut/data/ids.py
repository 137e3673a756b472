"""Columns that name rows, and so can teach a model nothing: row numbers, IDs and names."""

import re
from collections.abc import Collection, Hashable

import pandas as pd

from fairmut.data.dataset import Dataset, is_numeric, is_whole

ID_NAME = re.compile(
    r"(?i:(^|[\W_])((id|unnamed)($|[\W_])|(index|key|no|nr|number|row)\W*$))|[a-z]I[dD]$"
)
UNNAMED = re.compile(r"(?i)unnamed:? \d+(\.\d+)?|\.{3}\d+|level_0|__index_level_0__|row\.?names|")
"""What pandas, R and fairmut call an index when they read it back."""
COUNTER = re.compile(r"(?i)#|[nx]|x\.\d|v1|column ?1|obs|idx|s\.? ?no\.?|serial|line")
"""These may name a feature too, so the column must also count upwards."""


def names_rows(column: pd.Series) -> bool:
    """Whether a column holds row numbers, IDs or names."""
    if is_numeric(column) and not is_whole(column):
        return False
    known = column.dropna() if column.hasnans else column
    if is_numeric(column) and _numbers_the_rows(known):
        return True
    distinct = known.nunique()
    if distinct < 20 or distinct <= len(known) / 2:
        return False
    if not is_numeric(column):
        return True
    counts_rows = distinct == len(known) and known.max() - known.min() < 1.2 * distinct
    named_so = distinct > 0.9 * len(known) and ID_NAME.search(str(column.name))
    return bool(counts_rows or named_so)


def landmarks(data: Dataset, hidden: Collection[Hashable]) -> list[Hashable]:
    """The features by which a person can see that a row number leads to the right row.

    The most varied come first. None can be a name: they are numbers, or few texts.
    """
    variety = {
        name: column.nunique()
        for name, column in data.features.items()
        if name not in (data.protected, *hidden)
        and not (names_rows(column) or ID_NAME.search(str(name)) or "name" in str(name).lower())
        and (is_numeric(column) or column.nunique() <= 12)
    }
    return sorted(variety, key=lambda name: -variety[name])


def _numbers_the_rows(column: pd.Series) -> bool:
    """An exported index. It has gaps if rows were filtered, and restarts if tables were joined."""
    name = str(column.name).strip()
    if UNNAMED.fullmatch(name):
        return bool(column.nunique() > max(len(column) / 10, min(len(column) / 2, 20)))
    rising = len(column) > 2 and column.is_unique and column.is_monotonic_increasing
    return bool(rising and (COUNTER.fullmatch(name) or ID_NAME.search(name)))
