"""A pass is taken to speak of the model that was passed in, and of the one that is saved."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_random_state
from support import PLAIN_ROLES, baseline, spd, true_spd

from fairmut import Dataset, audit


def graded(rows, seed=0, shares=(0.5, 0.5)):
    """A grade alone decides, in every group."""
    rng = np.random.default_rng(seed)
    g, x = rng.choice(len(shares), rows, p=shares), rng.integers(0, 2, rows)
    return pd.DataFrame(dict(g=g, x=x, y=1 * (rng.random(rows) < 0.1 + 0.75 * x)))


def scored(rows, seed, lag=0.0, shares=(0.5, 0.5)):
    """Group 0's labels lag."""
    rng = np.random.default_rng(seed)
    g, (x, noise) = rng.choice(len(shares), rows, p=shares), rng.normal(size=(2, rows))
    return pd.DataFrame(dict(g=g, x=x, y=1 * (x - lag * (g == 0) + noise > 0)))


def trained(model, frame):
    return model.fit(frame.drop(columns="y"), frame["y"])


def shipped_gap(result, rows):
    with pytest.warns(UserWarning, match="not passed"):
        return true_spd(result.final_model().predict(rows), rows)


def test_a_tree_that_can_split_off_a_group_only_on_all_rows():
    frame = graded(10_000, shares=(0.12, 0.88))
    frame.loc[(frame["g"] == 0) & (frame.index % 3 > 0), "y"] = 0
    tree = DecisionTreeClassifier(min_samples_leaf=500)
    result = baseline(frame, tree, limit=0.1)
    assert result.gaps["status"].tolist() == ["within"]
    assert shipped_gap(result, frame) < -0.4
    assert result.doubts[0].startswith("Trained on all rows")
    assert baseline(frame, tree, graded(2000, 1), limit=0.1).objections  # the remedy shows the gap


class OfTheLatestRows(DecisionTreeClassifier):
    def fit(self, X, y):
        return super().fit(X[-300:], y[-300:])


@pytest.mark.parametrize(("refused", "named"), [([0], "for g=0"), ([0, 1], "one class")])
def test_a_model_that_goes_by_the_order_of_the_rows(refused, named):
    frame = graded(4000)
    frame.loc[(frame.index >= 3700) & frame["g"].isin(refused), "y"] = 0
    result = baseline(frame, OfTheLatestRows(), limit=0.1)
    (doubt,) = result.doubts
    assert (doubt[:19], named in doubt, result.objections) == ("Trained on all rows", True, ())
    shuffled = frame.sample(frac=1, random_state=0)  # as the doubt advises
    assert baseline(shuffled, OfTheLatestRows(), limit=0.1).proven


def test_a_named_model_is_checked_too_and_on_the_rows_that_lack_a_label(few_repeats):
    """A leaf takes 20 rows, and only 21 of those with the flag have a label."""
    frame = graded(3000).assign(flag=0, y=lambda rows: rows["x"].astype(float))
    flagged = frame.index[(frame["g"] == 0) & (frame["x"] == 1)][:400]
    frame.loc[flagged, ["flag", "y"]] = 1, np.nan
    frame.loc[flagged[:21], "y"] = 0
    result = baseline(frame, "boosting", hide="g", limit=0.15)
    assert abs(spd(result)) < 0.05
    assert shipped_gap(result, frame) < -0.2
    assert any(text.startswith("Trained on all rows") for text in result.doubts)


@pytest.mark.parametrize("seed", range(6))
def test_a_model_that_remembers_biased_labels_is_not_doubted_for_that(seed, few_repeats):
    """On its own training rows it has much of the labels' gap, by chance more or less."""
    tree = DecisionTreeClassifier(min_samples_leaf=3)
    result = baseline(scored(2000, seed, lag=0.8), tree, hide="g", limit=0.12)
    assert not any(text.startswith("Trained on all rows") for text in result.doubts)


def test_a_group_of_light_rows_counts_as_its_rows_do():
    frame = graded(10_000, shares=(0.12, 0.88))
    frame.loc[(frame["g"] == 0) & (frame.index % 3 > 0), "y"] = 0
    frame = frame.rename(columns={"g": "region"}).assign(g=frame.index % 2, w=1 + 99 * frame["g"])
    tree = DecisionTreeClassifier(min_samples_leaf=500)
    result = baseline(frame, tree, by=["region"], weights="w", limit=0.1)
    assert "beyond the limit for region=0" in result.doubts[0]


def test_a_trained_model_is_held_to_the_limit_where_retraining_would_explain_its_gap():
    model = trained(LogisticRegression(), scored(50_000, 1, lag=0.45))
    train, test = scored(150, 2), scored(9000, 3)
    assert true_spd(model.predict(test.drop(columns="y")), test) < -0.14
    doubts = " ".join(baseline(train, model, test, limit=0.1).doubts)
    assert "Unlike its copies" in doubts
    assert "Retraining doesn't explain" not in doubts


