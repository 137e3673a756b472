"""Where a gap could lie, given the rows whose group, label, decision or filter cell is blank."""

import numpy as np

from fairmut import intervals
from fairmut.data.groups import Counts
from fairmut.intervals import Interval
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
    (rate,) = metric.rates
    hits, rows = rate.fraction(counts)
    raising, lowering = (
        (unknown * (MAY_BE @ boxes @ MAY_BE.T > 0)).sum(axis=(1, 2))
        for boxes in (rate.hits, rate.among - rate.hits)
    )
    lowest, highest = ratio(hits, rows + lowering), ratio(hits + raising, rows + raising)
    ends = metric.formula(lowest[0], highest[1]), metric.formula(highest[0], lowest[1])
    return Interval(metric.of(counts), *ends)
