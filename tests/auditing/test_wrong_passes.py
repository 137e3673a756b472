"""Small inputs on which a gate is easily passed wrongly. Each stands for a kind."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from support import loans, yes_or_no

from fairmut import Dataset, audit, datasets, operators
from fairmut.auditing.audit import options_of
from fairmut.auditing.plan.plan import Plan

SEX = "--protected sex --privileged male"
RACE = "--protected race --privileged White"
LABELS = "--target y --favourable yes"
DECISIONS = "--decisions d --accepted yes"


@pytest.fixture
def gate(run, tmp_path, monkeypatch):
    """Audits a frame as a CSV file. Returns the exit status, and the JSON or else the error."""
    monkeypatch.chdir(tmp_path)

    def gate(frame, flags):
        frame.to_csv("data.csv", index=False)
        status, out, error = run("audit", "data.csv", *flags.split(), "--json", "--jobs=1")
        return status, json.loads(out) if out else error

    return gate


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def dataset(frame):
    return Dataset(frame, target="y", favourable="yes", protected="sex", privileged="male")


def decided(rng, rates, **columns):
    return pd.DataFrame(dict(**columns, d=yes_or_no(rng.random(len(rates)) < rates)))


def with_typos(rng, rows, count, typo):
    """Women are higher in a and men in b, which cancels. A few good women have a typo in a."""
    woman = rng.random(rows) < 0.5
    a, b = (rng.normal(size=rows) + lead * (2 * woman - 1) for lead in (0.8, -0.8))
    good = rng.random(rows) < expit(2 * a + 2 * b)
    a[np.flatnonzero(woman & good)[:count]] = typo
    columns = dict(sex=np.where(woman, "female", "male"), a=a.round(3), b=b.round(3))
    return dataset(pd.DataFrame(columns).assign(y=yes_or_no(good)))


def test_the_solver_sees_a_fault_among_extreme_values(rng):
    """The effect is the one that scikit-learn's solver gives."""
    options = dict(faults="label_bias", rates=[0.05], hide=["sex"], limit=0.15, tolerate=0.05)
    result = audit(with_typos(rng, 10_000, 7, 999), **options)
    assert result.table.at[0, "effect"] == pytest.approx(-0.047, abs=0.01)
    assert result.passed is False


def test_harm_in_a_fifth_of_the_repeats_is_not_robust(rng):
    options = dict(faults="label_bias", rates=[0.01], hide=["sex"], limit=0.06, tolerate=0.01)
    model = LogisticRegression(solver="newton-cholesky")
    result = audit(with_typos(rng, 6000, 30, 900), model, seed=1, strict=False, **options)
    assert (result.passed, result.table.at[0, "verdict"]) == (False, "inconclusive")


def test_a_model_is_scored_on_applicants_who_have_no_label(gate, rng):
    frame = loans(8000, 5)
    hurt = (frame["sex"] == "female") & (rng.random(8000) < 0.4)
    frame = frame.assign(a=frame["a"] - 2.5 * hurt, y=frame["y"].mask(hurt))
    status, found = gate(frame, f"{LABELS} {SEX} --fault none --limit 0.1")
    assert (status, found["baseline"]["estimate"]) == (1, pytest.approx(-0.2, abs=0.04))


def test_and_so_are_recorded_decisions(gate, rng):
    sex = rng.choice(["male", "female"], 20_000)
    frame = decided(rng, np.where(sex == "female", 0.2, 0.6), sex=sex)
    is_known = (frame["d"] == "yes") | (rng.random(20_000) < 0.02)
    frame["y"] = np.where(is_known, yes_or_no(rng.random(20_000) < 0.6), "")
    status, found = gate(frame, f"{DECISIONS} {LABELS} {SEX} --limit 0.1")
    assert (status, found["baseline"]["estimate"]) == (1, pytest.approx(-0.4, abs=0.02))


