"""A table, and the roles that its columns play."""

import copy
import hashlib
from collections.abc import Hashable, Mapping
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from fairmut.data.groups import Counts, Groups
from fairmut.data.incomplete import Incomplete
from fairmut.data.selection import (
    Mask,
    Selection,
    as_text,
    matches,
    parts,
    repeatable,
    require_present,
)
from fairmut.errors import InputError, listing, require_choice

FLOATS_ROUND_FROM = 2**53
"""From this size on, a float can't hold every whole number."""


class Dataset:
    """A table with a target column and a protected column.

    Parameters
    ----------
    frame
        The rows, target included: a DataFrame of pandas or polars. It is copied, never changed.
    target, protected
        Column names.
    favourable, privileged
        A value, a list or a `pandas.Interval`. Other values are unfavourable or unprivileged.
    unprivileged
        If given, rows in neither group are left out.

    Attributes
    ----------
    frame
        The rows kept, under their index labels. Treat it as read-only, and see `with_frame`.
    dropped
        How many rows lacked a target or protected value, or were in neither group. No model learns
        from those with a blank, but an audit allows for them.
    notes
        What `read` decided about the file, for a report to pass on.
    hide, order_by
        From a card: the columns that no model gets, and the one that the rows are sorted by.
    origin
        The name of the file that `read` got, and the settings that it was read with.
    names
        What reports call the codes of some columns, as in `{"RAC1P": {5: "Asian"}}`.

    Examples
    --------
    >>> import pandas as pd
    >>> from fairmut import Dataset
    >>> frame = pd.DataFrame({"age": [19, 40, 55, None], "loan": ["no", "yes", "no", "yes"]})
    >>> data = Dataset(frame, target="loan", favourable="yes",
    ...                protected="age", privileged=pd.Interval(25, 60, closed="both"))
    >>> len(data), data.dropped
    (3, 1)
    >>> data.is_privileged
    array([False,  True,  True])
    """

    hide: tuple[Hashable, ...] = ()
    order_by: Hashable | None = None
    names: Mapping[Hashable, Mapping[Any, str]] = {}
    _incomplete = Incomplete.of(pd.DataFrame())
    _notations: Mapping[Hashable, Any] = {}  # how a file wrote each column, for the schema
    _has_header = True
    _maybe_numbers: tuple[Hashable, ...] = ()  # read as codes only because a card hides them
    _numbers: pd.Series | None = None  # each row's number in the user's table, under its label
    is_edited = False  # by a guided search, so that no model may be scored on these labels

    def __init__(
        self,
        frame: pd.DataFrame,
        *,
        target: Hashable,
        favourable: Selection,
        protected: Hashable,
        privileged: Selection,
        unprivileged: Selection | None = None,
    ) -> None:
        self.target = target
        self.protected = protected
        self.favourable = repeatable(favourable)
        self.privileged = repeatable(privileged)
        self.unprivileged = repeatable(unprivileged)
        frame = as_pandas(frame)
        self._check_columns(frame)
        in_a_group = self._in_a_group(frame[protected])
        kept = frame[target].notna().to_numpy() & in_a_group
        self.frame: pd.DataFrame = frame[kept].copy()
        self._numbers = pd.Series(np.flatnonzero(kept) + 1, self.frame.index)
        self.dropped = int((~kept).sum())
        self._incomplete = incomplete_among(self, frame[~kept])
        self.notes: tuple[str, ...] = ()
        self.origin: dict[str, object] = {}
        self.names = {}
        self._check_both_sides("favourable", self.favourable, target)
        self._check_both_sides("privileged", self.privileged, protected)

    @classmethod
    def from_arrays(
        cls,
        X: Any,
        y: ArrayLike,
        *,
        protected: Any,
        privileged: Selection,
        favourable: Selection = 1,
    ) -> Self:
        """Make one from features and labels, as scikit-learn takes them.

        Parameters
        ----------
        X
            A DataFrame, or an array whose columns then get the names 0, 1 and so on.
        y
            One label per row. It becomes the column `target`.
        protected
            A column of `X`. Or one value per row, which becomes the hidden column `group`.
        privileged, favourable
            As for `Dataset`.

        Returns
        -------
        Dataset
            Rows are matched by their position.

        Examples
        --------
        >>> import numpy as np
        >>> from fairmut import Dataset
        >>> Dataset.from_arrays(np.eye(4), [0, 1, 0, 1], protected=list("aabb"), privileged="a")
        <Dataset of 4 rows: 'target' favourable 1; 'group' privileged 'a'>
        """
        if not hasattr(X, "columns") and np.ndim(X) != 2:
            raise InputError("X must be a DataFrame, or a dense array of rows and columns.")
        frame = as_pandas(X).copy() if hasattr(X, "columns") else pd.DataFrame(X).infer_objects()
        apart = np.ndim(protected) > 0
        for name, values in {"target": y, **({"group": protected} if apart else {})}.items():
            if name in frame:
                raise InputError(f"X has a column {name!r} already. Rename it.")
            if np.size(values) != len(frame):
                raise InputError(f"X has {len(frame):,} rows, and the {name} {np.size(values):,}.")
            frame[name] = np.ravel(values)
        column = "group" if apart else protected
        data = cls(
            frame, target="target", favourable=favourable, protected=column, privileged=privileged
        )
        data.hide = ("group",) if apart else ()
        return data

    def __len__(self) -> int:
        return len(self.frame)

    def __repr__(self) -> str:
        return (
            f"<Dataset of {len(self):,} rows: "
            f"{self.target!r} favourable {as_text(self.favourable)}; "
            f"{self.protected!r} privileged {as_text(self.privileged)}>"
        )

    @property
    def features(self) -> pd.DataFrame:
        """Every column but the target."""
        return self.frame.drop(columns=[self.target])

    @property
    def _roles(self) -> dict[str, Any]:
        """The keywords that make another `Dataset` like this."""
        names = "target", "favourable", "protected", "privileged", "unprivileged"
        return {name: getattr(self, name) for name in names}

    @cached_property
    def is_favourable(self) -> Mask:
        """For each row, whether its label is favourable."""
        return matches(self.frame[self.target], self.favourable)

    @cached_property
    def is_privileged(self) -> Mask:
        """For each row, whether it is in the privileged group."""
        return matches(self.frame[self.protected], self.privileged)

    def with_frame(self, frame: pd.DataFrame) -> Self:
        """The same roles on other rows, unchecked: a mutant may well lack a group or a class.

        Parameters
        ----------
        frame
            The new rows, with the target and the protected column.

        Returns
        -------
        Dataset
            One that holds `frame` itself, and no copy of it.
        """
        other = copy.copy(self)
        other.frame = frame
        if self._incomplete.is_current:
            other._incomplete = self._incomplete.left_behind()
        for cached in ("is_favourable", "is_privileged"):
            vars(other).pop(cached, None)
        return other

    def take(self, positions: ArrayLike) -> Self:
        """Select rows by position.

        Parameters
        ----------
        positions
            Whole numbers from 0. One may occur twice.

        Returns
        -------
        Dataset
            The rows at these positions, in this order.
        """
        taken = self.with_frame(self.frame.take(positions))
        if self._numbers is not None and not self._numbers.index.is_unique:
            # The labels can't say which rows these are, so their numbers go along.
            taken._numbers = pd.Series(row_numbers(self)[np.asarray(positions)], taken.frame.index)
        return taken

    def split(self, *, test_size: float = 0.2, seed: int = 0) -> tuple[Self, Self]:
        """Split the rows at random, as scikit-learn's `train_test_split` does.

        Parameters
        ----------
        test_size
            The share of the rows that is for testing.
        seed
            The same seed gives the same split.

        Returns
        -------
        tuple of Dataset
            The training rows and the test rows.
        """
        from sklearn.model_selection import train_test_split

        sides = train_test_split(np.arange(len(self)), test_size=test_size, random_state=seed)
        train, test = map(self.take, sides)
        is_tested = np.random.default_rng(seed).random(len(self._incomplete)) < test_size
        train._incomplete, test._incomplete = map(self._incomplete.where, [~is_tested, is_tested])
        return train, test

    def _check_columns(self, frame: pd.DataFrame) -> None:
        if frame.columns.has_duplicates:
            twice = frame.columns[frame.columns.duplicated()].unique()
            raise InputError(f"Column names occur twice: {listing(twice)}. Rename them.")
        require_choice("target column", self.target, frame.columns)
        require_choice("protected column", self.protected, frame.columns)
        if self.target == self.protected:
            raise InputError(f"{self.target!r} is both target and protected. Name two columns.")
        if frame.empty:
            raise InputError("The table has no rows.")

    def _in_a_group(self, column: pd.Series) -> Mask:
        where = f"column {self.protected!r}"
        require_present("privileged", self.privileged, column, where)
        if self.unprivileged is None:
            return np.asarray(column.notna())
        require_present("unprivileged", self.unprivileged, column, where)
        first, second = matches(column, self.privileged), matches(column, self.unprivileged)
        if (first & second).any():
            raise InputError(
                f"{listing(column[first & second].unique())} would be both privileged and "
                "unprivileged. Put each value in one group."
            )
        return first | second

    def _check_both_sides(self, role: str, selection: Selection, name: Hashable) -> None:
        require_present(role, selection, self.frame[name], f"column {name!r}")
        if matches(self.frame[name], selection).all():
            raise InputError(
                f"Every row is {role}, so there is nothing to compare. Column {name!r} holds "
                f"{listing(self.frame[name].unique())}: at least one value must be un{role}."
            )


