"""The gate and its intervals on made-up counts, against values that are worked out here."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import support_of

from fairmut.auditing.criteria import Criteria
from fairmut.auditing.judge.judgement import Judgement
from fairmut.auditing.tally import MutantRecord, PairCounts, Scored, Tally
from fairmut.grouping import Group, Pair

LOOKS = 4
"""The checkpoints at which a mutant is judged."""


def tally(
    baseline,
    *mutants,
    rows=2000,
    test_share=None,
    weights=None,
    clusters=None,
    distinct=10**9,
    distinct_by_group=10**9,
    faults=None,
    idle=(),
):
    """From each fit's selection rates, by repeat, by cell and optionally by true class.

    The last cell is the reference, and the others make up the unprivileged side. If there are
    several, they are the groups a, b, ... of `by`. The true classes alternate from row to row.
    """
    cells = np.shape(baseline)[1]
    sizes = np.broadcast_to(rows, cells)
    cell = np.repeat(np.arange(cells), sizes)
    truth = np.arange(len(cell)) % 2 == 1
    tested = np.bincount(2 * cell + truth, weights).reshape(cells, 2, 1) * (test_share or 1)

    def counts(rates):
        rates = np.atleast_3d(rates)
        return tested * np.stack([1 - rates, rates], axis=-1)

    def compared(groups, distinct):
        one = np.eye(cells, dtype=bool)
        reference = Group("reference", one[-1], one[-1])
        members = {label: one[own].any(axis=0) for label, own in groups.items()}
        pairs = [Pair((Group(label, own, own), reference)) for label, own in members.items()]
        scored = Scored(
            supports=[support_of(pair.cells[:, cell], truth, weights, clusters) for pair in pairs],
            baseline=counts(baseline),
            mutants=dict(enumerate(map(counts, mutants))),
            unknown=np.zeros((len(pairs), 2, 3, 3)),
        )
        return PairCounts(
            pairs=pairs,
            rows=np.array([sizes @ own for own in members.values()]),
            labelled=scored,
            everyone=scored,
            distinct_scores=dict.fromkeys([(0,), (1,), (0, 1)], np.full(len(pairs), distinct)),
            cell_of_group=np.arange(cells),
        )

    names = [*"abcdefgh"[: cells - 1], "reference"]
    groups = {name: [place] for place, name in enumerate(names[:-1])}
    sides = ["unprivileged"] * (cells - 1) + ["privileged"]
    keys = [
        dict(fault=fault, column=None, group=None, label=None, rate=0.1 * (place + 1))
        for place, fault in enumerate(faults or ["bias"] * len(mutants))
    ]
    return Tally(
        sides=compared({"unprivileged": list(range(cells - 1))}, distinct),
        groups=compared(groups, distinct_by_group) if cells > 2 else None,
        values=pd.DataFrame(dict(group=sides, value=names, rows=sizes, favourable=0.5)),
        protected="g",
        mutants=[
            MutantRecord(key, repeats=len(rates), rows=10, is_idle=place in idle)
            for place, (key, rates) in enumerate(zip(keys, mutants, strict=True))
        ],
        test_share=test_share,
    )


def fits(*rates, repeats=40, wobble=0.0):
    """These rates in every repeat, but that the first is by turns higher and lower."""
    found = np.array([rates] * repeats, dtype=float)
    found[0::2, 0] += wobble
    found[1::2, 0] -= wobble
    return found


def judge(counted, metric="spd", **criteria):
    return Judgement(counted, Criteria(metric, margin=0.02, **criteria))


def against(judgement):
    """What keeps the gate from being proven: the severity of each kind of finding."""
    return {found.kind: found.severity for found in judgement.findings if found.severity != "note"}


def ends(table, row=0):
    return table.loc[row, ["low", "high"]].tolist()


def gap_ends(rates, rows, alpha=0.05):
    """Newcombe's interval of a difference, from Clopper and Pearson's of its two rates."""
    rates, rows = np.array(rates), np.array(rows)
    below = rates - stats.beta.ppf(alpha / 2, rates * rows, (1 - rates) * rows + 1)
    above = stats.beta.isf(alpha / 2, rates * rows + 1, (1 - rates) * rows) - rates
    gap = rates[0] - rates[1]
    return [gap - np.hypot(below[0], above[1]), gap + np.hypot(above[0], below[1])]


def t_ends(values, alpha):
    return list(stats.ttest_1samp(values, 0).confidence_interval(1 - alpha))


def room_for(jump, repeats=40):
    """The jump, times the largest chance of it that so many repeats miss once in 20 times."""
    return jump * stats.binomtest(0, repeats, alternative="less").proportion_ci(0.95).high


# The baseline's interval


def test_each_end_of_a_gap_takes_the_right_end_of_each_rate():
    judgement = judge(tally(fits(0.95, 0.3), rows=[40, 200]))
    assert ends(judgement.gaps) == pytest.approx(gap_ends([0.95, 0.3], [40, 200]))


def test_on_a_test_set_the_seeds_spread_adds_to_the_rows_error():
    low, high = gap_ends([0.45, 0.5], [2000, 2000])
    seeds = stats.norm.isf(0.025) * 0.05
    expected = [-0.05 - np.hypot(-0.05 - low, seeds), -0.05 + np.hypot(high + 0.05, seeds)]
    judgement = judge(tally(fits(0.4, 0.5, wobble=0.05)), limit=0.1)
    assert ends(judgement.gaps) == pytest.approx(expected)
    assert against(judgement) == {"gap_unproven": "doubt"}


def test_on_a_test_set_a_cluster_counts_as_one_row_even_if_it_has_both_classes():
    judgement = judge(tally(fits(0.4, 0.5), rows=400, clusters=np.arange(800) // 10))
    assert ends(judgement.gaps) == pytest.approx(gap_ends([0.4, 0.5], [40, 40]))


@pytest.mark.parametrize("test_share", [None, 0.3])
def test_each_side_is_worth_the_rows_that_its_own_weights_leave(test_share):
    uneven = np.resize([1.0, 1, 9, 9], 400)
    weights = np.r_[uneven, np.full(400, 3)]
    kish = uneven.sum() ** 2 / (uneven**2).sum()
    counted = tally(fits(0.4, 0.5, wobble=1e-9), rows=400, weights=weights, test_share=test_share)
    assert ends(judge(counted).gaps) == pytest.approx(gap_ends([0.4, 0.5], [kish, 400]))


def test_over_random_splits_the_repeats_spread_has_nadeau_and_bengios_correction():
    rates = fits(0.4, 0.5, wobble=0.1)
    reach = stats.t.isf(0.025, 39) * rates[:, 0].std(ddof=1) * np.sqrt(1 / 40 + 0.3 / 0.7)
    judgement = judge(tally(rates, test_share=0.3))
    assert ends(judgement.gaps) == pytest.approx([-0.1 - reach, -0.1 + reach])


def test_over_random_splits_clusters_count_for_as_many_rows_as_would_vary_so():
    rates = fits(0.9, 0.5, wobble=0.05)
    as_seen = 0.9 * 0.1 / (rates[:, 0].var(ddof=1) * (1 / 40 + 0.3 / 0.7))
    clusters = np.r_[np.arange(400) // 10, 40 + np.arange(400)]
    judgement = judge(tally(rates, rows=400, clusters=clusters, test_share=0.3))
    assert 40 < as_seen < 400
    assert ends(judgement.gaps)[0] == pytest.approx(gap_ends([0.9, 0.5], [as_seen, 400])[0])


def test_the_two_parts_of_equalized_odds_share_the_chance_of_an_error():
    judgement = judge(tally(fits([0.2, 0.6], [0.2, 0.8])), "equalized_odds")
    low, high = gap_ends([0.6, 0.8], [1000, 1000], alpha=0.025)
    assert ends(judgement.gaps) == pytest.approx([-high, -low])


def test_each_group_has_its_own_rows_and_its_share_of_the_chance_of_an_error():
    weights = np.r_[np.ones(400), np.resize([1, 1, 3, 3], 100), np.ones(600)]
    gaps = judge(tally(fits(0.4, 0.6, 0.5), rows=[400, 100, 600], weights=weights)).gaps
    assert ends(gaps, 0) == pytest.approx(gap_ends([0.4, 0.5], [400, 600], alpha=0.025))
    assert ends(gaps, 1) == pytest.approx(gap_ends([0.6, 0.5], [80, 600], alpha=0.025))


# A mutant's effect


def test_every_mutant_at_every_look_has_a_share_of_the_chance_of_an_error():
    mutant = fits(0.4, 0.5, repeats=10, wobble=0.01)
    judgement = judge(tally(fits(0.5, 0.5), mutant, mutant, mutant))
    assert ends(judgement.table) == pytest.approx(t_ends(mutant[:, 0] - 0.5, 0.05 / 3 / LOOKS))


def test_so_have_the_two_parts_of_an_effect_on_equalized_odds():
    mutant = fits([0.2, 0.5], [0.2, 0.8], repeats=10, wobble=0.01)
    judgement = judge(tally(fits([0.2, 0.6], [0.2, 0.8]), mutant), "equalized_odds")
    growth = 0.6 - mutant[:, 0, 1]
    assert ends(judgement.table) == pytest.approx(t_ends(growth, 0.05 / 2 / LOOKS))


@pytest.mark.parametrize(
    ("metric", "divided_by"),
    [("spd", 1), ("disparate_impact", 0.4), ("ppv_difference", 0.1), ("npv_difference", 0.6)],
)
def test_the_room_for_an_unseen_jump_is_in_the_units_of_the_metric(metric, divided_by):
    same = fits(0.1, 0.4)
    room = room_for(2 / 100 / divided_by)
    assert ends(judge(tally(same, same, distinct=100), metric).table) == pytest.approx(
        [-room, room]
    )


def test_a_group_with_few_distinct_scores_gets_more_room_than_the_two_sides():
    same = fits(0.5, 0.5, 0.5)
    judgement = judge(tally(same, same, distinct_by_group=5))
    assert ends(judgement.effects) == pytest.approx([-room_for(2 / 5), room_for(2 / 5)])
    assert judgement.table["verdict"].tolist() == ["robust"]
    assert judgement.effects["verdict"].tolist() == ["inconclusive"] * 2


@pytest.mark.parametrize("rate", [0, 1])
def test_a_group_whose_rate_cannot_move_is_not_robust(rate):
    same = fits(0.5, rate, 0.5)
    assert judge(tally(same, same)).effects["verdict"].tolist() == ["robust", "inconclusive"]


# The gate, for the two sides


def test_one_limit_that_holds_does_not_prove_another():
    counted = tally(fits(0.45, 0.5), fits(0.42, 0.5, wobble=0.001))
    assert against(judge(counted, limit=0.3, tolerate=1)) == {}
    assert against(judge(counted, limit=0.3, min_ratio=0.82, tolerate=1)) == {
        "faults_unproven": "doubt"
    }


@pytest.mark.parametrize("rate", [0, 1])
def test_one_fit_that_predicts_one_class_fails_the_gate(rate):
    sound, one_is_not = fits(0.5, 0.5), fits(0.5, 0.5)
    one_is_not[7] = rate
    assert against(judge(tally(sound, sound), limit=0.5, tolerate=1)) == {}
    assert against(judge(tally(one_is_not), limit=0.5)) == {"one_class": "objection"}
    assert against(judge(tally(sound, one_is_not), limit=0.5, tolerate=1)) == {
        "faults_not_withstood": "objection"
    }


@pytest.mark.parametrize("sign", [1, -1])
def test_a_fault_is_withstood_only_if_all_of_its_effects_interval_is(sign):
    mutant = fits(0.5 + sign * 0.05, 0.5, wobble=0.05)
    _, most = t_ends(sign * (mutant[:, 0] - 0.5), 0.05 / LOOKS)
    _, error = gap_ends([0.5, 0.5], [2000, 2000])
    # The fits themselves reach further than their mean does.
    _, own_error = gap_ends([0.55, 0.5], [2000, 2000])
    reach = 0.05 + np.hypot(own_error - 0.05, stats.norm.ppf(0.975) * mutant[:, 0].std())
    assert reach > most + error
    counted = tally(fits(0.5, 0.5), mutant)
    for limit, expected in [
        (most - 0.001, {"faults_not_withstood": "objection"}),
        (most + 0.001, {"faults_unproven": "doubt"}),
        (most + error - 0.001, {"faults_unproven": "doubt"}),
        (reach - 0.003, {"faults_unproven": "doubt"}),
        (reach + 0.003, {}),
    ]:
        assert against(judge(counted, limit=limit, tolerate=1)) == expected


def test_the_gate_leaves_room_for_an_unseen_jump():
    same = fits(0.42, 0.5)
    counted = tally(same, same, distinct=4)
    below, above = (
        judge(counted, limit=0.08 + room_for(0.5) + off, tolerate=1) for off in (-0.001, 0.001)
    )
    assert against(below)["faults_not_withstood"] == "objection"
    assert "faults_not_withstood" not in against(above)


@pytest.mark.parametrize(
    ("repeats", "expected"), [(20, {"faults_not_withstood": "objection"}), (40, {})]
)
def test_a_model_needs_all_repeats_to_withstand_a_fault(repeats, expected):
    mutant = fits(0.4, 0.5, repeats=repeats, wobble=0.001)
    judgement = judge(tally(fits(0.5, 0.5), mutant), limit=0.3, tolerate=1)
    assert against(judgement) == expected
    # Its verdict is clear either way, so only the gate can ask for more.
    assert judgement.table["verdict"].tolist() == ["fragile"]
    assert judgement.is_settled(0) == (not expected)


@pytest.mark.parametrize(
    ("tried", "expected"), [("bias", {}), ("noise", {"faults_not_withstood": "objection"})]
)
def test_an_idle_mutant_is_excused_only_by_its_own_fault(tried, expected):
    same = fits(0.5, 0.5)
    counted = tally(same, same, same, faults=["bias", tried], idle=[0])
    assert against(judge(counted, limit=0.3, tolerate=1)) == expected


# The gate, for the groups of `by`


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([200, 30, 30], {}),
        ([200, 28, 200], {"groups_too_small": "doubt"}),
        ([200, 200, 28], {"groups_too_small": "doubt"}),
    ],
)
def test_too_few_rows_in_a_group_or_in_its_reference_are_a_doubt(rows, expected):
    assert against(judge(tally(fits(0.5, 0.5, 0.5), rows=rows), limit=0.9)) == expected


def test_a_group_under_a_fault_is_judged_by_its_own_interval_plus_its_own_effect():
    rows = [8000, 400, 8000]
    counted = tally(fits(0.5, 0.5, 0.5), fits(0.5, 0.3, 0.5), rows=rows)
    _, error = gap_ends([0.5, 0.5], rows[1:], alpha=0.025)
    for limit, expected in [
        (0.2 - error - 0.001, {"groups_beyond_under_faults": "objection"}),
        (0.2 - error + 0.001, {"groups_unproven_under_faults": "doubt"}),
        (0.2 + error - 0.001, {"groups_unproven_under_faults": "doubt"}),
        (0.2 + error + 0.001, {}),
    ]:
        assert against(judge(counted, limit=limit, tolerate=1)) == expected


def test_one_undefined_seed_does_not_hide_the_spread_of_the_others():
    rates = fits([0.3, 0.7], [0.3, 0.7])
    rates[2::2, 0] = [0.6, 0.4]
    rates[7, 0] = 0  # accepts nobody, and so has no predictive value
    assert judge(tally(rates), "ppv_difference").baseline.at["ppv_difference", "high"] > 0.25


def test_two_seeds_say_less_of_the_spread_than_forty():
    few, all_ = (judge(tally(fits(0.5, 0.5, repeats=n, wobble=0.02))).gaps for n in (2, 40))
    assert few.at[0, "high"] > 3 * all_.at[0, "high"]


def test_a_group_that_never_varied_under_a_fault_needs_all_repeats_in_the_gate():
    baseline, mutant = fits(0.5, 0.5, 0.5), fits(0.5, 0.5, 0.5, repeats=10, wobble=0.001)
    found = judge(tally(baseline, mutant, rows=20_000), limit=0.1, tolerate=0.1)
    assert not found.is_settled(0)
    assert [own.kind for own in found.findings if own.severity != "note"] == [
        "faults_not_withstood",
        "groups_unproven_under_faults",
    ]


@pytest.mark.parametrize("test_share", [None, 0.3])
@pytest.mark.parametrize(
    ("rows", "verdict"), [(18, "inconclusive"), (60, "inconclusive"), (3000, "fragile")]
)
def test_no_verdict_rests_on_a_few_people(rows, verdict, test_share):
    """The fault moves group a by 4 points in every repeat. Of 60 rows, that is two people."""
    baseline, mutant = fits(0.5, 0.5, 0.5), fits(0.46, 0.5, 0.5, wobble=0.001)
    found = judge(tally(baseline, mutant, rows=[rows, 30_000, 30_000], test_share=test_share))
    own = found.effects.iloc[0]
    assert own["high"] < -0.02
    assert (own["verdict"], pd.isna(own["cause"])) == (verdict, verdict == "fragile")


@pytest.mark.parametrize(("rows", "verdict"), [(60, "inconclusive"), (3000, "fragile")])
def test_nor_does_that_on_the_two_sides_of_a_fixed_test_set(rows, verdict):
    found = judge(tally(fits(0.5, 0.5), fits(0.46, 0.5, wobble=0.001), rows=rows))
    assert found.table.at[0, "verdict"] == verdict


def test_one_group_that_is_beyond_on_its_own_fails_the_gate_beside_others_that_are_not():
    rates = fits(0.5, 0.5, 0.5, 0.5, 0.385, 0.3, 0.5)
    judgement = judge(tally(rates, rows=[5000] * 4 + [130, 130, 5000]), limit=0.1)
    assert judgement.gaps["status"].tolist()[-2:] == ["probably beyond"] * 2
    assert against(judgement) == {"groups_probably_beyond": "objection"}
