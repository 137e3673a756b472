"""The stored scores, as the book's tables want them."""

import functools
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from fairmut import metrics
from fairmut.studies import Results

Stored = Mapping[tuple[str, str], Results]
"""By study and data set."""
RESULTS = Path(__file__).parents[2] / "results"
"""The checkout's result folder."""
AUDITS = RESULTS / "audits"
"""The fits of the audits that the book shows, as `scripts/store_audits.py` wrote them."""
VALUES = [*metrics.SCORES, *metrics.COUNTS, "changed", "flip_rate", "seconds"]


def with_columns(found: Results) -> Results:
    """The same results, with a table that has its columns even while it has no rows."""
    if found.table.empty:
        return replace(found, table=found.protocol[:0].assign(**dict.fromkeys(VALUES, 0.0)))
    return found


def remembered(analysis: Callable[..., pd.DataFrame]) -> Callable[..., pd.DataFrame]:
    """For a slow analysis that several pages ask of the very same `Results`, which have no hash."""
    known: dict[Hashable, tuple[Any, pd.DataFrame]] = {}

    @functools.wraps(analysis)
    def recall(*arguments: Any) -> pd.DataFrame:
        key = tuple(id(value) if isinstance(value, Results) else value for value in arguments)
        if key not in known:
            known[key] = arguments, analysis(*arguments)  # kept, so that no id is used again
        return known[key][1].copy()

    return recall
