"""One study on one data set, against a result folder."""

import importlib
import os
import sys
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fairmut import datasets, metrics, runner, training
from fairmut.data.dataset import Dataset, checksum
from fairmut.data.selection import parts
from fairmut.errors import InputError, require_choice
from fairmut.jobs import Job, Row
from fairmut.store import Store, versions
from fairmut.studies.protocol import SCALES, Results, Study

NAMES = ("blind", "redistribution", "noise", "streams", "calibration", "guided", "repair", "drift")
"""The studies. Each is declared as `STUDY` in the module of its name."""

Folder = str | os.PathLike[str] | None


def reproduce(
    study: str,
    dataset: str,
    *,
    scale: str = "paper",
    results: Folder = None,
    n_jobs: int = -1,
    scheduler: str | None = None,
    compute: bool = True,
    learners: Collection[str] | None = None,
) -> Results:
    """Train the models that a result folder lacks, and return the study's scores.

    Parameters
    ----------
    study, dataset
        Such as `"blind"` and `"compas"`.
    scale
        `"paper"` for the full protocol, `"quick"` for a small version of it.
    results
        The folder. By default the `results` of a checkout, else `results` in the working directory.
    n_jobs
        Processes to train in; -1 is one per core. It changes no score.
    scheduler
        The address of a Dask scheduler to train on instead. It changes no score either.
    compute
        If false, only read. The data itself is then not needed.
    learners
        Train these learners alone.
    """
    runner.check_n_jobs(n_jobs)
    require_choice("value of compute", compute, [True, False])
    options: dict[str, Any] = dict(n_jobs=n_jobs, scheduler=scheduler)
    for other in declared(study).needs if compute else ():
        reproduce(other, dataset, scale=scale, results=results, learners=learners, **options)
    plan = _Plan.of(study, dataset, scale, results)
    stored = plan.store.read()
    plan.report_stale(stored)
    missing = {id_: job for id_, job in plan.only(learners).items() if id_ not in stored.index}
    failures: tuple[str, ...] = ()
    if compute and missing:
        title = f"{study} on {dataset}"
        with runner.workers(plan.data(), **options) as dispatch:
            tally = training.train(
                missing, dispatch, plan.store, checksum=plan.checksum, progress=title
            )
        failures = tuple(f"{missing[id_]}: {cause}" for id_, cause in tally.failures.items())
        for line in [*failures, *(f"{n:,} × {kind}" for kind, n in tally.warnings.items())]:
            print(line, file=sys.stderr)
        stored = plan.store.read()
    protocol = pd.DataFrame([job.key for job in plan.jobs.values()], index=list(plan.jobs))
    return Results(training.collect(plan.jobs, stored), protocol, failures)


def check(
    study: str,
    dataset: str,
    *,
    rows: int,
    scale: str = "paper",
    results: Folder = None,
    n_jobs: int = -1,
    scheduler: str | None = None,
    learners: Collection[str] | None = None,
    seed: int | None = None,
) -> pd.DataFrame:
    """Retrain stored rows drawn at random, and compare. Nothing is written.

    Returns
    -------
    pandas.DataFrame
        For each row: the `job`; the largest `difference` between a retrained score and the stored
        one, or the one that the stored counts give; the learner's `tolerance`; `other_versions`,
        the libraries that differ from those that made the row; and the `error` of a failed fit.
    """
    if rows < 1:
        raise InputError(f"The number of rows to check is 1 or more, not {rows}.")
    plan = _Plan.of(study, dataset, scale, results)
    stored, provenance = plan.store.read(), plan.store.provenance()
    plan.report_stale(stored)
    ids = [id_ for id_ in plan.only(learners) if id_ in stored.index]
    if not ids:
        raise InputError(
            f"{plan.store.path} holds no such rows at {scale} scale, so there is nothing to check. "
            "Train them first, or name another scale or folder."
        )
    drawn = {id_: plan.jobs[id_] for id_ in np.random.default_rng(seed).permutation(ids)[:rows]}
    with runner.workers(plan.data(), n_jobs=n_jobs, scheduler=scheduler) as dispatch:
        outcomes = list(runner.with_progress(dispatch(drawn), len(drawn), "check"))
    compared = {}
    for outcome in outcomes:
        job, row = drawn[outcome.id], stored.loc[outcome.id]
        then = provenance[row["provenance"]]["versions"]
        compared[outcome.id] = {
            "job": str(job),
            "difference": np.inf if outcome.error else _difference(row, outcome.values),
            "tolerance": plan.study.tolerance[job.key["learner"]],
            "other_versions": ", ".join(
                f"{name} {then.get(name)} (now {now})"
                for name, now in versions().items()
                if name != "python" and then.get(name) != now
            ),
            "error": outcome.error or "",
        }
    return pd.DataFrame.from_dict(compared, orient="index").loc[list(drawn)]


