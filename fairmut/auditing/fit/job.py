"""One fit of an audit: split the rows, mutate the training side, train, and count the decisions."""

import functools
import uuid
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fairmut import metrics
from fairmut.auditing.faults import Mutation
from fairmut.auditing.fit import warm_start
from fairmut.auditing.fit.fitter import Fitter
from fairmut.auditing.fit.logistic import Optimum
from fairmut.auditing.fit.warm_start import WarmStart
from fairmut.auditing.plan.plan import Plan, aimed_rows
from fairmut.auditing.plan.splits import Splits
from fairmut.data.dataset import Dataset
from fairmut.data.groups import BLANK, Counts, Groups, pack
from fairmut.data.selection import Mask, Selection
from fairmut.engine.jobs import Row
from fairmut.learner import Learner
from fairmut.operators import Operator
from fairmut.operators.base import Rows, mutated, steps_of
from fairmut.operators.changes import changed_rows, flipped_share
from fairmut.repair.registry import Repair


class Split(NamedTuple):
    """What all fits of one repeat share."""

    fitter: Fitter
    rows: Rows
    """The positions of the test rows."""
    test: Dataset
    is_scored: Mask
    """Which of them the fitter decides on."""

    def decisions(self, accepted: Mask) -> NDArray[np.intp]:
        """For each test row, from what the fitter says of those that it has."""
        found = np.full(len(self.rows), BLANK)
        found[self.is_scored] = accepted
        return found


@dataclass(frozen=True)
class Experiment:
    """What the fits of one audit share. `baseline` and `mutant` are the jobs that workers run."""

    learner: Learner
    splits: Splits
    repair: Repair | None = None
    aim: Mapping[Hashable, Selection] = field(default_factory=dict)
    unscored: Rows = field(default_factory=lambda: np.arange(0))
    by_kind: Groups | None = None
    """Every fit's decisions are counted by these too, into the stored column of that name."""
    by_recheck: Groups | None = None
    """The same for the baseline's alone, by what a recheck found."""
    starts_warm: bool = False
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Lets a worker know the jobs of one audit, and keep its last split for the next of them."""

    @classmethod
    def of(cls, plan: Plan) -> Self:
        rows = plan.rows
        is_plain_logistic = plan.own_model is None and plan.model == "logistic" and not plan.repair
        return cls(
            plan.learner,
            rows.splits,
            plan.repair,
            plan.aim,
            rows.unscored,
            by_kind=plan.groups.kinds,
            by_recheck=plan.sample.by_outcome,
            starts_warm=is_plain_logistic and warm_start.pays_off(rows.data, rows.hidden),
        )

    def baseline(self, data: Dataset, *, split: int, seed: int, as_given: bool = False) -> Row:
        own = self._prepared(data, split)
        decisions = own.decisions(own.fitter.baseline(seed, as_given=as_given))
        return {"rows": 0, **self.counts(own.test, own.rows, decisions, self.by_recheck)}

    def decisions(self, data: Dataset, *, split: int, seed: int, as_given: bool = False) -> Row:
        """Of the same fit as `baseline`, row by row. They are not stored."""
        own = self._prepared(data, split)
        return {"decisions": own.decisions(own.fitter.baseline(seed, as_given=as_given))}

    def mutant(self, data: Dataset, *, split: int, seed: int, operator: Mutation) -> Row:
        own = self._prepared(data, split)
        train, test = own.fitter.train, own.fitter.test
        mutant, rows_drawn = train, 0
        for step, own_seed in steps_of(operator, seed):
            mutant, drawn = self._mutated(mutant, step, own_seed)
            rows_drawn += drawn
        if isinstance(operator, Operator):  # a lost column, say, is lost in the test rows too
            test = operator.on_test(test, seed=seed)
        decisions = own.decisions(own.fitter.mutant(mutant, test, seed))
        return {
            "rows": rows_drawn,
            "changed": int(not mutant.frame.equals(train.frame)),
            "flipped": flipped_share(train, mutant),
            **self.counts(own.test, own.rows, decisions),
        }

    def counts(
        self, test: Dataset, rows: Rows, decisions: Any, by_recheck: Groups | None = None
    ) -> Row:
        """Of the two sides' complete rows, and in one column each those of any further groups."""
        weights = self.learner.weights_of(test)
        complete = slice(np.count_nonzero(rows < self.splits.rows))

        def of_the_complete(groups: Groups) -> Counts:
            own_weights = None if weights is None else weights[complete]
            return groups.count(test.is_favourable[complete], decisions[complete] == 1, own_weights)

        row = metrics.as_columns(of_the_complete(Groups.two_sides(test.is_privileged[complete])))
        if by_recheck:
            row["by_recheck"] = pack(of_the_complete(by_recheck.take(rows[complete])))
        if kinds := self.by_kind:
            boxes = 3 * kinds.codes[rows] + decisions
            row["by_kind"] = pack(np.bincount(boxes, weights, 3 * len(kinds.labels)))
        return row

    def split(self, data: Dataset, seed: int) -> tuple[Dataset, Dataset]:
        train, test = self.splits.split(seed)
        return data.take(train), data.take(test)

    def _prepared(self, data: Dataset, seed: int) -> Split:
        """The jobs of one repeat come one after the other, so a worker keeps the last of these."""
        kept = _kept_by_this_worker(self.token)
        if self.splits.is_fixed:
            seed = 0
        if kept.last is not None and kept.seed == seed:
            return kept.last

        train_rows, rows = self.splits.split(seed)
        rows = self.splits.with_incomplete(rows, seed)
        is_scored = ~np.isin(rows, self.unscored)
        train, test = data.take(train_rows), data.take(rows)
        scored = test if is_scored.all() else data.take(rows[is_scored])
        fitter = Fitter(self.learner, train, scored, self.repair)
        if self.starts_warm:
            if kept.start is None:  # from one fixed split, whichever jobs this worker gets
                kept.start = WarmStart(self.learner, *self.split(data, 0), near=None).optimum
            fitter = WarmStart(self.learner, train, scored, near=kept.start)
        kept.seed = seed
        kept.last = Split(fitter, rows, test, is_scored)
        return kept.last

    def _mutated(self, train: Dataset, operator: Mutation, seed: int) -> tuple[Dataset, int]:
        """The mutant, and how many rows were drawn for it."""
        if not isinstance(operator, Operator):
            mutant = mutated(operator, train, seed)
            return mutant, changed_rows(train, mutant)
        if not (self.aim and operator.group == "unprivileged"):
            return mutated(operator, train, seed), operator.count(train, seed=seed)

        # The operator draws its rows as if the aimed ones were the unprivileged group.
        regrouped, given = train.with_frame(train.frame), train.with_frame(train.frame.copy())
        regrouped.is_privileged = ~aimed_rows(train, self.aim)
        drawn = operator.rows(regrouped, seed=seed)
        return operator.mutate(given, drawn, np.random.default_rng(seed)), len(drawn)


@dataclass
class _Kept:
    seed: int | None = None
    last: Split | None = None
    start: Optimum | None = None


@functools.lru_cache(maxsize=1)
def _kept_by_this_worker(token: str) -> _Kept:
    return _Kept()


def forget() -> None:
    """Let go of the rows that this process has kept."""
    _kept_by_this_worker.cache_clear()
