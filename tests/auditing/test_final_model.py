"""What the user ships is the procedure that was audited."""

import json
import pickle
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from fairlearn.postprocessing import ThresholdOptimizer
from sklearn.base import is_classifier
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from support import FLAGS, PLAIN_ROLES, ROLES, baseline, people, plain, spd, true_spd

from fairmut import Dataset, audit, metrics, read
from fairmut.grouping import GroupNames

pytestmark = pytest.mark.usefixtures("few_repeats")
TRAIN, TEST = plain(800), plain(800, seed=1)


@pytest.fixture(scope="module")
def model():
    return audit(people(), faults=[], hide=["sex"], threshold=0.7).final_model()


@pytest.mark.parametrize(
    "own",
    [
        "forest",
        RandomForestClassifier(5, random_state=7),
        ThresholdOptimizer(estimator=LogisticRegression()),
    ],
    ids=["named", "own", "fairlearn"],
)
def test_a_model_that_draws_at_random_gives_the_audits_gap_too(own):
    result = baseline(TRAIN, own, TEST, hide=["g"])
    assert true_spd(result.final_model().predict(TEST), TEST) == pytest.approx(spd(result))


def test_it_is_trained_on_all_rows_and_offers_the_users_own_estimator():
    final = baseline(TRAIN, LogisticRegression(), hide=["z"]).final_model()
    by_hand = LogisticRegression().fit(TRAIN[["x", "g"]], TRAIN["y"])
    assert b"fairmut" not in pickle.dumps(final.estimator_)
    assert final.feature_names_in_.tolist() == ["x", "g"]
    np.testing.assert_allclose(final.predict_proba(TEST), by_hand.predict_proba(TEST[["x", "g"]]))


def test_it_takes_any_order_and_what_pandas_reads_and_gives_the_datas_labels(model, tmp_path):
    rows = people(300, seed=1).features
    rows.to_csv(tmp_path / "a.csv", index=False)
    decided = model.predict(rows)
    assert (is_classifier(model), set(decided)) == (True, {"no", "yes"})
    assert ((model.predict_proba(rows)[:, 1] >= 0.7) == (decided == "yes")).all()
    for other in (
        rows.drop(columns="sex"),
        rows[rows.columns[::-1]],
        pd.read_csv(tmp_path / "a.csv"),
    ):
        assert model.predict(other).tolist() == decided.tolist()
    assert model.predict(rows[:1]).tolist() == decided[:1].tolist()


def test_chances_follow_the_classes_whichever_is_favourable():
    final = audit(Dataset(TRAIN, **PLAIN_ROLES | {"favourable": 0}), faults=[]).final_model()
    assert (final.classes_[final.predict_proba(TEST).argmax(axis=1)] == final.predict(TEST)).all()
    assert final.score(TEST, TEST["y"]) > 0.7


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.drop(columns="age"), "lack the column.* 'age'"),
        (lambda rows: rows.assign(age="old"), "'old' in column 'age'.* is not a number"),
        (lambda rows: rows.assign(town=3), "in 'town', and these rows hold numbers"),
        (lambda rows: rows.to_numpy(), "takes a DataFrame"),
    ],
)
def test_a_column_that_is_missing_or_of_another_kind_is_named(model, change, message):
    with pytest.raises(ValueError, match=message):
        model.predict(change(people(20).features))


def test_a_value_that_it_never_saw_is_warned_of(model):
    with pytest.warns(UserWarning, match="not trained on 'Paris' in 'town'"):
        model.predict(people(20).features.assign(town="Paris"))


