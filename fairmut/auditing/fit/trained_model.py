"""Whether a model that the user has trained decides as the audit's copies of it do.

They may differ for many reasons that we can't see: other rows, labels, weights or columns. So we
don't look for the reason, but ask whether retraining alone makes differences of that size.
"""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fairmut.auditing.fit.relatives import Relative
from fairmut.data.dataset import Dataset, cell_codes
from fairmut.data.selection import Mask, selects
from fairmut.errors import InputError
from fairmut.estimators import inputs, signatures
from fairmut.estimators.cloning import is_trained
from fairmut.findings import Finding, doubt
from fairmut.grouping import Grouping, sum_by_pair
from fairmut.learner import Learner
from fairmut.metrics import METRICS
from fairmut.models import FittedModel
from fairmut.operators.base import Rows

HALVES = 8
"""So many copies are trained on a random half of the rows, to see what retraining does."""
SPREADS = 3.5
"""A gap may lie so many of their standard deviations from that of the copies."""
NEGLIGIBLE = 0.01


@dataclass(frozen=True)
class PilotFit:
    """One copy of the model, and the split that it was trained on."""

    learner: Learner
    fitted: FittedModel
    train: Dataset
    test: Dataset
    test_rows: Rows
    seed: int

    def decisions(self, fitted: FittedModel) -> Mask:
        return self.learner.decide(fitted, self.test, self.seed)


def beside_its_copies(model: Any, pilot: PilotFit, complete: Dataset) -> Relative | None:
    """On the pilot's test rows. None if the model isn't trained, or decides as its copy does."""
    learner, train = pilot.learner, pilot.train
    # A stateless first step counts as trained too, so it is the classifier that must be.
    if not (is_trained(signatures.last_step(model)[1]) or _can_decide(model, pilot)):
        return None
    if set(inputs.trained_columns(model, train, learner.hide) or ()) & set(learner.hide):
        return None  # it can't be asked without those columns, which the plan has already doubted
    theirs = _decisions_of(model, pilot)
    ours = pilot.decisions(pilot.fitted)
    if (theirs == ours).all():
        return None
    # The original may have been trained on these test rows, or not. Either is fine.
    everyone = learner.fit(complete, pilot.seed)
    decisions = np.array([theirs, ours, pilot.decisions(everyone)])
    return Relative(doubt("original_beyond"), pilot.test_rows, decisions)


def compare(
    trained: Relative, pilot: PilotFit, metrics: list[str], groupings: list[Grouping]
) -> Iterator[Finding]:
    theirs, copies = trained.decisions[0], trained.decisions[1:]
    retrained = np.array(list(_on_halves(pilot)))

    # 1. The gaps: how far outside the two copies' is the original's?
    for name in dict.fromkeys(part for metric in metrics for part in METRICS[metric].differences):
        for grouping in groupings:
            (own,), of_copies, of_halves = (
                _gaps(decisions, name, grouping, pilot)
                for decisions in ([theirs], copies, retrained)
            )
            outside = abs(own - own.clip(of_copies.min(axis=0), of_copies.max(axis=0)))
            spread = np.sqrt(((of_halves - of_copies[0]) ** 2).mean(axis=0))
            for place in np.flatnonzero(outside > SPREADS * spread + NEGLIGIBLE):
                group = grouping.pairs[place].label
                gaps = dict(original=own[place], copy=of_copies[0, place])
                yield doubt("original_has_another_gap", group=group, metric=name, **gaps)
                return

    # 2. The decisions: a model with the same gap may still be another model.
    differing = (theirs != copies).all(axis=0).mean()
    by_retraining = (retrained != copies[0]).mean(axis=1)
    if differing > 2 * by_retraining.max() + NEGLIGIBLE:
        yield doubt("original_decides_otherwise", share=differing, usual=by_retraining.mean())


def _can_decide(model: Any, pilot: PilotFit) -> bool:
    """A model may be trained without showing it in scikit-learn's way."""
    try:
        copy.deepcopy(model).predict(pilot.fitted.features(pilot.test.frame))
    except Exception:
        return False
    return True


def _decisions_of(trained: Any, pilot: PilotFit) -> Mask:
    data = pilot.train
    try:
        as_given = replace(pilot.fitted, estimator=trained)
        classes = getattr(trained, "classes_", None)
        labels = np.asarray(pilot.fitted.labels if classes is None else classes)
        own_labels = {*data.frame[data.target], *pilot.test.frame[data.target].dropna()}
        if len(labels) != 2 or set(labels.tolist()) == own_labels:
            favourable = [label for label in labels.tolist() if selects(data.favourable, label)]
            return pilot.decisions(replace(as_given, labels=labels, favourable=favourable))
        # The user coded the labels in some way of their own. Take the reading that fits best.
        readings = [
            pilot.decisions(replace(as_given, labels=labels, favourable=[n])) for n in labels
        ]
    except Exception as error:
        raise InputError(
            f"The trained model can't decide on these rows ({type(error).__name__}: {error}), so "
            "its copies can't be checked against it. Give it the columns that it was trained on, "
            "in that order and form, and --hide the others. Or pass it untrained."
        ) from error
    ours = pilot.decisions(pilot.fitted)
    return max(readings, key=lambda decisions: (decisions == ours).sum())


def _on_halves(pilot: PilotFit) -> Iterator[Mask]:
    """A half varies around the whole as much as the whole varies around the population."""
    train = pilot.train
    # Each keeps the first few rows of every cell of group and class, so that none is empty.
    cells = cell_codes(train)
    is_kept = pd.Series(cells).groupby(cells).cumcount().to_numpy() < 5
    for seed in range(HALVES):
        drawn = is_kept | (np.random.default_rng([pilot.seed, seed]).random(len(train)) < 0.5)
        yield pilot.decisions(pilot.learner.fit(train.take(np.flatnonzero(drawn)), seed))


def _gaps(decisions: Any, metric: str, grouping: Grouping, pilot: PilotFit) -> Any:
    """For each model's decisions, the gap of each pair."""
    cells = grouping.cells.take(pilot.test_rows)
    weights = pilot.learner.weights_of(pilot.test)
    if METRICS[metric].rests_on_labels:
        has_a_label = pilot.test.frame[pilot.test.target].notna().to_numpy()
        weights = has_a_label * (1.0 if weights is None else weights)
    by_cell = np.array([cells.count(pilot.test.is_favourable, own, weights) for own in decisions])
    return METRICS[metric].of(sum_by_pair(grouping.pairs, by_cell)).T
