"""Distribution-aware mutation, the thesis's second research question (sections 4.5 and 5.2)."""

from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

import pandas as pd

from fairmut.data.dataset import Dataset, is_numeric
from fairmut.engine.jobs import Job
from fairmut.strategies import TENTHS, correlated_attributes, redistribution
from fairmut.studies.own_learner import OwnLearner
from fairmut.studies.own_operator import OwnOperator
from fairmut.studies.protocols import blind, thesis
from fairmut.studies.sources import Coarser, Source
from fairmut.studies.study import Study

RATES = {"paper": TENTHS, "quick": (0.5, 1.0)}
FOLDS = {"paper": 5, "quick": 2}
THRESHOLD = 0.1
"""The thesis selects an attribute whose correlation with the group is stronger than this."""


def correlations(source: Source) -> pd.Series:
    """Each feature's correlation with the group in the training rows, after the first strategy."""
    data = coarsen(thesis.select(source, "paper"), source.coarser or {})
    train, _ = thesis.encode(data).split(seed=0)
    return correlated_attributes(train, threshold=0)


def attributes(source: Source) -> tuple[Hashable, ...]:
    """The columns of the second strategy. Without any, it is the same as the first."""
    if source.attributes is not None:
        return source.attributes
    strengths = correlations(source).abs()
    return tuple(strengths.index[strengths > THRESHOLD])


def coarser(source: Source) -> Coarser:
    return source.coarser or dict.fromkeys(attributes(source), _few_values)


def coarsen(data: Dataset, coarser: Coarser) -> Dataset:
    """The scenario's own preprocessing, which makes the cells few and large."""
    coarse = {str(name): reduced(data.frame[name]) for name, reduced in coarser.items()}
    return data.with_frame(data.frame.assign(**coarse))


def _few_values(column: pd.Series) -> pd.Series:
    """A number is cut at its median. Of many categories, all but the three commonest are joined."""
    if is_numeric(column):
        above = column > column.median()
        return above if above.any() else column >= column.median()
    text = column.astype("string")
    if text.nunique() <= 4:
        return column
    commonest = text.value_counts().sort_index().nlargest(3).index
    return text.where(text.isin(commonest), "(other)")


def coarse_rows(source: Source, scale: str) -> Dataset:
    return coarsen(thesis.select(source, scale), coarser(source))


def prepare(source: Source, scale: str) -> Dataset:
    return thesis.encode(coarse_rows(source, scale))


def jobs(
    source: Source,
    scale: str,
    own: Sequence[OwnLearner] = (),
    *,
    strategies: Sequence[OwnOperator] = (),
    split: int = 0,
) -> Iterator[Job]:
    rates = RATES[scale]
    steps: dict[str, Sequence[Any]] = {"protected": redistribution(rates=rates)}
    if chosen := attributes(source):
        steps["protected+attributes"] = redistribution(chosen, rates=rates)
    steps |= {strategy.name: [strategy.at(rate) for rate in rates] for strategy in strategies}
    for learner, model in thesis.learners(own).items():
        job = partial(thesis.job, split=split, model=model)
        for repeat in range(blind.BASELINES[scale]):
            yield job(dict(learner=learner, strategy="none", rate=0.0, repeat=repeat))
        for repeat, name in product(range(FOLDS[scale]), steps):
            for step in steps[name]:
                yield job(dict(learner=learner, strategy=name, rate=step.rate, repeat=repeat), step)


STUDY = Study(
    version=1,
    datasets=thesis.DATASETS,
    prepare=prepare,
    jobs=jobs,
    tolerance=thesis.TOLERANCE,
    costs=thesis.COSTS,
    takes=("strategies", "split"),
)
