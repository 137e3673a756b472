"""How candidates differ that were audited on the same splits and mutants."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from fairmut import intervals
from fairmut.auditing.judge.effects import ALPHA
from fairmut.auditing.judge.gaps import PairGaps
from fairmut.auditing.judge.judgement import Judgement
from fairmut.auditing.tally import REPEATS, Spread
from fairmut.intervals import Interval
from fairmut.metrics import METRICS, Metric

COLUMNS = ["candidate", "against", "score", "fault", "column", "rate", *Interval._fields]


def table(
    judgements: Mapping[str, Judgement], joint: Callable[[str, str, str], Spread | None]
) -> pd.DataFrame:
    """`Comparison.differences`. The pairs of candidates share the chance of an error evenly.

    On a fixed test set, `joint` counts its rows by what each of two candidates decided. It
    takes their names, and that of the metric.
    """
    pairs = list(combinations(judgements, 2))
    rows = []
    for against, candidate in pairs:
        both = judgements[candidate], judgements[against]
        for row in _between(*both, partial(joint, candidate, against), ALPHA / len(pairs)):
            rows.append({"candidate": candidate, "against": against, **row})
    return pd.DataFrame(rows, columns=COLUMNS)


def _between(
    first: Judgement, second: Judgement, joint: Callable[[str], Spread | None], alpha: float
) -> Iterator[dict[str, Any]]:
    for score, name in [("accuracy", "accuracy"), ("gap size", first.criteria.metric)]:
        found = _in_score(first.sides, second.sides, joint(name), name, alpha)
        yield {"score": score, **found.as_dict()}

    mutants = first.tally.mutants
    for place, mutant in enumerate(mutants):
        ours, theirs = _effects(first.sides, place), _effects(second.sides, place)
        repeats = min(len(ours), len(theirs))
        each = alpha / len(mutants) / len(first.sides.test.checkpoints)
        found = intervals.t_interval(ours[:repeats] - theirs[:repeats], alpha=each)
        yield {"score": "effect", **mutant.key, **found.as_dict()}


def _in_score(
    first: PairGaps, second: PairGaps, joint: Spread | None, name: str, alpha: float
) -> Interval:
    """The first's accuracy, or the size of its gap, minus the second's, on new rows."""
    metric = METRICS[name]
    both = (first, second)
    repeats = min(REPEATS, *(len(sides.counts.labelled.baseline) for sides in both))
    scores = [sides.score(0, name, alpha, repeats) for sides in both]

    # A gap's size is a plain multiple of the gap only if it is a difference whose sign is sure.
    is_gap = metric.fair is not None
    sign_is_unsure = any(score.low < 0 < score.high for score in scores)
    is_linear = not (metric.has_parts or metric.is_ratio)
    # The rows and the splits are paired by their recorded labels, and not by a sample of true ones.
    can_pair = is_linear and not (first.truth and metric.rests_on_labels)
    if joint and can_pair:
        return paired_by_row(metric, joint, scores, alpha)
    if first.test_share is None or not can_pair or (is_gap and sign_is_unsure):
        # As if they were independent. That is safe for models that mostly agree, but wide.
        sizes = [_size(metric, score) for score in scores] if is_gap else scores
        return intervals.combined(np.subtract, sizes)

    ours, theirs = (
        np.sign(score.estimate) * metric.of(sides.baseline(name)[0, :repeats])
        for sides, score in zip(both, scores, strict=True)
    )
    overlap = intervals.overlap(first.test_share)
    return intervals.t_interval(ours - theirs, alpha=alpha, overlap=overlap)


def paired_by_row(metric: Metric, joint: Spread, scores: list[Interval], alpha: float) -> Interval:
    """The difference of two scores' sizes on one test set, by the delta method.

    For accuracy, this is the interval that goes with McNemar's test: only the rows count on which
    the two models differ. Weights and clusters enter as in a sandwich estimate of the variance.
    """

    def both_scores(totals: Any) -> Any:
        counts = totals.reshape(*totals.shape[:-1], 2, 2, 2, 2)
        return np.array([metric.of(counts.sum(axis=-1)), metric.of(counts.sum(axis=-2))])

    # How each score moves with the weight in each of the 16 parts.
    estimates = both_scores(joint.totals)
    step = 1e-6 * joint.totals.sum()
    slopes = (both_scores(joint.totals + step * np.eye(16)) - estimates[:, None]) / step
    # Where the models differ on few rows or none, the variance would be too small. So each kind of
    # disagreement gets a fraction of a further row, much as in Agresti and Min's (2005) interval.
    z = special.ndtri(1 - alpha / 2)
    differ = np.tile([0, 1, 1, 0], 4)
    usual_weight = np.trace(joint.products) / joint.totals.sum()
    products = joint.products + np.diag(differ * z**2 / 8 * usual_weight**2)

    # A size is its score times its sign. Cover each pair of signs that the intervals allow.
    ends = []
    for signs in product(*({np.sign(own.low) or 1, np.sign(own.high) or 1} for own in scores)):
        contrast = np.multiply(signs, [1, -1])
        reach = z * np.sqrt(contrast @ slopes @ products @ (contrast @ slopes))
        ends += [contrast @ estimates - reach, contrast @ estimates + reach]
    return Interval(np.subtract(*abs(estimates)), np.min(ends), np.max(ends))


def _size(metric: Metric, gap: Interval) -> Interval:
    ends = metric.size(np.array([gap.low, gap.high]))
    least = 0.0 if gap.low <= metric.fair <= gap.high else ends.min()
    return Interval(metric.size(gap.estimate), least, ends.max())


def _effects(sides: PairGaps, place: int) -> Any:
    """A mutant's effect in each repeat. One that failed has none."""
    if place not in sides.counts.labelled.mutants:
        return np.array([])
    name = sides.criteria.metric
    (mutant,) = sides.of_mutant(place, name)
    return METRICS[name].of(mutant) - METRICS[name].of(sides.baseline(name)[0, : len(mutant)])
