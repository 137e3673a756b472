"""Reads the true labels that the user gives back, as a file, a DataFrame or a Series."""

import os
from typing import Any

import pandas as pd

from fairmut.auditing.recheck.population import CHECK, ROW, SET, TRUE_LABEL, Population
from fairmut.data.cells import fold, text_of
from fairmut.data.dataset import is_numeric
from fairmut.data.schema import field_of
from fairmut.data.selection import parts
from fairmut.errors import InputError, listing
from fairmut.io import formats, reader
from fairmut.io.options import Reading


def read(population: Population, rechecked: Any) -> tuple[pd.Series, pd.Series]:
    """The labels as they were written, and those that are filled in as the data spells them.

    Both are under the positions of their rows.
    """
    data = population.data
    reading = Reading([ROW, TRUE_LABEL])
    is_file = isinstance(rechecked, str | os.PathLike)
    if is_file:
        rechecked = formats.table(reader.existing(rechecked), reading)
    if isinstance(rechecked, pd.DataFrame):
        written = _by_number(population, rechecked.rename(columns=fold))
    elif isinstance(rechecked, pd.Series):
        written = rechecked.set_axis(_positions(population.index, rechecked.index))
    else:
        raise InputError(
            "rechecked is a Series of true labels under the index of recheck(rows=...), or the "
            f"filled-in file, not a {type(rechecked).__name__}."
        )

    # We put a ' before text that a spreadsheet would run as a formula.
    written = written.astype(object).replace(r"^'(?=[-+=@])", "", regex=True)
    try:
        labels = (
            field_of(data, data.target).read(written.rename(TRUE_LABEL), is_file=is_file).dropna()
        )
    except InputError as error:
        raise InputError(f"Among the rechecked labels: {error}") from error
    if labels.empty:
        raise InputError(f"No rechecked row has a label. Fill in the column {TRUE_LABEL!r}.")
    target = data.frame[data.target]
    takes_any_number = any(isinstance(part, pd.Interval) for part in parts(data.favourable))
    if len(strays := labels[~labels.isin(target)]) and not (
        takes_any_number and is_numeric(target)
    ):
        raise InputError(
            f"The rechecked label(s) {listing(strays.unique(), 5)} are not among those of "
            f"{data.target!r}: {listing(target.unique())}. Write one of these, or leave a blank."
        )
    return written, labels.astype(object)


def _by_number(population: Population, table: pd.DataFrame) -> pd.Series:
    """The column of true labels, under the positions of the rows that the table names."""
    table = table.loc[:, ~table.columns.duplicated()]
    keys = list(population.numbers)
    if lacking := [name for name in (*keys, TRUE_LABEL) if name not in table]:
        raise InputError(
            f"The rechecked sample lacks the column(s) {listing(lacking)}. Fill in the file that "
            "--recheck wrote for this audit, and keep its headings."
        )
    if SET in table and SET not in keys:
        raise InputError("The rechecked sample was drawn with a test set. Give that --test too.")
    positions = _positions(_as_texts(population.numbers), _as_texts(table[keys]))
    if CHECK in table:
        # After the row's own code comes the size of the sample, unless the file is old.
        written = table[CHECK].map(text_of).str.lower().str.partition("-")
        sizes = [int(size) for size in written[2] if size.isdigit()]
        if max(sizes, default=0) > len(table):
            raise InputError(
                f"The sample was drawn with {max(sizes):,} rows, and {len(table):,} came back. "
                "Give back every drawn row, and leave a label blank where you don't know it."
            )
        differs = written[0] != population.checks(positions)
        if differs.any():
            raise InputError(
                f"In {differs.sum():,} of the {len(table):,} rechecked rows, the column {CHECK!r} "
                "doesn't fit the row's number. Either the table has changed since the sample was "
                "drawn, or only some columns of the sample were sorted."
            )
    return table[TRUE_LABEL].set_axis(positions)


def _positions(known: pd.Index, given: pd.Index) -> Any:
    given = given.to_flat_index()
    positions = known.to_flat_index().get_indexer(given)
    if (positions < 0).any():
        raise InputError(
            f"The rechecked row(s) {listing(given[positions < 0], 5)} are not among the audit's "
            "rows. Give back the sample as it was drawn, for the same table."
        )
    if given.has_duplicates:
        raise InputError(
            f"The row(s) {listing(given[given.duplicated()], 5)} are rechecked twice. Keep one "
            "label for each."
        )
    return positions


def _as_texts(keys: pd.DataFrame) -> pd.Index:
    columns = (map(text_of, column.tolist()) for _, column in keys.items())
    return pd.Index([" ".join(row).removesuffix(".0") for row in zip(*columns, strict=True)])
