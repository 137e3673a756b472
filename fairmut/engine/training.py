"""The one loop that trains what a store lacks."""

import math
import re
import sys
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from fairmut import metrics
from fairmut.engine.jobs import Job
from fairmut.engine.runner import Workers
from fairmut.engine.store import Store


@dataclass
class Trainer:
    """Fills a store, and remembers how that went."""

    workers: Workers
    store: Store
    checksum: str
    """Of the data, for the provenance of new rows."""
    trained: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    """The cause of each failure, by job id."""
    warnings: Counter[str] = field(default_factory=Counter)
    """How often the jobs raised each warning, by its text."""

    def warnings_by_kind(self) -> list[tuple[str, int]]:
        """The five commonest kinds, each by one text. Texts that differ in digits are alike."""
        counts: Counter[str] = Counter()
        example: dict[str, str] = {}
        for text, count in sorted(self.warnings.items()):
            counts[example.setdefault(re.sub(r"[-\d.,]+", "", text), text)] += count
        return counts.most_common(5)

    def report(self, jobs: Mapping[str, Job]) -> tuple[str, ...]:
        """Print the first failures and the commonest warnings, and return all failures."""
        failed = tuple(f"{jobs[id_]}: {cause}" for id_, cause in self.failures.items())
        warned = [f"{count:,} × {kind}" for kind, count in self.warnings_by_kind()]
        for line in [*failed[:10], *warned]:
            print(line, file=sys.stderr)
        return failed

    def complete(
        self, jobs: Mapping[str, Job], *, progress: str | None = None, until: float = math.inf
    ) -> pd.DataFrame:
        """Run those of the jobs that the store lacks, and return all that it then holds.

        Each row is saved as it finishes. A failure is not saved, so a rerun tries it again. Once
        `time.monotonic` passes `until`, the remaining jobs are left undone.
        """
        stored = self.store.read()
        missing = {id_: job for id_, job in jobs.items() if id_ not in stored.index}
        if not missing or time.monotonic() > until:
            return stored
        for outcome in self.workers.run(missing, progress=progress, until=until):
            if outcome.error:
                self.failures[outcome.id] = outcome.error
                continue
            scores = metrics.derive(metrics.from_columns(outcome.values))
            row = jobs[outcome.id].key | {name: float(scores[name]) for name in metrics.STORED}
            self.store.add(outcome.id, row | outcome.values, checksum=self.checksum)
            self.trained += 1
            self.warnings += outcome.warnings
        return self.store.read()


def collect(jobs: Mapping[str, Job], stored: pd.DataFrame) -> pd.DataFrame:
    """The stored rows of these jobs, in the jobs' order, with scores derived from the counts."""
    keys = pd.DataFrame([job.key for job in jobs.values()], index=pd.Index(list(jobs), name="id"))
    keys = keys[keys.index.isin(stored.index)]
    columns = stored.columns.union(metrics.COUNTS, sort=False)
    values = stored.reindex(index=keys.index, columns=columns)
    rest = values.drop(columns=[*keys.columns, *metrics.SCORES], errors="ignore")
    return pd.concat([keys, metrics.from_counts(values), rest], axis="columns")
