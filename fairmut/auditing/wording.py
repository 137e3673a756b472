"""An audit in words, for the terminal and the report."""

import math
import textwrap
from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:
    from fairmut.auditing.result import Audit

METRICS = {
    "spd": "parity gap",
    "eod": "opportunity gap",
    "fpr_difference": "gap in false positive rates",
    "equalized_odds": "equalized odds gap",
    "disparate_impact": "ratio of selection rates",
}
SCOPE = "Verdicts hold for this data set and this model, not for others like them."


def percent(rate: float) -> str:
    return f"{100 * rate:g}%"


def fault(row: Any) -> str:
    return str(row.fault) if pd.isna(row.column) else f"{row.fault} ({row.column})"


def mutant(row: Any) -> str:
    return fault(row) if pd.isna(row.rate) else f"{fault(row)} at {percent(row.rate)}"


def finding(result: "Audit") -> str:
    metric, margin = result._rules.metric, result._rules.margin
    gap, low, high = result.baseline.loc[metric]
    if math.isnan(gap):
        return (
            f"The {METRICS[metric]} ({metric}) is undefined for this model, so nothing is judged."
        )
    interval = f"95% interval {low:z.3f} to {high:z.3f}"
    start = f"The {METRICS[metric]} ({metric}) is {gap:z.3f} ({interval})"
    points = result.breaking_points
    fragile = points[points["verdict"] == "fragile"]
    if len(fragile):
        first = next(fragile.sort_values(["rate", "rows"]).itertuples())
        return (
            f"{start}; {len(fragile)} of {len(points)} faults move it by more than {margin:g}, "
            f"first {mutant(first)}: {first.rows:,} rows shift it by {first.effect:+z.3f} while "
            f"accuracy changes by {first.accuracy_change:+z.3f}."
        )
    if unsettled := (points["verdict"] != "robust").sum():
        return (
            f"{start}; no fault is shown to move it by more than {margin:g}, but {unsettled} of "
            f"{len(points)} could not be settled."
        )
    return f"{start}, and none of the {len(points)} faults moves it by more than {margin:g}."


def breaking_point(row: Any) -> str:
    """What became of one fault, from its row of `Audit.breaking_points`."""
    if row.verdict == "error":
        return str(row.cause)
    if row.verdict == "fragile":
        at = "" if pd.isna(row.rate) else f"from {percent(row.rate)} "
        return f"{at}({row.rows:,} rows): {row.direction} the gap, {row.effect:+z.3f}"
    if pd.isna(row.robust_to):
        return ""
    return f"robust up to {percent(row.robust_to)}"


def gate(result: "Audit") -> str:
    """The gate's outcome with its reasons; without a gate, what would fail any."""
    rules, objections = result._rules, " ".join(result._objections())
    if rules.limit is None:
        return objections
    if objections:
        return f"Failed. {objections}"
    under = "" if rules.tolerate is None else f", under faults up to {percent(rules.tolerate)} too"
    return f"Passed. The gap is within the limit {rules.limit:g}{under}."


def summary(result: "Audit") -> str:
    points = list(result.breaking_points.itertuples())
    width = max((len(fault(row)) for row in points), default=0)
    rows = [f"  {fault(r):{width}}  {r.verdict:12}  {breaking_point(r)[:120]}" for r in points]
    paragraphs = [
        textwrap.fill(finding(result), 100),
        "\n".join(row.rstrip() for row in rows),
        "\n".join(textwrap.fill(f"Note: {note}", 100) for note in result.notes),
        f"{result.fits:,} fits. {SCOPE}",
        textwrap.fill(gate(result), 100),
    ]
    return "\n\n".join(filter(None, paragraphs))
