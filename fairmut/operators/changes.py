"""What a mutant has changed. Code asks this, and never what class its operator has."""

import numpy as np
import pandas as pd

from fairmut.data.dataset import Dataset
from fairmut.data.selection import Mask


def changed_cells(before: Dataset, after: Dataset) -> int:
    """Count the cells that really differ.

    Parameters
    ----------
    before, after
        A table and its mutant. Rows are compared by position.

    Returns
    -------
    int
        The number of cells. A row or column that is added or lost counts in full.

    Examples
    --------
    >>> from fairmut import datasets
    >>> from fairmut.operators import changed_cells
    >>> data = datasets.load("german")
    >>> older = data.with_frame(data.frame.assign(age=data.frame["age"] + 1))
    >>> changed_cells(data, older)
    1000
    """
    old, new = before.frame, after.frame
    if old.shape != new.shape or set(old) != set(new):
        return int(abs(old.size - new.size)) or len(old) * len(set(old) ^ set(new))
    return sum(
        int(differs(old[name], new[name]).sum())
        for name in old.columns
        if not old[name].equals(new[name])
    )


def changed_rows(before: Dataset, after: Dataset) -> int:
    """How many rows really differ, or are added or lost."""
    old, new = before.frame, after.frame
    if len(old) != len(new):
        return abs(len(old) - len(new))
    if not old.columns.equals(new.columns):
        return len(old)
    return int(np.any([differs(old[name], new[name]) for name in old.columns], axis=0).sum())


def flipped_share(before: Dataset, after: Dataset) -> float:
    """The share of a group's labels that a mutant has flipped, in the group where it is larger.

    A row is known by its index label.
    """
    was, side = before.is_favourable, before.is_privileged
    if not after.frame.index.equals(before.frame.index):
        by_label = pd.DataFrame({"was": was, "side": side}, before.frame.index, dtype=float)
        if not by_label.index.is_unique:
            by_label = by_label.groupby(by_label.index.to_flat_index()).mean()
        was, side = by_label.reindex(after.frame.index).to_numpy().T
    is_flipped = was == ~after.is_favourable
    return float(max(is_flipped[own].sum() / max(own.sum(), 1) for own in (side == 0, side == 1)))


def differs(old: pd.Series, new: pd.Series) -> Mask:
    """Where two columns differ, by position. Two missing values are equal."""
    if old.dtype == new.dtype == np.float64:
        first, second = old.to_numpy(), new.to_numpy()
        return np.asarray((first != second) & ~(np.isnan(first) & np.isnan(second)))
    codes, _ = pd.concat([old, new], ignore_index=True).factorize()
    return np.asarray(codes[: len(old)] != codes[len(old) :])
