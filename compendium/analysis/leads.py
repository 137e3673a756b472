"""By how much our stream learners beat the others, and where FairLogistic's lead comes from."""

from collections.abc import Mapping, Sequence

import pandas as pd

from compendium.analysis import streams
from compendium.analysis.names import name
from fairmut.auditing.report.notation import number
from fairmut.intervals import t_interval
from fairmut.studies import Results

AIMING = {
    "eod": ["cfsmote-arf", "cfsmote-hat", "fabboo-eqop", "fabboo-eqop-reversed"],
    "spd": ["fabboo-sp", "fabboo-sp-reversed"],
}
"""The published learners that are meant to close each gap."""
COLUMNS = [
    "rival",
    "lead",
    "margin",
    "lead in plain accuracy",
    "gap",
    "the rival's gap",
    "flip rate",
]
LADDER = {
    "cfsmote-arf": "CFSMOTE-ARF, the paper's best",
    "forest-threshold": "river's forest, with our threshold",
    "logistic-weights": "river's regression, with four weights",
    "linear": "our regression, with four weights",
    "fairlogistic-eod": "our regression, steered: FairLogistic-EOD",
    "fairlogistic-eod-forest": "the same, with a small forest",
    "fairlogistic-unsteered": "our regression, with neither",
}


def leads(
    by_dataset: Mapping[str, Results], gap: str, learner: str, among: Sequence[str]
) -> pd.DataFrame:
    """By data set: a learner against that of its rivals which has the best balanced accuracy."""
    rows = {}
    for dataset, found in by_dataset.items():
        ours = streams.by_shuffle(found, learner)
        rivals = {key: streams.by_shuffle(found, key) for key in _able(found, among)}
        if ours.empty or not rivals:
            continue
        best = max(rivals, key=lambda key: rivals[key]["balanced_accuracy"].mean())
        lead = (ours - rivals[best]).dropna(subset="accuracy")
        interval = t_interval(lead["balanced_accuracy"], alpha=0.05)
        rows[dataset] = {
            "rival": name(best),
            "lead": float(interval.estimate),
            "margin": float(interval.high - interval.estimate),
            "lead in plain accuracy": lead["accuracy"].mean(),
            "gap": ours[gap].mean(),
            "the rival's gap": rivals[best][gap].mean(),
            "flip rate": ours["flip_rate"].mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index").reindex(columns=COLUMNS)


def lead_table(found: pd.DataFrame) -> pd.DataFrame:
    """`leads` for reading."""
    balanced = [f"{number(row.lead, '+.1f')} ± {row.margin:.1f}" for row in found.itertuples()]
    shown = found.drop(columns="margin").assign(lead=balanced)
    shown["lead in plain accuracy"] = [number(n, "+.1f") for n in found["lead in plain accuracy"]]
    return shown.rename(columns={"lead": "lead in balanced accuracy"}).rename_axis("dataset")


def tally(found: pd.DataFrame) -> str:
    """Of a table of `leads`."""
    ahead = (found["lead"] > found["margin"]).sum()
    behind = (found["lead"] < -found["margin"]).sum()
    return (
        f"ahead on {ahead} of {len(found)} streams, behind on {behind or 'none'}, "
        f"and within chance on {len(found) - ahead - behind or 'none'}"
    )


def ladder(whole: Results, parts: Results) -> pd.DataFrame:
    """From the studies `streams` and `balancing` on one data set, which share their shuffles."""
    weighted = parts.of(method="weights", cells=4)
    rows = {
        words: streams.by_shuffle(weighted if key == "linear" else whole, key).mean()
        for key, words in LADDER.items()
    }
    return pd.DataFrame(rows).T[["balanced_accuracy", "accuracy", "eod"]].rename_axis("learner")


def on_the_ladder(found: pd.DataFrame) -> str:
    accuracy = {key: found.at[words, "balanced_accuracy"] for key, words in LADDER.items()}
    over = {key: own - accuracy["cfsmote-arf"] for key, own in accuracy.items()}
    return (
        f"`FairLogistic` leads the paper's best learner by {over['fairlogistic-eod']:.1f} points. "
        f"**Of those, {over['linear']:.1f} need no steering**: our regression keeps them with four "
        f"weights in its place. With those, river's regression leads by "
        f"{over['logistic-weights']:.1f}. Its forest with our threshold leads by "
        f"{over['forest-threshold']:.1f}, but leaves the gap open."
    )


def _able(found: Results, rivals: Sequence[str]) -> list[str]:
    """Where FABBOO also ran the other way round, its usual direction corrects nothing."""
    trained = set(found.table["learner"])
    return [key for key in rivals if key in trained and f"{key}-reversed" not in trained]
