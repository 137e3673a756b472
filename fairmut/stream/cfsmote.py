"""CFSMOTE (Lammers, Vaquet and Hammer, 2025)."""

import random
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, Literal

from river import base, drift, tree

from fairmut.data.selection import Selection
from fairmut.errors import InputError, require_count
from fairmut.stream.intake import GroupTracker, Sample
from fairmut.stream.oversampling import Oversampler, Reset

# (privileged, label), in the order that a round of oversampling serves them.
GROUPS = [(False, True), (True, True), (False, False), (True, False)]


class CFSMOTE(Oversampler):
    """Continuous Fair SMOTE: balances label × group in a stream, for any river classifier.

    Recent samples are kept in a window of four groups. A group below `min_share` is topped up with
    synthetic samples, and a sample reaches the classifier only if a tester predicts the same for it
    in either group. A sample without a protected value is learned, but neither tested nor stored.

    Parameters
    ----------
    classifier
        The base learner. Give it a seed of its own if it takes one.
    protected, privileged
        The protected feature, and its privileged value, list of values or `pandas.Interval`.
    k
        Neighbours of a seed, itself included.
    min_size
        Oversampling starts once each group stores more real samples than this.
    min_share
        The share, at most 0.25, that each group is topped up to.
    max_window
        A cap on the stored samples, which bounds memory and time per sample.
    reset
        Replace the base learner when its `"error"` rises, as the paper says; when its `"accuracy"`
        rises, as the authors' code does (`Ka-La/cfsmote`, commit 8a3f2e3); or, with None, never.
    tester
        The classifier for situation testing: `"hat"` for a Hoeffding adaptive tree, or None to let
        every sample pass.
    warm_up
        The real sample at which situation testing starts.
    nominal_attributes
        Features whose numbers are codes; by default those that the classifier declares. Text and
        booleans are nominal anyway.
    seed
        For the oversampling and the default tester.

    Attributes
    ----------
    n_seen, n_synthesised
        Real samples met, and synthetic ones made.
    n_rejected
        Samples of either kind that failed the situation test.
    n_drifts, n_resets
        How often the window was cut back, and the base learner replaced.

    References
    ----------
    Lammers, Vaquet and Hammer, "Continuous Fair SMOTE: Fairness-Aware Stream Learning from
    Imbalanced Data", arXiv:2505.13116, 2025.

    Examples
    --------
    >>> from river import tree
    >>> from fairmut import datasets, stream
    >>> from fairmut.stream import CFSMOTE
    >>> model = CFSMOTE(tree.HoeffdingTreeClassifier(), protected="sex", privileged="male", seed=0)
    >>> result = stream.evaluate(model, datasets.load("german"))
    >>> model.n_seen, model.n_synthesised > 500
    (1000, True)
    """

    _groups = len(GROUPS)
    _classic = False

    def __init__(
        self,
        classifier: base.Classifier,
        *,
        protected: Hashable,
        privileged: Selection,
        k: int = 3,
        min_size: int = 10,
        min_share: float = 0.245,
        max_window: int | None = None,
        reset: Reset = "error",
        tester: base.Classifier | Literal["hat"] | None = "hat",
        warm_up: int = 500,
        nominal_attributes: Iterable[Hashable] | None = None,
        seed: int | None = None,
    ) -> None:
        require_count("warm_up", warm_up, 0)
        if not (tester is None or tester == "hat" or hasattr(tester, "learn_one")):
            raise InputError(f"tester must be a river classifier, 'hat' or None, not {tester!r}.")
        # The protected feature is never interpolated, or a synthetic could leave its group.
        settings = (k, min_size, min_share, max_window, reset, nominal_attributes, seed)
        super().__init__(classifier, *settings, also_nominal=[protected])
        self.protected, self.privileged = protected, privileged
        self.tester, self.warm_up = tester, warm_up
        self.n_rejected = 0

        self._tester = (
            tree.HoeffdingAdaptiveTreeClassifier(nominal_attributes=self._nominal, seed=seed)
            if isinstance(tester, str)
            else tester
        )
        self._sides = GroupTracker(protected, privileged)
        self._twins = random.Random(int(self._rng.integers(2**32)))
        self._group_drift = drift.ADWIN()

    def _learn(self, x: Sample, y: bool, w: float) -> None:
        """The method of the paper's section 4, for one real sample."""
        self.n_seen += 1
        self._sides.note([x.get(self.protected)])
        privileged = self._sides.watch(x)

        # 1. The tester learns from every real sample, and from no synthetic one.
        if self._tester is not None:
            self._tester.learn_one(x, y)

        # 2. Situation testing: only a sample that passes is learned, and stored in the window.
        if self._learn_if_fair(x, y, w) and privileged is not None:
            self._window.append(x, GROUPS.index((privileged, y)))

        # 3. Drift: if the share of a label or of a group has changed, forget the old samples.
        if privileged is not None:
            self._label_drift.update(y)
            self._group_drift.update(not privileged)
            self._trim(self._label_drift, self._group_drift)

        # 4. Oversampling: top up each group. A synthetic sample must pass the same test.
        for synthetic, group in self._synthetics():
            _, label = GROUPS[group]
            self._learn_if_fair(synthetic, label)

        # 5. Replace the base learner if its accuracy has drifted.
        self._watch_base_learner(x, y)

    def _learn_if_fair(self, x: Sample, y: bool, w: float = 1.0) -> bool:
        """The situation test: train the base learner unless the group decides the prediction."""
        if self._tester is not None and self.n_seen >= self.warm_up:
            twin = self._sides.twin(x, self._twins)
            if twin and self._tester.predict_one(x) != self._tester.predict_one(twin):
                self.n_rejected += 1
                return False
        self._pass_on(x, y, w)
        return True

    @classmethod
    def _unit_test_params(cls) -> Iterator[dict[str, Any]]:
        base_learner = tree.HoeffdingAdaptiveTreeClassifier(seed=0)
        yield {"classifier": base_learner, "protected": "is_popular", "privileged": 0}