def test_the_saved_model_loads_in_a_new_process_and_a_failed_gate_saves_none(
    run, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    test = people(900, seed=1)
    people(900).frame.to_csv("a.csv", index=False)
    test.frame.to_csv("b.csv", index=False)
    words = ["a.csv", *FLAGS, "--test=b.csv", "--fault=none", "--jobs=1", "--limit=0.15", "--json"]

    status, _, error = run("audit", *words, "--save-model=m.joblib")
    assert (status, list(tmp_path.glob("m*"))) == (1, [])
    assert "no model is saved" in error
    assert run("audit", *words, "--save-model=a.csv")[0] == 2
    (tmp_path / "m-4.joblib").touch()  # of an earlier comparison
    (tmp_path / "m-2025.joblib").touch()
    run("compare", *words, "--repair=weights", "--save-model=m.joblib")
    names = {path.name for path in tmp_path.glob("m*")}
    assert names == {"m-2.joblib", "m-4.joblib.outdated", "m-2025.joblib"}

    status, out, _ = run("audit", *words, "--repair=weights", "--save-model=m.joblib")
    code = (
        "import joblib, pandas; print(*joblib.load('m.joblib').predict(pandas.read_csv('b.csv')))"
    )
    decided = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    roles = {role: ROLES[role] for role in ("favourable", "privileged")}
    gap = metrics.score(test.frame["hired"], decided, test.frame["sex"], **roles)["spd"]
    assert (status, gap) == (0, pytest.approx(json.loads(out)["baseline"]["estimate"]))
    assert joblib.load("m-2.joblib").predict(test.features).tolist() == decided
    # After a gate that stops, that model doesn't stand under the name of a new one.
    assert run("audit", *words, "--limit=0.001", "--save-model=m-2.joblib")[0] == 1
    assert sorted(path.name for path in tmp_path.glob("m-2.*")) == ["m-2.joblib.outdated"]
    # The saved model can itself be audited, as one that is frozen.
    again = json.loads(run("audit", *words, "--model=m.joblib")[1])
    assert again["baseline"]["estimate"] == pytest.approx(gap)


def test_a_model_that_decides_by_lot_stays_fair_when_rows_come_one_by_one():
    class Coin(DummyClassifier):
        def predict(self, X, random_state=None):
            return np.random.default_rng(random_state).integers(2, size=len(X))

    final = baseline(TRAIN, Coin(), TEST).final_model()
    assert {final.predict(TEST[:1]).item() for _ in range(40)} == {0, 1}


def test_a_rows_group_does_not_depend_on_the_rows_beside_it():
    blanks = TRAIN.assign(z=TRAIN["z"].mask(TRAIN.index < 50), n=TRAIN.index % 3)
    for columns in (["z"], ["n", "z"]):
        names = GroupNames.of(Dataset(blanks, **PLAIN_ROLES), columns, {})
        assert names(blanks[50:].astype(float)).tolist() == names(blanks)[50:].tolist()


def test_a_model_that_decides_by_group_refuses_a_group_that_it_never_saw():
    final = baseline(TRAIN, ThresholdOptimizer(estimator=LogisticRegression()), TEST).final_model()
    with pytest.raises(ValueError, match="no rule for 7"):
        final.predict(TEST.assign(g=7))


def test_it_reads_what_pandas_makes_of_the_training_file_or_refuses(tmp_path):
    path = tmp_path / "a.csv"
    kinds = np.where(TRAIN["z"] > 0, "None", "Some")
    TRAIN.assign(x=TRAIN["x"].mask(TRAIN.index < 99, -999), y=TRAIN["y"] == 1, z=kinds).to_csv(
        path, index=False
    )
    data = read(path, **PLAIN_ROLES | {"favourable": "True"}, missing=["-999"])
    final = audit(data, faults=[]).final_model()
    rows = pd.read_csv(path, keep_default_na=False)
    assert final.predict(rows).tolist() == final.predict(data.features).tolist()
    assert final.score(rows, rows["y"]) > 0.6
    with pytest.raises(ValueError, match="pandas may have made a blank of the value 'None'"):
        final.predict(pd.read_csv(path))


def test_a_top_share_needs_enough_rows_and_misses_its_weights():
    final = baseline(TRAIN.assign(w=1 + TRAIN.index % 3), "logistic", top=0.2, weights="w")
    final = final.final_model()
    with pytest.raises(ValueError, match="1 are too few"):
        final.predict(TEST[:1])
    with pytest.warns(UserWarning, match="lack the weights 'w'"):
        final.predict(TEST)
