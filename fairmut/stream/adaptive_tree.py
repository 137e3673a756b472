"""river's Hoeffding adaptive tree, with leaves that work out each answer only once.

To learn a sample, river asks the sample's leaf for its prediction once for every branch on the way
there, and the tree has usually just been asked too. Each answer is a naive Bayes sum over all
features. The tree here gives the very same predictions.
"""

from typing import Any

from river import tree
from river.tree.nodes.hatc_nodes import AdaLeafClassifier

from fairmut.stream.intake import Sample


class AdaptiveTree(tree.HoeffdingAdaptiveTreeClassifier):
    """Its leaves keep the samples that they are asked about, so don't change one afterwards."""

    def _new_leaf(self, initial_stats: Any = None, parent: Any = None) -> AdaLeafClassifier:
        leaf = super()._new_leaf(initial_stats, parent)
        return _Leaf(leaf.stats, leaf.depth, leaf.splitter, leaf.drift_detector, leaf.rng)


class _Leaf(AdaLeafClassifier):
    _answers: tuple[tuple[Sample, Any], ...] = ()
    """The last two since the leaf changed: for a sample, and for its twin in the other group."""

    def prediction(self, x: Sample, *, tree: Any = None) -> Any:
        for sample, answer in self._answers:
            if sample == x:
                return answer
        answer = super().prediction(x, tree=tree)
        self._answers = (*self._answers[-1:], (x, answer))
        return answer

    def learn_one(self, *args: Any, **kwargs: Any) -> None:
        super().learn_one(*args, **kwargs)
        self._answers = ()

    def activate(self) -> None:
        super().activate()
        self._answers = ()

    def deactivate(self) -> None:
        super().deactivate()
        self._answers = ()
