"""What the fitting stage hands to the judging stage: counts, and what they rest on.

Nothing here is a model or a row of the user's table.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from fairmut.data.groups import Counts
from fairmut.data.selection import Mask
from fairmut.findings import Finding
from fairmut.grouping import Pair
from fairmut.metrics import METRICS, Rate, ratio

REPEATS = 40
"""Of the baseline, and the most that a mutant usually gets."""
IDENTITY = ["fault", "column", "group", "label"]
"""The columns of a table of mutants that tell one fault from another."""

DistinctScores: TypeAlias = Mapping[tuple[int, ...], Any]
"""By `Rate.classes`: how many different scores the model gives such test rows, for each pair.

It is the lower of the group's number and its reference's.
"""


@dataclass(frozen=True, eq=False)
class Spread:
    """How the weight of a pair's rows is spread over independent units: rows, or clusters of them.

    Weight that sits in few units is worth few rows.
    """

    totals: NDArray[np.float64]
    """The weight in each part. A pair has four: the group and its reference, by true class."""
    products: NDArray[np.float64]
    """For each two parts, the products of a unit's weight in both, summed over the units."""
    heaviest: float

    @classmethod
    def of(
        cls, unit: NDArray[np.intp], part: NDArray[np.intp], weights: Any, parts: int = 4
    ) -> Self:
        """From each row's unit, part and weight."""
        size = parts * (unit.max(initial=0) + 1)
        by_unit = np.bincount(parts * unit + part, weights, size).reshape(-1, parts).astype(float)
        return cls(by_unit.sum(axis=0), by_unit.T @ by_unit, by_unit.sum(axis=1).max())

    def effective_rows(self, rate: Rate, side: int | None, weight: Any) -> Any:
        """How many independent rows this much weight under a rate is worth (Kish's formula).

        The `side` is 0 for the group, 1 for its reference, and None for both.
        """
        counted = np.zeros((2, 2))
        counted[slice(None) if side is None else side, rate.classes] = 1
        parts = counted.ravel()
        squares = parts @ self.products @ parts
        if rate.among_decisions and side is not None:
            # The model chose the rows, and may have chosen the heaviest. A gate may rest on a gap,
            # so it takes the larger of two bounds that hold even then.
            return np.fmax(ratio(weight**2, squares), ratio(weight, self.heaviest))
        return weight * ratio(parts @ self.totals, squares)

    def rows_as_seen(self, rate: Rate, side: int | None) -> Any:
        """With a part for each count: how many independent rows would vary as much as the rate.

        This is the sandwich estimate. Unlike Kish's formula, it sees when the heavy units are just
        those that were refused.
        """
        in_side = np.ones(2) if side is None else np.eye(2)[side]
        hits, among = (np.kron(in_side, cells.ravel()) for cells in (rate.hits, rate.among))
        share = ratio(hits @ self.totals, among @ self.totals)
        residuals = hits - share * among
        spread = residuals @ self.products @ residuals
        return ratio(share * (1 - share) * (among @ self.totals) ** 2, spread)


@dataclass(frozen=True, eq=False)
class Support:
    """The tested rows behind one pair's gap."""

    rows: Counts
    """Their number, for the group and for its reference, by true class."""
    by_row: Spread
    by_cluster: Spread
    by_outcome: Spread | None = None
    """Where the decisions are known row by row: over the clusters, with a part for each count."""

    @classmethod
    def of_pairs(
        cls,
        pairs: Sequence[Mask],
        cells: Any,
        truth: Any,
        weights: Any = None,
        clusters: Any = None,
        decisions: Any = None,
    ) -> list[Self]:
        """Each pair is given by its cells. The other arguments have one entry per row."""
        count = pairs[0].shape[1]
        classes = 2 * cells + truth
        units = None if clusters is None else pd.factorize(clusters)[0]
        by_row = by_cluster = _spreads(pairs, classes, 2, weights, None)
        if units is not None:
            by_cluster = _spreads(pairs, classes, 2, weights, units)
        by_outcome: Sequence[Spread | None] = [None] * len(pairs)
        if decisions is not None and not (units is weights is None):
            by_outcome = _spreads(pairs, 2 * classes + decisions, 4, weights, units)
        rows = np.bincount(classes, minlength=2 * count).reshape(count, 2)
        return list(map(cls, (pair @ rows for pair in pairs), by_row, by_cluster, by_outcome))


