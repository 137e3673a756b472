"""Every published number that we recompute, judged by one rule."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from compendium.analysis import chance, data, misses, moa, rule, streams, thesis
from compendium.analysis.names import name
from compendium.analysis.stored import Stored, remembered
from fairmut.auditing.report.notation import number
from fairmut.studies import Results
from fairmut.studies.protocols.thesis import DATASETS, LEARNERS

COLUMNS = ["kind", "source", "table", "dataset", "learner", "statistic", "metric"]
COLUMNS += ["published", "ours", "one_split", "spread", "digits", "complete"]
EVIDENCE = ["least", "most", "elsewhere", "published_sd", "ours_moa", "sd_moa"]
EVIDENCE += [f"{end}_{reading}" for reading in misses.READINGS for end in ("least", "most")]
"""What `misses` goes by."""


def board(stored: Stored) -> pd.DataFrame:
    """One row per number. `kind` tells scores from facts about the data."""
    parts = [*_thesis(stored), *_streams(stored), *_data()]
    table = pd.concat(
        [part.reindex(columns=COLUMNS + EVIDENCE) for part in parts], ignore_index=True
    )
    table["verdict"] = rule.judge(table)
    table["note"] = [
        misses.note(row) if row["verdict"] == rule.MISSED else "" for _, row in table.iterrows()
    ]
    return table.assign(repeats=rule.repeats(table), wrong_learners=rule.wrong_learners(table))


def stream_board(stored: Stored) -> pd.DataFrame:
    """The stream paper's scores alone, with their verdicts."""
    table = pd.concat(_streams(stored), ignore_index=True)
    return table.assign(verdict=rule.judge(table))


def headline(table: pd.DataFrame) -> str:
    """The count for each paper, beside what the wrong learner would get."""
    lines = []
    for source, row in rule.controls(table, ["source"]).iterrows():
        lines.append(
            f"- {name(source)}: **{row['reproduced']} of {row['scores']} scores are reproduced** "
            f"({row['right learner']:.0%}). Held against our runs of a wrong learner, "
            f"{row['wrong learner']:.0%} would pass too."
        )
    if waiting := (rule.counted(table)["verdict"] == rule.OPEN).sum():
        lines.append(f"- {waiting} scores can't be compared until their runs are complete.")
    return "\n".join(lines)


def on_counting(table: pd.DataFrame) -> str:
    facts = table.loc[table["kind"] != "scores", "verdict"]
    return (
        f"The thesis prints {(table['repeats'] != '').sum()} of its scores twice, and each is "
        "counted once. Facts about the data, such as a column's range, are counted apart: "
        f"{(facts == rule.REPRODUCED).sum()} of {len(facts)} are reproduced to the digit."
    )


def discrimination(table: pd.DataFrame) -> pd.DataFrame:
    """The controls for each published table, with the gaps apart from the other scores."""
    scores = table[table["kind"] == "scores"]
    scores = scores.sort_values(["source", "table"], key=_reading_order, kind="stable")
    scores = scores.assign(
        table=scores["table"].map(_place),
        of=np.where(scores["metric"].isin(streams.FAIRNESS), "gaps", "performance"),
    )
    return rule.controls(scores, ["source", "table", "of"])


def listed(table: pd.DataFrame) -> pd.DataFrame:
    """The board for reading: scores before facts, and Table 2 before Table 10."""
    rows = table.sort_values(["kind", "source", "table"], key=_reading_order, kind="stable")
    cells = pd.DataFrame(map(_in_words, rows.itertuples()), dtype=object)  # links stay links
    return cells.set_index(["paper", "data set"])


def _in_words(row: Any) -> dict[str, str]:
    is_score = row.kind == "scores"
    printed, finer = f",.{row.digits:.0f}f", f",.{row.digits + is_score:.0f}f"
    statistic = "" if row.statistic in ("baseline", "change") else row.statistic
    what = [name(row.learner), name(row.metric) if is_score else row.metric, name(statistic)]
    ours = number(row.ours, finer) + f" ± {number(row.spread, finer)}" * is_score
    if pd.notna(row.one_split):
        ours += f"\none split: {number(row.one_split, finer)}"
    title = f"{_place(row.table)}: {', '.join(filter(None, what))}"
    if row.repeats:
        title += f" (repeats {row.repeats}, and is not counted again)"
    return {
        "paper": name(row.source),
        "data set": name(row.dataset),
        "number": title,
        "published": number(row.published, printed),
        "ours": ours,
        "verdict": row.verdict,
        "cause": misses.link(row.note) if row.note else "",
    }


def _place(title: str) -> str:
    return f"Section {title}" if "." in title else f"Table {title}"


def _reading_order(column: pd.Series) -> pd.Series:
    return column != "scores" if column.name == "kind" else column.str.zfill(8)


def _thesis(stored: Stored) -> Iterator[pd.DataFrame]:
    for table, dataset in product((5, 6, 7, 8, 10), DATASETS):
        study = stored["redistribution" if table in (6, 10) else "blind", dataset]
        yield thesis_rows(table, dataset, study, stored["noise", dataset])


