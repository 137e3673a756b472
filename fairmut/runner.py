"""Runs jobs in parallel, one thread each, and hands back their outcomes as they finish."""

import functools
import sys
import time
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from numbers import Integral

import joblib
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from fairmut.data.dataset import Dataset
from fairmut.errors import InputError
from fairmut.jobs import Job, Row

# scikit-learn's networks swallow Ctrl-C, warn with these words and return a half-trained model.
INTERRUPTED = "Training interrupted by user"


@dataclass(frozen=True)
class Outcome:
    """What came of a job: the values of its row, or the cause of its failure."""

    id: str
    values: Row = field(default_factory=dict)
    error: str | None = None
    warnings: Counter[str] = field(default_factory=Counter)


def run(
    jobs: Mapping[str, Job], data: Dataset, *, n_jobs: int = -1, progress: str | None = None
) -> Iterator[Outcome]:
    """Run jobs, given by id, on `data`. A failure stops no other job.

    `progress` is the title of a progress bar on standard error; without it there is none.
    """
    check_n_jobs(n_jobs)
    if not jobs:
        return
    parallel = joblib.Parallel(n_jobs, return_as="generator_unordered", max_nbytes=None)
    outcomes = parallel(joblib.delayed(_attempt)(id_, job, data) for id_, job in jobs.items())
    yield from tqdm(
        outcomes,
        desc=progress,
        total=len(jobs),
        unit="model",
        disable=progress is None,
        mininterval=0.2 if sys.stderr.isatty() else 15,
        smoothing=0.05,
    )


def check_n_jobs(n_jobs: int) -> None:
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"The number of jobs is 1 or more, or -1 for every core, not {n_jobs!r}.")


def _attempt(id_: str, job: Job, data: Dataset) -> Outcome:
    one_thread = _thread_pools(len(sys.modules)).limit(limits=1)
    with one_thread, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        start = time.process_time()
        try:
            values = job(data)
        except Exception as error:
            return Outcome(id_, error=f"{type(error).__name__}: {error}")
        seconds = round(time.process_time() - start, 3)
    if any(INTERRUPTED in str(warning.message) for warning in caught):
        raise KeyboardInterrupt
    kinds = Counter(warning.category.__name__ for warning in caught)
    return Outcome(id_, {**values, "warnings": len(caught), "seconds": seconds}, warnings=kinds)


@functools.lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """Finding the pools takes as long as a small fit, and only an import can add one."""
    return ThreadpoolController()
