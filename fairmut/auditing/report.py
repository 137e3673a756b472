"""The audit as one self-contained page."""

import base64
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2

from fairmut.auditing import wording
from fairmut.auditing.screening import FEWEST_ROWS
from fairmut.auditing.trial import TEST_SIZE
from fairmut.auditing.verdicts import LOOKS
from fairmut.notation import number
from fairmut.plots import audit as plots
from fairmut.plots import style

if TYPE_CHECKING:
    from fairmut.auditing.result import Audit


def page(result: "Audit") -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<link rel="icon" href="data:,"><title>Fairness audit</title></head>'
        f"<body>{fragment(result)}</body></html>\n"
    )


def fragment(result: "Audit") -> str:
    """The report with styles that stay inside it, so that it can sit in a notebook."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = number
    rules = result._rules
    panels = plots.panels(result.table, rules.margin)
    return environment.get_template("report.html.jinja").render(
        result=result,
        rules=rules,
        wording=wording,
        recipe=result._recipe(),
        meanings=result._meanings,
        panels=[(name, base64.b64encode(style.png(panel)).decode()) for name, panel in panels],
        looks=LOOKS,
        test_size=TEST_SIZE,
        fewest_rows=FEWEST_ROWS,
    )
