"""A few fits before the audit proper, on a split of their own: how does this model behave?"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from fairmut import models
from fairmut.auditing.fit import hints, model_checks, relatives, trained_model, transfer
from fairmut.auditing.fit.fits import seeds_of
from fairmut.auditing.fit.job import Experiment
from fairmut.auditing.fit.model_checks import Demands, shuffled
from fairmut.auditing.fit.relatives import Relative
from fairmut.auditing.fit.trained_model import PilotFit
from fairmut.auditing.plan.plan import Plan
from fairmut.auditing.tally import DistinctScores
from fairmut.data.dataset import Dataset, is_numeric
from fairmut.data.selection import Mask
from fairmut.engine.jobs import Job, Row
from fairmut.engine.runner import Workers
from fairmut.errors import RunError
from fairmut.estimators import signatures
from fairmut.estimators.cloning import untrained
from fairmut.findings import Finding, note
from fairmut.grouping import Grouping
from fairmut.learner import Learner
from fairmut.models import FittedModel, Scores
from fairmut.operators.base import Rows

BLOCKS = 30
BEST_BLOCKS = 3
"""A wide table's columns are shuffled in blocks, and only those of the best few one by one."""


@dataclass
class Behaviour:
    """What the pilot found out."""

    draws_rows: bool
    """Whether weights are needed and don't reach the model."""
    scores: Scores
    test_rows: Rows
    """The positions of the rows that have those scores."""
    unscored: Rows
    """The positions of the incomplete rows that the model can't decide on."""
    reliance: pd.Series | None = None
    """By column that a fault may strike: the share of decisions that shuffling it changes."""
    findings: list[Finding] = field(default_factory=list)
    relatives: list[Relative] = field(default_factory=list)

    def distinct_scores(self, data: Dataset, grouping: Grouping) -> DistinctScores:
        truth = data.is_favourable[self.test_rows]
        return distinct_scores(self.scores, truth, grouping, self.test_rows)


def behaviour_of(plan: Plan, workers: Workers) -> Behaviour:
    """Run the pilot in a worker, as any fit, and refuse a model that can't be audited."""
    options = plan.options
    demands = Demands(
        must_learn=bool(plan.mutants or plan.repair),
        must_learn_labels=options.criteria.tolerate is not None,
        test_rows_are_new=options.test is not None,
        has_a_gate=bool(options.criteria.limits),
        metrics=options.criteria.metrics,
        groupings=[grouping for grouping in (plan.groups.sides, plan.groups.by) if grouping],
    )
    settings = dict(
        experiment=Experiment.of(plan),
        own_model=plan.own_model,
        demands=demands,
        final_model=untrained(models.resolve(plan.model)),
        final_seed=seeds_of(int(options.seed), 0)["seed"],
        ranks_columns=any(mutant.lacks_column for mutant in plan.mutants),
    )
    job = Job({}, _run, settings | seeds_of(int(options.seed), "pilot"))
    for outcome in workers.run({"pilot": job}):
        hints.require_success(outcome.error)
        behaviour: Behaviour = outcome.values["behaviour"]
        return behaviour
    raise RunError(hints.TOO_SLOW)


