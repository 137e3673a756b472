"""Each pair's gap without a fault, and each mutant's effect on it. Two sides are one pair."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fairmut.auditing.criteria import RATIO, Criteria, Limit
from fairmut.auditing.judge import limits, scores, unknown
from fairmut.auditing.judge.effects import ALPHA, EffectTest, Verdict
from fairmut.auditing.judge.limits import BEYOND, UNPROVEN, Gaps
from fairmut.auditing.recheck.true_labels import TrueCounts
from fairmut.auditing.tally import REPEATS, PairCounts
from fairmut.checks.screening import FEWEST_ROWS
from fairmut.data.groups import Counts
from fairmut.data.selection import Mask
from fairmut.grouping import sum_by_pair
from fairmut.intervals import Interval, exact_interval, largest_gap
from fairmut.metrics import METRICS, Rate, ratio

PROBABLY_BEYOND = "probably beyond"
TOO_SMALL = "too small"
NOT_JUDGED = "not judged"
SMALL = (TOO_SMALL, NOT_JUDGED)
"""No headline and no verdict rests on a group with one of these."""


class PairGaps:
    """The intervals hold for all judged pairs at once: they share the chance of an error evenly."""

    def __init__(
        self, counts: PairCounts, criteria: Criteria, test: EffectTest, test_share: float | None
    ) -> None:
        self.counts = counts
        self.criteria = criteria
        self.is_asked_for = np.array([pair.groups[0].kind == "asked for" for pair in counts.pairs])
        self.is_unknown = np.array([pair.groups[0].kind == "unknown" for pair in counts.pairs])
        # A few rows with a blank are no group.
        fewest = np.maximum(criteria.min_rows or 0, FEWEST_ROWS * self.is_unknown)
        self.is_judged = counts.rows >= fewest
        judged = max(int(self.is_judged.sum()), 1)
        self.test = test.for_groups(judged, counts.distinct_scores)
        self.test_share = test_share
        self._baselines = {
            scored: sum_by_pair(counts.pairs, scored.baseline)
            for scored in {counts.labelled, counts.everyone}
        }
        self.alpha = ALPHA / judged
        self.bounds = criteria.limits or [Limit(criteria.metric, criteria.margin)]
        self.truth = TrueCounts.of(counts.recheck, test_share) if counts.recheck else None

    def baseline(self, name: str) -> Counts:
        """By pair and repeat, of the rows that count towards this metric."""
        return self._baselines[self.counts.under(name)]

    def of_mutant(self, place: int, name: str) -> Counts:
        return sum_by_pair(self.counts.pairs, self.counts.under(name).mutants[place])

    def score(self, pair: int, name: str, alpha: float, repeats: int = REPEATS) -> Interval:
        """Of the baseline, on the pair at this place: by the true labels, if there is a sample."""
        if self.truth and METRICS[name].rests_on_labels:
            return self._true_score(self.truth, pair, name, alpha)
        return self.recorded_score(pair, name, alpha, repeats)

    def recorded_score(
        self, pair: int, name: str, alpha: float, repeats: int = REPEATS
    ) -> Interval:
        counts = self.baseline(name)[pair, :repeats]
        support = self.counts.under(name).supports[pair]
        return scores.interval(counts, name, alpha, self.test_share, support)

    @cached_property
    def gaps(self) -> list[Gaps]:
        """For each pair, the baseline's gap in the audit's metric and in each limit's."""
        return [
            {name: self.score(pair, name, self.alpha) for name in self.criteria.metrics}
            for pair in range(len(self.counts.pairs))
        ]

    @cached_property
    def reaches(self) -> list[Gaps]:
        """What to add to those, so that they hold wherever the unknown rows fall."""
        return [
            {name: self._reach(pair, name) for name in own} for pair, own in enumerate(self.gaps)
        ]

    @cached_property
    def table(self) -> pd.DataFrame:
        """The table `Audit.gaps`, with one row per pair."""
        rows = [self._row(pair, status) for pair, status in enumerate(self.statuses(self.gaps))]
        return pd.DataFrame(rows)

    @cached_property
    def gravest(self) -> pd.DataFrame:
        """`table`, with each pair's gap in the metric whose limit it keeps least."""
        rows = []
        for gaps in self.gaps:
            name = limits.gravest(self.bounds, gaps).metric
            rows.append({"metric": name, **gaps[name].as_dict()})
        return self.table.assign(**pd.DataFrame(rows))

    def statuses(self, gaps: list[Gaps]) -> list[str]:
        """For each pair, whether these gaps are within the limits, or else within the margin."""
        return [limits.status_of_all(self.bounds, own) for own in gaps]

    def is_beyond_on_its_own(self, pair: int) -> bool:
        """Whether the pair's own 95% interval is, without the allowance for the other pairs."""
        gaps = {limit.metric: self.score(pair, limit.metric, ALPHA) for limit in self.bounds}
        return limits.status_of_all(self.bounds, gaps) == BEYOND

    def may_be_shown_beyond(self, pair: int) -> bool:
        """Whether it would be, if the unknown rows of its group were filled in at their worst."""
        for limit in self.bounds:
            metric = METRICS[limit.metric]
            for name in metric.differences if metric.has_parts else [limit.metric]:
                counts, blanks = self.pooled(pair, name), self.counts.under(name).unknown[pair]
                scale = ratio(self.counts.rows[pair], counts[0].sum() + blanks[0].sum())
                ends = unknown.filled_in(scale * counts, scale * blanks, name, self.alpha)
                statuses = [limits.status(replace(limit, metric=name), gap) for gap in ends]
                if blanks[0].any() and BEYOND in statuses:
                    return True
        return False

    def rests_on_few_people(self, effect: Interval) -> Any:
        """For each pair, whether chance may have put so many rows where the fault tips them.

        An effect's interval is that of these very rows. In a small group, one person on the edge is
        an effect of several points, which other people wouldn't show.
        """
        name = self.criteria.metric
        metric = METRICS[name]
        share = abs(effect.estimate)
        if metric.is_ratio:
            share = share * self.table["reference_rate"].to_numpy()
        rows = np.array([self._fewest_rows(pair, [name]).min() for pair in range(len(share))])
        _, low, _ = exact_interval(np.minimum(share, 1) * rows, rows, alpha=self.alpha)
        return ~(low * ratio(abs(effect.estimate), share) > self.criteria.margin)

    def verdict(self, place: int) -> Verdict:
        """On the mutant at this place. Each of its fields has one entry per pair."""
        name = self.criteria.metric
        return self.test.verdict(self.of_mutant(place, name), self.baseline(name))

    def effects(self, place: int) -> list[Gaps]:
        """For each pair, that mutant's effect on every gap that has a limit."""
        by_metric = {
            name: self.test.effect(name, self.of_mutant(place, name), self.baseline(name))
            for name in (limit.metric for limit in self.criteria.limits)
        }
        return [
            {name: effect.of_case(pair) for name, effect in by_metric.items()}
            for pair in range(len(self.counts.pairs))
        ]

    def under_faults(self, places: list[int]) -> list[list[Gaps]]:
        """By mutant and pair, the gaps plus the effects. A mutant that has no fits is left out."""
        fitted = [place for place in places if place in self.counts.labelled.mutants]
        return [list(map(limits.moved, self.gaps, self.effects(place))) for place in fitted]

    def own_statuses(self, place: int) -> list[str]:
        """By that mutant's fits alone, which may lie far out on both sides of their mean effect."""
        fits = {name: self.of_mutant(place, name) for name in self.criteria.metrics}

        def gap(pair: int, name: str) -> Interval:
            counts, support = fits[name][pair], self.counts.under(name).supports[pair]
            if self.test_share is None:  # the first gives the estimate, and no fit is special
                counts = np.array([counts.mean(axis=0), *counts])
            return scores.interval(counts, name, self.alpha, self.test_share, support)

        pairs = range(len(self.counts.pairs))
        return self.statuses([{name: gap(pair, name) for name in fits} for pair in pairs])

    def pooled(self, pair: int, name: str) -> Counts:
        """The counts behind `score`. On a fixed test set, they are those of the first fit alone."""
        counts = self.baseline(name)[pair]
        if self.truth and METRICS[name].rests_on_labels:
            counts = self.truth.by_repeat(self._members(pair))
        return np.asarray(counts[: REPEATS if self.test_share else 1].sum(axis=0))

    def _true_score(self, truth: TrueCounts, pair: int, name: str, alpha: float) -> Interval:
        """It has two independent errors: that of the scored rows, and that of the sample."""
        metric = METRICS[name]
        if metric.has_parts:
            each = alpha / len(metric.differences)
            parts = [self._true_score(truth, pair, part, each) for part in metric.differences]
            return largest_gap(parts)
        members = self._members(pair)
        counts = truth.by_repeat(members)[:REPEATS]
        support = self.counts.labelled.supports[pair]
        estimate, low, high = scores.interval(counts, name, alpha, self.test_share, support)
        below, above = truth.error(metric, members, alpha)
        low = estimate - np.hypot(estimate - low, below)
        high = estimate + np.hypot(high - estimate, above)
        return Interval(estimate, low, high).clipped(*metric.range)

    def _surely_differs(self, pair: int) -> bool:
        """With a tenth of the usual chance of error, since this alone may stop a gate."""
        names = self.criteria.metrics
        return any(limits.is_a_gap(name, self.score(pair, name, self.alpha / 10)) for name in names)

    def _reach(self, pair: int, name: str) -> Interval:
        """A gap with parts may move as far as any of them, since its interval is theirs."""
        if METRICS[name].has_parts:
            parts = [self._reach(pair, part) for part in METRICS[name].differences]
            return Interval(0.0, -np.abs(parts).max(), np.abs(parts).max())
        return unknown.reach(self.pooled(pair, name), self.counts.under(name).unknown[pair], name)

    def _members(self, pair: int) -> Mask:
        """Which groups of the recheck the pair's group has, and then which its reference has."""
        return self.counts.pairs[pair].cells[:, self.counts.cell_of_group]

    def _fewest_rows(self, pair: int, names: Sequence[str]) -> Any:
        """The tested rows under these gaps' scarcest rate, in the group and in its reference."""
        found = [
            _rows_under(rate, self.counts.under(name).supports[pair].rows, self.pooled(pair, name))
            for name in names
            for rate in METRICS[name].rates
        ]
        return np.min(found, axis=0)

    def _row(self, pair: int, status: str) -> dict[str, Any]:
        criteria = self.criteria
        name = criteria.metric
        gaps = self.gaps[pair]
        rows = int(self.counts.rows[pair])
        rate, reference_rate = METRICS[name].rates[0].of(self.pooled(pair, name))

        # A gap that is shown to be beyond the limit stays so, however few its rows.
        fewest_by_side = self._fewest_rows(pair, criteria.metrics)
        at_the_estimate = limits.status_of_all(criteria.limits, limits.estimates(gaps))
        if status != BEYOND and fewest_by_side.min() < FEWEST_ROWS:
            status = TOO_SMALL
        elif status == UNPROVEN and at_the_estimate == BEYOND:
            status = PROBABLY_BEYOND
        shows_harm = status == BEYOND or (status == PROBABLY_BEYOND and self._surely_differs(pair))
        if not (self.is_judged[pair] and (self.is_asked_for[pair] or shows_harm)):
            status = NOT_JUDGED

        reach = unknown.reach(self.pooled(pair, name), self.counts.under(name).unknown[pair], name)
        return {
            "group": self.counts.pairs[pair].label,
            "reference": self.counts.pairs[pair].reference,
            "rows": rows,
            "metric": name,
            **gaps[name].as_dict(),
            "status": status,
            "rate": float(rate),
            "reference_rate": float(reference_rate),
            "rows_counted": int(fewest_by_side[0]),
            "least": float(gaps[name].estimate + reach.low),
            "most": float(gaps[name].estimate + reach.high),
        }


