"""Stream learners under faults that come and go, and on a stream that really drifts."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from fairmut import operators, stream
from fairmut.engine.jobs import Job
from fairmut.studies.costs import Cost
from fairmut.studies.own_learner import OwnLearner
from fairmut.studies.protocols import streams
from fairmut.studies.sources import Source
from fairmut.studies.study import Study

# CFSMOTE-ARF would take the study's whole budget. `recommended` stands in for it, on river's
# compiled forest, and `forest` is that forest alone. FABBOO gets three trees for its ten.
LEARNERS: dict[str, dict[str, Any]] = {
    "hat": streams.LEARNERS["hat"],
    "forest": dict(method="alone", base="compiled"),
    **{
        name: streams.LEARNERS[name]
        for name in ("faht", "recommended", "csmote-hat", "cfsmote-hat", *streams.FAIRLOGISTIC)
    },
    **{name: streams.LEARNERS[name] for name in streams.THRESHOLDS},
    **{name: dict(streams.LEARNERS[name], n_models=3) for name in ("fabboo-sp", "fabboo-eqop")},
}
FAULTS = {
    "none": None,
    "label_bias": operators.LabelFlip(rate=0.5, group="unprivileged", label="favourable"),
    "under_representation": operators.DropRows(rate=0.8, group="unprivileged", label="favourable"),
    "misrecorded_group": operators.GroupFlip(rate=0.3),
}
SCHEDULE = stream.Abrupt(start=0.4, stop=0.6)
SHUFFLES = {"paper": 5, "quick": 1}
CHECKPOINTS = 50
DRIFTS_BY_ITSELF = "bank-full"
"""It gets no fault."""


def jobs(source: Source, scale: str, own: Sequence[OwnLearner] = ()) -> Iterator[Job]:
    faults = ["none"] if source.name == DRIFTS_BY_ITSELF else FAULTS
    recipes = LEARNERS | {learner.name: learner for learner in own}
    for learner, repeat, fault in product(recipes, range(SHUFFLES[scale]), faults):
        settings: dict[str, Any] = dict(recipe=recipes[learner], checkpoints=CHECKPOINTS)
        if FAULTS[fault]:
            settings |= dict(operator=FAULTS[fault], schedule=SCHEDULE)
        yield streams.job(streams.run, source, repeat, dict(learner=learner, fault=fault), settings)


STUDY = Study(
    version=1,
    datasets=("adult", "bank-full"),
    prepare=streams.prepare,
    jobs=jobs,
    tolerance=streams.TOLERANCE,
    costs=streams.COSTS | dict.fromkeys(["fabboo-sp", "fabboo-eqop"], Cost(5)),
    streams=True,
)
