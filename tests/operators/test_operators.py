import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import people

from fairmut import guided, strategies
from fairmut import operators as op
from fairmut.operators.changes import changed_rows

AIMABLE = [
    op.ColumnChange("town", rate=0.3),
    op.ColumnShuffle("skill", rate=0.3),
    op.MissingValues("age", rate=0.3),
    op.Shift("age", rate=0.3),
    op.Noise("skill", rate=0.3),
    op.LabelFlip(rate=0.3),
    op.GroupFlip(rate=0.3),
    op.DropRows(rate=0.3),
    op.DuplicateRows(rate=0.3),
    op.ShuffleRows(rate=0.3),
]
EVERY = [
    *AIMABLE,
    op.Proxy(rate=0.3),
    op.DropColumn("age"),
    op.Redistribute(rate=0.5),
    guided.WorstCase(rate=0.02),
]


def named(operator):
    return type(operator).__name__


def test_the_suite_covers_every_operator():
    assert set(op.__all__) - set(map(named, EVERY)) == {
        "Chain",
        "Operator",
        "NoChangeWarning",
        "changed_cells",
    }


@pytest.mark.parametrize("operator", EVERY, ids=named)
class TestEveryOperator:
    def test_is_a_frozen_value(self, operator):
        assert pickle.loads(pickle.dumps(operator)) == operator
        assert hash(dataclasses.replace(operator)) == hash(operator)
        with pytest.raises(dataclasses.FrozenInstanceError):
            operator.rate = 1

    def test_leaves_its_input_alone_and_repeats_itself(self, operator, data):
        before, mutant = data.frame.copy(), operator(data, seed=3)
        pd.testing.assert_frame_equal(data.frame, before)
        pd.testing.assert_frame_equal(operator(data, seed=3).frame, mutant.frame)
        assert not mutant.frame.equals(before)

    def test_writing_to_a_mutant_never_reaches_its_input(self, operator, data):
        before, mutant = data.frame.copy(), operator(data).frame
        mutant.iloc[0, mutant.columns.get_loc("skill")] = 99.0
        pd.testing.assert_frame_equal(data.frame, before)

    def test_addresses_rows_by_position(self, operator, data):
        labels = np.arange(len(data))[::-1] // 2
        plain, relabelled = (
            operator(data).frame,
            operator(data.with_frame(data.frame.set_axis(labels))).frame,
        )
        pd.testing.assert_frame_equal(relabelled, plain.set_axis(labels[plain.index]))

    def test_changes_no_test_value(self, operator, data):
        seen = operator.on_test(data).frame
        common = seen.columns.intersection(data.frame.columns)
        pd.testing.assert_frame_equal(seen[common], data.frame[common])
        assert seen.columns.equals(operator(data).frame.columns)

    def test_refuses_a_percentage(self, operator):
        with pytest.raises(ValueError, match=r"rate|all rows"):
            dataclasses.replace(operator, rate=10)


@pytest.mark.parametrize("operator", AIMABLE, ids=named)
def test_an_aim_spares_all_other_rows(operator, data):
    aimed = dataclasses.replace(operator, group="unprivileged", label="favourable")
    inside = ~data.is_privileged & data.is_favourable
    spared = data.frame[~inside]
    assert aimed(data).frame.loc[spared.index].astype(spared.dtypes).equals(spared)
    assert len(aimed.rows(data)) == aimed.count(data) == int(0.3 * inside.sum() + 0.5)


@given(st.floats(0, 1), st.integers(0, 2**32 - 1))
def test_rows_are_drawn_stratified_by_class(rate, seed):
    data = people(100)
    rows = op.LabelFlip(rate=rate).rows(data, seed=seed)
    assert len(set(rows)) == int(100 * rate + 0.5)
    assert abs(data.is_favourable[rows].sum() - len(rows) * data.is_favourable.mean()) <= 1


@pytest.mark.parametrize("kind", [op.ColumnChange, op.ColumnShuffle])
@pytest.mark.parametrize("column", ["town", "licence", "children", "age", "sex"])
def test_the_thesis_operators_keep_dtype_and_values(data, kind, column):
    mutant = kind(column, rate=0.5)(data)
    assert mutant.frame.dtypes.equals(data.frame.dtypes)
    assert set(mutant.frame[column].dropna()) <= set(data.frame[column].dropna())
    old, new = (table.frame[column].astype(object).map(str) for table in (data, mutant))
    assert op.changed_cells(data, mutant) == (old != new).sum()
    if kind is op.ColumnChange:
        assert (old != new).sum() == 300
    else:
        assert sorted(old) == sorted(new)


def test_two_missing_values_are_no_change(data):
    blank = op.MissingValues("skill", rate=0.1)(data)
    assert (
        op.changed_cells(data, blank),
        op.changed_cells(blank, op.Shift("skill", rate=1)(blank)),
    ) == (60, 540)


def test_column_change_draws_uniformly_among_distinct_values(data):
    skewed = data.with_frame(data.frame.assign(town=["a"] * 590 + ["b"] * 9 + ["c"]))
    drawn = op.ColumnChange("town", rate=1)(skewed).frame["town"][:590]
    assert (drawn == "c").mean() == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize("kind", [op.ColumnChange, op.ColumnShuffle, op.Shift, op.Noise])
def test_a_constant_column_stays_and_says_so(data, kind):
    constant = data.with_frame(data.frame.assign(age=40))
    with pytest.warns(op.NoChangeWarning):
        assert kind("age", rate=0.5)(constant).frame.equals(constant.frame)


def test_a_moved_row_takes_a_value_of_the_other_group(data):
    by_age = type(data)(
        data.frame,
        target="hired",
        favourable="yes",
        protected="age",
        privileged=pd.Interval(25, 60),
    )
    mutant = op.GroupFlip(rate=1)(by_age)
    assert (mutant.is_privileged != by_age.is_privileged).all()
    assert set(mutant.frame["age"]) <= set(data.frame["age"])


@given(st.integers(0, 1000), st.sampled_from([(), ("town",), ("licence", "children")]))
def test_full_redistribution_evens_out_every_cell(seed, attributes):
    data = people(120, seed)
    mutant = op.Redistribute(rate=1, attributes=attributes)(data, seed=seed)
    cells = [data.frame[name] for name in ("hired", *attributes)]
    surplus = pd.Series(2 * mutant.is_privileged - 1).groupby(cells, dropna=False).sum()
    assert surplus.abs().max() <= 1
    assert mutant.frame.drop(columns="sex").equals(data.frame.drop(columns="sex"))


def test_redistribution_advances_with_its_rate(data):
    moved = [changed_rows(data, step(data)) for step in strategies.redistribution()]
    assert moved == pytest.approx(np.linspace(0.1, 1, 10) * moved[-1], abs=2)


def test_the_selection_rule_finds_a_proxy_and_nothing_else():
    data = people(3000)
    data = data.with_frame(data.frame.drop(columns="skill"))
    data = data.with_frame(
        data.frame.assign(height=data.is_privileged * 10 + data.frame["age"] % 5)
    )
    assert strategies.correlated_attributes(data).index.tolist() == ["height"]


def test_one_name_or_rate_stands_for_a_list_of_it():
    assert strategies.blind("age", rates=0.1) == strategies.blind(["age"], rates=[0.1])
