"""Cross-validation, by which weights are tuned."""

import numpy as np
from numpy.typing import NDArray

from fairmut.data.dataset import Dataset
from fairmut.data.selection import Mask
from fairmut.guided.search import FOLDS as FOLDS
from fairmut.learner import Learner
from fairmut.models import Scores


class GapLeftWarning(UserWarning):
    """A repair could not close the gap."""


def folds_of(strata: NDArray[np.intp], seed: int) -> NDArray[np.intp]:
    """Each row's fold. Rows with one code are spread evenly over the folds."""
    rng = np.random.default_rng(seed)
    fold = np.empty(len(strata), dtype=np.intp)
    for code in np.unique(strata):
        rows = np.flatnonzero(strata == code)
        fold[rng.permutation(rows)] = np.arange(len(rows)) % FOLDS
    return fold


def held_out_decisions(
    data: Dataset,
    learner: Learner,
    factors: Scores | None,
    fold: NDArray[np.intp],
    seed: int,
    edited: Dataset | None = None,
) -> Mask:
    """Each row's decision, by a model trained on the other folds with these factors or edits."""
    decided = np.empty(len(data), dtype=bool)
    for held in (fold == n for n in range(FOLDS)):
        train = (edited or data).take(np.flatnonzero(~held))
        fitted = learner.fit(train, seed, None if factors is None else factors[~held])
        decided[held] = learner.decide(fitted, data.take(np.flatnonzero(held)), seed)
    return decided
