"""What the stream learners share: checked input in, the stream's own labels out."""

import inspect
import math
import warnings
from abc import abstractmethod
from collections.abc import Collection, Hashable, Iterable, Mapping
from numbers import Real
from typing import Any

from river import base, compose

from fairmut.errors import InputError, listing
from fairmut.stream.intake import Features, Labels, Sample

LESSONS = 1000


class BinaryLearner(base.Classifier):
    """A river classifier whose subclasses see clean samples and the labels False and True."""

    def __init__(
        self, nominal_attributes: Iterable[Hashable] | None, favourable: Hashable | None = None
    ) -> None:
        if isinstance(nominal_attributes, str):
            nominal_attributes = [nominal_attributes]
        self.nominal_attributes = None if nominal_attributes is None else list(nominal_attributes)
        self._features = Features()
        self._labels = Labels(favourable)

    def learn_one(self, x: Mapping[Hashable, Any], y: Hashable, w: float = 1.0) -> None:
        """Learn from one sample, of weight `w`. A refused one leaves the model as it was."""
        sample = self._features.clean(x)
        if w != 1 and not (isinstance(w, Real) and 0 <= float(w) < math.inf):
            raise InputError(f"The weight w must be a finite number of 0 or more, not {w!r}.")
        label = self._labels.code(y)
        self._features.note(sample, self._codes)
        if w:
            self._learn(sample, label, w)

    def predict_proba_one(self, x: Mapping[Hashable, Any], **kwargs: Any) -> dict[Any, float]:
        """The probability of each label. Before the first, no label is known but 0 and 1."""
        sample = self._features.clean(self._to_predict_from(x))
        return self._labels.probabilities(
            self._chance(sample) if len(self._labels.seen) == 2 else 0.5
        )

    def predict_one(self, x: Mapping[Hashable, Any], **kwargs: Any) -> Any:
        """The likelier label; None before the first one."""
        seen = self._labels.seen
        if not seen:
            return None
        sample = self._features.clean(self._to_predict_from(x))
        return (
            seen[bool(self._chance(sample) > 0.5)] if len(seen) == 2 else next(iter(seen.values()))
        )

    @property
    def _codes(self) -> Collection[Hashable]:
        """The features whose numbers are no quantities."""
        return self.nominal_attributes or ()

    def _to_predict_from(self, x: Mapping[Hashable, Any]) -> Mapping[Hashable, Any]:
        return x

    @abstractmethod
    def _learn(self, x: Sample, y: bool, w: float) -> None: ...

    @abstractmethod
    def _chance(self, x: Sample) -> float:
        """The probability of True."""


class Wrapper(BinaryLearner):
    """One that teaches a river `classifier`.

    river compiles a tree that declares no nominal feature, and that tree refuses text. So the first
    samples are kept. If text comes among them, a clone that is told of it learns them again.
    """

    classifier: Any
    _lessons: list[tuple[Sample, Any, dict[str, float]]] | None = None

    def __init__(
        self, nominal_attributes: Iterable[Hashable] | None, favourable: Hashable | None = None
    ) -> None:
        super().__init__(nominal_attributes, favourable)
        self._lessons = []

    def _ask(self, label: Hashable, x: Sample) -> float:
        try:
            return chance_of(label, self.classifier, x)
        except (TypeError, ValueError) as error:
            if len(known := self._features.known(x)) < len(x):
                return self._ask(label, known)
            if self._declare(x):
                return self._ask(label, x)
            blame_text(x, error)
            raise

    def _teach(self, x: Sample, y: Any, w: float = 1.0) -> None:
        weight = {} if w == 1 else weight_for(self.classifier, w)
        try:
            self.classifier.learn_one(x, y, **weight)
        except TypeError as error:
            if self._declare(x):
                return self._teach(x, y, w)
            blame_text(x, error)
            raise
        if self._lessons is not None:
            self._lessons.append((dict(x), y, weight))
            if len(self._lessons) > LESSONS or getattr(self.classifier, "nominal_attributes", True):
                self._lessons = None

    def _declare(self, x: Sample) -> bool:
        """Tell the classifier of this sample's text, if that can still be done."""
        text = text_features(x)
        if (
            not text
            or self._lessons is None
            or getattr(self.classifier, "nominal_attributes", True)
        ):
            return False
        nominal = list(dict.fromkeys([*self._codes, *text]))
        self.classifier = self.classifier.clone({"nominal_attributes": nominal})
        for earlier, label, weight in self._lessons:
            self.classifier.learn_one(earlier, label, **weight)
        return True


def chance_of(label: Hashable, classifier: base.Classifier, x: Sample) -> float:
    """A river classifier's probability of a label; even odds if it has no opinion."""
    try:
        probabilities: dict[Any, float] = classifier.predict_proba_one(x)
    except NotImplementedError:
        probabilities = {classifier.predict_one(x): 1.0}
    total = sum(probabilities.values())
    return float(probabilities.get(label, 0.0) / total) if total > 0 else 0.5


def weight_for(model: base.Classifier, w: float) -> dict[str, float]:
    """The keyword that gives a model a sample's weight. Warns if the model may not use it."""
    last = list(model.steps.values())[-1] if isinstance(model, compose.Pipeline) else model
    parameters = inspect.signature(last.learn_one).parameters
    if "w" not in parameters:
        message = (
            f"{type(last).__name__}.learn_one has no `w`, so it may ignore the samples' weights."
        )
        warnings.warn(message, stacklevel=1)
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    return {"w": w} if "w" in parameters or takes_any else {}


def text_features(x: Sample) -> list[Hashable]:
    return [name for name, value in x.items() if isinstance(value, str)]


def blame_text(x: Sample, error: Exception) -> None:
    """Raise a clearer error than the base learner's, if the sample holds text."""
    if text := text_features(x):
        raise InputError(
            f"The base learner fails on a sample with text in {listing(text)} ({error}). Name "
            "these features in the `nominal_attributes` of the base learner, or of the trees "
            "inside it. If it has no such argument, put an encoder before it in a pipeline."
        ) from error


def require_classifier(classifier: Any) -> None:
    is_instance = not isinstance(classifier, type)
    if not (
        is_instance and hasattr(classifier, "learn_one") and hasattr(classifier, "predict_one")
    ):
        raise InputError(f"classifier must be a river classifier, not {classifier!r}.")
