"""Every score, and how it follows from the groups' confusion counts."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fairmut.data.groups import PRIVILEGED, SIDES, UNPRIVILEGED, Counts, Groups
from fairmut.data.selection import Mask, Selection, matches, parts, require_present
from fairmut.errors import InputError, listing

__all__ = ["from_counts", "score"]

COUNTS = [f"{cell}_{side}" for side in SIDES for cell in ("tn", "fp", "fn", "tp")]
"""The names under which the counts of the two sides are stored, in the order of `Counts`."""

# The cells of a confusion matrix, as masks on it.
TN, FP, FN, TP = np.eye(4, dtype=int).reshape(4, 2, 2)


@dataclass(frozen=True, eq=False)
class Rate:
    """The share that some cells of a confusion matrix have among others."""

    hits: Counts
    among: Counts

    def fraction(self, matrices: Counts) -> tuple[Any, Any]:
        """The numerator and the denominator, for each confusion matrix."""
        cells = matrices.reshape(*matrices.shape[:-2], 4)
        return cells @ self.hits.ravel(), cells @ self.among.ravel()

    def of(self, matrices: Counts) -> Any:
        return ratio(*self.fraction(matrices))

    def rests_on(self, truth: Mask) -> Mask:
        """Which rows of these classes can count towards the rate."""
        return np.asarray(self.among[truth.astype(int)].any(axis=1))

    @property
    def classes(self) -> tuple[int, ...]:
        """The true classes whose rows can count towards the rate. 1 is favourable."""
        return tuple(np.flatnonzero(self.among.any(axis=1)).tolist())

    @property
    def among_decisions(self) -> bool:
        """Whether the model's decisions choose the rows under the rate, as for precision."""
        return bool((self.among[:, 0] != self.among[:, 1]).any())

    @property
    def is_selection(self) -> bool:
        """Whether it is the share selected in some classes, and so rises with each acceptance."""
        return not self.among_decisions and np.array_equal(self.hits, self.among * (TP + FP))


SELECTED = Rate(TP + FP, among=TN + FP + FN + TP)
RECALL = Rate(TP, among=TP + FN)
FPR = Rate(FP, among=FP + TN)
ACCURACY = Rate(TP + TN, among=TN + FP + FN + TP)
PRECISION = Rate(TP, among=TP + FP)
NPV = Rate(TN, among=TN + FN)


def ratio(top: Any, bottom: Any) -> Any:
    """NaN where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.nan)


@dataclass(frozen=True)
class Metric:
    """All that the library knows of one score."""

    title: str
    """Its name in a sentence."""
    rates: tuple[Rate, ...]
    formula: Callable[..., Any]
    """Of the `rates` over all rows. A gap takes each twice: the group's, then the reference's."""
    range: tuple[float, float] = (0, 1)
    fair: float | None = None
    """A gap's value where the groups fare alike. None for a score of performance."""
    differences: tuple[str, ...] = ()
    """The signed differences that are all 0 where this gap is fair."""
    lower_is_better: bool = False
    """For the people concerned, as with a rate of wrong refusals."""

    @property
    def is_ratio(self) -> bool:
        return self.fair == 1

    @property
    def has_parts(self) -> bool:
        """Whether it is the largest size among several differences, and so has no sign."""
        return len(self.differences) > 1

    @property
    def rests_on_labels(self) -> bool:
        return any(rate is not SELECTED for rate in self.rates)

    def operands(
        self, counts: Counts, group: int = UNPRIVILEGED, reference: int = PRIVILEGED
    ) -> list[tuple[Rate, Counts]]:
        """For each argument of the formula, its rate and the matrices that it is taken from."""
        if self.fair is None:
            matrices = [counts.sum(axis=-3)]
        else:
            matrices = [counts[..., group, :, :], counts[..., reference, :, :]]
        return [(rate, matrix) for rate in self.rates for matrix in matrices]

    def of(self, counts: Counts, group: int = UNPRIVILEGED, reference: int = PRIVILEGED) -> Any:
        operands = self.operands(counts, group, reference)
        return self.formula(*(rate.of(matrices) for rate, matrices in operands))

    def lead(self, gap: Any) -> Any:
        """Below 0 if the group is behind its reference, and above 0 if it is ahead."""
        return self.fair - gap if self.lower_is_better else gap - self.fair

    def size(self, gap: Any) -> Any:
        """How far a gap is from fair: its absolute value, or 1 - min(r, 1/r) for a ratio r."""
        if self.fair == 0:
            return np.abs(gap)
        return 1 - np.clip(gap, 0, 1) / np.maximum(gap, 1)


def _balanced_accuracy(recall: Any, fpr: Any) -> Any:
    return (recall + (1 - fpr)) / 2


