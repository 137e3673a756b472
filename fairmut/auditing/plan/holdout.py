"""A test set that the user chooses: given outright, or the latest rows."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fairmut.auditing.plan.splits import TEST_SIZE
from fairmut.data.dataset import Dataset, as_pandas
from fairmut.data.incomplete import Incomplete
from fairmut.data.schema import Schema
from fairmut.data.times import order_of
from fairmut.errors import InputError
from fairmut.findings import Finding, note
from fairmut.io.narrowing import Narrowing


def latest_last(
    data: Dataset, order_by: Hashable, further: Incomplete
) -> tuple[Dataset, int, Incomplete]:
    """The training rows and then the latest; how many the first are; and the late `further` rows.

    Rows of one time stay together, in the test set.
    """
    dates = further.frame.reindex(columns=[order_by])
    is_dated = dates[order_by].notna().to_numpy()
    both = appended(data.with_frame(data.frame[[order_by]]), dates[is_dated])
    times, further_times = np.split(order_of(both.frame[order_by]), [len(data)])
    start = np.sort(times)[-int(np.ceil(round(TEST_SIZE * len(data), 6)))]
    is_late = times >= start
    if is_late.mean() > 0.6:
        raise InputError(
            f"{is_late.mean():.0%} of the rows share the latest values of {order_by!r}, so too few "
            "are left to train on. Order by a finer column, or give a test set with --test."
        )
    may_be_late = ~is_dated
    may_be_late[is_dated] = further_times >= start
    further = replace(further, is_sure=further.is_sure & is_dated).where(may_be_late)
    return data.take(np.argsort(is_late, kind="stable")), int((~is_late).sum()), further


def given_rows(data: Dataset, test: Any) -> tuple[Dataset, list[Finding]]:
    """The test rows with the data's filters and roles, and any notes on them."""
    is_a_dataset = isinstance(test, Dataset)
    frame = test.frame if is_a_dataset else as_pandas(test)
    further = test._incomplete if is_a_dataset else Incomplete.of(frame[:0])
    notes = [text for text in test.notes if text not in data.notes] if is_a_dataset else []
    cells = Schema.of(data).columns_of(frame)
    roles = Schema.of(data, [data.target, data.protected])
    if is_a_dataset:
        _require_same_roles(data, test, data.with_frame(roles.read(cells)))
    if len(further):
        cells = pd.concat(
            [cells, Schema.of(data).columns_of(further.frame.reindex(columns=frame.columns))]
        )

    narrowing = Narrowing.of(data)
    is_open = np.append(np.zeros(len(frame), dtype=bool), ~further.is_sure)
    is_kept, is_unplaced = narrowing.placed(cells, notes, is_first=False)
    cells = cells[is_kept].copy()
    cells[list(roles)] = roles.read(cells)
    rows = narrowing.dataset(cells, (is_open | is_unplaced)[is_kept], data._roles, notes)
    rows._numbers = (
        test._numbers if is_a_dataset else pd.Series(range(1, len(frame) + 1), frame.index)
    )
    if not further.is_current:
        rows._incomplete = rows._incomplete.left_behind()
    if dropped := max(rows.dropped, test.dropped if is_a_dataset else 0):
        notes.append(f"{dropped:,} row(s) lack a label or a group, or are in neither group.")
    return rows, [note("on_the_test_file", text=text) for text in dict.fromkeys(notes)]


def appended(data: Dataset, further: pd.DataFrame) -> Dataset:
    """The data's rows and then these, as one table."""
    if not len(further):
        return data
    further = Schema.of(data).read(further)
    more_categories = {n: further[n].dtype for n in data.frame.select_dtypes("category")}
    return data.with_frame(pd.concat([data.frame.astype(more_categories), further]))


def on_the_order(data: Dataset, order_by: Hashable, training_rows: int) -> Finding:
    """The first and the last value of each side, so that a wrong order shows."""
    column = data.frame[order_by]
    in_order = column.iloc[np.argsort(order_of(column), kind="stable")]
    ends = in_order.iloc[[0, training_rows - 1, training_rows, -1]].astype(str).tolist()
    return note("tested_on_the_latest", rows=len(data) - training_rows, column=order_by, ends=ends)


def _require_same_roles(data: Dataset, test: Dataset, ours: Dataset) -> None:
    """`ours` has the test's rows with the data's roles."""
    same_columns = (data.target, data.protected) == (test.target, test.protected)
    is_known = ours.frame[[data.target, data.protected]].notna().all(axis="columns")
    differs = (ours.is_favourable != test.is_favourable) | (
        ours.is_privileged != test.is_privileged
    )
    if not same_columns or differs[is_known].any():
        raise InputError(f"The test set has other roles than the data: {test!r} against {data!r}.")
