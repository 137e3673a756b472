"""Models that a pass is taken to speak of, though no repeat trains them.

Each is set beside some of the audit's copies, on the same rows, for the gate to judge.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fairmut.auditing.fit.fitter import Fitter
from fairmut.auditing.fit.job import Experiment
from fairmut.data.dataset import Dataset
from fairmut.data.groups import Counts, Groups
from fairmut.data.selection import Mask
from fairmut.learner import Learner
from fairmut.models import Scores
from fairmut.operators.base import Rows

COPIES = 2
"""Of the model on all rows. One alone may happen to share its fault."""


class Relative(NamedTuple):
    kind: str
    """Of the doubt that it raises if it is beyond a limit."""
    rows: Rows
    decisions: Mask
    """On those rows: its own, and then each copy's."""

    def counts(self, data: Dataset, cells: Groups, weights: Scores) -> Counts:
        """By model and cell."""
        truth, cells = data.is_favourable[self.rows], cells.take(self.rows)
        return np.array([cells.count(truth, own, weights[self.rows]) for own in self.decisions])


def on_all_rows(
    data: Dataset, experiment: Experiment, learner: Learner, rows: Rows, seed: int
) -> Iterator[Relative]:
    """The model that is handed over after random splits, whose copies get fewer rows, shuffled.

    No complete row is new to it. So of the `rows`, only those count that the copy isn't tested on.
    """
    splits, scored = experiment.splits, data.take(rows)

    def decisions(train: Rows, *, as_given: bool) -> Mask:
        fitter = Fitter(learner, data.take(train), scored, experiment.repair)
        return fitter.baseline(seed, as_given=as_given)

    whole = decisions(np.arange(splits.rows), as_given=True)
    for split in range(COPIES):
        train, test = splits.split(split)
        both = np.array([whole, decisions(train, as_given=False)])
        counts = ~np.isin(rows, splits.with_incomplete(test, split))
        yield Relative("beyond_on_all_rows", rows[counts], both[:, counts])
