import numpy as np
import pandas as pd
import pytest
from support import SHORT_ROLES, case, case_model

from fairmut import Dataset, audit, datasets, repair
from fairmut.auditing.report import sentences
from fairmut.checks import copies


def found(data, hidden=()):
    clusters, findings = copies.clusters(data, hidden, None)
    return clusters, list(sentences.write(findings))


def without_index(data):
    return data.with_frame(data.frame.reset_index(drop=True))


def test_three_copies_of_each_row_give_the_gap_of_one():
    once, thrice = (
        audit(case(name), case_model("full_tree"), faults=[], metric="eod", limit=0.1)
        for name in ("dup_once.csv", "dup_x3.csv")
    )
    pd.testing.assert_frame_equal(thrice.baseline, once.baseline, atol=0.06, rtol=0.2)
    assert thrice.baseline.at["accuracy", "estimate"] < 0.76
    assert (once.passed, thrice.passed) == (False, False)
    assert ["are copies" in " ".join(result.notes) for result in (once, thrice)] == [False, True]


COPIED = {
    "a tenth once more": lambda n, rng: np.r_[:n, : n // 10],
    "a bootstrap sample": lambda n, rng: rng.integers(n, size=n),
    "a few rows very often": lambda n, rng: np.r_[:n, rng.integers(25, size=n)],
}


@pytest.mark.parametrize("with_ids", [False, True])
@pytest.mark.parametrize("way", COPIED)
def test_each_copy_stays_with_its_original(data, way, with_ids):
    originals = COPIED[way](len(data), np.random.default_rng(0))
    copied = without_index(data.take(originals))
    if with_ids:
        copied = copied.with_frame(copied.frame.assign(id=np.arange(len(copied))))
    clusters, (note,) = found(copied)
    assert pd.Series(clusters).groupby(originals).nunique().max() == 1
    assert f"{len(originals) - len(set(originals)):,} rows are copies" in note


def test_a_fifth_of_the_rows_copied_stands_out_from_a_few_that_chance_made_equal():
    assert found(without_index(case("dup_once.csv").take(np.r_[:500, :100])))[0] is not None


def test_copies_are_found_where_chance_makes_equal_rows_too():
    compas = datasets.load("compas")
    assert found(without_index(compas.take(np.tile(range(len(compas)), 2))))[0] is not None


@pytest.mark.parametrize("name", ["compas", "german", "adult"])
def test_the_benchmarks_hold_no_more_equal_rows_than_chance_gives(name):
    assert found(datasets.load(name)) == (None, [])


@pytest.mark.parametrize("name", ["tiny.csv", "rare.csv", "dup_once.csv", "three_positives.csv"])
def test_nor_does_one_rounded_number_that_all_else_follows_from(name):
    assert found(case(name)) == (None, [])


@pytest.mark.parametrize("one_hot", [False, True])
@pytest.mark.parametrize(("rows", "columns", "values"), [(300, 3, 4), (3000, 5, 5), (5000, 2, 200)])
def test_chance_among_dependent_codes_is_no_copying(rows, columns, values, one_hot):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        shared = rng.normal(size=(rows, 1))
        frame = pd.DataFrame((values / 5 * (shared + rng.normal(size=(rows, columns)))).round())
        frame = pd.get_dummies(frame.astype("category")) if one_hot and values < 10 else frame
        frame = frame.assign(g=rng.choice(["m", "f"], rows), y=1 * (shared[:, 0] > 0))
        assert found(Dataset(frame, **SHORT_ROLES)) == (None, [])


def test_a_synthetic_row_stays_with_its_parent(data):
    even = repair.fair_smote(data, situation_test=False)
    clusters, notes = found(even)
    assert pd.Series(clusters).groupby(even.frame.index).nunique().max() == 1
    assert "index label" in notes[-1]


def test_an_index_of_few_values_names_no_parents(data):
    assert found(data.with_frame(data.frame.set_index("town"))) == (None, [])


def test_a_copy_links_the_people_that_it_belongs_to(data):
    twice = without_index(data.take(np.tile(range(600), 2)))
    people = np.arange(1200) // 2
    clusters, _ = copies.clusters(twice, (), people)
    assert set(np.bincount(clusters)) == {4}
