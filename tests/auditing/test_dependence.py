"""People with several rows and near copies are doubted, and ordinary rows are not."""

import numpy as np
import pandas as pd
import pytest
from support import PLAIN_ROLES, baseline, plain

from fairmut import Dataset, datasets
from fairmut.checks import dependence

ALL = slice(None)


def kinds(frame, clusters=None, tested=ALL):
    data = frame if isinstance(frame, Dataset) else Dataset(frame, **PLAIN_ROLES)
    found = dependence.on_people(data, clusters, tested)
    return [own.kind for own in found + dependence.on_near_copies(data, (), clusters, tested)]


def panel(copies, jitter, columns=2, people=500):
    rng = np.random.default_rng(0)
    frame = plain(people).assign(**{f"c{n}": rng.normal(size=people) for n in range(columns - 2)})
    frame = frame.loc[frame.index.repeat(copies)]
    numbers = frame.select_dtypes(float)
    return frame.assign(**(numbers + rng.normal(0, jitter, numbers.shape)))


@pytest.mark.parametrize(
    ("copies", "jitter", "columns"), [(2, 0.002, 2), (6, 0.01, 2), (20, 0.002, 2), (3, 0.1, 8)]
)
def test_near_copies_are_doubted_unless_they_are_kept_together(copies, jitter, columns):
    frame = panel(copies, jitter, columns)
    assert kinds(frame) == ["near_copies"]
    assert kinds(frame, frame.index.to_numpy()) == []


def test_so_are_those_whose_label_follows_from_the_features():
    frame = panel(6, 0.001)
    assert kinds(frame.assign(y=1 * (frame["x"] + frame["z"] > 0))) == ["near_copies"]


def test_near_copies_count_only_among_the_tested_rows():
    train = panel(4, 0.002)
    tested = slice(len(train), None)
    assert kinds(pd.concat([train, plain(500, 1)]), tested=tested) == []
    assert kinds(pd.concat([train, panel(1, 0.002)]), tested=tested) == ["near_copies"]


@pytest.mark.parametrize(("name", "copies"), [("person_id", 3), ("person_id", 80), ("who", 3)])
def test_people_with_several_rows_are_doubted_and_the_remedy_works(name, copies, few_repeats):
    frame = panel(copies, 0.5, people=1500 // copies + 40).reset_index(names=name)
    result = baseline(frame, limit=1, hide=[name])
    assert f"--split-by {name}" in result.doubts[0]
    assert baseline(frame, limit=1, split_by=name).proven


@pytest.mark.parametrize("seed", range(3))
def test_codes_that_many_rows_share_are_no_people(seed):
    frame, rng = plain(4000, seed), np.random.default_rng(seed)
    first_names = 400 * frame["g"] + rng.integers(400, size=4000)
    assert kinds(frame.assign(branch_id=rng.integers(200, size=4000), first=first_names)) == []


@pytest.mark.parametrize("name", ["german", "compas", "adult"])
def test_the_benchmarks_have_neither(name):
    assert kinds(datasets.load(name)) == []


@pytest.mark.parametrize("rows", [100, 2000])
@pytest.mark.parametrize("columns", [1, 2, 3])
def test_nor_has_a_label_without_noise(rows, columns):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.lognormal(size=(rows, columns)))
        frame = frame.assign(y=1 * (np.log(frame).sum(axis=1) > 0), g=rng.integers(2, size=rows))
        assert kinds(frame) == []
