"""How far the thesis's scores move when nothing of substance changes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import pandas as pd
from sklearn.base import clone

from fairmut.data.dataset import Dataset, is_numeric
from fairmut.engine.jobs import Job, Row
from fairmut.errors import require_choice
from fairmut.operators import DropRows, Operator, Redistribute
from fairmut.studies.own_learner import OwnLearner
from fairmut.studies.protocols import blind, redistribution, thesis
from fairmut.studies.sources import Coarser, Source
from fairmut.studies.study import Results, Study

SEEDS = {"paper": 30, "quick": 3}
PLACEBOS = {"paper": 10, "quick": 3}
REDRAWS = {"paper": 10, "quick": 3}
"""How often a mutation is tried again, with other seeds or on other splits."""
SPLITS = {
    "paper": {"lr": 30, "rf": 30, "svc": 10, "mlp": 10},
    "quick": dict.fromkeys(thesis.LEARNERS, 3),
}
DETERMINISTIC = ("lr", "svc")

# One common change of capacity each, fixed before any was run.
SETTINGS: dict[str, dict[str, Any]] = {
    "lr": {"C": 0.1},
    "rf": {"min_samples_leaf": 20},
    "svc": {"C": 10},
    "mlp": {"hidden_layer_sizes": (32, 32)},
}
SETTINGS_ON = "compas"
"""The other settings repeat the whole blind study, so they run on the smallest set alone."""
COARSE_APART = ("adult", "rf")
"""The one miss of Table 6 that this experiment is to explain."""


def _encoded(data: Dataset, coarser: Coarser, split: int) -> Dataset:
    return thesis.encode(data)


def _coarse(data: Dataset, coarser: Coarser, split: int) -> Dataset:
    return thesis.encode(redistribution.coarsen(data, coarser))


def _one_hot(data: Dataset, coarser: Coarser, split: int) -> Dataset:
    categories = _plain_columns(data, numeric=False)
    return thesis.encode(
        data.with_frame(pd.get_dummies(data.frame, columns=categories, dtype=float))
    )


def _ranks(data: Dataset, coarser: Coarser, split: int) -> Dataset:
    ranks = data.frame[_plain_columns(data, numeric=True)].rank(method="dense")
    return thesis.encode(data.with_frame(data.frame.assign(**ranks)))


def _scaled_apart(data: Dataset, coarser: Coarser, split: int) -> Dataset:
    data = thesis.encode(data)
    scaled_alone = [thesis.encode(part).frame for part in data.split(seed=split)]
    return data.with_frame(pd.concat(scaled_alone).loc[data.frame.index])


def _coarse_apart(data: Dataset, coarser: Coarser, split: int) -> Dataset:
    return _scaled_apart(redistribution.coarsen(data, coarser), coarser, split)


def _plain_columns(data: Dataset, *, numeric: bool) -> list[Any]:
    plain = data.features.drop(columns=data.protected)
    return [name for name in plain if is_numeric(plain[name]) == numeric]


EXPERIMENTS: dict[str, Callable[[Dataset, Coarser, int], Dataset]] = {
    "seeds": _encoded,  # no mutation, the thesis's split, other model seeds
    "splits": _encoded,  # no mutation, other splits
    "placebo": _encoded,  # as many rows dropped at random as a blind mutant draws
    "winner-seeds": _encoded,  # the mutations that win Table 8, drawn afresh
    "winner-splits": _encoded,  # and on other splits
    "blind-splits": _encoded,  # one fold of the blind study with logistic regression, per split
    "settings": _encoded,  # the blind study with one other setting per learner
    "coarse": _coarse,  # the baseline of Table 6 and the full redistribution of Table 10
    "one-hot": _one_hot,  # logistic regression on one-hot categories
    "ranks": _ranks,  # numeric columns label-encoded too; a forest wouldn't notice
    "apart": _scaled_apart,  # training and test rows each scaled alone, for Table 5
    "coarse-apart": _coarse_apart,  # and for Table 6
}
"""The values of the column `experiment`, each with its preprocessing."""


def jobs(
    source: Source, scale: str, own: Sequence[OwnLearner], blind_study: Results, *, split: int = 0
) -> Iterator[Job]:
    """On another `split` than the thesis's, they are the placebos alone."""
    coarser = redistribution.coarser(source)
    for learner, model in thesis.learners(own).items():
        job = partial(_job, coarser, learner, model)
        placebos = [
            job("placebo", repeat, "drop", DropRows(rate=rate), split=split)
            for repeat, rate in product(range(PLACEBOS[scale]), blind.RATES[scale])
        ]
        if split:
            yield from placebos
            continue
        if learner not in DETERMINISTIC:
            for repeat in range(SEEDS[scale]):
                yield job("seeds", repeat)
        # Split 0 is the blind study's, so the others count from 1.
        for n in range(1, SPLITS[scale].get(learner, REDRAWS[scale]) + 1):
            yield job("splits", n, split=n)
            yield job("coarse", n, split=n)
            yield job("coarse", n, "protected", Redistribute(rate=1.0), split=n)
            for experiment in _other_readings(source, learner):
                yield job(experiment, n, split=n)
        yield from placebos
        for (name, mutation), n in product(_winners(blind_study, learner), range(REDRAWS[scale])):
            # A repeat beyond the blind study's folds gives the mutation a seed it hasn't had.
            yield job("winner-seeds", blind.FOLDS[scale] + n, name, mutation)
            yield job("winner-splits", n + 1, name, mutation, split=n + 1)
    if "herbay" in source.papers and not split:
        yield from _blind_again(source, scale, coarser)


