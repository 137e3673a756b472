"""What a study declares, and what comes of it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from fairmut.data.dataset import Dataset
from fairmut.data.selection import parts
from fairmut.engine.jobs import Job
from fairmut.studies.costs import Cost
from fairmut.studies.sources import Source

SCALES = ("paper", "quick")


@dataclass(frozen=True)
class Study:
    """A protocol, as plain declarations. Listing its jobs needs no data."""

    version: int
    """Raise it when the same jobs would give other scores, as after a change to `prepare`."""
    datasets: tuple[str, ...]
    """Those that the book has runs of. A study that has `prepare` takes any other too."""
    prepare: Callable[[Source, str], Dataset] | None
    """From the source and the scale to the data that every job gets.

    None for a study whose jobs generate their own data.
    """
    jobs: Callable[..., Iterable[Job]]
    """From the source, the scale, the user's learners and each study in `needs` to the jobs."""
    tolerance: Mapping[str, float]
    """For each learner, how far a retrained score may lie from the stored one."""
    costs: Mapping[str, Cost] = field(default_factory=dict)
    """For each learner, how long a job takes. One that is missing is timed on a sample."""
    streams: bool = False
    """Whether its learners take one sample at a time."""
    needs: tuple[str, ...] = ()
    """The studies from whose scores some of its jobs follow."""
    takes: tuple[str, ...] = ()
    """Those of `reproduce`'s `operators`, `strategies` and `split` that `jobs` takes."""


@dataclass(frozen=True)
class Results:
    """What a folder holds of one study on one data set at one scale.

    Parameters
    ----------
    table
        One row per trained model, in the protocol's order.
    protocol
        The identifying columns of every row that the protocol asks for, trained or not.
    failures
        For each fit that failed in this call, the job and the cause.

    Examples
    --------
    >>> from fairmut import studies
    >>> found = studies.reproduce("blind", "compas", compute=False)
    >>> len(found.of(learner="lr", operator="none").protocol)
    10
    """

    table: pd.DataFrame
    protocol: pd.DataFrame
    failures: tuple[str, ...] = ()

    @property
    def complete(self) -> bool:
        """Whether every row of the protocol is there."""
        return len(self.table) == len(self.protocol)

    def of(self, **wanted: object) -> "Results":
        """Select a part, as in `of(learner="lr")`.

        Parameters
        ----------
        wanted
            For each column, a value or a list of values.

        Returns
        -------
        Results
            The rows of the table and of the protocol that match.
        """

        def part(rows: pd.DataFrame) -> pd.DataFrame:
            matching = np.ones(len(rows), dtype=bool)
            for name, values in wanted.items():
                matching &= rows[name].isin(parts(values)).to_numpy()
            return rows[matching]

        return replace(self, table=part(self.table), protocol=part(self.protocol), failures=())