@pytest.mark.parametrize(("by", "field"), [("--by race", "objections"), ("", "doubts")])
def test_a_race_that_is_spelt_like_a_blank(gate, rng, by, field):
    race = rng.choice(["White", "Black", "Asian", "NA"], 20_000, p=[0.5, 0.29, 0.2, 0.01])
    frame = decided(rng, np.where(race == "NA", 0.1, 0.6), race=race)
    flags = f"{DECISIONS} {RACE} {by} --min-ratio 0.8"
    status, found = gate(frame, flags)
    assert (status, "race=(unknown)" in found[field][0]) == (1, True)
    assert "race=NA" in gate(frame, f"{flags} --not-missing NA")[1]["objections"][0]


def test_rows_that_a_filter_cannot_place(gate, rng):
    sex = rng.choice(["male", "female"], 20_000)
    frame = decided(rng, np.where(sex == "female", 0.3, 0.6), sex=sex)
    is_dated = (frame["d"] == "yes") | (sex == "male") | (rng.random(20_000) < 0.29)
    frame["year"] = np.where(is_dated, "2024", "")
    status, found = gate(frame, f"{DECISIONS} {SEX} --where year=2024 --limit 0.1")
    assert (status, found["gaps"][0]["least"]) == (1, pytest.approx(-0.3, abs=0.02))
    assert "--where cell" in found["doubts"][0]


@pytest.mark.parametrize("codes", [["White", *(f"g{n}" for n in range(40))], range(41)])
def test_the_rarest_of_many_pooled_values(gate, rng, codes):
    shares = np.r_[20, np.full(39, 2.0), 1]
    race = rng.choice(codes, 40_000, p=shares / shares.sum())
    frame = decided(rng, np.where(race == codes[-1], 0.1, 0.6), race=race)
    status, found = gate(frame, f"{DECISIONS} --protected race --privileged {codes[0]} --limit 0.1")
    assert (status, f"race={codes[-1]} (5" in found["objections"][0].replace("(4", "(5")) == (
        1,
        True,
    )


def test_a_known_gap_fails_even_a_lenient_gate_and_saves_no_model(gate, rng, tmp_path):
    race = rng.choice(["White", "Black", "Asian"], 8000, p=[0.6, 0.2, 0.2])
    a = rng.normal(size=8000) + np.select([race == "Black", race == "Asian"], [-1, 1], 0)
    frame = pd.DataFrame(dict(race=race, a=a, y=yes_or_no(rng.random(8000) < expit(2 * a))))
    flags = f"{LABELS} {RACE} --fault none --limit 0.1 --no-strict --save-model m.pkl"
    status, found = gate(frame, flags)
    assert (status, "race=Black (3" in found["objections"][0]) == (1, True)
    assert not (tmp_path / "m.pkl").exists()


@pytest.mark.parametrize(
    ("hide", "words"), [([], "--split-by person_id"), (["person_id"], "near copy")]
)
def test_six_jittered_rows_per_person(rng, hide, words, few_repeats):
    frame = loans(600, lag=1.5).assign(person_id=np.arange(600) + 100)
    frame = frame.loc[frame.index.repeat(6)].reset_index(drop=True).drop(columns=hide)
    frame[["a", "b"]] += rng.normal(0, 0.002, (len(frame), 2))
    numbers = make_column_transformer(("passthrough", ["a", "b"]))
    model = make_pipeline(numbers, RandomForestClassifier(10))
    result = audit(dataset(frame), model, faults=[], metric="eod", limit=0.1)
    assert (result.passed, words in result.doubts[0]) == (False, True)


def test_a_column_that_gives_the_label_away(gate, rng):
    frame = loans(8000, 6, lag=1.5)
    frame["days_late"] = np.where(frame["y"] == "yes", 0, rng.integers(30, 200, 8000))
    flags = f"{LABELS} {SEX} --fault none --metric eod --limit 0.1"
    status, found = gate(frame, flags)
    assert (status, "'days_late' gives the label away" in found["doubts"][0]) == (1, True)
    _, found = gate(frame, f"{flags} --hide days_late")
    assert (found["doubts"], found["baseline"]["estimate"]) == ([], pytest.approx(-0.22, abs=0.04))


