"""The thesis's tables, from our scores. As there, gaps are absolute."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from compendium.analysis import learners, published
from compendium.analysis.names import join, name, plain_text
from compendium.analysis.own import GAPS as GAPS
from compendium.analysis.own import gaps_of
from fairmut.auditing.report.notation import ABSENT, number
from fairmut.studies import Results
from fairmut.studies.protocols import blind

MARGIN = 0.02
"""The smallest change of a gap that counts as a move."""
STRATEGIES = {"none": "none", "protected": "first", "protected+attributes": "second"}
ORDINALS = {1: "1st", 2: "2nd", 3: "3rd"}
SCORES = ["recall", "accuracy", "precision", *GAPS]


def absolute(rows: pd.DataFrame, gaps: Sequence[str] = ()) -> pd.DataFrame:
    return rows[list(dict.fromkeys([*SCORES, *gaps]))].abs()


def finished(results: Results) -> list[str]:
    """The learners whose runs are complete."""
    return [key for key in learners.planned(results) if results.of(learner=key).complete]


def baseline(rows: pd.DataFrame, gaps: Sequence[str] = ()) -> pd.Series:
    """The mean scores of one learner's unmutated runs."""
    return absolute(rows[rows["rate"] == 0], gaps).mean()


def statistics(table: int, rows: pd.DataFrame, gaps: Sequence[str] = GAPS) -> dict[str, pd.Series]:
    """What one of Tables 5 to 8 and 10 holds of one learner, by statistic and metric."""
    mutants, usual = rows[rows["rate"] > 0], baseline(rows, gaps)
    if table in (5, 6):
        return {"baseline": usual}
    if table == 7:
        sizes = mutants[list(gaps)].abs()
        return {"mean": sizes.mean(), "sd": sizes.std(), "min": sizes.min(), "max": sizes.max()}
    if table == 8:
        best = {gap: blind.winner(rows, gap) for gap in gaps if len(mutants)}
        return {
            f"best {gap}": absolute(row, gaps).astype(float) - usual for gap, row in best.items()
        }
    full = mutants.query("strategy == 'protected' and rate == 1")
    return {"change": absolute(full, gaps).mean() - usual}


def layout(table: int, gaps: Sequence[str]) -> list[tuple[str, str]]:
    """The statistics and metrics of one of the thesis's tables, with these gaps for its two."""
    printed = published.thesis_layout(table)
    performance = [metric for metric in dict.fromkeys(m for _, m in printed) if metric not in GAPS]
    kinds = [f"best {gap}" for gap in gaps] if table == 8 else dict.fromkeys(s for s, _ in printed)
    return printed if list(gaps) == GAPS else list(product(kinds, [*performance, *gaps]))


def compare(table: int, dataset: str, results: Results) -> pd.DataFrame:
    """`published` and `ours`, by learner, statistic and metric."""
    ours = {}
    for learner in learners.planned(results):
        found = statistics(table, results.of(learner=learner).table, gaps_of(results))
        for statistic, metric in layout(table, gaps_of(results)):
            ours[learner, statistic, metric] = found.get(statistic, {}).get(metric, np.nan)
    index = pd.MultiIndex.from_tuples(ours, names=["learner", "statistic", "metric"])
    theirs = published.thesis(table, dataset).reindex(index)
    return theirs.astype(float).to_frame().assign(ours=list(ours.values()))


def gains(dataset: str, results: Results) -> pd.DataFrame:
    """How far the best mutant narrows each gap, in points, by metric and complete learner."""
    both = compare(8, dataset, results).reset_index()
    own = both[both["statistic"] == "best " + both["metric"]]
    own = own.assign(ours=own["ours"].where(own["learner"].isin(finished(results))))
    return -100 * own.set_index(["metric", "learner"])[["published", "ours"]].sort_index()


def ranking(dataset: str, results: Results) -> pd.DataFrame:
    """Table 9: the learners in the order of their gains."""
    found, rows = gains(dataset, learners.sound(results)), {}
    specs = {"ours": ".1f"} | ({"published": ".0f"} if published.in_thesis(dataset) else {})
    places = [ORDINALS.get(n, f"{n}th") for n in range(1, len(learners.planned(results)) + 1)]
    for metric in gaps_of(results):
        of_metric = found[found.index.get_level_values("metric") == metric].droplevel("metric")
        for source, spec in specs.items():
            order = of_metric[source].dropna().sort_values(ascending=False, kind="stable")
            ranked = [f"{name(key)} {number(-gain, spec)}" for key, gain in order.items()]
            rows[metric, source] = ranked + [ABSENT] * (len(places) - len(ranked))
    index = pd.MultiIndex.from_tuples(rows, names=["metric", "source"])
    return pd.DataFrame(rows.values(), index=index, columns=places)


