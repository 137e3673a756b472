import functools
import re
import subprocess
import sys

import pandas as pd
import pytest
from fairlearn.metrics import demographic_parity_difference
from sklearn.linear_model import LogisticRegression
from support import ROOT

from fairmut import metrics, studies
from fairmut import operators as op
from fairmut.engine.fingerprints import fingerprint
from fairmut.errors import RunError

DATA = studies.encoded("compas", scale="quick")
LEARNERS = {"lr": LogisticRegression()}
BIAS = op.LabelFlip(rate=0.3, group="unprivileged", label="favourable")
QUICK = dict(scale="quick", learners=["lr"], n_jobs=1)


def designed(mutants, learners=LEARNERS, **options):
    return studies.run(DATA, learners, mutants, **{"n_jobs": 1} | options)


@pytest.fixture
def mine(tmp_path, monkeypatch):
    """The manual's own examples, as a file in the working folder."""
    manual = (ROOT / "book/manual/extending.md").read_text(encoding="utf-8")
    path = tmp_path / "mine.py"
    path.write_text("\n".join(re.findall(r"(?s)```python\n(# mine.py.*?)```", manual)))
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield path
    sys.modules.pop("mine", None)


def test_a_row_is_what_scikit_learn_and_fairlearn_give():
    runs = designed({"bias": BIAS | op.DropColumn("sex")}, splits=[0, 7], repeats=2, hide=["race"])
    assert len(runs) == 8
    assert (runs.groupby(["split", "repeat"])["seed"].nunique() == 1).all()
    for row in runs.query("mutant == 'bias'").itertuples():
        train, test = DATA.split(seed=row.split)
        train = BIAS(train, seed=row.mutant_seed)
        seen = train.features.columns.drop(["sex", "race"])
        model = LogisticRegression().fit(train.frame[seen], train.is_favourable)
        decided = model.predict(test.frame[seen])
        gap = demographic_parity_difference(decided, decided, sensitive_features=test.is_privileged)
        assert abs(row.spd) == pytest.approx(gap)


def test_the_baseline_on_split_0_is_the_thesiss():
    ours = studies.run(studies.encoded("compas"), LEARNERS, {}, n_jobs=1)
    stored = studies.reproduce("blind", "compas", compute=False).of(learner="lr", rate=0).table
    assert ours[metrics.COUNTS].iloc[0].tolist() == stored[metrics.COUNTS].iloc[0].tolist()


def test_a_rerun_trains_only_what_is_missing_or_changed(tmp_path, capsys):
    def flipping(rate):
        return lambda data, seed: op.LabelFlip(rate=rate)(data, seed=seed)

    def trained(mutants, learners=LEARNERS, splits=2):
        designed(mutants, learners, splits=splits, results=tmp_path)
        return sum(map(int, re.findall(r"(\d+) model\(s\) to train", capsys.readouterr().err)))

    assert trained({"a": BIAS, "b": flipping(0.1)}) == 6
    assert trained({"a": BIAS, "b": flipping(0.1)}) == 0
    assert trained({"a": BIAS, "b": flipping(0.1)}, splits=3) == 3
    assert trained({"a": BIAS, "b": flipping(0.2)}) == 2
    assert trained({"a": BIAS}, {"lr": LogisticRegression(C=2)}) == 4


def test_a_notebooks_code_is_known_by_what_it_does_in_any_process():
    program = """
from dataclasses import dataclass
from fairmut.engine.fingerprints import fingerprint
from fairmut.operators import Operator
CELL = '''
LIMIT = {}
def helper(rows): return [row for row in rows if row not in {{"a", "b", "c"}}][:LIMIT + {}]
@dataclass(frozen=True)
class Few(Operator):
    def mutate(self, data, rows, rng): return data.take(helper(rows)[{}:])
'''
for numbers in [(1, 1, 1), (1, 1, 1), (2, 1, 1), (1, 2, 1), (1, 1, 2)]:
    exec(CELL.format(*numbers))
    print(fingerprint(Few(rate=0.5) | Few(rate=0.1)))
"""
    first, second = (subprocess.check_output([sys.executable, "-c", program]) for _ in "12")
    assert first == second
    marks = first.split()
    assert marks[0] == marks[1]
    assert len(set(marks)) == 4


