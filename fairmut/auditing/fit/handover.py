"""The audited procedure, trained on all training rows."""

from dataclasses import replace

import sklearn
from sklearn.base import clone

from fairmut import models
from fairmut.auditing.fit.fits import seeds_of
from fairmut.auditing.fit.fitter import trained
from fairmut.auditing.fit.job import Experiment
from fairmut.auditing.plan.plan import Plan
from fairmut.estimators.cloning import untrained
from fairmut.final_model import FinalModel


def final_model(plan: Plan, config: dict[str, object]) -> FinalModel:
    """With the seed of the baseline's first repeat, and scikit-learn's `config` of the audit.

    On a fixed test set it is therefore the very model whose gap the audit gives.
    """
    seed = seeds_of(int(plan.options.seed), 0)["seed"]
    model = untrained(models.resolve(plan.model))
    # The audit solved it exactly, and scikit-learn stops sooner.
    if Experiment.of(plan).starts_warm:
        model = clone(model)
        model[-1].set_params(solver="newton-cholesky", tol=1e-10)
    learner = replace(plan.learner, model=model)

    train = plan.rows.training  # with the categories of the test rows too
    with sklearn.config_context(**config):
        fitted = trained(learner, plan.repair, train, seed, as_given=True)
        return FinalModel.of(learner, fitted, train, seed)
