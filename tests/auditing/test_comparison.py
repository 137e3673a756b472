import json

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from support import PLAIN_ROLES, people, plain, support_of

from fairmut import Dataset, audit, compare, metrics
from fairmut.auditing.judge import scores
from fairmut.auditing.judge.differences import paired_by_row
from fairmut.auditing.tally import Spread
from fairmut.data.groups import Groups


def on(*columns):
    return make_pipeline(make_column_transformer(("passthrough", columns)), LogisticRegression())


def test_candidates_share_splits_mutants_and_columns(data, tmp_path):
    candidates = {"skill": on("skill"), "<b>age</b>": on("age")}
    result = compare(data, candidates, faults="measurement_shift", rates=[1], out=tmp_path)
    first, second = result.audits.values()
    assert first.table["column"].tolist() == second.table["column"].tolist() == ["skill", "age"]
    assert first.scores["split"][:40].tolist() == second.scores["split"][:40].tolist()
    assert first.baseline.equals(audit(data, on("skill"), faults=[]).baseline)

    accuracy = result.differences.set_index("score").loc["accuracy"]
    assert accuracy["estimate"] == pytest.approx(result.table["accuracy"].diff()[1])
    assert accuracy["high"] < 0
    assert str(result).startswith("Take skill")
    assert "<b>" not in (tmp_path / "report.html").read_text()
    assert len(json.loads((tmp_path / "comparison.json").read_text())["audits"]) == 2


def test_the_splits_keep_together_the_copies_that_any_candidate_sees(few_repeats):
    frame = plain(300).loc[np.arange(1500) // 5].reset_index(drop=True)
    frame = frame.join(
        pd.DataFrame(np.random.default_rng(0).normal(size=(1500, 6))).add_prefix("v")
    )
    features = frame.drop(columns="y")
    candidates = {
        "wide": LogisticRegression().fit(features, frame["y"]),
        "tree": DecisionTreeClassifier().fit(features[["x", "z"]], frame["y"]),
    }
    data = Dataset(frame, **PLAIN_ROLES)
    together = compare(data, candidates, faults=[]).audits["tree"]
    assert together.baseline.equals(audit(data, candidates["tree"], faults=[]).baseline)
    assert together.baseline.at["accuracy", "estimate"] < 0.85  # with a leak, it is nearly 1


def test_a_model_does_not_differ_from_itself(data):
    result = compare(data, {"a": "logistic", "b": "logistic"}, faults="label_bias", rates=[0.9])
    assert np.allclose(result.differences["estimate"], 0)
    assert str(result).startswith("It can't be told")


def test_a_repair_is_a_candidate():
    result = compare(people(2000), {"line": "logistic"}, repair="reweigh", faults=[], limit=0.2)
    assert result.table["passed"].tolist() == [False, True]
    assert result.differences.set_index("score").at["gap size", "high"] < 0


@pytest.mark.parametrize(
    ("candidates", "message"), [({"a": "logistic"}, "two candidates"), (["logistic"], "by name")]
)
def test_too_few_or_unnamed_candidates_are_refused(data, candidates, message):
    with pytest.raises(ValueError, match=message):
        compare(data, candidates)


def test_paired_differences_have_nadeau_and_bengios_correction_and_share_their_error():
    repairs = ["reweigh", "redistribute"]
    result = compare(people(1500), {"a": "logistic"}, repair=repairs, faults=[])
    found = result.differences.query("against == 'a' and score == 'accuracy'").iloc[0]
    paired = (
        result.audits[found["candidate"]].scores["accuracy"] - result.audits["a"].scores["accuracy"]
    )
    error = np.sqrt(paired.var() * (1 / 40 + 0.3 / 0.7))
    ends = stats.t.interval(1 - 0.05 / 3, 39, paired.mean(), error)
    assert (found["low"], found["high"]) == pytest.approx(ends)


def test_on_one_test_set_the_rows_are_paired_as_in_mcnemars_test(few_repeats):
    train, test = (
        Dataset(plain(rows, seed), **PLAIN_ROLES) for rows, seed in [(3000, 0), (8000, 1)]
    )
    result = compare(train, {"x": on("x"), "xz": on("x", "z")}, faults=[], test=test)
    first, second = (
        a.final_model().predict(test.frame) == test.frame["y"] for a in result.audits.values()
    )
    gained, lost = (second & ~first).sum(), (first & ~second).sum()
    assert 1e-9 < stats.binomtest(gained, gained + lost).pvalue < 0.01
    found = result.differences.set_index("score").loc["accuracy"]
    reach = 1.96 * np.sqrt(gained + lost) / 8000
    assert found["estimate"] == pytest.approx((gained - lost) / 8000)
    assert found["estimate"] - found["low"] == pytest.approx(reach, rel=0.02)
    assert found["low"] > 0


@pytest.mark.parametrize("score", ["accuracy", "spd", "eod"])
@pytest.mark.parametrize(
    ("people", "rows_each", "shift"),
    [(150, 1, 0.05), (1000, 1, 0.4), (1000, 1, 0.8), (200, 5, 0.4)],
)
def test_the_paired_intervals_hold_the_truth(score, people, rows_each, shift):
    """The second model lowers the bar for one side. With a shift of 0.8 its gap is 0."""
    rng, metric = np.random.default_rng(0), metrics.METRICS[score]

    def sample(people):
        side = rng.integers(2, size=people)
        x = rng.normal(0.8 * side)
        truth = rng.random(people) < special.expit(2 * x - 0.8)
        person = np.repeat(np.arange(people), rows_each)
        decided = [(x + own * (1 - side) > 0.4)[person] for own in (0, shift)]
        weights = rng.exponential(size=len(person)) if rows_each > 1 else None
        part = np.ravel_multi_index((side[person], truth[person], *decided), (2,) * 4)
        counts = [
            Groups.two_sides(side[person]).count(truth[person], own, weights) for own in decided
        ]
        support = support_of(
            np.array([side == 0, side == 1])[:, person], truth[person], weights, person
        )
        own = [scores.interval(one[None], score, 0.05, None, support) for one in counts]
        return paired_by_row(metric, Spread.of(person, part, weights, parts=16), own, 0.05)

    truth = sample(300_000).estimate
    held = [low <= truth <= high for _, low, high in (sample(people) for _ in range(200))]
    assert np.mean(held) >= 0.93
