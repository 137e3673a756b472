"""Keeps an older result in an audit's folder from being taken for that of a run that failed."""

import os
from pathlib import Path

RESULTS = ("report.html", "audit.json", "mutants.csv", "comparison.json")
OUTDATED = ".outdated"


def mark_as_outdated(folder: object) -> None:
    """Rename the results of an earlier run, before anything can go wrong. Its fits stay."""
    if not isinstance(folder, str | os.PathLike):
        return
    folders = [Path(folder)]
    if Path(folder, "comparison.json").is_file():
        folders += Path(folder).glob("[0-9]*-*")  # one for each candidate
    for path in (own / name for own in folders for name in RESULTS):
        if path.is_file():
            path.replace(f"{path}{OUTDATED}")


def forget_outdated(folder: str | os.PathLike[str]) -> None:
    """For when there is a new result."""
    for name in RESULTS:
        Path(folder, name + OUTDATED).unlink(missing_ok=True)
