import re
from itertools import chain

import jupytext
import nbformat
import papermill
import pytest
from support import ROLES, ROOT

import fairmut
from compendium.cards import NOTEBOOKS

SOURCES = sorted(ROOT.glob("notebooks/*.py"))
PROSE = [ROOT / "README.md", *sorted(ROOT.glob("book/manual/*.md"))]


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_each_pair_is_in_step_and_free_of_output(source):
    script, notebook = jupytext.read(source), jupytext.read(source.with_suffix(".ipynb"))
    first, second = (
        [(c.cell_type, c.source, c.metadata.get("tags")) for c in n.cells]
        for n in (script, notebook)
    )
    assert first == second, f"run: jupytext --sync {source}"
    assert not any(cell.get("outputs") for cell in notebook.cells)
    in_the_book = f"generated/{source.stem}" in (ROOT / "_toc.yml").read_text()
    assert in_the_book or source.stem in ["card", "students", *chain(*NOTEBOOKS.values())]


@pytest.mark.parametrize(
    ("parameters", "valid"), [({"datset": "bank"}, "'dataset'"), ({"dataset": "bnak"}, "'bank'")]
)
def test_a_misspelt_parameter_fails_and_lists_the_valid_ones(parameters, valid):
    with pytest.raises(papermill.PapermillExecutionError) as failure:
        papermill.execute_notebook(ROOT / "notebooks/rq1_blind_mutation.ipynb", None, parameters)
    assert valid in failure.value.evalue


def test_papermill_trains_what_the_folder_lacks(tmp_path):
    parameters = dict(dataset="compas", scale="quick", results=str(tmp_path), n_jobs=1)
    done = papermill.execute_notebook(ROOT / "notebooks/guided.ipynb", None, parameters)
    assert "**24 of 24** runs at quick scale" in nbformat.writes(done)
    assert len((tmp_path / "guided/compas.csv").read_text().splitlines()) == 25


def test_papermill_audits_a_users_file(data, tmp_path):
    data.frame.replace({"yes": "<=50K"}).to_csv(tmp_path / "people.csv", index=False)
    parameters = ROLES | dict(dataset=str(tmp_path / "people.csv"), favourable="<=50K", n_jobs=1)
    parameters |= dict(faults="label_bias", rates=0.5, out=str(tmp_path))
    parameters |= dict(by="town", threshold=0.6, test=parameters["dataset"])
    papermill.execute_notebook(ROOT / "notebooks/audit.ipynb", None, parameters)
    report = (tmp_path / "report.html").read_text()
    assert all(
        said in report for said in ["label bias at 50%", "with town", "one test set", "threshold"]
    )


@pytest.mark.parametrize(
    "page", [p for p in PROSE if "```python" in p.read_text()], ids=lambda p: p.stem
)
def test_the_manuals_examples_run(page):
    exec(
        "\n".join(re.findall(r"```python\n(.*?)```", page.read_text(), re.S)),
        {"__name__": "__main__"},
    )


def test_a_notebook_runs_from_any_folder(tmp_path):
    notebook = ROOT / "notebooks/operators_rows.ipynb"
    assert "(lost)" in nbformat.writes(papermill.execute_notebook(notebook, None, cwd=tmp_path))


def test_the_tutorials_requirements_name_this_versions_wheel():
    wheel = f"./wheels/fairmut-{fairmut.__version__}-py3-none-any.whl"
    assert wheel in (ROOT / "examples/requirements.txt").read_text().splitlines()


def test_the_audits_notebook_takes_decisions_without_labels(data, tmp_path):
    data.frame.to_csv(tmp_path / "people.csv", index=False)
    parameters = dict(dataset=str(tmp_path / "people.csv"), protected="sex", privileged="m")
    parameters |= dict(decisions="hired", accepted="yes", out=str(tmp_path))
    papermill.execute_notebook(ROOT / "notebooks/audit.ipynb", None, parameters)
    assert "are accepted" in (tmp_path / "report.html").read_text()
