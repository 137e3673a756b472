"""Today's rules, on the stored fits: here a change to a verdict or an interval can fail."""

import numpy as np
import pandas as pd
import pytest
from support import ROOT

from compendium import pages
from compendium.analysis import calibration, systems, wrong_verdicts
from fairmut import audit
from fairmut.studies.protocols.calibration import repeats

README = " ".join((ROOT / "README.md").read_text().split())
MANUAL = (ROOT / "book/manual/audit.md").read_text()
WRONG = list(wrong_verdicts.WRONG)
LEAST_COVERED = 0.9


def stored(experiment):
    found = pages.by_dataset("calibration")[experiment]
    assert found.complete
    return found


@pytest.mark.parametrize("plain", [False, True])
def test_the_stored_replays_of_the_hard_case_are_todays(plain):
    """If not, run scripts/replay_audits.py. The release checks replay every family."""
    trees = stored("power").of(learner="tree", population="german")
    kept = calibration.stored_power(plain=plain).query("learner == 'tree' & population == 'german'")
    pd.testing.assert_frame_equal(
        calibration.power(trees, plain=plain), kept.reset_index(drop=True), check_dtype=False
    )


def worst_shares():
    """Of each wrong verdict: far from the margin, at it, and for rare strikes."""
    table = calibration.stored_power()
    return [
        wrong_verdicts.away_from_the_margin(table, by=0.5),
        wrong_verdicts.without_rare_strikes(table)[WRONG].max(),
        *(wrong_verdicts.of(table, kind)[WRONG].max() for kind in ("rare", "tenth", "twentieth")),
    ]


def test_few_verdicts_are_wrong_away_from_the_margin():
    table = calibration.stored_power()
    assert wrong_verdicts.away_from_the_margin(table, by=0.5).max() <= calibration.MOST_WRONG
    together = wrong_verdicts.of(table, "stored", "together")
    assert together[WRONG].max(axis=None) <= calibration.MOST_WRONG

    # Saying "inconclusive" every time would never be wrong.
    graded = wrong_verdicts.of(table, "graded")
    best = graded.groupby(["learner", "size"])[["robust", "fragile"]].max()
    assert (best.xs(0, level="size")["robust"] > 0.8).all()
    assert (best.xs(3, level="size")["fragile"] > 0.5).all()


def test_a_t_interval_alone_would_fail_that():
    control = calibration.stored_power(plain=True)
    assert wrong_verdicts.away_from_the_margin(control, by=0.5).max() > 2 * calibration.MOST_WRONG


def test_the_manual_quotes_the_worst_shares():
    for robust, fragile in worst_shares():
        assert f"| {robust:.1%} | {fragile:.1%} |" in MANUAL
    # The page on limits says "up to a tenth".
    assert calibration.MOST_WRONG < worst_shares()[1].max() <= 0.1


@pytest.mark.xfail(reason="the aim is missed, at 2.1% in the worst family", strict=True)
def test_a_fault_that_harms_in_a_tenth_of_the_repeats_is_robust_in_at_most_2_percent():
    assert wrong_verdicts.of(calibration.stored_power(), "tenth")["wrongly_robust"].max() <= 0.02


def test_a_doubt_seldom_stops_a_fair_table():
    assert stored("doubts").table["against"].notna().mean() <= 0.02
    shown = systems.of_doubts(stored("doubts")).iloc[:, 0]
    assert 0 < shown.filter(like="by the check").max() <= shown["All designs"]


def test_the_readme_quotes_the_worst_shares():
    far, at_the_margin, *_, rare = worst_shares()
    assert f"{calibration.stored_power().groupby(calibration.FAMILY).ngroups} families" in README
    for share in (far["wrongly_robust"], *at_the_margin):
        assert f"{share:.1%}" in README
    assert f"{rare['wrongly_robust']:.0%} of audits" in README
    assert f"{calibration.coverage(stored('coverage'))['covered'].min():.0%} of samples" in README


def test_more_rows_settle_the_tree_only_where_a_fault_never_moves_it_or_always_does():
    table = calibration.stored_power()
    large = wrong_verdicts.of_the_tree(table).loc[["48,842", "50,000"]]
    assert large[["0.5 margins", "2 margins", "3 margins"]].min(axis=None) > 0.5
    assert large[["faults as stored", "0 margins"]].max(axis=None) < 0.25
    ratio = table.query("rows == 48_842 & metric == 'disparate_impact' & audit == 'together'")
    assert ratio["robust"].item() == 0


def test_the_baselines_interval_holds_the_truth_in_every_family():
    table = calibration.coverage(stored("coverage"))
    assert table["covered"].min() >= LEAST_COVERED > table["plain"].max()
    assert (table["understated"] <= 1 - table["covered"] + 1e-9).all()
    understated = table["understated"]
    assert f"{understated.mean():.1%} of the samples, and in {understated.max():.0%} for" in MANUAL


def test_the_two_solvers_are_wrong_about_equally_often():
    coverage = calibration.coverage(stored("coverage"))
    theirs, ours = wrong_verdicts.by_solver(calibration.stored_power(), coverage).to_numpy().T
    assert ours == pytest.approx(theirs, abs=0.015)


def test_a_fair_model_seldom_fails_among_ten_groups_and_an_unfair_one_is_named():
    failed, missed, control, named, accused = systems.of_groups(stored("groups"))["share"]
    assert max(failed, missed, accused) <= 0.05
    assert control > 0.25
    assert named >= 0.9


def test_on_a_given_test_set_the_interval_holds_the_truth():
    assert systems.on_a_test_set(stored("holdout")).min(axis=None) >= LEAST_COVERED


def test_rechecked_labels_give_intervals_that_hold_the_truth():
    assert systems.of_rechecks(stored("recheck")).iloc[:, :-1].min(axis=None) >= 0.93


def test_a_mixed_fault_has_the_size_that_was_asked_for():
    case = stored("power").of(learner="logistic", population="german")
    for _, family in calibration.families(case):
        for size in (0.9, 1.1):
            assert family.size(family.graded(size)) == pytest.approx(size, abs=0.03)
        rare = family.rare(1)
        assert family.size(rare) == pytest.approx(1, abs=0.05)
        assert family.with_margin_at(rare).size(rare) == pytest.approx(1)


@pytest.mark.parametrize(
    ("learner", "rate"), [("logistic", 0.02), (repeats.EXACT, 0.2), ("tree", 0.02)]
)
def test_a_replay_of_the_stored_repeats_is_the_audit_itself(learner, rate):
    case = stored("power").of(learner=learner, population="german")
    _, family = next(calibration.families(case))
    pool = family.faults["label_bias", rate]
    sample, _ = repeats._draw("german", 1000, seed=0)
    model = "logistic" if learner == repeats.EXACT else repeats.LEARNERS[learner]
    result = audit(sample, model, faults="label_bias", rates=[rate])
    row = result.table.iloc[0]
    in_order = np.arange(160)[None]
    assert calibration.verdicts_on(family.test, pool, family.baseline, in_order) == row["verdict"]
    effect = family.test.effect("spd", pool[: row["repeats"]], family.baseline)
    assert row[["effect", "low", "high"]].tolist() == pytest.approx(
        list(map(float, effect)), abs=0.002
    )
