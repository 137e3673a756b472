"""The named logistic regression, refitted quickly on tables that differ little from each other.

It finds the optimum that scikit-learn's model aims at. L-BFGS starts from a nearby optimum, and is
preconditioned with the Hessian there, so it takes a handful of steps. If that start misleads it,
as when a fault strikes a row with an extreme value, it goes on with a fresh Hessian.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import linalg, optimize, special

from fairmut.data.encoding import Column, TableEncoder
from fairmut.data.selection import Mask
from fairmut.errors import InputError, RunError
from fairmut.models import Scores

WIDEST = 600
"""With more encoded columns, the Hessian costs more than it saves."""
INTERCEPT = ("intercept",)
STEPS = 50
"""Of L-BFGS with one Hessian. One that suits the optimum needs far fewer."""
HESSIANS = 20
SOLVED = 1e-3
"""The steepest slope that counts as none, per standard error of the coefficients."""


@dataclass(frozen=True)
class Encoded:
    """Training rows as a sparse matrix, and the encoder that made it."""

    encoder: TableEncoder
    matrix: Any

    @classmethod
    def of(cls, columns: Mapping[Hashable, Column]) -> Self:
        encoder = TableEncoder(sparse=True).fit(columns)
        return cls(encoder, encoder.transform(columns))

    @property
    def terms(self) -> list[Hashable]:
        """What each coefficient stands for."""
        return [*self.encoder.terms(), INTERCEPT]


@dataclass(frozen=True)
class Optimum:
    terms: list[Hashable]
    coefficients: Scores
    hessian: Scores
    """Of the loss, at some optimum near this one."""

    @classmethod
    def from_scratch(cls, rows: Encoded, y: Mask, weights: Scores | None) -> Self:
        found = np.zeros(len(rows.terms))
        for _ in range(2):  # the second turn has the Hessian of the optimum itself
            hessian = _hessian(rows.matrix, found, weights)
            found = _minimum(rows.matrix, y, weights, found, hessian)
        return cls(rows.terms, found, hessian)

    def refitted(self, rows: Encoded, y: Mask, weights: Scores | None) -> Self:
        """The optimum for other rows, whose terms may differ."""
        terms = rows.terms
        start = self.coefficients
        hessian = self.hessian
        if terms != self.terms:
            known = {term: place for place, term in enumerate(self.terms)}
            places = np.array([known.get(term, -1) for term in terms])
            is_new = places < 0
            start = np.where(is_new, 0.0, start[places])
            hessian = np.where(np.outer(~is_new, ~is_new), hessian[np.ix_(places, places)], 0.0)
            # For a new term, a rough guess will do. It changes the way, and not the end.
            for place in np.flatnonzero(is_new):
                hessian[place, place] = 1 + rows.matrix[:, [place]].power(2).sum() / 8
        return type(self)(terms, _minimum(rows.matrix, y, weights, start, hessian), hessian)

    def chances(self, matrix: Any) -> Scores:
        return np.asarray(special.expit(_margins(matrix, self.coefficients)))


def _margins(matrix: Any, coefficients: Scores) -> Scores:
    return np.asarray(matrix @ coefficients[:-1] + coefficients[-1])


def _hessian(matrix: Any, coefficients: Scores, weights: Scores | None) -> Scores:
    chances = special.expit(_margins(matrix, coefficients))
    spread = chances * (1 - chances) * (1 if weights is None else weights)
    hessian = np.eye(len(coefficients))
    hessian[:-1, :-1] += (matrix.T @ (matrix * spread[:, None])).toarray()
    hessian[-1, :-1] = hessian[:-1, -1] = matrix.T @ spread
    hessian[-1, -1] += spread.sum()
    return hessian


def _minimum(
    matrix: Any, y: Mask, weights: Scores | None, start: Scores, hessian: Scores
) -> Scores:
    """The coefficients that minimise the weighted log loss plus an L2 penalty on the slopes."""
    if y.all() or not y.any():
        raise InputError("The training rows hold only one class.")
    for _ in range(HESSIANS):
        start, slope = _descend(matrix, y, weights, start, hessian)
        if slope <= SOLVED:
            return start
        hessian = _hessian(matrix, start, weights)
    raise RunError(
        "The logistic regression did not converge. Look for extreme values or weights, or take "
        "another model."
    )


def _descend(
    matrix: Any, y: Mask, weights: Scores | None, start: Scores, hessian: Scores
) -> tuple[Scores, float]:
    """Where L-BFGS gets to, and the steepest slope that is left there."""
    transposed = matrix.T
    signs = np.where(y, 1.0, -1.0)
    w = np.ones(len(y)) if weights is None else weights

    # Preconditioning: with hessian = root @ root.T, the search runs over positions
    # root.T @ (coefficients - start), in which the loss is about equally steep in all directions.
    root = np.linalg.cholesky(hessian)

    def coefficients_at(position: Scores) -> Scores:
        step, _ = linalg.lapack.dtrtrs(root, position, lower=True, trans=1)
        return np.asarray(start + step)

    def loss_and_slope(position: Scores) -> tuple[float, Scores]:
        coefficients = coefficients_at(position)
        penalised = coefficients[:-1]
        # The log odds that the model gives to each row's own label.
        right = signs * _margins(matrix, coefficients)
        errors = -w * signs * special.expit(-right)
        gradient = np.append(transposed @ errors + penalised, errors.sum())
        slope, _ = linalg.lapack.dtrtrs(root, gradient, lower=True)
        return penalised @ penalised / 2 - w @ special.log_expit(right), slope

    # A position is in standard errors of the coefficients, and so is the tolerance.
    options = {"gtol": SOLVED / 10, "ftol": 0, "maxiter": STEPS}
    found = optimize.minimize(
        loss_and_slope, np.zeros(len(start)), jac=True, method="L-BFGS-B", options=options
    )
    return coefficients_at(found.x), float(abs(found.jac).max())
