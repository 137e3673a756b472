"""Distribution-aware mutation, the thesis's second research question (sections 4.5 and 5.2)."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from fairmut import strategies
from fairmut.data.dataset import Dataset
from fairmut.jobs import Job
from fairmut.studies import blind, thesis
from fairmut.studies.protocol import Study

RATES = {"paper": strategies.CHANNELS, "quick": (0.5, 1.0)}
FOLDS = {"paper": 5, "quick": 2}

# The thesis's own choice for the second strategy. It selects nothing on COMPAS and Bank.
ATTRIBUTES = {"adult": ("relationship", "hours-per-week")}


def coarsen(data: Dataset, name: str) -> Dataset:
    """The scenario's own preprocessing, which makes the cells few and large."""
    frame = data.frame.copy()
    if name == "adult":
        married = frame["relationship"].isin(["Husband", "Wife"])
        frame["relationship"] = np.where(married, "Married", "Other")
        frame["hours-per-week"] = np.where(frame["hours-per-week"] >= 40, ">=40", "<40")
    if name == "compas":
        priors = frame["priors_count"]
        frame["priors_count"] = np.select([priors == 0, priors <= 5], ["0", "1-5"], ">5")
    return data.with_frame(frame)


def prepare(data: Dataset, name: str, scale: str) -> Dataset:
    return thesis.encode(coarsen(thesis.select(data, name, scale), name))


def jobs(dataset: str, scale: str) -> Iterator[Job]:
    mutations = strategies.redistribution(rates=RATES[scale])
    if dataset in ATTRIBUTES:
        mutations += strategies.redistribution(ATTRIBUTES[dataset], rates=RATES[scale])
    for learner in thesis.LEARNERS:
        for repeat in range(blind.BASELINES[scale]):
            yield thesis.job(dict(learner=learner, strategy="none", rate=0.0, repeat=repeat))
        for repeat, mutation in product(range(FOLDS[scale]), mutations):
            strategy = "protected+attributes" if mutation.attributes else "protected"
            key = dict(learner=learner, strategy=strategy, rate=mutation.rate, repeat=repeat)
            yield thesis.job(key, mutation)


STUDY = Study(
    version=1,
    datasets=thesis.DATASETS,
    prepare=prepare,
    jobs=jobs,
    tolerance=thesis.TOLERANCE,
)
