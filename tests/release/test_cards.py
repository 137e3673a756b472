"""A made-up card, through papermill and into the book."""

import re

import nbformat
import papermill
import pytest
from support import ROOT

from compendium import book, cards
from compendium.analysis import thesis
from compendium.analysis.learners import one_class_runs
from fairmut import studies

BAYES, CONSTANT = "sklearn.naive_bayes:GaussianNB", "sklearn.dummy:DummyClassifier"
LEARNERS = {
    **{study: [BAYES, CONSTANT] for study in ("noise", "redistribution", "guided")},
    "repair": [BAYES],
    "relabel": [BAYES],
    "streams": ["csmote-hat", "faht", "refusing:Everyone"],
    "other_streams": ["hat", "refusing:Everyone"],
    "drift": ["faht", "river.linear_model:LogisticRegression"],
}
REFUSING = """
from river import base

class Everyone(base.Classifier):
    def learn_one(self, x, y): pass
    def predict_one(self, x): return False
"""


def shown(notebook):
    """What a reader sees of it, without the pictures."""
    parts = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        parts += [output.get("data", {}).get(kind, "") for kind in ("text/markdown", "text/html")]
    return " ".join(re.sub(r"base64,[^\"]+", "", " ".join(parts)).split())


def test_papermill_runs_a_card_from_its_own_folder(card, tmp_path):
    parameters = dict(dataset=card().name, learners="lr", scale="quick", results="out", n_jobs=1)
    notebook = ROOT / "notebooks/rq1_blind_mutation.ipynb"
    text = shown(papermill.execute_notebook(notebook, None, parameters, cwd=tmp_path))
    assert "**34 of 34** runs at quick scale" in text
    assert text.count("<img") == 3
    assert "This is a quick trial" in text and "Which group is ahead" in text
    assert not re.search("strongest mutation|gains most|of the mutants' large moves", text, re.I)
    assert (tmp_path / "out/blind/loans.csv").exists()


@pytest.mark.trains
def test_a_card_gets_its_own_part_from_whatever_results_it_has(card, tmp_path, monkeypatch):
    path, results = card('hide = ["age", "licence", "children"]'), tmp_path / "results"
    (tmp_path / "refusing.py").write_text(REFUSING)
    monkeypatch.syspath_prepend(tmp_path)
    assert [page.name for page in cards.pages_of(path, results)] == ["card-loans"]
    for study, learners in LEARNERS.items():
        found = studies.reproduce(
            study, path, scale="quick", results=results, learners=learners, n_jobs=1
        )
        assert not found.failures

    toc, pages = book.contents(tmp_path, results)
    own = [page for page in pages if "card" in page.name]
    assert [chapter["file"] for chapter in toc["parts"][-2]["chapters"]] == [
        f"generated/{p.name}" for p in own
    ]
    assert len(own) == 13
    monkeypatch.setattr(book, "GENERATED", tmp_path)
    book.work(iter(own))
    for page in own:
        notebook = nbformat.read(tmp_path / f"{page.name}.ipynb", 4)
        text = shown(notebook)
        assert "What was chosen for this data" in text
        if page.notebook != "card":
            assert "draws no conclusion" in text and "Which group is ahead" in text, page.name
            assert re.search(r"It uses (all|a random) \*\*[\d,]+", text), page.name
        assert not re.search(r"Adult|COMPAS|KDD|Bank|(Table|Figure) \d|\bnan\b", text), page.name
        assert "<b>town" not in re.sub("`.*?`", "", text)
        assert ("predicts one class" in text) == (
            page.notebook not in ("card", "repair", "relabel", "drift")
        ), page.name
        assert page.notebook in ("card", "recommended") or "<img" in text
        assert not [
            o
            for cell in notebook.cells
            for o in cell.get("outputs", [])
            if o.get("name") == "stderr"
        ]

    blind = cards.stored(str(path), results)["blind"].of(learner=[BAYES, CONSTANT])
    assert one_class_runs(blind).index.tolist() == [CONSTANT]
    assert "Dummy" not in thesis.ranking(str(path), blind).to_csv()


def test_the_notebooks_that_neither_the_book_nor_that_card_shows_still_run(tmp_path, monkeypatch):
    given = {"recovery": {"dataset": "german"}, "balancing": {"dataset": "kdd"}, "students": {}}
    monkeypatch.setattr(book, "GENERATED", tmp_path)
    book.work(cards.Page(name, name, parameters) for name, parameters in given.items())
    for name in given:
        assert "<table" in shown(nbformat.read(tmp_path / f"{name}.ipynb", 4))