def _run(
    data: Dataset,
    *,
    experiment: Experiment,
    own_model: object,
    demands: Demands,
    final_model: object,
    final_seed: int,
    ranks_columns: bool,
    split: int,
    seed: int,
) -> Row:
    train_rows, test_rows = experiment.splits.split(split)
    train, test = data.take(train_rows), data.take(test_rows)
    learner = experiment.learner
    if learner.weights is not None or experiment.repair:
        learner = learner.with_weights_tried(train, seed)

    fitted = learner.fit(train, seed)
    learner.decide(fitted, test, seed)
    unscored = _unscorable(data, experiment, fitted)
    found = Behaviour(learner.draws_rows, fitted.scores(test.frame), test_rows, unscored)
    if len(unscored) > len(experiment.unscored):
        found.findings.append(note("rows_unscored", rows=len(unscored)))
    pilot_fit = PilotFit(learner, fitted, train, test, test_rows, seed)
    # For the parity gap of a relative, the rows that lack only their label count too.
    can_count = np.setdiff1d(np.flatnonzero(data.frame[data.protected].notna()), unscored)

    if own_model is not None:
        found.findings += model_checks.run(own_model, pilot_fit, demands)
        tested = experiment.splits.with_incomplete(test_rows, split)
        rows = tested[np.isin(tested, can_count)]
        wider = replace(pilot_fit, test=data.take(rows), test_rows=rows)
        complete = data.take(np.arange(experiment.splits.rows))
        if own := trained_model.beside_its_copies(own_model, wider, complete):
            found.findings += trained_model.compare(own, wider, demands.metrics, demands.groupings)
            if not experiment.repair:  # which is asked for because the original is unfair
                found.relatives.append(own)
    if demands.has_a_gate:
        final = data, experiment, replace(learner, model=final_model), can_count, final_seed
        found.relatives += relatives.without_telling_blanks(*final)
        if not experiment.splits.is_fixed:
            found.relatives += relatives.on_all_rows(*final)
    if experiment.splits.is_fixed:
        is_frozen = any(own.kind == "ignores_its_data" for own in found.findings)
        found.findings += transfer.on_the_test_set(pilot_fit, experiment.splits.clusters, is_frozen)
    if ranks_columns:
        found.reliance = _reliance(learner, fitted, test, seed)
    return {"behaviour": found}


def _unscorable(data: Dataset, experiment: Experiment, fitted: FittedModel) -> Rows:
    """The incomplete rows may hold what no training row has, such as a blank for the group."""
    further = np.setdiff1d(np.arange(experiment.splits.rows, len(data)), experiment.unscored)
    has_a_group = data.frame[data.protected].notna().to_numpy()[further]

    def can_decide(rows: Rows) -> bool:
        try:
            fitted.scores(data.frame.take(rows))
        except Exception:
            return False
        return True

    with_group, without = further[has_a_group], further[~has_a_group]
    refused = [rows for rows in (with_group, without) if len(rows) and not can_decide(rows)]
    if signatures.decides_by_group(fitted.estimator):
        refused.append(without)
    return np.unique(np.concatenate([experiment.unscored, *refused]))


def distinct_scores(
    scores: Scores, truth: Mask, grouping: Grouping, test_rows: Rows
) -> DistinctScores:
    """Rows with one score change their decision together, so few scores mean large jumps."""
    found = {}
    for classes in [(0,), (1,), (0, 1)]:
        counted = np.isin(truth, classes)
        by_pair = [
            [
                len(np.unique(scores[counted & side]))
                for side in grouping.rows_of(pair)[:, test_rows]
            ]
            for pair in grouping.pairs
        ]
        found[classes] = np.min(by_pair, axis=1)
    return found


def _reliance(learner: Learner, fitted: FittedModel, test: Dataset, seed: int) -> pd.Series:
    """Permutation importance, on 2,000 rows drawn from the test set."""
    rng = np.random.default_rng(seed)
    rows = test.frame.take(rng.integers(len(test), size=2000)).reset_index(drop=True)
    before = learner.decide(fitted, test.with_frame(rows), seed)

    def share_changed(names: list[Hashable]) -> float:
        after = learner.decide(fitted, test.with_frame(shuffled(rows, names, rng)), seed)
        return float((after != before).mean())

    names = list(test.features.columns.difference([test.protected, *learner.hide], sort=False))
    if len(names) > 2 * BLOCKS:  # some faults need a number, so the best of each kind go on
        numbers = [name for name in names if is_numeric(rows[name])]
        others = [name for name in names if not is_numeric(rows[name])]
        names = _shortlist(numbers, share_changed) + _shortlist(others, share_changed)
    return pd.Series({name: share_changed([name]) for name in names}, dtype=float)


def _shortlist(
    names: list[Hashable], share_changed: Callable[[list[Hashable]], float]
) -> list[Hashable]:
    while len(names) > BLOCKS:
        blocks = sorted((names[start::BLOCKS] for start in range(BLOCKS)), key=share_changed)
        names = [name for block in blocks[-BEST_BLOCKS:] for name in block]
    return names
