"""The ways in which a small gap can mislead. The counts are the baseline's."""

from collections.abc import Iterator

from fairmut.auditing.criteria import RATIO, Criteria
from fairmut.auditing.judge.gaps import PairGaps
from fairmut.checks.mismatch import SURE
from fairmut.data.groups import Counts
from fairmut.findings import Finding, doubt, note
from fairmut.metrics import NPV, PRECISION, SELECTED

RARE = 0.1
"""If a rate is below this in both groups, any usual limit on their difference holds of itself."""


def on_rare_decisions(criteria: Criteria, counts: Counts) -> Iterator[Finding]:
    if criteria.metric == RATIO:
        return
    selected = SELECTED.of(counts.sum(axis=0))
    for decision, rates in [("selected", selected), ("refused", 1 - selected)]:
        if 0 < rates.max() < RARE:
            yield note("rare_decision", decision=decision, rates=rates)


def on_the_direction(sides: PairGaps) -> Iterator[Finding]:
    """Decisions that surely do worse than a coin may be read the wrong way round."""
    if sides.recorded_score(0, "balanced_accuracy", SURE).high < 0.5:
        matrix = sides.pooled(0, "accuracy").sum(axis=0)
        shares = dict(accepted=PRECISION.of(matrix), refused=1 - NPV.of(matrix))
        yield doubt("accepted_fare_worse", **shares)
