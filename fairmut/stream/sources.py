"""A `Dataset` as a stream, true or mutated."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any, TypeAlias

import numpy as np

from fairmut.data.dataset import Dataset
from fairmut.data.ids import names_rows
from fairmut.data.schema import with_truth_values
from fairmut.data.times import as_days
from fairmut.errors import InputError
from fairmut.operators import Operator
from fairmut.stream.intake import Sample

Labelled: TypeAlias = tuple[Sample, Hashable]
Schedule: TypeAlias = Callable[[Any], Any]

CHUNK = 4096


def samples(data: Dataset) -> Iterator[Labelled]:
    """Turn a table into a stream.

    Parameters
    ----------
    data
        The rows, in the order that they are to come in.

    Returns
    -------
    iterator
        Pairs `(x, y)` as river takes them. The dict `x` lacks what is missing. It has the columns
        that a study would use: none that is hidden, gives the order or holds IDs, and dates as
        days since the first. A file's True and False are booleans.

    Examples
    --------
    >>> from fairmut import datasets
    >>> from fairmut.stream import samples
    >>> x, y = next(samples(datasets.load("german")))
    >>> x["age"], y
    (67, 'good')
    """
    return _rows(as_learners_get_it(data))


def as_learners_get_it(data: Dataset) -> Dataset:
    """With what no learner should get among the hidden columns."""
    data = with_truth_values(data, data.frame)
    for name, column in data.features.drop(
        columns=[data.protected, *data.hide], errors="ignore"
    ).items():
        if name != data.order_by and (days := as_days(column)) is not None:
            data.frame[name] = days
        elif name == data.order_by or names_rows(column):
            data.hide += (name,)
    return data


def _rows(data: Dataset) -> Iterator[Labelled]:
    names = [name for name in data.frame if name not in data.hide or name == data.protected]
    for start in range(0, len(data), CHUNK):
        chunk = data.frame.iloc[start : start + CHUNK][names]
        rows = zip(*(chunk[name].tolist() for name in names), strict=True)
        for row, missing in zip(rows, chunk.isna().to_numpy(), strict=True):
            x = dict(zip(names, row, strict=True))
            for column in missing.nonzero()[0]:
                del x[names[column]]
            y = x.pop(data.target)
            yield x, y


def training_samples(
    data: Dataset, operator: Operator, schedule: Schedule | None, seed: int
) -> Iterator[list[Labelled]]:
    """For each row, the samples that a learner gets in its place: none, one or several.

    The operator mutates the whole table once. Each row then comes from the mutant with the
    probability that the schedule gives for its place, so the rate holds at full strength.
    """
    data = data.with_frame(data.frame.reset_index(drop=True))
    mutant = operator(data, seed=seed)
    if not mutant.frame.columns.equals(data.frame.columns):
        raise InputError(f"{operator} adds or drops a column. A stream takes row-wise operators.")
    strength = schedule(np.arange(len(data)) / len(data)) if schedule else 1.0
    struck = np.random.default_rng([seed, 1]).random(len(data)) < strength

    versions = _rows(mutant.with_frame(mutant.frame.sort_index(kind="stable")))
    copies = np.bincount(mutant.frame.index, minlength=len(data))
    for true, count, hit in zip(_rows(data), copies, struck, strict=True):
        mutated = [next(versions) for _ in range(count)]
        yield mutated if hit else [true]
