import numpy as np
import pandas as pd
import pytest
from scipy import sparse, special
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from support import people

from fairmut import datasets, guided, metrics, operators, repair
from fairmut.data.encoding import TableEncoder
from fairmut.guided.influence import SOFTNESS, Surrogate, gap_weights, steer
from fairmut.operators.changes import changed_rows


@pytest.fixture(scope="module")
def halves():
    return people(6000).split(test_size=0.6)


@pytest.mark.parametrize("edit", ["label", "group"])
def test_influence_predicts_what_retraining_does(data, edit):
    y, group = data.is_favourable, data.is_privileged

    def design(group):
        return sparse.csr_array(np.column_stack([data.frame["skill"], group, np.ones(len(y))]))

    def fitted(group, y):
        model = Surrogate()
        model.fit(design(group), y)
        return model, weights @ special.expit(x @ model.coefficients / SOFTNESS)

    def edited(rows):
        return (group, y ^ rows) if edit == "label" else (group ^ rows, y)

    x, weights = design(group), gap_weights("spd", y, group, {"spd": 0})
    model, gap = fitted(group, y)
    new_group, new_y = edited(True)
    estimated = model.effects(
        model.gradients(design(new_group), new_y) - model.gradients(x, y), x, weights
    )
    retrained = [fitted(*edited(np.arange(len(y)) == row))[1] - gap for row in range(40)]
    np.testing.assert_allclose(estimated[:40], retrained, rtol=0.1, atol=2e-4)


@pytest.mark.parametrize("metric", metrics.SELECTION_GAPS)
def test_the_worst_case_beats_random_edits_on_untouched_rows(halves, metric):
    train, test = halves
    worst = guided.worst_case(train, rate=0.02, metric=metric)
    random = operators.LabelFlip(rate=0.02)
    blind = guided.Edits(random(train), train, random.rows(train))
    sign = 1 if metric == "equalized_odds" else -1
    shift, chance = (sign * e.confirm(test)[metric].diff().iloc[1] for e in (worst, blind))
    assert shift > max(0.03, 2 * abs(chance))
    assert len(worst) == changed_rows(train, worst.data) == 48


def test_the_direction_can_be_chosen(halves):
    train, test = halves
    gaps = guided.worst_case(train, rate=0.02, against="privileged").confirm(test)["spd"]
    assert gaps["after"] > gaps["before"] + 0.03


