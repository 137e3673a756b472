"""Ways to close a gap, side by side."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, TypeAlias

import numpy as np

from fairmut import metrics, repair, strategies
from fairmut.data.dataset import Dataset, cell_codes, confusion
from fairmut.data.groups import Counts
from fairmut.engine.jobs import Job, Row
from fairmut.errors import require_choice
from fairmut.grouping import GroupNames
from fairmut.learner import Learner
from fairmut.operators import Redistribute
from fairmut.operators.changes import changed_rows
from fairmut.repair import sampling
from fairmut.studies.costs import Cost
from fairmut.studies.own_learner import OwnLearner
from fairmut.studies.protocols import guided, mitigators, redistribution, thesis
from fairmut.studies.sources import Source
from fairmut.studies.study import Study

METRICS = ("spd", "eod")
Repaired: TypeAlias = tuple[int, Counts]
"""What a repair method returns: how many rows it changed, and the counts on the test rows."""


@dataclass(frozen=True)
class Case:
    """What a repair method gets."""

    train: Dataset
    test: Dataset
    model: Any
    metric: str
    seed: int

    def trained_on(self, mended: Dataset, weights: Any = None, hide: Any = ()) -> Repaired:
        learner = Learner.of(self.model, hide)
        if weights is not None:
            learner = learner.with_weights_tried(mended, self.seed)
        fitted = learner.fit(mended, self.seed, weights)
        return changed_rows(self.train, mended), fitted.confusion(self.test)


def _reweigh(case: Case) -> Repaired:
    return case.trained_on(case.train, weights=repair.reweigh(case.train).to_numpy())


def _tuned_weights(case: Case) -> Repaired:
    weights = repair.weights(case.train, case.model, metric=case.metric, seed=case.seed)
    return case.trained_on(case.train, weights=weights.to_numpy())


def _massage(case: Case) -> Repaired:
    return case.trained_on(sampling.massage(case.train, seed=case.seed))


def _redistribute(case: Case, attributes: tuple[Any, ...] = ()) -> Repaired:
    operator = Redistribute(rate=1.0, attributes=attributes)
    return case.trained_on(operator(case.train, seed=case.seed))


def _redistribute_within_attributes(case: Case) -> Repaired:
    """Use the attributes that the thesis's rule selects or, without any, the most correlated."""
    strengths = strategies.correlated_attributes(case.train, threshold=0).abs()
    chosen = (strengths > redistribution.THRESHOLD) | (strengths == strengths.max())
    return _redistribute(case, tuple(strengths.index[chosen]))


def _fair_smote(case: Case) -> Repaired:
    mended = repair.fair_smote(case.train, seed=case.seed)
    # Fair-SMOTE fills all four cells up to the largest, and then drops the rows that it distrusts.
    balanced = 4 * int(np.bincount(cell_codes(case.train)).max())
    added = balanced - len(case.train)
    dropped = balanced - len(mended)
    _, counts = case.trained_on(mended)
    return added + dropped, counts


def _guided(case: Case, spare: str) -> Repaired:
    edits = repair.guided(case.train, case.model, metric=case.metric, spare=spare, seed=case.seed)
    return case.trained_on(edits.data)


def _by_a_library(method: Callable[[mitigators.Case], Any], case: Case) -> Repaired:
    """Around the model, with the two sides as its groups."""
    learner = Learner.of(case.model, by=GroupNames.of(case.train, [case.train.protected], {}))
    decided = method(mitigators.Case(case.train, case.test, learner, case.metric, case.seed))
    return 0, confusion(case.test, decided)


Method: TypeAlias = Callable[[Case], Repaired]
UNAIMED: dict[str, Method] = {
    "none": lambda case: case.trained_on(case.train),
    "hide": lambda case: case.trained_on(case.train, hide=[case.train.protected]),
    "reweigh": _reweigh,
    "protected": _redistribute,
    "protected+attributes": _redistribute_within_attributes,
    "fair-smote": _fair_smote,
    "massage": _massage,
}
AIMED: dict[str, Method] = {
    "guided": partial(_guided, spare="rows"),
    "guided-accuracy": partial(_guided, spare="accuracy"),
    "threshold": partial(_by_a_library, mitigators.threshold_optimizer),
    "exponentiated": partial(_by_a_library, mitigators.exponentiated_gradient),
    "weights": _tuned_weights,
}
"""These methods are told which gap to close, so they run once for each."""
METHODS = UNAIMED | AIMED
NEED_WEIGHTS = ("reweigh", "exponentiated")
"""A learner whose `fit` takes no `sample_weight` goes without these."""


def methods_for(learner: str | OwnLearner) -> list[tuple[str, str]]:
    """Each method that suits the learner, with the gap that it aims at."""
    every = [*product(UNAIMED, ["any"]), *product(AIMED, METRICS)]
    takes_weights = isinstance(learner, str) or learner.takes_weights
    return [(name, gap) for name, gap in every if takes_weights or name not in NEED_WEIGHTS]


def jobs(source: Source, scale: str, own: Sequence[OwnLearner] = ()) -> Iterator[Job]:
    for learner, split in product(guided.learners(own), range(guided.SPLITS[scale])):
        for method, metric in methods_for(learner):
            yield guided.job(run, learner, method=method, metric=metric, split=split, seed=split)


def run(
    data: Dataset, *, learner: str | OwnLearner, method: str, metric: str, split: int, seed: int
) -> Row:
    train, test = data.split(test_size=guided.TEST_SIZE, seed=split)
    return score(method, Case(train, test, guided.model_of(learner), metric, seed))


def score(method: str, case: Case) -> Row:
    """Repair, train and score. `changed` counts the rows edited, added and dropped."""
    require_choice("repair method", method, METHODS)
    changed, counts = METHODS[method](case)
    return {"changed": changed, **metrics.as_columns(counts)}


STUDY = Study(
    version=1,
    datasets=(*thesis.DATASETS, "german"),
    prepare=guided.prepare,
    jobs=jobs,
    tolerance=guided.TOLERANCE,
    costs={"logistic": Cost(0.55), "boosting": Cost(6)},
)
