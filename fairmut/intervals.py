"""Confidence intervals.

Every function takes arrays. Repeats run along the last axis, and any axes before it hold separate
cases, so the calibration can judge a thousand audits at once by this very code.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from fairmut.metrics import ratio


class Interval(NamedTuple):
    estimate: Any
    low: Any
    high: Any

    def without_error(self) -> "Interval":
        """The estimate, taken as exact."""
        return Interval(self.estimate, self.estimate, self.estimate)

    def plus(self, other: "Interval") -> "Interval":
        """The sum, wherever each of the two lies in its interval."""
        return Interval(*np.add(self, other))

    def of_case(self, place: int) -> "Interval":
        return Interval(*(float(values[place]) for values in self))

    def as_dict(self) -> dict[str, float]:
        return {end: float(value) for end, value in self._asdict().items()}

    def clipped(self, least: float, most: float) -> "Interval":
        return Interval(*(np.clip(value, least, most) for value in self))


def t_interval(values: ArrayLike, *, alpha: float, overlap: Any = 0.0) -> Interval:
    """The mean and its t interval; NaN unless most values are defined.

    `overlap` is test rows / training rows. It adds the sampling error of the rows themselves, which
    no number of repeats on them can remove (Nadeau and Bengio's correction).
    """
    mean, error, count = mean_and_error(values, overlap)
    reach = special.stdtrit(count - 1, 1 - alpha / 2) * error
    return Interval(mean, mean - reach, mean + reach)


def overlap(test_share: float) -> float:
    """The `overlap` of random splits that each test this share of the rows."""
    return test_share / (1 - test_share)


def mean_and_error(values: ArrayLike, overlap: Any = 0.0) -> tuple[Any, Any, Any]:
    """The mean of the defined values, its standard error, and their number."""
    values = np.asarray(values, dtype=float)
    defined = np.isfinite(values).sum(axis=-1)
    count = np.where((defined >= 2) & (defined > values.shape[-1] / 2), defined, np.nan)
    mean = np.nansum(values, axis=-1) / count
    variance = np.nansum((values - mean[..., None]) ** 2, axis=-1) / (count - 1)
    return mean, np.sqrt(variance * (1 / count + overlap)), count


def exact_interval(hits: Any, rows: Any, *, alpha: float) -> Interval:
    """A rate with Clopper and Pearson's interval, which holds for any number of rows."""
    misses = rows - hits
    low = np.where(hits > 0, special.betaincinv(hits, misses + 1, alpha / 2), 0.0)
    high = np.where(misses > 0, special.betaincinv(hits + 1, misses, 1 - alpha / 2), 1.0)
    return Interval(ratio(hits, rows), low, high)


def combined(formula: Callable[..., Any], operands: Sequence[Interval]) -> Interval:
    """The interval of a formula of independent estimates.

    Each operand in turn goes to its two ends. What that takes from the result, and what it adds,
    is summed in squares over the operands.
    """
    estimates = [operand.estimate for operand in operands]
    estimate = formula(*estimates)
    below = above = 0.0
    for place, operand in enumerate(operands):
        at_the_ends = [
            formula(*estimates[:place], end, *estimates[place + 1 :])
            for end in (operand.low, operand.high)
        ]
        below += (estimate - np.minimum(*at_the_ends)) ** 2
        above += (np.maximum(*at_the_ends) - estimate) ** 2
    return Interval(estimate, estimate - np.sqrt(below), estimate + np.sqrt(above))


def largest_size(parts: Sequence[Interval]) -> Interval:
    """The largest absolute value among signed parts, if each lies in its interval."""
    return Interval(
        np.max([abs(part.estimate) for part in parts], axis=0),
        np.max([np.maximum(0, np.maximum(part.low, -part.high)) for part in parts], axis=0),
        np.max([np.maximum(part.high, -part.low) for part in parts], axis=0),
    )


def largest_gap(parts: Sequence[Interval]) -> Interval:
    """`largest_size` of differences of rates. An undefined one may be any, and hides no other."""
    widened = [
        Interval(estimate, np.nan_to_num(low, nan=-1), np.nan_to_num(high, nan=1))
        for estimate, low, high in parts
    ]
    return largest_size(widened)


def change_of_largest_size(levels: Sequence[Interval], changes: Sequence[Interval]) -> Interval:
    """How much `largest_size` grows when each part moves from its level by its change."""
    moved = [level.plus(change) for level, change in zip(levels, changes, strict=True)]
    back = [Interval(-change.estimate, -change.high, -change.low) for change in changes]
    estimate = largest_size(moved).estimate - largest_size(levels).estimate
    return Interval(estimate, -_most_growth(moved, back), _most_growth(levels, changes))


def _most_growth(levels: Sequence[Interval], changes: Sequence[Interval]) -> Any:
    """It is reached when one part starts at an end of its interval and moves further out."""
    least = largest_size(levels).low
    growths = []
    for level, change in zip(levels, changes, strict=True):
        growths.append(level.high + change.high - np.maximum(abs(level.high), least))
        growths.append(-level.low - change.low - np.maximum(abs(level.low), least))
    return np.max(growths, axis=0)
