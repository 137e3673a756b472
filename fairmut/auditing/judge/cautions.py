"""The ways in which a small gap can mislead. The counts are the baseline's."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from fairmut.auditing.criteria import RATIO, Criteria
from fairmut.data.groups import Counts
from fairmut.findings import Finding, note
from fairmut.grouping import Pair
from fairmut.metrics import METRICS, SELECTED

RARE = 0.1
"""If a rate is below this in both groups, any usual limit on their difference holds of itself."""


def on_rare_decisions(criteria: Criteria, counts: Counts) -> Iterator[Finding]:
    if criteria.metric == RATIO:
        return
    selected = SELECTED.of(counts.sum(axis=0))
    for decision, rates in [("selected", selected), ("refused", 1 - selected)]:
        if 0 < rates.max() < RARE:
            yield note("rare_decision", decision=decision, rates=rates)


def on_stuck_groups(sides: Pair, counts: Counts) -> Iterator[Finding]:
    rates = SELECTED.of(counts.sum(axis=0))
    for label, rate in zip([sides.label, sides.reference], rates, strict=True):
        if rate in (0, 1):
            yield note("stuck_group", group=label, how_often="always" if rate else "never")


def on_cancelling(gaps: pd.DataFrame, column: Any) -> Iterator[Finding]:
    """From the `gaps` of the values that the sides pool."""
    for _, own in gaps.groupby("reference", sort=False):
        fair = METRICS[own["metric"].iloc[0]].fair
        below, above = own["high"] < fair, own["low"] > fair
        if below.any() and above.any():
            yield note("pooled_gaps_cancel", gaps=own[below | above], column=column)
