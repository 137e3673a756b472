"""Tables and figures as HTML. `book/_static` has their style and their behaviour."""

import base64
import codecs
import html
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from compendium import latex, spreadsheet
from compendium.analysis.links import Link
from compendium.analysis.names import name
from compendium.analysis.retraining import Step
from fairmut.auditing.report.notation import number

LONG = 21
"""Only a text of more characters may wrap."""
WORDS_IN_A_NAME = 16


class Shown(NamedTuple):
    markup: str
    files: dict[str, bytes]
    """By their endings."""


def table(
    frame: pd.DataFrame,
    caption: str,
    spec: str,
    *,
    file: str = "table",
    folded: bool = False,
    filters: Sequence[str] = (),
    brackets: str = "in brackets",
    retrain: Sequence[Step] = (),
) -> Shown:
    """A table under its caption, which links to it as CSV and as LaTeX. Text stays text."""
    keys = [*frame.index.names, *frame.columns]
    headings = [_capital(str(name(key or ""))) for key in keys]
    head = "".join(
        f'<th scope="col"{" data-filter" * (key in filters)}>{_text(heading)}</th>'
        for key, heading in zip(keys, headings, strict=True)
    )
    labels = frame.index.to_frame(index=False).astype(object)
    if frame.index.names != ["column"]:  # a data set's own column names are no keys of ours
        labels = labels.map(name)
    cells = frame.astype(object)
    body = "\n".join(_rows(labels, cells, headings, spec))
    grid = (
        f'<div class="scroll" tabindex="0"><table>\n<thead><tr>{head}</tr></thead>\n'
        f"<tbody>\n{body}\n</tbody></table></div>"
    )
    rows = zip(labels.itertuples(index=False), cells.itertuples(index=False), strict=True)
    texts = [[*map(str, keys), *(_plain(value, spec) for value in values)] for keys, values in rows]
    files = {
        # With the mark, Excel reads UTF-8.
        "csv": codecs.BOM_UTF8 + spreadsheet.as_csv(labels, cells, headings, brackets),
        "tex": latex.table(headings, texts, labels.shape[1], caption),
    }
    links = " ".join(_link(file, ending, content) for ending, content in files.items())
    outer, inner = ("details", "summary") if folded else ("figure", "figcaption")
    markup = (
        f'<{outer} class="result"{_anchor(caption)}>'
        f"<{inner}>{_caption(caption)} {links}</{inner}>\n{grid}{_retraining(retrain)}</{outer}>"
    )
    return Shown(markup, files)


def figure(picture: bytes, caption: str) -> str:
    address = f"data:image/png;base64,{base64.b64encode(picture).decode()}"
    alt = html.escape(_first_sentence(caption))
    return (
        f'<figure class="result"{_anchor(caption)}>'
        f'<img src="{address}" alt="{alt}" style="max-width:100%">'
        f"<figcaption>{_caption(caption)}</figcaption></figure>"
    )


def _rows(labels: pd.DataFrame, frame: pd.DataFrame, headings: list[str], spec: str) -> list[str]:
    """Every row has all its labels, so that it can stand alone when filtered or stacked."""
    rows, above = [], ()
    for keys, values in zip(
        labels.itertuples(index=False), frame.itertuples(index=False), strict=True
    ):
        cells = []
        for depth, key in enumerate(keys, start=1):
            repeated = depth < len(keys) and keys[:depth] == above[:depth]
            cells.append(f'<th scope="row"{" data-repeated" * repeated}>{_text(str(key))}</th>')
        for heading, value in zip(headings[len(keys) :], values, strict=True):
            cells.append(f'<td data-label="{html.escape(heading)}">{_value(value, spec)}</td>')
        rows.append(f"<tr>{' '.join(cells)}</tr>")
        above = keys
    return rows


def _value(value: Any, spec: str) -> str:
    text = _text(_plain(value, spec))
    return f'<a href="{html.escape(value.target)}">{text}</a>' if isinstance(value, Link) else text


def _plain(value: Any, spec: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (
        value
        if isinstance(value, str)
        else number(value, ",.0f" if isinstance(value, int) else spec)
    )


def _text(text: str) -> str:
    """A line break is kept."""
    lines = text.splitlines()
    escaped = " <br>".join(map(html.escape, lines))
    return f'<div class="long">{escaped}</div>' if any(len(n) > LONG for n in lines) else escaped


def _capital(text: str) -> str:
    """A user's `module:name` stays as it is."""
    return text if re.match(r"[\w.]+:\w", text) else text[:1].upper() + text[1:]


def _first_sentence(caption: str) -> str:
    return " ".join(caption.split()).partition(". ")[0]


def _caption(text: str) -> str:
    first, stop, rest = html.escape(" ".join(text.split())).partition(". ")
    return f"<strong>{first}{stop}</strong>{rest}"


def _anchor(caption: str) -> str:
    """A caption that starts with a paper's number can be linked to, as in `#table-10`."""
    found = re.match(r"(Table|Figure) (\d+) of ", caption)
    return f' id="{found[1].lower()}-{found[2]}"' if found else ""


def file_name(caption: str) -> str:
    sentences = " ".join(caption.split()).split(". ")
    title = " ".join(sentences[: 2 if _anchor(caption) else 1])  # "Table 2 of …" says too little
    return "-".join(re.findall(r"\w+", title.lower())[:WORDS_IN_A_NAME])


def _link(file: str, ending: str, content: bytes) -> str:
    """The file lies in the link itself, so it is there in a notebook too."""
    kind, text = {"csv": ("text/csv", "CSV"), "tex": ("application/x-tex", "LaTeX")}[ending]
    address = f"data:{kind};base64,{base64.b64encode(content).decode()}"
    return (
        f'<a class="{ending}" download="{html.escape(file)}.{ending}" href="{address}">{text}</a>'
    )


def _retraining(steps: Sequence[Step]) -> str:
    lines = [
        f"{html.escape(step.purpose)}: <code>{html.escape(step.command)}</code> ({step.cost})."
        for step in steps
    ]
    return f'<p class="retrain"><small>{"<br>".join(lines)}</small></p>' if lines else ""
