"""One fit of an audit: a split, perhaps a mutation, a model, and the counts on the test rows."""

import inspect
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import cloudpickle
import joblib
import numpy as np
import pandas as pd
from sklearn.model_selection import GroupShuffleSplit

from fairmut import metrics, models
from fairmut.auditing import breakdown
from fairmut.auditing.faults import Mutation
from fairmut.data.dataset import Dataset
from fairmut.errors import InputError
from fairmut.jobs import Row
from fairmut.operators import Operator
from fairmut.operators.base import changed_rows

TEST_SIZE = 0.3


@dataclass(frozen=True)
class Trial:
    """What the fits of one audit share."""

    model: Any
    hide: tuple[Hashable, ...]
    split_by: Hashable | None

    def baseline(self, data: Dataset, *, split: int, seed: int, cross: Hashable | None) -> Row:
        cells, _ = breakdown.cells(data, cross)
        train, test = self._split(data.with_frame(data.frame.reset_index(drop=True)), split)
        predicted = models.fit(self.model, train, seed=seed, hide=self.hide)(test.frame)
        return {
            "rows": 0,
            **metrics.count(test.is_favourable, predicted, test.is_privileged),
            "cells": breakdown.count(cells[test.frame.index], test.is_favourable, predicted),
        }

    def mutant(self, data: Dataset, *, split: int, seed: int, operator: Mutation) -> Row:
        train, test = self._split(data, split)
        if isinstance(operator, Operator):
            mutant, rows = operator(train, seed=seed), operator.count(train, seed=seed)
            seen = operator.on_test(test, seed=seed)
        else:
            mutant, seen = operator(train.with_frame(train.frame.copy()), seed=seed), test
            if not isinstance(mutant, Dataset):
                raise InputError(f"An operator returns a Dataset, not a {type(mutant).__name__}.")
            rows = changed_rows(train, mutant)
        hide = [name for name in self.hide if name in mutant.frame]
        return {"rows": rows, **models.tally(self.model, mutant, seen, seed=seed, hide=hide)}

    def reliance(self, data: Dataset, *, split: int, seed: int) -> Row:
        """For each column but the protected one, the predictions that change if it is shuffled."""
        train, test = self._split(data, split)
        favours = models.fit(self.model, train, seed=seed, hide=self.hide)
        rng = np.random.default_rng(seed)
        rows = test.frame.take(rng.integers(len(test), size=2000)).reset_index(drop=True)
        before, changed = favours(rows), {}
        for name in data.features.columns.difference([data.protected, *self.hide], sort=False):
            shuffled = rows.copy()
            shuffled[name] = rows[name].take(rng.permutation(len(rows))).set_axis(rows.index)
            changed[name] = (favours(shuffled) != before).mean()
        return {"reliance": pd.Series(changed, dtype=float)}

    def _split(self, data: Dataset, seed: int) -> tuple[Dataset, Dataset]:
        """Not stratified: fixing each group's share of labels would hide its sampling error."""
        if self.split_by is None:
            return data.split(test_size=TEST_SIZE, seed=seed)
        people, _ = data.frame[self.split_by].factorize()
        # Each unknown person stands alone.
        people = np.where(people < 0, -1 - np.arange(len(data)), people)
        splitter = GroupShuffleSplit(1, test_size=TEST_SIZE, random_state=seed)
        train, test = next(splitter.split(people, groups=people))
        return data.take(train), data.take(test)


def fingerprint(value: Any) -> str:
    """A hash of a model or operator that changes with its settings, and with a user's own code."""
    sources = []
    for part in [value, *getattr(value, "get_params", dict)().values()]:
        while isinstance(part, partial):
            part = part.func
        code = part if inspect.isfunction(part) else type(part)
        if code.__module__.partition(".")[0] not in ("builtins", "sklearn", "fairmut", "numpy"):
            for scope in (code, inspect.getmodule(code)):  # the file holds helpers and constants
                with suppress(OSError, TypeError):
                    sources.append(inspect.getsource(scope))  # type: ignore[arg-type]
    try:
        return str(joblib.hash([value, sources]))
    except Exception:  # a lambda or a local class, which only cloudpickle takes
        return str(joblib.hash([cloudpickle.dumps(value), sources]))
