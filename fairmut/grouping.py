"""The one way to form groups of rows, and to say which group is compared with which."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fairmut.data.cells import text_of
from fairmut.data.dataset import Dataset, is_numeric, is_whole, side_labels
from fairmut.data.encoding import floats
from fairmut.data.groups import BLANK, Counts, Groups
from fairmut.data.schema import field_of, meant
from fairmut.data.selection import (
    Mask,
    Selection,
    as_typed,
    in_full,
    matches,
    parts,
    require_present,
)
from fairmut.errors import InputError, listing, require_choice

Bands: TypeAlias = Mapping[Hashable, Sequence[float]]
"""By column, the numbers at which a new band starts."""

UNKNOWN = "(unknown)"
MOST_NUMBERS = 10
"""A column with more different numbers is cut into bands."""
MOST_CODES = 30
"""The same for whole numbers, which may well be codes."""
MOST_VALUES = 60
MOST_GROUPS = 1000


class Group(NamedTuple):
    label: str
    cells: Mask
    """Which cells it has."""
    maybe: Mask
    """Those, and the cells whose rows a blank may have kept out of it."""
    kind: Literal["asked for", "pooled", "unknown"] = "asked for"
    """A gate must prove a group that the user asked for. Any other matters only if its rows show
    harm: a value that is pooled into a side, or the rows with a blank, which may be one group."""


@dataclass(frozen=True, eq=False)
class Pair:
    """A group and the one that it is compared with."""

    groups: tuple[Group, Group]
    columns: tuple[Hashable, ...] = ()
    """Those whose values make the two groups."""

    @property
    def label(self) -> str:
        return self.groups[0].label

    @property
    def reference(self) -> str:
        return self.groups[1].label

    @property
    def cells(self) -> Mask:
        """Which cells the group has, and then which its reference has. The shape is (2, cells)."""
        return np.array([group.cells for group in self.groups])


@dataclass(frozen=True, eq=False)
class Grouping:
    """A *cell* is one value of every column. Rows are counted by cell, and a group sums cells."""

    cells: Groups
    pairs: list[Pair]

    @classmethod
    def two_sides(cls, data: Dataset) -> Self:
        """One pair: the unprivileged group against the privileged one."""
        labels = side_labels(data)
        codes = np.where(data.frame[data.protected].isna(), BLANK, data.is_privileged)
        cell = np.eye(3, dtype=bool)
        first, second = (Group(labels[n], cell[n], cell[n] | cell[BLANK]) for n in (0, 1))
        return cls(Groups(codes, (*labels, UNKNOWN)), [Pair((first, second))])

    @classmethod
    def within_sides(cls, data: Dataset, values: Groups) -> Self:
        """A pair for each protected value that is pooled with others, against the other side."""
        sides = cls.two_sides(data).cells
        cells, codes = intersect([sides, values])
        side = codes[:, 0]
        pairs = []
        for cell, (own, value) in enumerate(codes):
            if own == BLANK or (side == own).sum() > 1:
                other = int(own != 1)
                is_it, is_other = np.arange(len(codes)) == cell, side == other
                label = f"{data.protected}={values.labels[value]}"
                group = Group(label, is_it, is_it, "unknown" if own == BLANK else "pooled")
                pairs.append(Pair((group, Group(sides.labels[other], is_other, is_other))))
        return cls(cells, pairs)

    @classmethod
    def by(
        cls, data: Dataset, starts: Mapping[Hashable, Any], reference: Mapping[Hashable, Selection]
    ) -> Self:
        """A pair for every value of each column, and for every combination of values.

        `starts` has each column's `band_starts`.
        """
        columns = list(starts)
        values = {name: values_of(data, name, starts[name]) for name in columns}
        for name, found in values.items():
            _require_few(name, found)
        reference_code = {n: _reference(data, n, values[n], reference.get(n)) for n in columns}
        cells, codes_by_cell = intersect(list(values.values()))
        by_column = dict(zip(columns, codes_by_cell.T, strict=True))
        is_blank = data.frame[columns].isna().groupby(cells.codes).any()

        def group(wanted: Mapping[Hashable, int]) -> Group:
            """The one that has these codes."""
            label = ", ".join(f"{n}={values[n].labels[code]}" for n, code in wanted.items())
            agrees = np.column_stack([by_column[n] == code for n, code in wanted.items()])
            blank = is_blank[list(wanted)].to_numpy()
            own = np.asarray(agrees.all(axis=1))
            if blank[own].any():
                return Group(label, own, own, "unknown")
            return Group(label, own, (agrees | blank).all(axis=1))

        labels = (group(dict(zip(columns, codes, strict=True))).label for codes in codes_by_cell)
        cells = Groups(cells.codes, tuple(labels))
        pairs = []
        subsets = (c for size in range(len(columns)) for c in combinations(columns, size + 1))
        for names in subsets:
            theirs = group({name: reference_code[name] for name in names})
            if not theirs.cells.any():
                raise InputError(f"No row is in the reference group {theirs.label}. Name another.")
            for codes in np.unique(np.column_stack([by_column[name] for name in names]), axis=0):
                own = group(dict(zip(names, codes, strict=True)))
                if own.label != theirs.label:
                    pairs.append(Pair((own, theirs), names))
            if len(pairs) > MOST_GROUPS:
                raise InputError(f"That makes over {MOST_GROUPS:,} groups. Name fewer columns.")
        return cls(cells, pairs)

    def rows_of(self, pair: Pair) -> Mask:
        """Which rows the group has, and then which its reference has. The shape is (2, rows)."""
        return pair.cells[:, self.cells.codes]

    def against_the_best(
        self, merit: Callable[[Mask], float], *, exempt: Collection[Hashable]
    ) -> Self:
        """With each group held against the one of its kind whose cells have the most `merit`.

        Groups that are made with an `exempt` column keep their reference.
        """
        pairs = []
        for columns, same_kind in groupby(self.pairs, key=lambda pair: pair.columns):
            own = list(same_kind)
            best = own[0].groups[1]
            groups = [best, *(pair.groups[0] for pair in own)]
            if set(columns).isdisjoint(exempt):
                known = (group for group in groups if group.kind != "unknown")
                best = max(known, key=lambda group: merit(group.cells))
            pairs += [Pair((group, best), columns) for group in groups if group is not best]
        return type(self)(self.cells, pairs)


@dataclass(frozen=True)
class GroupNames:
    """Gives the rows of any frame their group by some columns, with the bands of one `Dataset`."""

    band_starts: dict[Hashable, Any]
    """By column. It is None for a column that has no bands."""
    as_text: bool = False
    """Whether a group is a text, as fairlearn makes one of several columns. Otherwise it is the
    one column's own value, which a model may know."""

    @classmethod
    def of(cls, data: Dataset, columns: Sequence[Hashable], bands: Bands) -> Self:
        found = {name: band_starts(data, name, bands.get(name)) for name in columns}
        for name, starts in found.items():
            _require_few(name, values_of(data, name, starts))
        return cls(found, as_text=len(found) > 1 or data.frame[list(found)].isna().any(axis=None))

    def __call__(self, frame: pd.DataFrame) -> Any:
        """A row's group doesn't depend on the other rows of the frame, nor on their dtype."""
        columns = [
            frame[name] if starts is None else _band_of(frame[name], starts)
            for name, starts in self.band_starts.items()
        ]
        if not self.as_text:
            return columns[0].to_numpy()
        texts = [
            own.astype(object).map(text_of, na_action="ignore").fillna(UNKNOWN) for own in columns
        ]
        return np.array([",".join(row) for row in zip(*texts, strict=True)])


