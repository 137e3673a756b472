"""A score of the unmutated model, with an interval that speaks of new rows like the tested ones.

Counts have the shape (..., repeats, 2, 2, 2): in each repeat, a group and then its reference.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import special

from fairmut import intervals
from fairmut.auditing.tally import REPEATS, Support
from fairmut.data.groups import Counts
from fairmut.intervals import Interval
from fairmut.metrics import METRICS, Metric, Rate, ratio


def interval(
    counts: Counts,
    score: str,
    alpha: float,
    test_share: float | None,
    support: Support | None = None,
) -> Interval:
    """The `test_share` is None for a fixed test set. Without a `support`, each count is one row."""
    metric = METRICS[score]
    if metric.has_parts:
        each = alpha / len(metric.differences)
        parts = [interval(counts, part, each, test_share, support) for part in metric.differences]
        return intervals.largest_gap(parts)
    if test_share is None:
        found = _on_a_fixed_test_set(counts, metric, alpha, support)
    else:
        found = _over_random_splits(counts, metric, alpha, test_share, support)
    return found.clipped(*metric.range)


def _over_random_splits(
    counts: Counts, metric: Metric, alpha: float, test_share: float, support: Support | None
) -> Interval:
    """It covers two intervals: from how the repeats vary, and from the rows under each rate.

    The first fails when those rows are few, since every repeat then tests the same handful.
    """
    overlap = intervals.overlap(test_share)
    by_repeats = intervals.t_interval(metric.of(counts), alpha=alpha, overlap=overlap)

    rates = []
    for rate, matrices, side in _operands(counts, metric):
        # Scale a mean test set up to all rows, since each of them is tested in some repeats.
        hits, total = (count.mean(axis=-1) / test_share for count in rate.fraction(matrices))
        share = ratio(hits, total)
        rows = total
        if support:
            # A cluster counts for at least one row, and at most for all of its rows. Between the
            # two, it counts for as many independent rows as would vary as the repeats do.
            _, error, _ = intervals.mean_and_error(rate.of(matrices), overlap)
            as_seen = ratio(share * (1 - share), error**2)
            fewest = support.by_cluster.effective_rows(rate, side, total)
            most = support.by_row.effective_rows(rate, side, total)
            rows = np.fmin(most, np.fmax(fewest, as_seen))
        rates.append(intervals.exact_interval(share * rows, rows, alpha=alpha))
    by_rows = intervals.combined(metric.formula, rates)

    low = np.minimum(by_repeats.low, by_rows.low)
    high = np.maximum(by_repeats.high, by_rows.high)
    return Interval(by_repeats.estimate, low, high)


def _on_a_fixed_test_set(
    counts: Counts, metric: Metric, alpha: float, support: Support | None
) -> Interval:
    """The first repeat's score, with its test rows' sampling error and the seeds' spread."""
    rates = []
    for rate, matrices, side in _operands(counts, metric):
        hits, rows = (count[..., 0] for count in rate.fraction(matrices))
        if support:
            effective = support.by_cluster.effective_rows(rate, side, rows)
            if support.by_outcome:
                effective = np.fmin(effective, support.by_outcome.rows_as_seen(rate, side))
            worth = ratio(effective, rows)
            hits, rows = worth * hits, worth * rows
        rates.append(intervals.exact_interval(hits, rows, alpha=alpha))
    estimate, low, high = intervals.combined(metric.formula, rates)

    by_seeds = _reach_of_seeds(metric.of(counts), alpha)
    below = np.hypot(estimate - low, by_seeds)
    above = np.hypot(high - estimate, by_seeds)
    return Interval(estimate, estimate - below, estimate + above)


def _reach_of_seeds(scores: Any, alpha: float) -> Any:
    """How far another seed may move the score. With fewer seeds than usual, that is less sure."""
    _, error, seeds = intervals.mean_and_error(scores)
    deviation = error * np.sqrt(seeds)
    with_all = special.ndtri(1 - alpha / 2) * np.sqrt((seeds - 1) / seeds)
    with_fewer = special.stdtrit(seeds - 1, 1 - alpha / 2)
    reach = np.where(seeds >= REPEATS, with_all, with_fewer) * deviation
    return reach if scores.shape[-1] > 1 else 0.0


def _operands(counts: Counts, metric: Metric) -> Iterator[tuple[Rate, Counts, Any]]:
    """Those of the metric, each with its side: 0, 1, or None for a score over all rows."""
    sides = [None] if metric.fair is None else [0, 1]
    for place, (rate, matrices) in enumerate(metric.operands(counts)):
        yield rate, matrices, sides[place % len(sides)]
