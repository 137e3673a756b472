"""Every row is scored, or left out by name, or allowed for wherever it may fall."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from support import PLAIN_FLAGS, PLAIN_ROLES, baseline, plain, spd, true_spd

from fairmut import Dataset, audit, compare, metrics, operators

pytestmark = pytest.mark.usefixtures("few_repeats")
TRAIN, TEST = plain(3000), plain(3000, seed=1)
REFUSED = (TEST["g"] == 0) & (TEST["x"] < 0.4)


def blanked(frame, name, rows):
    return frame.assign(**{name: frame[name].mask(rows)})


@pytest.mark.parametrize("metric", ["spd", "eod", "disparate_impact", "ppv_difference"])
@pytest.mark.parametrize("columns", ["y", "d", "yd", "gyd"])
def test_the_range_is_that_of_brute_force(metric, columns):
    """Each row lacks one cell."""
    frame = TEST[:200].assign(d=lambda rows: 1 * (rows["x"] > 0.4))
    rows = frame.groupby(["g", "y", "d"]).head(1).index[:7]
    cells = list(zip(rows, np.resize(list(columns), 7), strict=True))
    found = []
    for values in [*product([0, 1], repeat=7), [np.nan] * 7]:
        filled = frame.astype(float)
        for cell, value in zip(cells, values, strict=True):
            filled.loc[cell] = value
        if filled.notna().all(axis=None):
            found.append(metrics.score(filled["y"], filled["d"], filled["g"], privileged=1)[metric])
    gaps = audit(Dataset(filled, **PLAIN_ROLES), decisions="d", accepted=1, metric=metric).gaps
    assert gaps.loc[0, ["least", "most"]].tolist() == pytest.approx([min(found), max(found)])


@pytest.mark.parametrize("rule", [{}, dict(top=0.3), dict(weights="w")])
@pytest.mark.parametrize("model", ["logistic", LogisticRegression()])
def test_the_parity_gap_counts_test_rows_without_a_label(model, rule):
    train, test = (own.assign(w=1 + own.index % 3) for own in (TRAIN, TEST))
    whole = baseline(train, model, test, by=["g"], **rule)
    result = baseline(train, model, blanked(test, "y", REFUSED), by=["g"], **rule)
    columns = ["rows", "estimate", "low", "high", "least", "most"]
    pd.testing.assert_frame_equal(result.gaps[columns], whole.gaps[columns])
    pd.testing.assert_series_equal(result.groups["selected"], whole.groups["selected"])
    decided = result.final_model().predict(test)
    assert spd(result) == pytest.approx(true_spd(decided, test, test.get(rule.get("weights"))))


@pytest.mark.parametrize("design", [{}, dict(order_by="day"), dict(split_by="person")])
def test_and_on_random_splits_and_the_latest_rows(design):
    frame = TEST.assign(day=np.random.default_rng(0).permutation(3000))
    frame = frame.assign(person=frame.index // 2) if "split_by" in design else frame
    hurt = blanked(frame, "y", REFUSED & (frame.index % 5 > 0))
    options = dict(hide=["g", "day"], **design)
    assert spd(baseline(hurt, **options)) == pytest.approx(
        spd(baseline(frame, **options)), abs=0.04
    )
    assert spd(baseline(hurt.dropna(), **options)) > 0


def test_a_gap_that_needs_labels_is_that_of_the_complete_rows():
    hurt = blanked(TEST, "y", REFUSED)
    first, second = (baseline(own, metric="eod").baseline for own in (hurt, hurt.dropna()))
    assert first.loc["eod"].tolist() == pytest.approx(second.loc["eod"].tolist())


def test_a_group_that_has_no_label_at_all_is_judged():
    frame = TEST.assign(k=np.where(TEST["x"] < -1, "c", np.where(TEST.index % 2, "a", "b")))
    gaps = baseline(blanked(frame, "y", frame["k"] == "c"), by=["k"], hide=["k"], limit=0.1).gaps
    assert gaps.set_index("group").at["k=c", "status"] == "beyond"


def test_min_rows_does_not_set_aside_a_group_whose_decisions_are_blank():
    frame = TEST.assign(k=TEST.index % 3, d=1 * (TEST["z"] > 0))
    data = Dataset(blanked(frame, "d", (frame["k"] == 2) & (frame.index > 30)), **PLAIN_ROLES)
    result = audit(data, decisions="d", accepted=1, by=["k"], min_rows=100, limit=0.9)
    assert "or bring more of k=2" in " ".join(result.doubts)


@pytest.mark.parametrize("column", ["y", "g", "k", "year"])
@pytest.mark.parametrize(
    "mode", ["--fault=none", "--fault=none --test=a.csv", "--decisions=d --accepted=1"]
)
def test_a_few_blanks_cause_no_doubt_and_many_do(mode, column, run, tmp_path, monkeypatch):
    monkeypatch.undo()
    monkeypatch.chdir(tmp_path)

    def table(seed, blanks):
        frame = plain(3000, seed).assign(k=lambda rows: rows.index % 2, year=2024)
        frame = frame.assign(g=frame.index // 2 % 2, d=1 * (frame["x"] > 0.4))
        return blanked(frame, column, frame.index.isin(frame.index[frame["d"] == 0][:blanks]))

    words = ["audit", "b.csv", *PLAIN_FLAGS, *mode.split(), "--by=k", "--where=year=2024"]
    statuses = []
    for blanks in (8, 1400):
        table(0, blanks).to_csv("a.csv", index=False)
        table(1, 0 if "--test" in mode else blanks).to_csv("b.csv", index=False)
        status, _, _ = run(*words, "--metric=eod", "--limit=0.2", "--json", "--jobs=1")
        statuses.append(status)
    assert statuses == [0, 1]


def test_rows_that_the_model_cannot_digest_count_as_undecided():
    encoder = make_column_transformer((OneHotEncoder(), ["g"]), remainder="passthrough")
    model = make_pipeline(encoder, LogisticRegression())
    test = blanked(blanked(TEST, "g", TEST.index < 3), "y", TEST.index % 3 == 0)
    result = baseline(TRAIN, model, test, limit=0.6)
    assert not result.doubts
    assert "can't decide on 3 row(s)" in " ".join(result.notes)
    assert spd(result) == pytest.approx(spd(baseline(TRAIN, model, TEST[3:])))


def test_a_split_parts_the_incomplete_rows_and_any_other_change_leaves_them_in_doubt():
    data = Dataset(blanked(TEST, "y", REFUSED & (TEST.index % 2 == 0)), **PLAIN_ROLES)
    train, test = data.split(test_size=0.3)
    rows = audit(train, test=test, faults=[]).gaps.at[0, "rows"]
    assert rows == pytest.approx(0.3 * (TEST["g"] == 0).sum(), rel=0.1)
    gaps = audit(operators.Noise("x", rate=0.1)(data), faults=[]).gaps
    assert gaps.at[0, "least"] < gaps.at[0, "estimate"] - 0.1


def test_blanks_count_under_a_tolerated_fault_too(monkeypatch):
    monkeypatch.undo()
    test = blanked(TEST, "g", TEST.index % 25 == 0)
    options = dict(faults="label_bias", rates=[0.2], test=test, limit=0.9, tolerate=0.2)
    data = Dataset(TRAIN, **PLAIN_ROLES)
    first = audit(data, **options)
    tight = 0.005 - first.gaps.at[0, "low"] - first.table.at[0, "low"]
    result = audit(data, **options | dict(limit=tight))
    assert [doubt[:22] for doubt in result.doubts] == ["Rows with a blank cell"]
    assert audit(data, **options | dict(limit=tight, tolerate=None)).proven


def test_candidates_are_paired_on_the_rows_without_a_label_too():
    train = Dataset(TRAIN, **PLAIN_ROLES)
    found = [
        compare(train, {"a": "logistic"}, repair="reweigh", faults=[], test=test).differences
        for test in (TEST, blanked(TEST, "y", REFUSED))
    ]
    pd.testing.assert_series_equal(*(own.set_index("score").loc["gap size"] for own in found))


@pytest.mark.parametrize("known", [0, 6])
@pytest.mark.parametrize(
    ("column", "metric"), [("d", "spd"), ("y", "eod"), ("y", "equalized_odds")]
)
def test_blanks_do_not_hide_a_pooled_value(column, metric, known):
    frame = plain(20_000).assign(g=lambda rows: np.where(rows.index < 200, 2, rows.index % 2))
    frame["d"] = 1 * ((frame["z"] > 0) & (frame["g"] != 2))
    data = Dataset(blanked(frame, column, frame.index < 200 - known), **PLAIN_ROLES)
    result = audit(data, decisions="d", accepted=1, metric=metric, limit=0.1)
    assert "past the limit: g=2." in " ".join(result.doubts)


def test_a_blank_score_may_push_others_out_of_the_top():
    frame = TEST.assign(d=TEST["x"])
    hidden = frame["x"].rank(ascending=False) <= 200
    whole, result = (
        audit(Dataset(own, **PLAIN_ROLES), decisions="d", top=0.2)
        for own in (frame, blanked(frame, "d", hidden))
    )
    assert result.gaps.at[0, "least"] <= spd(whole) <= result.gaps.at[0, "most"]
    assert len(result.recheck(rows=50)) == 50


def test_a_group_without_labels_may_break_the_ratio_beside_another_metric():
    frame = TEST.assign(k=TEST.index % 3, d=1 * ((TEST["z"] > 0) & (TEST.index % 3 < 2)))
    data = Dataset(blanked(frame, "y", frame["k"] == 2), **PLAIN_ROLES)
    result = audit(
        data, decisions="d", accepted=1, by=["k"], metric="eod", limit=0.5, min_ratio=0.8
    )
    assert "k=2 (a ratio of 0.00" in result.objections[0]
    assert str(result).startswith("Failed. The gap is beyond the limit for 1 of 2 groups")
