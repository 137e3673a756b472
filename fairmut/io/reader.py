"""`read`: a file, a card or a benchmark's name in, a `Dataset` out."""

import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fairmut import datasets
from fairmut.data.dataset import Dataset, incomplete_among
from fairmut.data.selection import Selection, as_text, parts, repeatable
from fairmut.data.times import order_of
from fairmut.errors import InputError, listing, suggestion
from fairmut.io import cards, columns, formats, roles, totals
from fairmut.io.narrowing import Narrowing, names_of
from fairmut.io.options import Origin, Reading, fold

SELECTIONS = ("favourable", "privileged", "unprivileged")


def read(
    file: str | os.PathLike[str],
    *,
    target: Hashable | None = None,
    favourable: Selection | None = None,
    protected: Hashable | None = None,
    privileged: Selection | None = None,
    unprivileged: Selection | None = None,
    unfavourable: Selection | None = None,
    where: Mapping[Hashable, Selection] | None = None,
    names: Mapping[Hashable, Mapping[Any, str]] | None = None,
    categorical: Iterable[str] = (),
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
    sheet: str | None = None,
    missing: Iterable[str] = (),
    not_missing: Iterable[str] = (),
) -> Dataset:
    """Read a table as the command line does.

    It may be CSV, TSV, Excel, OpenDocument, Parquet, Stata, JSON or ARFF, compressed or not.

    Parameters
    ----------
    file
        A table's path; or a card's, which ends in `.toml`; or the name of a benchmark set. The last
        two know their roles, and a keyword that is given here overrides theirs.
    target, favourable, protected, privileged, unprivileged
        As for `Dataset`. Letter case is ignored, and a range may be text such as `"25..60"`.
    unfavourable
        If given, rows whose label is neither this nor favourable are left out.
    where
        Keep only the rows that have these values, as in `{"action": "1..3"}`.
    names
        What reports call the codes of some columns, as in `{"RAC1P": {5: "Asian"}}`. The model
        still gets the codes.
    categorical
        Columns whose numbers are codes.
    separator, decimal, encoding, header, skip_rows, sheet
        Detected if left out. A file that can be read in two ways is refused until one is set.
    missing
        More texts that mean "no value", beside blanks, `?`, `NA` and the like.
    not_missing
        Texts among those that are values in this file, such as `NA` for North America.

    Returns
    -------
    Dataset
        The rows with their roles. Its `notes` say what was guessed. The index of its `frame`, plus
        1, is each row's number in the file, where 1 is the first row under the header.

    Examples
    --------
    >>> from fairmut import read
    >>> read("german", protected="age", privileged="26..")
    <Dataset of 1,000 rows: 'credit' favourable 'good'; 'age' privileged 26..>
    """
    # From here on, None alone means that an option wasn't given.
    options: dict[str, Any] = dict(target=target, favourable=favourable, protected=protected)
    options |= dict(privileged=privileged, unprivileged=unprivileged)
    options |= dict(unfavourable=unfavourable, where=where, names=names)
    options |= dict(separator=separator, decimal=decimal, encoding=encoding, header=header)
    options |= dict(skip_rows=skip_rows or None, sheet=sheet, categorical=parts(categorical))
    options |= dict(missing=parts(missing), not_missing=parts(not_missing))
    return read_with(file, repeatable(options))


def read_with(file: str | os.PathLike[str], options: dict[str, Any]) -> Dataset:
    """From all keywords of `read`. The command line may add `needed`, for `Reading`."""
    if cards.is_card(file):
        return _read_card(Path(file).expanduser(), options)
    return _read_table(file, options)


def _read_card(path: Path, options: dict[str, Any]) -> Dataset:
    card = cards.load(path)
    # The caller's lists add to the card's, and the caller's other options override it.
    for key, given in options.items():
        if key in ("categorical", "missing", "not_missing"):
            options[key] = [*parts(card.get(key, [])), *given]
        elif key in ("where", "names") and isinstance(given or {}, Mapping):
            options[key] = {**card.get(key, {}), **(given or {})}
        elif given is None:
            options[key] = card.get(key)

    # What no model sees needn't be a number, unless it has another job.
    hide = parts(card.get("hide", []))
    order_by = card.get("order_by")
    with_a_job = {fold(str(name)) for name in (options["target"], options["protected"], order_by)}
    codes = {fold(str(name)) for name in options["categorical"]}
    unchecked = [name for name in hide if fold(str(name)) not in with_a_job | codes]
    if card["file"] in datasets.NAMES:
        unchecked = []
    options["categorical"] += unchecked

    data = _read_table(card["file"], options)
    data._maybe_numbers = tuple(roles.column("column", name, data.features) for name in unchecked)
    data.hide += tuple(roles.column("column to hide", name, data.features) for name in hide)
    data.origin |= {"card": path.name} | {k: card[k] for k in ("order_by", "sample") if k in card}
    if order_by is None:
        return data
    data.order_by = roles.column("column to order by", order_by, data.features)
    in_order = data.take(np.argsort(order_of(data.frame[data.order_by]), kind="stable"))
    in_order._incomplete = data._incomplete
    return in_order


