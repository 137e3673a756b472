"""Makes sense of samples as they come: their features, their label and their group."""

import math
import random
import re
from collections.abc import Collection, Hashable, Iterable, Mapping
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from fairmut.data.selection import Selection, selects
from fairmut.errors import InputError
from fairmut.stream.watch import Watch

Sample: TypeAlias = dict[Hashable, Any]

A_NUMBER = re.compile(r"\s*[-+]?(?!0\d)(\d[\d,]*\.?\d*|\.\d+)([eE][-+]?\d+)?\s*|\?|NA|(?i:nan)")
"""Or what stands for a missing one. With a leading zero, it is a code."""
MOST_CODES = 30
MOST_LAYOUTS = 32
MOST_VALUES = 256
"""How many protected values are remembered per group, which bounds memory if they are numbers."""


def is_missing(value: Any) -> bool:
    return value is None or value is pd.NA or value != value


def is_one_value(value: Any) -> bool:
    return type(value) in (bool, int, str) or bool(pd.api.types.is_scalar(value))


class Features:
    """Remembers which features are text and which are numbers, since a tree can't mix the two."""

    _spelt: dict[Hashable, set[str]] | None = None
    """The values of each text feature, as long as they all spell a number."""

    def __init__(self) -> None:
        self._is_text: dict[Hashable, bool] = {}
        self._spelt = {}

    def clean(self, x: Mapping[Hashable, Any]) -> Sample:
        """A copy without the missing values, which river's learners take as absent but not as NaN.

        Raises before anything is learned if a value can't be used.
        """
        # Most samples have the features and types of an earlier one, and need only finite floats.
        floats = self._usual.get(layout := (*x, *map(type, x.values())))
        if floats is not None and (not floats or math.isfinite(sum([x[name] for name in floats]))):
            return dict(x)

        sample = {}
        was_text = self._is_text.get
        for name, value in x.items():
            kind = type(value)
            is_text = kind is str
            if not (is_text or kind is int or (kind is float and math.isfinite(value))):
                if (value := _usable(name, value)) is None:
                    continue
                is_text = type(value) is str
            if was_text(name, is_text) is not is_text:
                before = "numbers" if is_text else "text"
                raise InputError(
                    f"Feature {name!r} has held {before} so far, and is now {value!r}. "
                    "Give it one type, and None where it is missing."
                )
            sample[name] = value
        is_plain = all(type(value) in (str, int, float) for value in x.values())
        if (
            is_plain
            and len(sample) == len(x)
            and x.keys() <= self._is_text.keys()
            and len(self._usual) < MOST_LAYOUTS
        ):
            self._usual[layout] = [name for name in x if type(x[name]) is float]
        return sample

    @cached_property
    def _usual(self) -> dict[tuple[Any, ...], list[Hashable]]:
        """For each layout of names and types that has passed, its features that are floats."""
        return {}

    def known(self, sample: Sample) -> Sample:
        """Without the features that have not been learned from."""
        return {name: value for name, value in sample.items() if name in self._is_text}

    def note(self, sample: Sample, nominal: Collection[Hashable]) -> None:
        """Raises for a feature whose numbers come as text, since each would be a category."""
        if not sample.keys() <= self._is_text.keys():
            new = {n: type(value) is str for n, value in sample.items() if n not in self._is_text}
            self._is_text |= new
            if self._spelt is not None:
                self._spelt |= {name: set() for name in new if new[name] and name not in nominal}
        spelt = self._spelt or {}
        for name in [name for name in spelt if sample.get(name)]:
            if not A_NUMBER.fullmatch(sample[name]):
                del spelt[name]
                continue
            spelt[name].add(sample[name])
            if len(spelt[name]) > MOST_CODES:
                raise InputError(
                    f"Feature {name!r} holds numbers as text, such as {sample[name]!r}. Convert it "
                    "with float or, if they are codes, name it in nominal_attributes."
                )


