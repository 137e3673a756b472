"""Any classifier, with a moving threshold for each protected value."""

import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from river import base, linear_model

from fairmut.errors import InputError, require_choice
from fairmut.stream.base import Wrapper, require_classifier
from fairmut.stream.fairlogistic import STEP, followed, log_odds
from fairmut.stream.intake import MOST_VALUES, Sample

PATIENCE = 20
"""Until about this many of a group's samples have counted, its debt is mostly chance."""
URGENCY = 20.0
"""In log odds, how far a gap of 100 points moves a threshold, beside the step for each debt."""
FURTHEST = 8.0
"""In log odds, how far either part of a threshold may move. A debt beyond that is let off."""


@dataclass
class _Account:
    """One group's samples that count towards the gap, and how many of those were accepted."""

    seen: int = 0
    accepted: float = 0
    standing_offset: float = 0.0
    """Interest on the debt. It takes over what is lasting, so that the debt can end at 0."""

    @property
    def step(self) -> float:
        """Per acceptance owed. A small group has few chances to be paid, so it gets more."""
        return STEP + URGENCY / (self.seen + PATIENCE)


class GroupThresholds(Wrapper):
    """Holds a gap at 0 for every protected value, by a threshold of its own for each.

    A group is *owed* the acceptances that it lacks of the rate over all samples. Its threshold
    sinks with that debt, and rises when it is ahead. So the decision reads the group, and two
    people who differ in nothing else may be treated differently. That is unlawful in many uses.
    `FairLogistic` decides without the group.

    Parameters
    ----------
    classifier
        Any river classifier or pipeline that gives chances. It gets every feature, the protected
        one too, and is taught True for the favourable label.
    protected
        The protected feature. Each value is a group, and so are the samples that lack one. The 256
        groups that came last are remembered, so put a quantity into bands first.
    metric
        The gap to hold: `"eod"` for equal opportunity, `"spd"` for statistical parity.
    favourable
        The favourable label.
    nominal_attributes
        Features whose numbers are codes. Text is nominal anyway.

    Examples
    --------
    >>> from river import tree
    >>> from fairmut import datasets, stream
    >>> from fairmut.stream import GroupThresholds
    >>> trees = tree.HoeffdingTreeClassifier()
    >>> model = GroupThresholds(trees, protected="race", metric="spd", favourable=0)
    >>> bool(abs(stream.evaluate(model, datasets.load("compas")).scores["spd"]) < 0.01)
    True
    """

    _last: tuple[Sample, float] | None = None
    """The sample that was just predicted, and its log odds. Its label often comes next."""

    def __init__(
        self,
        classifier: base.Classifier,
        *,
        protected: Hashable,
        metric: Literal["eod", "spd"] = "eod",
        favourable: Hashable = 1,
        nominal_attributes: Iterable[Hashable] | None = None,
    ) -> None:
        require_classifier(classifier)
        require_choice("metric", metric, ["eod", "spd"])
        if type(classifier).predict_proba_one is base.Classifier.predict_proba_one:
            raise InputError(
                f"{type(classifier).__name__} gives no chances, so it has no threshold."
            )
        super().__init__(nominal_attributes, favourable)
        self.classifier, self.protected = classifier, protected
        self.metric, self.favourable = metric, favourable
        self._accounts: dict[Hashable, _Account] = {}
        self._everyone = _Account()
        self._seen = 0
        self._shares: tuple[float, Any] = 0.5, 0.5

    @property
    def _codes(self) -> list[Hashable]:
        return [*(self.nominal_attributes or ()), self.protected]

    def _chance(self, x: Sample) -> float:
        self._last = x, log_odds(self._ask(True, x))
        # The threshold lies at 0.5, where river's classifiers have it.
        return 1 / (1 + math.exp(-self._margin(self._last[1], x.get(self.protected))))

    def _margin(self, odds: float, group: Hashable) -> float:
        """How far these log odds lie above the group's threshold."""
        margin = odds - log_odds(self._shares[0])
        if account := self._accounts.get(group):
            margin += account.standing_offset + account.step * self._debt(account)
        return margin

    def _debt(self, account: _Account) -> float:
        return account.seen * self._everyone.accepted / self._everyone.seen - account.accepted

    def _learn(self, x: Sample, y: bool, w: float) -> None:
        # 1. Steer. The decision is made afresh, so a late label can't make the steering swing.
        last, self._last = self._last, None
        if y or self.metric == "spd":
            odds = last[1] if last and last[0] == x else log_odds(self._ask(True, x))
            group = x.get(self.protected)
            self._count(group, accepted=self._margin(odds, group) > 0)

        # 2. Learn.
        self._seen += 1
        self._shares = followed(*self._shares, y, self._seen)
        self._teach(x, y, w)

    def _count(self, group: Hashable, *, accepted: bool) -> None:
        account = self._accounts[group] = self._accounts.pop(group, _Account())
        if len(self._accounts) > MOST_VALUES:
            del self._accounts[next(iter(self._accounts))]
        for own in (account, self._everyone):
            own.seen += 1
            own.accepted += accepted
        debt = self._debt(account)
        account.accepted += debt - _within(debt, FURTHEST / STEP)
        interest = account.step * debt / (account.seen + PATIENCE)
        account.standing_offset = _within(account.standing_offset + interest, FURTHEST)

    def __getstate__(self) -> dict[str, Any]:
        return {key: own for key, own in vars(self).items() if key != "_last"}

    @classmethod
    def _unit_test_params(cls) -> Iterator[dict[str, Any]]:
        yield {"classifier": linear_model.LogisticRegression(), "protected": "is_popular"}


def _within(value: float, size: float) -> float:
    return max(-size, min(value, size))
