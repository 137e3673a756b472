"""The greedy search: rank the edits, take the best, refit, rank again."""

from collections.abc import Collection, Hashable
from typing import Any

import numpy as np
from scipy import sparse

from fairmut import metrics
from fairmut.data.dataset import Dataset, cell_codes, confusion
from fairmut.data.encoding import TableEncoder
from fairmut.data.selection import Mask, parts
from fairmut.errors import InputError, require_choice
from fairmut.guided.edits import Edits
from fairmut.guided.influence import Floats, Surrogate, gap_weights, steer, widest_difference
from fairmut.operators.base import Rows, check_seed, copy_cells, donors_across

KINDS = ("label", "group")
LABEL, GROUP, UNEDITED = 0, 1, -1
FOLDS = 3


class Search:
    """An ordered list of edits to `data`, one at most per row, that grows on request.

    The rows are dealt into folds. Each fold, unedited, is the validation set of a surrogate that
    is fitted on the other folds, edited. So every row can be edited, and none judges itself.
    """

    def __init__(
        self,
        data: Dataset,
        *,
        metric: str,
        kinds: Collection[str] = KINDS,
        hide: Collection[Hashable] = (),
        seed: int = 0,
    ) -> None:
        kinds, hide = parts(kinds), list(dict.fromkeys([*parts(hide), *data.hide]))
        _check(data, metric, kinds, hide, seed)
        self.data, self.metric, self.hide = data, metric, tuple(hide)
        self.rows: Rows = np.empty(0, dtype=np.intp)
        self._kind_of = np.full(len(data), UNEDITED)
        self._allowed = [n for n, kind in enumerate(KINDS) if kind in kinds]

        rng, everyone = np.random.default_rng(seed), np.arange(len(data))
        self._donors = [
            donors_across(side, everyone, rng) for side in (data.is_favourable, data.is_privileged)
        ]
        # Dealing the rows out cell by cell gives every fold its share of each group and class.
        order = np.lexsort([rng.random(len(data)), data.is_favourable, data.is_privileged])
        self.fold = np.argsort(order) % FOLDS

        # A row's twin is the same row in the other group.
        twins = copy_cells(data, data.protected, everyone, self._donors[GROUP])
        seen = [table.features.drop(columns=list(hide)) for table in (data, twins)]
        encoder = TableEncoder(sparse=True).fit(seen[0])
        ones = np.ones((len(data), 1))
        self._x, self._twins = (
            sparse.csr_array(sparse.hstack([encoder.transform(frame), ones])) for frame in seen
        )
        self._surrogates = [Surrogate() for _ in range(FOLDS)]
        self._refit()
        self._unedited = self._chances

    @property
    def gap(self) -> float:
        """The surrogates' signed gap on their validation rows, after the edits so far."""
        return float(self._scores[widest_difference(self.metric, self._scores)])

    def ranking(
        self, sign: float, *, plausible: bool = False, steered: bool = False
    ) -> tuple[Rows, Rows, Floats]:
        """The open edits that move the gap towards `sign`, best first: rows, kinds, effects.

        With `plausible`, an effect is weighted by the chance that the surrogates give the edited
        row's label. That favours borderline rows, whose edits cost less accuracy. With `steered`,
        an edit also counts for the accuracy that it wins back.
        """
        data = self.data
        towards = sign * gap_weights(
            self.metric, data.is_favourable, data.is_privileged, self._scores
        )
        effects = merit = self._effects(towards)
        if steered:
            merit = self._effects(steer(towards, data.is_privileged, self._unedited, self._chances))
        merit = merit * (effects > 0)
        if plausible:
            merit = merit * self._plausibility()

        # Each row offers its best kind of edit, unless it is edited already.
        kinds, best = merit.argmax(axis=0), merit.max(axis=0)
        rows = np.argsort(-best, kind="stable")
        rows = rows[(best[rows] > 0) & (self._kind_of[rows] == UNEDITED)]
        return rows, kinds[rows], effects[kinds[rows], rows]

    def add(self, rows: Rows, kinds: Rows) -> None:
        self.rows = np.concatenate([self.rows, rows])
        self._kind_of[rows] = kinds
        if rows.size:
            self._refit()

    def result(self, count: int | None = None) -> Edits:
        """The first `count` edits, or all."""
        data, rows = self.data, self.rows[:count]
        for kind, column in enumerate([data.target, data.protected]):
            these = rows[self._kind_of[rows] == kind]
            data = copy_cells(data, column, these, self._donors[kind][these])
        data.is_edited = data.is_edited or bool(len(rows))
        return Edits(data, self.data, rows, self.hide)

    def _edited(self, kind: int) -> tuple[sparse.csr_array, Mask]:
        """The features and labels that the rows would have under one kind of edit."""
        labels = self.data.is_favourable
        return (self._x, ~labels) if kind == LABEL else (self._twins, labels)

    def _effects(self, weights: Floats) -> Floats:
        """By kind and row, how an edit would move the weighted sum of the held-out decisions."""
        effects = np.zeros((len(KINDS), len(self.data)))
        for fold, model in enumerate(self._surrogates):
            held = self.fold == fold
            before = model.gradients(self._x, self.data.is_favourable)
            for kind in self._allowed:
                change = model.gradients(*self._edited(kind)) - before
                effects[kind] += ~held * model.effects(change, self._x[held], weights[held])
        return effects

    def _plausibility(self) -> Floats:
        """By kind and row, the chance of the edited row's label, summed over the surrogates."""
        plausibility = np.zeros((len(KINDS), len(self.data)))
        for model in self._surrogates:
            for kind in self._allowed:
                x, favourable = self._edited(kind)
                chance = model.chance(x)
                plausibility[kind] += np.where(favourable, chance, 1 - chance)
        return plausibility

    def _refit(self) -> None:
        data, moved = self.data, (self._kind_of == GROUP)[:, None]
        x = sparse.csr_array(self._x * ~moved + self._twins * moved)
        y = data.is_favourable ^ (self._kind_of == LABEL)
        self._chances = np.zeros(len(data))
        for fold, model in enumerate(self._surrogates):
            held = self.fold == fold
            if 0 < y[~held].sum() < (~held).sum():  # the edits may have emptied a class
                model.fit(x[~held], y[~held])
            self._chances[held] = model.chance(self._x[held])
        counts = confusion(data, self._chances > 0.5)
        self._scores: dict[str, Any] = metrics.derive(counts)


def _check(
    data: Dataset, metric: str, kinds: Collection[str], hide: Collection[Hashable], seed: int
) -> None:
    require_choice("metric for a search", metric, metrics.SELECTION_GAPS)
    check_seed(seed)
    for kind in kinds or [""]:
        require_choice("kind of edit", kind, KINDS)
    for name in hide:
        require_choice("column to hide", name, data.features.columns)
    fewest = np.bincount(cell_codes(data), minlength=4).min()
    if fewest < FOLDS:
        raise InputError(
            f"Guided edits need {FOLDS} rows or more of each class in each group, but one has "
            f"{fewest}. Add rows, or widen the group."
        )
