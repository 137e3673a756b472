"""The stream paper's learners on data that it didn't use, with the counts of every group.

In the study `streams`, the protected column says only which side a person is on. Here it keeps its
values, as in a user's stream, so that a side may pool groups that fare quite differently.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
from river import compose

from fairmut.data.dataset import Dataset, is_numeric
from fairmut.data.selection import selects
from fairmut.engine.jobs import Job, Row
from fairmut.stream.intake import Sample
from fairmut.studies.costs import Cost
from fairmut.studies.own_learner import OwnLearner
from fairmut.studies.protocols import streams
from fairmut.studies.sources import Source
from fairmut.studies.study import Study

ROWS = {"paper": 20_000, "quick": streams.QUICK_ROWS}
MAIN = ("hat", "csmote-hat", "cfsmote-hat", "fabboo-sp", "fabboo-eqop", *streams.FAIRLOGISTIC)
LEARNERS = {
    **{name: streams.LEARNERS[name] for name in (*MAIN, *streams.THRESHOLDS)},
    # Each of these tries one explanation of CFSMOTE's gaps.
    "hat-threshold": dict(method="threshold", base="hat"),
    "cfsmote-hat-untested": streams.LEARNERS["cfsmote-hat-untested"],
    "cfsmote-hat-sides": dict(streams.LEARNERS["cfsmote-hat"], sees="side"),
}


def prepare(source: Source, scale: str) -> Dataset:
    """A protected quantity, such as age, is still reduced to the two sides."""
    data = streams.rows_of(source, ROWS[scale])
    coded = streams.coded(data)
    if is_numeric(data.frame[data.protected]):
        coded.names = {data.protected: {0: "unprivileged", 1: "privileged"}}
        return coded

    codes, values = data.frame[data.protected].astype("string").factorize(sort=True)
    frame = coded.frame.copy()
    frame[data.protected] = pd.Categorical(codes)
    with_groups = Dataset(
        frame,
        target=data.target,
        favourable=1,
        protected=data.protected,
        privileged=sorted(set(codes[data.is_privileged].tolist())),
    )
    with_groups.names = {data.protected: dict(enumerate(values))}
    return with_groups


def jobs(source: Source, scale: str, own: Sequence[OwnLearner] = ()) -> Iterator[Job]:
    recipes = LEARNERS | {learner.name: learner for learner in own}
    for repeat in range(streams.SHUFFLES[scale]):
        for learner, recipe in recipes.items():
            settings = dict(recipe=recipe, checkpoints=streams.CHECKPOINTS)
            yield streams.job(run, source, repeat, dict(learner=learner), settings)


def run(data: Dataset, *, recipe: streams.Recipe, seed: int, **options: Any) -> Row:
    model = _model_for(data, recipe, seed)
    result = streams.one_pass(model, data, seed=seed, **options)
    by_value = pd.DataFrame() if result.by_value is None else result.by_value.sort_index()
    named = by_value.rename(data.names[data.protected])
    return streams.as_row(model, result) | {"groups": json.dumps(named.T.to_dict("list"))}


def _model_for(data: Dataset, recipe: streams.Recipe, seed: int) -> Any:
    if isinstance(recipe, OwnLearner):
        return streams.model_for(data, recipe, seed)
    recipe = dict(recipe)
    if recipe["method"] == "fabboo":
        recipe["privileged"] = _side_ahead(data)
    if recipe.pop("sees", None) != "side":
        return streams.model_for(data, recipe, seed)

    def with_side_alone(x: Sample) -> Sample:
        return x | {data.protected: int(selects(data.privileged, x[data.protected]))}

    model = streams.model_for(data, dict(recipe, privileged=1), seed)
    return compose.FuncTransformer(with_side_alone) | model


def _side_ahead(data: Dataset) -> list[int]:
    """FABBOO can help one side only. It is told to help that with fewer favourable labels."""
    shares = [data.is_favourable[data.is_privileged == side].mean() for side in (False, True)]
    is_ahead = data.is_privileged == (shares[True] >= shares[False])
    return sorted(set(data.frame[data.protected][is_ahead].tolist()))


def groups(row: pd.Series) -> pd.DataFrame:
    """The final counts of each protected value, from a stored row's column `groups`."""
    counts = json.loads(row["groups"])
    return pd.DataFrame.from_dict(counts, orient="index", columns=["tn", "fp", "fn", "tp"])


STUDY = Study(
    version=1,
    datasets=("compas", "bank", "acs-income", "acs-coverage"),
    prepare=prepare,
    jobs=jobs,
    tolerance=streams.TOLERANCE,
    costs=streams.COSTS | {"hat-threshold": Cost(2.2), "cfsmote-hat-sides": Cost(5.5)},
    streams=True,
)