def as_pandas(frame: Any) -> pd.DataFrame:
    """A DataFrame of pandas, polars or Arrow as one of pandas, with its decimals as floats."""
    if isinstance(frame, pd.DataFrame):
        return _with_decimals_as_floats(frame)
    if not (hasattr(frame, "to_pandas") and hasattr(frame, "columns")):
        raise InputError(
            f"A Dataset needs a DataFrame, not a {type(frame).__name__}. For arrays, use "
            "Dataset.from_arrays(X, y, ...)."
        )
    converted = frame.to_pandas()
    # Beside a blank, whole numbers have become floats, and long ones have lost digits.
    for name, column in converted.select_dtypes("float").items():
        if column.abs().max() >= FLOATS_ROUND_FROM:
            import pyarrow as pa

            exact = pa.chunked_array(frame[name])
            if pa.types.is_integer(exact.type):
                dtype = "Int64" if pa.types.is_signed_integer(exact.type) else "UInt64"
                converted[name] = pd.array(exact.to_pylist(), dtype=dtype)
    return _with_decimals_as_floats(converted)


def _with_decimals_as_floats(frame: pd.DataFrame) -> pd.DataFrame:
    """Long whole numbers are IDs, and stay as they are to keep their digits."""
    for place, (_, column) in enumerate(frame.items()):
        if pd.api.types.infer_dtype(column) != "decimal":
            continue
        values = column.to_numpy(dtype=object, na_value=np.nan).astype(float)
        known = values[np.isfinite(values)]
        if (known % 1 != 0).any() or (np.abs(known) < FLOATS_ROUND_FROM).all():
            frame = frame.copy(deep=False)  # the caller's frame must not change
            frame.isetitem(place, values)
    return frame


