"""Guided against random edits of the same number of training rows."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from fairmut import models
from fairmut.data.dataset import Dataset
from fairmut.guided import worst_case
from fairmut.jobs import Job, Row
from fairmut.operators import LabelFlip
from fairmut.operators.base import changed_rows, whole_rows
from fairmut.studies import thesis
from fairmut.studies.protocol import Study

LEARNERS = ("logistic", "boosting")
METHODS = ("blind", "demote", "promote", "guided-labels", "guided")
RATES = {"paper": (0.005, 0.01, 0.02), "quick": (0.01,)}
SPLITS = {"paper": 10, "quick": 2}
TEST_SIZE = 0.3


def prepare(data: Dataset, name: str, scale: str) -> Dataset:
    """Readable values, and the protected column as a flag. The thesis's sets keep its columns."""
    if name in thesis.DATASETS:
        data = thesis.select(data, name, scale)
    frame = data.frame.copy()
    frame[data.protected] = data.is_privileged
    roles: dict[str, Any] = dict(target=data.target, favourable=data.favourable)
    return Dataset(frame, **roles, protected=data.protected, privileged=True)


def jobs(dataset: str, scale: str) -> Iterator[Job]:
    mutants = [("none", 0.0), *product(METHODS, RATES[scale])]
    for learner, split, (method, rate) in product(LEARNERS, range(SPLITS[scale]), mutants):
        key = dict(learner=learner, method=method, rate=rate, split=split, seed=split)
        yield Job(key, run, key)


def run(data: Dataset, *, learner: str, method: str, rate: float, split: int, seed: int) -> Row:
    train, test = data.split(test_size=TEST_SIZE, seed=split)
    mutant = mutate(train, method, rate, seed)
    counts = models.tally(models.NAMED[learner], mutant, test, seed=seed)
    return {"changed": changed_rows(train, mutant), **counts}


def mutate(train: Dataset, method: str, rate: float, seed: int) -> Dataset:
    """Spend the budget on widening the parity gap.

    The random flips inside a group come in two kinds: `demote` takes favourable labels from the
    group that has fewer, `promote` gives them to the group that has more.
    """
    if method.startswith("guided"):
        kinds = ["label", "group"] if method == "guided" else ["label"]
        return worst_case(train, rate=rate, kinds=kinds, seed=seed).data
    favourable, privileged = train.is_favourable, train.is_privileged
    ahead = privileged == (favourable[privileged].mean() > favourable[~privileged].mean())
    aimed = {"demote": ~ahead & favourable, "promote": ahead & ~favourable}.get(method)
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(train) if aimed is None else np.flatnonzero(aimed))
    return LabelFlip(rate=rate).mutate(train, rows[: whole_rows(rate, len(train))], rng)


# A greedy search and boosted trees both amplify a rounding difference.
TOLERANCE = {"logistic": 0.02, "boosting": 0.05}
STUDY = Study(version=1, datasets=thesis.DATASETS, prepare=prepare, jobs=jobs, tolerance=TOLERANCE)
