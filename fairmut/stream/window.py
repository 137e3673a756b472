"""The window of recent real samples, divided into groups, from which synthetic ones are made."""

from collections import deque
from collections.abc import Collection, Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairmut.stream import search
from fairmut.stream.coding import Coder
from fairmut.stream.intake import Sample
from fairmut.stream.search import Codes, Floats


class Pool:
    """One group's samples, oldest first, each with the number of synthetics that it seeded."""

    def __init__(self) -> None:
        self._numbers = np.empty((0, 0))
        self._codes = np.empty((0, 0), dtype=np.int32)
        self._seeded = np.empty((0, 1), dtype=np.int64)
        self._start = self._stop = 0
        self._extremes: Floats | None = None
        self.size = 0
        """Stored samples, plus the synthetics that they seeded."""

    def __len__(self) -> int:
        return self._stop - self._start

    @property
    def numbers(self) -> Floats:
        return self._numbers[self._start : self._stop]

    @property
    def codes(self) -> Codes:
        return self._codes[self._start : self._stop]

    @property
    def extremes(self) -> Floats:
        """The lowest and the highest stored value of each number."""
        if self._extremes is None:
            self._extremes = np.array([np.fmin.reduce(self.numbers), np.fmax.reduce(self.numbers)])
        return self._extremes

    def append(self, numbers: list[float], codes: list[int]) -> None:
        widths = (self._numbers.shape[1], self._codes.shape[1])
        if self._stop == len(self._codes) or widths != (len(numbers), len(codes)):
            self._move(len(numbers), len(codes))
        self._numbers[self._stop], self._codes[self._stop] = numbers, codes
        if self._extremes is not None:
            _stretch(self._extremes, self._numbers[self._stop])
        self._stop += 1
        self.size += 1

    def drop_oldest(self) -> None:
        self.size -= 1 + int(self._seeded[self._start, 0])
        self._start += 1
        self._extremes = None

    def count_synthetic(self, seed: int) -> None:
        self._seeded[self._start + seed, 0] += 1
        self.size += 1

    def _move(self, n_numbers: int, n_codes: int) -> None:
        """Into new arrays, with room for half as many rows again and for late features."""

        def moved(old: NDArray[Any], width: int, blank: float) -> NDArray[Any]:
            new = np.full((len(self) * 3 // 2 + 16, width), blank, dtype=old.dtype)
            new[: len(self), : old.shape[1]] = old[self._start : self._stop]
            return new

        self._numbers = moved(self._numbers, n_numbers, np.nan)
        self._codes = moved(self._codes, n_codes, -1)
        self._seeded = moved(self._seeded, 1, 0)
        self._start, self._stop, self._extremes = 0, len(self), None


class Window:
    """One chronological window over several pools. Synthetic samples are counted, never stored.

    With `classic`, neighbours are chosen as C-SMOTE does: without the seed, with all ties, and on
    the ranges of the seed's own pool. Otherwise the ranges are those of all samples ever stored.
    """

    def __init__(self, groups: int, nominal: Collection[Hashable], *, classic: bool) -> None:
        self.pools = [Pool() for _ in range(groups)]
        self._classic = classic
        self._order: deque[int] = deque()
        self._coder = Coder(nominal)
        self._extremes = np.empty((2, 0))
        self._forget_beyond = 1000

    def __len__(self) -> int:
        return len(self._order)

    def append(self, x: Sample, group: int) -> None:
        numbers, codes = self._coder.encode(x)
        self.pools[group].append(numbers, codes)
        self._order.append(group)
        if new := len(numbers) - self._extremes.shape[1]:
            self._extremes = np.pad(self._extremes, [(0, 0), (0, new)], constant_values=np.nan)
        _stretch(self._extremes, self.pools[group].numbers[-1])

    def shrink(self, length: int) -> None:
        """Drop the oldest samples, and the count of their synthetics, down to this length."""
        while len(self._order) > length:
            self.pools[self._order.popleft()].drop_oldest()
        if self._coder.categories > self._forget_beyond:
            self._forget_unused_categories()

    def synthesise(self, group: int, seed: int, k: int, rng: np.random.Generator) -> Sample:
        """A new sample near the one at position `seed` of a group."""
        pool = self.pools[group]
        numbers, codes = pool.numbers, pool.codes
        low, high = pool.extremes if self._classic else self._extremes
        neighbours = search.nearest(numbers, codes, high - low + 1e-9, seed, k, self._classic)
        row = search.blend(numbers, codes, seed, neighbours, rng.random(numbers.shape[1] + 1))
        pool.count_synthetic(seed)
        return self._coder.decode(row[0].tolist(), row[1].tolist())

    def _forget_unused_categories(self) -> None:
        """Keeps memory bounded when a feature such as an id never repeats a value."""
        tables = [pool.codes for pool in self.pools]
        for column in range(max(table.shape[1] for table in tables)):
            views = [table[:, column] for table in tables if column < table.shape[1]]
            used = np.setdiff1d(np.concatenate(views), [-1])
            self._coder.keep(column, used.tolist())
            for codes in views:
                codes[:] = np.where(codes < 0, -1, np.searchsorted(used, codes))
        self._forget_beyond = 2 * self._coder.categories + 1000


def _stretch(extremes: Floats, numbers: Floats) -> None:
    np.fmin(extremes[0], numbers, out=extremes[0])
    np.fmax(extremes[1], numbers, out=extremes[1])