def results_folder(results: Folder = None) -> Path:
    """The folder named, else that of the checkout this code runs from, else `./results`."""
    if results is None:
        root = Path(__file__).parents[2]
        return root / "results" if (root / "_toc.yml").exists() else Path("results")
    folder = Path(results).expanduser()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the results.")
    return folder


def declared(name: str) -> Study:
    require_choice("study", name, NAMES)
    study: Study = importlib.import_module(f"fairmut.studies.{name}").STUDY
    return study


def _difference(stored: pd.Series, values: Row) -> float:
    """The largest difference in a score; infinite for another verdict or a score lost or gained."""
    if any(stored[name] != values[name] for name in values if name.startswith("verdict_")):
        return np.inf
    further = {name: values[name] for name in values if name.startswith(("flip_rate", "effect_"))}
    fresh = pd.Series(metrics.derive(values) | further, dtype=float)
    largest = 0.0
    for old in (stored[fresh.index].astype(float), pd.Series(metrics.derive(stored), dtype=float)):
        new = fresh[old.index]
        gaps = (old - new).abs().mask(old.isna() != new.isna(), np.inf)
        largest = max(largest, round(gaps.max(), 9))  # scores are stored to 12 digits
    return largest


@dataclass(frozen=True)
class _Plan:
    """The jobs of one study on one data set at one scale, by id, and where their rows go."""

    study: Study
    dataset: str
    scale: str
    checksum: str
    store: Store
    jobs: dict[str, Job]

    @classmethod
    def of(cls, name: str, dataset: str, scale: str, results: Folder) -> "_Plan":
        study = declared(name)
        require_choice("data set", dataset, study.datasets)
        require_choice("scale", scale, SCALES)
        needed = [
            reproduce(other, dataset, scale=scale, results=results, compute=False)
            for other in study.needs
        ]
        expected = datasets.CATALOGUE[dataset].checksum if study.prepare else "generated"
        jobs = (
            replace(job, key={"scale": scale, **job.key})
            for job in study.jobs(dataset, scale, *needed)
        )
        by_id = {job.identity(name, study.version, expected): job for job in jobs}
        store = Store(results_folder(results) / name / f"{dataset}.csv")
        return cls(study, dataset, scale, expected, store, by_id)

    def only(self, learners: Collection[str] | None) -> dict[str, Job]:
        known = list(dict.fromkeys(job.key["learner"] for job in self.jobs.values()))
        chosen = known if learners is None else parts(learners)
        for learner in chosen:
            require_choice("learner", learner, known)
        return {id_: job for id_, job in self.jobs.items() if job.key["learner"] in chosen}

    def data(self) -> Dataset | None:
        if self.study.prepare is None:
            return None
        data = datasets.load(self.dataset)
        if checksum(data) != self.checksum:
            raise InputError(
                f"The data set {self.dataset!r} has the checksum {checksum(data)}, not the one in "
                "the catalogue. Reinstall fairmut, or update the catalogue if the change is meant."
            )
        return self.study.prepare(data, self.dataset, self.scale)

    def report_stale(self, stored: pd.DataFrame) -> None:
        if "scale" in stored:
            stale = (stored["scale"] == self.scale) & ~stored.index.isin(list(self.jobs))
            if stale.any():
                print(
                    f"{stale.sum():,} rows of {self.store.path} come from other data or settings. "
                    "They are kept, and not used.",
                    file=sys.stderr,
                )
