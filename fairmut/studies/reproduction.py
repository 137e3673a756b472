"""One study on one data set, against a result folder."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from fairmut import metrics
from fairmut.data.dataset import Dataset
from fairmut.engine.jobs import Row
from fairmut.engine.runner import Workers, check_n_jobs
from fairmut.engine.store import versions
from fairmut.engine.training import Trainer
from fairmut.errors import InputError, require_choice
from fairmut.studies import costs
from fairmut.studies.own_learner import OWN_TOLERANCE, is_own
from fairmut.studies.planning import Folder, Worklist, declared
from fairmut.studies.sources import Named, resolve
from fairmut.studies.study import SCALES, Results

FURTHER = ("flip_rate", "effect_", "true_")
"""How the names start of the scores that don't follow from a row's counts."""


def reproduce(
    study: str,
    dataset: Named,
    *,
    scale: str = "paper",
    results: Folder = None,
    n_jobs: int = -1,
    scheduler: str | None = None,
    compute: bool = True,
    learners: Collection[str] | None = None,
    operators: Collection[str] | None = None,
    strategies: Collection[str] | None = None,
    split: int = 0,
) -> Results:
    """Train the models that a result folder lacks, and return the study's scores.

    Parameters
    ----------
    study
        One of `NAMES`, such as `"blind"`.
    dataset
        A benchmark set's name, a card's path or a `Dataset`. Its rows go to `STUDY/NAME.csv`, where
        a `Dataset` is named after the file that it was read from, or else `dataset`.
    scale
        `"paper"` for the full protocol, `"quick"` for a small version of it.
    results
        The folder. By default the `results` of a checkout, else `results` in the working directory.
    n_jobs
        Processes to train in; -1 is one per core. It changes no score.
    scheduler
        The address of a Dask scheduler to train on instead. It changes no score either.
    compute
        If false, only read. A benchmark set's data is then not needed.
    learners
        Train these learners alone. One named `module:callable` is your own: the callable returns a
        scikit-learn classifier, or a river classifier for `streams` and `drift`.
    operators
        For `blind`: your own, beside the thesis's two. Each is named as `module:callable`, and
        called as `Mode(column, rate=...)` for an operator.
    strategies
        The same for `redistribution`, called as `even(rate=...)`.
    split
        For those two and for `noise`: the seed of the split. 0 is that of the book.

    Returns
    -------
    Results
        The rows that the folder holds, and those that the protocol asks for.

    References
    ----------
    Herbay, "Assessing Machine Learning Fairness via Dataset Mutation", University of Namur,
    2022, section 4.

    Lammers, Vaquet and Hammer, "Continuous Fair SMOTE: Fairness-Aware Stream Learning from
    Imbalanced Data", arXiv:2505.13116, 2025.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from fairmut.studies import reproduce
    >>> folder = TemporaryDirectory()
    >>> quick = dict(scale="quick", results=folder.name, learners=["lr"], n_jobs=1)
    >>> len(reproduce("blind", "compas", **quick).table)
    22
    >>> folder.cleanup()
    """
    check_n_jobs(n_jobs)
    require_choice("value of compute", compute, [True, False])
    options: dict[str, Any] = dict(n_jobs=n_jobs, scheduler=scheduler)
    failures: tuple[str, ...] = ()
    if compute:
        # Some jobs follow from the scores of another study, so that one is trained first.
        for other in declared(study).needs:
            needed = reproduce(
                other,
                dataset,
                scale=scale,
                results=results,
                learners=learners,
                split=split,
                **options,
            )
            failures += needed.failures

    design = dict(operators=operators, strategies=strategies, split=split)
    plan = Worklist.of(study, dataset, scale, results, learners, **design)
    plan.report_stale()
    return complete(plan, study, failures, **options) if compute else plan.results()


def complete(plan: Worklist, name: str, failures: tuple[str, ...] = (), **options: Any) -> Results:
    """Train the wanted jobs that the store lacks. The `options` are those of `Workers`."""
    found = plan.results(failures)
    missing = {id_: job for id_, job in plan.wanted.items() if id_ not in found.table.index}
    if not missing:
        return found

    title = f"{name} on {plan.source.name}"
    with Workers(plan.data, **options) as workers:
        expected = costs.estimate(missing, plan.study.costs, found.table, workers)
        costs.announce(title, expected, n_jobs=options["n_jobs"], batch=not plan.study.streams)
        trainer = Trainer(workers, plan.store, plan.source.checksum)
        trainer.complete(missing, progress=title)
    return plan.results(failures + trainer.report(missing))


def encoded(dataset: Named, *, study: str = "blind", scale: str = "paper") -> Dataset:
    """Give a data set as the thesis's studies see it: their rows, features and encoding.

    Parameters
    ----------
    dataset, scale
        As for `reproduce`.
    study
        `"blind"`, or `"redistribution"`, which first reduces some columns to a few values.

    Returns
    -------
    Dataset
        Every column holds numbers from 0 to 1. The favourable label and the privileged group are 1.

    Examples
    --------
    >>> from fairmut.studies import encoded
    >>> encoded("compas").features.columns.tolist()
    ['sex', 'age_cat', 'race', 'priors_count', 'c_charge_degree']
    """
    require_choice("study", study, ["blind", "redistribution"])
    require_choice("scale", scale, SCALES)
    prepare, source = declared(study).prepare, resolve(dataset)
    assert prepare is not None
    data = prepare(source, scale)
    data.origin = {"file": source.name}
    return data


def check(
    study: str,
    dataset: Named,
    *,
    rows: int,
    scale: str = "paper",
    results: Folder = None,
    n_jobs: int = -1,
    scheduler: str | None = None,
    learners: Collection[str] | None = None,
    operators: Collection[str] | None = None,
    strategies: Collection[str] | None = None,
    split: int = 0,
    seed: int | None = None,
) -> pd.DataFrame:
    """Retrain stored rows drawn at random, and compare. Nothing is written.

    Parameters
    ----------
    study, dataset, scale, results, n_jobs, scheduler, learners, operators, strategies, split
        As for `reproduce`.
    rows
        How many rows to retrain.
    seed
        For the draw. By default each call draws other rows.

    Returns
    -------
    pandas.DataFrame
        For each row: the `job`; the largest `difference` between a retrained score and the stored
        one, or the one that the stored counts give; the learner's `tolerance`; `other_versions`,
        the libraries that differ from those that made the row; and the `error` of a failed fit.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from fairmut.studies import check, reproduce
    >>> folder = TemporaryDirectory()
    >>> quick = dict(scale="quick", results=folder.name, learners=["lr"], n_jobs=1)
    >>> stored = reproduce("blind", "compas", **quick)
    >>> check("blind", "compas", rows=2, **quick)["difference"].tolist()
    [0.0, 0.0]
    >>> folder.cleanup()
    """
    if rows < 1:
        raise InputError(f"The number of rows to check is 1 or more, not {rows}.")
    design = dict(operators=operators, strategies=strategies, split=split)
    plan = Worklist.of(study, dataset, scale, results, learners, **design)
    stored = plan.store.read()
    plan.report_stale()
    ids = [id_ for id_ in plan.wanted if id_ in stored.index]
    if not ids:
        raise InputError(
            f"{plan.store.path} holds no such rows at {scale} scale, so there is nothing to check. "
            "Train them first, or name another scale or folder."
        )
    drawn = {id_: plan.jobs[id_] for id_ in np.random.default_rng(seed).permutation(ids)[:rows]}
    with Workers(plan.data, n_jobs=n_jobs, scheduler=scheduler) as workers:
        outcomes = list(workers.run(drawn, progress="check"))

    provenance = plan.store.provenance()
    compared = {}
    for outcome in outcomes:
        job = drawn[outcome.id]
        row = stored.loc[outcome.id]
        learner = job.key["learner"]
        compared[outcome.id] = {
            "job": str(job),
            "difference": np.inf if outcome.error else _difference(row, outcome.values),
            "tolerance": OWN_TOLERANCE if is_own(learner) else plan.study.tolerance[learner],
            "other_versions": _other_versions(provenance[row["provenance"]]["versions"]),
            "error": outcome.error or "",
        }
    return pd.DataFrame.from_dict(compared, orient="index").loc[list(drawn)]


def _other_versions(then: dict[str, str]) -> str:
    """Name the libraries whose version is no longer the one that a row was made with."""
    return ", ".join(
        f"{name} {then.get(name)} (now {now})"
        for name, now in versions().items()
        if name != "python" and then.get(name) != now
    )


def _difference(stored: pd.Series, values: Row) -> float:
    """The largest difference in a score; infinite for another verdict or a score lost or gained."""
    if any(stored[name] != values[name] for name in values if name.startswith("verdict_")):
        return np.inf
    further = {name: values[name] for name in values if name.startswith(FURTHER)}
    fresh = pd.Series(metrics.derive(metrics.from_columns(values)) | further, dtype=float)
    as_written = stored[[*metrics.STORED, *further]].astype(float)
    from_its_counts = pd.Series(metrics.derive(metrics.from_columns(stored)), dtype=float)
    largest = 0.0
    for old in (as_written, from_its_counts):
        new = fresh[old.index]
        gaps = (old - new).abs().mask(old.isna() != new.isna(), np.inf)
        largest = max(largest, round(gaps.max(), 9))  # scores are stored to 12 digits
    return largest
