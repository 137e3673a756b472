"""An experiment of the user's own design, on the machinery of the papers' studies."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from contextlib import nullcontext
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from fairmut import metrics
from fairmut.data.dataset import Dataset, checksum, confusion
from fairmut.data.selection import parts
from fairmut.engine.fingerprints import fingerprint
from fairmut.engine.jobs import Job, Row, digest, seed_for
from fairmut.engine.runner import Workers
from fairmut.engine.store import Store
from fairmut.engine.training import Trainer, collect
from fairmut.errors import InputError, RunError, require_choice, require_count
from fairmut.learner import Learner
from fairmut.operators import Operator, changed_cells
from fairmut.operators.base import check_seed, mutated
from fairmut.studies.planning import Folder, results_folder

VERSION = 1
"""Raise it when the same design would give other scores."""


def run(
    data: Dataset,
    learners: Mapping[str, Any],
    mutants: Mapping[str, Callable[..., Dataset]],
    *,
    splits: int | Iterable[int] = 1,
    repeats: int = 1,
    hide: Collection[Hashable] = (),
    results: Folder = None,
    n_jobs: int = -1,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Train every learner on every mutant of the training rows, and score it on the test rows.

    Parameters
    ----------
    data
        The rows. `encoded` gives them as the thesis has them.
    learners
        By your own names: scikit-learn classifiers, which get a DataFrame and are never changed, or
        the names of `audit`'s models, such as `"logistic"`, which take any table.
    mutants
        By your own names: operators, chains of them, or functions `f(data, seed)`.
    splits
        How many random splits to draw, or their seeds. Each is that of `Dataset.split`, with a
        fifth of the rows for testing, so split 0 is the thesis's.
    repeats
        How often each mutant is drawn on each split.
    hide
        Columns that no learner gets. An operator may still change them.
    results
        A folder that keeps the rows, in `own`. A rerun then trains only what is missing, and all
        that a change to your code concerns: to what your script or notebook defines, or to a file
        that this refers to. Files that only those import are not watched. Without a folder, nothing
        is kept.
    n_jobs, scheduler
        As for `reproduce`. They change no score.

    Returns
    -------
    pandas.DataFrame
        One row per fit: its `learner`, `mutant`, `split` and `repeat`, its seeds, the scores of
        `metrics.score` and the counts behind them. The baseline's `mutant` is `"none"`. It shares
        its split and its model's seed with the mutants, so that effects are paired.

    Examples
    --------
    >>> from fairmut import datasets, operators, studies
    >>> bias = operators.LabelFlip(rate=0.3, group="unprivileged", label="favourable")
    >>> compas = datasets.load("compas")
    >>> runs = studies.run(compas, {"line": "logistic"}, {"bias": bias}, splits=2, n_jobs=1)
    >>> gaps = runs.pivot(index="split", columns="mutant", values="spd")
    >>> bool((gaps["bias"] < gaps["none"]).all())
    True
    """
    _check(data, learners, mutants, parts(hide))
    require_count("repeats", repeats, 1)
    seeds_of_splits = _seeds_of(splits)
    models = {
        name: Learner.of(model, [*data.hide, *parts(hide)]) for name, model in learners.items()
    }
    operators = {"none": None, **mutants}
    marks = [{name: fingerprint(own) for name, own in kind.items()} for kind in (models, operators)]
    key_of_data = checksum(data)
    context = [VERSION, key_of_data, data.frame.dtypes.astype(str).tolist()]

    jobs = {}
    for split, repeat, learner, mutant in product(
        seeds_of_splits, range(repeats), models, operators
    ):
        seeds = dict(seed=seed_for(split, repeat), mutant_seed=seed_for(split, repeat, "mutant"))
        key = dict(learner=learner, mutant=mutant, split=split, repeat=repeat, **seeds)
        settings = dict(learner=models[learner], operator=operators[mutant], split=split, **seeds)
        jobs[digest([context, key, marks[0][learner], marks[1][mutant]])[:16]] = Job(
            key, _fit, settings
        )

    kept_in = TemporaryDirectory() if results is None else nullcontext(str(results_folder(results)))
    with kept_in as folder, Workers(lambda: data, n_jobs=n_jobs, scheduler=scheduler) as workers:
        name = Path(str(data.origin.get("card") or data.origin.get("file") or "dataset")).stem
        trainer = Trainer(workers, Store(Path(folder, "own", f"{name}.csv")), key_of_data)
        stored = trainer.complete(jobs, progress="Your study")
    trainer.report(jobs)
    if trainer.failures:
        first, cause = next(iter(trainer.failures.items()))
        raise RunError(f"{len(trainer.failures):,} fit(s) failed, the first {jobs[first]}: {cause}")
    return collect(jobs, stored).reset_index(drop=True)


def _fit(
    data: Dataset, *, learner: Learner, operator: Any, split: int, seed: int, mutant_seed: int
) -> Row:
    train, test = data.split(seed=split)
    mutant = train if operator is None else mutated(operator, train, mutant_seed)
    if isinstance(operator, Operator):
        test = operator.on_test(test, seed=mutant_seed)
    decisions = learner.decide(learner.fit(mutant, seed), test, seed)
    return {
        "changed": changed_cells(train, mutant),
        **metrics.as_columns(confusion(test, decisions)),
    }


def _seeds_of(splits: Any) -> list[int]:
    if not isinstance(splits, Iterable):
        require_count("splits", splits, 1)
        splits = range(splits)
    seeds = list(dict.fromkeys(splits))
    for seed in seeds or [None]:
        check_seed(seed)
    return list(map(int, seeds))


def _check(data: Any, learners: Any, mutants: Any, hide: list[Hashable]) -> None:
    if not isinstance(data, Dataset):
        raise InputError(
            f"run needs a Dataset, as `encoded` or `read` gives, not {type(data).__name__}."
        )
    if not (isinstance(learners, Mapping) and learners and isinstance(mutants, Mapping)):
        raise InputError('Give learners and mutants by name, as in {"line": "logistic"}.')
    for name, operator in mutants.items():
        if name == "none":
            raise InputError("The name 'none' is the baseline's. Give the mutant another.")
        if isinstance(operator, type) or not callable(operator):
            raise InputError(
                f"The mutant {name!r} must be an instance of an operator, not {operator!r}."
            )
    for name in hide:
        require_choice("column to hide", name, data.features.columns)
