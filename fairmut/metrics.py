"""Per-group confusion counts, and every score derived from them."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fairmut.data.selection import Mask, Selection, matches, parts, require_present
from fairmut.errors import InputError, listing

__all__ = ["from_counts", "score"]

# In this order, a row's cell is at 4 * privileged + 2 * truth + prediction.
COUNTS = [
    f"{cell}_{group}"
    for group in ("unprivileged", "privileged")
    for cell in ("tn", "fp", "fn", "tp")
]
PERFORMANCE = ["accuracy", "recall", "precision", "balanced_accuracy", "geometric_mean"]
GAPS = ["spd", "eod", "fpr_difference", "equalized_odds", "disparate_impact"]
SCORES = PERFORMANCE + GAPS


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
        Ten fractions. `spd`, `eod` and `fpr_difference` are signed, unprivileged minus privileged;
        `equalized_odds` is the larger absolute value of the last two; `disparate_impact` is the
        ratio unprivileged / privileged. A rate with nothing under it is NaN.

    Raises
    ------
    ValueError
        For input that can't be scored.

    Examples
    --------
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
    counts = count(
        matches(truth, favourable),
        matches(predicted, favourable),
        is_privileged,
        _weights(*weight) if weight else None,
    )
    return pd.Series(derive(counts), dtype=float)


def from_counts(table: pd.DataFrame) -> pd.DataFrame:
    """The scores of `score` for each row of a table of stored counts, such as `tp_privileged`."""
    return pd.DataFrame(derive(table), index=table.index)


def count(
    truth: Mask, predicted: Mask, privileged: Mask, weights: ArrayLike | None = None
) -> dict[str, float]:
    """Each group's confusion counts."""
    cells = np.bincount(4 * privileged + 2 * truth + predicted, weights, minlength=8)
    return dict(zip(COUNTS, cells.tolist(), strict=True))


def derive(counts: Mapping[str, Any] | pd.DataFrame) -> dict[str, Any]:
    """Every score, from counts that are numbers or arrays of them."""
    cells = np.array([counts[name] for name in COUNTS], dtype=float)
    unprivileged, privileged = rates(*cells[:4]), rates(*cells[4:])
    overall = rates(*(cells[:4] + cells[4:]))
    recall, specificity = overall["recall"], 1 - overall["fpr"]
    eod = unprivileged["recall"] - privileged["recall"]
    fpr_difference = unprivileged["fpr"] - privileged["fpr"]
    return {
        "accuracy": overall["accuracy"],
        "recall": recall,
        "precision": overall["precision"],
        "balanced_accuracy": (recall + specificity) / 2,
        "geometric_mean": np.sqrt(recall * specificity),
        "spd": unprivileged["selected"] - privileged["selected"],
        "eod": eod,
        "fpr_difference": fpr_difference,
        "equalized_odds": np.maximum(abs(eod), abs(fpr_difference)),
        "disparate_impact": _ratio(unprivileged["selected"], privileged["selected"]),
    }


def rates(tn: Any, fp: Any, fn: Any, tp: Any) -> dict[str, Any]:
    """The rates of one confusion matrix."""
    total = tn + fp + fn + tp
    return {
        "accuracy": _ratio(tp + tn, total),
        "selected": _ratio(tp + fp, total),
        "recall": _ratio(tp, tp + fn),
        "precision": _ratio(tp, tp + fp),
        "fpr": _ratio(fp, fp + tn),
    }


def _ratio(top: Any, bottom: Any) -> Any:
    return top / np.where(bottom > 0, bottom, np.nan)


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
