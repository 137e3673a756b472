"""A logistic regression whose threshold is steered until a gap is closed."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any, Literal

from river import base

from fairmut.data.selection import Selection
from fairmut.errors import InputError, require_choice, require_count
from fairmut.stream.bands import FIRST_VALUES
from fairmut.stream.base import (
    Wrapper,
    require_classifier,
)
from fairmut.stream.indicators import Indicators, Regression, Slots
from fairmut.stream.intake import GroupTracker, Sample

# One setting for all streams. The book's chapter on this learner says how it was chosen.
LABEL_RATE, GROUP_RATE = 0.1, 0.05
"""The regressions' learning rates. Noise in the guessed group is magnified by the multiplier."""
STEP = 0.1
"""How far the multiplier moves for each decision that one group is owed."""
GRACE = 100
"""Until about this many samples of the smaller group have come, a debt is mostly chance."""
LARGEST_MULTIPLIER = 20.0
"""Where no feature tells the groups apart, steering has no grip, and must not grow for ever."""
MEMORY = 2000
"""About how many samples the favourable share is taken over."""
RECENT, LEEWAY = 100, 2.75
"""That share is kept within so many standard errors of the one over about so many samples."""
LOG_ODDS_PER_BAND = (2, 0.5, 0.125)
"""The widths of the bands in which a classifier's log odds become features."""


