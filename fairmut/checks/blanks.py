"""Blanks that go with the label, as when a cell is filled in or cleared once the outcome is known.

A model learns them, and so decides well on just the rows that have them. New rows have no such
blanks, and show the gap that these hid. Many harmless blanks go with the label too, so this only
says which columns to try without.
"""

from collections.abc import Collection, Hashable

import numpy as np
from scipy import stats

from fairmut.data.dataset import Dataset, cell_codes
from fairmut.data.selection import Mask

BY_CHANCE = 1e-3


def telling_columns(data: Dataset, hidden: Collection[Hashable]) -> list[Hashable]:
    """Those in which, on either side, blank and filled rows surely differ in their labels."""
    cells = cell_codes(data)

    def tells(is_blank: Mask) -> bool:
        by_side = np.bincount(2 * cells + is_blank, minlength=8).reshape(2, 2, 2)
        return any(stats.fisher_exact(table).pvalue < BY_CHANCE for table in by_side)

    blanks = data.features.drop(columns=list(hidden)).isna()
    return [name for name, own in blanks.items() if own.any() and tells(own.to_numpy())]


def evened(data: Dataset, names: Collection[Hashable]) -> Dataset:
    """With each of these columns filled in every row, or blank in every row if it mostly is.

    A cell comes from another row of the same side. A side that has none to give stays as it is.
    """
    rng = np.random.default_rng(0)
    frame = data.frame.copy(deep=False)
    for name in names:
        is_blank = frame[name].isna().to_numpy()
        is_usual = is_blank == (is_blank.mean() > 0.5)
        sources = np.arange(len(frame))
        for side in (data.is_privileged, ~data.is_privileged):
            if len(donors := np.flatnonzero(side & is_usual)):
                sources[side & ~is_usual] = rng.choice(donors, (side & ~is_usual).sum())
        frame[name] = frame[name].take(sources).set_axis(frame.index)
    return data.with_frame(frame)
