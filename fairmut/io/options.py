"""How to read a file, and how much of it."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

from fairmut.data.cells import fold
from fairmut.data.schema import Notation
from fairmut.data.selection import parts
from fairmut.errors import InputError, require_choice

MOST_BYTES = 500_000_000
MOST_ROWS = 2_000_000
MOST_COLUMNS = 2_000
SETTINGS = "separator decimal encoding header skip_rows sheet missing not_missing".split()


@dataclass
class Reading:
    """The user's settings, of which None means "detect", and the notes taken on the way."""

    roles: Sequence[str]
    """The names of the target and the protected column, which mark the header."""
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: bool | None = None
    skip_rows: int = 0
    sheet: str | None = None
    missing: Sequence[str] = ()
    not_missing: Sequence[str] = ()
    typed_text: bool = False
    """Whether the format tells text from numbers and from blanks, so that text is just text."""
    likely_decimal: str | None = "."
    """What the format suggests, for numbers such as 1.234 that can be read both ways."""
    shown_decimal: str | None = None
    """The mark of the columns that can be read in one way only."""
    row_index: pd.Series = field(default_factory=pd.Series)
    """For each line of the table, how many rows lie between it and the header."""
    categorical: list[str] = field(default_factory=list)
    named: dict[Hashable, set[str]] = field(default_factory=dict)
    """By column, the folded values that the user has named. Those are never blank there."""
    merged: set[str] = field(default_factory=set)
    """The columns in which a cell spans several rows."""
    notes: list[str] = field(default_factory=list)
    notations: dict[Hashable, Notation] = field(default_factory=dict)
    needed: Collection[str] | None = None
    """If only some columns have a job, their folded names. No other is ever refused."""
    has_header: bool = True
    labelled: Collection[str] | None = None
    """The Stata columns to read by their labels, folded, if a training file has settled that."""

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """From the keywords of `read`, checked."""
        given = {name: options[name] for name in SETTINGS if options.get(name) is not None}
        reading = cls([str(options["target"]), str(options["protected"])], **given)
        if options.get("needed") is not None:
            reading.needed = {fold(name) for name in [*options["needed"], *reading.roles]}
        reading.missing = list(map(str, parts(reading.missing)))
        reading.not_missing = list(map(str, parts(reading.not_missing)))
        require_choice("decimal mark", reading.decimal, [".", ",", None])
        if reading.skip_rows < 0:
            raise InputError(f"--skip-rows is 0 or more, not {reading.skip_rows}.")
        return reading

    @property
    def settings(self) -> dict[str, Any]:
        """The settings that the user gave."""
        values = {name: getattr(self, name) for name in SETTINGS}
        return {name: value for name, value in values.items() if value or value is False}


class Origin(dict[str, object]):
    """What `Dataset.origin` holds. A report prints the items, and not the attributes."""

    narrowing: Any = None
    """The `Narrowing` by which rows were left out."""
    other_outcomes: pd.DataFrame | None = None
    """The rows that `unfavourable` has left out."""


def require_at_most(size: int, most: int, unit: str) -> None:
    if size > most:
        raise InputError(
            f"The table is over the limit of {most:,} {unit}. Audit a random sample of its rows, "
            "and leave out the columns that the model doesn't use."
        )
