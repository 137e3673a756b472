"""All that a tally says under the user's criteria: the value that the judging stage hands on."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

from fairmut.auditing.criteria import RATIO, Criteria
from fairmut.auditing.judge import cautions, gate, label_errors, relatives, standing, tipping
from fairmut.auditing.judge.breaking_points import by_fault_table
from fairmut.auditing.judge.effects import ALPHA, EffectTest
from fairmut.auditing.judge.gaps import GapsToTheTop, PairGaps
from fairmut.auditing.judge.gate import UnderFault
from fairmut.auditing.judge.standing import UNKNOWN, Standing
from fairmut.auditing.judge.tipping import TippingPoint
from fairmut.auditing.tally import IDENTITY, REPEATS, Tally
from fairmut.findings import Finding, note
from fairmut.intervals import Interval
from fairmut.metrics import METRICS

EFFECT = ["effect", "low", "high", "direction"]
COLUMNS = [
    *[*IDENTITY, "rate", "rows", "metric", *EFFECT],
    *["accuracy_change", "repeats", "verdict", "within_limit", "cause", "gap"],
]
BY_GROUP = ["fault", "column", "rate", "group", "rows", *EFFECT, "verdict", "cause"]


class Judgement:
    """Its tables are those of `Audit`, which describes them. Each is worked out when asked for."""

    def __init__(self, tally: Tally, criteria: Criteria) -> None:
        self.tally = tally
        self.criteria = criteria
        distinct = tally.sides.distinct_scores
        test = EffectTest.of(criteria.metric, criteria.margin, distinct, len(tally.mutants))
        self.sides = PairGaps(tally.sides, replace(criteria, min_rows=None), test, tally.test_share)
        self.families: list[PairGaps] = []
        """The ways in which the groups of `by` are paired. The tables show the first."""
        top = tally.against_the_top
        if tally.groups and not (top and criteria.limit is None):
            self.families.append(PairGaps(tally.groups, criteria, test, tally.test_share))
        if top:
            ratio_alone = replace(criteria, limit=None)
            self.families.append(GapsToTheTop(top, ratio_alone, test, tally.test_share))
        self.pooled = tally.pooled and PairGaps(
            tally.pooled, self.sides.criteria, test, tally.test_share
        )

    def is_settled(self, place: int) -> bool:
        """Whether more repeats of the mutant at this place are of no use."""
        return standing.assess(place, self.tally, self.sides, self.families).settled

    @cached_property
    def baseline(self) -> pd.DataFrame:
        found = _every_score(self.sides.recorded_score)
        needs_none = [name for name, metric in METRICS.items() if not metric.rests_on_labels]
        return found if self.tally.has_labels else found.loc[needs_none]

    @property
    def true_scores(self) -> pd.DataFrame | None:
        return _every_score(self.sides.score) if self.sides.truth else None

    @cached_property
    def tipping_point(self) -> TippingPoint | None:
        rests_on_labels = METRICS[self.criteria.metric].rests_on_labels
        return tipping.lowest(self._in_the_metric) if rests_on_labels else None

    def importance(self) -> Any:
        """For a recheck, by group and recorded label: what one wrong label does to the gaps."""
        return label_errors.importance(self._in_the_metric)

    @property
    def gaps(self) -> pd.DataFrame:
        return (self.families or [self.sides])[0].table

    @property
    def gated(self) -> pd.DataFrame:
        """`gaps`, but of the ratio if that alone has a limit."""
        family = (self.families or [self.sides])[0]
        if self.criteria.limit is not None or self.criteria.min_ratio is None:
            return self.gaps
        of_the_ratio = replace(family.criteria, metric=RATIO)
        return type(family)(family.counts, of_the_ratio, family.test, family.test_share).table

    @cached_property
    def table(self) -> pd.DataFrame:
        gap = self.sides.gaps[0][self.criteria.metric].estimate
        (sides,) = self.tally.sides.pairs
        rows = [
            self._row(own, gap, own.effect)
            | {
                "metric": self.criteria.metric,
                "gap": f"{sides.label} against {sides.reference}",
                "accuracy_change": own.accuracy_change,
                "repeats": own.mutant.repeats,
                "within_limit": None if own.in_the_gate is None else own.in_the_gate.passes,
            }
            for own in self._standings
        ]
        return by_fault_table(rows, COLUMNS).astype({"within_limit": "boolean"})

    @property
    def effects(self) -> pd.DataFrame:
        rows = []
        for own in self._standings:
            for pair, group in enumerate(self.gaps.itertuples()):
                if own.by_group:
                    row = self._row(own, group.estimate, own.by_group.effect.of_case(pair))
                    row["verdict"] = own.by_group.word[pair]
                    row["cause"] = own.group_causes[pair]
                else:  # the two sides' effect is not that of any group of `by`
                    row = self._row(own, group.estimate, UNKNOWN if self.families else own.effect)
                rows.append(row | {"group": group.group})
        return by_fault_table(rows, BY_GROUP).astype({"verdict": str})

    @property
    def findings(self) -> Iterator[Finding]:
        """Those of the gate, then the cautions, then what is missing."""
        counts = self.sides.baseline("spd")[0, :REPEATS]
        failed = self._tolerated(lambda outcome: not outcome.passes)
        unproven = self._tolerated(lambda outcome: outcome.passes and not outcome.is_proven)
        yield from gate.on_the_two_sides(self.sides, counts, failed, unproven)
        pooled = [self.pooled] if self.pooled else []
        if self.criteria.limits:
            for place, family in enumerate(self.families):
                yield from gate.on_the_groups(family, self._groups_under_faults(place))
            tolerated = [place for place, own in enumerate(self._standings) if own.in_the_gate]
            for family in pooled:
                yield from gate.on_pooled_values(family, self.tally.protected)
                yield from gate.on_pooled_values_under_faults(
                    family, self.tally.protected, tolerated
                )
            everyone = [self.sides, *self.families, *pooled]
            yield from gate.on_unknown_rows(everyone, tolerated)
            yield from relatives.on_the_gate(everyone)
        yield from label_errors.on_the_gate(self.tally, self._in_the_metric, self.tipping_point)
        yield from cautions.on_rare_decisions(self.criteria, counts)
        if self.tally.has_labels:
            yield from cautions.on_the_direction(self.sides)
        last = self.sides.test.checkpoints[-1]
        cut_short = sum(not own.settled and own.mutant.repeats < last for own in self._standings)
        if cut_short or len(counts) < self.tally.repeats:
            facts = dict(repeats=len(counts), planned=REPEATS, mutants=len(self._standings))
            yield note("out_of_time", cut_short=cut_short, **facts)

    @property
    def _in_the_metric(self) -> list[PairGaps]:
        """The two sides, and the groups as the table `gaps` pairs them."""
        return [self.sides, *self.families[:1]]

    @cached_property
    def _standings(self) -> list[Standing]:
        places = range(len(self.tally.mutants))
        standings = [
            standing.assess(place, self.tally, self.sides, self.families) for place in places
        ]
        standing.excuse_idle_mutants(standings)
        return standings

    def _row(self, own: Standing, gap: float, effect: Interval) -> dict[str, Any]:
        """The columns that `table` and `effects` share."""
        metric = METRICS[self.criteria.metric]
        least, most = metric.range
        growth = metric.size(min(max(gap + effect.estimate, least), most)) - metric.size(gap)
        direction = "none"
        if abs(growth) > 1e-12:
            direction = "widens" if growth > 0 else "hides"
        shown = dict(zip(EFFECT, [*effect, direction], strict=True))
        return (
            own.mutant.key
            | shown
            | dict(rows=own.mutant.rows, verdict=own.verdict, cause=own.cause)
        )

    def _tolerated(self, wanted: Callable[[UnderFault], bool]) -> pd.DataFrame:
        """The rows of `table` for the tolerated mutants that fare so in the gate."""
        outcomes = [own.in_the_gate for own in self._standings]
        return self.table.loc[[outcome is not None and wanted(outcome) for outcome in outcomes]]

    def _groups_under_faults(self, family: int) -> pd.DataFrame:
        groups = self.families[family].table["group"]
        rows = [
            own.mutant.key | {"judged": group, "status": status}
            for own in self._standings
            if own.group_statuses
            for group, status in zip(groups, own.group_statuses[family], strict=True)
        ]
        return by_fault_table(rows, ["fault", "column", "rate", "rows", "judged", "status"])


def _every_score(score: Callable[[int, str, float], Interval]) -> pd.DataFrame:
    found = [score(0, name, ALPHA) for name in METRICS]
    return pd.DataFrame(found, pd.Index(METRICS, name="metric"), dtype=float)
