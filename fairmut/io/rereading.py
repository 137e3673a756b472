"""Reads again what `read` has read: a test file in the same way, or the same file as written."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fairmut import datasets
from fairmut.data.dataset import Dataset, incomplete_among, is_numeric
from fairmut.errors import InputError, listing
from fairmut.io import cards, columns, formats, reader
from fairmut.io.cells import text_of
from fairmut.io.options import Notation, Reading, fold
from fairmut.io.plain import PlainColumn

ROLES = ("target", "protected", *reader.SELECTIONS)


def cells_as_written(file: str | os.PathLike[str], data: Dataset) -> pd.DataFrame:
    """The cells behind `data.frame`, under its column names and index labels, in its order.

    `data` is what `read` made of `file`. The cells of delimited text are text, with their spaces,
    and "" if blank. Those of other formats are the values that the format stores.
    """
    if cards.is_card(file):
        file = cards.load(Path(file).expanduser())["file"]
    reading = replace(_same_settings(data), keep_spaces=True)
    table = _table(file, reading)
    if not reader.names_a_benchmark(file):
        table = reader.by_row(table, table, reading)
    return table.loc[data.frame.index, data.frame.columns]


def read_like(file: str | os.PathLike[str], data: Dataset) -> Dataset:
    """Read a test file with the roles of `data`, and with each decision that `read` made for it.

    The result has the columns of `data`, in its order and spelling. A column whose numbers are in
    another unit is refused. Every error starts with "In the test set".
    """
    try:
        return _read_like(file, data)
    except InputError as error:
        raise InputError(f"In the test set: {error}") from error


def labels_like(cells: pd.Series, data: Dataset, reading: Reading) -> pd.Series:
    """Cells of another file, which was read with `reading`, as values of the data's target."""
    training: Reading = getattr(data.origin, "reading", None) or Reading([])
    own = replace(_same_settings(data), typed_text=reading.typed_text)
    target = data.with_frame(data.frame[[data.target]])
    table = cells.to_frame(str(data.target))
    return _typed_like(table, own, data=target, training=training).iloc[:, 0]


def _read_like(file: str | os.PathLike[str], data: Dataset) -> Dataset:
    card: dict[str, Any] = {}
    if cards.is_card(file):
        card = cards.load(Path(file).expanduser())
        file = card["file"]
    training: Reading = getattr(data.origin, "reading", None) or Reading([])

    # Where the table lies is the file's own affair: try the training file's way, then detect it.
    reading = _same_settings(data, card)
    try:
        table = _with_columns_of(data, file, reading, training)
    except InputError:
        detecting = replace(_same_settings(data, card), separator=None, skip_rows=0, sheet=None)
        if detecting.settings == reading.settings:
            raise
        reading = detecting
        table = _with_columns_of(data, file, reading, training)

    roles = {role: getattr(data, role) for role in ROLES}
    frame = reader.typed_rows(table, reading, partial(_typed_like, data=data, training=training))
    frame = frame.set_axis(data.frame.columns, axis="columns")
    unplaced = frame[:0]
    if narrowing := getattr(data.origin, "narrowing", None):
        frame, unplaced = narrowing.applied(frame, reading.notes)
    test = Dataset(frame, **roles)
    test._incomplete = test._incomplete.plus(incomplete_among(test, unplaced, is_sure=False))
    test.notes = tuple(reading.notes)
    test.origin = reader.origin_of(file, reading)
    return test


def _same_settings(data: Dataset, card: dict[str, Any] | None = None) -> Reading:
    """A new reading with the settings that the user gave for `data`, unless a card has others."""
    options = data.origin | (card or {}) | {"target": data.target, "protected": data.protected}
    return Reading.of(options)


def _table(file: str | os.PathLike[str], reading: Reading) -> pd.DataFrame:
    if reader.names_a_benchmark(file):
        reading.typed_text = True
        return datasets.load(str(file)).frame
    return formats.table(reader.existing(file), reading)


def _with_columns_of(
    data: Dataset, file: str | os.PathLike[str], reading: Reading, training: Reading
) -> pd.DataFrame:
    """The file's table, with its columns spelt as in `data`."""
    reading.labelled = {fold(str(n)) for n, column in data.frame.items() if _holds_text(column)}
    table = _table(file, reading)
    names = list(map(str, data.frame))
    if not training.has_header and table.shape[1] != len(names):
        raise InputError(
            f"It has {table.shape[1]} columns, and the training file {len(names)}. Without a "
            "header, columns are matched by their place, so give both files the same ones."
        )
    spelling = {fold(name): name for name in names if name not in table}
    respelt = {n: spelling.pop(fold(n), n) for n in table if n not in names}
    table = table.rename(columns=respelt)
    if lacking := [name for name in names if name not in table]:
        raise InputError(
            f"It lacks the column(s) {listing(lacking)}. Its columns are {listing(table, 50)}. "
            "Name them as in the training file."
        )
    return table


