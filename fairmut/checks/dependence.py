"""Rows that depend on each other, though nothing keeps them together.

A model that remembers a row's twin looks fairer than it is. And for any model, such rows are worth
fewer than they count, so every interval is too narrow.

Both checks take `clusters`, a code for the rows that are kept together already, if any are. They
look only at the `tested` rows, whose twins may be anywhere.
"""

from collections.abc import Collection, Hashable
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.neighbors import NearestNeighbors

from fairmut.checks.copies import NEGLIGIBLE, SURPRISE, Codes
from fairmut.data.dataset import Dataset, is_numeric, is_whole
from fairmut.data.encoding import TableEncoder, floats
from fairmut.data.ids import ID_NAME, names_rows
from fairmut.findings import Finding, doubt

PROBES = 1000
"""So many rows are searched for near copies."""
NEIGHBOURS = 30
"""A row with more near copies than this is taken for a common kind of row."""


def on_people(data: Dataset, clusters: Codes | None, tested: slice) -> list[Finding]:
    """On the first column that seems to number people who have several rows."""
    for name in data.features.columns.drop(data.protected):
        if _repeats_people(data, name, clusters, tested):
            return [doubt("people_repeat", column=name)]
    return []


def _repeats_people(data: Dataset, name: Hashable, clusters: Codes | None, tested: slice) -> bool:
    """The rows of one person share their group. Unless its name says ID, they must share more."""
    column = data.frame[name]
    if is_numeric(column) and not is_whole(column):
        return False
    codes, distinct = column.factorize()
    is_id = ID_NAME.search(str(name))
    if len(distinct) < max(20, 0 if is_id else len(column) / 50):
        return False

    # Pair each row with the first that has its value, unless the two are kept together anyway.
    values, firsts = np.unique(codes, return_index=True)
    rows = np.arange(len(data))
    partners = firsts[codes - values[0]]
    units = rows if clusters is None else clusters
    is_paired = (codes >= 0) & (units != units[partners])
    if is_paired[tested].sum() < max(10, NEGLIGIBLE * len(rows[tested])):
        return False

    def differ(marks: Any, others: Any) -> float:
        """How often a pair differs, for each time that it would with one of the `others`."""
        return float((marks != marks[partners])[is_paired].sum() / max(others[is_paired].sum(), 1))

    side, label = data.is_privileged, data.is_favourable
    if differ(side, abs(side - side.mean())) > 0.1:
        return False
    usual = pd.Series(label).groupby(side).transform("mean").to_numpy()
    return bool(is_id) or differ(label, abs(label - usual)) < 0.6


def on_near_copies(
    data: Dataset, hidden: Collection[Hashable], clusters: Codes | None, tested: slice
) -> list[Finding]:
    """A near copy is a row's nearest neighbour, if the distance then leaps to all other rows.

    Chance makes small leaps. But there, the rows before and after the leap are equally likely to
    have the row's label, and with copies the nearer one nearly always has it.
    """
    points = _points(data, hidden)
    if points is None or len(data) <= 2 * NEIGHBOURS:
        return []
    probes = np.random.default_rng(0).permutation(np.arange(len(data))[tested])[:PROBES]
    search = NearestNeighbors(n_neighbors=NEIGHBOURS + 1).fit(points)
    distances, neighbours = (found[:, 1:] for found in search.kneighbors(points[probes]))

    # Equal rows are the business of `copies`, since chance makes many of them.
    units = np.arange(len(data)) if clusters is None else clusters
    is_open = (distances[:, 0] > 1e-6) & (units[neighbours[:, 0]] != units[probes])
    leaps = distances[is_open, 1:] / distances[is_open, :-1]
    probes, neighbours, widest = probes[is_open], neighbours[is_open], leaps.max(axis=1)
    beyond = neighbours[np.arange(len(probes)), leaps.argmax(axis=1) + 1]

    label = data.is_favourable
    near_errs, far_errs = (
        ((label[others] != label[probes]) & (widest > 2)).sum()
        for others in (neighbours[:, 0], beyond)
    )
    by_chance = stats.binom.cdf(near_errs, near_errs + far_errs, 0.5)
    tells_the_label = (
        far_errs - 3 * near_errs > 2 * NEGLIGIBLE * len(is_open) and by_chance < SURPRISE
    )
    if tells_the_label or (widest > 10).sum() > len(is_open) / 2:
        return [doubt("near_copies", share=(widest > 2).sum() / len(is_open))]
    return []


def _points(data: Dataset, hidden: Collection[Hashable]) -> Any:
    """The rows as the model may see them, without extremes. None if no column is a quantity."""
    seen = data.features.drop(columns=list(hidden))
    columns = {name: column for name, column in seen.items() if not names_rows(column)}
    numbers = [name for name, own in columns.items() if is_numeric(own) and own.nunique() > 20]
    for name in numbers:
        values = floats(columns[name])
        columns[name] = values.clip(*np.quantile(values[np.isfinite(values)], [0.005, 0.995]))
    return TableEncoder().fit_transform(columns) if numbers else None
