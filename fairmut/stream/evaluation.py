"""Test-then-train evaluation."""

import random
from collections import deque
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas as pd
from river import base

from fairmut import metrics
from fairmut.data.dataset import Dataset
from fairmut.data.selection import Selection, require_present
from fairmut.errors import InputError, require_choice, require_count
from fairmut.operators import Operator
from fairmut.stream import sources
from fairmut.stream.base import weight_for
from fairmut.stream.intake import MOST_VALUES, GroupTracker, is_missing, is_one_value
from fairmut.stream.pooling import CountsByValue, warn_of_hidden_gaps
from fairmut.stream.scores import Fairness, FlipRate

COUNTS = [*metrics.COUNTS, "flips", "pairs"]
Extras: TypeAlias = dict[str, Any]
"""What a stream may give as the third item of a sample: keywords for the model."""


@dataclass(frozen=True)
class Evaluation:
    """How a learner fared on a stream.

    Parameters
    ----------
    counts
        Cumulative counts at each checkpoint, indexed by the number of samples so far.
    by_value
        The final counts `tn`, `fp`, `fn` and `tp` of each protected value, unless there are many.

    Examples
    --------
    >>> from river import tree
    >>> from fairmut import datasets
    >>> from fairmut.stream import evaluate
    >>> model = tree.HoeffdingAdaptiveTreeClassifier(seed=0)
    >>> result = evaluate(model, datasets.load("german"), every=250)
    >>> len(result.curve), bool(result.scores["accuracy"] > 0.6)
    (4, True)
    """

    counts: pd.DataFrame
    by_value: pd.DataFrame | None = None

    @property
    def scores(self) -> pd.Series:
        """The final values of `metrics.score`, and the `flip_rate`."""
        return self.curve.iloc[-1].rename(None)

    @property
    def curve(self) -> pd.DataFrame:
        """The cumulative scores at each checkpoint."""
        return _scores(self.counts)

    def rolling(self, checkpoints: int) -> pd.DataFrame:
        """Score the recent past at each checkpoint.

        Parameters
        ----------
        checkpoints
            How many checkpoints to look back.

        Returns
        -------
        pandas.DataFrame
            As `curve`, but over the samples of that span alone.
        """
        require_count("checkpoints", checkpoints, 1)
        return _scores(self.counts - self.counts.shift(checkpoints, fill_value=0))


