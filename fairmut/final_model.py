"""The model that an audit hands over.

Users pickle it, so this class, `FittedModel`, `DecisionRule` and `GroupNames` must stay importable
from where they are, and a new attribute needs a default on its class.
"""

import secrets
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
import sklearn
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if

from fairmut.data.cells import fold
from fairmut.data.dataset import Dataset, as_pandas, is_numeric
from fairmut.data.encoding import floats
from fairmut.data.schema import Field, Notation, Schema, with_truth_values
from fairmut.errors import InputError, listing
from fairmut.estimators import signatures
from fairmut.estimators.cloning import deciding, fitted_parts
from fairmut.learner import Learner
from fairmut.models import FittedModel

BLANK_TO_PANDAS = "#n/a,#n/a n/a,#na,-1.#ind,-1.#qnan,-nan,1.#ind,1.#qnan,<na>,n/a,na,nan,none,null"
"""The texts that pandas reads as missing by default, folded."""
FEW_ROWS = 200
"""A model that decides by lot draws afresh for a call with fewer rows. With the audit's seed, the
first row of every call would get the same lot, and rows that come one by one would get no draw."""


class FinalModel(ClassifierMixin, BaseEstimator):
    """A trained classifier that decides as the audited procedure does. See `Audit.final_model`."""

    _fitted: FittedModel
    _schema: Schema
    """Of the columns that it needs."""
    _weight_schema: Schema
    _config: Mapping[str, Any] = {}
    """That of scikit-learn in training."""
    _groups: set[Any] | None
    """Those that it was trained on, if it decides by group."""

    @classmethod
    def of(cls, learner: Learner, fitted: FittedModel, train: Dataset, seed: int) -> Self:
        model = cls()
        model._fitted = fitted
        _unseed_what_draws_lots(fitted, train.frame.sample(min(len(train), 2000), random_state=0))
        model._rule = learner.rule
        model._weight_schema = Schema.of(
            train, [] if learner.weights is None else [learner.weights]
        )
        model._config = sklearn.get_config()
        model._seed = seed
        # With more than two labels, the commonest of each side stands for that side.
        labels = with_truth_values(train, [train.target]).frame[train.target]
        sides = ~train.is_favourable, train.is_favourable
        model._labels = np.array([labels[side].value_counts().index[0] for side in sides])

        needed = list(fitted.features(train.frame))
        model._groups = None
        if fitted.groups_of and signatures.decides_by_group(fitted.estimator):
            model._groups = set(fitted.groups_of(train.frame))
            groups = learner.by.band_starts if learner.by else [train.protected]
            needed += [name for name in groups if name not in needed]
        model._schema = Schema.of(train, needed)
        model.classes_ = np.sort(model._labels)
        model.feature_names_in_ = np.array(needed, dtype=object)
        model.n_features_in_ = len(needed)
        return model

    @property
    def estimator_(self) -> Any:
        """The user's own classifier, as it was trained."""
        return self._fitted.estimator

    def predict(self, X: Any) -> Any:
        with self._reading(X) as frame:
            fitted = self._fitted
            if len(frame) < FEW_ROWS:
                fitted = replace(fitted, seed=secrets.randbits(32))
            accepted = self._rule.decide(fitted, frame, self._weights_for_top(X), self._seed)
        return self._labels[accepted.astype(int)]

    @available_if(lambda self: self._fitted.scoring_method == "predict_proba")
    def predict_proba(self, X: Any) -> Any:
        with self._reading(X) as frame:
            chances = self._fitted.scores(frame)
        return np.column_stack([1 - chances, chances])[:, np.argsort(self._labels)]

    def fit(self, X: Any, y: Any = None, *args: Any, **keywords: Any) -> Self:
        """It is trained already and stays as it is, as scikit-learn's `FrozenEstimator` does."""
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_examples" in state:  # a model of format 1 has the parts of a schema
            notation = Notation(frozenset(map(fold, state.pop("_missing"))))
            never_blank, weights = state.pop("_never_blank"), state.pop("_weights")
            examples = state.pop("_examples").items()
            state["_schema"] = Schema(
                {n: Field(own, n not in never_blank, notation) for n, own in examples}
            )
            any_number = Field.of(pd.Series(name=weights, dtype=float))
            state["_weight_schema"] = Schema({} if weights is None else {weights: any_number})
        super().__setstate__(state)

    def __sklearn_clone__(self) -> Self:
        return self

    def _weights_for_top(self, X: Any) -> Any:
        """A top share is one of the rows in this call, each counted by its weight."""
        if self._rule.top is None:
            return None
        if len(X) * min(self._rule.top, 1 - self._rule.top) < 1:
            raise InputError(
                f"The model accepts the top {self._rule.top:.0%} of the rows in one call, and "
                f"{len(X)} are too few for that. Pass all candidates at once."
            )
        for name in self._weight_schema:
            if fold(name) in map(fold, X.columns):
                weights = _read(self._weight_schema, X)[name]
                return floats(weights.fillna(weights.max()))
            said = f"The rows lack the weights {name!r}, so each counts alike in the top."
            warnings.warn(said, stacklevel=3)
        return None

    @contextmanager
    def _reading(self, X: Any) -> Iterator[pd.DataFrame]:
        """The rows as the audit would have read them, under scikit-learn's configuration then."""
        if not hasattr(X, "columns") or not len(X):
            raise InputError(f"The model takes a DataFrame of rows with {listing(self._schema)}.")
        frame = _read(self._schema, X)
        news = [
            said for name, own in self._schema.items() if (said := _what_is_new(own, frame[name]))
        ]
        for said in news:
            warnings.warn(said, stacklevel=4)
        groups_of = self._fitted.groups_of
        if self._groups and groups_of and (new := set(groups_of(frame)) - self._groups):
            raise InputError(
                f"The model decides by group, and has no rule for {listing(new, 3)}. Leave those "
                "rows out, or train it on such rows too."
            )

        config = {key: own for key, own in self._config.items() if key in sklearn.get_config()}
        try:
            with sklearn.config_context(**config):
                yield frame
        except Exception as error:
            if not news:
                raise
            raise InputError(f"{news[0]} It fails on such rows, so leave them out.") from error