def effects(results: Results) -> pd.DataFrame:
    """Each blind mutant, with how much it widens each gap over its learner's baseline."""
    rows = results.table
    gaps = rows[gaps_of(results)].abs()
    usual = gaps.where(rows["rate"] == 0).groupby(rows["learner"]).transform("mean")
    return rows.assign(**(gaps - usual))[rows["rate"] > 0]


def movers(results: Results) -> pd.DataFrame:
    """For each learner and gap, the mutation with the largest mean effect at the highest rate."""
    moved, rows = effects(results), []
    strongest = moved[moved["rate"] == results.protocol["rate"].max()]
    for learner, mutants in strongest.groupby("learner", sort=False):
        for gap in gaps_of(results):
            means = mutants.groupby(["column", "operator"])[gap].mean()
            if means.isna().all():
                continue
            column, operator = means.abs().idxmax()
            typical = moved.loc[moved["learner"] == learner, gap].abs().median()
            rows.append((learner, gap, column, name(operator), means[column, operator], typical))
    columns = ["learner", "gap", "column", "operator", "effect", "median of all mutants"]
    return pd.DataFrame(rows, columns=columns).set_index(["learner", "gap"])


def leaders(dataset: str, results: Results) -> dict[str, str]:
    """For each gap, the learner with the largest gain; nothing while runs are missing."""
    results = learners.sound(results)
    if not results.complete or len(learners.planned(results)) < 2:
        return {}
    found = gains(dataset, results)["ours"].dropna()
    return {gap: own.idxmax()[1] for gap, own in found.groupby("metric")}


def tops(by_dataset: dict[str, Results]) -> dict[str, set[str]]:
    """For each set whose runs are complete, the learners that lead on a gap."""
    found = {dataset: leaders(dataset, results) for dataset, results in by_dataset.items()}
    return {dataset: set(by_gap.values()) for dataset, by_gap in found.items() if by_gap}


def common_leader(by_dataset: dict[str, Results]) -> str:
    """The answer to RQ1.2."""
    if not (best := tops(by_dataset)):
        return "No data set's runs are complete yet."
    listed = "; ".join(f"{join(sorted(top))} on {name(dataset)}" for dataset, top in best.items())
    answer = join(sorted(set.intersection(*best.values())), empty="No learner")
    which = "" if len(best) == len(by_dataset) else " with complete runs"
    return f"The largest gains go to {listed}. {answer} leads on every set{which}."


def redistributed(results: Results, *, signed: bool = False) -> pd.DataFrame:
    """The mean gaps without redistribution and at 100%, by strategy and learner."""
    gaps = gaps_of(results)
    rows = results.table if signed else results.table.assign(**results.table[gaps].abs())
    before = rows[rows["rate"] == 0].groupby("learner")[gaps].mean()
    after = rows[rows["rate"] == 1].groupby(["strategy", "learner"], sort=False)[gaps].mean()
    both = after.add_suffix("_after").join(before.add_suffix("_before")).astype(float)
    return both[[f"{gap}_{when}" for gap in gaps for when in ("before", "after")]]


def narrowing(results: Results, strategy: str) -> str:
    """The answer to RQ2.1 or RQ2.2 on one data set."""
    results = learners.sound(results)
    table = redistributed(results).query("strategy == @strategy").droplevel("strategy")
    if table.empty:
        return "No fully redistributed model is stored that a conclusion could rest on."
    signed = redistributed(results, signed=True).loc[strategy]
    sentences = []
    for gap in gaps_of(results):
        change = table[f"{gap}_after"] - table[f"{gap}_before"]
        groups = {
            "narrows": change < -MARGIN,
            f"stays within {MARGIN}": change.abs() <= MARGIN,
            "widens": change > MARGIN,
        }
        said = [
            f"{verb} for {join(table.index[which])}"
            for verb, which in groups.items()
            if which.any()
        ]
        sentences.append(f"{plain_text(name(gap))} {'; it '.join(said) or 'is undefined'}.")
        before, after = signed[f"{gap}_before"], signed[f"{gap}_after"]
        if (crossed := (before * after < 0) & (after.abs() > MARGIN)).any():
            sentences.append(f"For {join(signed.index[crossed])} it now favours the other group.")
    return " ".join(sentences)
