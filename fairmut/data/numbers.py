"""Numbers as people write them: with either decimal mark, grouped digits, a unit or a bound."""

import math
import re
import unicodedata
from typing import NamedTuple

import pandas as pd

MARKS = ".,"
CURRENCIES = "$€£¥₹₩₽₺"
MULTIPLIERS = {"k", "m", "mn", "mio", "bn", "tsd", "thousand", "million", "billion", "lakh"}

PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
DIGIT = re.compile(r"\d")
GROUPED_BY_POINTS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
SYMBOL = re.compile(rf"[{CURRENCIES}]\s*|\s*[{CURRENCIES}%]$")
WORD = re.compile(r"^([A-Z]{3}) (?=[\d-])|(?<=[\d+])(?: ([^\W\d]+)|([^\W\d]{2,}))\.?$")
BOUND = re.compile(r"^(?:[<>]=?|[≤≥~])\s*|(?<=\d)\+$")
ACCOUNTANTS_MINUS = re.compile(r"\((.*)\)|(.*\d)-")


class Number(NamedTuple):
    """What a text stands for, and how it was dressed."""

    with_point: float
    """NaN if it is no number under this decimal mark."""
    with_comma: float
    symbol: str = ""
    """A currency or %."""
    word: str = ""
    """A unit, such as `month` or `eur`."""
    guess: str = ""
    """`minus` for (5) and 5-, `bound` for 90+ and <5, `dash` for an accountant's zero."""


def parse(text: str) -> Number | None:
    """None if the text is no number."""
    if PLAIN.fullmatch(text):  # as nearly all cells are
        value = float(text)
        if GROUPED_BY_POINTS.fullmatch(text):
            return Number(value, float(text.replace(".", "")))
        return Number(value, math.nan if "." in text else value)

    if not (DIGIT.search(text) or SYMBOL.search(text)):
        return None

    # Take off what is written around the digits, from the outside in.
    text = unicodedata.normalize("NFKC", text).replace("−", "-").removeprefix("'")
    symbol = word = guess = ""
    if found := SYMBOL.search(text):
        symbol = found[0].strip()
        text = SYMBOL.sub("", text, count=1)
    if found := WORD.search(text):
        word = "".join(found.groups("")).casefold().removesuffix("s")
        text = WORD.sub("", text)
    if symbol and symbol != "%" and text in ("-", "–", "—"):
        return Number(0.0, 0.0, symbol, guess="dash")
    if BOUND.search(text):
        guess = "bound"
        text = BOUND.sub("", text)
    elif found := ACCOUNTANTS_MINUS.fullmatch(text):
        guess = "minus"
        text = "-" + "".join(found.groups(""))
    with_point, with_comma = (_under(mark, text) for mark in MARKS)
    if math.isnan(with_point) and math.isnan(with_comma):
        return None
    return Number(with_point, with_comma, symbol, word, guess)


def reach(text: str, value: float) -> pd.Interval:
    """The numbers that a bound such as `<5` stands for."""
    low = -math.inf if re.search("[<≤]", text) else value
    high = math.inf if re.search(r"[>≥]|\d\+", text) else value
    return pd.Interval(low, high, "neither" if re.search("[<>](?!=)", text) else "both")


def is_number(text: str) -> bool:
    """Whether a text is a bare number, under either mark."""
    return any(pattern.fullmatch(text) for pattern in _PATTERNS.values())


def _under(mark: str, text: str) -> float:
    if not _PATTERNS[mark].fullmatch(text):
        return math.nan
    return float(re.sub(rf"[^\deE+\-{mark}]", "", text).replace(mark, "."))


def _pattern(mark: str) -> re.Pattern[str]:
    decimal = re.escape(mark)
    grouping = f"[{MARKS.replace(mark, '')} '’\u00a0\u202f]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{grouping}\d{{2,3}})*{grouping}\d{{3}})"
    return re.compile(rf"[+-]?(?:{whole}(?:{decimal}\d*)?|{decimal}\d+)(?:[eE][+-]?\d+)?")


_PATTERNS = {mark: _pattern(mark) for mark in MARKS}
