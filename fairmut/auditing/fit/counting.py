"""From an audit's fits to the tally that the judging stage takes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from fairmut import metrics
from fairmut.auditing.fit.fits import BASELINE, Counted
from fairmut.auditing.fit.job import Experiment
from fairmut.auditing.fit.pilot import Behaviour
from fairmut.auditing.plan.decisions import Recorded
from fairmut.auditing.plan.plan import Plan
from fairmut.auditing.tally import (
    REPEATS,
    MutantRecord,
    PairCounts,
    Recheck,
    Scored,
    Spread,
    Support,
    Tally,
)
from fairmut.checks.screening import FEWEST_ROWS
from fairmut.data.groups import BLANK, SIDES, Counts, Groups, unpack
from fairmut.data.selection import Mask, parts
from fairmut.grouping import Grouping


def of_recorded(recorded: Recorded) -> Counted:
    """Decisions that a table has recorded take the place of a baseline's fits."""
    experiment = Experiment.of(recorded.plan)
    everyone = recorded.plan.rows.everyone
    rows = np.arange(len(everyone))
    row = experiment.counts(everyone, rows, recorded.decisions, experiment.by_recheck)
    return Counted(recorded.plan, pd.DataFrame([BASELINE | row]).rename_axis("repeat"))


def tally(fits: Counted, behaviour: Behaviour | None, decisions: Any = None) -> Tally:
    """Of the fits so far. Recorded `decisions` have no model, and so no `behaviour`."""
    plan = fits.plan
    options = plan.options
    counter = _Counter(fits, behaviour, decisions)
    groups = against_the_top = None
    if by := plan.groups.by:
        groups = counter.of_pairs(by)
        exempt = options.reference or {}
        if options.criteria.min_ratio is not None and set(exempt) != set(parts(options.by)):
            against_the_top = counter.of_pairs(counter.against_the_top(by, exempt))
    return Tally(
        sides=counter.of_pairs(plan.groups.sides),
        groups=groups,
        against_the_top=against_the_top,
        pooled=counter.of_pairs(plan.groups.pooled, alone=True) if plan.groups.pooled else None,
        values=counter.by_value(),
        protected=plan.rows.data.protected,
        mutants=[_record(fits, place) for place in range(len(plan.mutants))],
        test_share=plan.rows.splits.test_share,
        repeats=REPEATS if behaviour else 1,
        has_labels=options.decisions != plan.rows.data.target,
    )


def joint(plan: Plan, first: Any, second: Any, metric: str) -> Spread:
    """The test rows by side, true class, and the decision of each of two models: 16 parts."""
    rows = plan.rows
    splits = rows.splits
    tested = np.arange(len(rows.everyone))[splits.tested]
    side = plan.groups.sides.cells.codes[tested]
    counts = rows.is_sure[tested] & (np.max([side, first, second], axis=0) != BLANK)
    if metrics.METRICS[metric].rests_on_labels:
        counts &= rows.labels[tested] != BLANK
    test = rows.everyone.take(tested[counts])
    places = test.is_privileged, test.is_favourable, first[counts], second[counts]
    units = tested if splits.clusters is None else splits.clusters[tested]
    part = np.ravel_multi_index(places, (2,) * 4)
    return Spread.of(pd.factorize(units[counts])[0], part, plan.learner.weights_of(test), parts=16)


