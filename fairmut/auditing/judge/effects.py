"""From the repeated fits of a mutant and of the baseline to an effect and a verdict.

An effect is the mutant's gap minus the baseline's. Its interval speaks of the mean effect over
endless repeats on these rows. Counts have the shape (..., repeats, 2, 2, 2), and the baseline's
first repeats pair with the mutant's.

The t intervals take the repeats' effects to be about normal. A fault may instead do nothing in most
repeats and much harm in a few. So `robust` takes all the repeats, and an interval leaves room both
for a strike that was seen and for a jump that wasn't. The book's calibration measures what is left.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import special

from fairmut.auditing.tally import REPEATS, DistinctScores
from fairmut.data.groups import PRIVILEGED, Counts
from fairmut.intervals import Interval, change_of_largest_size, exact_interval, t_interval
from fairmut.metrics import METRICS, ratio

ALPHA = 0.05
"""The nominal chance that any interval of a family misses. They share it evenly (Bonferroni)."""
CHECKPOINTS = (5, 10, 20, REPEATS)
"""After this many repeats the mutants are judged, and only the unsettled ones go on."""
LATE_CHECKPOINTS = (80, 160)
"""For a model that moves in large jumps, which it takes more repeats to rule out."""
FEWEST_TO_GIVE_UP = 10
LARGEST_JUMP = 0.5


class Verdict(NamedTuple):
    effect: Interval
    word: Any
    """`fragile`, `robust` or `inconclusive`."""
    settled: Any
    """Whether more repeats are of no use."""
    soon_fragile: Any
    """Whether it isn't fragile yet, but at this pace will be by the usual last repeat."""


@dataclass(frozen=True)
class EffectTest:
    """The sequential test of whether a mutant moves a gap by more than the margin."""

    metric: str
    margin: float
    distinct_scores: DistinctScores
    checkpoints: tuple[int, ...]
    mutants: int = 1
    groups: int = 1

    @classmethod
    def of(cls, metric: str, margin: float, distinct: DistinctScores, mutants: int = 1) -> Self:
        looks = checkpoints(metric, margin, distinct) if distinct else CHECKPOINTS
        return cls(metric, margin, distinct, looks, mutants)

    def for_groups(self, groups: int, distinct_scores: DistinctScores) -> Self:
        """The same test, at the same checkpoints, of so many gaps at once."""
        return replace(self, groups=groups, distinct_scores=distinct_scores)

    @property
    def alpha(self) -> float:
        """For one interval. The family is every mutant's effect on every group at every look."""
        return ALPHA / (self.mutants * self.groups * len(self.checkpoints))

    def effect(self, metric: str, mutant: Counts, baseline: Counts) -> Interval:
        """With room for jumps that no repeat has shown."""
        observed = self._observed(metric, mutant, baseline)
        return self._with_room(observed, metric, mutant.shape[-4], baseline)

    def verdict(self, mutant: Counts, baseline: Counts) -> Verdict:
        repeats = mutant.shape[-4]
        observed = self._observed(self.metric, mutant, baseline)
        effect = self._with_room(observed, self.metric, repeats, baseline)

        # 1. The verdict. A few quiet repeats may only mean that no strike has come yet.
        fragile = (effect.low > self.margin) | (effect.high < -self.margin)
        robust = self._is_within_margin(effect) & (repeats >= REPEATS)
        word = np.select([fragile, robust], ["fragile", "robust"], "inconclusive")

        # 2. Whether to go on. Past the usual repeats, only a mutant does that would be robust but
        # for the room that is left for an unseen jump.
        is_last = repeats == self.checkpoints[-1]
        gets_no_late_repeats = (repeats >= REPEATS) & ~self._is_within_margin(observed)
        # An effect this near the margin will still straddle it after the usual repeats.
        error, final_reach = self._outlook(observed, repeats)
        past_margin = abs(observed.estimate) - self.margin
        will_straddle = abs(past_margin) + error < final_reach
        gives_up_early = will_straddle & (FEWEST_TO_GIVE_UP <= repeats < REPEATS)

        settled = fragile | robust | is_last | gets_no_late_repeats | gives_up_early
        soon_fragile = (repeats < REPEATS) & ~fragile & (past_margin > final_reach)
        return Verdict(effect, word, settled, soon_fragile)

    def _is_within_margin(self, effect: Interval) -> Any:
        return (-self.margin <= effect.low) & (effect.high <= self.margin)

    def _outlook(self, observed: Interval, repeats: int) -> tuple[Any, Any]:
        """The effect's standard error now, and half its interval after the last usual repeat."""
        t_now, t_final = (special.stdtrit(n - 1, 1 - self.alpha / 2) for n in (repeats, REPEATS))
        error = (observed.high - observed.low) / 2 / t_now
        return error, t_final * error * np.sqrt(repeats / REPEATS)

    def _observed(self, name: str, mutant: Counts, baseline: Counts) -> Interval:
        """From the paired repeats."""
        metric = METRICS[name]
        paired = baseline[..., : mutant.shape[-4], :, :, :]
        if not metric.has_parts:
            return _mean_effect(metric.of(mutant) - metric.of(paired), self.alpha)
        # The largest of absolute values, taken per repeat, would turn noise into a gap.
        parts = [METRICS[part] for part in metric.differences]
        each = self.alpha / len(parts)
        levels = [t_interval(part.of(_usual(baseline)), alpha=each) for part in parts]
        changes = [_mean_effect(part.of(mutant) - part.of(paired), each) for part in parts]
        return change_of_largest_size(levels, changes)

    def _with_room(self, observed: Interval, name: str, repeats: int, baseline: Counts) -> Interval:
        metric = METRICS[name]
        jump = _jump(name, self.distinct_scores)
        rate = metric.rates[0]
        if metric.is_ratio:  # a jump of one rate, over the rate that it is divided by
            jump = ratio(jump, rate.of(_usual(baseline)[..., PRIVILEGED, :, :]).mean(axis=-1))
        elif rate.among_decisions:  # the rows that jump are a larger share of those under the rate
            pooled = _usual(baseline).sum(axis=-4)
            share_under = ratio(rate.fraction(pooled)[1], pooled.sum(axis=(-2, -1)))
            jump = ratio(jump, share_under.min(axis=-1))
        room = jump * _unseen_share(repeats)
        # A jump is a move away from no effect. It doesn't take back an effect that was seen.
        low = np.where(observed.low > self.margin, observed.low, observed.low - room)
        high = np.where(observed.high < -self.margin, observed.high, observed.high + room)
        return Interval(observed.estimate, low, high)


