"""From the verdicts at each rate to one row per fault, and the faults' order of danger."""

from typing import Any

import numpy as np
import pandas as pd

from fairmut.auditing.judge.standing import IDLE
from fairmut.auditing.tally import IDENTITY

GRAVITY = {"fragile": 0, "error": 1, "inconclusive": 2, "robust": 3}
COLUMNS = [
    *[*IDENTITY, "verdict", "rate", "rows", "effect", "direction", "accuracy_change"],
    *["robust_to", "cause", "hardest_hit", "hardest_effect", "hit_from"],
]


def table(mutants: pd.DataFrame, effects: pd.DataFrame, evidence: pd.DataFrame) -> pd.DataFrame:
    """`Audit.breaking_points`, from its `table`, `effects` and `evidence`."""
    found = [
        _breaking_point(own.sort_values("rate")) | _hardest_hit(own.index, mutants, effects)
        for _, own in mutants.groupby(IDENTITY, dropna=False, sort=False)
    ]
    points = by_fault_table(found, COLUMNS)
    return points.assign(rank=_ranks(points, evidence))


def moves_a_gap(point: Any) -> Any:
    """Whether a fault surely moves the two sides' gap or any group's. For one row, or for all."""
    return (point.verdict == "fragile") | pd.notna(point.hardest_hit)


def by_fault_table(rows: list[dict[str, Any]], columns: list[str]) -> pd.DataFrame:
    """Rows about faults as a table, in which a column named 0 doesn't turn into 0.0."""
    found = pd.DataFrame(rows, columns=columns).astype({"rows": "Int64", "rate": float})
    return found.assign(column=pd.Series([row["column"] for row in rows], dtype=object))


def _breaking_point(mutants: pd.DataFrame) -> dict[str, Any]:
    """The first of one fault's gravest mutants, which come in the order of their rates."""
    if (mutants["cause"] != IDLE).any():
        mutants = mutants[mutants["cause"] != IDLE]
    gravest = dict(mutants.iloc[mutants["verdict"].map(GRAVITY).argmin()])
    if gravest["verdict"] != "fragile":  # then it has no breaking point, and so no rate or effect
        gravest = {name: gravest[name] for name in [*IDENTITY, "verdict", "cause"]}
    robust_so_far = (mutants["verdict"] == "robust").cummin()
    return gravest | {"robust_to": mutants["rate"][robust_so_far].max()}


def _hardest_hit(places: pd.Index, mutants: pd.DataFrame, effects: pd.DataFrame) -> dict[str, Any]:
    """The group that the mutants at these places surely move most, if they move any."""
    # Each mutant in turn has one row of `effects` per group.
    place_of_row = np.arange(len(effects)) // max(len(effects) // len(mutants), 1)
    moved = effects[np.isin(place_of_row, places) & (effects["verdict"] == "fragile")]
    if moved.empty:
        return {}
    # By the end of the interval that is nearer to 0, or a small group's noise would win.
    hardest = moved.loc[moved[["low", "high"]].abs().min(axis="columns").idxmax()]
    return dict(
        hardest_hit=hardest["group"], hardest_effect=hardest["effect"], hit_from=moved["rate"].min()
    )


def _ranks(points: pd.DataFrame, evidence: pd.DataFrame) -> pd.Series:
    """First the faults that move a gap: those with evidence, then by their breaking point."""
    numbers = points[["rate", "hit_from", "effect", "hardest_effect", "robust_to"]].astype(float)
    keys = {
        "gravity": points["verdict"].map(GRAVITY).mask(moves_a_gap(points), 0),
        "without_evidence": ~points["fault"].isin(evidence["fault"]),
        "rate": numbers[["rate", "hit_from"]].min(axis="columns"),
        "effect": -numbers["effect"].fillna(numbers["hardest_effect"]).abs(),
        "safe_to": numbers["robust_to"].fillna(0),
    }
    order = pd.DataFrame(keys).sort_values(list(keys)).index
    return pd.Series(range(1, len(order) + 1), order, dtype=int)