def _usable(name: Hashable, value: Any) -> Any:
    """The value as plain text or a plain number, or None if it is missing."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        value = int(value) if isinstance(value, int) else float(value)
    if isinstance(value, Real) and math.isfinite(value):
        return value
    if pd.api.types.is_scalar(value) and is_missing(value):
        return None
    raise InputError(f"Feature {name!r} is {value!r}. Pass text, a finite number or None.")


class Labels:
    """The two labels of a stream, as False and True.

    A favourable label is True. Without one, 0 and 1 are themselves, and other labels take the
    places in the order they are met.
    """

    def __init__(self, favourable: Hashable | None) -> None:
        self._favourable = favourable
        self.seen: dict[bool, Hashable] = {}

    def code(self, y: Hashable) -> bool:
        """The place of a label, which is taken on first sight. Raises for a third one."""
        if not is_one_value(y) or is_missing(y):
            raise InputError(f"The label is {y!r}. Learn only from samples that have one label.")
        for code, label in self.seen.items():
            if label == y:
                return code
        if len(self.seen) == 2:
            raise InputError(
                f"{y!r} is a third label, after {self.seen[False]!r} and {self.seen[True]!r}. "
                "This learner is binary: map the labels to two."
            )
        if self._favourable is None:
            code = (not next(iter(self.seen))) if self.seen else bool(y == 1)
        elif (code := bool(y == self._favourable)) in self.seen:
            raise InputError(
                f"Neither {self.seen[code]!r} nor {y!r} is the favourable label "
                f"{self._favourable!r}. Pass one of the stream's two labels as `favourable`."
            )
        self.seen[code] = y
        return code

    def probabilities(self, chance: float) -> dict[Hashable, float]:
        """The probability of True as one per label. An unseen label is known only if 0 or 1."""
        if len(self.seen) == 2:
            return {self.seen[False]: 1 - chance, self.seen[True]: chance}
        if not self.seen:
            return {False: 0.5, True: 0.5} if self._favourable in (0, 1) else {}
        (label,) = self.seen.values()
        return {label: 1.0, (not label): 0.0} if label in (0, 1) else {label: 1.0}


class GroupTracker:
    """Tells a sample's group, and makes its twin in the other group."""

    _watch: Watch | None = None  # made on first use, since release 0.1.0 pickled none

    def __init__(self, protected: Hashable, privileged: Selection) -> None:
        self._protected, self._privileged = protected, privileged
        self._values: dict[bool, list[Hashable]] = {False: [], True: []}

    @property
    def any_noted(self) -> bool:
        return any(self._values.values())

    def of(self, x: Mapping[Hashable, Any]) -> bool | None:
        """True if privileged, False if not, None if the protected value is missing."""
        value = x.get(self._protected)
        for group, values in self._values.items():
            if value is not pd.NA and value in values:
                return group
        return None if is_missing(value) else selects(self._privileged, value)

    def watch(self, x: Mapping[Hashable, Any]) -> bool | None:
        """As `of`, for each sample of a stream in turn. Warns if a group stays away."""
        self._watch = self._watch or Watch(self._protected, self._privileged)
        self._watch.update(x, group := self.of(x))
        return group

    def warn_of_absence(self) -> None:
        """At the end of a stream, however short: warn if a group never came."""
        if self._watch is not None:
            self._watch.warn_of_absence()

    def note(self, protected_values: Iterable[Hashable]) -> None:
        for value in protected_values:
            if (group := self.of({self._protected: value})) is not None:
                values = self._values[group]
                if len(values) < MOST_VALUES and value not in values:
                    values.append(value)

    def twin(self, x: Mapping[Hashable, Any], rng: random.Random) -> Sample | None:
        """`x` with a protected value drawn from those noted in the other group, if there is one."""
        group = self.of(x)
        if group is None or not (others := self._values[not group]):
            return None
        return {**x, self._protected: rng.choice(others)}


Groups = GroupTracker
"""Its name in the learners that release 0.1.0 pickled."""
