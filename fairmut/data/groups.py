"""Which group each row is in, and the confusion counts of each group."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fairmut.data.selection import Mask

Counts: TypeAlias = NDArray[np.number]
"""Rows by group, true class and decision: the shape is (groups, 2, 2), and 1 is favourable.

Counts of several models may be stacked along further axes in front.
"""

SIDES = ("unprivileged", "privileged")
"""The labels of the two groups that a `Dataset` has by its roles."""
UNPRIVILEGED, PRIVILEGED = range(2)
BLANK = 2
"""Beside 0 and 1, the code of a side, a label or a decision that isn't known."""


@dataclass(frozen=True, eq=False)
class Groups:
    """A code for each row, and a label for each code."""

    codes: NDArray[np.intp]
    labels: tuple[str, ...]

    @classmethod
    def two_sides(cls, is_privileged: Mask) -> Self:
        return cls(is_privileged.astype(np.intp), SIDES)

    @property
    def sizes(self) -> NDArray[np.intp]:
        """How many rows each group has."""
        return np.bincount(self.codes, minlength=len(self.labels))

    def take(self, positions: ArrayLike) -> Self:
        """The groups of the rows at these positions. A group that has none keeps its code."""
        return type(self)(self.codes[np.asarray(positions)], self.labels)

    def count(self, truth: Mask, decisions: Mask, weights: ArrayLike | None = None) -> Counts:
        """The confusion matrix of each group."""
        shape = (len(self.labels), 2, 2)
        cells = np.ravel_multi_index((self.codes, truth, decisions), shape)
        return np.bincount(cells, weights, minlength=4 * len(self.labels)).reshape(shape)


def pack(counts: Counts) -> str:
    """The counts of any number of groups, as one text for a stored row."""
    return " ".join(f"{count:.12g}" for count in counts.ravel().tolist())


def unpack(texts: Iterable[str], each: tuple[int, ...] = (2, 2)) -> Counts:
    """What `pack` made, in the shape (texts, groups, *each)."""
    rows = [np.array(text.split(), dtype=float) for text in texts]
    return np.reshape(rows, (len(rows), -1, *each))