class _Counter:
    """Sums the fits' counts, which are by kind of row and by decision, into those of groups."""

    def __init__(self, fits: Counted, behaviour: Behaviour | None, decisions: Any) -> None:
        self.fits, self.behaviour, self.decisions = fits, behaviour, decisions
        self.plan = fits.plan
        self.baseline = unpack(fits.baseline["by_kind"], (3,))
        self.mutants = {
            place: unpack(runs["by_kind"], (3,))
            for place, runs in fits.of_mutant.items()
            if place not in fits.failure_of
        }
        used = 1 if self.plan.rows.splits.is_fixed else REPEATS
        self.pooled = self.baseline[:used].sum(axis=0, keepdims=True)

    def of_pairs(self, grouping: Grouping, *, alone: bool = False) -> PairCounts:
        """With `alone`, by the recorded labels only, and with mutants only for a gate."""
        plan = self.plan
        population = plan.sample.population
        is_two_sides = grouping is plan.groups.sides
        has_mutants = not alone or plan.options.criteria.tolerate is not None
        mutants = self.mutants if has_mutants else {}
        labelled = everyone = self._scored(grouping, mutants, with_unlabelled=False)
        if (plan.rows.labels == BLANK).any():
            everyone = self._scored(grouping, mutants, with_unlabelled=True)
        sizes = self._sizes(grouping.cells)
        behaviour = self.behaviour if has_mutants else None
        return PairCounts(
            pairs=grouping.pairs,
            rows=np.array([sizes @ pair.groups[0].cells for pair in grouping.pairs]),
            labelled=labelled,
            everyone=everyone,
            distinct_scores=behaviour.distinct_scores(plan.rows.data, grouping)
            if behaviour
            else {},
            cell_of_group=population.side_of_group if is_two_sides else population.cell_of_group,
            recheck=None if alone else _recheck(self.fits),
        )

    def against_the_top(self, by: Grouping, exempt: Any) -> Grouping:
        """With each group held against the one that is selected most, if that has enough rows."""
        sizes = self._sizes(by.cells)
        (counts,) = _known(self._boxes(self.pooled, by.cells), with_unlabelled=True)
        fewest = max(FEWEST_ROWS, self.plan.options.criteria.min_rows or 0)

        def rate(cells: Mask) -> float:
            selected = metrics.SELECTED.of(counts[cells].sum(axis=0))
            return float(np.nan_to_num(selected, nan=-1)) if sizes @ cells >= fewest else -1

        return by.against_the_best(rate, exempt=exempt)

    def by_value(self) -> pd.DataFrame:
        """The table `Audit.groups`."""
        groups = self.plan.groups
        rows = self.plan.rows
        sizes = self._sizes(groups.shown)
        by_label = [self._sizes(groups.shown, rows.labels == label) for label in (0, 1)]
        boxes = self._boxes(self.pooled, groups.shown)
        labelled, everyone = (_known(boxes, with_unlabelled=own)[0] for own in (False, True))
        table = groups.shown_codes.assign(
            rows=sizes,
            favourable=metrics.ratio(by_label[1], sum(by_label)),
            selected=metrics.SELECTED.of(everyone),
            recall=metrics.RECALL.of(labelled),
            fpr=metrics.FPR.of(labelled),
            accuracy=metrics.ACCURACY.of(labelled),
            small=sizes < FEWEST_ROWS,
            ppv=metrics.PRECISION.of(labelled),
            npv=metrics.NPV.of(labelled),
        )
        if self.plan.options.decisions == rows.data.target:
            table[["favourable", "recall", "fpr", "accuracy", "ppv", "npv"]] = np.nan
        table = table[table["group"] != BLANK].sort_values("group", ascending=False, kind="stable")
        return table.assign(group=np.take(SIDES, table["group"])).reset_index(drop=True)

    def _scored(
        self, grouping: Grouping, mutants: Mapping[int, Counts], *, with_unlabelled: bool
    ) -> Scored:
        def known(by_kind: Counts) -> Counts:
            return _known(self._boxes(by_kind, grouping.cells), with_unlabelled=with_unlabelled)

        # The rows that a group may have, beside those that are counted in it.
        (boxes,) = self._boxes(self.pooled, grouping.cells)
        whole = boxes.sum(axis=1)
        boxes[:, 1, : 3 if with_unlabelled else 2, :2] = 0
        uncounted = boxes.sum(axis=1)
        unknown = [
            [uncounted[own].sum(0) + whole[maybe & ~own].sum(0) for _, own, maybe, _ in pair.groups]
            for pair in grouping.pairs
        ]
        rows = self.plan.rows
        counts = rows.is_sure & (with_unlabelled | (rows.labels != BLANK))
        weights = self.plan.learner.weights_of(rows.everyone)
        counted = counts * (1.0 if weights is None else weights)
        return Scored(
            supports=self._supports(grouping, counts, weights),
            baseline=known(self.baseline),
            mutants={place: known(by_kind) for place, by_kind in mutants.items()},
            unknown=np.array(unknown),
            relatives=[
                (own.doubt, own.counts(rows.everyone, grouping.cells, counted))
                for own in (self.behaviour.relatives if self.behaviour else ())
            ],
        )

    def _boxes(self, by_kind: Counts, cells: Groups) -> Counts:
        """By repeat, cell, whether the row surely belongs, its label and its decision."""
        rows = self.plan.rows
        by_row = cells.codes, rows.is_sure.astype(np.intp), rows.labels
        boxes = np.zeros((len(by_kind), len(cells.labels), 2, 3, 3))
        places: Any = slice(None), *(own[self.plan.groups.examples] for own in by_row)
        np.add.at(boxes, places, by_kind)
        return boxes

    def _sizes(self, cells: Groups, counts: Any = True) -> Any:
        """How many tested rows each cell has."""
        tested = self.plan.rows.splits.tested
        counts = np.broadcast_to(counts, len(cells.codes))[tested]
        return np.bincount(cells.codes[tested][counts], minlength=len(cells.labels))

    def _supports(self, grouping: Grouping, counts: Mask, weights: Any) -> list[Support]:
        rows = self.plan.rows
        splits = rows.splits
        counts = counts.copy()
        counts[: splits.training_rows or 0] = False
        counts[rows.unscored] = False
        by_row = grouping.cells.codes, rows.labels == 1, weights, splits.clusters, self.decisions
        members = [pair.cells for pair in grouping.pairs]
        return Support.of_pairs(members, *(None if own is None else own[counts] for own in by_row))


def _known(boxes: Counts, *, with_unlabelled: bool) -> Counts:
    """The confusion counts of `_Counter._boxes`. To a gap that needs no label, any will do."""
    decided = boxes[:, :, 1, :, :2]
    counts = decided[:, :, :2].astype(float)
    if with_unlabelled:
        counts[:, :, 0] += decided[:, :, BLANK]
    return counts


def _recheck(fits: Counted) -> Recheck | None:
    sample = fits.plan.sample
    if not sample.is_drawn.any():
        return None
    population = sample.population
    amounts = None, population.weights, population.weights**2, sample.is_rechecked
    rows, weights, squares, rechecked = (population.total(own)[1] for own in amounts)
    return Recheck(
        rows=rows,
        weights=weights,
        design_effect=np.nan_to_num(metrics.ratio(rows * squares, weights**2), nan=1),
        rechecked=rechecked.astype(np.intp),
        heaviest=sample.heaviest_unchecked,
        counts=unpack(fits.baseline["by_recheck"], (3, 2, 2)),
    )


def _record(fits: Counted, place: int) -> MutantRecord:
    key = fits.plan.mutants[place].key
    runs = fits.of_mutant.get(place, pd.DataFrame())
    if runs.empty or place in fits.failure_of:
        return MutantRecord(key, len(runs), failure=fits.failure_of.get(place))
    rows, changed, flipped = runs[["rows", "changed", "flipped"]].mean()
    return MutantRecord(key, len(runs), round(rows), is_idle=changed <= 0.5, flipped=flipped)
