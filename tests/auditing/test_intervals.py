from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import support_of

from fairmut import Dataset, intervals, metrics
from fairmut.auditing.criteria import Limit
from fairmut.auditing.judge import limits, scores
from fairmut.auditing.judge.effects import EffectTest
from fairmut.auditing.plan.splits import TEST_SIZE, Splits
from fairmut.data.groups import Groups
from fairmut.intervals import Interval

ENDS = st.lists(st.integers(-8, 8), min_size=3, max_size=3).map(sorted)
PARTS = st.lists(ENDS.map(lambda e: Interval(e[1], e[0], e[2])), min_size=2, max_size=2)


def test_the_t_interval_is_scipys_and_skips_what_is_undefined():
    values = np.random.default_rng(0).normal(size=(3, 9))
    ours = intervals.t_interval(np.insert(values, 2, np.nan, axis=1), alpha=0.01)
    np.testing.assert_allclose(
        ours[1:], stats.ttest_1samp(values, 0, axis=1).confidence_interval(0.99)
    )
    assert np.isnan(intervals.t_interval([1, 2, np.nan, np.nan], alpha=0.05)).all()


@given(st.integers(0, 30), st.integers(0, 30))
def test_the_exact_interval_is_scipys(hits, misses):
    rows = max(hits + misses, 1)
    theirs = stats.binomtest(hits, rows).proportion_ci(0.95, "exact")
    assert intervals.exact_interval(hits, rows, alpha=0.05)[1:] == pytest.approx(theirs, abs=1e-9)


@given(PARTS, PARTS)
def test_the_larger_of_two_sizes_and_its_change_agree_with_brute_force(levels, changes):
    def corners(parts):
        return np.array(list(product(*(range(p.low, p.high + 1) for p in parts))))

    before = abs(corners(levels)).max(axis=1)
    assert intervals.largest_size(levels)[1:] == (before.min(), before.max())
    growth = abs(corners(levels)[:, None] + corners(changes)).max(axis=2) - before[:, None]
    found = intervals.change_of_largest_size(levels, changes)
    assert found.high == growth.max()
    assert min(-abs(np.array(changes)).max(), 0) <= found.low <= growth.min()
    assert found.low <= found.estimate <= found.high


def audits_of_a_fixed_model(people, chances, *, rows_each=1, audits=150):
    """The parity gap's interval on fresh samples, where only sampling error is at work."""
    rng = np.random.default_rng(0)
    side = np.repeat([0, 1], people)
    person = np.repeat(np.arange(len(side)), rows_each)
    frame = pd.DataFrame({"side": side[person], "y": person % 2})
    data = Dataset(frame, target="y", favourable=1, protected="side", privileged=1)
    splits = Splits(len(data), person if rows_each > 1 else None)
    groups, tests = (
        Groups.two_sides(data.is_privileged),
        [splits.split(n)[1] for n in range(40)],
    )
    counts = []
    for _ in range(audits):
        accepted = (rng.random(len(side)) < np.take(chances, side))[person]
        counts.append([groups.take(t).count(data.is_favourable[t], accepted[t]) for t in tests])
    sides = np.array([~data.is_privileged, data.is_privileged])
    support = support_of(sides, data.is_favourable, clusters=splits.clusters)
    return scores.interval(np.array(counts), "spd", 0.05, TEST_SIZE, support)


@pytest.mark.parametrize(
    ("people", "chances", "rows_each"),
    [((250, 250), (0.4, 0.6), 1), ((8, 500), (0.9, 0.6), 1), ((8, 200), (0.9, 0.6), 10)],
)
def test_the_baselines_interval_holds_the_true_gap_however_few_people_it_rests_on(
    people, chances, rows_each
):
    found, truth = (
        audits_of_a_fixed_model(people, chances, rows_each=rows_each),
        np.subtract(*chances),
    )
    assert ((found.low <= truth) & (truth <= found.high)).mean() >= 0.93


def test_with_many_rows_it_is_hardly_wider_than_it_must_be():
    found = audits_of_a_fixed_model((1000, 1000), (0.4, 0.6), audits=20)
    assert (found.high - found.low).mean() < 1.2 * 2 * 1.96 * np.sqrt(2 * 0.24 / 1000)


def with_gaps(gaps):
    """Counts whose parity and opportunity gaps are these, one repeat for each."""
    rates = np.stack([0.5 + np.asarray(gaps), np.full(np.shape(gaps), 0.5)], axis=-1)
    return 1000 * np.stack([1 - rates, rates], axis=-1)[..., None, :].repeat(2, axis=-2)


def verdict(effects, *, mutants=1, distinct=10_000):
    distinct_scores = {metrics.SELECTED.classes: distinct}
    test = EffectTest.of("spd", 0.02, distinct_scores, mutants=mutants)
    return test.verdict(with_gaps(effects), with_gaps(np.zeros(160)))


@pytest.mark.parametrize(("strike", "word"), [(0.05, "robust"), (0.2, "inconclusive")])
def test_one_hard_strike_in_forty_repeats_may_come_in_a_tenth_of_them(strike, word):
    assert verdict(np.append(np.zeros(39), strike)).word == word


def test_more_mutants_widen_the_intervals():
    effects = np.random.default_rng(0).normal(0.04, 0.014, 10)
    assert [verdict(effects, mutants=n).word for n in (1, 1000)] == ["fragile", "inconclusive"]


@pytest.mark.parametrize(
    ("options", "jitter", "repeats"),
    [({}, 1e-3, 40), ({}, 0, 40), (dict(distinct=4), 1e-3, 80)],
)
def test_how_many_quiet_repeats_earn_robust(options, jitter, repeats):
    quiet = np.resize([jitter, -jitter], 160)
    words = {n: verdict(quiet[:n], **options).word for n in (5, 10, 20, 40, 80, 160)}
    assert min(n for n, word in words.items() if word == "robust") == repeats


@pytest.mark.parametrize(
    ("metric", "ends", "status"),
    [
        ("spd", (-0.2, 0.2), "within"),
        ("spd", (-0.3, 0.3), "unproven"),
        ("spd", (0.1, 0.3), "unproven"),
        ("spd", (-0.4, -0.21), "beyond"),
        ("equalized_odds", (-0.5, 0.1), "within"),
        ("disparate_impact", (0.81, 1.24), "within"),
        ("disparate_impact", (0.5, 2), "unproven"),
        ("disparate_impact", (1.26, 2), "beyond"),
        ("spd", (np.nan, np.nan), "unproven"),
    ],
)
def test_a_limit_holds_fails_or_is_open(metric, ends, status):
    assert limits.status(Limit(metric, 0.2), Interval(np.mean(ends), *ends)) == status


@pytest.mark.parametrize("metric", ["ppv_difference", "npv_difference"])
@pytest.mark.parametrize("heavy", [1, 30])
def test_a_gap_in_predictive_value_is_covered_even_if_the_model_picks_the_heavy_rows(metric, heavy):
    """The rate rests on a tenth of the rows, which have the weight `heavy`. The true gap is 0."""
    rng = np.random.default_rng(0)
    side = np.arange(1000) % 2
    held = []
    for _ in range(200):
        truth, picked = rng.random((2, 1000)) < [[0.6], [0.1]]
        weights = np.where(picked, heavy, 1.0)
        accepted = picked if metric == "ppv_difference" else ~picked
        counts = Groups.two_sides(side).count(truth, accepted, weights)
        support = support_of(np.array([side == 0, side == 1]), truth, weights)
        _, low, high = scores.interval(counts[None], metric, 0.05, None, support)
        held.append(low <= 0 <= high)
    assert 0.93 <= np.mean(held) < 1