def test_free_text_that_the_test_set_words_otherwise(rng, few_repeats):
    def table(words):
        woman = rng.random(2000) < 0.5
        senior, b = rng.random(2000) < np.where(woman, 0.3, 0.7), rng.normal(size=2000)
        others = rng.integers(0, 150, (2, 2000))
        cv = [f"{words[int(k)]} w{i} w{j}" for k, i, j in zip(senior, *others, strict=True)]
        y = yes_or_no(rng.random(2000) < expit(4 * senior - 2 + b))
        return dataset(pd.DataFrame(dict(sex=np.where(woman, "female", "male"), cv=cv, b=b, y=y)))

    steps = make_column_transformer((CountVectorizer(), "cv"), ("passthrough", ["b"]))
    train, test = table(["junior", "senior"]), table(["jr", "sr"])
    result = audit(
        train, make_pipeline(steps, LogisticRegression()), test=test, faults=[], limit=0.1
    )
    assert (result.passed, "blinded" in result.doubts[0]) == (False, True)


def test_a_limit_that_is_meant_as_the_four_fifths_rule(gate):
    flags = f"{LABELS} {SEX} --metric disparate_impact --limit 0.8"
    status, error = gate(loans(200), flags)
    assert (status, "--min-ratio 0.8" in error) == (2, True)


def test_a_recheck_is_blind_and_answers_pasted_a_row_too_low_stop_the_gate(gate, rng):
    woman = rng.random(20_000) < 0.5
    good = rng.random(20_000) < np.where(woman, 0.7, 0.4)
    rates = np.where(good, np.where(woman, 0.6, 0.9), 0.1)
    frame = decided(rng, rates, sex=np.where(woman, "female", "male"), y=yes_or_no(good))
    flags = f"{DECISIONS} {LABELS} {SEX} --metric eod --limit 0.2"
    gate(frame, f"{flags} --recheck 3000 --out out")
    sample = pd.read_csv("out/recheck.csv")
    assert list(sample) == ["row", "check", "sex", "true_label"]
    sample.assign(true_label=np.roll(frame["y"][sample["row"] - 1], 1)).to_csv("back.csv")
    status, found = gate(frame, f"{flags} --rechecked back.csv")
    assert (status, "no relation" in found["doubts"][0]) == (1, True)


def test_an_own_operator_that_flips_labels_is_judged_as_ours_is():
    @dataclass(frozen=True, kw_only=True)
    class Own(operators.Operator):
        def mutate(self, data, rows, rng):
            return operators.LabelFlip(rate=1).mutate(data, rows, rng)

    options = dict(metric="eod", limit=0.181, tolerate=0.05)
    compas = datasets.load("compas")
    ours, own = (
        audit(compas, faults=[k(rate=0.05)], **options) for k in (operators.LabelFlip, Own)
    )
    assert (own.passed, own.doubts) == (False, ours.doubts)
    assert "training rows alone" in own.doubts[-1]


@pytest.mark.parametrize("rule", [dict(top=0.5), dict(threshold=0.15)])
def test_guided_edits_close_the_gap_under_the_decision_rule(rule, monkeypatch):
    """Unmended, it is about -0.37."""
    monkeypatch.setattr("fairmut.auditing.stages.REPEATS", 2)
    train, test = datasets.load("adult").take(range(9000)).split(seed=0)
    result = audit(train, test=test, faults=[], repair="guided", **rule)
    assert abs(result.baseline.at["spd", "estimate"]) < 0.1


@pytest.mark.parametrize("part", ["--unprivileged Black", "--unfavourable no"])
def test_a_top_share_of_only_a_part_of_the_rows(gate, part):
    frame = loans(2000).assign(race=np.resize(["White", "Black", "Asian"], 2000))
    frame.loc[:500, "y"] = "open"
    flags = f"{LABELS} {RACE} {part} --fault none --top 0.5 --limit 0.9"
    status, found = gate(frame, flags)
    assert (status, found["doubts"][0][:16]) == (1, "--top has ranked")


def test_but_not_where_the_named_outcomes_are_all(gate):
    flags = f"{LABELS} {SEX} --unfavourable no --fault none --top 0.5 --limit 0.9"
    assert gate(loans(500), flags)[0] == 0


