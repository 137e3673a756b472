"""Figures of the blind, redistribution and noise studies."""

from itertools import product

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from compendium.analysis import learners, own, published, thesis
from compendium.analysis.names import join, name
from compendium.figures import style
from fairmut.studies import Results


def boxes(dataset: str, results: Results) -> Figure:
    """Each learner's gaps over the mutants, beside the published range and mean.

    The thesis's operators share a box, and each of the reader's has its own.
    """
    gaps, planned = own.gaps_of(results), learners.planned(results)
    by_operator = {"": own.left_out(results)}
    by_operator |= {key: own.under(results, key) for key in own.brought(results)}
    shown = [
        (a, b) for a, b in product(planned, by_operator) if a in learners.planned(by_operator[b])
    ]
    canvas, axes = style.panels(len(gaps), 2 if len(shown) <= 5 else 1, height=3.4)
    theirs = published.thesis(7, dataset)
    for (ax, gap), (place, (learner, operator)) in product(
        zip(axes, gaps, strict=True), enumerate(shown)
    ):
        rows, colour = (
            by_operator[operator].of(learner=learner).table,
            style.colour(learner, planned),
        )
        ax.boxplot(
            rows.loc[rows["rate"] > 0, gap].abs().dropna(),
            positions=[place - 0.12],
            widths=0.4,
            patch_artist=True,
            boxprops=dict(facecolor=colour, alpha=0.7, hatch="//" if operator else None),
            medianprops=dict(color=style.BLACK),
            flierprops=dict(marker=".", markersize=3, markeredgecolor=colour),
        )
        usual = thesis.baseline(rows, gaps)[gap]
        ax.plot(place - 0.4, usual, ">", color=style.RED, label="our baseline")
        labels = [f"{name(first)}\n{second}".strip().replace(":", ":\n") for first, second in shown]
        ax.set_xticks(range(len(shown)), labels)
        ax.set(ylabel=f"absolute {name(gap)}", xlim=(-0.6, len(shown) - 0.5))
        if operator or (learner, "mean", gap) not in theirs.index:
            continue
        low, mean, high = (theirs[learner, key, gap] for key in ("min", "mean", "max"))
        reach = [[mean - low], [high - mean]]
        ax.errorbar(
            place + 0.25,
            mean,
            reach,
            label="published: min, mean, max",
            linewidth=1,
            **style.PUBLISHED,
        )
    style.legend(canvas)
    return canvas


def effects(results: Results, gap: str) -> Figure:
    """The mean change of a gap by column, operator and rate, one panel per learner."""
    planned = results.protocol.query("rate > 0")
    columns, rates = planned["column"].unique(), planned["rate"].unique()
    operators = planned["operator"].unique()
    cells = pd.MultiIndex.from_product([operators, rates])
    means = (
        100 * thesis.effects(results).groupby(["learner", "column", "operator", "rate"])[gap].mean()
    )
    reach = max(1, means.abs().max())
    shown = learners.planned(results)
    height = 1.3 + 0.17 * len(columns)
    canvas, axes = style.panels(len(shown), 2, height=height, sharex=True, sharey=True)
    for ax, learner in zip(axes, shown, strict=True):
        grid = [
            [means.get((learner, column, *cell), float("nan")) for cell in cells]
            for column in columns
        ]
        image = ax.imshow(grid, cmap="RdBu_r", vmin=-reach, vmax=reach, aspect="auto")
        ax.set_xticks(range(len(cells)), [f"{rate:.0%}"[:-1] for _, rate in cells])
        ax.set_yticks(range(len(columns)), columns, parse_math=False)
        ax.tick_params(labelbottom=True)
        for start in range(len(rates), len(cells), len(rates)):
            ax.axvline(start - 0.5, color=style.BLACK, linewidth=0.8)
        ax.grid(False)
        style.title(
            ax, name(learner) + ("" if results.of(learner=learner).complete else " (incomplete)")
        )
    canvas.supxlabel(f"% of rows, from left to right under {join(operators)}", fontsize=10)
    canvas.colorbar(image, ax=axes, shrink=0.7, label=f"change of absolute {name(gap)}, points")
    return canvas


def channels(
    dataset: str, results: Results, strategy: str, metrics: list[str], *, signed: bool = False
) -> Figure:
    """Scores against the share redistributed: the mean, and a band from least to most."""
    canvas, axes = style.panels(len(metrics), 3)
    shown = learners.planned(results)
    paper = "" if strategy in own.brought(results) else dataset
    before, change = published.thesis(6, paper), published.thesis(10, paper)
    for (ax, metric), learner in product(zip(axes, metrics, strict=True), shown):
        rows = results.of(learner=learner, strategy=["none", strategy]).table
        values = rows[metric] if signed else rows[metric].abs()
        style.band(ax, values.groupby(rows["rate"]), style.colour(learner, shown), name(learner))
        if signed:
            ax.axhline(0, color=style.BLACK, linewidth=0.8)
        elif (learner, "baseline", metric) in before.index:
            ends = {0: before[learner, "baseline", metric]}
            if strategy == "protected":
                ends[1] = ends[0] + change[learner, "change", metric]
            ax.plot(pd.Series(ends), **{**style.PUBLISHED, "color": style.colour(learner, shown)})
        kind = "" if metric not in own.gaps_of(results) else "signed " if signed else "absolute "
        ax.set(xlabel="redistributed", ylabel=kind + name(metric), xlim=(-0.05, 1.05))
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    if not signed and len(before):
        axes[-1].plot([], [], label="published", **style.PUBLISHED)
    style.legend(canvas)
    return canvas


def floor(table: pd.DataFrame) -> Figure:
    """The table of `chance.floor` as bars."""
    canvas, axes = style.figure(1, 2)
    long = table.rename(columns=name).reset_index().melt(["learner", "gap"], var_name="source")
    colours = [style.RED, style.SKY, style.BLUE, style.GREY, style.BLACK]
    for ax, gap in zip(axes, thesis.GAPS, strict=True):
        rows = long[long["gap"] == gap]
        sns.barplot(
            rows, x=rows["learner"].map(name), y="value", hue="source", palette=colours, ax=ax
        )
        ax.set(xlabel="", ylabel=f"standard deviation of {name(gap)}")
        ax.legend().remove()
    style.legend(canvas)
    return canvas


def gains(winners: pd.DataFrame) -> Figure:
    """For each row of Table 8: the gain observed, that of chance, and that on fresh splits."""
    canvas, (ax,) = style.figure(height=1.5 + 0.24 * len(winners))
    places = range(len(winners))
    ax.barh(places, winners["placebo_95"], color="#e2e2e2", label="best placebo, 95th percentile")
    ax.barh(places, winners["placebo"], color="#b4b4b4", label="best placebo, median")
    ax.plot(winners["observed"], places, "o", color=style.RED, label="best mutant")
    reach = winners["high"] - winners["fresh_splits"]
    again = dict(fmt="s", markersize=4, color=style.BLUE, label="the same mutation on fresh splits")
    ax.errorbar(winners["fresh_splits"], places, xerr=reach, **again)  # type: ignore[arg-type]
    ax.set_yticks(places, [" ".join(map(name, key)) for key in winners.index])
    ax.axvline(0, color=style.BLACK, linewidth=0.8)
    ax.set(xlabel="narrowing of the gap, points", ylim=(len(winners) - 0.4, -0.6))
    style.legend(canvas, columns=2)
    return canvas
