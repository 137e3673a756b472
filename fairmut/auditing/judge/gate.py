"""The gate: whether the limits hold, without a fault and under the tolerated ones.

It yields findings. An *objection* says that the gate has failed. A *doubt* says that a pass is not
proven, which stops the gate too unless it is lenient. With neither, it passes.

                        An objection, if                      A doubt, if
  the two sides         the estimate is beyond a limit        the interval crosses it
  ... under a fault     the estimate plus the effect's        the interval plus the effect's
                        interval is not wholly within         is not wholly within
  a group of `by`       its own 95% interval is wholly        its interval among all groups
                        beyond                                crosses, or it has too few rows
  ... under a fault     its interval plus the effect's        the sum crosses it
                        is wholly beyond
  a pooled value        its interval among all values is      it surely has a gap, and the estimate
                        wholly beyond                         is beyond
  ... under a fault     the same, with the effect added       the same

A group gets the benefit of the doubt because among many small ones, some estimate is nearly always
beyond the limit by chance. One that `min_rows` sets aside doesn't count at all.

A tolerated fault gets no such benefit: it is an objection too if the model failed under it or
predicted one class, if it wasn't tried, or if it has had too few repeats. And it is a doubt unless
the interval of its own fits, taken as the baseline's is, lies within the limit too.

It is also a doubt if the rows with a blank could change any of this. `relatives`, and the checks on
the data, the model and the test set, add doubts of their own.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fairmut.auditing.criteria import Limit
from fairmut.auditing.judge import limits
from fairmut.auditing.judge.gaps import NOT_JUDGED, PROBABLY_BEYOND, TOO_SMALL, PairGaps
from fairmut.auditing.judge.limits import BEYOND, UNPROVEN, WITHIN, Gaps
from fairmut.checks.screening import FEWEST_ROWS
from fairmut.data.groups import Counts
from fairmut.findings import Finding, doubt, objection
from fairmut.intervals import Interval


class UnderFault(NamedTuple):
    """How the two sides fare under one tolerated mutant."""

    passes: bool
    is_proven: bool
    settled: bool = True
    """Whether more repeats are of no use to the gate."""


FAILS = UnderFault(passes=False, is_proven=False)


def under_a_fault(
    bounds: list[Limit], gaps: Gaps, effects: Gaps, *, has_enough_repeats: bool
) -> UnderFault:
    """From the baseline's `gaps`, and one tolerated mutant's `effects` on them."""
    from_the_estimate = limits.status_of_all(bounds, limits.moved(limits.estimates(gaps), effects))
    if from_the_estimate == BEYOND:
        return FAILS
    if from_the_estimate == UNPROVEN or not has_enough_repeats:
        # It must be shown to be harmless. Further repeats may yet do that.
        return FAILS._replace(settled=False)

    with_sampling_error = limits.status_of_all(bounds, limits.moved(gaps, effects))
    # Repeats narrow the effect's interval, but not the baseline's.
    may_yet_be_proven = (
        with_sampling_error == UNPROVEN and limits.status_of_all(bounds, gaps) == WITHIN
    )
    return UnderFault(True, with_sampling_error == WITHIN, settled=not may_yet_be_proven)


def predicts_one_class(counts: Counts) -> bool:
    """Whether any of these fits gives every test row the same decision. That closes any gap."""
    by_decision = counts.sum(axis=(-3, -2))
    return bool((by_decision == 0).any())


def on_the_two_sides(
    sides: PairGaps, counts: Counts, failed: pd.DataFrame, unproven: pd.DataFrame
) -> Iterator[Finding]:
    """From the baseline's gaps and `counts`, and the tolerated mutants that fall short."""
    criteria = sides.criteria
    (gaps,) = sides.gaps
    (pair,) = sides.counts.pairs
    if predicts_one_class(counts):
        yield objection("one_class" if len(counts) > 1 else "one_decision")
    for metric, gap in gaps.items():
        if math.isnan(gap.estimate):
            yield objection("gap_undefined", metric=metric)

    for limit in criteria.limits:
        gap = gaps[limit.metric]
        at_the_estimate = limits.status(limit, gap.without_error())
        if at_the_estimate == BEYOND:
            yield objection("gap_beyond", limit=limit, gap=gap.estimate, sides=pair)
        if limits.status(limit, gap) == UNPROVEN and not math.isnan(gap.estimate):
            yield doubt("gap_unproven", limit=limit, gap=gap, sides=pair)

    if len(failed):
        yield objection("faults_not_withstood", mutants=failed)
    # Where the baseline itself isn't proven, that has been said above.
    if len(unproven) and limits.status_of_all(criteria.limits, gaps) == WITHIN:
        yield doubt("faults_unproven", mutants=unproven)


