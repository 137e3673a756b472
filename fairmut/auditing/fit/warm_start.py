"""The fits of the named logistic regression, with all that they have in common done once."""

from collections.abc import Collection, Hashable

from fairmut.auditing.fit.fitter import Fitter
from fairmut.auditing.fit.logistic import WIDEST, Encoded, Optimum
from fairmut.data.dataset import Dataset, is_numeric
from fairmut.data.encoding import Column, TableEncoder, read_column
from fairmut.data.selection import Mask
from fairmut.learner import Learner
from fairmut.models import Scores


def pays_off(data: Dataset, hidden: Collection[Hashable]) -> bool:
    """Whether the table is narrow enough, once it is encoded."""
    most = TableEncoder().most_categories
    seen = data.features.drop(columns=list(hidden))
    widths = (2 if is_numeric(c) else min(c.nunique(), most) + 2 for _, c in seen.items())
    return sum(widths) <= WIDEST


class WarmStart(Fitter):
    """Each mutant's fit starts from the baseline's optimum."""

    def __init__(
        self, learner: Learner, train: Dataset, test: Dataset, *, near: Optimum | None
    ) -> None:
        super().__init__(learner, train, test)
        self._test_columns = self._read(test)
        self._encoded = Encoded.of(self._read(train))
        self._test_matrix = self._encoded.encoder.transform(self._test_columns)
        solve = Optimum.from_scratch if near is None else near.refitted
        self.optimum = solve(self._encoded, train.is_favourable, learner.training_weights(train))

    def baseline(self, seed: int, *, as_given: bool) -> Mask:
        return self._accepted(self.optimum.chances(self._test_matrix), self.test, seed)

    def mutant(self, train: Dataset, test: Dataset, seed: int) -> Mask:
        encoded, test_matrix = self._encoded, self._test_matrix
        if not (test is self.test and train.features.equals(self.train.features)):
            encoded = Encoded.of(self._read(train))
            columns = self._test_columns if test is self.test else self._read(test)
            test_matrix = encoded.encoder.transform(columns)
        weights = self.learner.training_weights(train)
        optimum = self.optimum.refitted(encoded, train.is_favourable, weights)
        return self._accepted(optimum.chances(test_matrix), test, seed)

    def _accepted(self, chances: Scores, test: Dataset, seed: int) -> Mask:
        return self.learner.rule.accepted(chances, self.learner.weights_of(test), seed)

    def _read(self, data: Dataset) -> dict[Hashable, Column]:
        unseen = {data.target, *self.learner.hide}
        return {name: read_column(data.frame[name]) for name in data.frame if name not in unseen}
