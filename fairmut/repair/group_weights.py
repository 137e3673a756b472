"""Weights for any number of groups, tuned until the model treats each like everyone else.

Each group has one *strength* s. Its favourable rows weigh exp(s/2) and its others exp(-s/2), which
raises its log odds by s in a model that can tell it apart. The form is that of Jiang and Nachum,
"Identifying and Correcting Label Bias in Machine Learning", AISTATS 2020.
"""

import warnings
from typing import Any, NamedTuple

import numpy as np

from fairmut import grouping
from fairmut.data.dataset import Dataset, side_labels
from fairmut.data.groups import Counts, Groups
from fairmut.learner import Learner
from fairmut.metrics import METRICS, Rate, ratio
from fairmut.models import Scores
from fairmut.repair.folds import GapLeftWarning, folds_of, held_out_decisions

MOST_ROUNDS = 8
FEWEST_ROWS = 30
"""Under a group's rate. With fewer, the tuning would follow noise."""
STRONGEST = 6.0
CLOSED = 0.004
"""A gap is closed if it is this small or, among more than two groups, within its standard error."""
WORTH_SAYING = 0.02


class HeldOut(NamedTuple):
    """How each group fares in held-out decisions. The shape is (the metric's rates, groups)."""

    gaps: Any
    """To the rate over all rows."""
    errors: Any
    """The standard error of each gap."""
    overall: Any


def tuned(
    data: Dataset, learner: Learner, metric: str, seed: int, *, by_side: bool = False
) -> Scores:
    """Factors for the rows' weights. A warning names the gaps that they leave."""
    rates = METRICS[metric].rates
    groups = _groups(data, None if by_side else learner.by, rates[0])
    own_weights = learner.weights_of(data)
    fold = folds_of(2 * groups.codes + data.is_favourable, seed)
    rows = np.array([_sizes(groups, rate.rests_on(data.is_favourable)) for rate in rates])
    is_tuned = rows.min(axis=0) >= FEWEST_ROWS
    shares = np.where(
        is_tuned, _sizes(groups, rates[0].rests_on(data.is_favourable), own_weights), 0
    )

    strengths = np.zeros(len(groups.labels))
    gains = np.full(len(strengths), 0.8)
    last_shortfall = np.zeros(len(strengths))
    tried: list[tuple[float, Scores, HeldOut]] = []
    for _ in range(MOST_ROUNDS):
        # 1. See how the groups fare on rows that the model wasn't trained on. On its training rows,
        # a model that overfits would only repeat the labels.
        factors = _factors(data, groups, strengths, own_weights)
        decided = held_out_decisions(data, learner, factors, fold, seed)
        # One decision for all has no gap, and is no repair.
        if tried and not 0 < decided.mean() < 1:
            break
        held_out = _held_out(groups.count(data.is_favourable, decided, own_weights), rates, rows)
        in_errors = np.where(is_tuned, ratio(abs(held_out.gaps), held_out.errors), 0)
        tried.append((float(np.nansum(in_errors**2)), factors, held_out))
        is_noise = in_errors <= (1 if len(strengths) > 2 else 0)
        if (is_noise | (abs(held_out.gaps) <= CLOSED)).all():
            break

        # 2. How far is each group behind, in log odds? With two rates, both count alike.
        halfway = (held_out.overall + held_out.gaps / 2).clip(0.02, 0.98)
        shortfall = -held_out.gaps.sum(axis=0) / (halfway * (1 - halfway)).sum(axis=0)
        shortfall = np.where(is_tuned, shortfall, 0)

        # 3. Step that way. The gain is halved after an overshoot, and grows where a step has
        # closed less than half of a sure gap, as when the model can hardly tell the group apart.
        left = ratio(shortfall * np.sign(last_shortfall), abs(last_shortfall))
        gains *= np.select([left < -0.3, (left > 0.5) & (in_errors.max(axis=0) > 3)], [0.5, 1.6], 1)
        strengths = strengths + (gains * shortfall).clip(-2, 2)
        # A shift of all groups together would close no gap, and cost accuracy.
        strengths -= np.average(strengths, weights=shares)
        strengths = np.where(is_tuned, strengths.clip(-STRONGEST, STRONGEST), 0)
        last_shortfall = shortfall

    # The best round has the smallest gaps, each in its own standard errors (chi-square).
    _, factors, held_out = min(tried, key=lambda attempt: attempt[0])
    _warn_of_gaps_left(groups, held_out, is_tuned, metric)
    return factors


