"""A table of the book as CSV: the same rows and headings, with each number in a cell of its own."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

import pandas as pd

from fairmut.auditing.report.notation import ABSENT
from fairmut.io import writing

NUMBER = r"[+−-]?(?:0|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*)(?:\.\d+)?%?"
"""As the book prints one. A code with a leading zero is none."""
FIGURES = re.compile(
    rf"""(?:(?P<value>{NUMBER})|{ABSENT})
    (?:\s±\s(?P<spread>{NUMBER}))?
    (?:\sof\s(?P<total>{NUMBER}))?
    (?:\sone\ssplit:\s(?P<one_split>{NUMBER}))?
    (?:\s\((?P<low>{NUMBER})\sto\s(?P<high>{NUMBER})\))?
    (?:\s\((?P<other>{NUMBER})(?:\s±\s(?P<other_spread>{NUMBER}))?(?:\s✗)?\))?
    (?:\s✗)?""",
    re.VERBOSE,
)
"""A cell that holds numbers alone, such as "49.84 ± 2.00 (44.23 ± 0.94 ✗)"."""
HEADINGS = {
    "value": "{column}",
    "spread": "{column}: ±",
    "total": "{column}: out of",
    "one_split": "{column}: one split",
    "low": "{column}: from",
    "high": "{column}: to",
    "other": "{column}: {brackets}",
    "other_spread": "{column}: {brackets} ±",
    "missed": "{column}: not reproduced",
}
USERS_NAMES = "Column"
"""The heading above a data set's own column names, which may look like numbers."""


def as_csv(
    labels: pd.DataFrame, cells: pd.DataFrame, headings: Sequence[str], brackets: str
) -> bytes:
    """`headings` go over the labels, then the cells. `brackets` names what stands in brackets."""
    over_labels = headings[: labels.shape[1]]
    over_cells = headings[labels.shape[1] :]
    columns = [
        (heading, list(values))
        for heading, (_, values) in zip(over_labels, labels.items(), strict=True)
    ]
    for heading, (_, values) in zip(over_cells, cells.items(), strict=True):
        columns += _split(heading, values, brackets)
    table = pd.DataFrame([values for _, values in columns], dtype=object).T
    table.columns = pd.Index([heading for heading, _ in columns])
    return writing.as_csv(table)


def _split(heading: str, values: pd.Series, brackets: str) -> Iterator[tuple[str, list[Any]]]:
    """One column of the page as several: its values, and whatever stands beside them."""
    rows = [{"value": value} if heading == USERS_NAMES else _parts(value) for value in values]
    for part, template in HEADINGS.items():
        if part == "value" or any(part in row for row in rows):
            yield template.format(column=heading, brackets=brackets), [r.get(part) for r in rows]


def _parts(value: Any) -> dict[str, Any]:
    if isinstance(value, bool):
        return {"value": "yes" if value else "no"}
    if not (isinstance(value, str) and (found := FIGURES.fullmatch(value))):
        return {"value": value}
    parts: dict[str, Any] = {key: _number(text) for key, text in found.groupdict().items() if text}
    if "✗" in value:
        parts["missed"] = "yes"
    return parts


def _number(text: str) -> Decimal:
    """A decimal keeps the printed digits. A percentage becomes a share, as unformatted ones are."""
    number = Decimal(text.replace("−", "-").replace(",", "").removesuffix("%"))
    return number.scaleb(-2) if text.endswith("%") else number
