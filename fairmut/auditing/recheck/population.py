"""The rows from which a recheck draws, and the lots by which it draws them.

A *stratum* is a group and a recorded label. Each row has a lot, which follows from the table's
checksum and a seed, and a sample takes the lowest lots of each stratum. So a sample that comes back
can be known as ours without any record of it, and a larger sample holds the smaller one.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fairmut import grouping
from fairmut.auditing.recheck.allocation import allocate
from fairmut.data.dataset import Dataset, checksum, row_numbers
from fairmut.data.groups import Groups
from fairmut.data.selection import Mask
from fairmut.engine.jobs import digest
from fairmut.errors import InputError
from fairmut.operators.base import Rows

SET, ROW, CHECK, TRUE_LABEL = "set", "row", "check", "true_label"
"""The columns that a sample has beside the data's."""
SETS = ("training", "test")
SEEDS = 1000
FOR_TRAINING = 1 / 3
"""With a fixed test set, this share of a first sample goes to the training rows, for a repair."""


@dataclass(frozen=True, eq=False)
class Population:
    """Arrays by stratum have the shape (2, groups, 2): unscored or scored, group, and label."""

    data: Dataset
    """The audit's complete rows, with a fixed test set last."""
    groups: Groups
    """The finest ones: a side, and with `by` a cell of it."""
    side_of_group: NDArray[np.intp]
    cell_of_group: NDArray[np.intp]
    weights: NDArray[np.float64]
    given: list[Dataset]
    """The user's table as it came, and then any test set that came beside it."""
    training_rows: int
    """So many come before the scored ones."""
    hidden: tuple[Hashable, ...]

    @classmethod
    def of(cls, data: Dataset, sides: Groups, cells: Groups, weights: Any, **fields: Any) -> Self:
        sides, cells = (own.take(np.arange(len(data))) for own in (sides, cells))
        finest, codes = grouping.intersect([sides, cells])
        labels = [cells.labels[cell] for cell in codes[:, 1]]
        if len(set(labels)) < len(labels):  # some cell has rows of both sides
            labels = [f"{sides.labels[side]}; {cells.labels[cell]}" for side, cell in codes]
        weights = np.ones(len(data)) if weights is None else weights
        return cls(
            data, Groups(finest.codes, tuple(labels)), codes[:, 0], codes[:, 1], weights, **fields
        )

    @property
    def shape(self) -> tuple[int, int, int]:
        return 2, len(self.groups.labels), 2

    @cached_property
    def strata(self) -> NDArray[np.intp]:
        """Each row's, as a flat index."""
        is_scored = np.arange(len(self.data)) >= self.training_rows
        places = is_scored, self.groups.codes, self.data.is_favourable
        return np.asarray(np.ravel_multi_index(places, self.shape))

    def total(self, amounts: Any = None) -> Any:
        """By stratum, of an amount per row. By default each row counts once."""
        return np.bincount(self.strata, amounts, np.prod(self.shape)).reshape(self.shape)

    @cached_property
    def index(self) -> pd.Index:
        """The user's index labels. Where the test set shares some, each comes after its set."""
        own = [table.frame.index for table in self._tables]
        if not all(index.is_unique for index in own):
            raise InputError(
                "A recheck knows rows by their index, and some rows share a label. Reset the index."
            )
        if (joined := own[0].append(own[1:])).is_unique:
            return joined
        return pd.MultiIndex.from_arrays([self.numbers[SET].to_numpy(), joined.to_flat_index()])

    @cached_property
    def numbers(self) -> pd.DataFrame:
        """Each row's number in the user's file and, if there are two files, its set."""
        numbers = [row_numbers(table) for table in self._tables]
        sets = np.repeat(SETS[: len(numbers)], list(map(len, numbers)))
        table = pd.DataFrame({SET: sets, ROW: np.concatenate(numbers)})
        return table if len(numbers) > 1 else table[[ROW]]

    def checks(self, positions: Rows) -> list[str]:
        """A short code for each of these rows, which changes with its number and with its table."""
        numbers = self.numbers.iloc[positions]
        is_test = numbers[SET] == SETS[1] if SET in numbers else [False] * len(numbers)
        rows = zip(is_test, numbers[ROW], strict=True)
        return [f"c{digest([self._keys[own][0], row])[:5]}" for own, row in rows]

    def draw(self, rows: int, importance: Any, drawn: Mask, seed: int) -> Rows:
        """The positions of a sample that holds those `drawn` already.

        `importance` is by group and label: what one wrong label does to the gaps.
        """
        sizes = self.total()
        fewest = max(np.count_nonzero(sizes), int(drawn.sum()))
        if isinstance(rows, bool) or not isinstance(rows, Integral) or rows < fewest:
            raise InputError(
                f"A recheck takes at least {fewest:,} rows here, not {rows!r}: one for each group "
                "and label, and all that are drawn already."
            )
        if not (isinstance(seed, Integral) and 0 <= seed < SEEDS):
            raise InputError(f"The seed of a recheck is a whole number below {SEEDS}, not {seed}.")

        wanted = self.total(drawn).astype(np.intp)
        weighted = importance * self.total(self.weights)
        unscored, scored = sizes.sum(axis=(1, 2))
        if unscored:
            # Further rows go to the test set, as long as it has any.
            least = 0 if drawn.any() else max(FOR_TRAINING * rows, np.count_nonzero(sizes[0]))
            share = min(round(max(least, rows - scored)), rows - np.count_nonzero(sizes[1]))
            wanted[0] = allocate(share, weighted[0], sizes[0], wanted[0])
        wanted[1] = allocate(rows - wanted[0].sum(), weighted[1], sizes[1], wanted[1])
        return np.flatnonzero(self._lowest(wanted.ravel(), seed))

    def seed_of(self, drawn: Mask) -> int:
        """The seed by which `draw` gives just these rows. Any other choice of rows is refused."""
        wanted = self.total(drawn).astype(np.intp).ravel()
        # A sample has rows of every stratum. With a later `by`, that holds for each side's.
        by_side = np.eye(2)[self.side_of_group].T
        lacks_a_part = ((by_side @ self.total() > 0) & (by_side @ self.total(drawn) == 0)).any()
        if not lacks_a_part:
            for seed in range(SEEDS):
                if (drawn == self._lowest(wanted, seed)).all():
                    return seed
        raise InputError(
            "The rechecked rows are no sample that fairmut drew from this table. Either rows were "
            "added or deleted, or the table has changed since. Give back every drawn row, blank "
            "where you don't know its label, with the table, --by and test set that it came from."
        )

    def _lowest(self, wanted: NDArray[np.intp], seed: int) -> Mask:
        """The rows with the lowest lots, so many in each stratum."""
        lots = np.concatenate(
            [np.random.default_rng([key, seed]).random(at.max() + 1)[at] for key, at in self._keys]
        )
        chosen = np.zeros(len(lots), dtype=bool)
        for stratum in np.flatnonzero(wanted):
            rows = self._members[stratum]
            chosen[rows[np.argpartition(lots[rows], wanted[stratum] - 1)[: wanted[stratum]]]] = True
        return chosen

    @cached_property
    def _members(self) -> dict[Any, Any]:
        return dict(pd.Series(self.strata).groupby(self.strata).indices)

    @cached_property
    def _keys(self) -> list[tuple[int, Rows]]:
        """For each of the user's tables, a key of its content, and where our rows are in it."""
        keys = []
        for given, ours in zip(self.given, self._tables, strict=True):
            in_one_order = given.with_frame(given.frame[sorted(given.frame, key=str)])
            places = given.frame.index.get_indexer(ours.frame.index)
            keys.append((int(checksum(in_one_order), 16), places))
        return keys

    @property
    def _tables(self) -> list[Dataset]:
        """All rows in the audit's order, under the user's index labels."""
        return [self.data] if len(self.given) == 1 else list(self.given)