def _geometric_mean(recall: Any, fpr: Any) -> Any:
    return np.sqrt(recall * (1 - fpr))


def _larger_gap(recall: Any, their_recall: Any, fpr: Any, their_fpr: Any) -> Any:
    return np.maximum(abs(recall - their_recall), abs(fpr - their_fpr))


def _difference(name: str, title: str, rate: Rate, *, lower_is_better: bool = False) -> Metric:
    return Metric(title, (rate,), operator.sub, (-1, 1), 0, (name,), lower_is_better)


METRICS = {
    "accuracy": Metric("accuracy", (ACCURACY,), operator.pos),
    "recall": Metric("recall", (RECALL,), operator.pos),
    "precision": Metric("precision", (PRECISION,), operator.pos),
    "balanced_accuracy": Metric("balanced accuracy", (RECALL, FPR), _balanced_accuracy),
    "geometric_mean": Metric("geometric mean", (RECALL, FPR), _geometric_mean),
    "spd": _difference("spd", "parity gap", SELECTED),
    "eod": _difference("eod", "opportunity gap", RECALL),
    "fpr_difference": _difference("fpr_difference", "gap in false positive rates", FPR),
    "equalized_odds": Metric(
        "equalized odds gap",
        (RECALL, FPR),
        _larger_gap,
        fair=0,
        differences=("eod", "fpr_difference"),
        lower_is_better=True,
    ),
    "disparate_impact": Metric(
        "ratio of selection rates",
        (SELECTED,),
        ratio,
        range=(0, np.inf),
        fair=1,
        differences=("spd",),
    ),
    "ppv_difference": _difference("ppv_difference", "gap in positive predictive value", PRECISION),
    "npv_difference": _difference("npv_difference", "gap in negative predictive value", NPV),
}
SCORES = list(METRICS)
GAPS = [name for name, metric in METRICS.items() if metric.fair is not None]
SELECTION_GAPS = [name for name in GAPS if all(rate.is_selection for rate in METRICS[name].rates)]
"""The gaps that move with whom a model accepts, so that guided edits can aim at them."""
CLOSABLE = [name for name in SELECTION_GAPS if METRICS[name].differences == (name,)]
"""The signed differences among those. A repair aims at one of them."""
STORED = [
    *["accuracy", "recall", "precision", "balanced_accuracy", "geometric_mean"],
    *["spd", "eod", "fpr_difference", "equalized_odds", "disparate_impact"],
]
"""The scores that a stored row spells out beside its counts. A new metric doesn't join them."""


def score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    groups: ArrayLike,
    *,
    favourable: Selection = 1,
    privileged: Selection,
    sample_weight: ArrayLike | None = None,
) -> pd.Series:
    """Score predictions for performance and for group fairness.

    Parameters
    ----------
    y_true, y_pred, groups
        True labels, predicted labels and protected values. Series must share one index.
    favourable, privileged
        A value, a list or a `pandas.Interval`.
    sample_weight
        How much each row counts.

    Returns
    -------
    pandas.Series
        Five scores of performance, and then the gaps. `spd`, `eod` and `fpr_difference` are signed,
        unprivileged minus privileged; `equalized_odds` is the larger absolute value of the last
        two; `disparate_impact` is the ratio unprivileged / privileged. `ppv_difference` and
        `npv_difference` are the signed gaps in how often an acceptance, or a refusal, is right. A
        rate with nothing under it is NaN.

    Raises
    ------
    ValueError
        For input that can't be scored.

    Examples
    --------
    >>> from fairmut.metrics import score
    >>> truth, predicted = [1, 1, 0, 0, 1, 1, 0, 0], [1, 1, 1, 0, 1, 0, 0, 0]
    >>> score(truth, predicted, list("aaaabbbb"), privileged="a")[["accuracy", "spd", "eod"]]
    accuracy    0.75
    spd        -0.50
    eod        -0.50
    dtype: float64
    """
    given = {"y_true": y_true, "y_pred": y_pred, "groups": groups}
    if sample_weight is not None:
        given["sample_weight"] = sample_weight
    truth, predicted, group, *weight = _columns(given)

    _check_predictions(truth, predicted, favourable)
    labels = pd.Series([*truth.unique(), *predicted.unique()], dtype=object)
    require_present("favourable", favourable, labels, "y_true or y_pred")
    require_present("privileged", privileged, group, "groups")
    is_privileged = matches(group, privileged)
    if is_privileged.all():
        raise InputError(
            f"groups holds a single group ({listing(group.unique())}, all privileged). "
            "A gap needs rows of two groups."
        )
    counts = Groups.two_sides(is_privileged).count(
        matches(truth, favourable),
        matches(predicted, favourable),
        _weights(*weight) if weight else None,
    )
    return pd.Series(derive(counts), dtype=float)


