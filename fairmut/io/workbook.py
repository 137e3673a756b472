"""Excel and OpenDocument workbooks. A cell that holds a number stays that number."""

import io
import zipfile
from xml.parsers import expat

import pandas as pd

from fairmut.data.cells import text_of
from fairmut.errors import InputError, listing, require_choice
from fairmut.io import layout
from fairmut.io.options import MOST_COLUMNS, Reading

Range = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of its first cell and of its last, from 0."""


def table(content: bytes, reading: Reading) -> pd.DataFrame:
    """The table on the chosen sheet, under the numbers that the sheet gives its rows."""
    with pd.ExcelFile(io.BytesIO(content), engine="calamine") as book:
        sheets = pd.read_excel(book, None, header=None, dtype=object, na_filter=False)
        grids = {name: grid.iloc[reading.skip_rows :] for name, grid in sheets.items() if len(grid)}
        name = _choose(grids, reading)
        merged = book.book.get_sheet_by_name(name).merged_cell_ranges
    if merged is None:  # calamine knows the merged cells of Excel alone
        merged = _merged_in_ods(content, name)
    grid = grids[name].copy()

    # A cell that is merged over several rows belongs to each of them.
    header = layout.row_naming(grid, reading.roles)
    first_row = reading.skip_rows + (0 if header is None else header + 1)
    spans = [(top, left, end) for (top, left), (end, _) in merged if end > top >= first_row]
    for top, left, end in spans:
        if top in grid.index and left in grid.columns:
            grid.loc[top:end, left] = grid.at[top, left]
            reading.merged.add(str(left) if header is None else text_of(grid[left].iloc[header]))
    if spans:
        reading.notes.append(
            f"{len(spans):,} merged cell(s) give their value to each row they span."
        )
    return layout.name_columns(grid.set_axis(grid.index + 1), None, reading)


def _choose(grids: dict[str, pd.DataFrame], reading: Reading) -> str:
    """The sheet that the user named, else the only one that has the roles' columns."""
    if not grids:
        raise InputError("The workbook is empty.")
    if reading.sheet is not None:
        require_choice("sheet", reading.sheet, grids)
        return reading.sheet
    fitting = [n for n, grid in grids.items() if layout.row_naming(grid, reading.roles) is not None]
    if len(candidates := fitting or list(grids)) > 1:
        raise InputError(f"The workbook has the sheets {listing(candidates)}. Pick one: --sheet.")
    if len(grids) > 1:
        reading.notes.append(f"Read the sheet {candidates[0]!r}.")
    return candidates[0]


def _merged_in_ods(content: bytes, sheet: str) -> list[Range]:
    """The ranges on an OpenDocument sheet that are merged over several rows."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        xml = archive.read("content.xml") if "content.xml" in archive.namelist() else b""
    if b"number-rows-spanned" not in xml:
        return []
    ranges: list[Range] = []
    on_the_sheet = False
    row = next_row = column = 0

    def visit(tag: str, attributes: dict[str, str]) -> None:
        nonlocal on_the_sheet, row, next_row, column
        if tag == "table:table":
            on_the_sheet = attributes.get("table:name") == sheet
            next_row = 0
        elif tag == "table:table-row":
            row = next_row
            next_row += int(attributes.get("table:number-rows-repeated", 1))
            column = 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            height = int(attributes.get("table:number-rows-spanned", 1))
            repeats = int(attributes.get("table:number-columns-repeated", 1))
            if on_the_sheet and height > 1:
                for left in range(column, column + min(repeats, MOST_COLUMNS)):
                    ranges.append(((row, left), (row + height - 1, left)))
            column += repeats

    parser = expat.ParserCreate()
    parser.StartElementHandler = visit
    parser.Parse(xml, True)
    return ranges
