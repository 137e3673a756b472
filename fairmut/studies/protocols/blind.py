"""Blind mutation, the thesis's first research question (sections 4.4 and 5.1)."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from fairmut import strategies
from fairmut.engine.jobs import Job
from fairmut.operators import ColumnChange, ColumnShuffle
from fairmut.studies.own_learner import OwnLearner
from fairmut.studies.own_operator import OwnOperator
from fairmut.studies.protocols import thesis
from fairmut.studies.sources import Source
from fairmut.studies.study import Study

OPERATORS: dict[str, type[ColumnChange | ColumnShuffle]] = {"cc": ColumnChange, "cs": ColumnShuffle}
OPERATOR_NAMES = {kind: name for name, kind in OPERATORS.items()}
RATES = {"paper": (0.05, 0.1, 0.15, 0.2), "quick": (0.1, 0.2)}
FOLDS = {"paper": 5, "quick": 1}
BASELINES = {"paper": 10, "quick": 2}


def mutations(source: Source, scale: str) -> list[ColumnChange | ColumnShuffle]:
    columns = source.features or source.rows().features.columns
    return strategies.blind(columns, rates=RATES[scale])


def jobs(
    source: Source,
    scale: str,
    own: Sequence[OwnLearner] = (),
    *,
    operators: Sequence[OwnOperator] = (),
    split: int = 0,
) -> Iterator[Job]:
    usual = mutations(source, scale)
    named: list[tuple[str, Any]] = [(OPERATOR_NAMES[type(one)], one) for one in usual]
    cases = dict.fromkeys((one.rate, one.column) for one in usual)
    named += [(operator.name, operator.at(*case)) for operator, case in product(operators, cases)]
    for learner, model in thesis.learners(own).items():
        job = partial(thesis.job, split=split, model=model)
        for repeat in range(BASELINES[scale]):
            yield job(dict(learner=learner, operator="none", column=None, rate=0.0, repeat=repeat))
        # Fold by fold, so that an unfinished run is a balanced sample of the whole.
        for repeat, (name, mutation) in product(range(FOLDS[scale]), named):
            key = dict(learner=learner, operator=name, column=mutation.column, rate=mutation.rate)
            yield job(dict(key, repeat=repeat), mutation)


STUDY = Study(
    version=1,
    datasets=thesis.DATASETS,
    prepare=thesis.prepare,
    jobs=jobs,
    tolerance=thesis.TOLERANCE,
    costs=thesis.COSTS,
    takes=("operators", "split"),
)


def winner(table: pd.DataFrame, metric: str) -> pd.Series:
    """Among one learner's rows, the mutant with the smallest absolute gap: Table 8's pick."""
    mutants = table[table["operator"] != "none"]
    return mutants.iloc[mutants[metric].abs().fillna(np.inf).argmin()]
