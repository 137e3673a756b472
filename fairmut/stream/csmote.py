"""C-SMOTE (Bernardo et al., 2020)."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from river import base, tree

from fairmut.stream.intake import Sample
from fairmut.stream.oversampling import Oversampler, Reset


class CSMOTE(Oversampler):
    """Continuous SMOTE: oversamples the rarer class of a stream, with no regard to groups.

    Unlike in `CFSMOTE`, a seed is not its own neighbour, all samples tied with the k-th neighbour
    count, and distances are scaled by the ranges within the class. It keeps the same counts.

    Parameters
    ----------
    classifier
        The base learner. Give it a seed of its own if it takes one.
    k
        Neighbours of a seed.
    min_size
        Oversampling starts once each class stores more real samples than this.
    min_share
        The share, at most 0.5, that the rarer class is topped up to.
    max_window, reset, nominal_attributes, seed
        As for `CFSMOTE`.

    References
    ----------
    Bernardo et al., "C-SMOTE: Continuous Synthetic Minority Oversampling for Evolving Data
    Streams", IEEE International Conference on Big Data, 2020.

    Examples
    --------
    >>> from river import datasets, naive_bayes
    >>> from fairmut.stream import CSMOTE
    >>> model = CSMOTE(naive_bayes.GaussianNB(), seed=0)
    >>> for x, y in datasets.Phishing().take(300):
    ...     model.learn_one(x, y)
    ...
    >>> model.n_seen, model.n_synthesised > 0
    (300, True)
    """

    _groups = 2
    _classic = True

    def __init__(
        self,
        classifier: base.Classifier,
        *,
        k: int = 3,
        min_size: int = 10,
        min_share: float = 0.5,
        max_window: int | None = None,
        reset: Reset = "error",
        nominal_attributes: Iterable[Hashable] | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(
            classifier, k, min_size, min_share, max_window, reset, nominal_attributes, seed
        )

    def _learn(self, x: Sample, y: bool, w: float) -> None:
        # 1. Every real sample is learned, and stored in the window.
        self._pass_on(x, y, w)
        self.n_seen += 1
        self._window.append(x, y)

        # 2. Drift: if the share of a label has changed, forget the old samples.
        self._label_drift.update(y)
        self._trim(self._label_drift)

        # 3. Oversampling: top up the rarer class.
        for synthetic, label in self._synthetics():
            self._pass_on(synthetic, bool(label))

        # 4. Replace the base learner if its accuracy has drifted.
        self._watch_base_learner(x, y)

    @classmethod
    def _unit_test_params(cls) -> Iterator[dict[str, Any]]:
        yield {"classifier": tree.HoeffdingAdaptiveTreeClassifier(seed=0)}