def evaluate(
    model: base.Classifier,
    stream: Dataset | Iterable[Any],
    *,
    protected: Hashable | None = None,
    privileged: Selection | None = None,
    favourable: Selection | None = None,
    delay: int = 0,
    every: int = 1000,
    operator: Operator | None = None,
    schedule: sources.Schedule | None = None,
    seed: int = 0,
) -> Evaluation:
    """Predict each sample, and its twin in the other group; score; then learn from it.

    Parameters
    ----------
    model
        Any river classifier. It is trained in place.
    stream
        A `Dataset`, taken in its order, or any iterable of `(x, y)`. As in river's own evaluation,
        a third item holds keywords for the model. Its `w` weighs the learning, and not the scores.
    protected, privileged, favourable
        The roles, for a stream that is no `Dataset`. The favourable label is 1 by default.
    delay
        How many further samples are predicted before a label arrives. Labels still on their way at
        the end are scored and learned too.
    every
        Samples between two checkpoints of the curve.
    operator, schedule
        Mutate a `Dataset` on the fly: the model learns from mutated samples and is scored on the
        true ones. The schedule is `Abrupt`, `Gradual` or `Recurring`; by default, always.
    seed
        For the mutation, and for the twin's value in a group with several.

    Returns
    -------
    Evaluation
        The scores at the end, and along the way. If a side pools several protected values, and its
        gap hides a far wider one of one value, you get a warning.

    Examples
    --------
    >>> from river import tree
    >>> from fairmut import datasets
    >>> from fairmut.stream import evaluate
    >>> model = tree.HoeffdingAdaptiveTreeClassifier(seed=0)
    >>> result = evaluate(model, datasets.load("german"), every=400)
    >>> result.curve.index.tolist()
    [400, 800, 1000]
    """
    require_count("delay", delay, 0)
    require_count("every", every, 1)
    if schedule and not operator:
        raise InputError("A schedule needs an operator to apply.")
    if isinstance(stream, Dataset):
        stream = sources.as_learners_get_it(stream)
        protected = stream.protected if protected is None else protected
        require_choice("protected feature", protected, stream.features.columns)
        scorer = _Scorer(
            protected,
            stream.privileged if privileged is None else privileged,
            stream.favourable if favourable is None else favourable,
        )
        scorer.groups.note(stream.frame[protected].drop_duplicates())
        mutated = sources.training_samples(stream, operator, schedule, seed) if operator else None
        stream = sources.samples(stream)
    elif protected is None or privileged is None:
        raise InputError("Pass protected= and privileged=, or a Dataset, which knows its roles.")
    elif operator:
        raise InputError("An operator needs a Dataset. Collect the stream's rows in one.")
    else:
        scorer = _Scorer(protected, privileged, 1 if favourable is None else favourable)
        mutated = None

    rng, checkpoints, seen = random.Random(seed), {}, 0
    pending: deque[tuple[list[sources.Labelled], Extras]] = deque()  # their labels are on the way
    for seen, (x, y, *third) in enumerate(stream, start=1):
        extras = dict(third[0] or {}) if third else {}
        scorer.test(model, x, y, rng, {name: v for name, v in extras.items() if name != "w"})
        if seen % every == 0:
            checkpoints[seen] = scorer.counts()
        samples = next(mutated) if mutated else [(dict(x), y)]  # the caller may reuse its x
        pending.append((samples, extras))
        if len(pending) > delay:
            _learn(model, *pending.popleft())
    for samples, extras in pending:
        _learn(model, samples, extras)
    scorer.check_roles()
    checkpoints[seen] = scorer.counts()
    counts = pd.DataFrame.from_dict(checkpoints, orient="index", columns=COUNTS)
    by_value = scorer.values.table()
    if by_value is not None:
        warn_of_hidden_gaps(by_value, protected, scorer.groups)
    return Evaluation(counts.astype(int).rename_axis("samples"), by_value)


def _learn(model: base.Classifier, samples: list[Any], extras: Extras) -> None:
    if (w := extras.pop("w", None)) is not None:
        extras |= weight_for(model, w)
    for x, y in samples:
        if not is_missing(y):
            model.learn_one(x, y, **extras)


def _scores(counts: pd.DataFrame) -> pd.DataFrame:
    return metrics.from_counts(counts).assign(flip_rate=counts["flips"] / counts["pairs"])


class _Scorer:
    """The counts of the test half of test-then-train."""

    def __init__(self, protected: Hashable, privileged: Selection, favourable: Selection) -> None:
        self.groups = GroupTracker(protected, privileged)
        self._protected = protected
        self._fairness = Fairness(favourable=favourable, privileged=privileged)
        self._flips = FlipRate()
        self.values = CountsByValue(favourable)
        self._labels: set[Hashable] = set()

    def test(
        self, model: base.Classifier, x: Any, y: Hashable, rng: random.Random, extras: Extras
    ) -> None:
        value = x.get(self._protected)
        self.groups.note([value])
        self.groups.watch(x)
        predicted = model.predict_one(x, **extras)
        if not (is_one_value(y) and is_one_value(predicted)):
            raise InputError(
                f"A label and a prediction are one value each, not {y!r} and {predicted!r}. Of an "
                "active learner, evaluate the classifier inside it."
            )
        if len(self._labels) < MOST_VALUES:
            self._labels.add(y)
        self._fairness.update(y, predicted, value)
        self.values.update(y, predicted, value)
        if twin := self.groups.twin(x, rng):
            self._flips.update(predicted, model.predict_one(twin, **extras))

    def counts(self) -> list[float]:
        return [*self._fairness.counts.values(), self._flips.flips, self._flips.pairs]

    def check_roles(self) -> None:
        """Refuse scores that a misspelt role has made meaningless."""
        if not self._labels:
            raise InputError("The stream is empty. If it is a generator, it may be used up.")
        labels = pd.Series(list(self._labels), dtype=object)
        if labels.nunique() > 1:
            require_present("favourable", self._fairness.favourable, labels, "the stream's labels")
        if not self.groups.any_noted:
            raise InputError(f"No sample has the protected feature {self._protected!r}.")
        self.groups.warn_of_absence()
