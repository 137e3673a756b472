"""Repairs for many groups at once: our weights, against fairlearn's two methods and OxonFair."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from fairmut import grouping, metrics
from fairmut.data.dataset import Dataset, confusion
from fairmut.data.groups import pack
from fairmut.data.selection import Mask
from fairmut.engine.jobs import Job, Row
from fairmut.grouping import GroupNames
from fairmut.learner import DecisionRule, Learner
from fairmut.repair import group_weights
from fairmut.studies.own_learner import OwnLearner
from fairmut.studies.protocols import guided, mitigators, thesis
from fairmut.studies.protocols.mitigators import Case, library
from fairmut.studies.sources import Source
from fairmut.studies.study import Study

SPLITS = {"paper": 10, "quick": 1}
SLOW = ("weights", "exponentiated")
SLOW_SPLITS = 2
"""Around LightGBM, a run of these takes minutes."""


@dataclass(frozen=True)
class Setting:
    by: tuple[Hashable, ...] = ()
    """By default the protected column."""
    learner: str = "logistic"
    metric: str = "spd"
    threshold: float | None = None
    hidden: tuple[bool, ...] = (False,)
    """Whether the model goes without the columns of `by`."""


SETTINGS = {
    "adult": Setting(by=("race", "sex")),
    "compas": Setting(by=("race", "sex")),
    "acs-coverage": Setting(learner="lightgbm", metric="eod", threshold=0.4, hidden=(False, True)),
}


def _plain(case: Case) -> Mask:
    """Without the threshold. The other libraries choose their own, and are held against this."""
    return case.learner.fit(case.train, case.seed).decide(case.test.frame)


def _tuned_by(tuned: Callable[..., Any]) -> Callable[[Case], Mask]:
    return lambda case: case.weighted(tuned(case.train, case.learner, case.metric, case.seed))


METHODS: dict[str, Callable[[Case], Mask]] = {
    "none": Case.weighted,
    "plain": _plain,
    "weights": _tuned_by(group_weights.tuned_for_the_sides),
    "group_weights": _tuned_by(group_weights.tuned),
    "exponentiated": mitigators.exponentiated_gradient,
    "threshold": mitigators.threshold_optimizer,
    "oxonfair": mitigators.oxonfair,
}
NEED_THE_GROUP = ("threshold", "oxonfair")
"""They read each person's group when they decide, so they aren't run where it is hidden."""


def prepare(source: Source, scale: str) -> Dataset:
    """All columns and, of the book's sets, all rows: small groups need them."""
    sample = None if source.name in SETTINGS else source.sample
    return thesis.select(replace(source, features=None, papers=(), sample=sample), scale)


def jobs(source: Source, scale: str, own: Sequence[OwnLearner] = ()) -> Iterator[Job]:
    setting = SETTINGS.get(source.name, Setting())
    learners: list[str | OwnLearner] = [setting.learner, *own]
    for split, learner, hidden, method in product(
        range(SPLITS[scale]), learners, setting.hidden, METHODS
    ):
        is_slow = learner == "lightgbm" and method in SLOW and split >= SLOW_SPLITS
        if (
            is_slow
            or (hidden and method in NEED_THE_GROUP)
            or (method == "plain" and not setting.threshold)
        ):
            continue
        key = dict(method=method, metric=setting.metric, hidden=hidden, split=split, seed=split)
        job = guided.job(run, learner, **key)
        yield Job(job.key, run, {**job.settings, "by": setting.by, "threshold": setting.threshold})


def run(
    data: Dataset,
    *,
    learner: str | OwnLearner,
    method: str,
    metric: str,
    hidden: bool,
    by: Sequence[Hashable],
    threshold: float | None,
    split: int,
    seed: int,
) -> Row:
    by = by or [data.protected]
    train, test = data.split(test_size=guided.TEST_SIZE, seed=split)
    if learner == "lightgbm":
        model = library("lightgbm").LGBMClassifier(n_jobs=1, verbosity=-1)
    else:
        model = guided.model_of(learner)
    names = GroupNames.of(data, by, {})
    deployed = Learner.of(model, by if hidden else (), rule=DecisionRule(threshold), by=names)
    if isinstance(learner, OwnLearner):
        deployed = deployed.with_weights_tried(train, seed)
    decided = METHODS[method](Case(train, test, deployed, metric, seed))

    columns = [grouping.values_of(test, name, names.band_starts[name]) for name in by]
    cells, codes_by_cell = grouping.intersect(columns)
    labels = (
        ", ".join(c.labels[n] for c, n in zip(columns, codes, strict=True))
        for codes in codes_by_cell
    )
    by_group = dict(groups="|".join(labels), cells=pack(cells.count(test.is_favourable, decided)))
    return metrics.as_columns(confusion(test, decided)) | by_group


STUDY = Study(
    version=1,
    datasets=tuple(SETTINGS),
    prepare=prepare,
    jobs=jobs,
    tolerance={"logistic": 0.01, "lightgbm": 0.01},
)
