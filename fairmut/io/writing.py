"""A table that a repair has changed, with its cells written as the user's file has them."""

import re
from typing import Any

import numpy as np
import pandas as pd

from fairmut.data.dataset import Dataset, is_numeric
from fairmut.data.selection import in_full

DIGITS = re.compile(r"[-+]?(?:\d[\d.,' ]*)?[.,]?\d+(?:[eE][-+]?\d+)?")
FORMULA = re.compile(r"\s*(?:[=@]|[-+](?![\d.,\s%$€£]*(?:[eE][-+]?\d+)?$|inf$))")
"""What a spreadsheet would run. A number with a sign, or a mere dash, is none of that."""


def as_written(new: pd.DataFrame, data: Dataset, cells: pd.DataFrame) -> pd.DataFrame:
    """The rows of `new`, which keep the index labels of those in `data` that they come from.

    `cells` is what the file has for `data.frame`. A cell whose value is the same stays as it was.
    """
    written = cells.reindex(new.index).astype(object)
    old = data.frame.reindex(new.index)
    mark = "," if any(own.decimal == "," for own in data._notations.values()) else "."
    for name, column in new.items():
        if name not in cells:  # a column of weights
            written[name] = [_number(value, "", mark) for value in column]
            continue
        was, now = (own.astype(object).where(own.notna(), None) for own in (old[name], column))
        changed = np.flatnonzero(was.to_numpy() != now.to_numpy())
        spelling = dict(zip(data.frame[name][::-1], cells[name][::-1], strict=True))
        spelt = written[name].to_numpy(copy=True)
        for place, value in zip(changed, now.to_numpy()[changed], strict=True):
            if value is not None and value not in spelling and is_numeric(column):
                spelt[place] = _number(value, spelt[place], mark)
            else:
                spelt[place] = spelling.get(value, value)
        written[name] = spelt
    return written


def as_csv(table: pd.DataFrame) -> bytes:
    """Without the index. With Windows line ends, since only then is a lone \\r put in quotes."""
    table = table.rename(columns=as_plain_text)
    for place, dtype in enumerate(table.dtypes):
        if dtype.kind == "O":
            cells = list(map(as_plain_text, table.iloc[:, place]))
            table.isetitem(place, np.array(cells, dtype=object))
    return bytes(table.to_csv(index=False, lineterminator="\r\n").encode())


def as_plain_text(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a ' before it. Nothing else changes."""
    return f"'{value}" if is_formula(value) else value


def is_formula(value: Any) -> bool:
    return isinstance(value, str) and bool(FORMULA.match(value))


def _number(value: float, old_cell: Any, mark: str) -> str:
    """With the unit of the cell that it replaces, as in 33%."""
    text = in_full(value).replace(".", mark)
    with_unit, found = DIGITS.subn(text, str(old_cell), count=1)
    return with_unit if found and isinstance(old_cell, str) else text
