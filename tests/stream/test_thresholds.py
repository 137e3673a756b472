import pickle

import numpy as np
import pytest
from fairlearn.metrics import MetricFrame, selection_rate, true_positive_rate
from river import base, compose, linear_model, optim
from scipy import special

from fairmut import stream

RATES = {"spd": selection_rate, "eod": true_positive_rate}


def model_for(metric):
    regression = compose.Select("x") | linear_model.LogisticRegression(optim.AdaGrad(0.1))
    return stream.GroupThresholds(regression, protected="g", metric=metric)


def samples(seed, count=6000):
    """With a rare group, one that comes late, a blank one, and a drift that turns their order."""
    rng = np.random.default_rng(seed)
    for place in range(count):
        group = rng.choice(["a", "b", "rare", "late", None], p=[0.4, 0.25, 0.04, 0.21, 0.1])
        group = "a" if group == "late" and place < count / 2 else group
        shift = {"a": 0.8, "b": -0.5, "rare": -1, "late": -0.8, None: -0.6}[group]
        x = rng.normal(shift if place < 0.6 * count or group != "b" else 1.0)
        yield {"x": x, "g": group}, int(rng.random() < special.expit(2 * x))


@pytest.mark.parametrize("delay", [0, 200])
@pytest.mark.parametrize("metric", RATES)
@pytest.mark.parametrize("seed", range(2))
def test_every_groups_gap_is_held_by_fairlearns_count(seed, metric, delay):
    model, rows, decided = model_for(metric), list(samples(seed)), []
    for place, (x, _) in enumerate(rows):
        decided.append(model.predict_one(x) or 0)
        if place >= delay:
            model.learn_one(*rows[place - delay])
    truth, groups = [y for _, y in rows], [str(x["g"]) for x, _ in rows]

    def widest(decisions):
        frame = MetricFrame(
            metrics=RATES[metric], y_true=truth, y_pred=decisions, sensitive_features=groups
        )
        return frame.difference()

    assert widest([int(x["x"] > 0) for x, _ in rows]) > 0.25
    # With late labels it doesn't see its real decisions, so the rare group keeps its chance error.
    counted = sum(
        group == "rare" and (y or metric == "spd") for group, y in zip(groups, truth, strict=True)
    )
    assert widest(decided) < (2.5 * np.sqrt(0.25 / counted) if delay else 0.05)
    assert np.mean(np.equal(decided, truth)) > 0.68


def test_its_memory_is_bounded_if_the_groups_never_end():
    model, sizes = model_for("spd"), []
    for part in range(3):
        for place, (x, y) in enumerate(samples(part, 1500)):
            model.learn_one(x | {"g": f"{part} {place}"}, y)
        sizes.append(len(pickle.dumps(model)))
    assert sizes[2] < 1.01 * sizes[0]


def test_a_group_that_is_never_accepted_runs_up_no_endless_debt():
    model = model_for("spd")
    for x, y in samples(0, 3000):
        model.learn_one(x | ({"x": -50} if x["g"] == "b" else {}), y)
    assert 0 <= model.predict_proba_one({"x": 0, "g": "b"})[1] <= 1
    assert all(abs(model._debt(own)) < 120 for own in model._accounts.values())


def test_a_classifier_without_chances_is_refused():
    class Stubborn(base.Classifier):
        def learn_one(self, x, y):
            pass

    with pytest.raises(ValueError, match="gives no chances"):
        stream.GroupThresholds(Stubborn(), protected="g")
