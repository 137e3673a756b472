"""What a table's columns hold, and how it wrote them.

A table is read once, and every other cell then goes through its schema: those of a test set or a
recheck, the values in flags and cards, and the rows that a saved model gets. Such a model holds a
schema, so these classes must stay importable from here.
"""

import math
import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd

from fairmut.data import numbers, times
from fairmut.data.cells import NO_NUMBER, USUAL_BLANKS, Cells, fold, shown_mark, text_or_number
from fairmut.data.dataset import Dataset, is_numeric, numbers_again
from fairmut.data.selection import Mask, Selection, as_text, matches, parts
from fairmut.errors import InputError, listing, refuse_columns, require_choice

TRUTHS = {"true": True, "false": False}


@dataclass(frozen=True)
class Notation:
    """How a file wrote one column. The default is for a column of a DataFrame."""

    blanks: frozenset[str] = frozenset()
    """The folded texts that mean no value."""
    decimal: str | None = None
    """The decimal mark, if the column, the file or the user has settled it."""
    likely_decimal: str | None = "."
    units: frozenset[str] = frozenset({""})
    """Such as `%`, `$` or `month`. The empty text stands for a bare number."""
    groups_by_points: bool = False
    bounds: tuple[tuple[str, float], ...] = ()
    """Each cell such as `<600`, with the number that it was read as."""
    has_merged_cells: bool = False


