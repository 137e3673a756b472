"""A gate never passes wrongly, and says how sure it is."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from support import case, case_model, people

from fairmut import Dataset, audit, datasets, operators
from fairmut.data.encoding import TableEncoder

BIAS = dict(faults=["label_bias"], rates=[0.5])
ALONE = dict(faults=[])


@pytest.mark.parametrize(
    ("options", "passed", "words"),
    [
        (ALONE, None, "Measured. No limit was set"),
        (ALONE | dict(limit=0.05), False, "is 32 points, against the limit of 5 points."),
        (ALONE | dict(limit=0.5, strict=True), True, "Passed. The gap is shown to meet the limit"),
        (BIAS | dict(limit=0.4, tolerate=0.5), False, "hold with 50% of label bias"),
        (BIAS | dict(limit=0.95, tolerate=0.5, strict=True), True, "up to 50% of label bias"),
        (
            ALONE | dict(limit=0.1, metric="disparate_impact"),
            False,
            "against the minimum ratio of 0.9",
        ),
        (ALONE | dict(min_ratio=0.8), False, "against the minimum ratio of 0.8"),
        (ALONE | dict(min_ratio=0.3), True, "shown to meet the minimum ratio of 0.3"),
        (ALONE | dict(min_ratio=0.8, limit=0.5), False, "against the minimum ratio of 0.8"),
        (BIAS | dict(min_ratio=0.3, tolerate=0.5), False, "hold with 50% of label bias"),
    ],
)
def test_limits(data, options, passed, words):
    result = audit(data, **options)
    assert result.passed is passed
    assert words in " ".join(repr(result).split())


def test_the_smallest_ratio_holds_for_either_group(data):
    swapped = Dataset(data.frame, target="hired", favourable="yes", protected="sex", privileged="f")
    assert audit(swapped, **ALONE, min_ratio=0.8).passed is False


def test_a_limit_that_was_meant_as_a_ratio_is_refused(data):
    with pytest.raises(ValueError, match=r"down to 0\.2.*--min-ratio 0\.8"):
        audit(data, **ALONE, metric="disparate_impact", limit=0.8)


@pytest.mark.parametrize("option", [dict(aim={"town": "Lyon"}), dict(rates=[0.1])])
def test_an_option_that_no_fault_takes_is_named(data, option, few_repeats):
    assert f"--{next(iter(option))[:4]} has no effect" in " ".join(
        audit(data, **ALONE, **option).notes
    )


def test_an_interval_across_the_limit_is_not_proven_and_fails_a_strict_gate():
    lax, strict = (
        audit(case("tiny.csv"), case_model("stump"), **ALONE, limit=0.1, strict=strict)
        for strict in (False, True)
    )
    assert (lax.passed, lax.proven, strict.passed) == (True, False, False)
    for shown in (repr(lax), lax._repr_html_()):
        assert "Not proven" in shown
        assert "Passed" not in shown
    assert "gate passed" not in lax._repr_html_()


def test_a_strict_gate_adds_the_rows_own_error_to_a_faults_effect(data):
    ends = audit(data, **BIAS)
    gap, low, _ = ends.baseline.loc["spd"]
    between = -(ends.table["low"][0] + (gap + low) / 2)
    lax, strict = (
        audit(data, **BIAS, limit=between, tolerate=0.5, strict=s) for s in (False, True)
    )
    assert (lax.passed, lax.proven, strict.passed) == (True, False, False)
    assert "with 50% of label_bias" in strict.doubts[0]


def test_one_class_never_passes(data):
    assert audit(data, DummyClassifier(), **ALONE, limit=1).passed is False


def test_an_undefined_gap_never_passes(data):
    data = data.take(np.flatnonzero(data.is_privileged | ~data.is_favourable))
    result = audit(data, faults="row_order", rates=[0.5], metric="eod", limit=1)
    assert result.passed is False
    assert "undefined" in result.to_dict()["summary"][1]


def test_the_tolerated_rate_is_tried(data):
    result = audit(data, faults="label_bias", rates=[0.3], limit=0.5, tolerate=0.9)
    assert (result.table["rate"].tolist(), result.passed) == ([0.3, 0.9], False)


@pytest.mark.parametrize("first", [None, lambda data, seed: data, operators.DropColumn("age")])
def test_a_function_has_no_rate_and_is_always_tolerated_also_in_a_chain(data, first, few_repeats):
    def bias(data, seed):
        return operators.LabelFlip(rate=0.9, group="unprivileged", label="favourable")(data)

    bias.rate = 0.9
    faults = {"own": operators.Chain((first, bias)) if first else bias, "control": "row_order"}
    result = audit(data, faults=faults, limit=0.5, tolerate=0.01)
    assert result.table["rate"].isna().sum() == 1
    assert result.table["within_limit"].tolist()[0] is False


def test_a_gate_with_no_fault_left_is_refused(data):
    hide = ["skill", "age", "children"]
    with pytest.raises(ValueError, match="No fault can be tried"):
        audit(data, faults="measurement_shift", hide=hide, limit=1, tolerate=0.1)


@pytest.mark.parametrize("twinned", [True, False])
def test_noise_is_no_gap_in_equalized_odds(twinned):
    data = case("twins.csv")
    if not twinned:  # the same rows, too unlike to be kept together
        jitter = np.random.default_rng(0).normal(0, 1e-6, len(data))
        data = data.with_frame(data.frame.assign(z=data.frame["z"] + jitter))
    result = audit(data, **ALONE, hide="g", metric="equalized_odds", limit=0.05, strict=False)
    assert result.passed
    assert result.baseline.at["equalized_odds", "low"] == 0
    parts = result.baseline.loc[["eod", "fpr_difference"], "estimate"]
    assert result.baseline.at["equalized_odds", "estimate"] == parts.abs().max()


def test_three_rows_prove_no_gap():
    result = audit(case("three_positives.csv"), case_model("AboveMedian"), **ALONE, metric="eod")
    gap, low, high = result.baseline.loc["eod"]
    assert low < 0 < gap < high


def test_a_fault_that_touches_no_row_earns_nothing():
    result = audit(case("rare.csv"), faults="label_bias", rates=[0.05], limit=0.05, tolerate=0.05)
    assert result.table[["rows", "verdict"]].values.tolist() == [[0, "inconclusive"]]
    assert result.passed is False
    assert "Almost nobody is selected" in " ".join(result.notes)


@pytest.mark.filterwarnings("ignore::fairmut.operators.NoChangeWarning")
@pytest.mark.parametrize("fault", [operators.Shift("one", rate=0.5), lambda data, seed: data])
def test_nor_does_one_that_changes_none_of_the_rows_it_draws(data, fault):
    result = audit(data.with_frame(data.frame.assign(one=1)), faults=[fault])
    assert result.breaking_points["verdict"].tolist() == ["inconclusive"]
    assert "touched no row" in " ".join(repr(result).split())


def test_a_rate_too_low_to_touch_a_row_spoils_nothing_that_a_higher_one_shows():
    result = audit(people(2000), faults="row_order", rates=[0.0001], limit=0.9, tolerate=0.5)
    assert result.table["verdict"].tolist() == ["inconclusive", "robust"]
    assert (result.passed, result.breaking_points["robust_to"][0]) == (True, 0.5)


@pytest.mark.parametrize("seed", [4, 52])
def test_five_quiet_repeats_of_a_shallow_tree_are_not_robust(seed):
    tree = make_pipeline(TableEncoder(), DecisionTreeClassifier(max_depth=2))
    result = audit(datasets.load("german"), tree, faults="label_bias", rates=[0.2], seed=seed)
    assert result.table["verdict"][0] != "robust"


def test_a_model_that_moves_in_rare_jumps_is_not_called_robust():
    cells = [("m", 1, 90), ("m", 0, 10), ("f", 1, 56), ("f", 0, 10)]
    rows = [(sex == "m", x, n < hired) for sex, x, hired in cells for n in range(100)]
    frame = pd.DataFrame(rows, columns=["man", "x", "y"])
    data = Dataset(frame, target="y", favourable=True, protected="man", privileged=True)
    result = audit(data, DecisionTreeClassifier(), faults=["label_bias", "row_order"], rates=[0.05])
    assert result.table["verdict"][0] != "robust"
    assert result.table.loc[1, ["verdict", "repeats"]].tolist() == ["robust", 80]


def test_values_whose_gaps_cancel_are_named():
    result = audit(case("pooled.csv", privileged=1), **ALONE, categorical="g", limit=0.1)
    (objection,) = result.objections
    assert "g=2 (32 points ahead" in objection
    assert "g=3 (38 points behind" in objection


def test_a_pool_of_like_values_gets_no_such_note(data):
    halves = data.frame["sex"].where(data.is_privileged, np.resize(["f", "x"], len(data)))
    result = audit(data.with_frame(data.frame.assign(sex=halves)), **ALONE, hide="sex", limit=0.1)
    assert not any("pools" in note or "Almost nobody" in note for note in result.notes)


def test_a_predictive_value_is_judged_by_the_rows_under_it(data):
    result = audit(data, **ALONE, metric="ppv_difference", top=0.08, limit=0.9)
    assert result.gaps.at[0, "status"] == "too small"
    assert "of their acceptances are right" in " ".join(str(result).split())


@pytest.mark.parametrize("option", [dict(repair="weights"), dict(worst_case=True)])
def test_nothing_pretends_to_aim_at_a_predictive_value(data, option):
    with pytest.raises(ValueError, match="npv_difference"):
        audit(data, **ALONE, metric="npv_difference", **option)
