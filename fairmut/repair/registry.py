"""The repairs by name, each as one step between the training rows and the model."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from fairmut import metrics, models
from fairmut.data.dataset import Dataset
from fairmut.errors import InputError, listing, require_choice
from fairmut.guided.edits import Edits
from fairmut.guided.search import Search
from fairmut.learner import Learner
from fairmut.models import Scores
from fairmut.operators import Redistribute
from fairmut.repair import editing, group_weights, sampling
from fairmut.repair.relabelling import TrueLabels, relabelled

Mended: TypeAlias = tuple[Dataset, Scores | None]
"""The rows to train on, and any factors for their weights."""


@dataclass(frozen=True)
class Repair:
    name: str
    metric: str
    """The gap to close, for a method that aims at one."""
    function: Callable[..., Any] | None = None
    """The user's own."""
    known: TrueLabels | None = None
    """For `relabel`."""

    @property
    def needs_true_labels(self) -> bool:
        return self.name == RELABEL and self.function is None

    def __call__(self, train: Dataset, learner: Learner, seed: int) -> Mended:
        if self.needs_true_labels:
            if self.known is None:
                raise InputError(
                    "The repair relabel writes no table. Use it in an audit, with --rechecked and "
                    "--save-model."
                )
            return relabelled(train, learner, self.known, seed)
        if self.function is None:
            if self.name in COUNT_ROWS:
                train = _weights_as_rows(train, learner, seed)
            found = METHODS[self.name](train, learner, self.metric, seed)
        else:
            takes_seed = "seed" in inspect.signature(self.function).parameters
            own_copy = train.with_frame(train.frame.copy())
            found = self.function(own_copy, **({"seed": seed} if takes_seed else {}))
        if isinstance(found, Edits):
            return found.data, None
        if isinstance(found, Dataset):
            return found, None
        if np.shape(found) != (len(train),):
            raise InputError(
                f"A repair returns a Dataset or one weight per row, not {type(found).__name__}."
            )
        return train, np.asarray(found, dtype=float)


def _weights_as_rows(train: Dataset, learner: Learner, seed: int) -> Dataset:
    """The same data with even weights: a row of weight 2 is there twice."""
    weights = learner.training_weights(train)
    if weights is None:
        return train
    size = int(np.clip(round(weights.sum()), len(train), 3 * len(train)))
    frame = train.frame.take(models.resampled(weights, seed, size))
    frame[learner.weights] = weights.sum() * learner.weight_unit / size
    return train.with_frame(frame)


def _guided(train: Dataset, learner: Learner, metric: str, seed: int) -> Edits:
    hide = [name for name in learner.hide if name in train.frame]  # a fault may have lost one
    search = Search(train, metric=metric, kinds=["label"], hide=hide, seed=seed)
    return editing.closing(search, learner, seed)


METHODS: dict[str, Callable[[Dataset, Learner, str, int], Any]] = {
    "weights": group_weights.tuned_for_the_sides,
    "group_weights": group_weights.tuned,
    "reweigh": lambda train, learner, metric, seed: sampling.independence_factors(
        train, learner.weights_of(train)
    ),
    "guided": _guided,
    "fair_smote": lambda train, learner, metric, seed: sampling.fair_smote(train, seed=seed),
    "redistribute": lambda train, learner, metric, seed: Redistribute(rate=1.0)(train, seed=seed),
}
RELABEL = "relabel"
COUNT_ROWS = ("guided", "fair_smote", "redistribute")
"""The methods that know no weights."""
AIMED = ("weights", "group_weights", "guided")
"""The methods that work towards one gap. The others do the same whatever the metric is."""


def resolve(repair: Any, metric: str) -> Repair | None:
    """A ratio is mended through the parity gap, and equalized odds through the opportunity gap.

    `group_weights` alone aims at both parts of equalized odds.
    """
    if repair is None:
        return None
    aim = metrics.METRICS[metric].differences[0]
    repair = models.imported(repair, "repair")
    if callable(repair):
        return Repair(getattr(repair, "__name__", type(repair).__name__), aim, repair)
    require_choice("repair", repair, [*METHODS, RELABEL])
    if repair in AIMED and aim not in metrics.CLOSABLE:
        raise InputError(
            f"The repair {repair!r} can't aim at {metric}. Choose another repair, or one of the "
            f"metrics {listing(metrics.SELECTION_GAPS)}."
        )
    return Repair(repair, metric if repair == "group_weights" else aim)
