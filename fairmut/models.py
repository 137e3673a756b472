"""The ready-made classifiers, and how any classifier is trained on a `Dataset`."""

from collections.abc import Callable, Collection, Hashable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_regressor
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from fairmut import metrics
from fairmut.data.dataset import Dataset
from fairmut.data.encoding import TableEncoder
from fairmut.data.selection import Mask
from fairmut.errors import InputError, listing, require_choice

NAMED = {
    "logistic": make_pipeline(TableEncoder(sparse=True), LogisticRegression(max_iter=1000)),
    "forest": make_pipeline(TableEncoder(), RandomForestClassifier()),
    "boosting": make_pipeline(TableEncoder(), HistGradientBoostingClassifier()),
    "svc": make_pipeline(TableEncoder(), SVC()),
    "mlp": make_pipeline(TableEncoder(), MLPClassifier(early_stopping=True)),
}


def resolve(model: Any) -> Any:
    """The classifier that a name stands for, or the user's own."""
    if isinstance(model, str):
        require_choice("model", model, NAMED)
        return NAMED[model]
    usable = hasattr(model, "fit") and hasattr(model, "predict") and not isinstance(model, type)
    if not usable or (hasattr(model, "__sklearn_tags__") and is_regressor(model)):
        raise InputError(
            f"The model must be an instance of a classifier, or one of {listing(NAMED)}, "
            f"not {model!r}."
        )
    return model


def seeded(model: Any, seed: int) -> Any:
    """An unfitted copy with every `random_state` in it set."""
    fresh = clone(model, safe=False)
    for name, value in getattr(fresh, "get_params", dict)().items():
        if name.split("__")[-1] == "random_state":
            fresh.set_params(**{name: seed})
        elif hasattr(value, "split") and hasattr(value, "random_state"):  # a splitter has no params
            value.random_state = seed
    return fresh


def fit(
    model: Any, train: Dataset, *, seed: int, hide: Collection[Hashable] = (), **options: Any
) -> Callable[[pd.DataFrame], Mask]:
    """Train a copy of `model`. Returns a function that tells which rows it finds favourable."""
    unseen = [train.target, *hide]
    labels = _two_labels(train)
    fitted = seeded(model, seed)
    fitted.fit(train.frame.drop(columns=unseen), labels[train.is_favourable.astype(int)], **options)

    def favours(frame: pd.DataFrame) -> Mask:
        predicted = np.ravel(fitted.predict(frame.drop(columns=unseen)))
        if not np.isin(predicted, labels).all():
            raise InputError(
                f"The model predicts {listing(pd.unique(predicted), 3)}, not the labels "
                f"{listing(labels)}. Pass a classifier."
            )
        return np.asarray(predicted == labels[1])

    return favours


def tally(model: Any, train: Dataset, test: Dataset, **options: Any) -> dict[str, float]:
    """Train as `fit` does, and count the outcomes on the test rows."""
    predicted = fit(model, train, **options)(test.frame)
    return metrics.count(test.is_favourable, predicted, test.is_privileged)


def _two_labels(data: Dataset) -> Any:
    """Unfavourable, then favourable: the data's own labels if it has two, else False and True.

    A model may refer to the labels by name, as in `class_weight`.
    """
    column = data.frame[data.target]
    own = [*column[~data.is_favourable].unique(), *column[data.is_favourable].unique()]
    fractional = any(isinstance(label, float) and label % 1 for label in own)
    both = data.is_favourable.any() and not data.is_favourable.all()
    return np.array(own if both and len(own) == 2 and not fractional else [False, True])