def on_the_groups(family: PairGaps, under_faults: pd.DataFrame) -> Iterator[Finding]:
    """`under_faults` has the `status` of each `judged` group under each tolerated mutant."""
    gaps = family.gravest

    def groups_that_are(status: str) -> pd.Series:
        return gaps.loc[gaps["status"] == status, "group"]

    def first_mutants_that_leave(status: str) -> pd.DataFrame:
        return under_faults[under_faults["status"] == status].drop_duplicates("judged")

    judged = (gaps["status"] != NOT_JUDGED).sum()
    # Each group is named once, for the gravest thing that is known of it.
    if len(groups_that_are(BEYOND)):
        yield objection("groups_beyond", gaps=gaps[gaps["status"] == BEYOND], of=judged)
    probably = gaps[gaps["status"] == PROBABLY_BEYOND]
    if len(probably):
        fails = any(map(family.is_beyond_on_its_own, probably.index))
        yield (objection if fails else doubt)("groups_probably_beyond", gaps=probably, of=judged)
    broken = first_mutants_that_leave(BEYOND)
    broken = broken[
        ~broken["judged"].isin([*groups_that_are(BEYOND), *groups_that_are(NOT_JUDGED)])
    ]
    if len(broken):
        yield objection("groups_beyond_under_faults", cases=broken)

    if not (family.is_judged & family.is_asked_for).any():
        yield doubt("no_group_judged")
    if len(groups := groups_that_are(UNPROVEN)):
        yield doubt("groups_unproven", groups=groups)
    if len(groups := groups_that_are(TOO_SMALL)):
        yield doubt("groups_too_small", groups=groups)
    unsure = first_mutants_that_leave(UNPROVEN)["judged"]
    if len(groups := unsure[unsure.isin(groups_that_are(WITHIN))]):
        yield doubt("groups_unproven_under_faults", groups=groups)


def on_pooled_values(family: PairGaps, column: Any) -> Iterator[Finding]:
    """The rows without a group may not be one, so they only cast doubt."""
    gaps = family.gravest
    is_shown = (gaps["status"] == BEYOND) & ~family.is_unknown
    if is_shown.any():
        yield objection("pooled_beyond", gaps=gaps[is_shown], column=column)
    is_suspect = (gaps["status"] != NOT_JUDGED) & ~is_shown
    if (is_suspect & ~family.is_unknown).any():
        yield doubt("pooled_suspect", gaps=gaps[is_suspect & ~family.is_unknown], column=column)
    if (is_suspect & family.is_unknown).any():
        yield doubt("unknown_group_apart", gaps=gaps[is_suspect & family.is_unknown])


def on_pooled_values_under_faults(
    family: PairGaps, column: Any, tolerated: list[int]
) -> Iterator[Finding]:
    """`tolerated` has the places of those mutants."""
    cases = [
        (pair.label, limits.status(limit, gaps[limit.metric]))
        for under_one in family.under_faults(tolerated)
        for pair, gaps in zip(family.counts.pairs, under_one, strict=True)
        for limit in family.bounds
        if pair.groups[0].kind == "pooled" and _is_suspect(limit, gaps[limit.metric])
    ]
    if cases:
        groups, statuses = zip(*cases, strict=True)
        finding = objection if BEYOND in statuses else doubt
        yield finding("pooled_under_faults", groups=list(dict.fromkeys(groups)), column=column)


def _is_suspect(limit: Limit, gap: Interval) -> bool:
    is_beyond = limits.status(limit, gap.without_error()) == BEYOND
    return is_beyond and limits.is_a_gap(limit.metric, gap)


def on_unknown_rows(families: list[PairGaps], tolerated: list[int]) -> Iterator[Finding]:
    """`tolerated` has the places of those mutants."""
    groups: list[str] = []
    for family in families:
        if family.counts.labelled.unknown.any():
            matter = _changed_by_unknown_rows(family, tolerated) & family.is_judged
            groups += family.table.loc[matter, "group"].tolist()
    if groups:
        yield doubt("unknown_rows_matter", groups=list(dict.fromkeys(groups)))


def _changed_by_unknown_rows(family: PairGaps, tolerated: list[int]) -> Any:
    """A group that was asked for must stay within the limits, and any other short of beyond."""

    def are(status: str, gaps: list[Gaps], moves: Any = None) -> Any:
        moved = gaps if moves is None else list(map(limits.moved, gaps, moves))
        return np.array(family.statuses(moved)) == status

    gaps, reaches = family.gaps, family.reaches
    cases = [gaps, list(map(limits.estimates, gaps)), *family.under_faults(tolerated)]
    is_lost = np.any([are(WITHIN, own) & ~are(WITHIN, own, reaches) for own in cases], axis=0)

    table = family.table
    # The rows without a group may be one, but only if enough of them can be scored.
    may_be_a_group = ~family.is_unknown | (table["rows_counted"] >= FEWEST_ROWS)
    is_unjudged = (table["status"] == NOT_JUDGED) & ~family.is_asked_for & may_be_a_group
    may_show_harm = [own and family.may_be_shown_beyond(n) for n, own in enumerate(is_unjudged)]
    return np.where(family.is_asked_for, is_lost, may_show_harm)
