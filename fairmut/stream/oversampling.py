"""What C-SMOTE and CFSMOTE share: a base learner fed from a window, and reset on drift."""

import math
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np
from river import base, drift

from fairmut.errors import InputError, require_choice, require_count
from fairmut.stream.base import (
    Wrapper,
    require_classifier,
)
from fairmut.stream.intake import Sample
from fairmut.stream.window import Window

Reset: TypeAlias = Literal["error", "accuracy"] | None


class Oversampler(Wrapper):
    """A window of groups, each topped up with synthetic samples to a minimum share."""

    _groups: ClassVar[int]
    _classic: ClassVar[bool]

    def __init__(
        self,
        classifier: base.Classifier,
        k: int,
        min_size: int,
        min_share: float,
        max_window: int | None,
        reset: Reset,
        nominal_attributes: Iterable[Hashable] | None,
        seed: int | None,
        also_nominal: Iterable[Hashable] = (),
    ) -> None:
        require_classifier(classifier)
        require_count("k", k, 1)
        require_count("min_size", min_size, 1)
        if max_window is not None:
            require_count("max_window", max_window, self._groups * (min_size + 1))
        if not (isinstance(min_share, int | float) and 0 <= min_share <= 1 / self._groups):
            raise InputError(
                f"{self._groups} groups can't each reach a min_share of {min_share!r}. "
                f"Choose one from 0 to {1 / self._groups}."
            )
        require_choice("reset", reset, ["error", "accuracy", None])
        super().__init__(nominal_attributes)
        self.classifier, self.reset, self.seed = classifier, reset, seed
        self.k, self.min_size, self.min_share, self.max_window = k, min_size, min_share, max_window
        self.n_seen = self.n_synthesised = self.n_drifts = self.n_resets = 0

        declared = self.nominal_attributes or getattr(classifier, "nominal_attributes", None) or []
        self._nominal = [*declared, *also_nominal]
        self._window = Window(self._groups, self._nominal, classic=self._classic)
        self._label_drift, self._accuracy = drift.ADWIN(), drift.ADWIN()
        self._rng = np.random.default_rng(seed)

    @property
    def window_size(self) -> int:
        """How many real samples are stored."""
        return len(self._window)

    @property
    def _codes(self) -> list[Hashable]:
        return self._nominal

    def _chance(self, x: Sample) -> float:
        return self._ask(self._own_label(True), x)

    def _own_label(self, y: bool) -> Any:
        """A label as the base learner takes it: river's binary classifiers need booleans."""
        return self._labels.seen[y] if self.classifier._multiclass else y

    def _pass_on(self, x: Sample, y: bool, w: float = 1.0) -> None:
        self._teach(x, self._own_label(y), w)

    def _trim(self, *detectors: drift.ADWIN) -> None:
        """Cut the window back to what the detectors still vouch for, and to its cap."""
        if any(detector.drift_detected for detector in detectors):
            self.n_drifts += 1
            self._window.shrink(int(min(detector.width for detector in detectors)))
        if self.max_window:
            self._window.shrink(self.max_window)

    def _synthetics(self) -> Iterator[tuple[Sample, int]]:
        """Synthetic samples with their group, round by round until every group has its share."""
        pools = self._window.pools
        if min(map(len, pools)) <= self.min_size:
            return
        used: list[set[int]] = [set() for _ in pools]
        # Without a ceiling, groups held at exactly equal shares would push each other up for ever.
        ceiling = self.max_window or math.inf
        while True:
            due = min(self.min_share * sum(pool.size for pool in pools), ceiling)
            short = [group for group, pool in enumerate(pools) if pool.size < due]
            if not short:
                return
            for group in short:
                self.n_synthesised += 1
                seed = self._draw_unused(len(pools[group]), used[group])
                yield self._window.synthesise(group, seed, self.k, self._rng), group

    def _draw_unused(self, length: int, used: set[int]) -> int:
        if len(used) == length:
            used.clear()
        while (position := int(self._rng.random() * length)) in used:
            pass
        used.add(position)
        return position

    def _watch_base_learner(self, x: Sample, y: bool) -> None:
        if self.reset is None:
            return
        before = self._accuracy.estimation
        self._accuracy.update(int(self.classifier.predict_one(x) == self._own_label(y)))
        if self._accuracy.drift_detected:
            rising = "accuracy" if self._accuracy.estimation > before else "error"
            if rising == self.reset:
                self.classifier = self.classifier.clone()
                self._lessons = []
                self.n_resets += 1
            self._accuracy = drift.ADWIN()

    def _unit_test_skips(self) -> Any:
        """That check wants False and True before the first label, which may well be text."""
        return {*self.classifier._unit_test_skips(), "check_predict_proba_one_binary"}
