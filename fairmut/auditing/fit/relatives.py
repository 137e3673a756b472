"""Models that a pass is taken to speak of, though no repeat trains them.

Each is set beside some of the audit's copies, on the same rows, for the gate to judge.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fairmut.auditing.fit.fitter import Fitter
from fairmut.data.dataset import Dataset
from fairmut.data.groups import Counts, Groups
from fairmut.data.selection import Mask
from fairmut.models import Scores
from fairmut.operators.base import Rows


class Relative(NamedTuple):
    rows: Rows
    decisions: Mask
    """On those rows: its own, and then each copy's."""

    def counts(self, data: Dataset, cells: Groups, weights: Scores | None, counted: Mask) -> Counts:
        """By model and cell, of the `counted` rows. One of the mean weight counts as one."""
        weights = counted * (1 if weights is None else weights / weights.mean())
        truth, cells = data.is_favourable[self.rows], cells.take(self.rows)
        return np.array([cells.count(truth, own, weights[self.rows]) for own in self.decisions])


def on_all_rows(fitter: Fitter, complete: Dataset, rows: Rows, seed: int) -> Relative:
    """The model that is handed over after random splits, whose copies get fewer rows, shuffled.

    No complete row is new to it. So it and the copy decide on the `rows` that the copy is trained
    on, with their share of those that lack a label.
    """
    whole = replace(fitter, train=complete).baseline(seed, as_given=True)
    return Relative(rows, np.array([whole, fitter.baseline(seed, as_given=False)]))
