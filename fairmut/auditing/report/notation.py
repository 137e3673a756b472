"""How numbers, faults and lists are written in pages and reports."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from fairmut.metrics import METRICS

ABSENT = "–"


def number(value: Any, spec: str = ".3f") -> str:
    """With a true minus sign, no negative zero, and a dash for what is undefined."""
    if pd.isna(value):
        return ABSENT
    sign = "+" if spec.startswith("+") else ""
    return format(float(value), f"{sign}z{spec.removeprefix('+')}").replace("-", "−")


def points(share: float, digits: int = 0, *, signed: bool = False) -> str:
    """A difference of two rates. A point is a hundredth."""
    text = number(100 * share, f"{'+' if signed else ''}.{digits}f")
    return f"{text} point{'' if text.lstrip('+−') == '1' else 's'}"


def exact_points(share: float) -> str:
    """A limit or a margin, as the user gave it."""
    return f"{100 * share:g} point{'' if share == 0.01 else 's'}"


def in_units(value: float, metric: str, digits: int = 0) -> str:
    """A ratio as it is, a gap in points, and any other score in percent."""
    if METRICS[metric].is_ratio:
        return number(value, f".{2 + digits}f")
    if METRICS[metric].fair is None:
        return number(value, f".{digits}%")
    return number(100 * value, f"+.{digits}f")


def size_of(effect: float, metric: str) -> str:
    return f"{abs(effect):.2f}" if METRICS[metric].is_ratio else points(abs(effect), 1)


def with_interval(estimate: float, low: float, high: float, metric: str, digits: int = 0) -> str:
    middle, first, last = (in_units(value, metric, digits) for value in (estimate, low, high))
    return middle if middle == ABSENT else f"{middle} ({first} to {last})"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(rate: float) -> str:
    return f"{100 * rate:g}%"


def name_of(row: Any) -> str:
    """The fault of a row in a table of mutants, with its column."""
    return str(row.fault) if pd.isna(row.column) else f"{row.fault} ({row.column})"


def name_with_rate(row: Any) -> str:
    return name_of(row) if pd.isna(row.rate) else f"{name_of(row)} at {percent(row.rate)}"


def first_few(items: Iterable[str], most: int = 12) -> str:
    """With a count in place of the rest. An item may hold commas, so the list has semicolons."""
    items = list(items)
    if len(items) > most:
        items[most:] = [f"and {len(items) - most} more"]
    return "; ".join(items)
