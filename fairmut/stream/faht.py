"""FAHT (Zhang and Ntoutsi, 2019): river's Hoeffding tree under another split merit."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, TypeAlias

from river import tree
from river.tree.nodes.htc_nodes import LeafMajorityClass, LeafNaiveBayesAdaptive
from river.tree.split_criterion import InfoGainSplitCriterion
from river.tree.utils import BranchFactory

from fairmut.data.selection import Selection
from fairmut.errors import require_count
from fairmut.stream.base import BinaryLearner, chance_of
from fairmut.stream.intake import GroupTracker, Sample

Cells: TypeAlias = dict[tuple[int, bool], float]
"""Weights by group and label."""
UNPRIVILEGED, PRIVILEGED, UNKNOWN = range(3)


class FAHT(BinaryLearner):
    """The fairness-aware Hoeffding tree: it prefers splits that also lower the parity gap.

    A split's merit is information gain × fairness gain, or information gain alone if the fairness
    gain is 0. The fairness gain is the parity gap of the true labels in a leaf, minus the weighted
    mean of the gaps in its branches.

    Parameters
    ----------
    protected, privileged
        The protected feature, and its privileged value, list of values or `pandas.Interval`.
    favourable
        The favourable label.
    grace_period, delta, tau, nominal_attributes
        As in river's `HoeffdingTreeClassifier`.
    seed
        Taken for the sake of a common interface. The tree draws nothing at random.

    References
    ----------
    Zhang and Ntoutsi, "FAHT: An Adaptive Fairness-Aware Decision Tree Classifier", IJCAI 2019.

    Examples
    --------
    >>> from fairmut.stream import FAHT
    >>> model = FAHT(protected="sex", privileged="m", favourable="yes")
    >>> for age, label in [(20, "no"), (25, "no"), (50, "yes"), (60, "yes")]:
    ...     model.learn_one({"sex": "f", "age": age}, label)
    ...
    >>> model.predict_proba_one({"sex": "m", "age": 55}).keys() == {"no", "yes"}
    True
    """

    def __init__(
        self,
        *,
        protected: Hashable,
        privileged: Selection,
        favourable: Hashable = 1,
        grace_period: int = 200,
        delta: float = 1e-7,
        tau: float = 0.05,
        nominal_attributes: Iterable[Hashable] | None = None,
        seed: int | None = None,
    ) -> None:
        require_count("grace_period", grace_period, 1)
        super().__init__(nominal_attributes, favourable)
        self.protected, self.privileged, self.favourable = protected, privileged, favourable
        self.grace_period, self.delta, self.tau, self.seed = grace_period, delta, tau, seed
        self._tree = self._tree_type()(
            grace_period=grace_period,
            delta=delta,
            tau=tau,
            nominal_attributes=self.nominal_attributes,
        )
        self._tree.groups = GroupTracker(protected, privileged)

    @staticmethod
    def _tree_type() -> type["_FairTree"]:
        return _FairTree

    def _learn(self, x: Sample, y: bool, w: float) -> None:
        self._tree.groups.watch(x)
        # river breaks ties between features by their order, which must not be the caller's.
        self._tree.learn_one({name: x[name] for name in sorted(x, key=repr)}, y, w=w)

    def _chance(self, x: Sample) -> float:
        return chance_of(True, self._tree, x)

    @classmethod
    def _unit_test_params(cls) -> Iterator[dict[str, Any]]:
        yield {"protected": "is_popular", "privileged": 0}


class FairMerit(InfoGainSplitCriterion):
    """The FAHT paper's merit, over branches given as `Cells`."""

    def merit_of_split(self, pre_split_dist: object, post_split_dist: list[Cells]) -> float:
        whole: Counter[tuple[int, bool]] = Counter()
        for branch in post_split_dist:
            whole.update(branch)

        # 1. Information gain, as in any Hoeffding tree.
        gain = super().merit_of_split(_by_label(whole), list(map(_by_label, post_split_dist)))
        if gain == -math.inf:  # river's mark for a split with fewer than two real branches
            return -math.inf

        # 2. Fairness gain: the leaf's gap, minus the weighted mean gap of its branches.
        after = sum(sum(branch.values()) * _gap(branch) for branch in post_split_dist)
        fairness_gain = _gap(whole) - after / whole.total()

        # 3. Their product, unless the split leaves the gap as it is.
        return float(gain if abs(fairness_gain) < 1e-12 else gain * fairness_gain)


