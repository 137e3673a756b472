"""What the chapters on repairs compute, on runs worked by hand; and what their prose claims."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from compendium import pages
from compendium.analysis import balancing, editing, group_repair, recovery, relabel, trading
from fairmut import metrics
from fairmut.data.groups import Groups
from fairmut.studies import Results

GOOD, BAD = 40, 60
"""The people of each group, by their label."""


def run(method, ahead, behind, **key):
    """A test set in which each group has so many good and so many bad people accepted."""
    truth = np.tile(np.repeat([True, False], [GOOD, BAD]), 2)
    accepted = np.concatenate(
        [
            np.arange(size) < taken
            for group in (ahead, behind)
            for size, taken in zip((GOOD, BAD), group, strict=True)
        ]
    )
    privileged = np.repeat([True, False], GOOD + BAD)
    counts = Groups.two_sides(privileged).count(truth, accepted)
    scores = metrics.derive(counts)
    return dict(learner="logistic", method=method, **key, **scores, **metrics.as_columns(counts))


def results(*runs):
    table = pd.DataFrame([row | {"split": split} for row in runs for split in range(3)])
    return Results(table, table)


@pytest.fixture
def traded():
    found = results(
        run("none", (40, 0), (20, 0), metric="any"),
        run("weights", (40, 0), (30, 10), metric="spd"),
        run("exponentiated", (30, 0), (20, 0), metric="spd"),
        run("guided", (10, 0), (20, 0), metric="spd"),
    )
    return trading.runs({"made up": found})


def test_a_repair_is_priced_in_accuracy_and_in_each_groups_rate(traded):
    prices = trading.prices(traded)
    # No repair is 90% accurate with a gap of 20 points, and refusing everyone 60% with none.
    assert prices.loc["Tuned weights"].tolist()[:5] == pytest.approx([100, 0, 30, 20, 0])
    assert prices.loc["ExponentiatedGradient"].tolist()[:5] == pytest.approx([50, 5, 15, 0, -10])
    overshot = prices.loc["Guided, sparing rows"]
    assert overshot.tolist()[:5] == pytest.approx([50, 15, 15, 0, -30])
    assert prices.at["Tuned weights", "beats Fairea"] == "1 of 1"


def test_two_repairs_are_compared_at_the_smaller_share_of_the_gap(traded):
    (found,) = trading.at_the_same_gap(traded, "guided", "exponentiated").to_numpy()
    # The first closes one and a half gaps for 15 points, so half a gap for 5, as the second does.
    assert found == pytest.approx([50, 0, 0, 0], abs=1e-9)
    (found,) = trading.at_the_same_gap(traded, "weights", "exponentiated").to_numpy()
    assert found[:2] == pytest.approx([50, -5])


def test_a_narrow_gap_is_no_case():
    found = results(
        run("none", (40, 0), (39, 0), metric="any"), run("weights", (40, 0), (40, 0), metric="spd")
    )
    assert trading.runs({"made up": found}).empty


def test_recovery_is_measured_from_the_clean_model_and_signs_do_not_cancel():
    def planted(repaired):
        return results(
            run("none", (40, 0), (30, 0), metric="any", rate=0.0),
            run("none", (40, 0), (10, 0), metric="any", rate=0.3),
            run("weights", (40, 0), (repaired, 0), metric="eod", rate=0.3),
        )

    over = recovery.distances(planted(34)).loc["logistic"]
    assert over.loc["No repair"].tolist() == pytest.approx([10, -20, -50])
    assert over.loc["Tuned weights, aimed at EOD"].tolist() == pytest.approx([-2, 4, 10])
    both = recovery.across({"over": planted(34), "under": planted(26)})
    assert both.loc["Tuned weights, aimed at EOD"].tolist() == pytest.approx([0, 4, 10])


AIMED = ["weights", "guided", "guided-accuracy", "threshold", "exponentiated"]


@pytest.mark.xfail(reason="it is 0.23 ± 0.51 on Bank's parity gap with boosted trees", strict=True)
def test_the_weights_never_lose_a_fifth_of_a_point_more_than_exponentiated_gradient():
    traded = trading.runs(pages.by_dataset("repair"))
    assert trading.at_the_same_gap(traded, "weights", "exponentiated")["more"].max() < 0.2


def test_the_prose_on_repair_holds_for_the_stored_runs():
    traded = trading.runs(pages.by_dataset("repair"))
    prices = trading.prices(traded)
    aimed = prices.loc[[editing.REPAIRS[method] for method in AIMED]]
    assert (aimed["% of the gap closed"] > 80).all()
    assert (aimed["accuracy lost"] < aimed["Fairea would lose"] / 10).all()
    assert (-prices["group ahead"] > prices["group behind"]).all()
    assert (trading.at_the_same_gap(traded, "weights", "exponentiated")["low"] < 0).all()
    bank = traded.query("dataset == 'bank' and metric == 'spd' and learner == 'boosting'")
    assert bank.query("method == 'weights'")["closed"].mean() > 1.1


def test_the_prose_on_recovery_holds_for_the_stored_runs():
    found = recovery.across(pages.by_dataset("recovery"))
    shifts = found[["shift of SPD", "shift of EOD"]]
    assert (shifts.idxmax() == "No repair").all()
    assert shifts.min(axis=None) > 5
    assert shifts.index[0] == "Drop the protected column"
    for method in AIMED:
        opportunity, parity = (shifts.loc[recovery.label(method, gap)] for gap in ("eod", "spd"))
        assert (opportunity < parity / 2).all()
    lost = found["accuracy lost"]
    assert lost["Tuned weights, aimed at EOD"] / lost["No repair"] == pytest.approx(0.25, abs=0.05)


def test_the_prose_on_balancing_holds_for_the_stored_runs():
    steps = balancing.steps(pages.by_dataset("balancing")["adult"]).sort_index()
    _, cells, *synthesis = balancing.STEPS
    assert (steps.loc[:, cells, "eod"]["high"] < -8).all()
    further = steps.loc[:, synthesis, :]
    assert further["change"].abs().max() < 2
    assert (further.loc["hat", "low"] < 0).all()
    assert (further.loc["hat", "high"] > 0).all()


def test_the_prose_on_balancing_holds_for_kdd():
    found = pages.by_dataset("balancing")["kdd"]
    rows = found.table.set_index(["method", "cells", "learner", "repeat"]).sort_index()
    scores = rows[["balanced_accuracy", "eod"]].abs()
    two, four, smote = scores.loc["weights", 2], scores.loc["weights", 4], scores.loc["smote", 4]
    assert found.table["repeat"].nunique() == 2
    assert (four["eod"] < two["eod"] / 2).all()
    _, cells, *_ = balancing.STEPS
    interval = balancing.steps(found).loc["hat", cells, "eod"]
    assert interval["low"] < 0 < interval["high"]
    gain = (smote - four).groupby("learner").mean() * [1, -1]
    assert gain.loc["hat"].between(0, 0.02).all()
    assert gain.loc["linear"].between(-0.02, 0).all()


def test_a_page_counts_all_runs_but_calls_out_one_class_only_in_the_judged(monkeypatch):
    found, said = pages.by_dataset("balancing")["kdd"], []
    accepted = [column for column in metrics.COUNTS if column.startswith(("tp", "fp"))]
    table = found.table.copy()
    table.loc[table["cells"] == 0, accepted] = 0
    found = replace(found, table=table)
    monkeypatch.setattr(pages, "say", said.append)
    pages.introduce("balancing", "kdd", found, judged=found.of(cells=[2, 4]))
    assert said == ["This page rests on **28 of 28** runs at paper scale."]
    pages.introduce("balancing", "kdd", found)
    assert "predicts one class" in said[-1]


def test_the_prose_on_many_groups_holds_for_the_stored_runs():
    rates = group_repair.rates(pages.by_dataset("group_repair"))
    found, moved = group_repair.summary(rates), group_repair.changes(rates)
    ours, theirs = (found.loc["Adult", key] for key in ("Group weights", "ExponentiatedGradient"))
    assert ours["range"] <= theirs["range"] + 1
    assert ours["accuracy"] >= theirs["accuracy"] - 0.3
    for case, most in [("ACS Coverage", 5), ("ACS Coverage, race hidden", 8)]:
        assert group_repair.furthest_from_white(rates, case, "group_weights")[1] <= most
    for case in ("Adult", "COMPAS"):
        methods = found.loc[case].drop(group_repair.NOISE)
        assert methods["range"].idxmin() == "Group weights"
        theirs = methods.loc[["ExponentiatedGradient", "ThresholdOptimizer"], "accuracy"]
        assert methods.at["Group weights", "accuracy"] > theirs.max() - 0.1
    assert (moved.loc["COMPAS", "Group weights"] > 0).sum() == 1
    assert moved.at[("ACS Coverage", "Black"), "Group weights"] == pytest.approx(-10, abs=2)
    hidden = found.loc["ACS Coverage, race hidden", "accuracy"]
    ours = hidden["No repair"] - hidden["Group weights"]
    assert ours > 5
    assert hidden["No repair, at 0.5"] - hidden["ExponentiatedGradient"] == pytest.approx(
        ours / 4, abs=0.3
    )


def test_the_prose_on_rechecked_labels_holds_for_the_stored_runs():
    stored = pages.by_dataset("relabel")
    shifts = relabel.shifts(stored)
    first_four = shifts[shifts["dataset"].isin(relabel.FIRST_FOUR)]
    main = first_four[first_four["bias"] == relabel.MAIN]
    for _, own in relabel.by_set(main).groupby("learner"):
        far = own.groupby(["method", "budget"])["distance"].mean()
        assert far["relabel", 400] < far["rate given", 0] + 1
        assert far["corrected", 400] > far["none", 0] / 2
    far = main.query("learner == 'logistic'").pivot_table(
        "distance", "dataset", ["method", "budget"]
    )
    assert [(far["relabel", rows] > far["gap", 0]).sum() for rows in (50, 200)] == [3, 0]

    held_out = shifts.drop(first_four.index)
    is_clear = relabel.leads(held_out).map(lambda lead: lead.low > 0)
    assert is_clear["further off"].tolist() == [False, True, False, False, False, False]
    assert is_clear["less accurate"].xs("Train on those rows alone", level="rival").all()
    for own in (first_four, held_out):
        erring = relabel.with_errors(own).xs("Relabel", level="method")
        assert (erring["10% wrong"] / erring["0% wrong"]).between(1.6, 3).all()

    by_set = relabel.by_method(main, "dataset").loc["logistic"]
    assert by_set.loc["Guess the rate"].idxmin() == "adult"
    assert by_set.at["Correct the rechecked rows", "german"] == 0
    assert by_set.loc["Relabel"].drop("german").mean() < 3

    kinds = relabel.by_method(first_four, "bias").xs("Relabel", level="method")
    assert (kinds.idxmax(axis="columns") == "30%, both ways").all()
    assert (kinds["no bias"] == 0).all()

    students = relabel.of_the_students(stored["student-judged"])
    means = students.groupby(["bias", "method", "budget", "learner"]).mean()
    clean, real, planted, matched = (
        means.loc[bias, "none", 0] for bias in ("none", "real", "random", "matched")
    )
    assert (real["usual"] < -20).all()
    assert ((means.loc["real", "relabel", 100] - clean)[["usual", "accuracy"]].abs() < 1.5).all(
        axis=None
    )
    assert ((planted - clean)["top"] < 2 * (real - clean)["top"]).all()
    assert (matched["top"] < real["top"]).all()
    assert means["accuracy"].max() < 83


def test_a_lead_on_one_set_has_the_corrected_interval():
    shifts = relabel.shifts({"adult": pages.by_dataset("relabel")["adult"]})
    runs = shifts.query("learner == 'logistic' and bias == @relabel.MAIN and budget == 400")
    far = runs.pivot(index="split", columns="method", values="distance")
    lead = far["alone"] - far["relabel"]
    plain = stats.ttest_1samp(lead, 0).confidence_interval().high - lead.mean()
    reach = plain * (1 + 10 * 0.3 / 0.7) ** 0.5
    expected = lead.mean() + np.array([0, -reach, reach])
    assert relabel.leads(shifts).iloc[0, 0] == pytest.approx(expected)