def from_counts(table: pd.DataFrame) -> pd.DataFrame:
    """Derive the scores of `score` from stored confusion counts.

    Parameters
    ----------
    table
        One row per model, with the eight columns `tn_`, `fp_`, `fn_` and `tp_`, each followed by
        `unprivileged` or `privileged`. Other columns are ignored.

    Returns
    -------
    pandas.DataFrame
        The scores, under the index of `table`.

    Examples
    --------
    >>> import pandas as pd
    >>> from fairmut.metrics import from_counts
    >>> cells = ["tn", "fp", "fn", "tp"]
    >>> columns = [f"{cell}_{side}" for side in ("unprivileged", "privileged") for cell in cells]
    >>> table = pd.DataFrame([[40, 10, 25, 25, 40, 10, 5, 45]], columns=columns)
    >>> from_counts(table)[["accuracy", "spd", "eod"]]
       accuracy  spd  eod
    0      0.75 -0.2 -0.4
    """
    return pd.DataFrame(derive(from_columns(table)), index=table.index)


def derive(
    counts: Counts, group: int = UNPRIVILEGED, reference: int = PRIVILEGED
) -> dict[str, Any]:
    """Every score. Performance is over all groups, and a gap is one group's to its reference."""
    return {name: metric.of(counts, group, reference) for name, metric in METRICS.items()}


def as_columns(counts: Counts) -> dict[str, Any]:
    """The counts of two sides as a stored row has them."""
    return dict(zip(COUNTS, counts.ravel().tolist(), strict=True))


def from_columns(stored: Mapping[str, Any] | pd.DataFrame) -> Counts:
    """The counts in a stored row, or in each row of a table."""
    cells = np.array([stored[name] for name in COUNTS], dtype=float).T
    return cells.reshape(*cells.shape[:-1], 2, 2, 2)


def _columns(given: dict[str, Any]) -> list[pd.Series]:
    """The arguments as complete Series that describe the same rows."""
    columns = {name: _column(name, values) for name, values in given.items()}
    if len({len(column) for column in columns.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(column)}" for name, column in columns.items())
        raise InputError(f"The lengths differ: {lengths}. Pass one value per row in each.")
    indexed = [name for name in given if isinstance(given[name], pd.Series | pd.DataFrame)]
    for name in indexed[1:]:
        if not given[name].index.equals(given[indexed[0]].index):
            raise InputError(
                f"The index of {name} differs from that of {indexed[0]}, in labels or in order. "
                "Align them with .reindex(), or pass .to_numpy() to match rows by position."
            )
    return list(columns.values())


def _column(name: str, values: Any) -> pd.Series:
    if not isinstance(values, pd.Series):
        array = np.asarray(values, dtype=None if isinstance(values, np.ndarray) else object)
        if array.ndim == 0 or array.size != len(array):
            hint = ", not probabilities" if name == "y_pred" else ""
            raise InputError(f"{name} has shape {array.shape}. Pass one value per row{hint}.")
        values = pd.Series(array.ravel())
    if values.empty:
        raise InputError(f"{name} is empty: there is nothing to score.")
    if (missing := np.flatnonzero(values.isna())).size:
        raise InputError(
            f"{name} has {missing.size} missing value(s), the first at position {missing[0]}. "
            "Drop those rows or fill them in."
        )
    return values


def _check_predictions(truth: pd.Series, predicted: pd.Series, favourable: Selection) -> None:
    """Refuse predictions that are not in the vocabulary of the true labels."""

    def fractional(values: list[Any]) -> bool:
        return any(isinstance(value, Real) and value % 1 for value in values)

    labels = truth.drop_duplicates().tolist()
    known = set(labels)
    strange = [value for value in predicted.drop_duplicates() if value not in known]
    if fractional(strange) and not fractional(labels):
        raise InputError(
            f"y_pred holds probabilities or scores ({listing(strange, 3)}), not labels. "
            "Pass the output of predict(), or apply a threshold first."
        )
    ranged = any(isinstance(part, pd.Interval) for part in parts(favourable))
    kinds = {isinstance(value, str) for value in labels + strange}
    if strange and (len(kinds) > 1 or (len(labels) == 2 and not ranged)):
        raise InputError(
            f"y_pred holds {listing(strange, 5)}, but the labels of y_true are {listing(labels)}. "
            "Spell both the same way."
        )


def _weights(column: pd.Series) -> ArrayLike:
    weights = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise InputError("sample_weight must hold finite numbers of 0 or more, and not only 0.")
    return np.asarray(weights)
