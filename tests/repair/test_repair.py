import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from support import people

from fairmut import audit, metrics, repair
from fairmut.auditing import stages
from fairmut.data.encoding import TableEncoder
from fairmut.learner import Learner
from fairmut.repair import registry, sampling
from fairmut.repair.folds import GapLeftWarning

NEW_ROWS = people(20_000, seed=1)


def gap(model, train, metric, weights=None):
    fitted = Learner.of(model).with_weights_tried(train, 0).fit(train, 0, weights)
    return metrics.METRICS[metric].of(fitted.confusion(NEW_ROWS))


@pytest.mark.parametrize(
    ("model", "metric"),
    [
        ("logistic", "spd"),
        ("logistic", "eod"),
        ("logistic", "fpr_difference"),
        (make_pipeline(TableEncoder(), GaussianNB()), "spd"),
        (make_pipeline(TableEncoder(), KNeighborsClassifier(25, algorithm="brute")), "spd"),
    ],
)
def test_tuned_weights_close_the_gap_on_new_rows(model, metric):
    train = people(4000)
    weights = repair.weights(train, model, metric=metric)
    assert weights.index.equals(train.frame.index)
    assert weights.mean() == pytest.approx(1)
    after = gap(model, train, metric, weights.to_numpy())
    assert abs(after) < 0.04 < abs(gap(model, train, metric)) / 2


@pytest.mark.filterwarnings("ignore::fairmut.repair.folds.GapLeftWarning")
@pytest.mark.parametrize("by", [[], ["sex"]])
def test_weights_are_tuned_on_rows_that_the_model_has_not_memorised(by):
    """On its own training rows, this model repeats the labels whatever their weights."""

    class Memoriser(LogisticRegression):
        def fit(self, X, y, sample_weight=None):
            self.known_ = dict(zip(map(tuple, X), y, strict=True))
            return super().fit(X, y, sample_weight)

        def predict(self, X):
            guesses = zip(map(tuple, X), super().predict(X), strict=True)
            return np.array([self.known_.get(row, guess) for row, guess in guesses])

    model, train = make_pipeline(TableEncoder(), Memoriser()), people(3000)
    weights = repair.weights(train, model, by=by).to_numpy()
    assert abs(gap(model, train, "spd", weights)) < 0.04


def test_weights_say_when_they_are_not_enough():
    data = people(2000)
    skill = data.frame["skill"] + data.is_privileged
    data = data.with_frame(data.frame[["sex", "hired"]].assign(skill=skill))
    with pytest.warns(GapLeftWarning, match="leave a gap in spd"):
        repair.weights(data, hide=["sex"])


def test_massaging_evens_the_labels_out_with_borderline_swaps():
    data = people(2000)
    mended = sampling.massage(data)
    shares = mended.frame["hired"].eq("yes").groupby(mended.frame["sex"]).mean()
    assert shares["f"] == pytest.approx(shares["m"], abs=0.002)
    assert mended.is_favourable.sum() == data.is_favourable.sum()
    promoted, left = (~data.is_favourable & (mended.is_favourable == now) for now in (True, False))
    skill = data.frame["skill"]
    assert skill[promoted].mean() > skill[left & ~data.is_privileged].quantile(0.8)


def test_a_repair_comes_after_the_fault_and_sees_no_test_row():
    data, seen = people(1000), []

    def spy(train):
        seen.append((len(train), (train.is_favourable & ~train.is_privileged).sum()))
        return np.ones(len(train))

    audit(data, faults="label_bias", rates=[1], repair=spy)
    assert max(rows for rows, _ in seen) == 700
    assert seen[-1][1] == 0 < seen[0][1]


def test_a_mended_pipeline_withstands_the_bias_that_breaks_the_plain_one():
    options = dict(data=people(2000), faults="label_bias", rates=[0.2], margin=0.05)
    plain, mended = audit(**options), audit(**options, repair="reweigh")
    assert [r.table.at[0, "verdict"] for r in (plain, mended)] == ["fragile", "robust"]


@pytest.mark.parametrize("method", registry.METHODS)
def test_every_named_repair_changes_what_the_model_learns(method, monkeypatch):
    monkeypatch.setattr(stages, "REPEATS", 2)
    plain, mended = (audit(people(), faults=[], repair=name) for name in (None, method))
    assert mended.settings["repair"] == method
    assert not plain.baseline.equals(mended.baseline)


def test_an_audit_of_edited_labels_warns_and_proves_nothing(data):
    edited = repair.guided(data, "logistic").data
    with pytest.warns(UserWarning, match="edited labels"):
        assert audit(edited, faults=[], limit=0.9).proven is False
