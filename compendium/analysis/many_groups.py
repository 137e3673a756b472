"""An audit's groups, for reading."""

import json
from pathlib import Path

import pandas as pd

from compendium.analysis.names import join
from fairmut.auditing.report.notation import ABSENT, number, with_interval

CENSUS = Path(__file__).parents[2] / "benchmarks/results/census.json"
CAPTION = """Each group's parity gap against its reference. The intervals hold together with 95%
confidence, and the grey area is within the limit. Groups that are too small are left out."""
ON_FAULTS = """The group whose gap each fault moves most, the largest such change, and the smallest
rate at which the fault surely moves any group's gap by over 0.02. A dash means none. The manual
describes each fault."""


def census() -> tuple[pd.DataFrame, pd.DataFrame, float]:
    """The stored audit of ACS Income: its gaps, its breaking points and its pooled gap."""
    text = CENSUS.read_text(encoding="utf-8")
    stored = json.loads(text.replace("RAC1P=", "race=").replace("SEX=", "sex="))
    gaps = pd.DataFrame(stored["gaps"])
    return gaps, pd.DataFrame(stored["breaking_points"]), stored["baseline"]["estimate"]


def reading(gaps: pd.DataFrame, pooled: float) -> str:
    judged = gaps[gaps["status"] != "too small"]
    worst = judged.loc[judged["estimate"].idxmin()]
    statuses = join(f"{n} {status}" for status, n in gaps["status"].value_counts().items())
    return (
        f"Between the privileged race and everyone else, the gap is {number(pooled)}. **The group "
        "that is worst off is "
        f"{worst['group']}, with {number(worst['estimate'])}:** {worst['rate']:.0%} of it get the "
        f"favourable outcome, against {worst['reference_rate']:.0%} of {worst['reference']}. The "
        f"{len(gaps)} groups come out as {statuses}."
    )


def listed(gaps: pd.DataFrame) -> pd.DataFrame:
    rows = {
        row.group: {
            "rows": f"{row.rows:,}",
            "gap, in points": with_interval(row.estimate, row.low, row.high, "spd", 1),
            "status": row.status,
        }
        for row in gaps.sort_values("estimate").itertuples()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("group")


def hardest_hit(points: pd.DataFrame) -> pd.DataFrame:
    ranked = points.sort_values("rank").set_index("fault")
    ranked = ranked.rename(lambda fault: fault.replace("_", " "))
    effects, rates = (ranked[column].astype(float) for column in ("hardest_effect", "hit_from"))
    return pd.DataFrame(
        {
            "group hit hardest": ranked["hardest_hit"].fillna(ABSENT),
            "change of its gap": effects.map(lambda effect: number(effect, "+.3f")),
            "from a rate of": rates.map(lambda rate: number(rate, ".0%")),
        }
    )
