"""The papers' tables with our numbers beside theirs, and each miss marked as on the scoreboard."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from compendium.analysis import own, retraining, rule, scoreboard, streams, thesis
from compendium.analysis.learners import planned
from compendium.analysis.names import join, name, runs
from fairmut import studies
from fairmut.auditing.report.notation import ABSENT, number
from fairmut.studies import Results

MISS = " ✗"
A_MISS = (
    "✗ marks one that is not reproduced: it lies further from ours than twice the spread after our "
    "±, plus half its last printed digit."
)
IN_BRACKETS = f"Published values stand in brackets. {A_MISS}"
IN_ROWS = (
    "The rows “published” are the thesis's. Each value is held against our mean over many splits, "
    f"± their standard deviation. {A_MISS}"
)
OVER_MUTANTS = f"{IN_BRACKETS} That spread is how far two runs of the study differ by chance."


class Comparison(NamedTuple):
    cells: pd.DataFrame
    """As text, for reading."""
    numbers: pd.DataFrame
    """One row per number, with its verdict."""
    source: str | None
    """Which of the values are published, if any is."""
    retrain: Sequence[retraining.Step] = ()
    """For a table with published values, the commands that make ours again."""


def of_thesis(table: int, dataset: str, study: Results, noise: Results | None) -> Comparison:
    """One of Tables 5 to 8 and 10. `noise` has the other splits, if the thesis used this data."""
    return _of_a_study(table, dataset, own.left_out(study), noise)


def of_own(table: int, study: Results, brought: str) -> Comparison:
    """Such a table for one of the reader's operators or strategies, with no published value."""
    part = own.under(study, brought)
    if table == 10:  # that table is of the first strategy
        part = replace(part, table=part.table.replace({"strategy": {brought: "protected"}}))
    return _of_a_study(table, "", part, None)


def _of_a_study(table: int, dataset: str, study: Results, noise: Results | None) -> Comparison:
    numbers = thesis.compare(table, dataset, study).rename(columns={"ours": "one_split"})
    in_thesis = noise is not None
    steps = []
    if noise is not None:
        steps = _retraining(table, dataset, study, noise)
        judged = scoreboard.thesis_rows(table, dataset, Results(study.table, study.protocol), noise)
        judged = judged.assign(verdict=rule.judge(judged)).set_index(numbers.index.names)
        numbers = numbers.join(judged[["ours", "spread", "verdict", "digits"]])

    scale, spec = (100, "+.1f") if table in (8, 10) else (1, ".3f")
    ours = (scale * numbers["one_split"]).map(lambda value: number(value, spec))
    theirs = pd.Series([_as_printed(row, scale) for row in numbers.itertuples()], numbers.index)
    if in_thesis and table in (5, 6, 10):
        spread_spec = spec.removeprefix("+")
        many = [
            _mean_and_spread(scale * row.ours, scale * row.spread, spec, spread_spec)
            for row in numbers.itertuples()
        ]
        rows = pd.DataFrame({"one split": ours, "many splits": many, "published": theirs})
        cells = _wide(rows.rename_axis(columns="source").stack(), ["learner", "source"], "metric")
        return Comparison(cells, numbers, IN_ROWS, steps)

    if in_thesis:
        finer = ".2f" if table == 8 else ".4f"
        spreads = (scale * numbers["spread"]).map(lambda spread: f" ± {number(spread, finer)}")
        between = (spreads + "\n").where(numbers["verdict"] == rule.MISSED, " ")
        ours = ours.where(numbers["published"].isna(), ours + between + "(" + theirs + ")")
    text = ours.rename(lambda statistic: statistic.removeprefix("best "), level="statistic")
    down = ["learner", *{7: ["metric"], 8: ["statistic"]}.get(table, [])]
    cells = _wide(text, down, "statistic" if table == 7 else "metric")
    cells = cells.rename_axis(index={"statistic": "smallest"})
    source = OVER_MUTANTS if in_thesis else None
    return Comparison(cells, numbers.dropna(axis=1, how="all"), source, steps)


def _as_printed(row: Any, scale: int) -> str:
    """A published value, with all the digits that the thesis gives it."""
    if pd.isna(getattr(row, "digits", None)):
        return ABSENT
    spec = "+.0f" if scale == 100 else f".{row.digits:.0f}f"
    return _marked(row, number(scale * row.published, spec))


