"""What our chapters on stream learners say in fixed words is what the stored runs show."""

import pytest

from compendium import pages
from compendium.analysis import leads, other_streams, published, steering, stream_claims
from compendium.analysis.verdicts import HOLDS, OPEN, STANDS
from compendium.figures import labels, style
from fairmut import metrics
from fairmut.datasets.catalogue import STUDENTS
from fairmut.studies.protocols.other_streams import LEARNERS, MAIN
from fairmut.studies.protocols.streams import FAIRLOGISTIC, REVERSED, THRESHOLDS

GAPS = ["spd", "eod"]


@pytest.fixture(scope="module")
def elsewhere():
    stored = pages.by_dataset("other_streams")
    assert all(found.complete for found in stored.values())
    return stored


@pytest.fixture(scope="module")
def students():
    stored = pages.by_dataset("streams", datasets=list(STUDENTS))
    assert all(found.complete for found in stored.values())
    return stored


def test_the_verdicts_on_other_data(elsewhere):
    claims = other_streams.claims(elsewhere)
    assert claims[other_streams.SMALLER].verdict == claims[other_streams.OWN].verdict == STANDS
    assert claims[other_streams.SMALLER].outcomes[HOLDS] == 9
    assert set(claims["Situation testing makes it fairer"].outcomes) == {OPEN}


def test_where_and_why_cfsmote_fails(elsewhere):
    means = other_streams.means(elsewhere, list(LEARNERS))
    compas, coverage = means.loc["compas"], means.loc["acs-coverage"]
    assert compas.at["cfsmote-hat", "eod"] / compas.at["hat", "eod"] == pytest.approx(
        0.75, abs=0.05
    )
    assert compas.loc[["fabboo-eqop", "fairlogistic-eod"], "eod"].abs().round(1).max() <= 1
    accuracy = means["balanced_accuracy"].unstack("learner")
    assert (accuracy["fabboo-eqop"] > accuracy["cfsmote-hat"]).sum() == 3
    assert round(accuracy.at["bank", "hat"] - accuracy.at["bank", "cfsmote-hat"]) == 4
    assert round(means.at[("bank", "fabboo-sp"), "accepted"]) == 86
    assert 2.5 < coverage.at["cfsmote-hat", "spd"] / coverage.at["hat", "spd"] < 3
    for own in (compas, coverage):
        variants = own.loc[["cfsmote-hat-untested", "cfsmote-hat-sides"], GAPS]
        assert (variants - own.loc["cfsmote-hat", GAPS]).abs().max(axis=None) < 1.2

    assert coverage.loc[["hat", "cfsmote-hat"], "accepted"].tolist() == pytest.approx(
        [15, 31], abs=2
    )
    alike = coverage.loc[["hat-threshold", "cfsmote-hat", "fairlogistic-eod"], "spd"]
    stored = {("streams", "acs-coverage"): elsewhere["acs-coverage"]}
    assert round(stream_claims.scores(stored, "acs-coverage", "hat")["labels"].mean()) == 9
    assert alike.between(7.5, 11).all()
    assert abs(coverage.at["cfsmote-hat", "eod"]) < 1


def test_with_two_groups_the_side_is_all_that_cfsmote_can_see(elsewhere):
    whole, sides = (
        elsewhere["bank"].of(learner=key).table[metrics.COUNTS].to_numpy()
        for key in ("cfsmote-hat", "cfsmote-hat-sides")
    )
    assert (whole == sides).all()


def test_the_gaps_that_pooling_hides(elsewhere):
    parity, opportunity = (other_streams.group_gaps(elsewhere, MAIN, gap) for gap in GAPS)
    asian = parity.loc["acs-coverage", "Asian"]
    assert (asian[["fabboo-sp", "fairlogistic-spd"]] < -20).all()
    assert round(asian["hat"]) == -8
    closing = opportunity.loc["acs-coverage"][["fairlogistic-eod", "cfsmote-hat"]].round()
    assert closing.loc[[other_streams.POOLED, "Asian"]].to_numpy().tolist() == [[0, 0], [-18, -26]]
    assert round(parity.at[("acs-income", "Asian"), "fairlogistic-spd"]) == 22


def test_thresholds_close_the_gaps_between_the_races(elsewhere):
    found = other_streams.between_groups(elsewhere, [*FAIRLOGISTIC, *THRESHOLDS])
    worst = found["in the worst shuffle"].unstack()
    assert worst.loc[["compas", "acs-coverage"], THRESHOLDS].max(axis=None) < 3
    assert 4 < worst.at["acs-income", "thresholds-eod"] < 7
    assert worst[FAIRLOGISTIC].min(axis=None) > 10
    accuracy = found["balanced_accuracy"].unstack()
    gain = accuracy[THRESHOLDS] - accuracy[FAIRLOGISTIC].to_numpy()
    assert gain.loc["compas"].round().tolist() == [4, 8]
    assert gain.min(axis=None) > -2