def checkpoints(metric: str, margin: float, distinct_scores: DistinctScores) -> tuple[int, ...]:
    """With the late ones if the room for an unseen jump would take much of the margin."""
    room = np.max(_jump(metric, distinct_scores)) * _unseen_share(REPEATS)
    return CHECKPOINTS + LATE_CHECKPOINTS if room > margin / 4 else CHECKPOINTS


def is_stuck(metric: str, counts: Counts) -> Any:
    """Whether a group's rate is 0 in every repeat, or 1 in every repeat, and so can't move."""
    rates = np.array([rate.of(counts) for rate in METRICS[metric].rates])
    rates_and_repeats = (0, -2)
    never = ((rates == 0) | np.isnan(rates)).all(axis=rates_and_repeats)
    always = ((rates == 1) | np.isnan(rates)).all(axis=rates_and_repeats)
    return (never | always).any(axis=-1)


def _mean_effect(effects: Any, alpha: float) -> Interval:
    """The t interval, or more if the most extreme repeat may recur as often as one of so many can.

    That adds little to effects in a bell curve. It keeps a lone strike from passing for noise.
    """
    mean, low, high = t_interval(effects, alpha=alpha)
    _, _, share = exact_interval(1, effects.shape[-1], alpha=alpha)
    least, most = np.fmin.reduce(effects, axis=-1), np.fmax.reduce(effects, axis=-1)
    low = np.minimum(low, mean + share * (least - mean))
    high = np.maximum(high, mean + share * (most - mean))
    return Interval(mean, low, high)


def _usual(baseline: Counts) -> Counts:
    """Late repeats of the baseline serve only to pair with a mutant's."""
    return baseline[..., :REPEATS, :, :, :]


def _jump(metric: str, distinct_scores: DistinctScores) -> Any:
    """How far a rate may move at once. Rows with one score change their decision together."""
    fewest = np.min([distinct_scores[rate.classes] for rate in METRICS[metric].rates], axis=0)
    return np.minimum(LARGEST_JUMP, 2 / np.maximum(fewest, 1))


def _unseen_share(repeats: int) -> float:
    """The largest share of all repeats in which something may happen that these didn't show."""
    return float(1 - ALPHA ** (1 / repeats))
