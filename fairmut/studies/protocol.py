"""What a study declares, and what comes of it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from fairmut import metrics
from fairmut.data.dataset import Dataset
from fairmut.data.selection import parts
from fairmut.jobs import Job

SCALES = ("paper", "quick")
VALUES = [*metrics.SCORES, *metrics.COUNTS, "changed", "flip_rate", "seconds"]


@dataclass(frozen=True)
class Study:
    """A protocol, as plain declarations. Listing its jobs needs no data."""

    version: int
    """Raise it when the same jobs would give other scores, as after a change to `prepare`."""
    datasets: tuple[str, ...]
    prepare: Callable[[Dataset, str, str], Dataset] | None
    """From a benchmark set, its name and the scale to the data that every job gets.

    None for a study whose jobs generate their own data.
    """
    jobs: Callable[..., Iterable[Job]]
    """From the set's name, the scale and the scores of each study in `needs` to the jobs."""
    tolerance: Mapping[str, float]
    """For each learner, how far a retrained score may lie from the stored one."""
    needs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Results:
    """What a folder holds of one study on one data set at one scale.

    Attributes
    ----------
    table
        One row per trained model, in the protocol's order.
    protocol
        The identifying columns of every row that the protocol asks for, trained or not.
    failures
        For each fit that failed in this call, the job and the cause.
    """

    table: pd.DataFrame
    protocol: pd.DataFrame
    failures: tuple[str, ...] = ()

    @property
    def complete(self) -> bool:
        """Whether every row of the protocol is there."""
        return len(self.table) == len(self.protocol)

    def of(self, **wanted: object) -> "Results":
        """The part whose columns hold these values, or one of a list: `of(learner="lr")`."""

        def part(rows: pd.DataFrame) -> pd.DataFrame:
            for name, values in wanted.items():
                rows = rows[rows[name].isin(parts(values))]
            return rows

        return Results(part(self.table), part(self.protocol))


def with_columns(found: Results) -> Results:
    """The same results, with a table that has its columns even while it has no rows."""
    if found.table.empty:
        return replace(found, table=found.protocol[:0].assign(**dict.fromkeys(VALUES, 0.0)))
    return found
