"""How far the thesis's scores move when nothing of substance changes.

The column `experiment` tells the rows apart:

- `seeds`: no mutation, the thesis's split, other model seeds
- `splits`: no mutation, other splits
- `placebo`: as many rows dropped at random as a blind mutant draws
- `winner-seeds`, `winner-splits`: the mutations that win Table 8, drawn afresh
- `one-hot`: logistic regression on one-hot categories, over the other splits
- `ranks`: numeric columns label-encoded too, over the other splits; a forest wouldn't notice
- `apart`, `coarse-apart`: training and test rows each scaled alone, for Tables 5 and 6
- `blind-splits`: one fold of the blind study with logistic regression, over ten other splits
- `coarse`: the baseline of Table 6 and the full redistribution of Table 10, over the other splits
- `settings`: the blind study on COMPAS, with one other setting per learner
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import pandas as pd
from sklearn.base import clone

from fairmut import strategies
from fairmut.data.dataset import Dataset, is_numeric
from fairmut.jobs import Job, Row
from fairmut.operators import DropRows, Operator, Redistribute
from fairmut.studies import blind, redistribution, thesis
from fairmut.studies.protocol import Results, Study

SEEDS = {"paper": 30, "quick": 3}
PLACEBOS = {"paper": 10, "quick": 3}
FRESH = {"paper": 10, "quick": 3}
SPLITS = {
    "paper": {"lr": 30, "rf": 30, "svc": 10, "mlp": 10},
    "quick": dict.fromkeys(thesis.LEARNERS, 3),
}
SEEDED = ("rf", "mlp")

# One common change of capacity each, fixed before any was run.
SETTINGS: dict[str, dict[str, Any]] = {
    "lr": {"C": 0.1},
    "rf": {"min_samples_leaf": 20},
    "svc": {"C": 10},
    "mlp": {"hidden_layer_sizes": (32, 32)},
}


def jobs(dataset: str, scale: str, blind_study: Results) -> Iterator[Job]:
    for learner in thesis.LEARNERS:
        job = partial(_job, dataset, learner)
        for repeat in range(SEEDS[scale] if learner in SEEDED else 0):
            yield job("seeds", repeat)
        for split in range(1, SPLITS[scale][learner] + 1):
            yield job("splits", split, split=split)
            yield job("coarse", split, split=split)
            yield job("coarse", split, "protected", Redistribute(rate=1.0), split=split)
            if learner == "lr":
                yield job("one-hot", split, split=split)
            if learner in ("lr", "rf"):
                yield job("apart", split, split=split)
            if (dataset, learner) == ("adult", "rf"):
                yield job("coarse-apart", split, split=split)
            if learner != "rf":
                yield job("ranks", split, split=split)
        for repeat, rate in product(range(PLACEBOS[scale]), blind.RATES[scale]):
            yield job("placebo", repeat, "drop", DropRows(rate=rate))
        for (name, mutation), n in product(_winners(blind_study, learner), range(FRESH[scale])):
            yield job("winner-seeds", blind.FOLDS[scale] + n, name, mutation)
            yield job("winner-splits", n + 1, name, mutation, split=n + 1)
    mutations = strategies.blind(thesis.FEATURES[dataset], rates=blind.RATES[scale])
    for split, mutation in product(range(1, FRESH[scale] + 1), mutations):
        name = blind.NAMES[type(mutation)]
        yield _job(dataset, "lr", "blind-splits", split, name, mutation, split=split)
    if dataset == "compas":
        for usual in blind.jobs(dataset, scale):
            learner, name, repeat = (usual.key[k] for k in ("learner", "operator", "repeat"))
            yield _job(dataset, learner, "settings", repeat, name, usual.settings["operator"])


def _winners(blind_study: Results, learner: str) -> list[tuple[str, Operator]]:
    """The mutations of Table 8. They are known once the learner's blind run is complete."""
    found = blind_study.of(learner=learner)
    if not found.complete:
        return []
    best = [blind.winner(found.table, metric) for metric in ("eod", "spd")]
    distinct = dict.fromkeys((row["operator"], row["column"], float(row["rate"])) for row in best)
    return [(name, blind.OPERATORS[name](column, rate=rate)) for name, column, rate in distinct]


def _job(
    dataset: str,
    learner: str,
    experiment: str,
    repeat: int,
    name: str = "none",
    operator: Operator | None = None,
    *,
    split: int = 0,
) -> Job:
    key = dict(
        learner=learner,
        experiment=experiment,
        operator=name,
        column=getattr(operator, "column", None),
        rate=operator.rate if operator else 0.0,
        repeat=repeat,
    )
    model = thesis.LEARNERS[learner]
    if experiment == "settings":
        model = clone(model).set_params(**SETTINGS[learner])
    job = thesis.job(key, operator, split=split, model=model)
    return replace(job, work=partial(_encode_and_train, dataset, experiment))


def _encode_and_train(dataset: str, experiment: str, data: Dataset, **settings: Any) -> Row:
    if experiment in ("coarse", "coarse-apart"):
        data = redistribution.coarsen(data, dataset)
    plain = data.features.drop(columns=data.protected)
    numbers = [name for name in plain if is_numeric(plain[name])]
    if experiment == "one-hot":
        categories = [name for name in plain if name not in numbers]
        data = data.with_frame(pd.get_dummies(data.frame, columns=categories, dtype=float))
    if experiment == "ranks":
        data = data.with_frame(data.frame.assign(**plain[numbers].rank(method="dense")))
    data = thesis.encode(data)
    if experiment in ("apart", "coarse-apart"):
        parts = [thesis.encode(part).frame for part in data.split(seed=settings["split"])]
        data = data.with_frame(pd.concat(parts).loc[data.frame.index])
    return thesis.train_and_count(data, **settings)


STUDY = Study(
    version=1,
    datasets=thesis.DATASETS,
    prepare=thesis.select,
    jobs=jobs,
    tolerance=thesis.TOLERANCE,
    needs=("blind",),
)
