"""Guided repair: edit rows until the real model's gap is closed."""

import warnings
from collections.abc import Collection, Hashable
from typing import Any

import numpy as np

from fairmut import metrics
from fairmut.data.dataset import Dataset, confusion
from fairmut.errors import require_choice
from fairmut.guided.edits import Edits
from fairmut.guided.search import Search
from fairmut.learner import Learner
from fairmut.operators.base import check_rate, whole_rows
from fairmut.repair.folds import held_out_decisions

STEPS = 6
"""By first-order estimate, a round closes the model's first gap divided by this."""
TOLERANCE = 0.003
RATE = 0.25


def guided(
    data: Dataset,
    model: Any = "logistic",
    *,
    metric: str = "spd",
    rate: float = RATE,
    spare: str = "rows",
    kinds: Collection[str] = ("label",),
    hide: Collection[Hashable] = (),
    seed: int = 0,
) -> Edits:
    """Close a model's gap with few edits to its training rows, at little cost in accuracy.

    A logistic surrogate ranks the edits. `model` decides how many are needed: it is retrained in
    three folds, some twenty times in all, until its gap on held-out, unedited rows is about 0.

    Parameters
    ----------
    data
        Training rows. Keep the test rows out, and pass them to `Edits.confirm`.
    model
        A classifier or a name, as for `audit`.
    metric
        The gap to close: `spd`, `eod` or `fpr_difference`.
    rate
        The largest share of rows to edit. A warning says so if that doesn't suffice.
    spare
        What to save on: `rows` makes few edits. `accuracy` makes more, so that the surrogate loses
        less accuracy. That is meant for linear models.
    kinds, hide, seed
        As for `guided.worst_case`.

    Returns
    -------
    Edits
        The repaired data, and what was changed.

    References
    ----------
    The edits are ranked by the influence functions of Koh and Liang, "Understanding Black-box
    Predictions via Influence Functions", ICML 2017.

    Examples
    --------
    >>> from fairmut import datasets
    >>> from fairmut.repair import guided
    >>> train, test = datasets.load("compas").split()
    >>> edits = guided(train, "logistic")
    >>> gaps = edits.confirm(test, "logistic")["spd"].abs()
    >>> bool(gaps["after"] < gaps["before"] / 2)
    True
    >>> edits.changes.columns.tolist()
    ['position', 'column', 'old', 'new']
    """
    require_choice("metric", metric, metrics.CLOSABLE)
    require_choice("thing to spare", spare, ["rows", "accuracy"])
    check_rate(rate)
    search = Search(data, metric=metric, kinds=kinds, hide=hide, seed=seed)
    return closing(search, Learner.of(model, search.hide), seed, rate, steered=spare == "accuracy")


def closing(
    search: Search, learner: Learner, seed: int, rate: float = RATE, *, steered: bool = False
) -> Edits:
    """As many of the search's edits as close the learner's gap, under its decision rule."""
    metric, budget = search.metric, whole_rows(rate, len(search.data))
    gaps = {0: _held_out_gap(search, learner, 0, seed)}  # by the number of edits
    sign, step = -np.sign(gaps[0]), abs(gaps[0]) / STEPS

    # Add edits until the gap is closed or overshot. It then changes sign from `low` to `high`.
    low = high = 0
    while sign * gaps[high] < -TOLERANCE:
        low = high
        high = _extend(search, sign, abs(gaps[low]), step, budget, steered=steered)
        if high == low:
            message = f"{low:,} edits leave {metric} at {gaps[low]:.3f}. A higher rate may help."
            warnings.warn(message, stacklevel=2)
            break
        gaps[high] = _held_out_gap(search, learner, high, seed)

    # Close in on that point by interpolation.
    for _ in range(3):
        if min(abs(gaps[low]), abs(gaps[high])) <= TOLERANCE or high - low < 2:
            break
        share = gaps[low] / (gaps[low] - gaps[high])
        middle = int(np.clip(round(low + share * (high - low)), low + 1, high - 1))
        gaps[middle] = _held_out_gap(search, learner, middle, seed)
        low, high = (middle, high) if sign * gaps[middle] < 0 else (low, middle)
    return search.result(min(gaps, key=lambda count: (abs(gaps[count]), count)))


def _extend(
    search: Search, sign: float, distance: float, step: float, budget: int, *, steered: bool
) -> int:
    """Add edits that should move the gap by `distance`, ranking anew after each `step` of it."""
    for _ in range(int(np.ceil(distance / step - 1e-9))):
        rows, kinds, effects = search.ranking(sign, plausible=True, steered=steered)
        wanted = min(np.searchsorted(effects.cumsum(), step) + 1, budget - len(search.rows))
        if not rows[:wanted].size:
            break
        search.add(rows[:wanted], kinds[:wanted])
    return len(search.rows)


def _held_out_gap(search: Search, learner: Learner, count: int, seed: int) -> float:
    """The real model's cross-validated gap, trained with `count` edits and scored without."""
    data, edited = search.data, search.result(count).data
    predicted = held_out_decisions(data, learner, None, search.fold, seed, edited)
    return float(metrics.METRICS[search.metric].of(confusion(data, predicted)))
