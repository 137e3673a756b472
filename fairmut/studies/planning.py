"""The jobs of one study on one data set, and where their rows go."""

import importlib
import os
import sys
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from fairmut.data.dataset import Dataset
from fairmut.data.selection import parts
from fairmut.engine.jobs import Job
from fairmut.engine.store import Store
from fairmut.engine.training import collect
from fairmut.errors import InputError, listing, require_choice
from fairmut.io.cards import is_card
from fairmut.operators.base import check_seed
from fairmut.studies import sources
from fairmut.studies.own_learner import OwnLearner, is_own
from fairmut.studies.own_operator import OwnOperator
from fairmut.studies.sources import Named, Source
from fairmut.studies.study import SCALES, Results, Study

NAMES = (
    "blind",
    "redistribution",
    "noise",
    "streams",
    "calibration",
    "guided",
    "repair",
    "drift",
    "balancing",
    "recovery",
    "group_repair",
    "relabel",
    "other_streams",
)
"""The studies. Each is declared as `STUDY` in the module of its name in `protocols`."""

Folder = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Worklist:
    """The jobs that a study asks for on one data set, and the store of their rows."""

    study: Study
    source: Source
    scale: str
    store: Store
    jobs: dict[str, Job]
    """By id: those of the study's learners, and of each own learner that is named or stored."""
    wanted: dict[str, Job]
    """Those of the learners that the user named, or else of the study's."""

    @classmethod
    def of(
        cls,
        name: str,
        dataset: Named,
        scale: str,
        results: Folder,
        learners: Collection[str] | None,
        **design: Any,
    ) -> Self:
        """The `design` may have `reproduce`'s `operators`, `strategies` and `split`."""
        study = declared(name)
        require_choice("scale", scale, SCALES)
        if study.prepare is None:
            require_choice("data set", dataset, study.datasets)
            source = sources.generated(str(dataset))
        else:
            source = sources.resolve(dataset)
        store = Store(results_folder(results) / name / f"{source.name}.csv")

        folders = [Path.cwd()]
        if is_card(dataset):
            folders.append(Path(str(dataset)).expanduser().parent)
        named = None if learners is None else parts(learners)
        own = {learner.name: learner for learner in _stored_learners(store, source, scale)}
        # Today's code of a named learner replaces the one that its stored rows came from.
        for learner in filter(is_own, named if named and study.prepare else ()):
            own[learner] = OwnLearner.imported(learner, folders, for_streams=study.streams)

        check_seed(design.get("split", 0))
        design = {option: value for option, value in design.items() if value}
        for option, value in design.items():
            if option not in study.takes:
                takers = listing(other for other in NAMES[:3] if option in declared(other).takes)
                raise InputError(f"The study {name} takes no {option}. That is for {takers}.")
            if option == "split":
                design[option] = int(value)
            else:
                design[option] = [
                    OwnOperator.imported(n, folders) for n in dict.fromkeys(parts(value))
                ]

        needed = [
            cls.of(other, dataset, scale, results, learners, **design).results()
            for other in study.needs
        ]
        # All that can change a score goes into a job's id, so a stale row is never taken for it.
        context = [name, study.version, source.checksum]
        if source.sample and not study.streams:
            context.append(source.sample)
        jobs = {}
        for job in study.jobs(source, scale, list(own.values()), *needed, **design):
            key = {"scale": scale, **job.key}
            if key["learner"] in own:
                key["learner_code"] = own[key["learner"]].code
            job = replace(job, key=key)
            jobs[job.identity(*context)] = job

        known = list(dict.fromkeys(job.key["learner"] for job in jobs.values()))
        chosen = [learner for learner in known if learner not in own] if named is None else named
        for learner in chosen:
            require_choice("learner", learner, known)
        wanted = {id_: job for id_, job in jobs.items() if job.key["learner"] in chosen}
        return cls(study, source, scale, store, jobs, wanted)

    def data(self) -> Dataset | None:
        return self.study.prepare(self.source, self.scale) if self.study.prepare else None

    def results(self, failures: tuple[str, ...] = ()) -> Results:
        """What the store holds now."""
        protocol = pd.DataFrame([job.key for job in self.jobs.values()], index=list(self.jobs))
        table = collect(self.jobs, self.store.read())
        if table.empty and self.study.streams:
            table = table.assign(flip_rate=0.0)  # the one score that doesn't follow from counts
        return Results(table, protocol, failures)

    def report_stale(self) -> None:
        stored = self.store.read()
        if "scale" in stored:
            stale = (stored["scale"] == self.scale) & ~stored.index.isin(list(self.jobs))
            # Those of a split or of an own operator that wasn't asked for are merely beside it.
            keys = pd.DataFrame(job.key for job in self.jobs.values())
            for name in ("operator", "strategy", "split") if self.study.takes else ():
                if name in stored:
                    stale &= stored[name].isin(keys[name])
            if stale.any():
                print(
                    f"{stale.sum():,} rows of {self.store.path} come from other data, settings "
                    "or code. They are kept, and not used.",
                    file=sys.stderr,
                )


def _stored_learners(store: Store, source: Source, scale: str) -> list[OwnLearner]:
    """The own learners that have rows on this very data."""
    rows = store.read()
    if "learner_code" not in rows:
        return []
    same_data = [key for key, made in store.provenance().items() if made["data"] == source.checksum]
    matching = rows["provenance"].isin(same_data) & (rows["scale"] == scale)
    return OwnLearner.stored_in(rows[matching])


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
    study: Study = importlib.import_module(f"fairmut.studies.protocols.{name}").STUDY
    return study