def _typed_like(
    table: pd.DataFrame, reading: Reading, *, data: Dataset, training: Reading
) -> pd.DataFrame:
    """The columns of `data`, each of the kind that it has there."""
    # A text such as NA is a value only if both formats type their text, or if training has it.
    reading = replace(reading, typed_text=reading.typed_text and training.typed_text)
    named = set(map(fold, reader.named_values(vars(data))))
    marks = {notation.decimal for notation in training.notations.values()} - {None}
    trained = {str(name): column for name, column in data.frame.items()}
    reading.categorical = [name for name, column in trained.items() if not is_numeric(column)]

    found: dict[str, PlainColumn | _TestColumn] = {}
    for name, column in trained.items():
        notation = training.notations.get(name, Notation())
        is_plain = "" in notation.units and marks <= {"."} and reading.decimal != ","
        plain = columns.as_plain(table[name], reading) if is_plain else None
        if plain is None or plain.needs_a_mark:
            found[name] = _TestColumn(table[name], reading, named, column, notation, marks)
        else:
            found[name] = plain
    shown = columns.shown_mark(found[name] for name in trained if not _holds_text(trained[name]))

    def values_of(name: str) -> Any:
        column = found[name]
        return column.typed() if isinstance(column, PlainColumn) else column.typed(shown)

    return columns.by_column(table[list(trained)], values_of)


def _holds_text(column: pd.Series) -> bool:
    """Whether a column holds neither quantities nor codes that are numbers."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return not is_numeric(column.cat.categories)
    return not is_numeric(column)


class _TestColumn(columns.Column):
    """A column whose kind, decimal mark and unit were settled by the training file."""

    def __init__(
        self,
        cells: pd.Series,
        reading: Reading,
        named: set[str],
        trained: pd.Series,
        notation: Notation,
        trained_marks: set[str | None],
    ) -> None:
        self.trained = trained
        self.notation = notation
        self.trained_marks = trained_marks
        values = [] if is_numeric(trained) else trained.dropna().unique().tolist()
        self.spellings = {fold(text_of(value)): value for value in values}
        super().__init__(cells, reading, named | set(self.spellings))

    def typed(self, shown_mark: str | None) -> Any:
        if self.categorical:
            values = super().typed(shown_mark)
            spelt = {v: self.spellings.get(fold(text_of(v)), v) for v in values.categories}
            return pd.Categorical(values.map(spelt, na_action="ignore"))
        if not self.filled.any():
            return np.full(len(self.codes), np.nan)
        return super().typed(shown_mark)

    def _holds_numbers(self) -> bool:
        if self.categorical:
            return bool(self.marks) and not _holds_text(self.trained)
        if not self.marks:
            raise InputError(
                f"{self.locate(self.strays)} is not a number, as the training file's are. Mend "
                "it, or name it with --missing if it means 'no value'."
            )
        other_unit = self.sized & ~np.isin(self.units, list(self.notation.units))
        if other_unit.any():
            units = self.notation.units - {""}
            theirs = f"numbers in {listing(sorted(units))}" if units else "bare numbers"
            raise InputError(
                f"{self.locate(other_unit)} is in another unit or notation than the training "
                f"file, which has {theirs} there. Write the column in the same way in both files."
            )
        return True

    def _decimal_mark(self, shown_mark: str | None) -> str:
        """The training file's mark decides on cells such as 1.234, which can be read both ways."""
        trained = self.notation.decimal or self.reading.decimal
        if trained is None and len(self.trained_marks) == 1:
            (trained,) = self.trained_marks
        if trained is None or len(self.marks) == 1 or not self.depends_on_mark.any():
            return super()._decimal_mark(shown_mark)
        if shown_mark not in {None, trained, *self.trained_marks}:
            raise InputError(
                f"{self.locate(self.depends_on_mark)} can be read in two ways: the training "
                f"file's decimal mark is {trained!r}, and this file's other columns have "
                f"{shown_mark!r}. Write the numbers in the same way in both files."
            )
        return trained
