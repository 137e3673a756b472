"""Weka's ARFF. SciPy's reader refuses text attributes and stray spaces, which real files have."""

import re
from dataclasses import dataclass
from typing import Any

import pandas as pd

from fairmut.errors import InputError, refuse_columns
from fairmut.io.options import Reading

QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
BEFORE_A_COMMENT = re.compile(rf"(?:{QUOTED}|[^%])*")
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
BETWEEN_COMMAS = re.compile(rf"\s*({QUOTED}|[^,]*?)\s*,")
BETWEEN_SPACES = re.compile(rf"{QUOTED}|[^\s,]+")
SPARSE_ENTRY = re.compile(rf"(\d+)\s+({QUOTED}|[^,]+)")
WEIGHT = re.compile(r",?\s*\{\s*[\d.eE+-]+\s*\}$")
ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


@dataclass(frozen=True)
class _Attribute:
    name: str
    declared: str
    """Its type, as the header gives it."""

    @property
    def is_numeric(self) -> bool:
        return self.declared.lower().startswith(("numeric", "real", "integer"))

    @property
    def is_nominal(self) -> bool:
        return self.declared.startswith("{")

    @property
    def omitted(self) -> str:
        """What a sparse row means by leaving it out: 0, or the first nominal value."""
        if self.is_nominal:
            return str(BETWEEN_SPACES.findall(self.declared.strip("{}"))[0])
        return "0" if self.is_numeric else "?"

    def value(self, cell: str, line: int) -> Any:
        if cell in ("?", ""):
            return None
        if not self.is_numeric:
            return _unquote(cell)
        text = _unquote(cell)
        try:
            return int(text) if text.lstrip("+-").isdigit() else float(text)
        except ValueError:
            raise InputError(
                f"{cell!r} in line {line} is no number, but the attribute {self.name!r} is "
                f"{self.declared}. Mend it, or write ? if it means 'no value'."
            ) from None


def table(text: str, reading: Reading) -> pd.DataFrame:
    attributes: list[_Attribute] = []
    rows: dict[int, list[Any]] = {}
    problems: dict[str, str] = {}
    in_data = weighted = False
    for number, line in enumerate(text.split("\n"), start=1):
        line = (BEFORE_A_COMMENT.findall(line)[0] if "%" in line else line).strip()
        if not line:
            continue
        if in_data:
            if line.endswith("}") and WEIGHT.search(line):
                weighted = True
                line = WEIGHT.sub("", line)
            pairs = zip(attributes, _cells(line, number, attributes), strict=True)
            rows[number] = []
            for attribute, cell in pairs:
                try:
                    rows[number].append(attribute.value(cell, number))
                except InputError as error:
                    problems.setdefault(attribute.name, str(error))
        elif found := ATTRIBUTE.match(line):
            attributes.append(_Attribute(_unquote(found[1]), found[2]))
            if found[2].lower().startswith("relational"):
                raise InputError(f"The attribute {found[1]} holds tables. Save one flat table.")
        else:
            in_data = line.lower().startswith("@data")
    refuse_columns(list(problems.values()))
    if not rows:
        raise InputError("The ARFF file has no rows after @data.")
    if weighted:
        reading.notes.append("The rows' weights are ignored: each row counts once.")
    reading.categorical += [attribute.name for attribute in attributes if attribute.is_nominal]
    reading.typed_text = True
    names = [attribute.name for attribute in attributes]
    return pd.DataFrame(rows.values(), list(rows), names, dtype=object)


def _cells(line: str, number: int, attributes: list[_Attribute]) -> list[str]:
    if line.startswith("{"):
        given = {int(place): cell.strip() for place, cell in SPARSE_ENTRY.findall(line[1:-1])}
        if max(given, default=0) >= len(attributes):
            raise InputError(f"Line {number} names the attribute {max(given)}, which is none.")
        return [given.get(place, attribute.omitted) for place, attribute in enumerate(attributes)]
    # Weka parts values by commas or spaces. Real files also have spaces in unquoted values.
    by_commas = BETWEEN_COMMAS.findall(line + ",")
    if len(by_commas) == len(attributes):
        return by_commas
    for cells in (BETWEEN_COMMAS.findall(line), BETWEEN_SPACES.findall(line)):
        if len(cells) == len(attributes) and (line.endswith(",") or cells != by_commas[:-1]):
            return cells
    raise InputError(
        f"Line {number} has {len(by_commas)} values for {len(attributes)} attributes. "
        "Mend the line, and quote any text that holds a comma."
    )


def _unquote(cell: str) -> str:
    if cell[0] not in "'\"" or not re.fullmatch(QUOTED, cell):
        return cell
    return re.sub(r"\\(.)", lambda found: ESCAPES.get(found[1], found[1]), cell[1:-1])
