"""Finds the table in a grid of text: below titles, around empty rows, with or without a header."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fairmut.data import numbers
from fairmut.data.cells import fold
from fairmut.errors import InputError, listing
from fairmut.io.options import Reading

TOP = 100
"""The header is looked for in this many rows."""
SHORT_HEADER = "The header is one cell short, so the first column names the rows."


def row_naming(grid: pd.DataFrame, names: Sequence[str]) -> int | None:
    """The position of the first row that holds all these column names."""
    wanted = set(map(fold, names))
    if all(name.isdigit() for name in wanted):  # positions, which any row of numbers may hold
        return None
    for position, row in enumerate(grid.head(TOP).to_numpy().tolist()):
        if wanted <= {fold(str(cell)) for cell in row}:
            return position
    return None


def name_columns(cells: pd.DataFrame, widths: pd.Series | None, reading: Reading) -> pd.DataFrame:
    """The rows of data, under their line numbers. `widths` are the cells that each line had."""
    grid = cells.astype("string[pyarrow]").apply(lambda column: column.str.strip())
    filled = pd.DataFrame((grid != "").to_numpy(dtype=bool), grid.index, grid.columns)
    counts = filled.sum(axis="columns")
    counts = counts[counts > 0]
    if counts.empty:
        raise InputError("The file is empty.")

    # The table starts at the row that names the roles, else at the first that is about full.
    top = grid.loc[counts.index[: TOP + 1000]]
    start = None if reading.header is False else row_naming(top, reading.roles)
    has_header = start is not None or reading.header
    if start is None:
        start = int((counts.head(TOP) > counts.head(TOP).median() / 2).argmax())
        if has_header is None:
            has_header = _looks_like_header(top.iloc[start:])
    if start:
        reading.notes.append(f"Skipped {start} line(s) above the table.")
    first = top.iloc[start]
    lines = counts.index[start:]
    # Every row of the grid is counted, so that no row's number depends on what is left out.
    first_row = grid.index.get_loc(first.name) + (1 if has_header else 0)
    reading.row_index = pd.Series(np.arange(len(grid)) - first_row, grid.index)
    if has_header:
        lines = _without_repeats(first, grid, lines[1:], reading)
    lines = _without_remarks(filled, widths, lines, reading)
    if lines.empty:
        raise InputError("The table has no rows below its header.")

    filled = filled.loc[lines]
    if widths is not None:  # only a line of text can have too few cells, or too many
        if has_header and _has_row_names(grid.loc[lines, 0], filled, widths, first):
            reading.notes.append(SHORT_HEADER)
            first = first.shift(fill_value="")
        else:
            _require_even(filled, widths, first if has_header else None)

    # The cells themselves are passed on, since a workbook's text has lost which were numbers.
    used = filled.any() | (first != "")
    table = cells.loc[lines] if used.all() else cells.loc[lines, used]
    if not has_header:
        reading.has_header = False
        reading.notes.append("Found no header, so columns are named 0, 1, ... (else: --header).")
        return table.rename(columns=str)
    return _named(table, first[used], reading)


def _without_repeats(
    header: pd.Series, grid: pd.DataFrame, lines: pd.Index, reading: Reading
) -> pd.Index:
    """Files that were joined end to end repeat their header."""
    suspects = lines[grid.iloc[:, 0][lines] == header.iloc[0]]
    repeats = suspects[(grid.loc[suspects] == header).all(axis="columns")] if len(suspects) else []
    if len(repeats):
        reading.notes.append(f"Skipped {len(repeats)} repeat(s) of the header.")
    return lines.drop(repeats)


def _without_remarks(
    filled: pd.DataFrame, widths: pd.Series | None, lines: pd.Index, reading: Reading
) -> pd.Index:
    """A lone cell can't hold both a target and a protected value: it is a remark, not a row."""
    counts = filled.sum(axis="columns")
    is_wide = counts[counts > 0].median() > 2
    leftmost = filled[filled.any().idxmax()]  # the table may have an empty margin
    remarks = (counts[lines] == 1) & leftmost[lines] & is_wide
    if widths is not None:
        at_the_end = remarks[::-1].cummin()[::-1]
        remarks &= (widths[lines] == 1) | at_the_end
    if remarks.any():
        reading.notes.append(f"Skipped remarks on line(s) {listing(lines[remarks], 5)}.")
    return lines[~remarks]


def _has_row_names(
    first_cells: pd.Series, filled: pd.DataFrame, widths: pd.Series, header: pd.Series
) -> bool:
    """R's write.table starts each row with its number, and has no heading for that."""
    last = widths[header.name]
    if (widths[filled.index] != last + 1).any() or header.iloc[last - 1] == "":
        return False
    are_numbers = first_cells.str.fullmatch(r"\d+").all() and first_cells.is_unique
    return bool(are_numbers and filled.iloc[:, last].all())


def _looks_like_header(grid: pd.DataFrame) -> bool:
    """A header holds no number, unless it counts from 0, and nothing that its column holds too."""
    first = grid.iloc[0]
    below = grid.iloc[1:1000]
    names = first[first != ""]
    if names.tolist() == [str(n) for n in range(len(names))]:
        return True
    recurring = (below[names.index] == names).mean() > 0.01
    return not (recurring.any() or any(numbers.is_number(name) for name in names))


def _require_even(filled: pd.DataFrame, widths: pd.Series, header: pd.Series | None) -> None:
    """Refuse a line whose cells may have slipped into other columns."""
    found = widths[filled.index]
    if header is None:
        usual = least = int(found.mode().iloc[0])
    else:
        usual = int(widths[header.name])
        least = int(np.flatnonzero(header != "")[-1]) + 1  # up to the last column with a name
    spills = filled.iloc[:, usual:].any(axis="columns")
    wrong = (found < least) | spills
    if wrong.any():
        line = wrong.idxmax()
        raise InputError(
            f"Line {line} has {found[line]} cells where the table has {usual}. Mend the line, and "
            "quote any text that holds the separator; or set --separator or --skip-rows."
        )


def _named(table: pd.DataFrame, header: pd.Series, reading: Reading) -> pd.DataFrame:
    place_of: dict[str, int] = {}
    for place, cell in header.items():
        name = " ".join(cell.split()) or f"unnamed {place}"
        if name in place_of:
            first, second = (table[p].astype(str).str.strip() for p in (place_of[name], place))
            if first.equals(second):
                reading.notes.append(f"The column {name!r} occurs twice, and is read once.")
                continue
            if fold(name) in map(fold, reading.roles):
                raise InputError(f"Two different columns are named {name!r}. Rename one of them.")
            reading.notes.append(f"A second column {name!r} is now '{name} {place}'.")
            name = f"{name} {place}"
        place_of[name] = place
    if len(place_of) < len(header):
        table = table[list(place_of.values())]
    return table.set_axis(list(place_of), axis="columns")
