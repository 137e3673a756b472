"""Joins runner and store: train the jobs that a store lacks, and read a list of jobs back."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from fairmut import metrics, runner
from fairmut.jobs import Job
from fairmut.store import Store


@dataclass
class Tally:
    """What a round of training came to."""

    trained: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    """The cause of each failure, by job id."""
    warnings: Counter[str] = field(default_factory=Counter)


def train(
    jobs: Mapping[str, Job],
    dispatch: runner.Dispatch,
    store: Store,
    *,
    checksum: str,
    progress: str | None,
) -> Tally:
    """Run jobs and save each row as it finishes. Failures are not saved, so a rerun tries again."""
    tally = Tally()
    for outcome in runner.with_progress(dispatch(jobs), len(jobs), progress):
        if outcome.error:
            tally.failures[outcome.id] = outcome.error
            continue
        scores = {name: float(value) for name, value in metrics.derive(outcome.values).items()}
        store.add(outcome.id, jobs[outcome.id].key | scores | outcome.values, checksum=checksum)
        tally.trained += 1
        tally.warnings += outcome.warnings
    return tally


def collect(jobs: Mapping[str, Job], stored: pd.DataFrame) -> pd.DataFrame:
    """The stored rows of these jobs, in the jobs' order, with scores derived from the counts."""
    keys = pd.DataFrame([job.key for job in jobs.values()], index=pd.Index(list(jobs), name="id"))
    keys = keys[keys.index.isin(stored.index)]
    columns = stored.columns.union(metrics.COUNTS, sort=False)
    values = stored.reindex(index=keys.index, columns=columns)
    rest = values.drop(columns=[*keys.columns, *metrics.SCORES], errors="ignore")
    return pd.concat([keys, metrics.from_counts(values), rest], axis="columns")