@dataclass(frozen=True, eq=False)
class Field:
    """One column of a schema."""

    seen: pd.Series
    """It has the column's name and dtype and, unless that is of numbers or times, each value."""
    has_blanks: bool
    notation: Notation = field(default_factory=Notation)

    @classmethod
    def of(cls, column: pd.Series, notation: Notation | None = None) -> Self:
        is_measured = is_numeric(column) or column.dtype.kind == "M"
        seen = column[:0].copy() if is_measured else column.drop_duplicates()
        return cls(seen.reset_index(drop=True), column.hasnans, notation or Notation())

    @property
    def holds_numbers(self) -> bool:
        """Quantities, or codes."""
        return is_numeric(numbers_again(self.seen).infer_objects())

    @cached_property
    def values(self) -> list[Any]:
        """Those that the column has, or may have by its dtype."""
        if isinstance(self.seen.dtype, pd.CategoricalDtype):
            return list(self.seen.cat.categories.tolist())
        return [False, True] if self.seen.dtype.kind == "b" else self.seen.dropna().tolist()

    @cached_property
    def truths(self) -> dict[Any, bool]:
        """If its values are those of a boolean, what each means."""
        found = {value: TRUTHS.get(fold(value)) for value in self.values[:3]}
        return {} if None in found.values() else found  # type: ignore[return-value]

    # Cells of another table

    def read(self, column: pd.Series, *, is_file: bool = False, shown: str | None = None) -> Any:
        """Those cells as this column would hold them.

        A file must write its numbers in this column's unit. `shown` is its own decimal mark.
        """
        is_typed_alike = self.seen.dtype.kind in "Mm" and column.dtype == self.seen.dtype
        if is_typed_alike or (is_numeric(self.seen) and is_numeric(column) and not is_file):
            codes = pd.to_numeric(
                pd.Series(list(self.notation.blanks), dtype=object), errors="coerce"
            )
            is_code = column.isin(codes.dropna())
            return self._cast(column.mask(is_code) if is_code.any() else column)

        cells = Cells(column)
        values, is_filled = self.interpret(cells, is_file=is_file, shown=shown)
        if is_numeric(self.seen):
            self._require_numbers(cells, is_filled, is_file=is_file)
            values = values.astype(float)
        found = pd.Series(values[cells.codes], column.index, values.dtype, self.seen.name)
        if self.seen.dtype == object:
            # An encoder may tell None from NaN. If training had both, each stays as it is.
            markers = self.seen[self.seen.isna()].tolist()
            is_blank = found.isna().to_numpy()
            given = column.astype(object).where(column.isna(), np.nan).to_numpy()
            found[is_blank] = markers * is_blank.sum() if len(markers) == 1 else given[is_blank]
        return self._cast(found)

    def interpret(self, cells: Cells, *, is_file: bool, shown: str | None) -> tuple[Any, Mask]:
        """The value of each distinct cell, and which have one. What means nothing here is text."""
        is_filled = self.filled(cells, is_file=is_file)
        values = np.where(is_filled, cells.texts, np.nan)
        is_number = np.zeros(len(values), dtype=bool)
        if self.holds_numbers:
            is_number = is_filled & ~cells.strays(is_filled)
            values[is_number] = cells.values[self._mark(cells, is_number, shown)][is_number]
        for code in np.flatnonzero(is_filled & ~(is_number & is_numeric(self.seen))):
            values[code] = self._known_as(cells.raw[code], otherwise=values[code])
        return values, is_filled

    def filled(self, cells: Cells, *, is_file: bool) -> Mask:
        blanks = {"", *self.notation.blanks}
        if is_numeric(self.seen):
            blanks |= USUAL_BLANKS | NO_NUMBER
        elif is_file:
            blanks |= USUAL_BLANKS
        is_blank = cells.among(blanks, self.notation.decimal)
        is_blank[is_blank] = [fold(cell) not in self._spellings for cell in cells.raw[is_blank]]
        is_blank |= pd.isna(cells.raw)
        return ~is_blank

    def _mark(self, cells: Cells, is_number: Mask, shown: str | None) -> str:
        own = self.notation.decimal
        is_unclear = is_number & cells.depends_on_mark
        if own and shown and own != shown and is_unclear.any() and len(cells.marks(is_number)) > 1:
            raise InputError(
                f"{cells.locate(is_unclear)} can be read in two ways: the training file's decimal "
                f"mark is {own!r}, and the other columns here have {shown!r}. Write the numbers in "
                "the same way in both."
            )
        return cells.decimal_mark(is_number, own or shown, self.notation.likely_decimal)

    def _require_numbers(self, cells: Cells, is_filled: Mask, *, is_file: bool) -> None:
        strays = cells.strays(is_filled) & ~cells.among(TRUTHS)
        if strays.any():
            raise InputError(
                f"{cells.locate(strays)} is not a number, as the training rows' are. Mend it, or "
                "name it with --missing if it means 'no value'."
            )
        units = self.notation.units | (set() if is_file else {""})
        other_unit = is_filled & cells.has_a_size & ~np.isin(cells.units, list(units))
        if is_file:  # no range has been checked against a new bound
            is_known = np.isin(cells.folded, [text for text, _ in self.notation.bounds])
            other_unit |= is_filled & (cells.guesses == "bound") & ~is_known
        if other_unit.any():
            named = self.notation.units - {""}
            theirs = f"numbers in {listing(sorted(named))}" if named else "bare numbers"
            raise InputError(
                f"{cells.locate(other_unit)} is in another unit or notation than the training "
                f"rows, which have {theirs} there. Write it in the same way."
            )

    @cached_property
    def _spellings(self) -> dict[Any, Any]:
        """The column's values, each under its very cell and under its folded text."""
        exact = {text_or_number(value): value for value in self.values}
        found = {_key(cell): value for cell, value in exact.items()}
        if is_numeric(self.seen):
            return {text: int(truth) for text, truth in TRUTHS.items()}
        return {str(int(truth)): value for value, truth in self.truths.items()} | found | exact

    @cached_property
    def _by_number(self) -> pd.Series:
        """The text values, under the numbers that pandas makes of them."""
        texts = pd.Series([value for value in self.values if isinstance(value, str)], dtype=object)
        return texts.set_axis(pd.to_numeric(texts, errors="coerce").astype(float))

    def _known_as(self, cell: Any, *, otherwise: Any) -> Any:
        """One table may hold as a number what the other holds as text, or spell it in capitals."""
        if not isinstance(cell, str) and float(cell) in self._by_number.index:
            alike = self._by_number.loc[[float(cell)]].tolist()
            if len(alike) > 1:
                raise InputError(
                    f"The number {cell!r} in column {self.seen.name!r} could be any of "
                    f"{listing(alike, 3)}. Read that column as text, with dtype=str."
                )
            return alike[0]
        if self.seen.dtype.kind == "M":
            return times.in_iso(cell, self.seen.name)
        return self._spellings.get(cell, self._spellings.get(_key(cell), otherwise))

    def _cast(self, values: pd.Series) -> pd.Series:
        """With the column's dtype, unless that can't hold them."""
        dtype = self.seen.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            new = pd.Index(values.dropna().unique().tolist()).difference(
                dtype.categories, sort=False
            )
            dtype = self.seen.cat.add_categories(new).dtype if len(new) else dtype
        if dtype.kind == "M":
            values = pd.to_datetime(values, utc=True).dt.tz_convert(getattr(dtype, "tz", None))
        with suppress(TypeError, ValueError, OverflowError), np.errstate(invalid="ignore"):
            cast = values.astype(dtype)
            is_same = (cast.isna() == values.isna()) & ((cast == values).fillna(True) | cast.isna())
            if dtype.kind == "f" or is_same.all():
                return cast
        return values

    # Values in flags and cards

    def selection(self, typed: Selection, names: Mapping[Any, str] | None = None) -> Selection:
        """The values and ranges that the user means. A code may be given by its name."""
        by_name = {fold(name): code for code, name in (names or {}).items()}

        def meant(part: Any) -> Any:
            if isinstance(part, pd.Interval):
                return part
            cell = text_or_number(part)
            known = self._spellings.get(
                cell, self._spellings.get(_key(cell), by_name.get(fold(cell)))
            )
            if known is not None:
                return known
            if ".." in str(cell):
                return self._range(cell)
            return self.number(cell) if self.holds_numbers and re.search(r"\d", str(cell)) else part

        found = [meant(part) for part in parts(typed)]
        self.require_uncut(part for part in found if isinstance(part, pd.Interval))
        return found[0] if len(found) == 1 else found

    def require_uncut(self, ranges: Iterable[pd.Interval]) -> None:
        """A bound's rows must lie all inside a range or all outside, as the number does."""
        for own, (text, value) in product(ranges, self.notation.bounds):
            reach = numbers.reach(text, value)
            is_inside = own.left <= reach.left and reach.right <= own.right
            is_misplaced = not is_inside if value in own else reach.overlaps(own)
            if is_misplaced:
                raise InputError(
                    f"In {self.seen.name!r}, {text!r} is read as {value:g}, which may put its rows "
                    f"on the wrong side of {as_text(own)}. Give those cells a number, or move the "
                    "range's end."
                )

    def number(self, typed: Any) -> float:
        """What the same text would be as a cell of this column, if that can't be mistaken."""
        cells = Cells(pd.Series([typed], pd.Index([None]), object, self.seen.name))
        where = cells.locate(cells.is_text)
        if not cells.is_number[0] or cells.guesses[0] == "bound":
            raise InputError(
                f"{where} is no plain number. Write a number, or a range such as 5.. ."
            )
        self._require_numbers(cells, cells.is_number, is_file=False)
        value = float(cells.values[self._mark(cells, cells.is_number, None)][0])
        if "%" in self.notation.units and not cells.units[0] and 0 < abs(value) <= 1:
            raise InputError(
                f"{where} may mean {value:g}% or {100 * value:g}%. Write one of those."
            )
        return int(value) if value.is_integer() else value

    def _range(self, text: str) -> pd.Interval:
        low, _, high = (end.strip() for end in text.partition(".."))
        if not (self.holds_numbers and (low or high)):
            raise InputError(
                f"The range {text} needs a column of numbers, and {self.seen.name!r} holds "
                f"{listing(self.values, 5) or 'dates'}. Only --where takes a range of dates."
            )
        ends = self.number(low) if low else -math.inf, self.number(high) if high else math.inf
        if ends[0] > ends[1]:
            raise InputError(f"The range {text} runs backwards. Write {high}..{low}.")
        return pd.Interval(*ends, closed="both")


