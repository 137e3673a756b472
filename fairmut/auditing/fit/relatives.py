"""Models that a pass is taken to speak of, though no repeat shows their decisions.

Each is set beside some of the audit's copies, on the same rows, for the gate to judge.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fairmut.auditing.fit.fitter import trained
from fairmut.auditing.fit.job import Experiment
from fairmut.checks import blanks
from fairmut.data.dataset import Dataset
from fairmut.data.groups import Counts, Groups
from fairmut.data.selection import Mask
from fairmut.errors import listing
from fairmut.findings import Finding, doubt
from fairmut.learner import Learner
from fairmut.models import Scores
from fairmut.operators.base import Rows

COPIES = 2
"""So many splits are used. A single copy may happen to share a fault."""


class Relative(NamedTuple):
    doubt: Finding
    """What it raises if it is beyond a limit. The gate adds the `groups`."""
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
    """The model that is handed over after random splits, with the user's own `random_state`.

    Its copies get other seeds and fewer rows, shuffled. No complete row is new to it, so of the
    `rows`, only those count that the copy isn't tested on.
    """
    splits, scored = experiment.splits, data.take(rows)

    def decisions(train: Rows, seed: int, *, as_given: bool) -> Mask:
        fitted = trained(learner, experiment.repair, data.take(train), seed, as_given=as_given)
        return learner.decide(fitted, scored, seed)

    whole = decisions(np.arange(splits.rows), seed, as_given=True)
    for split in range(COPIES):
        train, test = splits.split(split)
        both = np.array([whole, decisions(train, split, as_given=False)])
        counts = ~np.isin(rows, splits.with_incomplete(test, split))
        yield Relative(doubt("beyond_on_all_rows"), rows[counts], both[:, counts])


def without_telling_blanks(
    data: Dataset, experiment: Experiment, learner: Learner, rows: Rows, seed: int
) -> Iterator[Relative]:
    """The model on test rows whose blanks say nothing of the label, as may be so of new rows."""
    splits = experiment.splits
    names = blanks.telling_columns(data.take(np.arange(splits.rows)), learner.hide)
    if not names:
        return
    versions = blanks.evened(data, names), data
    tested, decisions = [], []
    for split in range(1 if splits.is_fixed else COPIES):
        train, test = splits.split(split)
        test = np.intersect1d(splits.with_incomplete(test, split), rows)
        fitted = trained(learner, experiment.repair, data.take(train), seed, as_given=True)
        tested.append(test)
        decisions.append([learner.decide(fitted, own.take(test), seed) for own in versions])
    finding = doubt("beyond_without_blanks", columns=listing(names))
    yield Relative(finding, np.concatenate(tested), np.hstack(decisions))
