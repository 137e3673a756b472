"""Notices when the gap between two sides hides that of one protected value."""

import warnings
from collections import Counter
from collections.abc import Hashable

import numpy as np
import pandas as pd

from fairmut import intervals
from fairmut.data.selection import Selection, selects
from fairmut.metrics import METRICS
from fairmut.stream.intake import MOST_VALUES, GroupTracker, is_missing

HIDDEN = 0.05
"""A value's gap is warned of if it surely lies this far outside the range from 0 to the sides'."""


class CountsByValue:
    def __init__(self, favourable: Selection) -> None:
        self._favourable = favourable
        self._seen: Counter[tuple[Hashable, Hashable, Hashable]] | None = Counter()

    def update(self, label: Hashable, predicted: Hashable, value: Hashable) -> None:
        if self._seen is None or predicted is None or is_missing(label) or is_missing(value):
            return
        self._seen[value, label, predicted] += 1
        if len(self._seen) > 4 * MOST_VALUES:  # they are quantities, and memory must stay bounded
            self._seen = None

    def table(self) -> pd.DataFrame | None:
        if not self._seen:
            return None
        counts: dict[Hashable, list[int]] = {}
        for (value, *outcomes), count in self._seen.items():
            truth, decision = (selects(self._favourable, own) for own in outcomes)
            counts.setdefault(value, [0] * 4)[2 * truth + decision] += count
        return pd.DataFrame(list(counts.values()), list(counts), ["tn", "fp", "fn", "tp"])


def warn_of_hidden_gaps(by_value: pd.DataFrame, protected: Hashable, groups: GroupTracker) -> None:
    """Each value is held against the other side."""
    counts = by_value.to_numpy().reshape(-1, 2, 2)
    sides = np.array([groups.of({protected: value}) for value in by_value.index], dtype=int)
    pooled = np.array([counts[sides == side].sum(axis=0) for side in (0, 1)])
    found = []
    for metric in (METRICS["spd"], METRICS["eod"]):
        (rate,) = metric.rates
        both = counts, pooled[1 - sides]
        alpha = 0.05 / len(counts) / 2
        rates = [intervals.exact_interval(*rate.fraction(own), alpha=alpha) for own in both]
        gaps = intervals.combined(np.subtract, rates)
        overall = metric.of(pooled)
        of_its_side = np.where(sides, -overall, overall)
        above = gaps.low - np.maximum(of_its_side, 0)
        below = np.minimum(of_its_side, 0) - gaps.high
        outside = np.nan_to_num(np.maximum(above, below))
        if outside.max() > HIDDEN:
            widest = outside.argmax()
            gap = 100 * gaps.estimate[widest]
            found.append(
                f"The two sides' {metric.title} is {100 * abs(overall):.0f} points, but "
                f"{protected}={by_value.index[widest]} is {abs(gap):.0f} points "
                f"{'behind' if metric.lead(gap) < 0 else 'ahead of'} the other side."
            )
    if found:
        advice = "A side pools several values. The result's by_value has the counts of each."
        warnings.warn(" ".join([*found, advice]), stacklevel=3)
