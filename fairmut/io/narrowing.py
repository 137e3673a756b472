"""The options of `read` that leave rows out, and that name codes."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fairmut.data import times
from fairmut.data.cells import Cells
from fairmut.data.dataset import Dataset, incomplete_among
from fairmut.data.schema import Field, column_named
from fairmut.data.selection import Mask, Selection, as_text, matches, parts, require_present
from fairmut.errors import InputError, listing
from fairmut.io.options import Origin


def names_of(typed: Any, field: Field, column: pd.Series) -> dict[Any, str]:
    """With the codes as the column has them."""
    name = column.name
    if not isinstance(typed, Mapping):
        raise InputError(f"The names for {name!r} go by code, as in {{5: 'Asian'}}.")
    found = {field.selection(code): str(own) for code, own in typed.items()}
    if any(isinstance(code, pd.Interval) for code in found):
        raise InputError(f"A name stands for one code of {name!r}, and not for a range of them.")
    if not Filter(field, list(found), []).rows(column, is_first=False)[0].any():
        raise InputError(
            f"None of the codes that are named for {name!r} occurs in it. It holds "
            f"{listing(column.dropna().unique())}."
        )
    if len(set(found.values())) < len(found):
        raise InputError(f"Two codes of {name!r} have the same name. Give each its own.")
    return found


@dataclass(frozen=True)
class Filter:
    """One column of `where`. A test file gets those of its training file."""

    field: Field
    wanted: Selection
    days: list[str]
    """The ranges of dates among what was asked for."""

    @classmethod
    def of(cls, field: Field, typed: Selection, names: Mapping[Any, str] | None) -> "Filter":
        is_range = [".." in str(own) and own not in field.values for own in parts(typed)]
        ranges = [str(own) for own, is_one in zip(parts(typed), is_range, strict=True) if is_one]
        days = [] if field.holds_numbers else ranges
        wanted = field.selection([own for own in parts(typed) if own not in days], names)
        return cls(field, wanted, days)

    def __str__(self) -> str:
        return ", ".join(filter(None, [as_text(self.wanted), *self.days]))

    def rows(self, column: pd.Series, *, is_first: bool) -> tuple[Mask, Mask]:
        """Which cells it keeps, and which are blank. The first table must have its values."""
        cells = Cells(column)
        distinct, is_filled = self.field.interpret(cells, is_file=not is_first, shown=None)
        values = pd.Series(distinct, name=column.name).infer_objects()
        if is_first and (parts(self.wanted) or not self.days):
            require_present("--where", self.wanted, values, f"column {column.name!r}")
        kept = [matches(values, own) for own in parts(self.wanted)]
        kept += [times.within(values, *own.split("..", 1)) for own in self.days]
        is_open_ended = str(self).count("..") > 1 and len(kept) > 1
        if is_first and is_open_ended and np.any(kept, axis=0)[is_filled].all():
            raise InputError(
                f"--where joins the values for one column by 'or', so {self} keeps every row of "
                f"{column.name!r}. Write both ends in one range, as in 10..20."
            )
        return np.any(kept, axis=0)[cells.codes], ~is_filled[cells.codes]


@dataclass(frozen=True)
class Narrowing:
    """Which rows to keep. A test file gets that of its training file."""

    where: dict[Hashable, Filter]
    outcomes: Selection | None = None
    """The favourable and the unfavourable ones, if the user has named both."""

    @classmethod
    def of(cls, data: Dataset) -> "Narrowing":
        return getattr(data.origin, "narrowing", None) or cls({})

    def placed(self, table: pd.DataFrame, notes: list[str], *, is_first: bool) -> tuple[Mask, Mask]:
        """Which rows `where` may keep, and for which a blank leaves that open.

        `notes` gets a sentence on those that each column leaves out.
        """
        is_kept, is_open = np.ones(len(table), dtype=bool), np.zeros(len(table), dtype=bool)
        for name, own in self.where.items():
            is_in, is_blank = own.rows(table[name], is_first=is_first)
            if left_out := (is_kept & ~is_in & ~is_blank).sum():
                notes.append(f"Left out {left_out:,} row(s) in which {name!r} is not {own}.")
            if blanks := (is_kept & is_blank).sum():
                notes.append(f"--where can't place {blanks:,} row(s), in which {name!r} is blank.")
            is_kept &= is_in | is_blank
            is_open |= is_blank
        if not (is_kept & ~is_open).any():
            raise InputError("No row is left after --where. Name fewer values.")
        return is_kept, is_open

    def dataset(
        self, frame: pd.DataFrame, is_open: Mask, roles: Mapping[str, Any], notes: list[str]
    ) -> Dataset:
        """From the rows that were `placed`, once they are typed."""
        target = frame[roles["target"]]
        is_other = np.zeros(len(frame), dtype=bool)
        if self.outcomes is not None:
            is_other = target.notna().to_numpy() & ~matches(target, self.outcomes)
        if is_other.any():
            notes.append(
                f"Left out {is_other.sum():,} row(s) whose {target.name!r} is neither favourable "
                f"nor unfavourable: {listing(target[is_other].unique())}."
            )
        data = Dataset(frame[~is_other & ~is_open], **roles)
        unplaced = incomplete_among(data, frame[~is_other & is_open], is_sure=False)
        data._incomplete = data._incomplete.plus(unplaced)
        data.origin = origin = Origin()
        origin.narrowing = self
        origin.other_outcomes = frame[is_other]
        return data


def other_outcomes(table: Any) -> pd.DataFrame:
    """The rows that `unfavourable` has left out of it."""
    others = getattr(table.origin, "other_outcomes", None) if isinstance(table, Dataset) else None
    return pd.DataFrame() if others is None else others


def outcomes_of(favourable: Selection, unfavourable: Selection, target: pd.Series) -> Selection:
    require_present("unfavourable", unfavourable, target, f"column {target.name!r}")
    if len(both := target[matches(target, favourable) & matches(target, unfavourable)].unique()):
        raise InputError(
            f"{listing(both)} would be both favourable and unfavourable. Put each in one."
        )
    return [*parts(favourable), *parts(unfavourable)]


def by_column(option: str, typed: Any, table: pd.DataFrame) -> dict[Hashable, Any]:
    """An option that is a dict, with its columns as the table spells them."""
    if not isinstance(typed or {}, Mapping):
        raise InputError(f"{option} is a dict by column, not {typed!r}.")
    items = (typed or {}).items()
    found = {column_named(f"column of {option}", name, table): own for name, own in items}
    if len(found) < len(items):
        raise InputError(f"{option} spells one column in two ways: {listing(typed)}. Choose one.")
    return found
