"""The stored scores, as the book's tables want them."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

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
