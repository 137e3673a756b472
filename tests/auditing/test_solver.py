"""The audit's own logistic regression is scikit-learn's, or says that it failed."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special
from sklearn.linear_model import LogisticRegression

from fairmut.auditing.fit import logistic
from fairmut.auditing.fit.logistic import Encoded, Optimum
from fairmut.errors import RunError


@st.composite
def tables(draw):
    """Encoded rows, their labels, and weights."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    rows = draw(st.sampled_from([40, 400, 4000]))
    a, b = rng.normal(size=(2, rows))
    sharpness = draw(st.sampled_from([0, 2, 1e6]))  # the last makes the classes separable
    y = rng.random(rows) < special.expit(sharpness * (a + b))
    y[:2] = True, False
    extreme = draw(st.sampled_from([0, 50, 999, -1e9]))
    a[np.flatnonzero(y)[: draw(st.integers(1, 7))]] += extreme
    kind = rng.geometric(draw(st.sampled_from([0.9, 0.1])), rows).astype(str)
    weights = draw(
        st.sampled_from([None, rng.integers(0, 3, rows), rng.lognormal(0, 3, rows), 1e4 + 0 * a])
    )
    if weights is not None:
        weights = np.append([1.0, 1.0], weights[2:])
    return Encoded.of(dict(pd.DataFrame(dict(a=a, b=b, kind=kind)).items())), y, weights


def loss(coefficients, rows, y, weights):
    margins = np.where(y, 1, -1) * (rows.matrix @ coefficients[:-1] + coefficients[-1])
    losses = np.logaddexp(0, -margins) * (1 if weights is None else weights)
    return losses.sum() + coefficients[:-1] @ coefficients[:-1] / 2


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=60)
@given(tables(), st.integers(0, 12))
def test_a_fit_and_a_refit_reach_scikit_learns_optimum(table, flips):
    """The refit starts from the first, and the flipped labels are those of the extreme rows."""
    rows, y, weights = table
    first = Optimum.from_scratch(rows, y, weights)
    flipped = y.copy()
    flipped[np.flatnonzero(y)[1:][:flips]] = False
    for ours, labels in [(first, y), (first.refitted(rows, flipped, weights), flipped)]:
        theirs = LogisticRegression(solver="newton-cholesky", tol=1e-12, max_iter=500)
        theirs.fit(rows.matrix.toarray(), labels, weights)
        best = loss(np.append(theirs.coef_, theirs.intercept_), rows, labels, weights)
        assert loss(ours.coefficients, rows, labels, weights) <= best + 1e-3
        chances = theirs.predict_proba(rows.matrix.toarray())[:, 1]
        assert np.quantile(abs(ours.chances(rows.matrix) - chances), 0.99) < 0.01


def test_a_fit_that_does_not_converge_says_so(data, monkeypatch):
    monkeypatch.setattr(logistic, "STEPS", 1)
    monkeypatch.setattr(logistic, "HESSIANS", 1)
    with pytest.raises(RunError, match="did not converge"):
        Optimum.from_scratch(Encoded.of(dict(data.features.items())), data.is_favourable, None)
