"""The baseline's scores per value of the protected column, perhaps crossed with another."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fairmut import metrics
from fairmut.auditing.screening import FEWEST_ROWS
from fairmut.data.dataset import Dataset, is_numeric
from fairmut.data.selection import Mask

MOST_VALUES = 15


def cells(data: Dataset, cross: Hashable | None) -> tuple[NDArray[np.intp], pd.DataFrame]:
    """The cell of each row, and for each cell its `group`, `value` and, if crossed, `crossed`."""
    sides = {"group": (~data.is_privileged).astype(int)}
    sides["value"] = _coarse(data.frame[data.protected])
    if cross is not None:
        sides["crossed"] = _coarse(data.frame[cross])
    grouped = pd.DataFrame(sides).groupby(list(sides))
    codes = grouped.ngroup().to_numpy()
    labels = pd.DataFrame({"group": np.where(grouped["group"].first(), "un", "")}) + "privileged"
    for side, name in (("value", data.protected), ("crossed", cross)):
        if name is not None:
            labels[side] = [_label(part) for _, part in data.frame[name].groupby(codes)]
    return codes, labels


def count(codes: NDArray[np.intp], truth: Mask, predicted: Mask) -> str:
    """The confusion counts of all cells, as one text for the store."""
    return " ".join(map(str, np.bincount(4 * codes + 2 * truth + predicted, minlength=4)))


def table(data: Dataset, cross: Hashable | None, counted: Iterable[str]) -> pd.DataFrame:
    """One row per cell, with rates pooled over the test rows of all repeats."""
    codes, labels = cells(data, cross)
    total = np.zeros(4 * len(labels))
    for text in counted:
        counts = np.array(text.split(), dtype=int)
        total[: len(counts)] += counts
    rates, rows = metrics.rates(*total.reshape(-1, 4).T), np.bincount(codes)
    return labels.assign(
        rows=rows,
        favourable=np.bincount(codes, data.is_favourable) / rows,
        **{name: rates[name] for name in ("selected", "recall", "fpr", "accuracy")},
        small=rows < FEWEST_ROWS,
    )


def _coarse(column: pd.Series) -> NDArray[np.intp]:
    """Codes for at most about `MOST_VALUES` values: fifths of a number, or the commonest texts."""
    if is_numeric(column):
        many = column.nunique() > MOST_VALUES
        ranks = np.ceil(5 * column.rank(pct=True)) if many else column.rank(method="dense")
        return np.asarray(ranks.fillna(MOST_VALUES + 1), dtype=np.intp)
    codes, _ = column.factorize(use_na_sentinel=False)
    by_size = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))
    return np.asarray(np.minimum(by_size[codes], MOST_VALUES))


def _label(values: pd.Series) -> str:
    if values.isna().all():
        return "(missing)"
    if is_numeric(values):
        low, high = values.min(), values.max()
        return f"{low:g}" if low == high else f"{low:g} to {high:g}"
    distinct = values.nunique(dropna=False)
    return str(values.iloc[0]) if distinct == 1 else f"({distinct} rarer values)"
