"""Whether a model does about as well on a fixed test set as on training rows that it hasn't seen.

If not, something has blinded it, and a blind model treats all groups alike. This one check needn't
know what: swapped codes, other words in free text, or labels of another meaning.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from fairmut import intervals, models
from fairmut.auditing.fit.trained_model import PilotFit
from fairmut.auditing.plan.splits import Splits
from fairmut.data.dataset import confusion, side_labels
from fairmut.data.groups import Counts
from fairmut.findings import Finding, doubt
from fairmut.intervals import Interval
from fairmut.metrics import FPR, METRICS, RECALL

ALPHA = 0.002
LOSS = 0.25
"""It is far worse if it loses this share of its lead over guessing, and at least 5 points."""


def on_the_test_set(pilot: PilotFit, clusters: Any, is_frozen: bool) -> Iterator[Finding]:
    """By balanced accuracy, in all rows and in each side. Ours stands in for a frozen model."""
    learner = pilot.learner
    if is_frozen:  # it may have seen every training row
        learner = replace(learner, model=models.NAMED["logistic"], is_named=True, draws_rows=False)
    train, held_out = map(pilot.train.take, Splits(len(pilot.train), clusters).split(pilot.seed))
    try:
        fitted = learner.fit(train, pilot.seed)
        before, after = (
            confusion(rows, learner.decide(fitted, rows, pilot.seed))
            for rows in (held_out, pilot.test)
        )
    except Exception:  # a part of the training rows may lack a category that the model needs
        return

    unprivileged, privileged = side_labels(train)
    for group, sides in {"all rows": [0, 1], unprivileged: [0], privileged: [1]}.items():
        old, new = (_balanced_accuracy(counts[sides].sum(axis=0)) for counts in (before, after))
        loss = intervals.combined(np.subtract, [old, new])
        if loss.low > 0 and loss.estimate > max(0.05, LOSS * (old.estimate - 0.5)):
            yield doubt("worse_on_the_test_set", group=group, old=old.estimate, new=new.estimate)
            return


def _balanced_accuracy(matrix: Counts) -> Interval:
    rates = [intervals.exact_interval(*own.fraction(matrix), alpha=ALPHA) for own in (RECALL, FPR)]
    return intervals.combined(METRICS["balanced_accuracy"].formula, rates)
