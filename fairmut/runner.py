"""Runs jobs in parallel, one thread each, and hands back their outcomes as they finish."""

import functools
import sys
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral
from typing import TypeAlias

import joblib
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from fairmut import cluster
from fairmut.data.dataset import Dataset
from fairmut.errors import InputError
from fairmut.jobs import Job, Outcome

# scikit-learn's networks swallow Ctrl-C, warn with these words and return a half-trained model.
INTERRUPTED = "Training interrupted by user"


Dispatch: TypeAlias = Callable[[Mapping[str, Job]], Iterator[Outcome]]
"""Runs jobs, given by id. A failure stops no other job."""


@contextmanager
def workers(
    data: Dataset | None, *, n_jobs: int = -1, scheduler: str | None = None
) -> Iterator[Dispatch]:
    """Local processes, or those of the Dask cluster at `scheduler`, ready to work on `data`."""
    check_n_jobs(n_jobs)
    if scheduler is not None:
        with cluster.connect(scheduler, data, _attempt) as remote:
            yield remote
        return

    def local(jobs: Mapping[str, Job]) -> Iterator[Outcome]:
        parallel = joblib.Parallel(n_jobs, return_as="generator_unordered", max_nbytes=None)
        yield from parallel(joblib.delayed(_attempt)(id_, job, data) for id_, job in jobs.items())

    yield local


def with_progress(outcomes: Iterator[Outcome], total: int, title: str | None) -> Iterator[Outcome]:
    """Show progress and time left on standard error, unless there is no title."""
    yield from tqdm(
        outcomes,
        desc=title,
        total=total,
        unit="model",
        disable=title is None,
        mininterval=0.2 if sys.stderr.isatty() else 15,
        smoothing=0.05,
    )


def check_n_jobs(n_jobs: int) -> None:
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"The number of jobs is 1 or more, or -1 for every core, not {n_jobs!r}.")


def _attempt(id_: str, job: Job, data: Dataset | None) -> Outcome:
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
