"""Keeps scores: a CSV file with one row per trained model, and a JSON file on their provenance."""

import csv
import functools
import io
import json
import os
import platform
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock

from fairmut.engine.jobs import Row, digest
from fairmut.errors import InputError
from fairmut.io.writing import as_plain_text

FORMAT = 1
LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "river")


class Store:
    """The rows in one CSV file, each under the id of its protocol.

    A row is one line, appended under a lock. So a crash can tear the last line only, which readers
    skip and the next writer removes, and two processes never store one id twice.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._notes = path.with_suffix(".json")

    def read(self) -> pd.DataFrame:
        """Every whole row, indexed by id."""
        content = self._whole_lines()
        known = self.provenance()
        if not content:
            return pd.DataFrame(index=pd.Index([], name="id"))
        try:
            table = pd.read_csv(
                io.BytesIO(content),
                dtype={"id": str, "provenance": str},
                index_col="id",
                keep_default_na=False,
                na_values=[""],
            )
            strays = ~table["provenance"].isin(known)
        except (ValueError, KeyError) as error:
            raise self._damaged(self.path, str(error).strip()) from error
        if strays.any():
            line = strays.argmax() + 2
            raise self._damaged(self.path, f"line {line} has no provenance in {self._notes.name}")
        return table[~table.index.duplicated()]  # a merge of two branches can repeat a line

    def provenance(self) -> dict[str, Any]:
        """For each value of the column `provenance`, the data's checksum and library versions."""
        if not self._notes.exists():
            return {}
        try:
            notes = json.loads(self._notes.read_text(encoding="utf-8"))
            if notes["format"] == FORMAT:
                return dict(notes["provenance"])
        except (ValueError, KeyError, TypeError) as error:
            raise self._damaged(self._notes, repr(error)) from error
        raise InputError(
            f"{self.path} is in format {notes['format']}, and this fairmut reads format {FORMAT}. "
            "Upgrade fairmut, or use another folder."
        )

    def add(self, id_: str, row: Row, *, checksum: str) -> None:
        """Save a row made here and now from data with this checksum, unless its id is stored."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self.path}.lock"):
            content = self._whole_lines()
            if f"\n{id_},".encode() in content:
                return
            row = {"id": id_, **row, "provenance": self._note(checksum)}
            old = next(csv.reader([io.BytesIO(content).readline().decode("utf-8-sig")]))
            header = list(dict.fromkeys([*old, *row]))
            if header != old or len(content) < self.path.stat().st_size:  # or its last line is torn
                replace(self.path, _widened(content, header))
            with self.path.open("ab") as file:
                file.write(_lines([[cell(row.get(name)) for name in header]]))

    def _whole_lines(self) -> bytes:
        content = self.path.read_bytes() if self.path.exists() else b""
        return content[: content.rfind(b"\n") + 1]

    def _note(self, checksum: str) -> str:
        entry = {"data": checksum, "versions": versions()}
        name, known = "p" + digest(entry)[:7], self.provenance()
        if name not in known:
            notes = {"format": FORMAT, "provenance": {**known, name: entry}}
            replace(self._notes, (json.dumps(notes, indent=2) + "\n").encode())
        return name

    @staticmethod
    def _damaged(path: Path, cause: str) -> InputError:
        return InputError(f"{path} is damaged ({cause}). Restore it, or use another folder.")


@functools.cache
def versions() -> dict[str, str]:
    """The versions of everything that can change a score."""
    found = {name: metadata.version(name) for name in LIBRARIES}
    return {"python": platform.python_version(), **found}


def cell(value: object) -> str:
    """A value as one line of CSV text that no spreadsheet takes for a formula, with 12 digits."""
    if isinstance(value, str):
        return str(as_plain_text(" ".join(value.splitlines())))
    if pd.isna(value):
        return ""
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def as_records(table: pd.DataFrame) -> list[Row]:
    """As JSON would hold it, with None for what is undefined."""
    return list(json.loads(table.to_json(orient="records", double_precision=15)))


def replace(path: Path, content: bytes) -> None:
    """Write a file so that a crash leaves either the old or the new one."""
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _widened(content: bytes, header: list[str]) -> bytes:
    rows = list(csv.reader(io.StringIO(content.decode())))[1:]
    return _lines([header, *(row + [""] * (len(header) - len(row)) for row in rows)])


def _lines(rows: list[list[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
