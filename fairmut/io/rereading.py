"""Reads a second file by the schema of the first, or the first again as it is written."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fairmut.data.cells import fold, text_or_number
from fairmut.data.dataset import Dataset
from fairmut.data.schema import Schema
from fairmut.errors import InputError
from fairmut.io import cards, reader, totals
from fairmut.io.narrowing import Narrowing
from fairmut.io.options import Reading


def cells_as_written(file: str | os.PathLike[str], data: Dataset) -> pd.DataFrame:
    """The cells behind `data.frame`, under its column names and index labels, in its order.

    `data` is what `read` made of `file`. The cells of delimited text are text, with their spaces,
    and "" if blank. Those of other formats are the numbers and texts that the format stores.
    """
    if cards.is_card(file):
        file = cards.load(Path(file).expanduser())["file"]
    reading = _same_settings(data, {})
    table = reader.table_of(file, reading)
    cells = table.set_axis(reading.row_index[table.index]).loc[data.frame.index, data.frame.columns]
    return pd.DataFrame(np.frompyfunc(text_or_number, 1, 1)(cells.astype(object)))


def read_like(file: str | os.PathLike[str], data: Dataset) -> Dataset:
    """Read a test file with the roles, the filters and the schema of `data`."""
    try:
        return _read_like(file, data)
    except InputError as error:
        raise InputError(f"In the test set: {error}") from error


def _read_like(file: str | os.PathLike[str], data: Dataset) -> Dataset:
    card: dict[str, Any] = {}
    if cards.is_card(file):
        card = cards.load(Path(file).expanduser())
        file = card["file"]
    schema = Schema.of(data)

    def cells(reading: Reading) -> pd.DataFrame:
        reading.labelled = {fold(name) for name, own in schema.items() if not own.holds_numbers}
        table = reader.table_of(file, reading)
        if not data._has_header and table.shape[1] != len(schema):
            raise InputError(
                f"It has {table.shape[1]} columns, and the training file {len(schema)}. Without a "
                "header, columns are matched by their place, so give both files the same ones."
            )
        return schema.columns_of(totals.without(table, reading))

    # Where the table lies is the file's own affair: try the training file's way, then detect it.
    reading = _same_settings(data, card)
    try:
        table = cells(reading)
    except InputError:
        reading = replace(_same_settings(data, card), separator=None, skip_rows=0, sheet=None)
        table = cells(reading)

    narrowing = Narrowing.of(data)
    is_kept, is_open = narrowing.placed(table, reading.notes, is_first=False)
    frame = schema.read(table[is_kept], is_file=True)
    return reader.dataset_of(frame, is_open[is_kept], narrowing, data._roles, file, reading)


def _same_settings(data: Dataset, card: dict[str, Any]) -> Reading:
    """A new reading with the settings that the user gave for `data`, unless a card has others."""
    return Reading.of(data.origin | card | {"target": data.target, "protected": data.protected})
