"""Whether gaps are within their limits. Of an interval, the answer may be that we can't tell."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

import numpy as np

from fairmut.auditing.criteria import Limit
from fairmut.intervals import Interval
from fairmut.metrics import METRICS

WITHIN = "within"
BEYOND = "beyond"
UNPROVEN = "unproven"
ORDER = [WITHIN, UNPROVEN, BEYOND]

Gaps: TypeAlias = Mapping[str, Interval]
"""One pair's gaps, or a mutant's effects on them, by metric."""


def status(limit: Limit, gap: Interval) -> str:
    """`WITHIN` or `BEYOND` if the whole interval is, else `UNPROVEN`. So is an undefined gap."""
    metric = METRICS[limit.metric]
    ends = np.clip([gap.low, gap.high], *metric.range)
    # A gap that is exactly at the limit passes, however it rounds.
    sizes = metric.size(ends) - 1e-12
    if (sizes <= limit.most).all():
        return WITHIN
    # Both ends may be beyond the limit on opposite sides, with the fair value between them.
    includes_fair = ends[0] < metric.fair < ends[1]
    if (sizes > limit.most).all() and not includes_fair:
        return BEYOND
    return UNPROVEN


def status_of_all(limits: Iterable[Limit], gaps: Gaps) -> str:
    return worst(status(limit, gaps[limit.metric]) for limit in limits)


def is_a_gap(metric: str, gap: Interval) -> bool:
    """Whether the whole interval lies to one side of the fair value."""
    return bool(gap.low > METRICS[metric].fair or gap.high < METRICS[metric].fair)


def gravest(limits: Iterable[Limit], gaps: Gaps) -> Limit:
    """The limit that these gaps keep least, by their intervals and then by their estimates."""

    def gravity(limit: Limit) -> list[int]:
        gap = gaps[limit.metric]
        return [ORDER.index(status(limit, own)) for own in (gap, gap.without_error())]

    return max(limits, key=gravity)


def worst(statuses: Iterable[str]) -> str:
    """`BEYOND` if any is, and `WITHIN` only if all are."""
    return max(statuses, key=ORDER.index, default=WITHIN)


def estimates(gaps: Gaps) -> Gaps:
    """The gaps without their sampling error."""
    return {metric: gap.without_error() for metric, gap in gaps.items()}


def moved(gaps: Gaps, effects: Gaps) -> Gaps:
    """The gaps under a mutant that has these effects."""
    return {name: gap.plus(effects[name]) for name, gap in gaps.items() if name in effects}