def row_numbers(data: Dataset) -> NDArray[np.intp]:
    """Each row's number, from 1, in the file or frame that the user gave.

    If the rows have got other index labels since, it is their place in `data.frame`.
    """
    known = data._numbers
    index = data.frame.index
    if known is not None and known.index.equals(index):
        return np.asarray(known)
    if known is not None and known.index.is_unique and index.isin(known.index).all():
        return np.asarray(known.reindex(index))
    return np.arange(1, len(data) + 1)


def numbers_again(column: pd.Series) -> pd.Series:
    """A categorical column of numbers as those numbers. Any other stays as it is."""
    if isinstance(column.dtype, pd.CategoricalDtype) and is_numeric(column.cat.categories):
        return column.astype(float if column.hasnans else column.cat.categories.dtype)
    return column


def is_numeric(column: pd.Series) -> bool:
    """Whether a column holds quantities. Booleans are categories."""
    return pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)


def is_whole(column: pd.Series) -> bool:
    """Whether a numeric column holds whole numbers alone. With a blank in it, it is of floats."""
    values = column.to_numpy(dtype=float, na_value=np.nan)
    return bool((np.isnan(values) | (values == np.floor(values))).all())


def incomplete_among(data: Dataset, rows: pd.DataFrame, *, is_sure: bool = True) -> Incomplete:
    """Those of these further rows that are in one of the data's groups, or may be."""
    if data.unprivileged is None:
        return Incomplete.of(rows, is_sure)
    group = rows[data.protected]
    is_in = matches(group, [*parts(data.privileged), *parts(data.unprivileged)])
    return Incomplete.of(rows, is_sure & is_in).where(is_in | group.isna().to_numpy())


def in_words(data: Dataset, column: Hashable, selection: Selection) -> str:
    """Some values of a column, by the user's `names` for them."""
    names = data.names.get(column, {})
    return " or ".join(
        as_text(part) if isinstance(part, pd.Interval) else names.get(part, str(part))
        for part in parts(selection)
    )


def side_labels(data: Dataset) -> tuple[str, str]:
    """The unprivileged and the privileged group by their values, as in `sex=Female`."""

    words = partial(in_words, data, data.protected)
    others = data.frame[data.protected][~data.is_privileged].dropna().unique()
    named = others if len(others) == 1 else data.unprivileged
    rest = f"not {words(data.privileged)}" if named is None else words(list(parts(named)))
    return f"{data.protected}={rest}", f"{data.protected}={words(data.privileged)}"


def cell_codes(data: Dataset) -> NDArray[np.intp]:
    """Each row's cell of group and class, from 0 to 3."""
    return np.asarray(2 * data.is_privileged + data.is_favourable, dtype=np.intp)


def confusion(data: Dataset, decisions: Mask) -> Counts:
    """How decisions on these rows fare in the unprivileged and in the privileged group."""
    return Groups.two_sides(data.is_privileged).count(data.is_favourable, decisions)


def checksum(data: Dataset) -> str:
    """A SHA-256 of the values and roles, whatever the platform, pandas or width of a number."""
    digest = hashlib.sha256(repr((str(data.target), str(data.protected))).encode())
    digest.update(data.is_favourable.tobytes() + data.is_privileged.tobytes())
    for name, column in data.frame.items():
        digest.update(repr(str(name)).encode())
        if is_numeric(column):
            digest.update(column.to_numpy(dtype="<f8", na_value=np.nan).tobytes())
        else:
            codes, values = column.factorize()
            digest.update(codes.astype("<i8").tobytes() + repr(list(map(str, values))).encode())
    return digest.hexdigest()
