"""Other libraries' ways to close a gap, with their default settings."""

import importlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from fairmut.data.dataset import Dataset
from fairmut.data.selection import Mask
from fairmut.errors import InputError
from fairmut.estimators.cloning import seeded
from fairmut.learner import Learner


@dataclass(frozen=True)
class Case:
    """What a method gets. It returns its decisions on the test rows."""

    train: Dataset
    test: Dataset
    learner: Learner
    metric: str
    seed: int

    def weighted(self, factors: Any = None) -> Mask:
        fitted = self.learner.fit(self.train, self.seed, factors)
        return self.learner.decide(fitted, self.test, self.seed)

    def encoded(self) -> tuple[Any, Any, Any]:
        """The classifier at the model's end, and the training and test rows as it gets them."""
        model = seeded(self.learner.model, self.seed)
        train, test = (
            own.features.drop(columns=list(self.learner.hide)) for own in (self.train, self.test)
        )
        if not hasattr(model, "steps"):
            return model, train, test
        encoder = model[:-1].fit(train, self.train.is_favourable)
        return model[-1], _dense(encoder.transform(train)), _dense(encoder.transform(test))

    def groups(self, rows: Dataset) -> Any:
        assert self.learner.by
        return self.learner.by(rows.frame).astype(str)


def exponentiated_gradient(case: Case) -> Mask:
    reductions = library("fairlearn.reductions")
    parity = {"spd": reductions.DemographicParity, "eod": reductions.TruePositiveRateParity}
    classifier, train, test = case.encoded()
    mitigator = reductions.ExponentiatedGradient(classifier, parity[case.metric]())
    mitigator.fit(train, 1 * case.train.is_favourable, sensitive_features=case.groups(case.train))
    return np.asarray(mitigator.predict(test, random_state=case.seed) == 1)


def threshold_optimizer(case: Case) -> Mask:
    parity = {"spd": "demographic_parity", "eod": "true_positive_rate_parity"}[case.metric]
    classifier, train, test = case.encoded()
    mitigator = library("fairlearn.postprocessing").ThresholdOptimizer(
        estimator=classifier, constraints=parity
    )
    groups = case.groups(case.train)
    # It refuses a group that lacks a class, so such rows are left out, and keep the plain decision.
    usable = (
        pd.Series(case.train.is_favourable).groupby(groups).transform("nunique").to_numpy() == 2
    )
    mitigator.fit(
        train[usable], 1 * case.train.is_favourable[usable], sensitive_features=groups[usable]
    )
    tested = case.groups(case.test)
    decided = mitigator.predict(test, sensitive_features=tested, random_state=case.seed)
    plain = mitigator.estimator_.predict(test)
    return np.asarray(np.where(np.isin(tested, groups[usable]), decided, plain) == 1)


def oxonfair(case: Case) -> Mask:
    """A threshold per group, for the best accuracy at a mean gap between groups of one point."""
    package = library("oxonfair")
    scores = package.group_metrics
    classifier, train, test = case.encoded()
    labels = 1 * case.train.is_favourable
    classifier.fit(train, labels)
    # Its search grows exponentially with the groups, and asks for 42 GB with twelve. So the three
    # largest get a threshold each, and the rest share one.
    largest = pd.Series(case.groups(case.train)).value_counts().index[:3]
    codes, tested = (largest.get_indexer(case.groups(own)) + 1 for own in (case.train, case.test))
    known = package.DataDict(labels, classifier.predict_proba(train), codes)
    predictor = package.FairPredictor(None, known)
    parity = {"spd": scores.demographic_parity, "eod": scores.equal_opportunity}[case.metric]
    predictor.fit(scores.accuracy, parity, 0.01)
    new = package.DataDict(np.zeros(len(tested)), classifier.predict_proba(test), tested)
    return np.asarray(predictor.predict(new) == 1)


def library(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise InputError(f"This method needs {package}. Install fairmut[studies].") from error


def _dense(matrix: Any) -> Any:
    return matrix.toarray() if sparse.issparse(matrix) else matrix
