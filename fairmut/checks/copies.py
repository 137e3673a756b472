"""Rows that must not be split apart: one person's rows, copies, and rows made from another.

A model that is tested on the copy of a training row needs only to remember it. It then looks more
accurate and more even than it is.
"""

from collections.abc import Collection, Hashable
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, stats

from fairmut.data.dataset import Dataset, cell_codes, is_numeric
from fairmut.data.encoding import floats
from fairmut.data.ids import names_rows
from fairmut.errors import InputError
from fairmut.findings import Finding, note

Codes: TypeAlias = NDArray[np.intp]

FEWEST_CLUSTERS = 10
NEGLIGIBLE = 0.01
"""Copies that make up less than this share of the rows can't move a score by more than that."""
LEEWAY = 1.25
"""Columns depend on each other, so chance may give this much more than we estimate."""
SURPRISE = 1e-6
"""A count is beyond chance if chance gives one as extreme less often than this."""


def of_people(data: Dataset, split_by: Hashable) -> Codes:
    """A code for each value of the column. A row without a value stands alone."""
    codes, distinct = data.frame[split_by].factorize()
    if len(distinct) < FEWEST_CLUSTERS:
        raise InputError(
            f"Column {split_by!r} has {len(distinct)} value(s), too few to split by. "
            "Name a column that identifies people or other small clusters."
        )
    return np.where(codes < 0, len(distinct) + np.arange(len(data)), codes)


def clusters(
    data: Dataset, hidden: Collection[Hashable], people: Codes | None
) -> tuple[Codes | None, list[Finding]]:
    """A code for each row, shared by the rows that belong together; and what links them."""
    links: list[Codes] = []
    findings = []
    copied_rows = 0
    copies = equal_rows(data, hidden)
    if copies is not None:
        links.append(copies)
        copied_rows = _surplus(copies)
        findings.append(note("copies_kept_together", rows=copied_rows))

    # Families count only if they link rows that aren't already known as copies.
    families = _families(data)
    if families is not None and _surplus(joined([*links, families])) > copied_rows:
        links.append(families)
        findings.append(note("families_kept_together", rows=_surplus(families)))
    if not links:
        return people, findings

    codes = joined(links if people is None else [*links, people])
    if len(data) - _surplus(codes) < FEWEST_CLUSTERS:
        raise InputError(
            "Copied rows link nearly all rows to each other, so none is left to test on. "
            "Drop the copies, or split by another column."
        )
    return codes, findings


def _families(data: Dataset) -> Codes | None:
    """Operators and repairs give a new row the index label of the row that it is made from."""
    labels, distinct = data.frame.index.factorize(use_na_sentinel=False)
    # An index with few values, such as a year or a country, doesn't name rows.
    if not len(data) / 10 <= len(distinct) < len(data):
        return None
    return np.asarray(pd.factorize(4 * labels + cell_codes(data))[0])


def equal_rows(data: Dataset, hidden: Collection[Hashable]) -> Codes | None:
    """A code for each distinct row, if more rows are equal than chance explains."""
    seen = data.frame.drop(columns=list(hidden))
    columns = [
        column
        for name, column in seen.items()
        if name in (data.target, data.protected) or not _differs_between_copies(column)
    ]
    # A random number per value, summed over a row, tells rows apart with or without any column.
    row_marks = sum(_marks(column, place) for place, column in enumerate(columns))
    distinct, first, kind, sizes = np.unique(
        row_marks, return_index=True, return_inverse=True, return_counts=True
    )
    if len(data) - len(distinct) < NEGLIGIBLE * len(data) or len(distinct) < 3 * FEWEST_CLUSTERS:
        return None

    # Chance makes rows that differ in a single column more often than it makes equal ones. So
    # such near misses say how many equal rows to expect. The most generous column counts.
    expected = np.zeros(len(distinct))
    for place, column in enumerate(columns):
        rest, _ = pd.factorize(distinct - _marks(column, place)[first])
        near_misses = np.bincount(rest, sizes)[rest] - sizes
        expected = np.maximum(expected, near_misses * _odds(column, first, sizes))
    repeated_by_chance = (1 - np.exp(-expected)).sum()
    too_many_repeat = stats.poisson.sf((sizes > 1).sum() - 1, LEEWAY * repeated_by_chance + 1)

    # However likely each row is, chance leaves at least this many without an equal.
    single_by_chance = len(data) * np.exp(-sizes.mean())
    too_few_single = stats.poisson.cdf((sizes == 1).sum(), single_by_chance)
    return kind if min(too_many_repeat, too_few_single) < SURPRISE else None


def _marks(column: pd.Series, seed: int) -> NDArray[np.uint64]:
    """A random number for each row, the same for equal values."""
    codes, distinct = column.factorize(use_na_sentinel=False)
    marks = np.random.default_rng(seed).integers(2**64, size=len(distinct), dtype=np.uint64)
    return np.asarray(marks[codes])


def _odds(column: pd.Series, rows: Codes, sizes: Codes) -> NDArray[np.float64]:
    """The odds that a row has the value of each of these, which stand for `sizes` equal rows.

    Those equal rows may be copies, so they are no evidence. For a rounded number, the values next
    to it are.
    """
    codes, _ = column.factorize(use_na_sentinel=False)
    alike = np.bincount(codes)[codes[rows]]
    others = alike - sizes
    if is_numeric(column) and column.nunique() > 2:
        values = floats(column)
        ordered = np.sort(values[np.isfinite(values)])
        reach = 2.5 * np.diff(np.unique(ordered)).min(initial=np.inf)  # two steps to either side
        below, above = (np.searchsorted(ordered, values[rows] + end) for end in (-reach, reach))
        others = np.maximum(others, (above - below - alike) / 4)
    return np.asarray(others / np.maximum(len(column) - alike, 1))


def _differs_between_copies(column: pd.Series) -> bool:
    """An ID that was given out after the copying. One that repeats only helps to find copies."""
    return bool(column.dropna().is_unique and names_rows(column))


def joined(kinds: list[Codes]) -> Codes:
    """Rows belong together if a chain of shared codes, of any kind, links them."""
    rows = len(kinds[0])
    firsts = []
    for codes in kinds:
        _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
        firsts.append(first[inverse])
    ends = (np.tile(np.arange(rows), len(kinds)), np.concatenate(firsts))
    links = sparse.coo_array((np.ones(rows * len(kinds)), ends), shape=(rows, rows))
    return np.asarray(sparse.csgraph.connected_components(links, directed=False)[1], dtype=np.intp)


def _surplus(codes: Codes) -> int:
    """How many rows repeat the code of an earlier one."""
    return len(codes) - len(np.unique(codes))
