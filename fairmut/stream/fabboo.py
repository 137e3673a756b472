"""FABBOO (Iosifidis, Zhang and Ntoutsi, 2021)."""

import bisect
from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from statistics import fmean
from typing import Any, Literal

from fairmut.data.selection import Selection
from fairmut.errors import InputError, require_choice, require_count
from fairmut.stream.adaptive_tree import AdaptiveTree
from fairmut.stream.base import BinaryLearner, chance_of
from fairmut.stream.intake import GroupTracker, Sample


class FABBOO(BinaryLearner):
    """Online boosting that weighs up the rarer class and lowers one group's decision threshold.

    The threshold of the unprivileged group follows the cumulative gap, and never exceeds 0.5: a gap
    in that group's favour is left alone. Probabilities are rescaled so that the threshold lies at
    0.5, which keeps `predict_one` and `predict_proba_one` in agreement.

    Parameters
    ----------
    protected, privileged
        The protected feature, and its privileged value, list of values or `pandas.Interval`.
    favourable
        The favourable label.
    metric
        The gap to close: `"spd"` for statistical parity, `"eod"` for equal opportunity.
    n_models
        Hoeffding adaptive trees in the ensemble.
    gamma
        The edge over chance that boosting assumes of each tree.
    decay
        How much of the class shares carries over from one sample to the next.
    buffer_size
        How many recent false negatives of the unprivileged group the threshold is chosen from.
        Those above the threshold count as a gap that is never made up. A short buffer, such as
        200, forgets them, and so closes the opportunity gap further.
    tolerance
        The gap below which the threshold stays where it is.
    nominal_attributes
        Features whose numbers are codes. Text is nominal anyway.
    seed
        Handed to the trees, which draw nothing at random without bootstrap sampling.

    References
    ----------
    Iosifidis, Zhang and Ntoutsi, "Online Fairness-Aware Learning with Imbalanced Data Streams",
    arXiv:2108.06231, 2021.

    Examples
    --------
    >>> from fairmut import datasets, stream
    >>> from fairmut.stream import FABBOO
    >>> model = FABBOO(protected="sex", privileged="male", favourable="good", n_models=2)
    >>> bool(abs(stream.evaluate(model, datasets.load("german")).scores["spd"]) < 0.03)
    True
    """

    def __init__(
        self,
        *,
        protected: Hashable,
        privileged: Selection,
        favourable: Hashable = 1,
        metric: Literal["spd", "eod"] = "spd",
        n_models: int = 10,
        gamma: float = 0.1,
        decay: float = 0.9,
        buffer_size: int = 2000,
        tolerance: float = 0.001,
        nominal_attributes: Iterable[Hashable] | None = None,
        seed: int | None = None,
    ) -> None:
        require_choice("metric", metric, ["spd", "eod"])
        require_count("n_models", n_models, 1)
        require_count("buffer_size", buffer_size, 1)
        for name, value in {"gamma": gamma, "decay": decay, "tolerance": tolerance}.items():
            if not 0 <= value < 1:
                raise InputError(f"{name} must be at least 0 and below 1, not {value!r}.")
        super().__init__(nominal_attributes, favourable)
        self.protected, self.privileged, self.favourable = protected, privileged, favourable
        self.metric, self.n_models, self.gamma, self.decay = metric, n_models, gamma, decay
        self.buffer_size, self.tolerance, self.seed = buffer_size, tolerance, seed

        self._trees = [
            AdaptiveTree(
                bootstrap_sampling=False, nominal_attributes=self.nominal_attributes, seed=seed
            )
            for _ in range(n_models)
        ]
        self._sides = GroupTracker(protected, privileged)
        self._boundary = _Boundary(metric, buffer_size, tolerance)
        self._shares = [0.0, 0.0]

    @property
    def threshold(self) -> float:
        """The ensemble's probability above which an unprivileged sample is accepted."""
        return self._boundary.threshold

    def _chance(self, x: Sample) -> float:
        p = fmean(chance_of(True, member, x) for member in self._trees)
        cut = self.threshold if self._sides.of(x) is False else 0.5
        # Stretch the probabilities on either side of the cut, so that it lies at 0.5.
        if p > cut:
            return max(0.5 + 0.5 * (p - cut) / (1 - cut), 0.5 + 1e-12)
        return 0.5 * p / cut if p else 0.0

    def _learn(self, x: Sample, y: bool, w: float) -> None:
        votes = [chance_of(True, member, x) for member in self._trees]

        # 1. Fairness: move the unprivileged group's threshold by the gap so far.
        if (privileged := self._sides.watch(x)) is not None:
            self._boundary.update(privileged, y, fmean(votes))

        # 2. Imbalance: follow the recent share of each class.
        shares = [
            self.decay * share + (1 - self.decay) * (y == label)
            for label, share in enumerate(self._shares)
        ]
        self._shares = [share / (sum(shares) + 0.1) for share in shares]
        imbalance = self._shares[False] - self._shares[True]

        # 3. Boosting: a tree gets more weight the worse those before it did on this sample, and
        # more again if the sample's class is the rarer one.
        lead, weight = 0.0, 1.0
        for member, vote in zip(self._trees, votes, strict=True):
            lead += (1 if (vote > 0.5) == y else -1) - self.gamma / (2 + self.gamma)
            member.learn_one(x, y, w=w * weight)
            weight = min(1.0, (1 - self.gamma) ** (lead / 2))
            weight /= 1 - imbalance if y else 1 + imbalance

    @classmethod
    def _unit_test_params(cls) -> Iterator[dict[str, Any]]:
        yield {"protected": "is_popular", "privileged": 0, "n_models": 2}


class _Boundary:
    """The unprivileged group's threshold: low enough to have let in as many as the gap is short."""

    def __init__(self, metric: str, buffer_size: int, tolerance: float) -> None:
        self.threshold = 0.5
        self._parity, self._tolerance = metric == "spd", tolerance
        self._seen, self._accepted = [0, 0], [0, 0]
        self._misses: deque[float] = deque(maxlen=buffer_size)
        self._ascending: list[float] = []

    def update(self, privileged: bool, y: bool, p: float) -> None:
        accepted = p > (0.5 if privileged else self.threshold)
        if self._parity or y:
            self._seen[privileged] += 1
            self._accepted[privileged] += accepted
        if y and not privileged and not accepted:
            self._remember_miss(p)
        if all(self._seen):
            self._move()

    def _remember_miss(self, p: float) -> None:
        if len(self._misses) == self._misses.maxlen:
            del self._ascending[bisect.bisect_left(self._ascending, self._misses[0])]
        self._misses.append(p)
        bisect.insort(self._ascending, p)

    def _move(self) -> None:
        accepted, accepted_privileged = self._accepted
        seen, seen_privileged = self._seen
        smoothing = int(self._parity)  # the authors smooth the parity rates alone
        gap = accepted_privileged / (seen_privileged + smoothing) - accepted / (seen + smoothing)
        if abs(gap) < self._tolerance:
            return
        # How many more of the unprivileged it would have taken to match the privileged rate.
        owed = int(seen * accepted_privileged / seen_privileged - accepted)
        if owed < 0:
            self.threshold = (self.threshold + 0.5) / 2
        elif self._ascending:
            self.threshold = self._ascending[max(len(self._ascending) - 1 - owed, 0)]
