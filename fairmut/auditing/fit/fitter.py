"""From the training rows of one split, mutated or not, to decisions on its test rows."""

from dataclasses import dataclass

from fairmut.data.dataset import Dataset
from fairmut.data.selection import Mask
from fairmut.learner import Learner
from fairmut.models import FittedModel
from fairmut.repair.registry import Repair


@dataclass
class Fitter:
    """Makes all fits of one split: mend the rows if asked to, train a copy of the model, decide."""

    learner: Learner
    train: Dataset
    test: Dataset
    repair: Repair | None = None

    def baseline(self, seed: int, *, as_given: bool) -> Mask:
        """Without a fault. With `as_given`, a `random_state` that the user has set is kept."""
        return self._decisions(self.train, self.test, seed, as_given=as_given)

    def mutant(self, train: Dataset, test: Dataset, seed: int) -> Mask:
        return self._decisions(train, test, seed, as_given=False)

    def _decisions(self, train: Dataset, test: Dataset, seed: int, *, as_given: bool) -> Mask:
        fitted = trained(self.learner, self.repair, train, seed, as_given=as_given)
        return self.learner.decide(fitted, test, seed)


def trained(
    learner: Learner, repair: Repair | None, train: Dataset, seed: int, *, as_given: bool
) -> FittedModel:
    """A copy of the model, trained on the rows as the repair leaves them."""
    mended, factors = repair(train, learner, seed) if repair else (train, None)
    return learner.fit(mended, seed, factors, as_given=as_given)
