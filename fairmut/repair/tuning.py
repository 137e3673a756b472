"""The public function `weights`."""

from collections.abc import Collection, Hashable
from typing import Any

import pandas as pd

from fairmut import metrics
from fairmut.checks import columns
from fairmut.data.dataset import Dataset
from fairmut.data.selection import parts
from fairmut.errors import require_choice
from fairmut.findings import Finding
from fairmut.grouping import GroupNames
from fairmut.learner import DecisionRule, Learner
from fairmut.operators.base import check_seed
from fairmut.repair import group_weights


def weights(
    data: Dataset,
    model: Any = "logistic",
    *,
    metric: str = "spd",
    by: Collection[Hashable] = (),
    threshold: float | None = None,
    top: float | None = None,
    hide: Collection[Hashable] = (),
    seed: int = 0,
) -> pd.Series:
    """Weigh the rows so that the model's gap closes. No label is changed.

    Favourable rows of a group that is behind count for more, and its unfavourable rows for less.
    In a group that is ahead it is the reverse. One number per group sets how much, and is tuned
    until the model's gaps in three-fold cross-validation are about 0. That takes up to 24 fits. A
    warning says so if no weights close a gap, as when the model can't tell the groups apart.

    The groups are the two sides, or those of `by`. A group with under 30 rows keeps the weight 1.

    Parameters
    ----------
    data
        Training rows.
    model
        A classifier or a name, as for `audit`. If a trial shows that weights don't reach it, it is
        trained on rows drawn in proportion to the weights. Train yours so too, as with
        `frame.sample(frac=1, replace=True, weights=...)`.
    metric
        The gap to close: `spd`, `eod` or `fpr_difference`. With `by`, also `equalized_odds` or
        `disparate_impact`.
    by
        Columns whose every combination of values is a group, as for `audit`.
    threshold, top
        The decision rule under which the gap is to close, as for `audit`.
    hide
        Columns that the model doesn't get.
    seed
        For the folds and the model.

    Returns
    -------
    pandas.Series
        One weight per row, for the `sample_weight` of a model's `fit`. Their mean is 1.

    References
    ----------
    The cells are those of Kamiran and Calders, "Data Preprocessing Techniques for Classification
    without Discrimination", Knowledge and Information Systems 33, 2012. Weights that grow
    exponentially with one multiplier per group are those of Jiang and Nachum, "Identifying and
    Correcting Label Bias in Machine Learning", AISTATS 2020.

    Examples
    --------
    >>> from fairmut import datasets
    >>> from fairmut.repair import weights
    >>> found = weights(datasets.load("compas"), "logistic", metric="spd")
    >>> found.nunique(), round(float(found.mean()), 6)
    (4, 1.0)
    """
    check_seed(seed)
    require_choice("metric", metric, metrics.SELECTION_GAPS if parts(by) else metrics.CLOSABLE)
    data, learner, _ = learner_for(data, model, hide, by, DecisionRule(threshold, top), seed)
    return pd.Series(
        group_weights.tuned(data, learner, metric, seed), data.frame.index, name="weight"
    )


def learner_for(
    data: Dataset,
    model: Any,
    hide: Any,
    by: Any,
    rule: DecisionRule,
    seed: int,
    categorical: Any = (),
) -> tuple[Dataset, Learner, list[Finding]]:
    """The rows and the model as a repair works on them, with the columns of an audit."""
    by = list(dict.fromkeys(parts(by)))
    for name in by:
        require_choice("column", name, data.features.columns)
    data, hidden, findings = columns.settle(data, model, parts(hide), categorical)
    groups = GroupNames.of(data, by, {}) if by else None
    learner = Learner.of(model, hidden, rule=rule, by=groups)
    return data, learner.with_weights_tried(data, seed), findings