def sum_by_pair(pairs: Sequence[Pair], by_cell: Counts) -> Counts:
    """From the shape (repeats, cells, 2, 2) to (pairs, repeats, group and reference, 2, 2)."""
    members = np.array([pair.cells for pair in pairs], dtype=float)
    return np.asarray(np.einsum("psc,rcij->prsij", members, by_cell, optimize=True))


def values_of(data: Dataset, name: Hashable, starts: Any) -> Groups:
    """A group for each value of one column, or each band that `starts`. Blanks come last."""
    column = as_typed(data.frame[name])
    if starts is not None:
        # A band is named after the least and the greatest number in it, as in 30..40.
        bands = _band_of(column, starts)
        codes, _ = bands.factorize(sort=True)
        ends = pd.Series(floats(column)).groupby(bands.to_numpy()).agg(["min", "max"]).to_numpy()
        labels = ["..".join(dict.fromkeys(map(in_full, pair))) for pair in ends]
    elif is_numeric(column):
        codes, distinct = column.factorize(sort=True)
        labels = [in_full(value) for value in distinct]
    else:
        codes, distinct = column.factorize()
        labels = [str(value) for value in distinct]
    if starts is None:
        names = data.names.get(name, {})
        labels = [names.get(value, label) for value, label in zip(distinct, labels, strict=True)]
    if (codes < 0).any():
        codes = np.where(codes < 0, len(labels), codes)
        labels.append(UNKNOWN)
    return Groups(codes, _told_apart(labels))


