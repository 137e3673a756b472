"""The options of `read` that leave rows out, and that name codes."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from fairmut.data.selection import Selection, as_text, matches, parts, require_present
from fairmut.errors import InputError, listing
from fairmut.io import roles

Names = dict[Hashable, Mapping[Any, str]]


def names_of(typed: Any, frame: pd.DataFrame) -> Names:
    """With the columns and the codes as the table has them."""
    found: Names = {}
    for name, by_code in _by_column("names", typed, frame).items():
        if not isinstance(by_code, Mapping):
            raise InputError(f"The names for {name!r} go by code, as in {{5: 'Asian'}}.")
        distinct = frame[name].drop_duplicates()
        found[name] = {roles.selection(code, distinct): str(own) for code, own in by_code.items()}
        if not matches(distinct, list(found[name])).any():
            raise InputError(
                f"None of the codes that are named for {name!r} occurs in it. It holds "
                f"{listing(distinct.dropna())}."
            )
        if len(set(found[name].values())) < len(found[name]):
            raise InputError(f"Two codes of {name!r} have the same name. Give each its own.")
    return found


@dataclass(frozen=True)
class Narrowing:
    """Which rows to keep. A test file gets that of its training file."""

    where: dict[Hashable, Selection]
    target: Hashable
    outcomes: Selection | None
    """The favourable and the unfavourable ones, if the user has named both."""

    @classmethod
    def of(
        cls, options: Mapping[str, Any], frame: pd.DataFrame, target: Hashable, names: Names
    ) -> Self:
        def present(role: str, typed: Selection, name: Hashable) -> Selection:
            found = roles.selection(typed, frame[name], names.get(name))
            require_present(role, found, frame[name], f"column {name!r}")
            return found

        where = _by_column("where", options["where"], frame)
        where = {name: present("--where", typed, name) for name, typed in where.items()}
        if options["unfavourable"] is None:
            return cls(where, target, None)
        if options["favourable"] is roles.ANY_ONE:
            raise InputError("--unfavourable names values beside those of --accepted. Use --where.")
        good, bad = (
            present(role, options[role], target) for role in ("favourable", "unfavourable")
        )
        column = frame[target]
        if len(both := column[matches(column, good) & matches(column, bad)].unique()):
            raise InputError(
                f"{listing(both)} would be both favourable and unfavourable. Put each in one."
            )
        return cls(where, target, [*parts(good), *parts(bad)])

    def with_other_outcomes(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The rows that `where` may keep, and whose outcome is neither of the named ones."""
        if self.outcomes is None:
            return frame[:0]
        is_other = frame[self.target].notna() & ~matches(frame[self.target], self.outcomes)
        for name, wanted in self.where.items():
            is_other &= matches(frame[name], wanted) | frame[name].isna()
        return frame[is_other]

    def applied(self, frame: pd.DataFrame, notes: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The rows that are kept, and those that a blank cell keeps from being either in or out.

        `notes` gets a sentence on those that each step leaves out.
        """
        everyone = len(frame)
        for name, wanted in self.where.items():
            kept = matches(frame[name], wanted) | frame[name].isna()
            if not kept.all():
                notes.append(
                    f"Left out {(~kept).sum():,} row(s) in which {name!r} is not {as_text(wanted)}."
                )
            frame = frame[kept]
        is_open = frame[list(self.where)].isna()
        for name, count in is_open.sum().loc[lambda counts: counts > 0].items():
            notes.append(f"--where can't place {count:,} row(s), in which {name!r} is blank.")
        if len(others := self.with_other_outcomes(frame)):
            notes.append(
                f"Left out {len(others):,} row(s) whose {self.target!r} is neither favourable nor "
                f"unfavourable: {listing(others[self.target].unique())}."
            )
            frame = frame.drop(others.index)
        is_open = is_open.any(axis="columns")[frame.index]
        if is_open.all():
            raise InputError("No row is left after --where and --unfavourable. Name fewer values.")
        if len(frame) < everyone:  # a model shouldn't learn of categories that only those rows had
            frame = frame.copy()
            for name in frame.select_dtypes("category"):
                frame[name] = frame[name].cat.remove_unused_categories()
        return frame[~is_open], frame[is_open]


def _by_column(option: str, typed: Any, frame: pd.DataFrame) -> dict[Hashable, Any]:
    if not isinstance(typed or {}, Mapping):
        raise InputError(f"{option} is a dict by column, not {typed!r}.")
    items = (typed or {}).items()
    found: dict[Hashable, Any] = {
        roles.column(f"column of {option}", n, frame): v for n, v in items
    }
    if len(found) < len(items):
        raise InputError(f"{option} spells one column in two ways: {listing(typed)}. Choose one.")
    return found