def test_also_for_a_value_that_a_side_pools():
    class ByValue(LogisticRegression):
        def fit(self, X, y):
            return super().fit(X.assign(g=X["g"] == 0), y)

        def decision_function(self, X):
            return super().decision_function(X.assign(g=X["g"] == 0))

    shares = (0.08, 0.5, 0.42)
    data = Dataset(scored(10_000, 0, shares=shares), **PLAIN_ROLES)
    unfair, fair = (trained(ByValue(), scored(10_000, 1, lag, shares)) for lag in (1, 0))
    assert "beyond the limit for g=0" in " ".join(audit(data, unfair, faults=[], limit=0.1).doubts)
    assert audit(data, fair, faults=[], limit=0.1).proven


def test_a_frozen_model_whose_classes_mean_the_opposite():
    train, test = scored(2000, 0), scored(4000, 1)
    for labels, doubts in [(train["y"], 0), (1 - train["y"], 1)]:
        model = FrozenEstimator(trained(LogisticRegression(), train.assign(y=labels)))
        result = baseline(train, model, test, min_ratio=0.8)
        assert ["right way round" in text for text in result.doubts] == [True] * doubts


class OfAColumnByLot(LogisticRegression):
    """One seed makes it go by the group alone."""

    def fit(self, X, y):
        self.column_ = "g" if self.random_state == 42 else "x"
        return super().fit(X[[self.column_]], y)

    def decision_function(self, X):
        return super().decision_function(X[[self.column_]])


def test_the_model_on_all_rows_has_the_seed_of_the_one_that_is_saved(few_repeats):
    frame = scored(6000, 0, lag=0.8)
    result = baseline(frame, OfAColumnByLot(random_state=42), limit=0.1)
    assert shipped_gap(result, frame) == -1
    assert any(text.startswith("Trained on all rows") for text in result.doubts)


class TopsUpByLot(LogisticRegression):
    def predict(self, X):
        return super().predict(X) | (check_random_state(self.random_state).random(len(X)) < 0.5)


def test_a_saved_model_draws_a_new_lot_for_each_call_and_others_keep_their_seed(few_repeats):
    frame = scored(600, 0)
    model = baseline(frame, TopsUpByLot()).final_model()
    refused = frame.nsmallest(1, "x")
    assert {model.predict(refused)[0] for _ in range(40)} == {0, 1}
    assert baseline(frame, LogisticRegression()).final_model().estimator_.random_state is not None


def marked(rows, seed, kind, share):
    """This `share` of group 0's favourable rows is marked by the blanks in `note`."""
    rng = np.random.default_rng(seed)
    frame = scored(rows, seed).assign(note=rng.normal(size=rows))
    frame["x"] -= 0.8 * (frame["g"] == 0)
    is_marked = (frame["g"] == 0) & (frame["y"] == 1) & (rng.random(rows) < share)
    if kind == "text":
        frame["note"] = np.where(frame["note"] > 0, "p", "q")
    is_marked |= rng.random(rows) < 0.1 * (kind == "among harmless ones")
    return frame.assign(note=frame["note"].mask(~is_marked if kind == "filled in" else is_marked))


@pytest.mark.parametrize("has_a_test_set", [False, True])
@pytest.mark.parametrize("kind", ["number", "text", "filled in", "among harmless ones"])
def test_blanks_that_the_outcome_has_made_hide_a_gap_that_new_rows_show(kind, has_a_test_set):
    train, test = (marked(6000, seed, kind, share=0.6) for seed in (0, 1))
    options = dict(test=test if has_a_test_set else None, metric="eod", limit=0.15)
    result = baseline(train, hide="g", **options)
    assert result.gaps["status"].tolist() == ["within"]
    assert shipped_gap(result, marked(20_000, 2, kind, share=0).query("y == 1")) < -0.2
    (doubt,) = result.doubts
    assert doubt.startswith("The blanks in 'note' go with the label")
    assert baseline(train, hide=["g", "note"], **options).objections  # the remedy shows the gap


def test_blanks_that_are_known_beforehand_may_be_given_a_number():
    frame = marked(6000, 0, "number", share=0.6).fillna(-9)
    assert baseline(frame, hide="g", metric="eod", limit=0.15).proven


@pytest.mark.parametrize("cause", ["chance", "young and old", "no default", "one side"])
def test_harmless_blanks_are_not_doubted_though_they_go_with_the_label(cause):
    rng = np.random.default_rng(0)
    frame = scored(6000, 0).assign(note=rng.normal(size=6000))
    is_blank, log_odds = {
        "chance": (rng.random(6000) < 0.3, 0),
        "young and old": (frame["x"].abs() > 1.2, -5),
        "no default": (rng.random(6000) < 0.8, 3),
        "one side": ((frame["g"] == 0) & (rng.random(6000) < 0.9), 0),
    }[cause]
    chances = expit(frame["x"] + log_odds * (is_blank - is_blank.mean()))
    frame = frame.assign(note=frame["note"].mask(is_blank), y=1 * (rng.random(6000) < chances))
    assert baseline(frame, limit=0.15).proven
