"""The stored scores are what the code gives today."""

from functools import partial

import jupytext
import pandas as pd
import pytest
from support import ROOT

from compendium import pages
from compendium.analysis import calibration
from compendium.analysis.stored import AUDITS, RESULTS
from fairmut import audit, datasets, metrics, studies

pytestmark = pytest.mark.trains

CHEAP = [
    ("blind", "adult", "lr", 4),
    ("blind", "compas", "rf", 2),
    ("blind", "compas", "svc", 1),
    ("blind", "compas", "mlp", 1),
    ("redistribution", "compas", "lr", 4),
    ("noise", "compas", "lr", 6),
    ("streams", "adult", "faht", 1),
    ("streams", "adult", "recommended", 1),
    ("calibration", "synthetic", "logistic", 2),
    ("calibration", "power", "tree", 1),
    ("calibration", "coverage", "logistic", 2),
    ("calibration", "coverage", "logistic-exact", 1),
    ("calibration", "groups", "logistic", 1),
    ("calibration", "holdout", "logistic", 1),
    ("calibration", "group_faults", "logistic", 1),
    ("group_repair", "compas", "logistic", 2),
    ("calibration", "recheck", "logistic", 1),
    ("calibration", "doubts", "logistic", 2),
    ("relabel", "german", "logistic", 4),
    ("recovery", "german", "logistic", 3),
    ("guided", "compas", "logistic", 5),
    ("repair", "german", "logistic", 5),
    ("drift", "adult", "faht", 1),
    ("streams", "adult", "fairlogistic-spd", 1),
    ("balancing", "adult", "linear", 1),
    ("other_streams", "compas", "cfsmote-hat", 1),
]


def test_every_study_is_checked():
    assert {study for study, *_ in CHEAP} == set(studies.NAMES)


@pytest.mark.parametrize(("study", "dataset", "learner", "rows"), CHEAP)
def test_rows_drawn_at_random_retrain_to_their_scores(study, dataset, learner, rows, run):
    words = ["--dataset", dataset, "--learner", learner, "--check", rows, "--jobs", 1]
    status, out, error = run("reproduce", study, *words)
    assert status == 0, out + error
    assert f"{rows} of {rows} retrained rows" in out
    assert "not used" not in error


def test_the_stored_replays_are_what_todays_verdicts_give():
    """If not, run scripts/replay_audits.py. One code judges all families, so a third will do."""
    rows = [1000, 2000, 50_000]
    replayed = calibration.power(pages.by_dataset("calibration")["power"].of(rows=rows))
    stored = calibration.stored_power().query("rows in @rows").reset_index(drop=True)
    assert set(stored["rows"]) == set(rows)
    pd.testing.assert_frame_equal(replayed, stored, check_dtype=False)


def test_the_audit_that_the_book_resumes_retrains_to_its_fits(tmp_path):
    """If not, run scripts/store_audits.py."""
    audit(datasets.load("german"), "logistic", rates=[0.2], out=tmp_path, n_jobs=1)
    fresh, kept = (
        pd.read_csv(folder / "scores.csv", index_col="id")[metrics.COUNTS]
        for folder in (tmp_path, AUDITS / "german")
    )
    fresh = fresh[fresh.index.isin(kept.index)]  # with one rate, other mutants need more repeats
    assert len(fresh) > 200
    pd.testing.assert_frame_equal(fresh, kept.loc[fresh.index])


def design_of(notebook):
    """What a chapter's cell with that tag defines."""
    cells, names = jupytext.read(ROOT / f"notebooks/{notebook}.py").cells, {"__name__": "__main__"}
    (cell,) = (cell for cell in cells if "design" in cell.metadata.get("tags", []))
    exec(cell.source, names)
    return names


@pytest.mark.parametrize(
    ("notebook", "arguments", "file"),
    [
        ("pairs", ["german", "hidden"], "pairs/hidden/own/german.csv"),
        ("open_questions", ["compas"], "settings/own/compas.csv"),
    ],
)
def test_a_chapters_own_design_retrains_to_its_stored_rows(notebook, arguments, file, monkeypatch):
    monkeypatch.setattr(studies, "run", partial(studies.run, n_jobs=1))
    key = ["learner", "mutant", "split"]
    fresh = design_of(notebook)["train"](*arguments, [3], None).set_index(key)[metrics.COUNTS]
    kept = pd.read_csv(RESULTS / file).query("split == 3").set_index(key)[metrics.COUNTS]
    pd.testing.assert_frame_equal(fresh, kept, check_like=True, check_dtype=False, atol=2)
