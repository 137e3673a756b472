"""Training on what a rechecked sample says of all labels.

The sample shows how often a label is wrong in each side, and for what kind of row. Every row that
wasn't rechecked is then trained on twice, once with each label, weighted by that label's chance.
"""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, sparse, special

from fairmut.data.dataset import Dataset, cell_codes
from fairmut.data.encoding import TableEncoder
from fairmut.data.selection import Mask
from fairmut.learner import Learner
from fairmut.models import Scores
from fairmut.operators import LabelFlip
from fairmut.repair.folds import FOLDS, folds_of

# The standard deviations of the normal priors in `_chances_in_a_cell`.
INTERCEPT = 5.0
SLOPE = 1.0
COLUMN = 0.5
GROUP = 1.0


@dataclass(frozen=True, eq=False)
class TrueLabels:
    """What a recheck found. Both Series are under the index labels of the rechecked rows."""

    is_favourable: pd.Series
    stands_for: pd.Series
    """How many rows of the table each one represents, by the way in which they were drawn."""


def relabelled(
    train: Dataset, learner: Learner, known: TrueLabels, seed: int
) -> tuple[Dataset, Scores | None]:
    """The rows to train on, and factors for their weights.

    Only the labels of rows in `train` are looked up, so that of a test row can't reach the model.
    """
    # 1. If no label proved wrong, there is nothing to undo.
    index = train.frame.index
    stands_for = known.stands_for.reindex(index, fill_value=0).to_numpy(float)
    is_rechecked = stands_for > 0
    truth = known.is_favourable.reindex(index, fill_value=False).to_numpy(bool)
    is_wrong = is_rechecked & (truth != train.is_favourable)
    if not is_wrong.any():
        return train, None

    # 2. In each side and recorded label with a wrong one, learn which rows' labels are wrong.
    cells = cell_codes(train)
    log_odds = held_out_log_odds(train, learner, seed)
    suspicion = np.where(train.is_favourable, -log_odds, log_odds)
    columns = _columns(train, learner)
    chances = np.zeros(len(train))
    for cell in np.unique(cells[is_wrong]):
        rows = cells == cell
        chances[rows] = _chances_in_a_cell(
            suspicion[rows], columns[rows], is_wrong[rows], stands_for[rows]
        )
    chances[is_rechecked] = is_wrong[is_rechecked]
    return with_both_labels(train, chances, seed)


def with_both_labels(train: Dataset, chances: Scores, seed: int) -> tuple[Dataset, Scores]:
    """Each row under each label that it may have, from the `chances` that its label is wrong."""
    kept = np.flatnonzero(chances < 1)
    flipped = np.flatnonzero(chances > 0)
    other = LabelFlip(rate=1).mutate(train, flipped, np.random.default_rng(seed))
    frame = pd.concat([train.frame.take(kept), other.frame.take(flipped)])
    factors = np.concatenate([1 - chances[kept], chances[flipped]])
    # Back into the rows' order, for a model that depends on it.
    order = np.argsort(np.concatenate([kept, flipped]), kind="stable")
    return train.with_frame(frame.take(order)), factors[order]


def held_out_log_odds(train: Dataset, learner: Learner, seed: int) -> Scores:
    """Of a favourable label as recorded. On its own rows, a model might only repeat the labels."""
    fold = folds_of(cell_codes(train), seed)
    scores = np.empty(len(train))
    for held in (fold == n for n in range(FOLDS)):
        fitted = learner.fit(train.take(np.flatnonzero(~held)), seed)
        scores[held] = fitted.scores(train.frame[held])
    if fitted.scoring_method == "predict_proba":
        return np.asarray(special.logit(scores.clip(0.005, 0.995)))
    # A margin or a bare decision has no unit. Log odds usually spread about this far.
    return np.asarray(1.5 * (scores - scores.mean()) / (scores.std() or 1))


def _columns(train: Dataset, learner: Learner) -> Any:
    """The model's columns and the groups as numbers, each scaled by the spread of its prior."""
    visible = train.features.drop(columns=[*learner.hide, *train.hide], errors="ignore")
    groups = train.frame[[train.protected]]
    if learner.by and all(name in train.frame for name in learner.by.band_starts):
        groups = pd.DataFrame({"group": learner.by(train.frame)}, dtype=str)
    matrices = [
        spread * TableEncoder(sparse=True).fit_transform(table)
        for spread, table in [(COLUMN, visible), (GROUP, groups)]
    ]
    return sparse.hstack(matrices, format="csr")


def _chances_in_a_cell(
    suspicion: Scores, columns: Any, is_wrong: Mask, stands_for: Scores
) -> Scores:
    """Each row's chance of a wrong label, by a logistic regression on the rechecked rows.

    `suspicion` is the biased model's log odds of the other label. If a bias strikes at random, the
    log odds of a wrong label rise with it at a slope of about 1. So that is where the fit starts,
    and the sample must earn any other slope, and any part for a single column.
    """
    terms = sparse.hstack(
        [np.full((len(suspicion), 1), INTERCEPT), SLOPE * suspicion[:, None], columns], format="csr"
    )
    seen = stands_for > 0
    weights = stands_for[seen] / stands_for[seen].mean()
    seen_terms = terms[seen]

    def loss_and_gradient(coefficients: Any) -> tuple[float, Any]:
        log_odds = suspicion[seen] + seen_terms @ coefficients
        loss = weights @ (np.logaddexp(0, log_odds) - np.where(is_wrong[seen], log_odds, 0))
        residuals = weights * (special.expit(log_odds) - is_wrong[seen])
        return loss + coefficients @ coefficients / 2, residuals @ seen_terms + coefficients

    start = np.zeros(terms.shape[1])
    found = optimize.minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B")
    if not found.success:
        warnings.warn(f"The chances of wrong labels may be off: {found.message}", stacklevel=1)
    return np.asarray(special.expit(suspicion + terms @ found.x))
