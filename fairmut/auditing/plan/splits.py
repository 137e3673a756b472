"""Which rows each repeat trains on, and which it is tested on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupShuffleSplit, train_test_split

from fairmut.operators.base import Rows

TEST_SIZE = 0.3


@dataclass(frozen=True, eq=False)
class Splits:
    """A fresh random split for each repeat, or one fixed test set for all of them."""

    rows: int
    """How many are complete."""
    clusters: NDArray[np.intp] | None = None
    """A code from 0 for each row. Rows that share one stay on one side of a random split."""
    training_rows: int | None = None
    """If given, the rows after so many are the fixed test set."""
    incomplete: int = 0
    """So many further rows come last. They are tested as the others are, and never trained on."""

    @property
    def is_fixed(self) -> bool:
        return self.training_rows is not None

    @property
    def test_share(self) -> float | None:
        """The share of the rows that each random split tests. None for a fixed test set."""
        return None if self.is_fixed else TEST_SIZE

    @property
    def tested(self) -> slice:
        """The rows that are ever tested."""
        return slice(self.training_rows, None)

    def split(self, seed: int) -> tuple[Rows, Rows]:
        """The positions of the training rows and of the complete test rows.

        It is not stratified: fixing each group's share of labels would hide its sampling error.
        """
        complete = np.arange(self.rows)
        if self.is_fixed:
            return complete[: self.training_rows], complete[self.tested]
        if self.clusters is None:
            train, test = train_test_split(complete, test_size=TEST_SIZE, random_state=seed)
        else:
            splitter = GroupShuffleSplit(1, test_size=TEST_SIZE, random_state=seed)
            train, test = next(splitter.split(complete, groups=self.clusters[: self.rows]))
        return train, test

    def with_incomplete(self, test: Rows, seed: int) -> Rows:
        """The `test` rows of a split, and then the incomplete rows that are tested with them."""
        everyone = np.arange(self.rows + self.incomplete)
        units = everyone if self.clusters is None else self.clusters
        is_tested = np.random.default_rng(seed).random(units.max() + 1) < TEST_SIZE
        is_tested[units[: self.rows]] = False
        is_tested[units[test]] = True
        further = everyone[self.rows :]
        return np.append(test, further if self.is_fixed else further[is_tested[units[further]]])