def _read(schema: Schema, rows: Any) -> pd.DataFrame:
    cells = schema.columns_of(as_pandas(rows).reset_index(drop=True))
    frame = schema.read(cells)
    for name, field in schema.items():
        _require_intact(field, cells[name], frame[name])
    return frame


def _require_intact(field: Field, cells: pd.Series, values: pd.Series) -> None:
    """Refuse cells that pandas may have changed beyond repair when it read them."""
    where = f"In {cells.name!r},"
    as_text = "Read the file with dtype=str and keep_default_na=False."
    is_nan = cells.isna().to_numpy(copy=True)
    is_nan[is_nan] = [cell is not None for cell in cells[is_nan]]  # no reader of text makes a None
    lost = [value for value in field.values if fold(value) in BLANK_TO_PANDAS.split(",")]
    is_kept = cells.dtype == "category" or cells.isin(lost).any()
    if is_nan.any() and lost and not is_kept:
        raise InputError(
            f"{where} pandas may have made a blank of the value {lost[0]!r}. {as_text}"
        )
    if is_nan.any() and field.notation.has_merged_cells:
        raise InputError(
            f"{where} pandas leaves a blank in each further row of a merged cell. Fill those in, "
            "and give a true blank as ''."
        )
    if field.notation.groups_by_points and cells.dtype.kind == "f":
        sizes = cells.abs()
        may_be_grouped = sizes.between(1, 1000, "left") & (sizes.round(3) == sizes)
        if (may_be_grouped & ((sizes.max() < 1000) | (sizes.round(2) != sizes))).any():
            example = cells[may_be_grouped].iloc[0]
            raise InputError(f"{where} pandas may have read {example:.3f} as a fraction. {as_text}")
    is_unknown = values.notna() & ~values.isin(field.values)
    if is_numeric(cells) and field.values and not field.holds_numbers and is_unknown.any():
        raise InputError(
            f"The model was trained on {listing(field.values, 3)} in {cells.name!r}, and these "
            f"rows hold numbers such as {listing(cells[is_unknown].unique(), 3)}. {as_text}"
        )


def _what_is_new(field: Field, values: pd.Series) -> str | None:
    if values.hasnans and not field.has_blanks:
        return f"The model was trained on no blank in {values.name!r}, and these rows have some."
    if field.values and len(unseen := values[values.notna() & ~values.isin(field.seen)]):
        return f"The model was not trained on {listing(unseen.unique(), 3)} in {values.name!r}."
    return None


def _unseed_what_draws_lots(fitted: FittedModel, rows: pd.DataFrame) -> None:
    """Take our seed back from a classifier that decides with it, lest all calls get one lot."""
    before = fitted.decide(rows)
    for part in deciding(fitted_parts(fitted.estimator)):
        if vars(part).get("random_state") == fitted.seed:
            part.random_state = None
            if (fitted.decide(rows) == before).all():
                part.random_state = fitted.seed
