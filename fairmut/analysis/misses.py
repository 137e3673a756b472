"""Which of the scoreboard's explanations covers a number that is not reproduced."""

from typing import Any

UNEXPLAINED = "unexplained"


def note(row: Any) -> str:
    """The heading, on the scoreboard's page, of the explanation."""
    return UNEXPLAINED


def explain(board: Any, stored: Any) -> str:
    return "x"
