import csv
import json
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest
from support import FLAGS

from fairmut import cli, datasets
from fairmut.cli import loading

ONE = ["--fault", "label_bias", "--rate", "0.5", "--jobs", "1"]
FIELDS = """fault column group label rate rows metric effect low high direction accuracy_change
    repeats verdict"""


def test_json_stands_alone_even_if_the_model_prints(data, tmp_path):
    data.frame.to_csv(tmp_path / "people.csv", index=False)
    (tmp_path / "mine.py").write_text(
        "from sklearn.svm import SVC\n"
        "from sklearn.compose import make_column_transformer as pick\n"
        "from sklearn.pipeline import make_pipeline\n"
        "def model(): return make_pipeline(pick(('passthrough', ['skill'])), SVC(verbose=True))\n"
    )
    words = ["audit", "people.csv", *FLAGS, *ONE, "--model", "mine:model", "--json", "--limit", "0"]
    done = subprocess.run(
        [sys.executable, "-m", "fairmut", *words], cwd=tmp_path, capture_output=True
    )
    found = json.loads(done.stdout)
    assert (done.returncode, found["passed"]) == (1, False)
    assert set(FIELDS.split()) <= set(found["mutants"][0])
    assert found["fits"] == 40 + found["mutants"][0]["repeats"]
    assert found["baseline"]["low"] < found["baseline"]["estimate"] < found["baseline"]["high"]


def test_names_stay_text_in_the_report_and_in_spreadsheets(data, tmp_path, run):
    frame = data.frame.rename(columns={"skill": "=1+1 $x^$", "town": "<script>x</script>"})
    frame.replace({"f": "<script>f</script>"}).to_csv(tmp_path / "people.csv", index=False)
    words = ["--fault", "lost_column", "--by", "<script>x</script>", "--jobs", "1"]
    status, out, _ = run(
        "audit", tmp_path / "people.csv", *FLAGS, *words, "--out", tmp_path / "out"
    )
    assert status == 0
    assert "=1+1" in out

    report = (tmp_path / "out/report.html").read_text()
    assert "<script" not in report
    assert "&lt;script&gt;f" in report
    assert "http" not in report
    for name in ("mutants.csv", "scores.csv"):
        cells = {
            cell
            for row in csv.reader((tmp_path / "out" / name).read_text().splitlines())
            for cell in row
        }
        assert "'=1+1 $x^$" in cells
        assert not any(cell.startswith("=") for cell in cells)


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        (["--model", "logistc"], "'logistic'"),
        (["--model", "nowhere:model"], "Name a module"),
        (["--fault", "label-bias"], "'label_bias'"),
        (["--rate", "10"], "such as 0.05"),
        (["--metric", "accuracy"], "'spd'"),
        (["--tolerate", "0.1"], "--limit"),
        (["--strict"], "--limit"),
        (["--min-ratio", "80"], "such as 0.8"),
        (["--split-by", "housing"], "too few to split by"),
        (["--out", __file__], "Name a folder"),
        (["--seed", "-1"], "whole number"),
    ],
)
def test_bad_input_exits_with_2(words, remedy, run):
    status, _, error = run("audit", "german", *words)
    assert status == 2
    assert remedy in error


def test_hiding_a_benchmarks_protected_column_leaves_it_a_number(monkeypatch):
    by_age = replace(datasets.CATALOGUE["german"], protected="age", privileged=pd.Interval(25, 99))
    monkeypatch.setitem(datasets.CATALOGUE, "german", by_age)
    data = loading.load(cli.parser().parse_args(["describe", "german", "--hide", "age"]))
    assert pd.api.types.is_numeric_dtype(data.frame["age"])


@pytest.mark.parametrize(
    ("gate", "status"),
    [
        ("--limit 0.33 --no-strict", 0),
        ("--limit 0.33", 1),
        ("--strict", 2),
        ("--min-ratio 0.3", 0),
        ("--min-ratio 0.8", 1),
    ],
)
def test_the_gate_sets_the_exit_status(data, tmp_path, run, gate, status):
    data.frame.to_csv(tmp_path / "people.csv", index=False)
    assert run("audit", tmp_path / "people.csv", *FLAGS, *ONE, *gate.split())[0] == status
