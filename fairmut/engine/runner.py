"""Runs jobs in parallel, one thread each, and hands back their outcomes as they finish."""

import functools
import math
import multiprocessing
import os
import sys
import threading
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, suppress
from itertools import takewhile
from numbers import Integral
from textwrap import shorten
from typing import Any

import joblib
import psutil
import sklearn
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from fairmut.data.dataset import Dataset
from fairmut.engine import cluster
from fairmut.engine.jobs import Job, Outcome
from fairmut.errors import InputError, RunError

# scikit-learn's networks swallow Ctrl-C, warn with these words and return a half-trained model.
INTERRUPTED = "Training interrupted by user"


class Workers(ExitStack):
    """Local processes, or those of the Dask cluster at `scheduler`. Use it in a `with` block.

    Nothing is loaded or started before the first job, so a full store costs neither.
    """

    def __init__(
        self,
        load: Callable[[], Dataset | None],
        *,
        n_jobs: int = -1,
        scheduler: str | None = None,
    ) -> None:
        super().__init__()
        check_n_jobs(n_jobs)
        self._load = load
        self._n_jobs = n_jobs
        self._scheduler = scheduler
        self.cut_off = math.inf
        """When `time.monotonic` passes it, jobs that still run in other processes are given up."""

    def run(
        self, jobs: Mapping[str, Job], *, progress: str | None = None, until: float = math.inf
    ) -> Iterator[Outcome]:
        """Run jobs, given by id. A failure stops no other job. After the time `until`, none starts.

        With a title as `progress`, how far they are is shown on standard error.
        """
        # A worker has scikit-learn's default configuration, whatever the user has set here.
        attempt = functools.partial(_attempt, config=sklearn.get_config())
        outcomes = self._dispatch(attempt, jobs, until, self.cut_off)
        if progress and not sys.stderr.isatty():  # a log gets this line in place of a bar
            print(f"{progress}: {len(jobs):,} model(s) to train.", file=sys.stderr, flush=True)
        yield from tqdm(outcomes, progress, len(jobs), disable=None if progress else True)

    @functools.cached_property
    def data(self) -> Dataset | None:
        return self._load()

    @functools.cached_property
    def _dispatch(self) -> Callable[..., Iterator[Outcome]]:
        if self._scheduler is None:
            return functools.partial(_run_here, self.data, self._n_jobs)
        return self.enter_context(cluster.connect(self._scheduler, self.data))


def _run_here(
    data: Dataset | None,
    n_jobs: int,
    attempt: Callable[..., Outcome],
    jobs: Mapping[str, Job],
    until: float,
    cut_off: float,
) -> Iterator[Outcome]:
    in_time = takewhile(lambda _: time.monotonic() < until, jobs.items())
    parallel = joblib.Parallel(
        n_jobs,
        return_as="generator_unordered",
        max_nbytes=None,
        pre_dispatch="2 * n_jobs" if until == math.inf else "n_jobs",
        initializer=_end_with,
        initargs=(os.getpid(),),
    )
    can_be_ended = cut_off < math.inf and joblib.effective_n_jobs(n_jobs) > 1

    def set_timeout() -> None:
        """joblib's timeout is for each next result. When it is over, the workers are killed."""
        parallel.timeout = max(cut_off - time.monotonic(), 0.1) if can_be_ended else None

    try:
        set_timeout()
        for outcome in parallel(joblib.delayed(attempt)(id_, job, data) for id_, job in in_time):
            yield outcome
            set_timeout()
    except multiprocessing.TimeoutError:
        return
    except BrokenExecutor as error:
        raise RunError(
            "A worker process died while it trained a model, so there is no result. Either the "
            "model's own code crashed, or memory ran out: then try fewer --jobs. The fits that "
            "were saved to a folder are kept."
        ) from error


def _end_with(parent: int) -> None:
    """Run in each worker. A parent that is killed can't tell its workers to stop."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def check_n_jobs(n_jobs: int) -> None:
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"The number of jobs is 1 or more, or -1 for every core, not {n_jobs!r}.")


def _attempt(id_: str, job: Job, data: Dataset | None, *, config: dict[str, Any]) -> Outcome:
    one_thread = _thread_pools(len(sys.modules)).limit(limits=1)
    with (
        one_thread,
        sklearn.config_context(**config),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        start = time.process_time()
        try:
            values = job(data)
        except (Exception, SystemExit) as error:
            return Outcome(id_, error=f"{type(error).__name__}: {error}")
        seconds = round(time.process_time() - start, 3)
    if any(INTERRUPTED in str(warning.message) for warning in caught):
        raise KeyboardInterrupt
    texts = Counter(f"{w.category.__name__}: {shorten(str(w.message), 300)}" for w in caught)
    return Outcome(id_, {**values, "warnings": len(caught), "seconds": seconds}, warnings=texts)


@functools.lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """Finding the pools takes as long as a small fit, and only an import can add one."""
    return ThreadpoolController()
