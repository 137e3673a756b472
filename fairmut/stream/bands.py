"""The bands in which a stream's numbers lie, whatever their unit and origin."""

import math
from collections.abc import Hashable

STEPS_PER_DOUBLING = (1, 4, 48)
"""Of the distance from a centre, for the coarse, the medium and the fine bands."""
FIRST_VALUES = 50
FEWEST_OTHERS, MOST_VALUES = 10, 1600
"""A first scale waits for so many values beside the centre, but among no more than so many."""
LATER_VALUES = 100
TOO_COARSE = 4.1
"""Bands are added where those at the latest values are this many times wider than new ones.

It is no round number, so that for values on a grid, rounding can't decide.
"""
FAR = 30
"""A constant is no part of a scale if it lies so many spreads of the other values from them."""


class Bands:
    """Those of one feature. A *scale* has bands around a centre, which widen with the distance.

    The first values set a scale for good, so what is learned about a range is kept. If the values
    later move so far that they fall into a few wide bands, a second scale is laid around them.
    """

    def __init__(self, name: Hashable) -> None:
        self._name = name
        self._scales: list[tuple[float, float, str]] = []
        """Each has a centre, a unit, and a key for its bands."""
        self.latest: list[float] = []
        """The values since the last `review`, which is due when there are `due` of them."""
        self.due = FIRST_VALUES

    def of(self, number: float) -> list[Hashable]:
        """Three for each scale. Until there is one, the number is like a category."""
        bands: list[Hashable] = []
        for centre, unit, key in self._scales:
            offset = number - centre
            doublings = math.copysign(math.log2(unit + abs(offset)) - math.log2(unit), offset)
            for steps in STEPS_PER_DOUBLING:
                bands.append((key, steps, (steps * doublings + 0.5) // 1))
        return bands or [(self._name, number)]

    def review(self) -> bool:
        """Look at the latest values, and say whether they have got a new scale."""
        values = _without_a_far_constant(sorted(self.latest))
        centre = values[len(values) // 2]
        # Many values may be the centre itself, as with amounts that are mostly 0.
        distances = sorted([abs(value - centre) for value in values if value != centre])
        if not self._scales and len(distances) < FEWEST_OTHERS and self.due < MOST_VALUES:
            self.due *= 2
            return False
        self.latest = []
        if not (distances or self._scales):  # it is constant so far, so wait for a start again
            self.due = FIRST_VALUES
        if not distances or (self._scales and not self._is_too_coarse(centre, distances)):
            return False
        # The rarer the other values are, the finer they are told apart.
        unit = 2 * distances[len(distances) // 2] * len(distances) / len(values)
        self._scales[1:] = [(centre, unit, repr((self._name, centre, unit)))]
        self.due = LATER_VALUES
        return True

    def _is_too_coarse(self, centre: float, distances: list[float]) -> bool:
        reach = distances[len(distances) * 9 // 10]
        finest = min(unit + abs(centre - old) for old, unit, _ in self._scales)
        return len(distances) >= FEWEST_OTHERS and finest > TOO_COARSE * reach


def _without_a_far_constant(values: list[float]) -> list[float]:
    """Such as 0 for "never" among timestamps, which would all fall into one of its bands."""
    if values[0] != values[len(values) // 4] and values[-1] != values[3 * len(values) // 4]:
        return values  # a far one lies at either end
    constant = values[0] if values[0] == values[len(values) // 4] else values[-1]
    others = [value for value in values if value != constant]
    if len(set(others)) < FEWEST_OTHERS:
        return values
    middle = others[len(others) // 2]
    spread = sorted([abs(value - middle) for value in others])[len(others) * 9 // 10]
    return others if abs(middle - constant) > FAR * spread else values
