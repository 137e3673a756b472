"""The runs of `scripts/run_on_moa.py`: the stream study's jobs, with MOA's trees for river's."""

import pandas as pd

from fairmut import datasets, training
from fairmut.jobs import Job
from fairmut.store import Store
from fairmut.studies import Results, streams
from fairmut.studies.protocol import with_columns
from fairmut.studies.reproduction import Folder, results_folder

LEARNERS = ("csmote-hat", "fabboo-eqop", "fabboo-sp")
"""Those that were published on MOA's trees."""


def jobs(dataset: str) -> dict[str, Job]:
    checksum = datasets.CATALOGUE[dataset].checksum
    return {
        job.identity("moa", checksum): job
        for job in streams.jobs(dataset, "paper")
        if job.key["learner"] in LEARNERS
    }


def store(dataset: str, results: Folder = None) -> Store:
    return Store(results_folder(results) / "moa" / f"{dataset}.csv")


def stored(dataset: str) -> Results:
    """What the checkout holds. Reading needs no Java."""
    planned = jobs(dataset)
    protocol = pd.DataFrame([job.key for job in planned.values()])
    return with_columns(Results(training.collect(planned, store(dataset).read()), protocol))