def _spreads(
    pairs: Sequence[Mask], boxes: Any, kinds: int, weights: Any, units: Any
) -> list[Spread]:
    """Each cell has so many `kinds` of row, and `boxes` gives each row's cell and kind.

    The rows are summed once, and each pair then takes its parts from those sums.
    """
    size = kinds * pairs[0].shape[1]
    weights = np.ones(len(boxes)) if weights is None else weights
    totals = np.bincount(boxes, weights, size)
    if units is None:
        products = sparse.diags_array(np.bincount(boxes, weights**2, size))
        heaviest = np.zeros(size)
        np.maximum.at(heaviest, boxes, weights)
    else:
        by_unit = sparse.csr_array((weights, (units, boxes)), shape=(units.max() + 1, size))
        products = by_unit.T @ by_unit

    found = []
    for pair in pairs:
        parts = np.kron(pair, np.eye(kinds))
        is_in = parts.sum(axis=0)
        most = (heaviest * is_in if units is None else by_unit @ is_in).max()
        found.append(Spread(parts @ totals, parts @ (products @ parts.T), most))
    return found


@dataclass(frozen=True, eq=False)
class Recheck:
    """A sample of true labels. Its groups are the finest: a side, and with `by` a cell of it.

    The first four arrays are about the scored rows, by group and recorded label.
    """

    rows: NDArray[np.intp]
    weights: NDArray[np.float64]
    design_effect: NDArray[np.float64]
    """How many rows it takes to be worth one, because their weights differ."""
    rechecked: NDArray[np.intp]
    heaviest: list[NDArray[np.float64]]
    """For each stratum in turn: the weight of its k heaviest unchecked rows, for k from 0 on."""
    counts: Counts
    """The baseline's, in the shape (repeats, groups, 3, 2, 2): the rows that are unchecked, those
    whose label proved right, and those where it proved wrong."""


@dataclass(frozen=True, eq=False)
class Scored:
    """Every fit's decisions on the rows that count towards a gap, by cell.

    Counts have the shape (repeats, cells, 2, 2). Repeat by repeat, a mutant has the split and the
    seed of the baseline.
    """

    supports: list[Support]
    baseline: Counts
    mutants: dict[int, Counts]
    """By the mutant's place in `Tally.mutants`. One that has failed or not begun is absent."""
    unknown: Counts
    """The rows that a blank keeps from counting, summed over the baseline's repeats. They are by
    pair; by whether they may belong to its group or to its reference; by label; and by decision.
    The last two may be `BLANK`, so the shape is (pairs, 2, 3, 3)."""
    relatives: Sequence[tuple[Finding, Counts]] = ()
    """For each of `fit.relatives`: its doubt, and its counts followed by its copies'."""


@dataclass(frozen=True, eq=False)
class PairCounts:
    """Pairs of groups that are judged together, and the decisions on them."""

    pairs: list[Pair]
    rows: NDArray[np.intp]
    """How many tested rows each pair's group has."""
    labelled: Scored
    everyone: Scored
    """With the rows that lack a label, as if it were unfavourable."""
    distinct_scores: DistinctScores
    cell_of_group: NDArray[np.intp]
    """For each group of a recheck, the cell that it lies in."""
    recheck: Recheck | None = None

    def under(self, metric: str) -> Scored:
        return self.labelled if METRICS[metric].rests_on_labels else self.everyone


@dataclass(frozen=True)
class MutantRecord:
    """What became of one fault at one rate, apart from its counts."""

    key: dict[str, Any]
    """The columns that name it in a table, its `rate` among them."""
    repeats: int = 0
    rows: int | None = None
    """How many training rows it drew, on average."""
    is_idle: bool = False
    """Whether it left the training rows as they were, in most repeats."""
    failure: str | None = None
    flipped: float = 0
    """The share of a side's labels that it flipped, on average."""

    @property
    def identity(self) -> tuple[Any, ...]:
        """What it shares with the same fault at other rates."""
        return tuple(self.key[name] for name in IDENTITY)


@dataclass(frozen=True, eq=False)
class Tally:
    sides: PairCounts
    """One pair: the unprivileged group against the privileged one."""
    groups: PairCounts | None
    """The pairs of `by`."""
    values: pd.DataFrame
    """The table `Audit.groups`: the baseline's rates for each protected value."""
    protected: Any
    """The name of the column that has those values."""
    mutants: list[MutantRecord]
    test_share: float | None
    """The share of the rows that each repeat drew for testing. None for a fixed test set."""
    against_the_top: PairCounts | None = None
    """The groups of `by`, each against the one that is selected most, for a minimum ratio."""
    pooled: PairCounts | None = None
    """Each protected value that a side pools, and the rows without one, against the other side."""
    repeats: int = REPEATS
    """Of the baseline, as planned."""
    has_labels: bool = True
    """Without them, the true classes in the counts mean nothing."""

    @property
    def pools_values(self) -> bool:
        """Whether a side has several protected values, which `by` doesn't judge one by one."""
        by_pairs, own_pairs = (own.pairs if own else [] for own in (self.groups, self.pooled))
        is_judged = any(self.protected in pair.columns for pair in by_pairs)
        return not is_judged and any(pair.groups[0].kind == "pooled" for pair in own_pairs)
