"""Rewrite results/audits: the fits from which the book's tutorial and its whole audit resume."""

import runpy
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from compendium.analysis.stored import AUDITS, RESULTS
from fairmut import audit, datasets


def keep_scores(folder: Path, name: str) -> None:
    for file in [*folder.rglob("scores.csv"), *folder.rglob("scores.json")]:
        target = AUDITS / name / file.relative_to(folder)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)


if __name__ == "__main__":
    shutil.rmtree(AUDITS)
    (AUDITS / "tutorial").mkdir(parents=True)
    page = runpy.run_path(str(RESULTS.parent / "notebooks" / "tutorial.py"))
    keep_scores(page["terminal"].folder, "tutorial")
    with TemporaryDirectory() as out:
        audit(datasets.load("german"), "logistic", out=out)
        keep_scores(Path(out), "german")
