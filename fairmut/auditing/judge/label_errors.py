"""What wrong labels mean for the gate, and where a further rechecked row is best spent."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fairmut.auditing.judge import limits
from fairmut.auditing.judge.gaps import PROBABLY_BEYOND, SMALL, PairGaps
from fairmut.auditing.judge.limits import BEYOND, UNPROVEN, WITHIN
from fairmut.auditing.judge.tipping import TippingPoint
from fairmut.auditing.recheck import true_labels
from fairmut.auditing.recheck.allocation import allocate
from fairmut.auditing.tally import Tally
from fairmut.findings import Finding, doubt, note
from fairmut.metrics import METRICS

GROWTH = 1.25
"""The samples that are tried for settling the gate grow by this factor."""


def on_the_gate(
    tally: Tally, families: list[PairGaps], tipping: TippingPoint | None
) -> Iterator[Finding]:
    """The `families` start with the two sides."""
    criteria = families[0].criteria
    if criteria.limit is None or not METRICS[criteria.metric].rests_on_labels:
        return
    tolerated = [mutant for mutant in tally.mutants if criteria.tolerates(mutant.key["rate"])]
    truth = families[0].truth
    if truth is None:
        # A fault is planted in the training rows alone. A real one is in the scored rows too.
        rates = (max(own.key["rate"] or 0, own.flipped) for own in tolerated if own.flipped)
        rate = max(rates, default=0)
        if tipping and 0 < tipping.share <= rate:
            yield doubt("tolerated_past_the_tipping_point", rate=rate, tipping=tipping)
        return

    if tolerated and truth.wrong.any():
        yield doubt("effects_by_recorded_labels")
    if tally.pools_values and truth.wrong.any():
        yield doubt("pooled_by_recorded_labels", column=tally.protected)
    is_open = [family.table["status"].isin([UNPROVEN, PROBABLY_BEYOND]) for family in families]
    has_failed = any((family.table["status"] == BEYOND).any() for family in families)
    if any(own.any() for own in is_open) and not has_failed:
        more = _rows_to_settle(families, [np.flatnonzero(own) for own in is_open])
        if more is None:
            yield note("recheck_cannot_settle")
        else:
            yield note("recheck_more", more=more, total=more + truth.recheck.drawn)


def importance(families: list[PairGaps]) -> NDArray[np.float64]:
    """By stratum: how far its labels can move the judged gaps, per row that it has.

    For a gap that doesn't rest on labels, the opportunity gap stands in.
    """
    metric = METRICS[families[0].criteria.metric]
    parts = metric.differences if metric.rests_on_labels else ["eod"]
    squares = np.zeros((len(families[0].counts.cell_of_group), 2))
    for family in families:
        by_cell = family.counts.labelled.baseline.mean(axis=0)
        for pair, status in zip(family.counts.pairs, family.table["status"], strict=True):
            if status not in SMALL or family is families[0]:
                for part in parts:
                    found = true_labels.sensitivity(METRICS[part], pair.cells, by_cell)
                    squares += found[family.counts.cell_of_group]
    return np.asarray(np.sqrt(squares))


def _rows_to_settle(families: list[PairGaps], open_pairs: list[NDArray[np.intp]]) -> int | None:
    """If further rows prove wrong as often as those so far. None if all rows wouldn't do."""
    truth = families[0].truth
    assert truth is not None
    recheck = truth.recheck
    weighted = importance(families) * recheck.weights
    so_far = int(recheck.rechecked.sum())
    total = so_far
    while total < recheck.rows.sum():
        total = min(math.ceil(max(total * GROWTH, total + 20) / 10) * 10, int(recheck.rows.sum()))
        foreseen = truth.with_more(allocate(total, weighted, recheck.rows, recheck.rechecked))
        statuses = [
            limits.status_of_all(family.bounds, family.gaps_under(foreseen, pair))
            for family, pairs in zip(families, open_pairs, strict=True)
            for pair in pairs
        ]
        if limits.worst(statuses) in (WITHIN, BEYOND):
            return total - so_far
    return None