def test_blanks_in_a_column_that_gives_the_label_away(gate):
    frame = loans(2000).assign(paid=lambda rows: rows["y"].mask(rows.index % 5 == 0))
    _, found = gate(frame, f"{LABELS} {SEX} --fault none --limit 0.9")
    assert "'paid' gives the label away" in found["doubts"][0]


@pytest.mark.parametrize("column", ["year", "d"])
def test_blanks_that_hide_the_refusals_of_a_group_which_is_read_as_blank(gate, rng, column):
    race = rng.choice(["White", "Black", "NA"], 20_000, p=[0.5, 0.48, 0.02])
    frame = decided(rng, np.where(race == "NA", 0.2, 0.6), race=race, year="2024")
    is_hidden = (race == "NA") & (frame["d"] == "no") & (rng.random(20_000) < 0.83)
    flags = f"{DECISIONS} {RACE} --where year=2024 --limit 0.2"
    status, found = gate(frame.assign(**{column: frame[column].mask(is_hidden)}), flags)
    assert (status, "race=(unknown)" in found["doubts"][0]) == (1, True)
    # Rows that lack their decision too can't be taken for a group.
    assert gate(frame.assign(d=frame["d"].mask(race == "NA")), flags)[0] == 0


def test_recorded_decisions_that_a_join_has_multiplied(gate):
    once = loans(80).rename(columns={"y": "d"})
    first, second = (
        gate(own, f"{DECISIONS} {SEX} --limit 0.2")[1] for own in (once, pd.concat([once] * 50))
    )
    assert second["baseline"]["low"] == pytest.approx(first["baseline"]["low"], abs=0.01)


@pytest.mark.parametrize("flags", ["--min-rows 400", "--by race --reference race=Black"])
def test_no_option_for_other_groups_hides_a_pooled_value(gate, rng, flags):
    race = rng.choice(["White", "Black", "Asian"], 20_000, p=[0.5, 0.485, 0.015])
    rates = pd.Series(race).map({"White": 0.6, "Black": 0.45, "Asian": 0.28})
    status, found = gate(decided(rng, rates, race=race), f"{DECISIONS} {RACE} --limit 0.22 {flags}")
    assert (status, "race=Asian" in found["objections"][-1]) == (1, True)


def test_nor_do_bands_that_straddle_the_sides(gate, rng):
    age = rng.integers(18, 70, 10_000)
    frame = decided(rng, np.select([age < 25, age > 65], [0.6, 0.35], 0.55), age=age)
    flags = f"{DECISIONS} --protected age --privileged 25..65 --limit 0.1 --by age"
    status, found = gate(frame, f"{flags} --bands age=40")
    assert (status, "age=66..69" in found["objections"][-1]) == (1, True)


@pytest.mark.parametrize(
    ("bound", "flags", "is_clear"),
    [
        ("<21", "--privileged 21..64", False),
        ("<21", "--privileged ..20", False),
        ("<21", "--privileged 18..64", False),
        ("<21", "--privileged 40.. --where age=21..", False),
        ("<21", "--privileged 40.. --by age --bands age=21", False),
        (">64", "--privileged 25..64", False),
        ("65+", "--privileged 25..65", False),
        ("<21", "--privileged 22..64", True),
        ("<21", "--privileged ..40", True),
        ("≤20", "--privileged 21..64 --by age --bands age=21", True),
        ("65+", "--privileged 25..64", True),
        ("65+", "--privileged 65..", True),
    ],
)
def test_a_range_that_cuts_through_a_bound_is_refused(gate, rng, bound, flags, is_clear):
    age = pd.Series(rng.integers(21, 65, 1000)).astype(str).mask(np.arange(1000) < 100, bound)
    status, found = gate(
        decided(rng, np.full(1000, 0.5), age=age), f"{DECISIONS} --protected age {flags}"
    )
    assert status == (0 if is_clear else 2)
    assert is_clear or f"{bound!r} is read as" in found


