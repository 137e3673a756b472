"""A test set that could blind the model, or that it has seen, proves nothing."""

import numpy as np
import pandas as pd
import pytest
from sklearn.frozen import FrozenEstimator
from sklearn.tree import DecisionTreeClassifier
from support import PLAIN_ROLES, baseline, people, plain

from fairmut import Dataset, datasets
from fairmut.checks import mismatch


def varied(rows, seed):
    frame, rng = plain(rows, seed), np.random.default_rng(seed + 10)
    return frame.assign(
        gains=np.where(rng.random(rows) < 0.15, rng.lognormal(8, size=rows), 0),
        rank=pd.cut(frame["x"], [-9, 0, 0.8, 9], labels=False),
        grade=np.where(frame["x"] + rng.normal(size=rows) > 0.4, "good", "poor"),
        job=rng.choice(["cook", "clerk"], rows, p=[0.85, 0.15]),
    )


def doubts(train, test, hidden=()):
    found = [
        *mismatch.on_the_columns(train, test, hidden),
        *mismatch.on_leaks(train, test, hidden, None),
    ]
    return [(own.kind, own.facts.get("column")) for own in found if own.severity == "doubt"]


CHANGES = {
    "a hundredth": ("x", lambda f: f["x"] / 100, "column_differs"),
    "centred, in pounds": ("z", lambda f: f["z"] * 2.2, "column_differs"),
    "mostly 0, in thousands": ("gains", lambda f: f["gains"] / 1000, "column_differs"),
    "in one group alone": ("x", lambda f: f["x"] + 1.5 * (f["g"] == 0), "column_differs"),
    "blank": ("x", lambda f: np.nan, "column_differs"),
    "blank in one group": ("job", lambda f: f["job"].where(f["g"] == 1), "column_differs"),
    "counted from 1": ("rank", lambda f: f["rank"] + 1, "many_unseen_values"),
    "translated": ("grade", lambda f: f["grade"].replace("good", "gut"), "many_unseen_values"),
    "uneven codes swapped": (
        "job",
        lambda f: np.where(f["job"] == "cook", "clerk", "cook"),
        "column_differs",
    ),
    "another code for a group": ("g", lambda f: 2 - f["g"], "many_unseen_values"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_column_is_doubted_unless_the_model_does_not_get_it(change):
    column, changed, kind = CHANGES[change]
    frames = varied(2000, 0), varied(1000, 1).assign(**{column: changed})
    train, test = (Dataset(frame, **PLAIN_ROLES) for frame in frames)
    assert doubts(train, test) == [(kind, column)]
    assert doubts(train, test, [column]) == ([(kind, column)] if column == "g" else [])


def test_a_column_that_looks_like_an_id_is_doubted_if_it_is_blank_and_not_if_it_counts_on():
    train = Dataset(plain(500).assign(id=np.arange(500)), **PLAIN_ROLES)
    later, blank = (
        Dataset(plain(500, 1).assign(id=v), **PLAIN_ROLES) for v in (np.arange(500, 1000), np.nan)
    )
    assert (doubts(train, later), doubts(train, blank)) == ([], [("column_differs", "id")])


@pytest.mark.parametrize("rows", [80, 1000])
def test_like_rows_are_hardly_ever_doubted(rows):
    samples = ([Dataset(varied(rows, 2 * n + k), **PLAIN_ROLES) for k in (0, 1)] for n in range(20))
    assert sum(bool(doubts(*pair)) for pair in samples) <= 1


@pytest.mark.parametrize("name", ["adult", "compas", "german"])
def test_nor_is_a_split_of_real_data_with_its_many_equal_rows(name):
    assert doubts(*datasets.load(name).split(seed=0)) == []


@pytest.mark.parametrize("copied", [200, 20])
def test_training_rows_in_a_small_test_set_are_doubted(copied, few_repeats):
    train = plain(21_000)
    test = pd.concat([train.sample(copied, random_state=0), plain(200, seed=1)[copied:]])
    result = baseline(train, DecisionTreeClassifier(max_depth=3), test, limit=0.9)
    assert result.proven is False
    assert result.doubts[0].startswith(f"{copied} of the 200 test rows are copies")


def test_also_where_chance_makes_many_rows_equal():
    data = people(5000)
    data = data.with_frame(data.frame.drop(columns="skill"))
    train, test = data.take(range(1000)), data.take(range(1000, 1200))
    assert doubts(train, test) == []
    assert doubts(train, train.take(range(200))) == [("test_rows_seen_in_training", None)]


def test_the_note_on_the_order_shows_where_each_side_starts_and_ends(few_repeats):
    days = pd.date_range("2018-05-01", periods=1000).strftime("%d-%b-%Y")
    (note, *_) = baseline(plain(1000).assign(day=days)[::-1], order_by="day").notes
    assert "from 31-Mar-2020 to 24-Jan-2021" in note
    assert "from 01-May-2018 to 30-Mar-2020" in note


BLINDINGS = {
    "nothing": lambda f: f,
    "even codes swapped": lambda f: f.assign(k=1 - f["k"]),
    "for one side alone": lambda f: f.assign(k=f["k"].where(f["g"] == 1, 1 - f["k"])),
    "labels swapped": lambda f: f.assign(y=1 - f["y"]),
}


@pytest.mark.parametrize("is_frozen", [False, True])
@pytest.mark.parametrize("change", BLINDINGS)
def test_a_model_that_does_far_worse_on_the_test_set_is_doubted(change, is_frozen, few_repeats):
    def table(seed):
        rng = np.random.default_rng(seed)
        k, g = rng.integers(2, size=(2, 1500))
        return pd.DataFrame(dict(k=k, g=g, z=rng.normal(size=1500), y=k ^ (rng.random(1500) < 0.2)))

    train, model = table(0), DecisionTreeClassifier(max_depth=1)
    if is_frozen:
        model = FrozenEstimator(DecisionTreeClassifier().fit(train[["k", "g", "z"]], train["y"]))
    result = baseline(train, model, BLINDINGS[change](table(1)), limit=0.5)
    assert ["held-out training rows" in doubt for doubt in result.doubts[:1]] == [True] * (
        change != "nothing"
    )
