"""Where one mutant stands: its verdicts, how it fares in the gate, and whether it needs more."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fairmut.auditing.judge import gate
from fairmut.auditing.judge.effects import Verdict, is_stuck
from fairmut.auditing.judge.gaps import SMALL, PairGaps
from fairmut.auditing.judge.gate import UnderFault
from fairmut.auditing.judge.limits import UNPROVEN, WITHIN
from fairmut.auditing.tally import REPEATS, MutantRecord, Tally
from fairmut.intervals import Interval
from fairmut.metrics import METRICS

# The values of the column `cause`, beside the text of an error.
IDLE = "the fault touched no row"
OUT_OF_TIME = "the time ran out before it was tried"
STUCK = "a group is never or always selected, so its rate can't move"
FEW_PEOPLE = "the effect rests on too few people to say that others would show it"

UNKNOWN = Interval(math.nan, math.nan, math.nan)


@dataclass
class Standing:
    mutant: MutantRecord
    verdict: str = "inconclusive"
    cause: str | None = None
    effect: Interval = UNKNOWN
    """On the gap between the two sides."""
    accuracy_change: float = math.nan
    settled: bool = True
    """Whether more repeats are of no use."""
    in_the_gate: UnderFault | None = None
    """None unless the gate tolerates it."""
    by_group: Verdict | None = None
    """With one entry per group of `by`, if there are such groups and it could be judged."""
    group_causes: Any = None
    """For each of those groups, why its verdict was withheld, or None."""
    group_statuses: list[list[str]] = field(default_factory=list)
    """If it is tolerated too: by family, whether each group stays within the limits."""


def assess(place: int, tally: Tally, sides: PairGaps, families: list[PairGaps]) -> Standing:
    """Of the mutant at this place in the tally. The `families` are those of `Judgement`."""
    criteria = sides.criteria
    mutant = tally.mutants[place]
    standing = Standing(mutant)
    is_tolerated = criteria.tolerates(mutant.key["rate"])
    if is_tolerated:
        standing.in_the_gate = gate.FAILS  # until it is shown to pass

    # 1. Some mutants can't be judged at all.
    if mutant.failure:
        standing.verdict, standing.cause = "error", mutant.failure
        return standing
    if not mutant.repeats:
        standing.cause = OUT_OF_TIME
        standing.settled = False
        return standing
    counts = sides.of_mutant(place, criteria.metric)
    verdict = sides.verdict(place)
    accuracy = METRICS["accuracy"].of
    before = accuracy(sides.baseline("accuracy")[:, : mutant.repeats])
    change = accuracy(sides.of_mutant(place, "accuracy")) - before
    standing.accuracy_change = float(change.mean())
    standing.effect = verdict.effect.of_case(0)
    if math.isnan(standing.effect.estimate):
        standing.verdict = "error"
        standing.cause = f"{criteria.metric} is undefined in most repeats"
        return standing
    if mutant.is_idle:
        standing.cause = IDLE
        return standing

    # 2. The verdict on the two sides' gap.
    standing.verdict = verdict.word.item()
    standing.settled = verdict.settled.item()
    if standing.verdict == "fragile":
        # Random splits test every row in turn. A fixed test set may have few on one side.
        if tally.test_share is None and sides.rests_on_few_people(verdict.effect).item():
            standing.verdict, standing.cause = "inconclusive", FEW_PEOPLE
    elif is_stuck(criteria.metric, counts).item():
        standing.verdict, standing.cause = "inconclusive", STUCK

    # 3. The gate, for the two sides.
    if is_tolerated and not gate.predicts_one_class(counts):
        standing.in_the_gate = gate.under_a_fault(
            criteria.limits,
            sides.gaps[0],
            sides.effects(place)[0],
            has_enough_repeats=mutant.repeats >= REPEATS,
        )
        if standing.in_the_gate.is_proven and sides.own_statuses(place) != [WITHIN]:
            standing.in_the_gate = UnderFault(passes=True, is_proven=False)
        standing.settled &= standing.in_the_gate.settled

    # 4. The same for each further group.
    if families:
        _judge_effects_by_group(standing, place, families[0])
    if is_tolerated:
        standing.group_statuses = [_groups_in_the_gate(standing, place, own) for own in families]
    return standing


def _judge_effects_by_group(standing: Standing, place: int, groups: PairGaps) -> None:
    counts = groups.of_mutant(place, groups.criteria.metric)
    verdict = groups.verdict(place)
    too_small = groups.table["status"].isin(SMALL).to_numpy()
    few_are_moved = groups.rests_on_few_people(verdict.effect)

    # A few people's decisions show nothing, and nor does a rate that can't move by staying put.
    few_people = too_small | ((verdict.word == "fragile") & few_are_moved)
    stuck = (verdict.word == "robust") & is_stuck(groups.criteria.metric, counts)
    words = np.where(few_people | stuck, "inconclusive", verdict.word)
    standing.by_group = verdict._replace(word=words)
    standing.group_causes = np.select([few_people, stuck], [FEW_PEOPLE, STUCK], np.array(None))

    # For their verdicts, the groups ask for more repeats only where those would show a harm.
    if (verdict.soon_fragile & ~too_small & ~few_are_moved).any():
        standing.settled = False


def _groups_in_the_gate(standing: Standing, place: int, groups: PairGaps) -> list[str]:
    (moved,) = groups.under_faults([place])
    statuses = np.array(groups.statuses(moved), dtype=object)
    if standing.mutant.repeats < REPEATS:
        statuses[statuses == WITHIN] = UNPROVEN
        # Further repeats may settle a group that is within the limits without the fault.
        standing.settled &= not ((statuses == UNPROVEN) & (groups.table["status"] == WITHIN)).any()
    else:
        statuses[(statuses == WITHIN) & (np.array(groups.own_statuses(place)) != WITHIN)] = UNPROVEN
    return list(statuses)


def excuse_idle_mutants(standings: list[Standing]) -> None:
    """A rate too low to touch a row fails no gate: a higher one of its fault answers for it."""
    tolerated = [standing for standing in standings if standing.in_the_gate is not None]
    for idle in (standing for standing in tolerated if standing.cause == IDLE):
        if any(
            other.mutant.identity == idle.mutant.identity
            and other.cause not in (IDLE, OUT_OF_TIME)
            and other.mutant.key["rate"] > idle.mutant.key["rate"]
            for other in tolerated
        ):
            idle.in_the_gate = UnderFault(passes=True, is_proven=True)
