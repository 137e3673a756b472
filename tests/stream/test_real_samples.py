"""Samples as they really come give the clean result, or an error that names the cause."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from river import active, evaluate, forest, linear_model, metrics, tree
from scipy import special

from fairmut import read, stream

SIDES = dict(protected="g", privileged=1)
LEARNERS = {
    "FairLogistic": lambda: stream.FairLogistic(**SIDES),
    "with a forest": lambda: stream.FairLogistic(
        **SIDES, classifier=forest.ARFClassifier(2, seed=0)
    ),
    "CFSMOTE": lambda: stream.CFSMOTE(tree.HoeffdingTreeClassifier(), **SIDES, seed=0),
    "GroupThresholds": lambda: stream.GroupThresholds(
        tree.HoeffdingTreeClassifier(), protected="g"
    ),
}


@pytest.fixture(params=LEARNERS)
def make(request):
    return LEARNERS[request.param]


def table(count=400):
    rng = np.random.default_rng(0)
    x = rng.integers(-200, 200, count) / 64
    columns = dict(g=rng.integers(2, size=count), x=x, job=rng.choice(["u", "v"], count))
    return pd.DataFrame(columns).assign(y=1 * (rng.random(count) < special.expit(2 * x)))


def samples(frame):
    return list(zip(frame.drop(columns="y").to_dict("records"), frame["y"].tolist(), strict=True))


def scores(model, rows):
    return stream.evaluate(model, rows, **SIDES).scores


def test_a_stream_gets_the_columns_that_a_study_would_use(tmp_path):
    frame = table().assign(at=pd.date_range("2024", periods=400, freq="h"), id=range(400))
    frame.assign(born=frame["at"].dt.date, ok=frame["x"] > 0).to_csv(
        tmp_path / "a.csv", index=False
    )
    card = 'file="a.csv"\ntarget="y"\nfavourable=1\nprotected="g"\nprivileged=1\norder_by="at"'
    (tmp_path / "a.toml").write_text(card)
    *_, (x, _) = stream.samples(read(tmp_path / "a.toml"))
    assert list(x) == ["g", "x", "job", "born", "ok"]
    assert (x["born"], type(x["ok"])) == (16, bool)


@pytest.mark.parametrize("kind", [Decimal, Fraction, np.float32])
def test_a_number_of_any_type_is_that_number(make, kind):
    other = [(x | {"x": kind(x["x"])}, y) for x, y in samples(table())]
    assert scores(make(), other).equals(scores(make(), samples(table())))


def test_numbers_left_as_text_are_refused_unless_they_are_codes(make):
    rows = samples(table().astype({"x": str}))
    with pytest.raises(ValueError, match="'x' holds numbers as text"):
        scores(make(), rows)
    assert scores(stream.FairLogistic(**SIDES, nominal_attributes=["x"]), rows)["accuracy"] > 0.5


def test_text_may_be_none_at_first(make):
    frame = table()
    frame["y"] = 1 * (frame["job"] == "u")
    rows = [(x | {"job": None} if n < 30 else x, y) for n, (x, y) in enumerate(samples(frame))]
    told = tree.HoeffdingTreeClassifier(nominal_attributes=["g", "job"])
    model = make()
    found = scores(model, rows)
    if isinstance(model.classifier, tree.HoeffdingTreeClassifier):
        twin = model.clone({"classifier": told})
        scores(twin, rows)
        ours, its = (
            [own.classifier.predict_proba_one(x) for x, _ in rows[30:]] for own in (model, twin)
        )
        assert ours == its
    else:
        assert found["accuracy"] > 0.8


@pytest.mark.parametrize("name", ["FairLogistic", "CFSMOTE"])
def test_an_untrained_learner_invents_no_label(name):
    model = LEARNERS[name]().clone({"favourable": "yes"} if name == "FairLogistic" else {})
    f1 = metrics.MacroF1()
    rows = [(x, "yes" if y else "no") for x, y in samples(table())]
    evaluate.progressive_val_score(rows, model, f1 + metrics.CrossEntropy())
    assert sorted(f1.cm.classes) == ["no", "yes"]


def test_what_is_no_single_label_or_decision_is_refused():
    rows = samples(table().drop(columns="job"))
    with pytest.raises(ValueError, match="one value each"):
        scores(active.EntropySampler(linear_model.LogisticRegression(), seed=0), rows)
    with pytest.raises(ValueError, match="one value each"):
        scores(LEARNERS["FairLogistic"](), [(x, {"y": y}) for x, y in rows])


@pytest.mark.parametrize(
    ("constant", "share", "first"), [(0, 0.6, 0), (0, 0.5, 0), (1e12, 0.7, 0), (0, 0, 1700)]
)
def test_a_constant_for_never_does_about_as_well_as_a_blank(constant, share, first):
    rng = np.random.default_rng(0)
    u, is_never = rng.uniform(-1, 1, 3300), (rng.random(3300) < share) | (np.arange(3300) < first)
    y = 1 * (rng.random(3300) < special.expit(6 * u * ~is_never))
    frame = pd.DataFrame(dict(g=rng.integers(2, size=3300), t=1.7e9 + 1.5e7 * u, y=y))
    blank, written = (
        scores(
            stream.FairLogistic(**SIDES), samples(frame.assign(t=frame["t"].mask(is_never, own)))
        )
        for own in (np.nan, constant)
    )
    assert blank["balanced_accuracy"] > 0.57
    assert written["balanced_accuracy"] > blank["balanced_accuracy"] - 0.02
