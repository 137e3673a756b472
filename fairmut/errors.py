"""The errors that users meet, and the wording that they share."""

import difflib
import re
from collections.abc import Collection, Iterable, Sequence
from numbers import Integral
from typing import Any

CONTROLS = re.compile("[\\0-\\t\\v-\\x1f\\x7f-\\x9f\\u202a-\\u202e\\u2066-\\u2069]")


class InputError(ValueError):
    """Input that can't be used. The message names the cause and the remedy."""


class RunError(RuntimeError):
    """A run that could not be completed, though its input was sound."""


def listing(values: Iterable[Any], most: int = 20) -> str:
    """Spell out values for a message, with a count in place of a long tail."""
    shown = [repr(value.item() if hasattr(value, "item") else value) for value in values]
    tail = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + tail


def suggestion(wrong: Any, valid: Iterable[Any]) -> str:
    """A sentence that offers the valid values nearest to `wrong`, or "" if none is near."""
    by_text = {str(value).casefold(): value for value in valid}
    nearest = difflib.get_close_matches(str(wrong).casefold(), by_text)
    return f" Did you mean {listing(by_text[text] for text in nearest)}?" if nearest else ""


def require_choice(what: str, value: Any, valid: Collection[Any]) -> None:
    """Refuse a `value` that is not among the `valid` ones."""
    if value not in list(valid):
        raise InputError(
            f"Unknown {what} {value!r}.{suggestion(value, valid)} Choose from {listing(valid, 50)}."
        )


def refuse_columns(problems: Sequence[str]) -> None:
    """Raise one error for all of a table's bad columns, so that one round of mending will do."""
    if len(problems) == 1:
        raise InputError(problems[0])
    if problems:
        raise InputError("\n- ".join([f"{len(problems)} columns can't be read:", *problems]))


def printable(text: str) -> str:
    """With escapes for the characters by which a cell could steer a terminal."""
    return CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def require_count(name: str, value: int, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or value < least:
        raise InputError(f"{name} must be a whole number of {least} or more, not {value!r}.")
