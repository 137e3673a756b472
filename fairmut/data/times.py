"""Columns of dates. A column is read in every way that fits all its rows, never by its first."""

import re
from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fairmut.data.dataset import is_numeric
from fairmut.errors import InputError, listing

MONTH_NAMES = (
    "january february march april may june july august september october november december"
).split()
MONTHS = {name[:length]: n for n, name in enumerate(MONTH_NAMES, 1) for length in (3, 4, 9)}
CLOCK = re.compile(
    r"t?(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|gmt|[+-]\d\d:?\d\d))?)"
)
FILLERS = re.compile(
    r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|\b(?:of|at)\b"
)
FIELD = re.compile(r"[0-9]+|[^\s0-9/.,-]+")
FIELD_ORDERS = ("dmy", "mdy", "ymd", "my", "ym")
ISO = re.compile(r"\d{4}-\d\d\b")
DAY = 86_400
LONGEST_SPAN = 50 * 366 * DAY
"""Over a longer time, two digits don't tell a year's century."""
PACKED_FORMATS = {
    6: ["%y%m%d", "%d%m%y", "%m%d%y", "%m%Y"],
    8: ["%d%m%Y", "%m%d%Y", "%Y%d%m"],
    12: ["%d%m%Y%H%M", "%m%d%Y%H%M"],
    14: ["%d%m%Y%H%M%S", "%m%d%Y%H%M%S"],
}
"""How a date may be packed into a whole number, by its count of digits."""
YEAR_FIRST = {6: "%Y%m", 8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
MOST = 0.9
"""Numbers look like dates if this share of them does: a typing error mustn't hide the rest."""


def as_days(column: pd.Series) -> pd.Series | None:
    """Days since the column's first date. None unless it holds dates that read in one way only."""
    readings = [] if is_numeric(column) else _readings(column)
    if not readings or not all(days.equals(readings[0]) for days in readings):
        return None
    return readings[0]


def order_of(column: pd.Series) -> NDArray[np.float64]:
    """A number for each row that rises with its time."""
    if column.hasnans:
        raise InputError(
            f"{column.isna().sum():,} row(s) lack a value of {column.name!r}, so they have no "
            "place in its order. Fill them in, or drop them."
        )
    examples = f"{column.name!r} holds {listing(column.unique(), 3)}"
    # Leading zeros, or more digits than a float has, make text of whole numbers.
    if is_numeric(column) or column.astype("string").str.fullmatch("[0-9]+").all():
        numbers = np.asarray(column, dtype=float)
        if _are_dates_out_of_order(np.unique(numbers)):
            raise InputError(
                f"{examples}, which look like dates whose order as numbers may not be their order "
                "in time. For order_by, write dates as 2024-12-31, or count from 1."
            )
        return numbers
    readings = _readings(column)
    if not readings or not all(days.rank().equals(readings[0].rank()) for days in readings):
        raise InputError(
            f"order_by needs numbers, or dates that can be read in one way only. {examples}. "
            "Write dates as 2024-12-31."
        )
    return np.asarray(readings[0], dtype=float)


def within(column: pd.Series, first: str, last: str) -> NDArray[np.bool_]:
    """Which cells lie in a range of dates, whose ends may be blank. A day counts to its end."""
    found = []
    for order, seconds in _seconds_by_order(column).items():
        with suppress(ValueError, OverflowError):
            low, high = (
                _seconds(end.strip(), order) if end.strip() else np.nan for end in (first, last)
            )
            high += 0 if ":" in last else DAY - 0.001
            found.append(~(np.isnan(seconds) | (seconds < low) | (seconds > high)))
    if not found or any((own != found[0]).any() for own in found):
        raise InputError(
            f"The range {first}..{last} needs numbers, or dates that can be read in one way only. "
            f"{column.name!r} holds {listing(column.dropna().unique(), 3)}. Write dates as "
            "2024-12-31."
        )
    return np.asarray(found[0])


def in_iso(cell: object, column: object) -> pd.Timestamp:
    """A time that is written as 2024-12-31, for a column of times."""
    if ISO.match(str(cell)):
        with suppress(ValueError):
            return pd.Timestamp(str(cell))
    raise InputError(f"{cell!r} in column {column!r} is no time. Write dates as 2024-12-31.")


def _readings(column: pd.Series) -> list[pd.Series]:
    """The days since the first date, under each order of day, month and year that fits all rows."""
    found = _seconds_by_order(column).values()
    return [pd.Series((own - np.nanmin(own)) / DAY, column.index) for own in found]


def _seconds_by_order(column: pd.Series) -> dict[str, NDArray[np.float64]]:
    codes, texts = column.astype("string").str.strip().factorize()
    found = {}
    for order in ["ymd"] if texts.str.match(ISO.pattern).all() else FIELD_ORDERS:
        with suppress(ValueError, OverflowError):
            seconds = np.array([_seconds(text, order) for text in texts])
            if np.ptp(seconds) <= LONGEST_SPAN or texts.str.contains(r"\d{4}").all():
                found[order] = np.where(codes < 0, np.nan, seconds[codes])
    return found


def _seconds(text: str, order: str) -> float:
    """Since 1970. Each time is read alone, so that none takes the offset of the one before."""
    with suppress(ValueError):
        if ISO.match(text):
            return float(pd.Timestamp(text).timestamp())
    return float(pd.Timestamp(_in_iso(text.casefold(), order)).timestamp())


def _in_iso(text: str, order: str) -> str:
    """The date as 2024-12-31, and then its time of day. Raises `ValueError` if it is none."""
    clock = CLOCK.search(text)
    text = FILLERS.sub(" ", CLOCK.sub(" ", text, count=1))
    fields = dict(zip(order, FIELD.findall(text), strict=True))
    year = fields["y"]
    if len(year) == 2 and "d" in fields:
        year = ("19" if year >= "69" else "20") + year  # as POSIX has it
    if len(year) != 4:
        raise ValueError(f"{year} is no year")
    month = MONTHS.get(fields["m"]) or int(fields["m"])
    day = date(int(year), month, int(fields.get("d", 1)))
    return f"{day} {clock[1].upper()}" if clock else str(day)


def _are_dates_out_of_order(numbers: NDArray[np.float64]) -> bool:
    """Whether these distinct, rising numbers look like dates that don't rise with them."""
    if len(numbers) < 2 or numbers[0] < 0 or numbers[-1] >= 1e14:
        return False
    if (numbers % 1 != 0).any():
        return _are_dotted_dates(numbers)
    if len(numbers) > 12 and len(numbers) > MOST * (numbers[-1] - numbers[0]):  # a counter
        return False

    # A day or a month below 10 has lost its leading zero.
    width = len(str(int(numbers[-1])))
    width += width % 2
    if width not in PACKED_FORMATS:
        return False
    digits = pd.Series(numbers.astype(np.int64)).astype(str).str.zfill(width)
    if _unpacked(digits, YEAR_FIRST[width]) is not None:
        return False
    unpacked = (_unpacked(digits, form) for form in PACKED_FORMATS[width])
    if readings := [times for times in unpacked if times is not None]:
        return not all(times.is_monotonic_increasing for times in readings)
    # Without any zeros, as in 112024, the year at the end is all that shows.
    return width <= 8 and bool(_is_year(numbers % 10_000).mean() >= MOST)


def _unpacked(digits: pd.Series, form: str) -> pd.Series | None:
    """The times that the digits stand for, if most of them are times of this form."""
    times = pd.to_datetime(digits, format=form, errors="coerce").dropna()
    times = times[_is_year(times.dt.year.to_numpy())]
    if len(times) < MOST * len(digits):
        return None
    span = (times.max() - times.min()).total_seconds()
    return times if "%Y" in form or span <= LONGEST_SPAN else None


def _are_dotted_dates(numbers: NDArray[np.float64]) -> bool:
    """Whether a point parts two fields of a date, in a way that spoils their order."""
    before = np.floor(numbers)
    after = np.round((numbers - before) * 10_000, 3)  # four digits, so 2020 for 1.202
    if (after % 1 != 0).any():
        return False
    is_month = np.isin(after, np.arange(1, 13) * 100)
    if _is_year(before).all():  # 2024.9 and 2024.11, where October looks like January
        is_short_month = np.isin(after, np.arange(2, 10) * 1000)
        is_late_month = np.isin(after, [1100, 1200])
        return bool(
            (is_month | is_short_month).all() and is_short_month.any() and is_late_month.any()
        )
    month_and_year = (before >= 1) & (before <= 12) & _is_year(after)  # 12.2024
    day_and_month = (before >= 1) & (before <= 31) & is_month  # 31.12
    looks_so = max(month_and_year.mean(), day_and_month.mean()) >= MOST
    return bool(looks_so and (np.diff(after) < 0).any())


def _is_year(numbers: NDArray[np.float64]) -> NDArray[np.bool_]:
    return (numbers >= 1900) & (numbers <= 2100)
