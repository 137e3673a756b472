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
from fairmut.learner import Learner
from fairmut.operators.base import Rows


class Relative(NamedTuple):
    rows: Rows
    decisions: Mask
    """On those rows: its own, and then each copy's."""

    def counts(self, data: Dataset, cells: Groups, learner: Learner) -> Counts:
        """By model and cell. A row of the mean weight counts as one."""
        rows, cells = data.take(self.rows), cells.take(self.rows)
        weights = learner.weights_of(rows)
        weights = None if weights is None else weights / weights.mean()
        return np.array([cells.count(rows.is_favourable, own, weights) for own in self.decisions])


def on_all_rows(fitter: Fitter, complete: Dataset, rows: Rows, seed: int) -> Relative:
    """The model that is handed over after random splits, whose copies get fewer rows, shuffled.

    No row is new to it. So both it and the copy decide on the `rows` that the copy is trained on.
    """
    whole = replace(fitter, train=complete).baseline(seed, as_given=True)
    return Relative(rows, np.array([whole, fitter.baseline(seed, as_given=False)]))
