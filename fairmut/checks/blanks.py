"""Blanks that tell the label, as when a cell is filled in or cleared once the outcome is known.

A model learns them, and so decides well on just the rows that have them. New rows have no such
blanks, and show the gap that these hid.
"""

from collections.abc import Collection, Hashable, Iterator
from itertools import product
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.base import clone

from fairmut import intervals, models
from fairmut.checks.copies import SURPRISE
from fairmut.data.dataset import Dataset, side_labels
from fairmut.findings import Finding, doubt

ODDS = 10
"""A blank is a leak if it multiplies or divides the odds of the label by this much."""
MARGIN = 0.05
"""And if it surely moves the favourable share by this much, since odds swing widely near 0."""
MOST_FITTED = 10_000


def on_leaks(data: Dataset, hidden: Collection[Hashable]) -> Iterator[Finding]:
    """One finding per column at most. Within each side, since the other's may be harmless."""
    blanks = data.features.drop(columns=list(hidden)).isna()
    blanks = blanks.loc[:, blanks.any()]
    if blanks.empty:
        return
    chances = _chances_without_blanks(data, hidden)
    groups = side_labels(data)
    for name, column in blanks.items():
        for side, is_blank in product((False, True), (True, False)):
            rows = (data.is_privileged == side) & (column.to_numpy() == is_blank)
            labels = data.is_favourable[rows]
            if rows.any() and _is_far_from(labels, expected := chances[rows].mean()):
                facts = dict(group=groups[side], cell="blank" if is_blank else "filled in")
                shares = dict(rows=len(labels), share=labels.mean(), expected=expected)
                yield doubt("telling_blanks", column=name, **facts, **shares)
                break


def _is_far_from(labels: Any, expected: float) -> bool:
    share, low, high = intervals.exact_interval(labels.sum(), len(labels), alpha=SURPRISE)
    is_sure = not low - MARGIN <= expected <= high + MARGIN
    return is_sure and abs(logit(share) - logit(expected)) >= np.log(ODDS)


def _chances_without_blanks(data: Dataset, hidden: Collection[Hashable]) -> Any:
    """Each row's chance of the favourable label, by a model that can't tell which cells are blank.

    So a blank that the rest of its row explains, as that of a child's job, is no surprise.
    """
    rng = np.random.default_rng(0)
    table = data.features.drop(columns=list(hidden)).reset_index(drop=True)
    for name, column in table.items():
        is_blank = column.isna().to_numpy()
        if 0 < is_blank.sum() < len(column):
            donors = rng.choice(np.flatnonzero(~is_blank), len(column))
            table[name] = column.array.take(np.where(is_blank, donors, table.index))

    labels = data.is_favourable
    _, one_of_each = np.unique(labels, return_index=True)
    fitted = np.union1d(rng.permutation(len(table))[:MOST_FITTED], one_of_each)
    model = clone(models.NAMED["logistic"]).fit(table.iloc[fitted], labels[fitted])
    return model.predict_proba(table)[:, 1]