def _other_readings(source: Source, learner: str) -> list[str]:
    """The experiments that may explain why a number of the thesis is missed."""
    if "herbay" not in source.papers:
        return []
    applies = {
        "one-hot": learner == "lr",
        "apart": learner in ("lr", "rf"),
        "coarse-apart": (source.name, learner) == COARSE_APART,
        "ranks": learner in ("lr", "svc", "mlp"),
    }
    return [experiment for experiment in applies if applies[experiment]]


def _blind_again(source: Source, scale: str, coarser: Coarser) -> Iterator[Job]:
    """The blind study on other splits, and with other settings."""
    job = partial(_job, coarser, "lr", thesis.LEARNERS["lr"])
    for split, mutation in product(range(1, REDRAWS[scale] + 1), blind.mutations(source, scale)):
        yield job(
            "blind-splits", split, blind.OPERATOR_NAMES[type(mutation)], mutation, split=split
        )
    if source.name == SETTINGS_ON:
        for usual in blind.jobs(source, scale):
            yield _job(
                coarser,
                learner=usual.key["learner"],
                model=usual.settings["learner"],
                experiment="settings",
                repeat=usual.key["repeat"],
                name=usual.key["operator"],
                operator=usual.settings["operator"],
            )


def _winners(blind_study: Results, learner: str) -> list[tuple[str, Operator]]:
    """The mutations of Table 8. They are known once the learner's blind run is complete."""
    found = blind_study.of(learner=learner)
    if found.table.empty or not found.complete:
        return []
    best = [blind.winner(found.table, metric) for metric in ("eod", "spd")]
    distinct = dict.fromkeys((row["operator"], row["column"], float(row["rate"])) for row in best)
    return [(name, blind.OPERATORS[name](column, rate=rate)) for name, column, rate in distinct]


def _job(
    coarser: Coarser,
    learner: str,
    model: Any,
    experiment: str,
    repeat: int,
    name: str = "none",
    operator: Operator | None = None,
    *,
    split: int = 0,
) -> Job:
    require_choice("experiment", experiment, EXPERIMENTS)
    key = dict(
        learner=learner,
        experiment=experiment,
        operator=name,
        column=getattr(operator, "column", None),
        rate=operator.rate if operator else 0.0,
        repeat=repeat,
    )
    if experiment == "settings":
        model = clone(model).set_params(**SETTINGS[learner])
    job = thesis.job(key, operator, split=split, model=model)
    return replace(job, work=partial(_preprocess_and_train, coarser, experiment))


def _preprocess_and_train(coarser: Coarser, experiment: str, data: Dataset, **settings: Any) -> Row:
    prepared = EXPERIMENTS[experiment](data, coarser, settings["split"])
    return thesis.train_and_count(prepared, **settings)


STUDY = Study(
    version=1,
    datasets=thesis.DATASETS,
    prepare=thesis.select,
    jobs=jobs,
    tolerance=thesis.TOLERANCE,
    costs=thesis.COSTS,
    needs=("blind",),
    takes=("split",),
)
