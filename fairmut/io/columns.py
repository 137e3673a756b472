"""Decides whether a column holds numbers or categories. Whatever is guessed gets a note."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fairmut.data import numbers
from fairmut.data.cells import NO_NUMBER, SELDOM_A_VALUE, USUAL_BLANKS, Cells, fold, shown_mark
from fairmut.data.dataset import FLOATS_ROUND_FROM
from fairmut.data.schema import TRUTHS, Field, Notation, by_column
from fairmut.data.selection import Mask
from fairmut.errors import InputError, listing
from fairmut.io.options import Reading

LEADING_ZERO = re.compile(r"0[0-9]+")
GUESSES = {"minus": "as negative", "bound": "as the bound itself", "dash": "as zero"}


def parsed(table: pd.DataFrame, reading: Reading) -> dict[str, "Column"]:
    """The columns, each with its cells read. The first table to show a decimal mark settles it."""
    columns = {name: Column(cells, reading) for name, cells in table.items()}
    filled = [(own, own.filled) for own in columns.values()]
    reading.shown_decimal = reading.shown_decimal or shown_mark(filled)
    return columns


def typed(table: pd.DataFrame, columns: dict[str, "Column"], reading: Reading) -> pd.DataFrame:
    """Each column as numbers or as categories. `reading` gets its notation, and any notes."""

    def values_of(name: str) -> Any:
        column = columns[name]
        is_needed = reading.needed is None or fold(name) in reading.needed
        try:
            values = column.typed()
        except InputError:
            if is_needed:
                raise
            values = pd.Categorical(table[name].astype(str))
        reading.notations[name] = column.notation
        reading.notes += column.notes if is_needed else []
        return values

    return by_column(table, values_of)


def field_of(cells: pd.Series, reading: Reading) -> Field:
    """For a filter, to which a stray word among numbers is just another value."""
    column = Column(cells, reading)
    if column.is_a_quantity_with_strays:
        column = Column(cells[~column.strays(column.filled)[column.codes]], reading)
    return Field.of(pd.Series(column.typed(), name=cells.name), column.notation)


class Column(Cells):
    """Judges what kind of column its cells make."""

    def __init__(self, column: pd.Series, reading: Reading) -> None:
        super().__init__(column)
        self.reading = reading
        self.notes: list[str] = []
        self.categorical = self.name in reading.categorical
        self.is_role = fold(self.name) in map(fold, reading.roles)
        self._as_it_is = column.array if column.dtype.kind in "bM" else None

        # Which cells have a value: `known` in a column of categories, `filled` in one of numbers.
        named = reading.named.get(self.name, set())
        self._kept = named | set(map(fold, reading.not_missing))
        usual = {""} if reading.typed_text else USUAL_BLANKS
        blanks = frozenset({*usual, *map(fold, reading.missing)} - self._kept)
        self.notation = Notation(blanks, has_merged_cells=self.name in reading.merged)
        self.known = ~self.among(blanks, reading.decimal)
        self.filled = self.known & ~self.among(NO_NUMBER - self._kept)
        self.numeric = self.filled & self.is_number
        # A user who asks for the group "65+" means that text, and not the number 65.
        self.is_named_as_text = any(text in named for text in self.folded[~self.is_bare])

    @property
    def is_quantity(self) -> bool:
        """It has many values. A few may as well be codes, such as the grades 1, 2, 3 and 3+."""
        has_many = self.numeric.sum() > min(10, max(2, self.count_rows(self.filled) / 2))
        return bool(has_many and not (self.categorical or self.is_named_as_text))

    @property
    def is_a_quantity_with_strays(self) -> bool:
        words = self.filled & ~self.is_number
        in_few_rows = self.count_rows(words) < 0.05 * len(self.codes)
        of_few_kinds = words.sum() <= min(5, self.numeric.sum() / 2)
        return self.is_quantity and not self.marks(self.filled) and (in_few_rows or of_few_kinds)

    def typed(self) -> Any:
        if self._as_it_is is not None:
            return self._as_it_is
        if not self._holds_numbers():
            return self._categories()
        mark = self._decimal_mark()
        distinct = np.where(self.filled, self.values[mark], np.nan)
        is_long = np.abs(distinct) >= FLOATS_ROUND_FROM
        if (is_long.any() or self.categorical) and self._are_codes(distinct, is_long):
            self._note_if(is_long, "kept {} as a code: it is too long for a number.")
            return self._categories()

        self._note_the_guesses()
        reading = self.reading
        depends = self.filled & self.depends_on_mark
        is_bound = self.filled & (self.guesses == "bound")
        self.notation = replace(
            self.notation,
            blanks=self.notation.blanks | NO_NUMBER - self._kept,
            decimal=mark if depends.any() else reading.decimal or reading.shown_decimal,
            likely_decimal=reading.likely_decimal,
            units=frozenset(self.units[self.filled & self.has_a_size & ~self.is_plain])
            | ({""} if (self.filled & self.has_a_size & self.is_plain).any() else set()),
            groups_by_points=mark == "," and any("." in text for text in self.texts[depends]),
            bounds=tuple(zip(self.folded[is_bound], distinct[is_bound], strict=True)),
        )
        if not is_long.any() and (distinct % 1 == 0).all():
            distinct = distinct.astype(int)
        return pd.Categorical(distinct[self.codes]) if self.categorical else distinct[self.codes]

    def _are_codes(self, values: NDArray[np.float64], is_long: Mask) -> bool:
        """As numbers, codes such as 1.1 and 1.10 would fall together, and long IDs lose digits."""
        if len(set(values[self.filled])) < len(set(self.texts[self.filled])):
            return True
        long_cells = zip(self.raw[is_long], self.folded[is_long], strict=True)
        written_out = any(type(cell) is not float and "e" not in text for cell, text in long_cells)
        return written_out and bool((values[self.filled] % 1 == 0).all())

    def _holds_numbers(self) -> bool:
        """Refuses a quantity that can't be read, and notes numbers that end as categories."""
        texts = self.filled & self.is_text
        if not self.numeric.any() or self.is_named_as_text or self._truths_beside_numbers().any():
            return False
        if self.reading.typed_text and texts.any():
            plain = all(map(numbers.PLAIN.fullmatch, self.texts[texts]))
            if not (plain and (self.categorical or self.is_role)):
                return self._as_categories("the file stores {} as text")
        padded = self.filled & ~self.is_plain
        padded[padded] = [bool(LEADING_ZERO.fullmatch(text)) for text in self.texts[padded]]
        if padded.any() and not self.is_role:
            return self._as_categories("the leading zero of {} marks a code", padded)

        strays = self.strays(self.filled)
        if self.is_a_quantity_with_strays:
            raise InputError(
                f"{self.locate(strays)} is not a number like the rest. Mend it, name it "
                "with --missing if it means 'no value', or mark the column with --categorical."
            )
        if strays.any():
            return self._as_categories("{} is no number", strays)
        with_text = self.filled & ~self.is_bare
        unit_words = set(self.words[with_text]) - {""}
        if with_text.any() and (not self.is_quantity or len(unit_words) > 1):
            return self._as_categories("{} is no plain number", with_text)
        return self._has_one_unit()

    def _truths_beside_numbers(self) -> Mask:
        """The cells 1 and 0, if all others are TRUE and FALSE, as a spreadsheet may mix them."""
        is_truth, is_digit = self.among(TRUTHS), self.among({"0", "1"})
        return is_digit & is_truth.any() & (is_truth | is_digit)[self.known].all()

    def _has_one_unit(self) -> bool:
        """27% is not 27, nor is 5 million 5, and $5 is not €5."""
        sized = self.filled & self.has_a_size
        units = self.units
        scales = units != ""
        multipliers = [*numbers.MULTIPLIERS, "percent"]
        scales[scales] = (self.symbols[scales] == "%") | np.isin(self.words[scales], multipliers)
        two_scales = (sized & scales).any() and (sized & ~scales).any()
        if not two_scales and len(set(self.symbols[sized]) - {""}) <= 1:
            return True
        if self.categorical:
            return False
        first = units[sized & (units != "")][0]
        odd = sized & (units != first) & (two_scales | (units != ""))
        example = self.texts[sized & (units == first)][0]
        raise InputError(
            f"{self.locate(odd)} is not in the unit of {example!r}. "
            "Write them all in one unit, or mark the column with --categorical."
        )

    def _decimal_mark(self) -> str:
        reading = self.reading
        sure = reading.decimal or reading.shown_decimal
        mark = self.decimal_mark(self.filled, sure, reading.likely_decimal)
        unclear = self.filled & self.depends_on_mark
        if len(self.marks(self.filled)) == 1:
            if mark == "," and reading.decimal != "," and reading.likely_decimal == ".":
                self._note_if(unclear, "read {} with the comma as the decimal mark.")
        elif unclear.any() and not reading.decimal:
            value = self.values[mark][unclear][0]
            said = f"read {{}} as {value:.12g}, going by the other columns."
            if mark == "," or any("," in text for text in self.texts[unclear]):
                self._note_if(unclear, f"{said} If that is wrong, set --decimal.")
        return mark

    def _note_the_guesses(self) -> None:
        for guess, meaning in GUESSES.items():
            self._note_if(self.filled & (self.guesses == guess), f"read {{}} {meaning}.")
        self._note_if(self.filled & (self.words != ""), "read {} as a number, without its unit.")
        self._note_if(self.filled & (self.symbols == "%"), "read {} in percent, not as a fraction.")
        self._note_if(self.known & ~self.filled, "read {} as missing.")

    def _as_categories(self, reason: str, cells: Mask | None = None) -> bool:
        """Say why, if a user would expect numbers. Returns False: the column holds none."""
        if self.count_rows(self.numeric) > self.count_rows(self.filled) / 2:
            cells = self.filled & self.is_text if cells is None else cells
            self._note_if(
                cells, f"most cells look like numbers, but are kept as categories, since {reason}."
            )
        return False

    def _categories(self) -> pd.Categorical:
        """Spellings that differ in letter case alone become the most frequent one."""
        keys, texts = self.folded.copy(), self.texts.copy()
        is_digit = self._truths_beside_numbers()
        keys[is_digit] = np.where(self.values["."][is_digit], "true", "false")
        texts[is_digit] = [key.capitalize() for key in keys[is_digit]]
        spelling_of: dict[str, str] = {}
        for code in np.argsort(-self.counts, kind="stable"):
            spelling_of.setdefault(keys[code], texts[code])
        spellings = np.array([spelling_of[key] for key in keys], dtype=object)
        merged = self.known & (spellings != self.texts)
        if merged.any():
            self.notes.append(
                f"In {self.name!r}, merged {listing(self.texts[merged], 3)} with the same "
                "value in another spelling."
            )
        doubtful = ~self.known & self.among(SELDOM_A_VALUE - set(map(fold, self.reading.missing)))
        if doubtful.any():
            text = self.texts[doubtful][0]
            self.notes.append(
                f"In {self.name!r}, {text!r} counts as missing in {self.count_rows(doubtful):,} "
                f"row(s). If it is a value, keep it with --not-missing {text}."
            )
        spellings[~self.known] = None
        return pd.Categorical(spellings).take(self.codes)

    def _note_if(self, cells: Mask, sentence: str) -> None:
        """The first of these cells stands for all. What the user marked as codes needs no note."""
        if cells.any() and not self.categorical:
            example = repr(self.texts[cells][0])
            if self.count_rows(cells) > 1:
                example += f" (one of {self.count_rows(cells):,} such cells)"
            self.notes.append(f"Column {self.name!r}: {sentence.format(example)}")