@remembered
def thesis_rows(table: int, dataset: str, study: Results, noise: Results) -> pd.DataFrame:
    """One table of the thesis on one data set, with all that the rule needs."""
    both, parts = thesis.compare(table, dataset, study), []
    for learner in both.index.unique("learner").intersection(list(LEARNERS)):
        rows, own_noise = both.loc[learner].reset_index(), noise.of(learner=learner)
        if table in (7, 8):
            rows = _over_mutants(table, rows, study.of(learner=learner), own_noise)
        else:
            rows = _over_splits(table, dataset, rows.assign(one_split=rows["ours"]), own_noise)
        fine = (table == 7) & rows["statistic"].isin(["mean", "sd"])
        keys = dict(kind="scores", source="herbay", table=str(table), dataset=dataset)
        parts.append(rows.assign(**keys, learner=learner, digits=np.where(fine, 3, 2)))
    return pd.concat(parts) if parts else pd.DataFrame(columns=COLUMNS)


def _over_splits(table: int, dataset: str, rows: pd.DataFrame, noise: Results) -> pd.DataFrame:
    """The thesis's split is unknown, so its value is held against ours over many."""
    part = noise.of(experiment="splits" if table == 5 else "coarse")
    if table == 10:
        scores = chance.paired_change(part, thesis.SCORES)
    else:
        scores = thesis.absolute(part.of(operator="none").table)
    metric = rows["metric"]
    seen = pd.concat([scores, rows.set_index("metric")[["ours"]].T])  # with our split 0
    found = dict(ours=scores.mean(), spread=scores.std(), least=seen.min(), most=seen.max())
    plain = table == 5 or dataset == "bank"  # Bank is not coarsened
    for reading in misses.READINGS if table != 10 else ():
        experiment = reading if plain else f"coarse-{reading}"
        other = thesis.absolute(noise.of(experiment=experiment).table)
        found |= {f"least_{reading}": other.min(), f"most_{reading}": other.max()}
    return rows.assign(
        **{k: metric.map(v) for k, v in found.items()}, complete=rule.can_judge(part)
    )


def _over_mutants(table: int, rows: pd.DataFrame, own: Results, noise: Results) -> pd.DataFrame:
    """Both sides have one split and one set of mutants, so their difference has √2 the spread."""
    splits = noise.of(experiment="splits")
    levels = thesis.absolute(splits.table).std()
    needed = ["operator", "rate", "repeat", "split", *thesis.SCORES]
    plain, mutants = (own.table[needed].query(which) for which in ("rate == 0", "rate > 0"))
    unmutated = dict(list(splits.table[needed].groupby("split")))
    folds = [
        thesis.statistics(table, pd.concat([plain, fold])) for _, fold in mutants.groupby("repeat")
    ]
    level = rows["statistic"].isin(["mean", "min", "max"])
    spread = [
        levels[metric] if is_level else pd.Series([fold[key][metric] for fold in folds]).std()
        for key, metric, is_level in zip(rows["statistic"], rows["metric"], level, strict=True)
    ]
    rerun = noise.of(experiment=["blind-splits", "winner-splits"] if table == 8 else "blind-splits")
    elsewhere = [
        thesis.statistics(table, pd.concat([unmutated.get(split), mutants]))
        for split, mutants in rerun.table[needed].groupby("split")
    ]
    keys = list(zip(rows["statistic"], rows["metric"], strict=True))
    values = pd.DataFrame([[found[a][b] for found in elsewhere] for a, b in keys], dtype=float)
    return rows.assign(
        spread=np.sqrt(2) * np.array(spread),
        least=values.min(axis="columns"),
        most=values.max(axis="columns"),
        complete=rule.can_judge(own) & (splits.complete | ~level),
    )


def _streams(stored: Stored) -> Iterator[pd.DataFrame]:
    on_moa = {dataset: moa.stored(dataset) for dataset in ("adult", "kdd")}
    for dataset, learner in product(("adult", "kdd"), streams.TABLE_2 + streams.RIVALS):
        own = stored["streams", dataset].of(learner=learner)
        rows = streams.compare(dataset, own, [learner]).dropna(subset="published").reset_index()
        keys = dict(kind="scores", source="lammers", dataset=dataset, statistic="mean", digits=2)
        table = rows["table"].astype(int).astype(str)
        if learner == "faht":
            port = stored["streams", dataset].of(learner="faht-port").table
            scores, metric = streams.in_paper_units(port), rows["metric"]
            rows = rows.assign(least=metric.map(scores.min()), most=metric.map(scores.max()))
        if learner in moa.LEARNERS:
            other = streams.compare(dataset, on_moa[dataset], [learner])[["ours", "sd"]]
            rows = rows.join(other.add_suffix("_moa"), on=["learner", "metric"])
        yield rows.assign(**keys, table=table, spread=rows["sd"], complete=rule.can_judge(own))


def _data() -> Iterator[pd.DataFrame]:
    exact = dict(kind="data facts", spread=0.0, complete=True, learner="")
    yield data.facts().rename(columns={"fact": "metric"}).assign(**exact, statistic="")
    columns = data.column_facts().rename(columns={"column": "metric"}).astype({"table": str})
    yield columns.assign(**exact, source="herbay", digits=0)
