"""How often an audit is wrong, where the truth is known. Each "data set" is one experiment."""

from collections.abc import Iterator, Sequence

from fairmut.engine.jobs import Job
from fairmut.studies.own_learner import OwnLearner
from fairmut.studies.protocols.calibration import doubts, rechecks, repeats, systems, whole_audits
from fairmut.studies.sources import Source
from fairmut.studies.study import Study

EXPERIMENTS = {
    "synthetic": whole_audits.jobs,
    "power": repeats.power_jobs,
    "coverage": repeats.coverage_jobs,
    "groups": systems.group_jobs,
    "group_faults": systems.group_fault_jobs,
    "holdout": systems.holdout_jobs,
    "recheck": rechecks.jobs,
    "doubts": doubts.jobs,
}


def jobs(source: Source, scale: str, own: Sequence[OwnLearner] = ()) -> Iterator[Job]:
    return EXPERIMENTS[source.name](scale)


STUDY = Study(
    version=1,
    datasets=tuple(EXPERIMENTS),
    prepare=None,
    jobs=jobs,
    tolerance={"logistic": 0.001, repeats.EXACT: 0.001, "tree": 0.01, "boosting": 0.05},
)
