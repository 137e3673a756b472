"""Whether a model that no repeat trains, as the user's trained one, keeps the limits too."""

from collections.abc import Iterator

import numpy as np

from fairmut.auditing.judge import limits
from fairmut.auditing.judge.gaps import PairGaps
from fairmut.auditing.judge.gate import predicts_one_class
from fairmut.auditing.judge.limits import BEYOND, WITHIN
from fairmut.findings import Finding, doubt
from fairmut.grouping import sum_by_pair
from fairmut.intervals import Interval
from fairmut.metrics import METRICS

APART = 0.02
"""Another model's gap must be this far from its copies', or it is taken for one of them."""


def on_the_gate(families: list[PairGaps]) -> Iterator[Finding]:
    """The `families` start with the two sides. Each kind of doubt is raised once."""
    found: dict[str, Finding] = {}
    for place, (finding, by_cell) in enumerate(families[0].counts.everyone.relatives):
        groups = list(dict.fromkeys(group for own in families for group in _beyond(own, place)))
        if predicts_one_class(by_cell[:1]) and not predicts_one_class(by_cell[1:]):
            groups = ["everyone, since it predicts one class"]
        if groups:
            found.setdefault(finding.kind, doubt(finding.kind, groups=groups, **finding.facts))
    yield from found.values()


def _beyond(family: PairGaps, relative: int) -> Iterator[str]:
    """The groups that go beyond a limit if their gap moves as far as it is from its copies'."""
    pairs = family.counts.pairs
    for limit in family.criteria.limits:
        _, by_cell = family.counts.under(limit.metric).relatives[relative]
        own, *copies = METRICS[limit.metric].of(sum_by_pair(pairs, by_cell)).T
        moves = own - own.clip(np.min(copies, axis=0), np.max(copies, axis=0))
        for place in np.flatnonzero((abs(moves) > APART) & family.is_judged):
            gap = family.gaps[place][limit.metric]
            before, moved = limits.status(limit, gap), Interval(*np.add(gap, moves[place]))
            if family.is_asked_for[place]:  # unless it was within, the gate has stopped anyway
                crosses = before == WITHIN and limits.status(limit, moved.without_error()) == BEYOND
            else:
                crosses = before != BEYOND and limits.status(limit, moved) == BEYOND
            if crosses:
                yield pairs[place].label
