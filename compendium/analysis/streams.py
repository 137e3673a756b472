"""The stream paper's tables, from our scores, in its units."""

from collections.abc import Mapping, Sequence

import pandas as pd

from compendium.analysis import learners, published
from compendium.analysis.names import join, name, runs
from compendium.analysis.own import in_points
from fairmut.auditing.report.notation import ABSENT, number
from fairmut.metrics import METRICS
from fairmut.studies import Results
from fairmut.studies.own_learner import is_own

PERFORMANCE = ["accuracy", "balanced_accuracy", "recall", "geometric_mean"]
FAIRNESS = ["spd", "disparate_impact", "eod", "fpr_difference", "flip_rate"]
IN_THE_PAPER = {
    "disparate_impact": "Disparate Impact (1 − ratio)",
    "flip_rate": "Individual Fairness (flip rate)",
}
TABLE_2 = ["cfsmote-hat", "csmote-hat"]
RIVALS = ["cfsmote-arf", "fabboo-eqop", "fabboo-sp", "faht"]
BUFFERS = ["fabboo-eqop", "fabboo-eqop-short"]
MERITS = ["faht", "faht-port"]
ABLATION = [
    "cfsmote-hat",
    "hat",
    *(f"cfsmote-hat-{v}" for v in ("untested", "reset-error", "no-reset")),
]


def shown(results: Results, usual: Sequence[str], named: Sequence[str] | None) -> list[str]:
    """Those with runs among a page's usual learners, the named ones and the user's own."""
    trained = learners.with_runs(results)
    wanted = dict.fromkeys([*usual, *(named or []), *filter(is_own, trained)])
    return [learner for learner in wanted if learner in trained] or list(usual)


def is_shuffled(results: Results) -> bool:
    return "split" not in results.protocol or bool(results.protocol["split"].notna().all())


def repeats(results: Results) -> str:
    """What the runs of one learner differ in."""
    return "shuffles" if is_shuffled(results) else "seeds"


def against(results: Results, reference: str) -> pd.DataFrame:
    """Each own learner's scores minus the reference's on the same runs, with a 95% interval."""
    found = {}
    for learner in filter(is_own, learners.with_runs(results)):
        change = (by_shuffle(results, learner) - by_shuffle(results, reference)).dropna(how="all")
        found[learner] = change.apply(in_points)
    return pd.DataFrame(found).rename(IN_THE_PAPER).rename_axis("metric")


def reading(results: Results, shown: Sequence[str]) -> str:
    """Which of these learners leads on each score."""
    rows = learners.sound(results.of(learner=list(shown))).table
    means = in_paper_units(rows).groupby(rows["learner"], sort=False).mean()
    if len(means) < 2:
        return ""
    said = []
    for score, word in [("balanced_accuracy", "highest"), ("spd", "smallest"), ("eod", "smallest")]:
        order = means[score].dropna().sort_values(ascending=word == "smallest")
        if len(order) > 1:
            first, second = (f"{name(key)} ({value:.1f})" for key, value in order.head(2).items())
            said.append(
                f"- The {word} mean {METRICS[score].title} is that of {first}, then {second}."
            )
    return "\n".join([*said, "", "A lead smaller than the deviations in the table is a tie."])


def in_paper_units(scores: pd.DataFrame) -> pd.DataFrame:
    """Percent, with the size of each gap. That of a ratio r is 1 − min(r, 1/r)."""
    shown = scores[PERFORMANCE + FAIRNESS].abs()
    return 100 * shown.assign(
        disparate_impact=METRICS["disparate_impact"].size(scores["disparate_impact"])
    )


def by_shuffle(results: Results, learner: str) -> pd.DataFrame:
    """One learner's scores in those units, so that two learners' can be subtracted."""
    return in_paper_units(results.of(learner=learner).table.set_index("repeat"))


def at_a_glance(scores: Mapping[str, pd.Series]) -> pd.DataFrame:
    """The main scores of single runs, in the paper's units."""
    table = in_paper_units(pd.DataFrame(scores).T).rename_axis("learner")
    return table[["balanced_accuracy", "recall", "spd", "eod", "flip_rate"]]


def compare(dataset: str, results: Results, learners: Sequence[str]) -> pd.DataFrame:
    """By learner and metric: `ours` and `sd` over the shuffles, and what the paper prints."""
    ours = {}
    for learner in learners:
        scores = in_paper_units(results.of(learner=learner).table)
        spread = scores.std(ddof=0) if len(scores) > 1 else float("nan")
        ours[learner] = pd.DataFrame({"ours": scores.mean(), "sd": spread})
    theirs = published.stream_paper(dataset).astype(float)
    table = pd.concat(ours, names=["learner", "metric"])
    return table.join(theirs.reindex(table.index))


def _changes(results: Results) -> dict[str, pd.DataFrame]:
    """Each variant of the ablation minus CFSMOTE-HAT, in points, by shuffle."""
    first, *others = (by_shuffle(results, key) for key in ABLATION)
    return {key: (other - first).dropna() for key, other in zip(ABLATION[1:], others, strict=True)}


def differences(results: Results) -> pd.DataFrame:
    """The ablation's changes as mean ± standard error."""

    def cell(change: pd.Series) -> str:
        mean, error = number(change.mean(), "+.2f"), number(change.sem(), ".2f")
        return f"{mean} ± {error}" if len(change) else ABSENT

    columns = {
        learner: [*(cell(changes[metric]) for metric in changes), runs(results.of(learner=learner))]
        for learner, changes in _changes(results).items()
    }
    return pd.DataFrame(columns, pd.Index([*PERFORMANCE, *FAIRNESS, "Shuffles"], name="metric"))


def ablation(results: Results) -> str:
    """For each variant, the scores that it moves by more than a point and two standard errors."""
    lines = []
    for learner, change in _changes(results).items():
        if len(change) > 1:
            moved = change.mean()[change.mean().abs() > (2 * change.sem()).clip(lower=1)]
            listed = (f"{name(metric)} ({number(by, '+.1f')})" for metric, by in moved.items())
            lines.append(f"- **{name(learner)}:** {join(listed, empty='none')}.")
    return (
        "These scores change by more than a point and two standard errors:\n\n" + "\n".join(lines)
        if lines
        else ""
    )