class Schema(dict[Hashable, Field]):
    @classmethod
    def of(cls, data: Dataset, names: Iterable[Hashable] | None = None) -> Self:
        """Of these columns, or of all."""
        names = data.frame if names is None else names
        return cls({name: field_of(data, name) for name in names})

    def columns_of(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table's cells for these columns, however it spells their names."""
        by_key = {fold(name): name for name in table.columns if name not in self}
        found = {name: name if name in table else by_key.get(fold(name)) for name in self}
        if lacking := [name for name, own in found.items() if own is None]:
            raise InputError(
                f"The rows lack the column(s) {listing(lacking)}. They have {listing(table, 50)}."
            )
        return table[list(found.values())].set_axis(list(self), axis="columns")

    def read(self, table: pd.DataFrame, *, is_file: bool = False) -> pd.DataFrame:
        """Another table, with these columns and as they would hold its cells."""
        table = self.columns_of(table)
        written = {
            own: Cells(table[name])
            for name, own in self.items()
            if is_numeric(own.seen) and not is_numeric(table[name])
        }
        shown = shown_mark([(c, own.filled(c, is_file=is_file)) for own, c in written.items()])
        return by_column(
            table, lambda name: self[name].read(table[name], is_file=is_file, shown=shown)
        )


def field_of(data: Dataset, name: Hashable) -> Field:
    return Field.of(data.frame[name], data._notations.get(name))


def meant(data: Dataset, name: Hashable, typed: Selection) -> Selection:
    """The values of one of the data's columns that the user means."""
    return field_of(data, name).selection(typed, data.names.get(name))


def column_named(what: str, typed: object, names: Iterable[Any]) -> Any:
    """The column that the user means, in any letter case."""
    names = list(names)
    alike = [other for other in names if fold(other) == fold(typed)]
    if str(typed) not in names and len(alike) == 1:
        return alike[0]
    require_choice(what, str(typed), names)
    return str(typed)


def with_truth_values(data: Dataset, names: Iterable[Hashable]) -> Dataset:
    """A file's True and False are text to `read`, and booleans to pandas and to a program."""
    data = data.with_frame(data.frame.copy(deep=False))
    for name in (name for name in names if name in data._notations):
        column = data.frame[name]
        if column.dtype == "category" and (truths := field_of(data, name).truths):
            data.frame[name] = column.map(truths).astype(object if column.hasnans else bool)
    for role in ("favourable", "privileged", "unprivileged"):
        name, values = data.target if role == "favourable" else data.protected, getattr(data, role)
        if values is not None and not matches(data.frame[name], values).any():
            setattr(data, role, meant(data, name, values))
    return data


def by_column(table: pd.DataFrame, values_of: Callable[[Any], Any]) -> pd.DataFrame:
    """A table of each column's values, or one refusal that names every bad column."""
    found = {}
    problems = []
    for name in table:
        try:
            found[name] = values_of(name)
        except InputError as error:
            problems.append(str(error))
    refuse_columns(problems)
    return pd.DataFrame(found, table.index)


def _key(cell: Any) -> str:
    """A day is the same with and without its midnight."""
    return fold(cell).removesuffix(" 00:00:00" if isinstance(cell, str) else ".0")