def test_changes_list_exactly_what_differs(data):
    data = data.with_frame(data.frame.set_axis(np.arange(len(data)) // 2))
    for kinds in (["group"], ["label"]):
        edits, frame = guided.worst_case(data, rate=0.05, kinds=kinds), data.frame.copy()
        for change in edits.changes.itertuples():
            cell = change.position, frame.columns.get_loc(change.column)
            assert frame.iat[cell] == change.old != change.new
            frame.iat[cell] = change.new
        pd.testing.assert_frame_equal(frame, edits.data.frame)
        assert set(edits.changes["column"]) == {"sex" if kinds == ["group"] else "hired"}


def test_a_hidden_group_is_not_worth_editing(data):
    assert len(guided.worst_case(data, kinds=["group"], hide=["sex"])) == 0


def test_the_description_names_whom_the_edits_concern(data):
    rows = np.flatnonzero(~data.is_privileged & data.is_favourable & (data.frame["town"] == "Lyon"))
    flipped = operators.LabelFlip(rate=1).mutate(data, rows, np.random.default_rng(0))
    text = guided.Edits(flipped, data, rows).description
    assert f"{len(rows)} unprivileged, favourable: relabelled unfavourable" in text
    assert "town is Lyon (100%" in text


@pytest.mark.parametrize("spare", ["rows", "accuracy"])
@pytest.mark.parametrize("metric", ["spd", "eod"])
def test_guided_repair_closes_the_gap_on_untouched_rows(halves, metric, spare):
    train, test = halves
    scores = repair.guided(train, metric=metric, spare=spare).confirm(test)
    assert abs(scores.at["after", metric]) < 0.05 < 0.1 < abs(scores.at["before", metric])
    assert scores["accuracy"].diff().iloc[1] > -0.04


def test_steering_rests_where_every_row_pays_the_same_price(data):
    group = data.is_privileged
    weights = gap_weights("spd", data.is_favourable, group, {"spd": 0})
    now = np.random.default_rng(0).uniform(0.3, 0.7, len(data))
    np.testing.assert_array_equal(steer(weights, group, now, now), weights)
    np.testing.assert_allclose(steer(weights, group, now - 10 * weights, now), weights)


def test_steering_leans_on_the_group_that_has_paid_nothing_yet(data):
    group, now = data.is_privileged, np.full(len(data), 0.5)
    weights = gap_weights("spd", data.is_favourable, group, {"spd": 0})
    factor = steer(weights, group, now - 0.1 * ~group, now) / weights
    assert factor[~group].max() < 1 < factor[group].min()


def test_sparing_accuracy_takes_more_edits_and_loses_less():
    train, test = datasets.load("adult").split(seed=100)
    few, careful = (repair.guided(train, spare=spare) for spare in ("rows", "accuracy"))
    first, second = (edits.confirm(test).loc["after"] for edits in (few, careful))
    assert len(careful) > len(few)
    assert second["accuracy"] > first["accuracy"] + 0.002
    assert abs(second["spd"]) < 0.02


def test_a_repair_that_runs_out_of_budget_says_so(data):
    with pytest.warns(UserWarning, match="higher rate"):
        assert len(repair.guided(data, rate=0.005)) <= 3


def test_reweighing_makes_class_and_group_independent(data):
    weights, labels = repair.reweigh(data), data.frame["hired"]
    scores = metrics.score(
        labels, labels, data.frame["sex"], favourable="yes", privileged="m", sample_weight=weights
    )
    assert (scores["spd"], weights.sum()) == pytest.approx((0, len(data)))


def test_fair_smote_fills_the_cells_with_plausible_rows(data):
    even = repair.fair_smote(data, situation_test=False).frame
    cells = ["sex", "hired"]
    assert set(even.value_counts(cells)) == {data.frame.value_counts(cells).max()}
    pd.testing.assert_frame_equal(even[: len(data)], data.frame)
    old, new = (frame.groupby(cells)["skill"].agg(["min", "max"]) for frame in (data.frame, even))
    assert old.equals(new)
    assert even["skill"].nunique() > data.frame["skill"].nunique()
    assert len(data) < len(repair.fair_smote(data)) < len(even)


@pytest.mark.parametrize(
    "method", [guided.worst_case, repair.guided, repair.reweigh, repair.fair_smote]
)
def test_an_empty_cell_is_refused(data, method):
    with pytest.raises(ValueError, match="widen the group"):
        method(data.take(np.flatnonzero(data.is_privileged | ~data.is_favourable)))


def test_one_name_stands_for_a_list_of_it(data):
    one = guided.worst_case(data, kinds="label", hide="sex")
    assert one.rows.tolist() == guided.worst_case(data, kinds=["label"], hide=["sex"]).rows.tolist()


def test_confirm_keeps_a_hidden_column_from_the_model(halves):
    train, test = halves
    hidden, seen = (
        guided.worst_case(train, hide=h).confirm(test).loc["before"] for h in ("sex", ())
    )
    assert abs(hidden["spd"]) < 0.05 < abs(seen["spd"])


def test_situation_testing_drops_the_rows_whose_decision_hangs_on_the_group(data):
    even, tested = (repair.fair_smote(data, situation_test=on).frame for on in (False, True))
    tester = make_pipeline(TableEncoder(), LogisticRegression(max_iter=1000))
    features = even.drop(columns="hired")
    tester.fit(features, even["hired"])
    as_man, as_woman = (tester.predict(features.assign(sex=sex)) for sex in "mf")
    pd.testing.assert_frame_equal(tested, even[as_man == as_woman])
