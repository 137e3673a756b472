"""What a study declares."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from fairmut.data.dataset import Dataset
from fairmut.jobs import Job

SCALES = ("paper", "quick")


@dataclass(frozen=True)
class Study:
    """A protocol, as plain declarations. Listing its jobs needs no data."""

    version: int
    """Raise it when the same jobs would give other scores, as after a change to `prepare`."""
    datasets: tuple[str, ...]
    prepare: Callable[[Dataset, str, str], Dataset]
    """From a benchmark set, its name and the scale to the data that every job gets."""
    jobs: Callable[..., Iterable[Job]]
    """From the set's name, the scale and the scores of each study in `needs` to the jobs."""
    tolerance: Mapping[str, float]
    """For each learner, how far a retrained score may lie from the stored one."""
    needs: tuple[str, ...] = ()