@pytest.mark.parametrize("gap", GAPS)
def test_reading_the_group_pays_on_compas_alone(elsewhere, students, gap):
    everywhere = pages.by_dataset("streams") | elsewhere | students
    found = leads.leads(everywhere, gap, f"thresholds-{gap}", [f"fairlogistic-{gap}"])
    assert len(found) == 11
    assert found["lead"].drop("compas").abs().max() < 2
    fabboo = [key for key in leads.AIMING[gap] if "fabboo" in key]
    found = leads.leads(everywhere, gap, f"thresholds-{gap}", fabboo)
    assert (found["lead"] > found["margin"]).mean() > 0.5


def test_the_lead_on_the_papers_streams():
    stored = pages.by_dataset("streams")
    kdd = stored["kdd"].table.groupby("learner")["accuracy"].mean()
    for ours, theirs in zip(FAIRLOGISTIC, ["fabboo-eqop", "fabboo-sp"], strict=True):
        assert round(100 * (kdd[theirs] - kdd[ours])) == 4
    assert kdd[[*FAIRLOGISTIC, *steering.RIVALS]].max() < 0.93
    for found in stored.values():
        means = found.table.groupby("learner")[["balanced_accuracy", "seconds"]].mean()
        share = means.loc["recommended"] / means.loc["cfsmote-arf"]
        assert share["balanced_accuracy"] >= 1
        assert share["seconds"] == pytest.approx(0.1, abs=0.03)

    ladder = leads.ladder(stored["adult"], pages.by_dataset("balancing")["adult"])
    ladder = ladder.set_axis(list(leads.LADDER))
    accuracy = ladder["balanced_accuracy"]
    assert accuracy["fairlogistic-eod"] - accuracy["fairlogistic-eod-forest"] < 0.3
    assert ladder.at["linear", "eod"] < 1 < 10 < ladder.at["forest-threshold", "eod"]


def test_a_rival_that_can_correct_nothing_is_not_the_one_to_beat(students):
    found = leads.leads(students, "spd", "fairlogistic-spd", leads.AIMING["spd"])
    assert set(found["rival"]) == {"FABBOO-SP, helping men"}
    assert round(found["lead in plain accuracy"].min()) == -13


def test_fabboo_nears_the_authors_figures_only_when_it_helps_the_men(students):
    theirs = published.read("students").set_index("learner")
    for learner, gap in [("fabboo-sp", "spd"), ("fabboo-eqop", "eod")]:
        ours = steering.by_scenario(students, gap)["student-internet-era"]
        assert abs(ours[f"{learner}-reversed"] - theirs.at[learner, gap]) < 1
        assert ours[learner] - theirs.at[learner, gap] > 2


def test_the_five_scenarios(students):
    others = dict(students)
    adjusted = others.pop("student-grade-category-adjusted")
    accuracy = steering.by_scenario(others, "balanced_accuracy")
    ours = [*FAIRLOGISTIC, *THRESHOLDS]
    lead = accuracy.loc["fairlogistic-eod"] - accuracy.drop(ours).max()
    assert lead.between(0, 2).all()
    assert (accuracy.loc["fairlogistic-eod"] - accuracy.loc["thresholds-eod"]).abs().max() < 0.5
    for learner, most in (dict.fromkeys(ours, 0.5) | dict.fromkeys(REVERSED, 4)).items():
        assert steering.by_scenario(others, steering.held_gap(learner)).loc[learner].max() < most
    assert (accuracy.loc["fabboo-sp"] - accuracy.loc[list(REVERSED)]).max(axis=None) < 3

    fifths = steering.by_fifth(adjusted, "balanced_accuracy")
    assert fifths.pop("whole stream").idxmax() == "hat"
    assert fifths.loc["hat"].max() < 55
    after = fifths.iloc[:, 2:].mean(axis="columns").sort_values().index
    assert set(after[-4:]) == {"fabboo-sp", "fabboo-eqop", *REVERSED}
    assert set(after[-9:-4]) == {*ours, "cfsmote-hat"}
    recall = steering.by_fifth(adjusted, "recall").loc[FAIRLOGISTIC]
    assert recall.min(axis=None) > 40
    assert (recall.idxmin(axis="columns") == "fifth 3").all()


def test_the_labels_of_crowded_points_do_not_overlap():
    canvas, (ax,) = style.figure()
    ax.set(xlim=(0, 1), ylim=(0, 1))
    points = {f"learner {n}": (0.5 + n / 100, 0.5) for n in range(4)}
    labels.label_points(canvas, {ax: points})
    boxes = [text.get_window_extent() for text in ax.texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 4