def _told_apart(labels: list[str]) -> tuple[str, ...]:
    """Groups are known by their labels, so two values that are spelt alike need different ones."""
    distinct: dict[str, None] = {}
    for label in labels:
        while label in distinct:
            label += "*"
        distinct[label] = None
    return tuple(distinct)


def intersect(columns: Sequence[Groups]) -> tuple[Groups, NDArray[np.intp]]:
    """The combinations that occur, as sorted cells; and each cell's code in each column."""
    rows = pd.DataFrame(np.column_stack([column.codes for column in columns]))
    by_cell = rows.groupby(list(rows))
    codes_by_cell = by_cell.size().index.to_frame().to_numpy(np.intp)
    labels = tuple(map(str, codes_by_cell))
    return Groups(by_cell.ngroup().to_numpy(np.intp, copy=True), labels), codes_by_cell


def chosen(
    data: Dataset, what: str, typed: Mapping[Hashable, Selection]
) -> dict[Hashable, Selection]:
    """The values that the user means, each of which some row must have."""
    found = {}
    for name, values in typed.items():
        require_choice(f"column of {what}", name, data.features.columns)
        found[name] = meant(data, name, values)
        require_present(what, found[name], data.frame[name], f"column {name!r}")
    return found


def band_starts(data: Dataset, name: Hashable, cuts: Sequence[float] | None) -> Any:
    """The numbers at which a new band starts; None if the column is judged value by value."""
    column = data.frame[name]
    if cuts is not None:
        if not is_numeric(column):
            raise InputError(f"Column {name!r} holds no numbers, so it can't be cut into bands.")
        if not parts(cuts):
            raise InputError(f"The bands of {name!r} are numbers such as 25, 60, not {cuts!r}.")
        field = field_of(data, name)
        starts = np.unique(list(map(field.number, parts(cuts))))
        field.require_uncut(pd.Interval(start, np.inf, "both") for start in starts)
        return starts
    if not is_numeric(column) or name in data.names or column.nunique() <= MOST_NUMBERS:
        return None

    numbers = floats(as_typed(column))
    if name == data.protected:
        if not any(isinstance(part, pd.Interval) for part in parts(data.privileged)):
            return None  # single values are codes
        # A band ends wherever the side changes.
        distinct, first_rows = np.unique(numbers, return_index=True)
        return distinct[1:][np.diff(data.is_privileged[first_rows])]
    if is_whole(column) and column.nunique() <= MOST_CODES:
        return None
    # Quartiles. One that falls on the least number would leave nothing below it, so it moves up.
    second_least = np.unique(numbers)[1]
    quartiles = np.nanquantile(numbers, [0.25, 0.5, 0.75], method="higher")
    return np.unique(quartiles.clip(min=second_least))


def _require_few(name: Hashable, values: Groups) -> None:
    if not 2 <= len(values.labels) <= MOST_VALUES:
        raise InputError(
            f"Column {name!r} has {len(values.labels):,} value(s), and --by takes 2 to "
            f"{MOST_VALUES}. Join rare values, or name another column."
        )


def _band_of(column: pd.Series, starts: Any) -> pd.Series:
    """Each row's band, from 0. A number on a cut falls into the upper one, and a blank in none."""
    numbers = floats(as_typed(column))
    return pd.Series(np.digitize(numbers, starts)).where(~np.isnan(numbers))


def _reference(data: Dataset, name: Hashable, values: Groups, given: Selection | None) -> int:
    """The code of the value to compare with: the given one, the privileged one or the largest."""
    among = data.frame[name].notna().to_numpy()
    if given is not None:
        among = matches(data.frame[name], chosen(data, "reference", {name: given})[name])
        if len(found := np.unique(values.codes[among])) > 1:
            raise InputError(
                f"The reference for {name!r} spans {listing(values.labels[n] for n in found)}. "
                "Name one of them."
            )
    elif name == data.protected:
        among = data.is_privileged
    return int(np.bincount(values.codes[among]).argmax())
