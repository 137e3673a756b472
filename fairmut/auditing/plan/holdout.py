"""A test set that the user chooses: given outright, or the latest rows."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fairmut.auditing.plan.splits import TEST_SIZE
from fairmut.data.dataset import Dataset, as_pandas, is_numeric, numbers_again
from fairmut.data.incomplete import Incomplete
from fairmut.data.times import order_of
from fairmut.errors import InputError, listing
from fairmut.findings import Finding, note
from fairmut.io.respelling import respelt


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


def given_rows(data: Dataset, test: Any) -> tuple[Dataset, Incomplete, list[Finding]]:
    """The complete test rows that have the data's roles, the incomplete ones, and any notes."""
    findings = []
    if isinstance(test, Dataset):
        _require_same_roles(data, test)
        findings += [note("on_the_test_file", text=n) for n in test.notes if n not in data.notes]
        kept = _with_roles_of(data, test.frame)
        dropped = test.dropped + kept.dropped
        rows = test.with_frame(kept.frame)  # it knows the rows' numbers in their file
        incomplete = test._incomplete
    else:
        rows = _with_roles_of(data, as_pandas(test))
        dropped = rows.dropped
        incomplete = rows._incomplete
    if dropped:
        findings.append(note("test_rows_dropped", rows=dropped))
    return rows, incomplete, findings


def appended(data: Dataset, further: pd.DataFrame) -> Dataset:
    """The data's rows and then these, as one table."""
    if not len(further):
        return data
    columns = {name: _joined(name, column, further[name]) for name, column in data.frame.items()}
    return data.with_frame(pd.DataFrame(columns).set_axis(data.frame.index.append(further.index)))


def on_the_order(data: Dataset, order_by: Hashable, training_rows: int) -> Finding:
    """The first and the last value of each side, so that a wrong order shows."""
    column = data.frame[order_by]
    in_order = column.iloc[np.argsort(order_of(column), kind="stable")]
    ends = in_order.iloc[[0, training_rows - 1, training_rows, -1]].astype(str).tolist()
    return note("tested_on_the_latest", rows=len(data) - training_rows, column=order_by, ends=ends)


def _with_roles_of(data: Dataset, frame: pd.DataFrame) -> Dataset:
    if lacking := [name for name in data.frame if name not in frame]:
        raise InputError(f"The test set lacks the column(s) {listing(lacking)}. Add them.")
    roles = ("target", "favourable", "protected", "privileged", "unprivileged")
    try:
        return Dataset(frame[list(data.frame)], **{role: getattr(data, role) for role in roles})
    except InputError as error:
        raise InputError(f"In the test set: {error}") from error


def _require_same_roles(data: Dataset, test: Dataset) -> None:
    same_columns = (data.target, data.protected) == (test.target, test.protected)
    ours = data.with_frame(test.frame)
    if not (
        same_columns
        and np.array_equal(ours.is_favourable, test.is_favourable)
        and np.array_equal(ours.is_privileged, test.is_privileged)
    ):
        raise InputError(f"The test set has other roles than the data: {test!r} against {data!r}.")


def _joined(name: Hashable, train: pd.Series, test: pd.Series) -> pd.Series:
    """One column of both, of the training rows' kind."""
    if test.isna().all():
        return train.reset_index(drop=True).reindex(range(len(train) + len(test)))
    if is_numeric(train):
        test = numbers_again(test)
    if is_numeric(train) and not is_numeric(test):
        raise InputError(
            f"Column {name!r} holds numbers in the training rows, and in the test set "
            f"{listing(test.dropna().unique(), 3)}. Give it one kind in both."
        )
    if not is_numeric(train):
        test = respelt(test, train)
    if isinstance(train.dtype, pd.CategoricalDtype):
        new = pd.Index(test.dropna().unique()).difference(train.cat.categories, sort=False)
        train = train.cat.add_categories(new) if len(new) else train
        test = test.astype(train.dtype)
    return pd.concat([train, test], ignore_index=True)
