"""Weights that close the gap of every group."""

import json

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, false_positive_rate, selection_rate, true_positive_rate
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from support import PLAIN_FLAGS, PLAIN_ROLES

from fairmut import Dataset, audit, repair
from fairmut.data.encoding import TableEncoder
from fairmut.learner import DecisionRule, Learner
from fairmut.repair.folds import GapLeftWarning

pytestmark = pytest.mark.filterwarnings("ignore::fairmut.repair.folds.GapLeftWarning")


def clans(rows, seed):
    """Clan b is behind and c ahead, so that the two sides have no gap. Clan d is tiny."""
    rng = np.random.default_rng(seed)
    clan = rng.choice(4, rows, p=[0.5, 0.248, 0.248, 0.004])
    x = rng.normal(np.take([0, -0.7, 0.7, -1], clan))
    y = rng.random(rows) < 1 / (1 + np.exp(-2 * x))
    columns = dict(x=x, clan=np.take(list("abcd"), clan), g=1 * (clan == 0), y=1 * y)
    return Dataset(
        pd.DataFrame(columns).assign(w=np.where((clan == 1) & (x < -0.7), 3, 1)), **PLAIN_ROLES
    )


TRAIN, NEW = clans(4000, 0), clans(30_000, 1)


def spread(accepted, rate=selection_rate, weights=None):
    """Between the three large clans, by fairlearn."""
    rates = MetricFrame(
        metrics=rate,
        y_true=NEW.is_favourable,
        y_pred=accepted,
        sensitive_features=NEW.frame["clan"],
        sample_params={"sample_weight": weights},
    ).by_group
    return np.ptp(rates.drop("d"))


FOREST = make_pipeline(TableEncoder(), RandomForestClassifier(15, min_samples_leaf=3))


@pytest.mark.parametrize(
    ("model", "metric", "rate", "rule"),
    [
        ("logistic", "spd", selection_rate, {}),
        ("logistic", "disparate_impact", selection_rate, dict(top=0.2)),
        ("logistic", "eod", true_positive_rate, dict(threshold=0.7)),
        ("logistic", "fpr_difference", false_positive_rate, {}),
        (FOREST, "spd", selection_rate, {}),
    ],
)
def test_every_large_groups_gap_closes_on_new_rows(model, metric, rate, rule):
    weights = repair.weights(TRAIN, model, metric=metric, by=["clan"], hide=["w"], **rule)
    learner = Learner.of(model, ["w"], rule=DecisionRule(**rule))
    before, after = (
        spread(learner.decide(learner.fit(TRAIN, 0, own), NEW, 0), rate)
        for own in (None, weights.to_numpy())
    )
    assert after < 0.08 < before / 2
    assert weights.groupby(TRAIN.frame["clan"]).mean().tolist() == pytest.approx([1] * 4)
    assert (weights[TRAIN.frame["clan"] == "d"] == 1).all()


def test_an_audit_closes_the_weighted_gaps_where_the_two_sides_weights_close_none(few_repeats):
    options = dict(faults=[], test=NEW, by=["clan"], weights="w", min_rows=500, limit=0.1)
    two, every = (audit(TRAIN, repair=name, **options) for name in ("weights", "group_weights"))
    assert (two.passed, every.proven) == (False, True)
    assert spread(every.final_model().predict(NEW.frame), weights=NEW.frame["w"]) < 0.05


def test_a_group_whose_every_cell_is_small_is_tuned_as_one():
    frame = TRAIN.frame.assign(town=np.arange(4000) % 10)
    frame = frame[(frame["clan"] != "b") | (frame.index < 800)]
    weights = repair.weights(TRAIN.with_frame(frame), by=["clan", "town"], hide=["w"])
    own = weights[(frame["clan"] == "b") & (frame["y"] == 1)]
    assert own.nunique() == 1
    assert own.iloc[0] > 1.5


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (dict(hide=["clan", "g", "w"]), r"clan=[bc] \(\d+ points\); clan=[bc]"),
        (dict(metric="equalized_odds", hide=["clan", "g", "w"]), "can't close both"),
    ],
)
def test_the_gaps_that_are_left_are_named(options, words):
    with pytest.warns(GapLeftWarning, match=words):
        repair.weights(TRAIN, LogisticRegression(), by=["clan"], **options)


def test_the_command_writes_the_same_weights_and_warns_of_a_hidden_column(run, tmp_path):
    TRAIN.frame.to_csv(tmp_path / "a.csv", index=False)
    words = ["repair", tmp_path / "a.csv", *PLAIN_FLAGS, "--out", tmp_path / "m.csv", "--json"]
    _, out, _ = run(*words, "--by=clan", "--top=0.3", "--hide=w")
    expected = repair.weights(TRAIN, by=["clan"], top=0.3, hide=["w"])
    np.testing.assert_allclose(pd.read_csv(tmp_path / "m.csv")["weight"], expected, rtol=1e-6)
    assert "still has 'w'" in str(json.loads(out)["notes"])
    assert run(*words, "--by=clan", "--method=reweigh")[0] == 2