def _retraining(table: int, dataset: str, study: Results, noise: Results) -> list[retraining.Step]:
    """The spreads come from the study `noise`, which builds on `blind`."""
    splits = retraining.of_study("noise", dataset, noise, "Then, for the spreads")
    if table not in (6, 10):
        return [retraining.of_study("blind", dataset, study), splits]
    scale = noise.protocol["scale"].iloc[0]
    blind = studies.reproduce("blind", dataset, scale=scale, compute=False)
    blind = blind.of(learner=planned(noise))
    return [
        retraining.of_study("redistribution", dataset, study),
        retraining.of_study("blind", dataset, blind, "For the many splits, first"),
        splits._replace(purpose="And then"),
    ]


def of_streams(dataset: str, results: Results, learners: Sequence[str]) -> Comparison:
    """Mean ± deviation by metric and learner, with any published one in brackets."""
    numbers = _judged(dataset, results, learners)
    text = []
    for row in numbers.itertuples():
        theirs = _marked(row, _mean_and_spread(row.published, row.published_sd, ".2f", ".2f"))
        # In time order, a learner that draws nothing at random has no spread.
        spread = row.sd if streams.is_shuffled(results) or row.sd >= 0.005 else float("nan")
        ours = _mean_and_spread(row.ours, spread, ".2f", ".2f")
        text.append(ours if pd.isna(row.published) else f"{ours}\n({theirs})")
    cells = _wide(pd.Series(text, numbers.index), ["metric"], "learner").rename(
        streams.IN_THE_PAPER
    )
    parts = [results.of(learner=learner) for learner in learners]
    cells.loc["CPU seconds"] = [number(part.table["seconds"].mean(), ",.0f") for part in parts]
    cells.loc[streams.repeats(results).capitalize()] = [runs(part) for part in parts]
    numbers = numbers.drop(columns="table").dropna(axis=1, how="all")
    if "published" not in numbers:
        return Comparison(cells, numbers, None)
    if "capymoa" in results.table:
        step = retraining.on_moa(dataset, results)
    else:
        step = retraining.of_study("streams", dataset, results.of(learner=list(learners)))
    return Comparison(cells, numbers, IN_BRACKETS, [step])


def agreement(dataset: str, results: Results, learners: Sequence[str]) -> str:
    """For each learner with published figures, how many of them are reproduced."""
    lines = []
    figures = _judged(dataset, results, learners).dropna(subset="published")
    for learner, rows in figures.groupby("learner", sort=False):
        missed = rows.loc[learner].query("verdict == @rule.MISSED")
        said = f"{len(rows) - len(missed)} of {len(rows)} published figures are reproduced."
        if len(missed):
            pairs = (
                f"{name(k)} ({r.ours:.2f} against {r.published:.2f})" for k, r in missed.iterrows()
            )
            said += f" Not reproduced: {join(pairs)}."
        if (rows["verdict"] == rule.OPEN).any():
            said = "its figures can't be compared until all its shuffles are stored."
        lines.append(f"- **{name(learner)}**: {said}")
    return "\n".join(lines)


def _judged(dataset: str, results: Results, learners: Sequence[str]) -> pd.DataFrame:
    both = streams.compare(dataset, results, learners)
    complete = [rule.can_judge(results.of(learner=learner)) for learner, _ in both.index]
    verdict = rule.judge(both.assign(spread=both["sd"], digits=2, complete=complete))
    return both.assign(verdict=verdict.where(both["published"].notna()))


def _marked(row: Any, text: str) -> str:
    return text + MISS * (getattr(row, "verdict", None) == rule.MISSED)


def _mean_and_spread(mean: float, spread: float, spec: str, spread_spec: str) -> str:
    if pd.isna(mean):
        return ABSENT
    return number(mean, spec) + ("" if pd.isna(spread) else f" ± {number(spread, spread_spec)}")


def _wide(text: pd.Series, down: list[str], across: str) -> pd.DataFrame:
    """Cells in a grid, in the order in which they come."""
    long = text.rename("cell").reset_index()
    grid = long.pivot_table("cell", down, across, aggfunc="first", sort=False)
    return grid.rename_axis(columns=None)
