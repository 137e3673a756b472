"""A table of the book as LaTeX. It needs the package booktabs, and graphicx to fit the page."""

import re
from collections.abc import Sequence

SIGNS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{sign: f"${sign}$" for sign in "<>|"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # after a line's end, these would be its options
    **{"−": "$-$", "±": r"$\pm$", "×": r"$\times$", "✗": r"$\times$", "✓": r"$\surd$"},
    **{"≤": r"$\leq$", "≥": r"$\geq$", "→": r"$\to$", "≈": r"$\approx$", "√": r"$\surd$"},
}
LONG = 40
"""A column with a longer text wraps."""


def table(
    headings: Sequence[str], rows: Sequence[Sequence[str]], labels: int, caption: str
) -> bytes:
    """The first so many columns are `labels`. One that repeats the row above is left blank."""
    kinds = [
        _alignment(cells, place < labels) for place, cells in enumerate(zip(*rows, strict=True))
    ]
    lines = []
    above: tuple[str, ...] = ()
    for row in map(tuple, rows):
        repeated = sum(row[:depth] == above[:depth] for depth in range(1, labels))
        lines.append(_line(["" if place < repeated else cell for place, cell in enumerate(row)]))
        above = row
    parts = [
        r"% Needs \usepackage{booktabs} and \usepackage{graphicx}.",
        r"\begin{table}",
        r"\centering\small\setlength{\belowcaptionskip}{6pt}",
        rf"\caption{{{escaped(caption)}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join(kinds) or 'l' * len(headings)}}}",
        *[r"\toprule", _line(headings), r"\midrule", *lines, r"\bottomrule"],
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "".join(f"{part}\n" for part in parts).encode()


def escaped(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(SIGNS))


def _line(cells: Sequence[str]) -> str:
    return " & ".join(map(escaped, cells)) + r" \\"


def _alignment(cells: Sequence[str], is_label: bool) -> str:
    if max(map(len, cells)) > LONG:
        return "p{6cm}"
    return "l" if is_label or any(re.match(r"[A-Za-z]{2}", cell) for cell in cells) else "r"
