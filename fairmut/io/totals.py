"""Rows that sum the others up, as spreadsheets put them below a table or on top of it."""

import re
from typing import Any

import numpy as np
import pandas as pd

from fairmut.data.cells import Cells, fold, text_or_number
from fairmut.data.numbers import MARKS
from fairmut.errors import InputError, listing
from fairmut.io.options import Reading

TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|totale|totaal|somme)", re.I)
STATISTICS = {name: name for name in ("mean", "median", "count", "min", "max")}
STATISTICS |= {"average": "mean", "avg": "mean"}
EDGE = 4
"""How many of the last rows may be such."""


def without(table: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """The table's cells, less those of such rows."""
    if table.empty:
        raise InputError("The table has no rows.")
    lines = [] if reading.typed_text else _labelled(table, reading)
    if not lines and _ends_with_its_sums(table):
        lines = [table.index[-1]]
    if not lines or len(lines) == len(table):
        return table
    reading.notes.append(f"Skipped line(s) {listing(lines)}: a total of the other rows, not a row.")
    return table.drop(index=lines)


def _labelled(table: pd.DataFrame, reading: Reading) -> list[int]:
    """The rows whose first cell calls them a total, if their other cells bear that out."""
    edge = dict.fromkeys([table.index[0], *table.index[-EDGE:]])
    rows = [_filled(table.loc[line]) for line in edge]
    rows = [row for row in rows if len(row) and _statistics(row.iloc[0])]
    others = table.drop(index=[row.name for row in rows]) if rows else table
    return [
        row.name
        for row in rows
        if _is_no_person(row, others, reading) or _sums_up(row, others, len(table) - len(others))
    ]


def _is_no_person(row: pd.Series, others: pd.DataFrame, reading: Reading) -> bool:
    """Whether the label stands where no name can, or the row has neither a class nor a group."""
    neighbours = _filled(others[row.index[0]])
    if (neighbours == row.iloc[0]).any():
        return False
    if _numbers(neighbours).notna().all().any():
        return True
    roles = [name for name in row.index if fold(name) in map(fold, reading.roles)]
    return not any(_is_plausible(row[[name]], _filled(others[name])) for name in roles)


def _is_plausible(cell: pd.Series, others: pd.Series) -> bool:
    """Whether another row has this value, or it lies among the many numbers that they have."""
    values, value = _numbers(others), _numbers(cell).iloc[0]
    is_among = (values.nunique() > 10) & (values.min() <= value) & (value <= values.max())
    return bool((others == cell.iloc[0]).any() or is_among.any())


def _sums_up(row: pd.Series, others: pd.DataFrame, such_rows: int) -> bool:
    """Whether each cell after the label is what the label says of its column."""
    statistics, cells = _statistics(row.iloc[0]), row.iloc[1:]
    # Many a person has the highest value in a column of 0 and 1, and someone has it in any column.
    if sum(others[name].nunique() > 2 for name in cells.index) < 2 and such_rows == 1:
        return False

    def agrees(name: str) -> bool:
        errors = _numbers(others[name]).agg(statistics) - _numbers(cells[[name]]).iloc[0]
        digits = np.array([len(str(cells[name]).partition(mark)[2]) for mark in MARKS])
        return bool((errors.abs() <= 0.5 * 10.0**-digits + 1e-9).any(axis=None))

    return all(map(agrees, cells.index))


def _ends_with_its_sums(table: pd.DataFrame) -> bool:
    """Whether most numbers of the last row are the sums of their columns."""
    if len(table) < 10:
        return False
    ends = _numbers(pd.Series(table.iloc[-10:].to_numpy(object).ravel())).to_numpy()
    ends = ends.reshape(10, -1, len(MARKS))
    stands_out = (ends[-1] > np.fmax.reduce(ends[:-1], initial=0)).any(axis=1)
    enough = max(2, np.isfinite(ends[-1]).any(axis=1).sum() / 2)

    def is_the_sum(name: Any) -> bool:
        values = _numbers(table[name])
        last, others = values.iloc[-1], values.iloc[:-1]
        return bool((np.isclose(last, others.sum(), rtol=1e-4) & (last > others.max())).any())

    return stands_out.sum() >= enough and sum(map(is_the_sum, table.columns[stands_out])) >= enough


def _statistics(label: object) -> list[str]:
    """What the numbers in a row with this label may be, by the names that pandas gives them."""
    word = str(label).casefold().strip(" :")
    if TOTAL.fullmatch(word):
        return ["sum", "mean", "count"]
    return [STATISTICS[word]] if word in STATISTICS else []


def _filled(cells: pd.Series) -> pd.Series:
    cells = cells.astype(object).map(lambda cell: str(text_or_number(cell)).strip())
    return cells[cells != ""]


def _numbers(column: pd.Series) -> pd.DataFrame:
    """Each cell as a number, in one column for each decimal mark."""
    cells = Cells(column)
    return pd.DataFrame({mark: values[cells.codes] for mark, values in cells.values.items()})
