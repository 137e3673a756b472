"""What the cells of a column hold: a number, a text or no value. Each distinct one is read once."""

import math
import unicodedata
from collections.abc import Collection
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from fairmut.data import numbers
from fairmut.data.numbers import Number
from fairmut.data.selection import Mask
from fairmut.errors import InputError

SPREADSHEET_ERRORS = "#n/a #value! #div/0! #null! #ref! #name? #num! #spill! #calc!".split()
SELDOM_A_VALUE = frozenset({"na", "n/a", "nan", "null"})
USUAL_BLANKS = frozenset({"", "?", "<na>", *SPREADSHEET_ERRORS, *SELDOM_A_VALUE})
NO_NUMBER = frozenset({"-", "--", "–", "—", ".", "none", "n.a.", "missing", "inf", "-inf"})
"""Blank among numbers, and a category anywhere else."""
NOT_A_NUMBER = Number(math.nan, math.nan)
PLAIN = r"^-?(0|[1-9][0-9]*)(\.[0-9]+)?$"


class Cells:
    """Each array has one entry per distinct cell, and `codes` leads from the rows to them."""

    def __init__(self, column: pd.Series) -> None:
        self.name = str(column.name)
        self.lines = column.index
        if isinstance(column.dtype, pd.StringDtype):
            column = column.str.strip().fillna("")
        elif column.dtype == object:
            # `Series.map` would make floats of whole numbers that stand beside a float.
            column = pd.Series(list(map(text_or_number, column)), dtype=object)
        self.codes, distinct = column.factorize(use_na_sentinel=False)
        self.counts = np.bincount(self.codes)
        count = len(distinct)

        # 1. Nearly all distinct cells are plain numbers, and Arrow reads those all at once.
        self.raw = np.array(distinct, dtype=object)
        self.texts, self.folded = self.raw.copy(), self.raw.copy()
        self.is_text = np.ones(count, dtype=bool)
        self.values = {mark: np.full(count, np.nan) for mark in numbers.MARKS}
        self.symbols, self.words, self.guesses = np.full((3, count), "", dtype=object)
        self.is_plain = np.zeros(count, dtype=bool)
        if isinstance(column.dtype, pd.StringDtype):
            self._read_plain(pa.array(distinct, pa.large_string()))

        # 2. Any other is cleaned, and read as a number under either decimal mark.
        for code in np.flatnonzero(~self.is_plain):
            self.raw[code] = cell = text_or_number(self.raw[code])
            self.texts[code] = text = text_of(cell)
            self.folded[code] = fold(text)
            self.is_text[code] = is_text = isinstance(cell, str)
            # A cell that its format has typed as a number is that number, under any mark.
            number = (numbers.parse(text) or NOT_A_NUMBER) if is_text else Number(cell, cell)
            self.values["."][code], self.values[","][code] = number[:2]
            self.symbols[code], self.words[code], self.guesses[code] = number[2:]

        with_point, with_comma = self.values.values()
        self.is_number = ~(np.isnan(with_point) & np.isnan(with_comma))
        self.is_bare = self.is_number & (self.words == "") & (self.guesses != "bound")
        self.depends_on_mark = self.is_number & (with_point != with_comma)
        self.has_a_size = np.fmax(abs(with_point), abs(with_comma)) > 0  # zero has no unit
        self.units = self.symbols + self.words

    def _read_plain(self, texts: Any) -> None:
        self.is_plain = np.asarray(compute.match_substring_regex(texts, PLAIN))
        texts = texts.filter(self.is_plain)
        values = np.asarray(texts.cast(pa.float64()))
        has_a_point = np.asarray(compute.match_substring(texts, "."))
        grouped = compute.match_substring_regex(texts, f"^{numbers.GROUPED_BY_POINTS.pattern}$")
        self.values["."][self.is_plain] = values
        self.values[","][self.is_plain] = np.select(
            [np.asarray(grouped), has_a_point], [np.round(1000 * values), np.nan], values
        )

    def among(self, texts: Collection[str], decimal: str | None = None) -> Mask:
        """Which cells are one of these folded texts. -999 is also -999.00."""
        found = np.zeros(len(self.raw), dtype=bool)
        found[~self.is_plain] = [text in texts for text in self.folded[~self.is_plain]]
        for number in filter(None, map(numbers.parse, texts)):
            for mark, value in zip(numbers.MARKS, number, strict=False):
                if decimal in (None, mark):
                    found |= self.values[mark] == value
        return found

    def marks(self, which: Mask) -> list[str]:
        """The decimal marks under which each of these cells is a number."""
        return [mark for mark, values in self.values.items() if not np.isnan(values[which]).any()]

    def strays(self, which: Mask) -> Mask:
        """Those that are no number under the mark that suits the most."""
        best = min(self.values.values(), key=lambda values: np.isnan(values[which]).sum())
        return np.asarray(which & np.isnan(best))

    def decimal_mark(self, which: Mask, sure: str | None, likely: str | None) -> str:
        """The one to read these numbers by. Only cells such as 1.234 need the `sure` one."""
        marks = self.marks(which & ~self.strays(which))
        unclear = which & self.depends_on_mark
        if len(marks) == 1 or not unclear.any():
            return marks[0]
        has_a_comma = any("," in text for text in self.texts[unclear])
        if mark := sure or (None if has_a_comma else likely):
            return mark
        raise InputError(
            f"{self.locate(unclear)} may have a decimal mark or grouped digits. "
            "Say which with --decimal . or --decimal ,"
        )

    def count_rows(self, which: Mask) -> int:
        return int(self.counts[which].sum())

    def locate(self, which: Mask) -> str:
        """The first of these cells and its place, as the subject of a message."""
        code = int(which.argmax())
        line = self.lines[(self.codes == code).argmax()]
        place = "" if line is None else f", line {line},"
        return f"{self.texts[code]!r} in column {self.name!r}{place}"


def shown_mark(columns: Collection[tuple[Cells, Mask]]) -> str | None:
    """A table's decimal mark, if the columns that can be read in one way only agree on it."""
    shown = {marks[0] for cells, filled in columns if len(marks := cells.marks(filled)) == 1}
    return shown.pop() if len(shown) == 1 else None


def text_or_number(cell: Any) -> Any:
    """Booleans, dates and lists are text, and a blank is the empty one."""
    if isinstance(cell, Decimal):
        is_whole = cell.is_finite() and cell == cell.to_integral_value()
        cell = int(cell) if is_whole else float(cell)
    if isinstance(cell, np.number):
        cell = cell.item()
    if type(cell) in (str, int, float):
        return cell if cell == cell else ""
    return "" if cell is None or cell is pd.NA or cell is pd.NaT else str(cell)


def text_of(cell: Any) -> str:
    if isinstance(cell, str):
        return " ".join(unicodedata.normalize("NFC", cell).split())
    return repr(cell).removesuffix(".0")


def fold(text: Any) -> str:
    """Text as it is compared: whatever its letter case, width and spacing."""
    return " ".join(unicodedata.normalize("NFKC", str(text)).split()).casefold()