@pytest.mark.parametrize(
    "decorator",
    ["staticmethod", "classmethod", "property", "functools.cache", "functools.cached_property"],
)
def test_a_change_behind_a_decorator_is_seen(decorator):
    def mark(body, constant):
        cell = {"__name__": "__main__", "functools": functools, "CONSTANT": constant}
        exec(f"class Own:\n  @{decorator}\n  def value(*_): return CONSTANT + {body}", cell)
        return fingerprint(cell["Own"])

    assert mark(1, 1) == mark(1, 1)
    assert len({mark(1, 1), mark(2, 1), mark(1, 2)}) == 3


def test_an_operator_that_writes_to_its_input_is_not_said_to_change_nothing(recwarn):
    class InPlace(op.Operator):
        def mutate(self, data, rows, rng):
            data.frame.iloc[rows, data.frame.columns.get_loc("priors_count")] = 1
            return data

    runs = designed({"careless": InPlace(rate=0.5)})
    assert runs["changed"].iloc[-1] > 0
    InPlace(rate=0.5)(studies.encoded("compas"))
    assert not recwarn.list


@pytest.mark.parametrize(
    ("mutants", "options", "message"),
    [
        ([BIAS], {}, "by name"),
        ({"none": BIAS}, {}, "the baseline's"),
        ({"a": op.LabelFlip}, {}, "instance of an operator"),
        ({}, dict(splits=0), "splits must be"),
        ({}, dict(splits=[]), "seed must be"),
        ({}, dict(hide=["rase"]), "Did you mean 'race'"),
    ],
)
def test_a_bad_design_is_refused(mutants, options, message):
    with pytest.raises(ValueError, match=message):
        designed(mutants, **options)


def test_a_fit_that_fails_is_not_left_out_in_silence():
    with pytest.raises(RunError, match=r"1 fit.*mutant=blank.*NaN"):
        designed({"blank": op.MissingValues("sex", rate=0.5)})


def test_an_own_operator_stands_beside_the_thesiss_and_retrains_when_it_changes(mine, capsys):
    usual = studies.reproduce("blind", "compas", results="out", **QUICK).table
    own = dict(results="out", operators=["mine:Mode"], **QUICK)
    first = studies.reproduce("blind", "compas", **own).table
    assert first["operator"].value_counts().to_dict() == {
        "cc": 10,
        "cs": 10,
        "mine:Mode": 10,
        "none": 2,
    }
    pd.testing.assert_frame_equal(first.loc[usual.index, metrics.SCORES], usual[metrics.SCORES])
    assert len(studies.reproduce("blind", "compas", results="out", **QUICK).table) == 22
    assert "not used" not in capsys.readouterr().err
    assert studies.check("blind", "compas", rows=32, **own)["difference"].max() == 0

    mine.write_text(mine.read_text().replace(".mode()[0]", ".max()"))
    del sys.modules["mine"]
    second = studies.reproduce("blind", "compas", **own).table
    assert "10 model(s) to train" in capsys.readouterr().err
    assert second["changed"].sum() != first["changed"].sum()


def test_the_command_takes_a_strategy_and_a_split(mine, run):
    words = "redistribution --dataset compas --scale quick --learner lr --jobs 1 --results out"
    assert run("reproduce", *words.split(), "--strategy=mine:even", "--split=3")[0] == 0
    rows = pd.read_csv("out/redistribution/compas.csv")
    assert set(rows["strategy"]) == {"none", "protected", "mine:even"}
    assert set(rows["split"]) == {3}


@pytest.mark.parametrize(
    ("study", "options", "message"),
    [
        ("guided", dict(split=1), "takes no split"),
        ("blind", dict(strategies=["mine:even"]), "That is for 'redistribution'"),
        ("blind", dict(operators=["mine:even"]), r"mine:even\(column, rate=...\) failed"),
        ("blind", dict(operators=["Mode"]), "as module:callable"),
        ("blind", dict(operators=["mine:Mod"]), "gave no operator"),
    ],
)
def test_what_a_study_cant_take_is_refused_before_any_training(mine, study, options, message):
    with pytest.raises(ValueError, match=message):
        studies.reproduce(study, "compas", results="out", **options)
    assert not (mine.parent / "out").exists()
