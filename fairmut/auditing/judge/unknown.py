"""Where a gap could lie, given the rows whose group, label, decision or filter cell is blank."""

from typing import Any

import numpy as np

from fairmut import intervals
from fairmut.data.groups import Counts
from fairmut.intervals import Interval, exact_interval
from fairmut.metrics import METRICS, ratio

MAY_BE = np.array([[1, 0], [0, 1], [1, 1]])
"""A label or a decision that is 0, 1 or blank: whether it may be 0, and whether it may be 1."""


def reach(counts: Counts, unknown: Counts, name: str) -> Interval:
    """How far below and above its estimate those rows could take a gap."""
    estimate, least, most = extremes(counts, unknown, name)
    return Interval(0.0, least - estimate, most - estimate)


def extremes(counts: Counts, unknown: Counts, name: str) -> Interval:
    """A pair's gap, with the least and the most that it could be. See `Scored.unknown`.

    It is greatest if the group gets every row that could raise its rate, and the reference every
    row that could lower its own. A row that lacks both its group and more may be counted in both,
    so the range is then a little too wide.
    """
    metric = METRICS[name]
    if metric.has_parts:
        return intervals.largest_size([extremes(counts, unknown, n) for n in metric.differences])
    ends = (metric.formula(*(ratio(*own) for own in end)) for end in _ends(counts, unknown, name))
    return Interval(metric.of(counts), *ends)


def filled_in(counts: Counts, unknown: Counts, name: str, alpha: float) -> list[Interval]:
    """The intervals that a gap without parts would have at its two extremes."""
    rates = [
        [exact_interval(*own, alpha=alpha) for own in end] for end in _ends(counts, unknown, name)
    ]
    return [intervals.combined(METRICS[name].formula, own) for own in rates]


def _ends(counts: Counts, unknown: Counts, name: str) -> list[Any]:
    """At the least gap, then at the greatest: the hits and rows of the group and its reference."""
    (rate,) = METRICS[name].rates
    hits, rows = rate.fraction(counts)
    raising, lowering = (
        (unknown * (MAY_BE @ boxes @ MAY_BE.T > 0)).sum(axis=(1, 2))
        for boxes in (rate.hits, rate.among - rate.hits)
    )
    lowest = np.column_stack([hits, rows + lowering])
    highest = np.column_stack([hits + raising, rows + raising])
    return [(lowest[0], highest[1]), (highest[0], lowest[1])]