def _gap(cells: Any) -> float:
    return abs(_rate(cells, PRIVILEGED) - _rate(cells, UNPRIVILEGED))


def _rate(cells: Any, group: int) -> float:
    """A group's share of favourable labels; 0 if it is absent."""
    yes, no = cells.get((group, True), 0.0), cells.get((group, False), 0.0)
    return float(yes / (yes + no)) if yes else 0.0


def _by_label(cells: Any) -> dict[bool, float]:
    weights: dict[bool, float] = {}
    for (_, label), weight in cells.items():
        weights[label] = weights.get(label, 0.0) + weight
    return weights


class _FairLeaf(LeafNaiveBayesAdaptive):
    """Predicts as river's leaf does, and splits on a second summary by group and label."""

    def __init__(self, stats: dict[bool, float], depth: int, splitter: Any) -> None:
        super().__init__(stats, depth, splitter)
        self._cells = LeafMajorityClass({}, depth, splitter)

    def learn_one(self, x: Sample, y: bool, *, w: float = 1.0, tree: Any = None) -> None:
        super().learn_one(x, y, w=w, tree=tree)
        if self.is_active():
            group = tree.groups.of(x)
            self._cells.learn_one(x, (UNKNOWN if group is None else int(group), y), w=w, tree=tree)

    def best_split_suggestions(self, criterion: FairMerit, tree: Any) -> list[BranchFactory]:
        suggestions: list[BranchFactory] = self._cells.best_split_suggestions(criterion, tree)
        for suggestion in suggestions:
            suggestion.children_stats = list(map(_by_label, suggestion.children_stats or []))
        return suggestions


class _FairTree(tree.HoeffdingTreeClassifier):
    groups: GroupTracker
    leaf_type = _FairLeaf

    def _new_leaf(self, initial_stats: Any = None, parent: Any = None) -> _FairLeaf:
        depth = 0 if parent is None else parent.depth + 1
        return self.leaf_type(initial_stats or {}, depth, self.splitter)

    def _new_split_criterion(self) -> FairMerit:
        return FairMerit(self.min_branch_fraction)


class PortedFAHT(FAHT):
    """FAHT with the merit of the port that the CFSMOTE paper ran. It serves the study alone.

    The port adds the groups' favourable rates where it means to subtract them, and misjudges the
    branches. In effect a nominal feature scores its information gain, and a numeric one that gain
    times twice the lower of the leaf's two rates. No split is rewarded for fairness.
    """

    @staticmethod
    def _tree_type() -> type[_FairTree]:
        return _PortedTree


class _PlainMerit(InfoGainSplitCriterion):
    def merit_of_split(self, pre_split_dist: Any, post_split_dist: list[Cells]) -> float:
        branches = list(map(_by_label, post_split_dist))
        return float(super().merit_of_split(_by_label(pre_split_dist), branches))


class _PortedLeaf(_FairLeaf):
    def best_split_suggestions(self, criterion: Any, tree: Any) -> list[BranchFactory]:
        plain: Any = _PlainMerit(tree.min_branch_fraction)
        suggestions = super().best_split_suggestions(plain, tree)
        factor = 2 * min(_rate(self._cells.stats, group) for group in (PRIVILEGED, UNPRIVILEGED))
        for suggestion in suggestions:
            if suggestion.numerical_feature and factor:
                suggestion.merit *= factor
        return suggestions


class _PortedTree(_FairTree):
    leaf_type = _PortedLeaf
