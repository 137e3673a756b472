"""Turns samples into rows of numbers and codes for the compiled search, and back."""

import math
from collections.abc import Collection, Hashable, Iterable

from fairmut.stream.intake import Sample


class Coder:
    """Gives each feature a column and each category a code, in the order they are met."""

    def __init__(self, nominal: Collection[Hashable]) -> None:
        self._declared = list(nominal)
        self._names: dict[Hashable, None] = {}
        self._numeric: list[Hashable] = []
        self._codes: dict[Hashable, dict[Hashable, int]] = {}
        self._categories: dict[Hashable, list[Hashable]] = {}
        self.categories = 0

    def encode(self, x: Sample) -> tuple[list[float], list[int]]:
        if not x.keys() <= self._names.keys():
            self._add_columns(x)
        row = []
        for name, codes in self._codes.items():
            value = x.get(name)
            if value is not None and value not in codes:
                codes[value] = len(codes)
                self._categories[name].append(value)
                self.categories += 1
            row.append(codes.get(value, -1))
        return [x.get(name, math.nan) for name in self._numeric], row

    def decode(self, numbers: Iterable[float], codes: Iterable[int]) -> Sample:
        """A sample from a row, which is shorter than the columns if it is older than some."""
        x: Sample = {name: n for name, n in zip(self._numeric, numbers, strict=False) if n == n}
        for (name, values), code in zip(self._categories.items(), codes, strict=False):
            if code >= 0:
                x[name] = values[code]
        return x

    def keep(self, column: int, used: list[int]) -> None:
        """Forget all categories of a column but these, which get the codes 0, 1, 2 and so on."""
        name = list(self._codes)[column]
        self.categories -= len(self._codes[name]) - len(used)
        self._categories[name] = [self._categories[name][code] for code in used]
        self._codes[name] = {value: code for code, value in enumerate(self._categories[name])}

    def _add_columns(self, x: Sample) -> None:
        for name in sorted(x.keys() - self._names.keys(), key=repr):  # whatever the dict's order
            self._names[name] = None
            if name in self._declared or isinstance(x[name], str | bool):
                self._codes[name], self._categories[name] = {}, []
            else:
                self._numeric.append(name)
