"""Parquet, Stata and JSON, which tell text from numbers themselves."""

import io
import json
import re
from contextlib import suppress
from typing import Any

import pandas as pd

from fairmut.data.cells import fold
from fairmut.data.selection import in_full
from fairmut.errors import InputError, listing
from fairmut.io.options import MOST_ROWS, Reading, require_at_most

ONE_RECORD_PER_LINE = re.compile(r"\s*\{.*\}[ \t]*\n\s*\{")
TRAILING_COMMA = r",(?=\s*[}\]])"
UNNAMED_INDEX = re.compile(r"index|level_\d+")


def from_parquet(content: bytes, reading: Reading) -> pd.DataFrame:
    from pyarrow import parquet

    file = parquet.ParquetFile(io.BytesIO(content))
    require_at_most(file.metadata.num_rows, MOST_ROWS, "rows")
    # Beside a blank, whole numbers would become floats, and long ones would lose digits.
    return _table(file.read().to_pandas(integer_object_nulls=True), reading)


def is_stata(content: bytes) -> bool:
    with suppress(Exception), pd.read_stata(io.BytesIO(content), iterator=True) as file:
        return bool(file.variable_labels())
    return False


def from_stata(content: bytes, reading: Reading) -> pd.DataFrame:
    """A column's numbers give way to their labels only if each number in it has one."""
    with pd.read_stata(io.BytesIO(content), convert_categoricals=False, iterator=True) as file:
        frame = file.read()
        label_sets = file.value_labels()
        set_names = file._lbllist  # pandas has no public way to tell which set a column uses
    for name, set_name in zip(frame.columns, set_names, strict=True):
        labels = label_sets.get(set_name, {})
        codes = frame[name].dropna().unique()
        labelled = sorted(code for code in codes if code in labels)
        if not labelled:
            continue
        if reading.labelled is None:
            by_label = len(labelled) == len(codes)
        else:
            by_label = fold(name) in reading.labelled
        if by_label:
            texts = {code: labels.get(code, in_full(code)) for code in codes}
            frame[name] = frame[name].map(texts).astype("category")
        elif reading.labelled is None:
            reading.notes.append(
                f"Column {name!r} stays numbers, since only {listing(labelled, 3)} of them have a "
                f"label: {listing([labels[code] for code in labelled], 3)}. "
                "If such a number means 'no value', name it with --missing."
            )
    return _table(frame, reading)


def from_json(text: str, reading: Reading) -> pd.DataFrame:
    """Records, one record per line, or one of the layouts that pandas writes.

    `pandas.read_json` would round long whole numbers.
    """
    document: Any
    if ONE_RECORD_PER_LINE.match(text):
        lines = enumerate(text.split("\n"), start=1)
        document = [_parse_json(line, number) for number, line in lines if line.strip()]
    else:
        document = _parse_json(text, first_line=1)

    keys: set[str] = set(document) if isinstance(document, dict) else set()
    if {"columns", "data"} <= keys <= {"columns", "data", "index"}:  # the layout "split"
        frame = pd.DataFrame(document["data"], columns=document["columns"], dtype=object)
    elif keys == {"schema", "data"}:  # the layout "table"
        schema = document["schema"]
        index = filter(UNNAMED_INDEX.fullmatch, schema.get("primaryKey", []))
        frame = pd.DataFrame(document["data"], dtype=object).drop(columns=list(index))
        reading.categorical += [
            field["name"] for field in schema["fields"] if "enum" in field.get("constraints", {})
        ]
    else:
        frame = pd.DataFrame(document, dtype=object)
    return _table(frame, reading)


def _parse_json(text: str, first_line: int) -> Any:
    if re.search(TRAILING_COMMA, text):  # as people leave them who edit a file
        text = re.sub(rf'("(?:\\.|[^"\\])*+")|{TRAILING_COMMA}', r"\1", text)
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        rest = text[error.pos :].partition("\n")[0][:30]
        raise InputError(
            f"Line {first_line + error.lineno - 1} is not valid JSON at {rest!r}: {error.msg}. "
            "Mend the line. JSON allows no comments or Markdown fences."
        ) from error


def _table(frame: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """A named index becomes columns, unless they are there already."""
    levels = [name for name in frame.index.names if name and name not in frame.columns]
    frame = (frame.reset_index(levels) if levels else frame).rename(columns=str)
    reading.categorical += list(frame.select_dtypes("category"))
    reading.typed_text = True
    return frame.set_axis(range(1, len(frame) + 1))
