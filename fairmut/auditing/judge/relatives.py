"""Whether a model that no repeat trains, as the user's trained one, keeps the limits too."""

from collections.abc import Iterator

import numpy as np

from fairmut.auditing.criteria import Limit
from fairmut.auditing.judge import limits
from fairmut.auditing.judge.gaps import PairGaps
from fairmut.auditing.judge.gate import predicts_one_class
from fairmut.auditing.judge.limits import BEYOND
from fairmut.findings import Finding, doubt
from fairmut.grouping import sum_by_pair
from fairmut.intervals import Interval
from fairmut.metrics import METRICS

APART = 0.02
"""Another model's gap must be this far from its copies', or it is taken for one of them."""


def on_the_gate(families: list[PairGaps]) -> Iterator[Finding]:
    """The `families` start with the two sides."""
    sides = families[0]
    found: dict[str, list[str]] = {}
    for place, (kind, by_cell) in enumerate(sides.counts.everyone.relatives):
        groups = [group for own in families for group in _beyond(own, place, own is sides)]
        if predicts_one_class(by_cell[:1]) and not predicts_one_class(by_cell[1:]):
            groups = ["everyone, since it predicts one class"]
        found[kind] = found.get(kind) or list(dict.fromkeys(groups))
    yield from (doubt(kind, groups=groups) for kind, groups in found.items() if groups)


def _beyond(family: PairGaps, relative: int, by_the_estimate: bool) -> Iterator[str]:
    """The groups that go beyond a limit if their gap moves as far as it is from its copies'."""

    def is_beyond(limit: Limit, gap: Interval) -> bool:
        return limits.status(limit, gap.without_error() if by_the_estimate else gap) == BEYOND

    pairs = family.counts.pairs
    for limit in family.criteria.limits:
        _, by_cell = family.counts.under(limit.metric).relatives[relative]
        own, *copies = METRICS[limit.metric].of(sum_by_pair(pairs, by_cell)).T
        moves = own - own.clip(np.min(copies, axis=0), np.max(copies, axis=0))
        for place in np.flatnonzero((abs(moves) > APART) & family.is_judged):
            gap = family.gaps[place][limit.metric]
            if is_beyond(limit, Interval(*np.add(gap, moves[place]))) and not is_beyond(limit, gap):
                yield pairs[place].label
