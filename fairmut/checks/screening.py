"""A look at the data before any model: what to set aside, and what to warn of."""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fairmut.data import summary
from fairmut.data.dataset import Dataset, is_numeric, is_whole
from fairmut.data.encoding import floats
from fairmut.data.ids import names_rows
from fairmut.data.selection import Mask, as_text, parts
from fairmut.errors import InputError
from fairmut.findings import Finding, doubt, note

FEWEST_ROWS = 30
"""In each group. With fewer, one test row moves a rate by more than ten points."""
FEWEST_PER_CLASS = 10
LEAK = 0.95
"""The balanced accuracy from which one column is said to give the label away."""


@dataclass(frozen=True)
class Screening:
    set_aside: list[Hashable]
    """Columns that name rows, and so can teach a model nothing."""
    findings: list[Finding]


def screen(
    data: Dataset, *, hidden: Collection[Hashable] = (), keep: Collection[Hashable] = ()
) -> Screening:
    """Look at the columns that are not `hidden`. Those in `keep` are never set aside."""
    findings = list(on_the_roles(data))
    set_aside = id_columns(data, exempt=[*hidden, *keep])
    for name, column in data.features.drop(columns=[*hidden, *set_aside]).items():
        accuracy = gives_away(column, data.is_favourable)
        if accuracy >= LEAK:
            findings.append(doubt("label_leak", column=name, accuracy=accuracy))
    if set_aside:
        findings.append(note("ids_set_aside", columns=set_aside))
    return Screening(set_aside, findings)


def id_columns(data: Dataset, *, exempt: Collection[Hashable]) -> list[Hashable]:
    """The features that look like row numbers, IDs or names."""
    return [
        name
        for name, column in data.features.items()
        if name not in (data.protected, *exempt) and names_rows(column)
    ]


def on_the_roles(data: Dataset, *, with_labels: bool = True) -> Iterator[Finding]:
    """How the file was read, which rows were dropped, and which values are pooled."""
    for text in data.notes:
        yield note("from_the_reader", text=text)
    if data.dropped:
        also = "" if data.unprivileged is None else ", or are in neither group"
        yield note("rows_dropped", rows=data.dropped, also=also)
    for role, name, selection, chosen in (
        ("unfavourable", data.target, data.favourable, data.is_favourable),
        ("unprivileged", data.protected, data.privileged, data.is_privileged),
    ):
        if role == "unfavourable" and not with_labels:
            continue
        others = data.frame[name][~chosen].unique()
        if names := data.names.get(name):
            others = np.array([names.get(value, value) for value in others], dtype=object)
        # A range says what becomes of all other numbers. A single value may be meant as a flag.
        if len(others) > 1 and not any(isinstance(part, pd.Interval) for part in parts(selection)):
            yield note("values_pooled", column=name, role=role, values=others)


def require_enough_in_each_group(data: Dataset) -> None:
    for group, rows in summary.groups(data)["rows"].items():
        if rows < FEWEST_ROWS:
            raise InputError(
                f"The {group} group has {rows} row(s), too few to judge: an audit needs "
                f"{FEWEST_ROWS}. Privileged is {as_text(data.privileged)} of {data.protected!r}. "
                "Join values into larger groups, or bring more rows."
            )


def require_enough_rows(data: Dataset) -> None:
    require_enough_in_each_group(data)
    favourable = int(data.is_favourable.sum())
    for label, rows in (("favourable", favourable), ("unfavourable", len(data) - favourable)):
        if rows < FEWEST_PER_CLASS:
            raise InputError(
                f"Only {rows} row(s) are {label}, too few to learn from: an audit needs "
                f"{FEWEST_PER_CLASS}. Check the favourable value, or bring more rows."
            )


def require_one_row_each(data: Dataset, outcome: Hashable | None = None) -> None:
    """Refuse a table of counts, in which each kind of person has one row for each outcome."""
    if len(data) > 100_000 or data.frame.shape[1] > 12:  # no such table is that large
        return
    whole = [name for name, own in data.frame.items() if not is_numeric(own) or is_whole(own)]
    outcome = data.target if outcome is None else outcome
    for name in filter(lambda own: is_numeric(data.frame[own]), whole):
        kinds = data.frame[whole].drop(columns=name)
        if name in (outcome, data.protected) or outcome not in kinds or data.frame[name].max() < 2:
            continue
        has_a_twin = kinds.drop(columns=outcome).duplicated(keep=False)
        if has_a_twin.mean() > 0.5 and not kinds.duplicated().any():
            raise InputError(
                f"{name!r} seems to count the people of each row, and an audit needs a row for "
                f"each. Expand the table in pandas:\n"
                f"  frame.loc[frame.index.repeat(frame.pop({name!r}))].reset_index(drop=True)"
            )


def require_plain_cells(data: Dataset) -> None:
    for name, column in data.frame.items():
        if column.dtype == object and not column.map(pd.api.types.is_hashable).all():
            raise InputError(f"Column {name!r} holds lists or the like. Drop it, or make it text.")


def gives_away(column: pd.Series, truth: Mask) -> float:
    """The balanced accuracy with which this column alone tells `truth`. Blanks don't hide that."""
    found = balanced_accuracy(guessed_from(column, truth))
    is_filled = column.notna().to_numpy()
    if 0.5 <= is_filled.mean() < 1 and 0 < truth[is_filled].mean() < 1:
        return max(found, balanced_accuracy(guessed_from(column[is_filled], truth[is_filled])))
    return found


def guessed_from(column: pd.Series, truth: Mask) -> list[tuple[int, int]]:
    """For each class of `truth`: how many rows this column alone gets right, and of how many.

    A row is guessed by a vote among the other rows with a like value, in which the two classes
    weigh the same.
    """
    codes = _alike(column)
    found = []
    for members in (truth, ~truth):
        own_codes = codes[members]
        votes_for = (np.bincount(codes, members)[own_codes] - 1) / members.sum()
        votes_against = np.bincount(codes, ~members)[own_codes] / (~members).sum()
        found.append((int((votes_for > votes_against).sum()), len(own_codes)))
    return found


def balanced_accuracy(guessed: list[tuple[int, int]]) -> float:
    return sum(hits / rows for hits, rows in guessed) / 2


def _alike(column: pd.Series) -> NDArray[np.intp]:
    """A code that rows share if they have the same or a near value."""
    codes, distinct = column.array.factorize()
    if is_numeric(column) and len(distinct) > 100:
        count = min(max(len(codes) // 10, 2), 100)
        bands = np.ceil(count * pd.Series(floats(column)).rank(pct=True))  # equally full ones
        codes = bands.fillna(-1).to_numpy(np.intp)
    codes = codes + 1  # missing is -1
    is_rare = np.bincount(codes)[codes] < 3
    return np.asarray(np.where(is_rare, codes.max() + 1, codes))