def _read_table(file: str | os.PathLike[str], options: dict[str, Any]) -> Dataset:
    if options.get("needed") is not None:
        options = options | {"needed": [*options["needed"], *(options["where"] or ())]}
    reading = Reading.of(options)
    is_benchmark = names_a_benchmark(file)
    if is_benchmark:
        benchmark = datasets.load(str(file))
        table = benchmark.frame
        options = _with_roles_of(benchmark, options)
    else:
        table = formats.table(existing(file), reading)

    # Find the columns that the user named.
    if lacking := [f"--{role}" for role in cards.ROLES if options[role] is None]:
        raise InputError(f"Add {', '.join(lacking)}. The columns are {listing(table, 50)}.")
    target = roles.column("target column", options["target"], table)
    protected = roles.column("protected column", options["protected"], table)
    reading.roles = [target, protected]
    reading.categorical += [roles.column("column", name, table) for name in options["categorical"]]

    # Turn cells into numbers and categories. A benchmark's are that already.
    frame = table
    if not is_benchmark:
        frame = typed_rows(table, reading, partial(columns.typed, named=named_values(options)))
    frame = frame.astype(dict.fromkeys(reading.categorical, "category"))

    names = {**(benchmark.names if is_benchmark else {}), **names_of(options["names"], frame)}
    narrowing = Narrowing.of(options, frame, target, names)
    other_outcomes = narrowing.with_other_outcomes(frame)
    frame, unplaced = narrowing.applied(frame, reading.notes)

    def meant(role: str, column: Hashable) -> Selection:
        return roles.selection(options[role], frame[column], names.get(column))

    data = Dataset(
        frame,
        target=target,
        favourable=meant("favourable", target),
        protected=protected,
        privileged=meant("privileged", protected),
        unprivileged=meant("unprivileged", protected),
    )
    data.names = names
    data._incomplete = data._incomplete.plus(incomplete_among(data, unplaced, is_sure=False))
    data._numbers = pd.Series(data.frame.index + 1, data.frame.index)
    data.notes = tuple(reading.notes)
    data.origin = origin = origin_of(file, reading)
    origin.narrowing = narrowing
    origin.other_outcomes = other_outcomes
    if narrowing.where:
        origin["where"] = {str(name): as_text(own) for name, own in narrowing.where.items()}
    if options["unfavourable"] is not None:
        origin["unfavourable"] = as_text(options["unfavourable"])
    if is_benchmark:
        data.hide = tuple(name for name in benchmark.hide if name != target)
    return data


def origin_of(file: str | os.PathLike[str], reading: Reading) -> Origin:
    origin = Origin(file=Path(file).name, **reading.settings)
    origin.reading = replace(reading, row_index=None, notes=[])  # it travels with every copy
    return origin


def by_row(frame: pd.DataFrame, table: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """Index some of the table's rows by their place under the header, from 0, and not by line."""
    if reading.row_index is None:  # the format has records, and the table holds them all
        return frame.set_axis(table.index.get_indexer(frame.index))
    return frame.set_axis(reading.row_index[frame.index].to_numpy())


def names_a_benchmark(file: str | os.PathLike[str]) -> bool:
    return str(file) in datasets.NAMES and not Path(file).is_file()


def existing(file: str | os.PathLike[str]) -> Path:
    path = Path(file).expanduser()
    if not path.exists():
        near = suggestion(path.name, [*datasets.NAMES, *(p.name for p in path.parent.glob("*"))])
        raise InputError(
            f"There is no file {file}.{near} The benchmark sets are {listing(datasets.NAMES)}."
        )
    return path


def _with_roles_of(benchmark: Dataset, options: dict[str, Any]) -> dict[str, Any]:
    """A benchmark's favourable and privileged values hold only for its own choice of columns."""
    options = dict(options)
    for role, selection in (("target", "favourable"), ("protected", "privileged")):
        own_column = getattr(benchmark, role)
        if options[role] is None or fold(str(options[role])) == fold(str(own_column)):
            options[role] = own_column
            if options[selection] is None:
                options[selection] = getattr(benchmark, selection)
    return options


def named_values(options: Mapping[str, Any]) -> list[str]:
    """The values that the user named as favourable or as a group."""
    where = options.get("where")
    selections = [options.get(role) for role in (*SELECTIONS, "unfavourable")]
    selections += where.values() if isinstance(where, Mapping) else []
    return [str(part) for own in selections if own is not None for part in parts(own)]


def typed_rows(
    table: pd.DataFrame, reading: Reading, typed: Callable[[pd.DataFrame, Reading], pd.DataFrame]
) -> pd.DataFrame:
    """Numbers and categories, without the rows of totals that a spreadsheet may have."""
    if table.empty:
        raise InputError("The table has no rows.")
    if not reading.typed_text:
        table = totals.without_labelled(table, reading)
    frame = typed(table, reading)
    rest = totals.without_unlabelled(table, frame, reading)
    if len(rest) < len(table):
        # The total may have made a category of its own, so start over without it.
        frame = typed(rest, replace(reading, notes=[]))
    return by_row(frame, table, reading)