class FairLogistic(Wrapper):
    """An online logistic regression that holds one gap at 0 without reading the group to decide.

    It estimates each sample's chance of the favourable label, and of being privileged. A sample
    that is likely in the group that is behind gets a lower threshold, and one that is likely in the
    other a higher. How much so is steered by the gap over all samples that it has learned from.
    That cumulative gap is the one that it holds: over a short stretch, the gap may be wider.

    Numbers may have any unit and origin. It adds up the effects of single features, and so misses
    one that depends on another, unless you give it a `classifier`. It steers by the labels that it
    is given, biased or not.

    Parameters
    ----------
    protected, privileged
        The protected feature, and its privileged value, list of values or `pandas.Interval`. The
        feature is needed in `learn_one` alone. A sample without it trains the chance of the label.
    favourable
        The favourable label.
    metric
        The gap to hold: `"eod"` for equal opportunity, `"spd"` for statistical parity.
    tolerance
        A gap of up to this size, in either direction, is left alone. A wider one is brought back
        to about this size.
    objective
        `"balanced_accuracy"`, which counts both labels alike, or `"accuracy"`.
    max_indicators
        How many categories and bands of numbers it keeps weights for, which bounds its memory. The
        one that was seen longest ago makes room for a new one.
    nominal_attributes
        Features whose numbers are codes. Text is nominal anyway.
    classifier
        Any river classifier, such as a small forest. It is trained beside the regression, without
        the protected feature, and its chance of the favourable label becomes one more feature. It
        is taught True for the favourable label, and needs its own `nominal_attributes`.

    References
    ----------
    The form of the threshold is that of the most accurate rule with a given gap: Menon and
    Williamson, "The Cost of Fairness in Binary Classification", FAT*, 2018.

    Examples
    --------
    >>> from fairmut import datasets, stream
    >>> from fairmut.stream import FairLogistic
    >>> model = FairLogistic(protected="sex", privileged="Male", favourable=">50K", metric="spd")
    >>> scores = stream.evaluate(model, datasets.load("adult").take(range(5000))).scores
    >>> bool(abs(scores["spd"]) < 0.02), float(scores["flip_rate"])
    (True, 0.0)
    """

    # A learner that release 0.2.0 pickled has none of these, and goes on as it did.
    classifier: base.Classifier | None = None
    _recent_share: float | None = None
    _mean_weight: float | None = None
    _first: list[tuple[Sample, bool, bool | None, float]] | None = None

    def __init__(
        self,
        *,
        protected: Hashable,
        privileged: Selection,
        favourable: Hashable = 1,
        metric: Literal["eod", "spd"] = "eod",
        tolerance: float = 0.0,
        objective: Literal["balanced_accuracy", "accuracy"] = "balanced_accuracy",
        max_indicators: int = 50_000,
        nominal_attributes: Iterable[Hashable] | None = None,
        classifier: base.Classifier | None = None,
    ) -> None:
        if classifier is not None:
            require_classifier(classifier)
        require_choice("metric", metric, ["eod", "spd"])
        require_choice("objective", objective, ["balanced_accuracy", "accuracy"])
        require_count("max_indicators", max_indicators, 1)
        if not (isinstance(tolerance, int | float) and 0 <= tolerance <= 1):
            raise InputError(f"tolerance is a gap from 0 to 1, such as 0.02, not {tolerance!r}.")
        super().__init__(nominal_attributes, favourable)
        self.protected, self.privileged, self.favourable = protected, privileged, favourable
        self.metric, self.tolerance, self.objective = metric, tolerance, objective
        self.max_indicators = max_indicators
        self.classifier = classifier

        self._sides = GroupTracker(protected, privileged)
        self._indicators = Indicators(self.nominal_attributes or (), max_indicators)
        self._label = Regression(LABEL_RATE)
        self._group_by_label = Regression(GROUP_RATE), Regression(GROUP_RATE)
        self._steering = _Steering(tolerance)
        self._seen = 0
        self._favourable_share = self._recent_share = 0.5
        self._first = []
        self._mean_weight = 0.0

    @property
    def multiplier(self) -> float:
        """How hard it steers. Above 0 it favours the unprivileged group, and below 0 the other."""
        return self._steering.multiplier

    def _to_predict_from(self, x: Mapping[Hashable, Any]) -> Sample:
        return {name: x[name] for name in x if name != self.protected}

    def _chance(self, x: Sample) -> float:
        slots = self._indicators.known(self._with_opinion(x))
        p = self._label.chance(slots)
        threshold = self._threshold(slots, p)
        # Scale the odds so that the threshold lies at 0.5, where river's classifiers have it.
        accept, refuse = p * (1 - threshold), (1 - p) * threshold
        return accept / (accept + refuse)

    def _with_opinion(self, x: Sample) -> Sample:
        """With the bands in which the classifier's log odds lie, as further categories."""
        if self.classifier is None:
            return x
        odds = log_odds(self._ask(True, x))
        return x | {("log odds", width): str(odds // width) for width in LOG_ODDS_PER_BAND}

    def _threshold(self, slots: Slots, p: float) -> float:
        """The chance of the favourable label above which this sample is accepted."""
        usual = self._favourable_share if self.objective == "balanced_accuracy" else 0.5
        if_unfavourable, if_favourable = self._group_by_label
        privileged = if_favourable.chance(slots)
        if self.metric == "spd":
            privileged = p * privileged + (1 - p) * if_unfavourable.chance(slots)
        # Above 0 if accepting this sample would probably move the gap the way that it should go.
        push = self.multiplier * (self._steering.privileged_share - privileged)
        # An acceptance counts for opportunity only if the label is favourable, which is why the
        # push there scales p, and for parity adds to it.
        threshold = usual * (1 - push) if self.metric == "spd" else usual / max(1 + push, 1e-12)
        return threshold if 1e-12 < threshold < 1 - 1e-12 else min(max(threshold, 1e-12), 1 - 1e-12)

    def _learn(self, x: Sample, y: bool, w: float) -> None:
        privileged = self._sides.watch(x)
        x.pop(self.protected, None)
        if self._mean_weight is not None:
            # Only the weights' proportions count. Tiny ones would else stop all learning.
            self._mean_weight += (w - self._mean_weight) / (self._seen + 1)
            w /= self._mean_weight

        # 1. Ask the classifier before it learns this label, as when it is asked in earnest.
        features = self._with_opinion(x)
        if self.classifier is not None:
            self._teach(dict(x), y, w)
        slots = self._slots_for(features)

        # 2. Steer. The decision is made afresh, so a late label can't make the steering swing.
        if privileged is not None and (y or self.metric == "spd"):
            p = self._label.chance(slots)
            self._steering.update(privileged, accepted=p > self._threshold(slots, p))

        # 3. Learn. Numbers get their bands only after the first samples, so those come again.
        self._regress(slots, y, privileged, w)
        self._indicators.note(x)
        if self._first is not None:
            self._first.append((features, y, privileged, w))
            if len(self._first) == FIRST_VALUES:
                for earlier, label, side, weight in self._first:
                    self._regress(self._slots_for(earlier), label, side, weight)
                self._first = None
        self._seen += 1
        shares = self._favourable_share, self._recent_share
        self._favourable_share, self._recent_share = followed(*shares, y, self._seen)

    def _slots_for(self, x: Sample) -> Slots:
        slots, new = self._indicators.claim(x)
        if new:
            for regression in (self._label, *self._group_by_label):
                regression.clear(new)
        return slots

    def _regress(self, slots: Slots, y: bool, privileged: bool | None, w: float) -> None:
        """Learn the chance of the label, and that of the group among samples with this label."""
        self._label.learn(slots, y, w)
        if privileged is not None and (y or self.metric == "spd"):
            self._group_by_label[y].learn(slots, privileged, w)

    @classmethod
    def _unit_test_params(cls) -> Iterator[dict[str, Any]]:
        yield {"protected": "is_popular", "privileged": 0}


def log_odds(chance: float) -> float:
    chance = min(max(chance, 0.001), 0.999)
    return math.log(chance / (1 - chance))


def followed(share: float, recent: Any, y: bool, seen: int) -> tuple[float, Any]:
    """The favourable share, which is the threshold for balanced accuracy, and that of late.

    A long memory keeps it steady. When the latest samples differ from it by more than chance, they
    pull it along.
    """
    share += (y - share) / min(seen + 1, MEMORY)
    if recent is not None:
        recent += (y - recent) / min(seen + 1, RECENT / 2)
        room = LEEWAY * math.sqrt(share * (1 - share) / RECENT)
        if abs(share - recent) > room:
            share = recent + math.copysign(room, share - recent)
    return share, recent


class _Steering:
    """Moves the multiplier with the *debt*: the decisions that the unprivileged group is owed.

    With groups of `u` and `p` samples, the debt is `-gap * size`, where `size = u * p / (u + p)`.
    These two are sums of products of distances from a mean, like a covariance and a variance, so
    they can be kept up one sample at a time (Welford's method).
    """

    def __init__(self, tolerance: float) -> None:
        self.multiplier, self.privileged_share = 0.0, 0.5
        self.debt = self.size = 0.0
        self._tolerance, self._seen, self._accepted_share = tolerance, 0, 0.0

    def update(self, privileged: bool, *, accepted: bool) -> None:
        self._seen += 1
        decision_offset = accepted - self._accepted_share
        group_offset = privileged - self.privileged_share
        self._accepted_share += decision_offset / self._seen
        self.privileged_share += group_offset / self._seen
        new_debt = decision_offset * (privileged - self.privileged_share)
        growth = group_offset * (privileged - self.privileged_share)
        self.size += growth

        # New debt alone would stop the gap from growing. Interest on the old debt also closes it.
        interest = self.debt * growth / (self.size + GRACE)
        moved = self.multiplier + STEP * (new_debt + interest)
        # The debt that a gap of the tolerated size would have run up is let off.
        let_off = math.copysign(min(abs(moved), STEP * self._tolerance * growth), moved)
        self.debt += new_debt - let_off / STEP
        self.multiplier = max(-LARGEST_MULTIPLIER, min(moved - let_off, LARGEST_MULTIPLIER))
