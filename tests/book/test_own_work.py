"""What a reader brings to the thesis's pages, and what those pages hold against the papers."""

import re
from dataclasses import replace

import jupytext
import nbformat
import pandas as pd
import papermill
import pytest
from scipy import stats
from support import ROOT

from compendium import pages
from compendium.analysis import chance, comparison, own, streams, thesis
from fairmut import metrics, studies

STORED = pages.every("blind", "noise", "redistribution", datasets=["compas", "adult"])
BLIND, NOISE = STORED["blind", "compas"], STORED["noise", "compas"]


def with_copies(results, where, **changes):
    """Some of its runs once more, under another name."""
    table, protocol = (
        pd.concat([rows, rows.query(where).assign(**changes).rename(lambda id_: f"{id_}'")])
        for rows in (results.table, results.protocol)
    )
    return replace(results, table=table, protocol=protocol)


@pytest.mark.parametrize(
    ("notebook", "shown", "study", "dataset", "rows"),
    [
        (
            "rq1_across",
            "one_run",
            "blind",
            "compas",
            "rate == 0 or (rate == 0.2 and operator == 'cc' and column == 'race')",
        ),
        ("rq2_strategies", "three_runs", "redistribution", "adult", "rate in [0, 1]"),
    ],
)
def test_a_chapters_visible_experiment_gives_stored_rows(notebook, shown, study, dataset, rows):
    cells = jupytext.read(ROOT / f"notebooks/{notebook}.py").cells
    variables = {}
    exec("from fairmut import operators", variables)
    exec(next(cell.source for cell in cells if f"{shown} =" in cell.source), variables)
    stored = STORED[study, dataset].of(learner="lr", repeat=0).table.query(rows)
    assert variables[shown].to_numpy() == pytest.approx(stored[list(variables[shown])].to_numpy())


@pytest.mark.parametrize("table", [5, 7, 8])
def test_an_own_operator_never_enters_a_published_table(table):
    found = with_copies(BLIND, "operator == 'cc'", operator="mine:Mode", spd=0.0, eod=0.9)
    ours, usual = (comparison.of_thesis(table, "compas", runs, NOISE) for runs in (found, BLIND))
    pd.testing.assert_frame_equal(ours.cells, usual.cells)


def test_its_interval_against_the_thesiss_is_scipys():
    found = with_copies(BLIND.of(learner="lr"), "operator == 'cc'", operator="mine:Mode")
    row = own.against_the_thesis(found).loc["lr", "mine:Mode", "spd"]
    sizes = (100 * found.of(operator=key).table["spd"].abs().to_numpy() for key in ("cc", "cs"))
    low, high = stats.ttest_rel(*sizes).confidence_interval()
    assert row["cc"] == "+0.00"
    assert row["cs"].endswith(f"({low:+.2f} to {high:+.2f})")


def test_an_own_learner_is_ranked_and_never_gets_the_placebos_of_others():
    found = with_copies(BLIND, "learner == 'rf'", learner="mine:forest")
    assert thesis.ranking("compas", found).loc["spd", "ours"].str.contains("mine:forest").any()
    assert pd.isna(chance.moved_share(found, NOISE)["placebos"])
    its_own = with_copies(NOISE, "learner == 'rf'", learner="mine:forest")
    ours, forests = (found.of(learner=key) for key in ("mine:forest", "rf"))
    assert chance.moved_share(ours, its_own).equals(chance.moved_share(forests, NOISE))


def test_a_published_value_keeps_its_last_zeros():
    assert (
        "(0.050 ✗)" in comparison.of_thesis(7, "compas", BLIND, NOISE).cells.loc["lr", "spd"]["sd"]
    )


def test_a_metric_that_is_not_0_at_parity_is_refused(tmp_path, monkeypatch):
    (tmp_path / "ratios.py").write_text("def impact(c): return c.tp_unprivileged / c.tp_privileged")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match="gives 1 where the groups fare alike"):
        own.with_metrics(BLIND, ["ratios:impact"])


def test_the_size_of_a_ratio_has_no_sign():
    scores = pd.DataFrame(0.0, [0, 1], [*metrics.SCORES, "flip_rate"])
    shown = streams.in_paper_units(scores.assign(disparate_impact=[0.8, 1.25]))
    assert shown["disparate_impact"].tolist() == pytest.approx([20, 20])


def test_a_stream_in_time_order_speaks_of_seeds_and_an_own_learner_is_paired(tmp_path):
    options = dict(scale="quick", results=tmp_path, learners=["faht"], n_jobs=1)
    (tmp_path / "a.toml").write_text('file = "german"\norder_by = "age"')
    found = studies.reproduce("streams", tmp_path / "a.toml", **options)
    cells = comparison.of_streams("a", found, ["faht"]).cells["faht"]
    assert {"Seeds", "Disparate Impact (1 − ratio)"} <= set(cells.index)
    assert not cells.str.contains("±").any()

    adult = pages.by_dataset("streams")["adult"]
    both = with_copies(adult, "learner == 'faht'", learner="mine:tree")
    recalls = (100 * adult.of(learner=key).table["recall"] for key in ("faht", "cfsmote-hat"))
    low, high = stats.ttest_rel(*recalls).confidence_interval()
    said = streams.against(both, "cfsmote-hat").at["recall", "mine:tree"]
    assert said.replace("−", "-").endswith(f"({low:+.2f} to {high:+.2f})")


def test_the_manuals_operator_and_metric_reach_every_table_and_are_exported(tmp_path):
    manual = (ROOT / "book/manual/extending.md").read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"(?s)```python\n(# mine.py.*?)```", manual))
    (tmp_path / "mine.py").write_text(code)
    parameters = dict(scale="quick", results="out", learners="lr", n_jobs=1, export="paper")
    parameters |= dict(operators="mine:Mode", metrics="spd,mine:fnr_gap")
    notebook = ROOT / "notebooks/rq1_blind_mutation.ipynb"
    done = papermill.execute_notebook(notebook, None, parameters, cwd=tmp_path)
    assert not re.search(r"\d ✗", nbformat.writes(done))  # a quick run misses nothing

    tables = {path.stem: path.read_text() for path in tmp_path.glob("paper/*.tex")}
    assert all(r"fnr\_gap" in text for text in tables.values())
    assert "mine:Mode" in tables["blind-compas-the-absolute-gaps-by-operator"]
    assert not any("mine:Mode" in text for name, text in tables.items() if "-table-" in name)
    assert {path.stem for path in tmp_path.glob("paper/*.csv")} == set(tables)
    figures = [path.read_bytes() for path in tmp_path.glob("paper/*.pdf")]
    assert len(figures) == 3
    assert not any(b"/Type3" in figure for figure in figures)
