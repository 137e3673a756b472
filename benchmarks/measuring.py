"""What the benchmarks share."""

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    at_most: float | None = None
    at_least: float | None = None

    def row(self) -> tuple[str, str, str, str]:
        target, met = "", ""
        if self.at_most is not None:
            target, met = f"≤ {self.at_most:.3g}", "yes" if self.value <= self.at_most else "no"
        if self.at_least is not None:
            target, met = f"≥ {self.at_least:.3g}", "yes" if self.value >= self.at_least else "no"
        return (
            self.what,
            f"{self.value:.3g}" if self.value < 100 else f"{self.value:,.0f}",
            target,
            met,
        )


def cpu(work: Callable[[], object]) -> float:
    return _timed(work, time.process_time)


def wall(work: Callable[[], object]) -> float:
    return _timed(work, time.perf_counter)


def _timed(work: Callable[[], object], clock: Callable[[], float]) -> float:
    start = clock()
    work()
    return clock() - start
