"""Whether the copies that an audit trains really stand for the user's own model."""

import copy
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.frozen import FrozenEstimator

from fairmut.auditing.fit.trained_model import PilotFit
from fairmut.data.dataset import Dataset
from fairmut.errors import InputError
from fairmut.estimators import cloning, signatures
from fairmut.findings import Finding, doubt, note
from fairmut.grouping import Grouping
from fairmut.models import FittedModel
from fairmut.operators import LabelFlip

NOT_RETRAINED = (
    "The model ignores its training data, as one that is frozen or trained elsewhere does. No "
    "fault in that data could reach it, so every verdict would be 'robust' and mean nothing. Pass "
    "a model that learns in `fit`."
)
NOT_COPIED = (
    "The model is trained already, and its untrained copy behaves differently: it has a setting "
    "that is no argument of its constructor, or it builds on its earlier training. Pass it "
    "untrained, with its settings made."
)
NO_WEIGHTS = "The model's fit takes no sample_weight, so it can't be trained with --weights."


@dataclass(frozen=True)
class Demands:
    """What this audit needs of the model."""

    must_learn: bool
    """Whether a fault or a repair has to reach it."""
    must_learn_labels: bool
    """Whether the gate rests on what faults do to it."""
    test_rows_are_new: bool
    """Whether the user gave them as a test set, and so vouches that no model has seen them."""
    has_a_gate: bool
    metrics: list[str]
    groupings: list[Grouping]


def run(own_model: Any, pilot: PilotFit, demands: Demands) -> list[Finding]:
    """Each check trains the model in some other way, and compares that with the pilot's fit."""
    learner = pilot.learner
    findings = []
    ignores_its_data = any(
        map(_is_frozen_classifier, cloning.deciding(cloning.parts_of(own_model)))
    )
    is_repeatable = _is_alike(pilot, learner.fit(pilot.train, pilot.seed))

    # 1. What does it learn from? If even equal fits differ, no two can be compared.
    if not is_repeatable:
        findings.append(note("not_repeatable"))
    else:
        if not ignores_its_data and _is_unmoved_by(pilot, LabelFlip(rate=1)(pilot.train)):
            ignores_its_data = all(_is_unmoved_by(pilot, rows) for rows in _extreme_rows(pilot))
            if not ignores_its_data:
                findings.append((doubt if demands.must_learn_labels else note)("ignores_labels"))
        if lost := _lost_as_categories(pilot):
            findings.append(doubt("text_columns_lost", columns=lost))
    if ignores_its_data:
        if demands.must_learn:
            raise InputError(NOT_RETRAINED)
        findings.append((note if demands.test_rows_are_new else doubt)("ignores_its_data"))
    if unknown := _columns_with_unknown_values([own_model, pilot.fitted.estimator], pilot):
        findings.append(doubt("values_unknown_to_the_model", columns=unknown))

    # 2. Do weights reach it? One that learns nothing needs none.
    if learner.draws_rows and learner.weights is not None and not ignores_its_data:
        if not signatures.names_weights(own_model):
            raise InputError(NO_WEIGHTS)
        findings.append(doubt("weights_drawn"))
    elif learner.draws_rows and not ignores_its_data:
        findings.append(note("weights_drawn"))

    # 3. If it was trained before, are its copies like it?
    if cloning.is_trained(own_model) and is_repeatable and not _is_copied(pilot, own_model):
        raise InputError(NOT_COPIED)
    return findings


def _columns_with_unknown_values(models: list[Any], pilot: PilotFit) -> list[Hashable]:
    """Those in which an encoder waits for other values than it gets, such as True for 'True'."""
    rows = pilot.fitted.features(pilot.train.frame)
    found: list[Hashable] = []
    for part in cloning.fitted_parts(models):
        names, known = vars(part).get("feature_names_in_", ()), vars(part).get("categories_", ())
        for name, categories in zip(names, known, strict=False):
            if name in rows:
                column, awaited = rows[name].astype(object), pd.Series(categories, dtype=object)
                is_unknown = ~column.isin(awaited) & ~(column.isna() & awaited.hasnans)
                if is_unknown.mean() >= 0.05 and not awaited.dropna().isin(column).all():
                    found.append(name)
    return list(dict.fromkeys(found))


def _is_alike(pilot: PilotFit, other: FittedModel) -> bool:
    frame = pilot.test.frame
    same_scores = np.allclose(other.scores(frame), pilot.fitted.scores(frame), atol=1e-9, rtol=0)
    return bool(same_scores and (other.decide(frame) == pilot.fitted.decide(frame)).all())


def _is_copied(pilot: PilotFit, trained: Any) -> bool:
    """Whether the trained model, trained again as it is, ends where its untrained copy does."""
    whole = cloning.with_seed(copy.deepcopy(trained), pilot.seed)
    for part in cloning.parts_of(whole):
        if vars(part).get("warm_start"):  # its copy rightly starts cold
            part.warm_start = False
    return _is_alike(pilot, pilot.learner.fit_in_place(whole, pilot.train, pilot.seed))


def _is_unmoved_by(pilot: PilotFit, other_rows: Dataset) -> bool:
    """Whether training on these rows leaves the classifier at the model's end as it was."""
    try:
        other = pilot.learner.fit(other_rows, pilot.seed)
        return _is_alike(pilot, other) or _same_last_step(other.estimator, pilot.fitted.estimator)
    except Exception:  # what objects to the rows has looked at them
        return False


def _extreme_rows(pilot: PilotFit) -> list[Dataset]:
    """Two training sets of the usual size, as unlike as can be: the lowest and top scores."""
    train = pilot.train
    by_score = np.argsort(pilot.fitted.scores(train.frame), kind="stable")
    lowest, *_, highest = np.array_split(by_score, 10)
    return [train.take(np.resize(rows, len(train))) for rows in (lowest, highest)]


def _lost_as_categories(pilot: PilotFit) -> list[Hashable]:
    """The columns that matter to the model as plain text, and not as categories."""
    learner = pilot.learner
    rows = pilot.test.frame.head(2000)
    categories = list(pilot.fitted.features(rows).select_dtypes("category"))

    def uses(fitted: FittedModel, name: Hashable) -> bool:
        changed = shuffled(rows, [name], np.random.default_rng(pilot.seed))
        return not np.array_equal(fitted.scores(changed), fitted.scores(rows))

    if not categories:
        return []
    try:
        with_text = replace(learner, plain_text=True).fit(pilot.train, pilot.seed)
        if _is_alike(pilot, with_text):
            return []
        used = [name for name in categories if uses(with_text, name)]
    except Exception:  # it can't take plain text, so it isn't waiting for it
        return []
    return [name for name in used if not uses(pilot.fitted, name)]


def shuffled(rows: pd.DataFrame, names: list[Hashable], rng: np.random.Generator) -> pd.DataFrame:
    """With the values of these columns moved, together, to other rows."""
    moved = rows[names].take(rng.permutation(len(rows))).set_axis(rows.index)
    return pd.concat([rows.drop(columns=names), moved], axis="columns")[rows.columns]


def _is_frozen_classifier(part: Any) -> bool:
    return isinstance(part, FrozenEstimator) and is_classifier(part)


def _same_last_step(first: Any, second: Any) -> bool:
    """A scaler before a classifier that learns nothing moves its scores, but not the classifier."""
    return hasattr(first, "steps") and joblib.hash(first[-1]) == joblib.hash(second[-1])