class GapsToTheTop(PairGaps):
    """For the four-fifths rule: each group against the one of its kind that is selected most.

    That one is only the top by its estimate. Another may truly be higher, or be lifted by a fault.
    """

    def statuses(self, gaps: list[Gaps]) -> list[str]:
        pairs = self.counts.pairs
        ratios = np.array([own[RATIO] for own in gaps], dtype=float)
        can_be_top = self.is_judged & self.is_asked_for & (self.counts.rows >= FEWEST_ROWS)
        found = []
        for place, pair in enumerate(pairs):
            rivals = can_be_top & [other.reference == pair.reference for other in pairs]
            rivals[place] = False
            # The true top's rate, as a multiple of the reference's, lies between these two.
            _, least, most = np.nanmax([np.ones(3), *ratios[rivals]], axis=0)
            estimate, low, high = ratios[place]
            to_the_top = Interval(estimate, low / most, high / least).clipped(0, 1)
            # The ratio to the reference counts too: above 1, it is the reference that is behind.
            checked = [to_the_top, gaps[place][RATIO]] if can_be_top[place] else [to_the_top]
            found.append(limits.worst(limits.status(self.bounds[0], gap) for gap in checked))
        return found


def _rows_under(rate: Rate, tested: Counts, counts: Counts) -> Any:
    """How many of the `tested` rows the rate rests on, in the group and in its reference."""
    if not rate.among_decisions:
        return tested[:, rate.classes].sum(axis=1)
    share = ratio(rate.fraction(counts)[1], counts.sum(axis=(-2, -1)))
    return np.nan_to_num(share) * tested.sum(axis=1)
