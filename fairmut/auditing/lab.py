"""The fits of one audit."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from fairmut import runner, training
from fairmut.auditing.faults import Mutant
from fairmut.auditing.trial import Trial, fingerprint
from fairmut.auditing.verdicts import LOOKS
from fairmut.errors import InputError
from fairmut.jobs import Job, Row, digest, seed_for
from fairmut.store import Store


@dataclass
class Lab:
    """Trains the fits of one audit, or finds them in its store."""

    trial: Trial
    dispatch: runner.Dispatch
    store: Store
    checksum: str
    seed: int
    progress: bool
    context: list[object] = field(default_factory=list)
    runs: dict[int | None, pd.DataFrame] = field(default_factory=dict)
    """The scores so far, by repeat: the baseline's under None, each mutant's under its number."""
    warnings: Counter[str] = field(default_factory=Counter)
    trained: int = 0

    def reliance(self) -> pd.Series:
        """From one more fit, on a split of its own."""
        (outcome,) = self.dispatch({"pilot": Job({}, self.trial.reliance, self._seeds("pilot"))})
        self._require_success(outcome.error)
        return outcome.values["reliance"]

    def baseline(self, cross: Hashable | None) -> pd.DataFrame:
        key = dict(fault="none", column=None, group=None, label=None, rate=0.0)
        for repeats in (1, LOOKS[-1]):  # a model that can't be trained at all fails at once
            jobs = self._jobs(key, self.trial.baseline, repeats, repr(cross), cross=cross)
            causes = self._run({None: jobs}, "baseline" if repeats > 1 else None)
            self._require_success(causes.get(None))
        return self.runs[None]

    def train(self, mutants: dict[int, Mutant], repeats: int) -> dict[int | None, str]:
        """Bring mutants up to this many repeats. Returns the causes of those that failed."""
        batches: dict[int | None, dict[str, Job]] = {
            n: self._jobs(
                m.key, self.trial.mutant, repeats, fingerprint(m.operator), operator=m.operator
            )
            for n, m in mutants.items()
        }
        return self._run(batches, f"{len(mutants)} mutants to {repeats} repeats")

    def _seeds(self, repeat: int | str) -> Row:
        return {name: seed_for(int(self.seed), repeat, name) for name in ("split", "seed")}

    def _jobs(self, key: Row, work: Any, repeats: int, mark: str, **more: Any) -> dict[str, Job]:
        jobs = {}
        for repeat in range(repeats):
            seeds = self._seeds(repeat)
            id_ = digest([repr(self.context), key["fault"], mark, repeat])[:16]
            jobs[id_] = Job({**key, "repeat": repeat, **seeds}, work, seeds | more)
        return jobs

    def _run(
        self, batches: dict[int | None, dict[str, Job]], title: str | None
    ) -> dict[int | None, str]:
        stored = self.store.read()
        missing = {i: j for b in batches.values() for i, j in b.items() if i not in stored.index}
        failures = {}
        if missing:
            title = title if self.progress else None
            tally = training.train(
                missing, self.dispatch, self.store, checksum=self.checksum, progress=title
            )
            self.warnings += tally.warnings
            self.trained += tally.trained
            stored, failures = self.store.read(), tally.failures
        causes = {}
        for n, jobs in batches.items():
            self.runs[n] = training.collect(jobs, stored).set_index("repeat")
            if failed := [failures[id_] for id_ in jobs if id_ in failures]:
                causes[n] = " ".join(failed[0].split())[:300]
        return causes

    @staticmethod
    def _require_success(error: str | None) -> None:
        if error:
            raise InputError(
                f"The model fails on the unmutated data: {error}\nIt gets a DataFrame that may "
                "hold text and missing values. Put an encoder and an imputer before it in a "
                "Pipeline, or use a named model such as 'logistic'."
            )
