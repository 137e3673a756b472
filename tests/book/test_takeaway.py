"""Tables as CSV, the commands beside them, and what a page says of few rows."""

import base64
import re
import shlex
from dataclasses import replace

import pandas as pd
import pytest
from support import ROOT

from compendium import markup, pages, takeaway
from compendium.analysis import comparison, evidence, retraining, rule
from compendium.cards import Page
from fairmut import studies


def csv_of(shown):
    return base64.b64decode(re.search(r'csv;base64,(.*?)"', shown)[1]).decode("utf-8-sig")


def test_a_tables_csv_holds_its_numbers_and_no_formula():
    cells = {"gap": [-0.123456], "town": ["=1+1"], "code": ["007"], "column": ["1,000"]}
    frame = pd.DataFrame(cells, pd.Index(["lr"], name="learner"))
    shown = markup.table(frame, "Table 3 of a paper. Bank. A remark.", ".2f", file="bank").markup
    assert csv_of(shown) == 'Learner,Gap,Town,Code,Column\r\nLR,-0.123456,\'=1+1,007,"1,000"\r\n'
    assert 'download="bank.csv"' in shown
    assert markup.file_name("Table 3 of a paper. Bank. A remark.") == "table-3-of-a-paper-bank"
    assert 'id="table-3"' in shown
    assert ">−0.12<" in shown


@pytest.mark.parametrize(
    ("cell", "headings", "values"),
    [
        ("−1,234.50", "X", "-1234.50"),
        ("13%", "X", "0.13"),
        ("3 of 10", "X,X: out of", "3,10"),
        ("+8.5 (−6.5 to +10.6)", "X,X: from,X: to", "8.5,-6.5,10.6"),
        ("– (0.82)", "X,X: published", ",0.82"),
        (
            "49.84 ± 2.00\n(44.23 ± 0.94 ✗)",
            "X,X: ±,X: published,X: published ±,X: not reproduced",
            "49.84,2.00,44.23,0.94,yes",
        ),
        ("Change age 15%", "X", "Change age 15%"),
    ],
)
def test_each_number_of_a_cell_gets_a_column(cell, headings, values):
    frame = pd.DataFrame({"x": [cell]}, pd.Index(["a"], name="row"))
    shown = markup.table(frame, "A table.", ".2f", brackets="published").markup
    assert csv_of(shown) == f"Row,{headings}\r\na,{values}\r\n"


@pytest.mark.parametrize(("table", "scale"), [(7, 1), (8, 100)])
def test_a_miss_shows_the_spread_that_it_was_judged_by(table, scale):
    blind, noise = (pages.by_dataset(study)["compas"] for study in ("blind", "noise"))
    shown = comparison.of_thesis(table, "compas", blind, noise)
    marked = [cell for cell in shown.cells.to_numpy().flat if "✗" in cell]
    spreads = [float(re.search(r"± (\S+)", cell)[1]) / scale for cell in marked]
    missed = shown.numbers[shown.numbers["verdict"] == rule.MISSED]
    assert marked
    assert sorted(spreads) == pytest.approx(sorted(missed["spread"]), abs=5e-5)


@pytest.fixture
def quick(tmp_path):
    options = dict(scale="quick", results=tmp_path / "stored", learners=["lr"], n_jobs=1)
    return studies.reproduce("blind", "compas", **options).of(learner="lr")


def test_the_command_beside_a_table_trains_its_rows_again(quick, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, *words = shlex.split(retraining.of_study("blind", "compas", quick).command)
    assert run(*words, "--jobs", 1)[0] == 0
    retrained = pd.read_csv(tmp_path / "retrained/blind/compas.csv", index_col="id")
    assert retrained["spd"].to_dict() == pytest.approx(quick.table["spd"].to_dict())

    timed = replace(quick, table=quick.table.assign(seconds=600 / len(quick.table)))
    assert retraining.cost(timed) == "about 10 minutes on one core"
    assert retraining.cost(replace(timed, table=timed.table[:11])).startswith("more than 5 minutes")


def test_neither_a_quick_run_nor_few_favourable_rows_bear_a_conclusion():
    paper = pages.by_dataset("blind")["compas"]
    few = replace(paper, table=paper.table.assign(tp_unprivileged=10, fn_unprivileged=5))
    trial = replace(paper, protocol=paper.protocol.assign(scale="quick"))
    assert [evidence.suffices(found) for found in (paper, few, trial)] == [True, False, False]
    assert evidence.caveat(paper) == ""
    assert "the unprivileged group has 15 of them" in evidence.caveat(few)
    assert "moves that gap by 6.7 points" in evidence.caveat(few)
    assert "quick trial" in evidence.caveat(trial)


def test_the_group_that_is_ahead_need_not_be_the_privileged_one():
    stored = pages.by_dataset("blind")
    assert set(evidence.ahead(stored["adult"])["ahead"]) == {"the privileged group"}
    assert set(evidence.ahead(stored["bank"])["ahead"]) == {"the unprivileged group"}


def test_a_tables_latex_has_its_headings_and_keeps_a_users_text_as_text():
    index = pd.MultiIndex.from_product([["lr"], ["[a]", r"\b_1"]], names=["learner", "town"])
    frame = pd.DataFrame({"spd": [-0.5, 0.25], "share": ["5% ± 1 ✗", "$1 & #2"]}, index)
    lines = markup.table(frame, "50% of it.", ".2f").files["tex"].decode().splitlines()
    assert r"\caption{50\% of it.}" in lines
    assert lines[lines.index(r"\toprule") + 1 : lines.index(r"\bottomrule")] == [
        r"Learner & Town & SPD & Share \\",
        r"\midrule",
        r"LR & {[}a{]} & $-$0.50 & 5\% $\pm$ 1 $\times$ \\",
        r" & \textbackslash{}b\_1 & 0.25 & \$1 \& \#2 \\",
    ]


@pytest.mark.parametrize("chapter", takeaway.CHAPTERS)
def test_a_chapters_command_runs_a_study_of_that_chapter(chapter):
    command = takeaway._commands(Page(chapter, chapter, {})).partition("To try")[2]
    source = (ROOT / re.search(r"notebooks/\w+", command)[0]).with_suffix(".py").read_text()
    trained = [line for line in source.splitlines() if "compute=False" not in line]
    (study,) = set(re.findall(r'reproduce[( ]"?(\w+)', " ".join(trained))) - {"blind"}
    assert study == next(iter(takeaway.CHAPTERS[chapter].studies))