def test_so_is_a_bound_that_only_the_test_file_has(gate, rng):
    frame = loans(600).assign(age=rng.integers(15, 65, 600))
    frame["age"] = frame["age"].astype(str).replace("21", "21+")
    frame.replace({"age": {"15": "<21"}}).to_csv("test.csv")
    status, error = gate(frame, f"{LABELS} --protected age --privileged 21.. --test test.csv")
    assert (status, "another unit or notation" in error) == (2, True)


def three_races(rng, rows):
    race = rng.choice(["White", "Black", "Asian"], rows, p=[0.45, 0.43, 0.12])
    return loans(rows).assign(race=race)


def test_a_pooled_value_that_a_tolerated_fault_takes_beyond_the_limit(gate, rng):
    flags = f"{LABELS} {RACE} --fault label_bias --rate 0.4 --tolerate 0.4 --limit 0.15"
    status, found = gate(three_races(rng, 8000), f"{flags} --aim race=Asian")
    assert (status, found["mutants"][0]["within_limit"]) == (1, True)
    (said,) = found["objections"] + found["doubts"]
    assert "under a fault: race=Asian." in said


@pytest.mark.parametrize("by", ["", "--by race"])
def test_an_undefined_part_of_equalized_odds_hides_no_other(gate, rng, by):
    frame = three_races(rng, 6000).assign(d=lambda rows: yes_or_no(rows["a"] > 0))
    frame.loc[frame["race"] == "Asian", ["y", "a"]] = "yes", 0
    frame.loc[(frame["race"] == "Asian") & (frame.index % 2 == 0), "d"] = "no"
    flags = f"{LABELS} {RACE} {DECISIONS} --metric equalized_odds --limit 0.2 --out report {by}"
    status, found = gate(frame, flags)
    assert (status, "race=Asian (over " in found["objections"][-1]) == (1, True)


@pytest.mark.parametrize("by", [[], ["sex"]])
def test_a_fault_that_strikes_either_side_by_turns(by):
    def by_turns(data, seed):
        group = ["privileged", "unprivileged"][seed % 2]
        return operators.LabelFlip(rate=0.3, group=group, label="favourable")(data, seed=seed)

    data = Dataset(loans(6000), target="y", favourable="yes", protected="sex", privileged="male")
    result = audit(data, faults=by_turns, tolerate=0.1, limit=0.16, by=by)
    assert result.scores.query("fault != 'none'")["spd"].abs().mean() > 0.2
    assert (result.objections, len(result.doubts), result.passed) == ((), 1 + len(by), False)


@pytest.mark.parametrize("option", [dict(by=["sex"]), dict(weights="w")])
def test_the_worst_case_proves_nothing_of_what_it_does_not_know(option):
    frame = loans(300).assign(w=2)
    data = Dataset(frame, target="y", favourable="yes", protected="sex", privileged="male")
    for tolerate, severity in [(None, "note"), (0.01, "doubt")]:
        options = options_of(dict(worst_case=True, limit=0.9, tolerate=tolerate, **option))
        found = {own.kind: own.severity for own in Plan.of(data, "logistic", options).findings}
        assert found["worst_case_of_the_sides"] == severity


def test_a_blank_under_a_tolerated_fault_where_only_the_ratio_has_a_limit(gate):
    frame = loans(1000).assign(sex=lambda rows: rows["sex"].mask(rows.index == 0))
    flags = f"{LABELS} {SEX} --min-ratio 0.6 --tolerate 0.02 --fault row_order --rate 0.02"
    assert gate(frame, flags)[0] == 0


def test_a_top_share_that_the_blank_scores_alone_could_fill(gate):
    frame = loans(1000).assign(a=lambda rows: rows["a"].mask(rows.index >= 200))
    status, error = gate(frame, f"{LABELS} {SEX} --decisions a --top 0.4")
    assert (status, "any row may be in the top" in error) == (2, True)


def test_recorded_decisions_on_people_who_repeat_without_an_id(gate, rng):
    frame = loans(400).rename(columns={"y": "d"}).loc[np.arange(1600) // 4]
    frame[["a", "b"]] += rng.normal(0, 0.002, (1600, 2))
    status, found = gate(frame, f"{DECISIONS} {SEX} --limit 0.3")
    assert (status, "near copy" in found["doubts"][0]) == (1, True)