def tuned_for_the_sides(data: Dataset, learner: Learner, metric: str, seed: int) -> Scores:
    """Whatever groups the learner has."""
    return tuned(data, learner, metric, seed, by_side=True)


def _groups(data: Dataset, by: grouping.GroupNames | None, rate: Rate) -> Groups:
    """The cells of `by`, or else the two sides. A value whose cells are all small is one group."""
    starts = by.band_starts if by else {}
    columns = {n: grouping.values_of(data, n, starts[n]) for n in starts if n in data.frame}
    if not columns:
        return Groups(data.is_privileged.astype(np.intp), side_labels(data))
    cells, codes_by_cell = grouping.intersect(list(columns.values()))
    counted = rate.rests_on(data.is_favourable)
    is_small = _sizes(cells, counted) < FEWEST_ROWS
    names_by_column = [
        np.array([f"{name}={values.labels[code]}" for code in codes], dtype=object)
        for (name, values), codes in zip(columns.items(), codes_by_cell.T, strict=True)
    ]
    labels = np.array([", ".join(names) for names in zip(*names_by_column, strict=True)], object)
    for names in names_by_column:
        for name in np.unique(names):
            if is_small[names == name].all():
                labels[names == name] = name
                is_small[names == name] = False
    distinct, codes = np.unique(labels, return_inverse=True)
    return Groups(codes[cells.codes], tuple(distinct))


def _sizes(groups: Groups, counted: Any, weights: Scores | None = None) -> Any:
    amounts = counted if weights is None else np.where(counted, weights, 0)
    return np.bincount(groups.codes, amounts, len(groups.labels))


def _factors(data: Dataset, groups: Groups, strengths: Any, own_weights: Scores | None) -> Scores:
    """Each group keeps its total weight."""
    factors = np.exp(strengths[groups.codes] * np.where(data.is_favourable, 0.5, -0.5))
    weights = np.ones(len(data)) if own_weights is None else own_weights
    before, after = (_sizes(groups, True, own) for own in (weights, weights * factors))
    return np.asarray(factors * np.nan_to_num(ratio(before, after), nan=1)[groups.codes])


def _held_out(counts: Counts, rates: tuple[Rate, ...], rows: Any) -> HeldOut:
    overall = np.array([[rate.of(counts.sum(axis=0))] for rate in rates])
    gaps = np.nan_to_num([rate.of(counts) for rate in rates] - overall)
    return HeldOut(gaps, np.sqrt(overall * (1 - overall) / np.maximum(rows, 1)), overall)


def _warn_of_gaps_left(groups: Groups, held_out: HeldOut, is_tuned: Any, metric: str) -> None:
    sizes = abs(held_out.gaps)
    left = np.where(sizes > np.maximum(WORTH_SAYING, 2 * held_out.errors), sizes, 0).max(axis=0)
    if not left.any():
        return
    named = [
        f"{groups.labels[n]} ({100 * left[n]:.0f} points{'' if is_tuned[n] else ', too few rows'})"
        for n in np.argsort(-left)[: np.count_nonzero(left)]
    ]
    both = " One weight per group can't close both of its parts." if len(sizes) > 1 else ""
    warnings.warn(
        f"The weights leave a gap in {metric}.{both} Still apart from the overall rate: "
        f"{'; '.join(named)}.",
        GapLeftWarning,
        stacklevel=4,
    )
