"""Which stream learner to take: accuracy against gap, and the gaps that pooling hides."""

from collections.abc import Mapping, Sequence
from itertools import product

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from compendium.analysis import streams
from compendium.analysis.names import name
from compendium.analysis.other_streams import POOLED
from compendium.figures import style
from compendium.figures.labels import label_points
from fairmut.metrics import METRICS
from fairmut.studies import Results

MARKS = {"fairlogistic": ("*", 12), "thresholds": ("D", 6)}


def accuracy_against_gap(by_dataset: Mapping[str, Results], learners: Sequence[str]) -> Figure:
    """A row for each data set, and a column for each gap."""
    canvas, axes = style.figure(len(by_dataset), 2, height=3.3, sharey="row")
    points: dict[Axes, dict[str, tuple[float, float]]] = {}
    for ax, (dataset, gap) in zip(axes, product(by_dataset, ["eod", "spd"]), strict=True):
        runs = by_dataset[dataset].of(learner=list(learners)).table
        means = streams.in_paper_units(runs).groupby(runs["learner"]).mean()
        points[ax] = {}
        for learner, row in means.iterrows():
            marker, size = MARKS.get(str(learner).partition("-")[0], ("o", 6))
            place = row[gap], row["balanced_accuracy"]
            colour = style.colour(str(learner), learners)
            ax.plot(*place, marker, color=colour, markersize=size)
            points[ax][name(learner)] = place
        ax.margins(0.12)
        ax.set_xlabel(f"{METRICS[gap].title}, points")
        style.title(ax, name(dataset))
    for ax in axes[::2]:
        ax.set_ylabel("balanced accuracy, %")
    label_points(canvas, points)
    return canvas


def group_gaps(table: pd.DataFrame) -> Figure:
    """From `other_streams.group_gaps`: a panel for each data set, and a row for each learner."""
    sets = table.index.unique("dataset")
    canvas, axes = style.figure(len(sets), height=2.4, sharex=True)
    groups = [group for group in table.index.unique("group") if group != POOLED]
    marks = dict(zip(groups, zip(style.PALETTE, "osD^vP<>", strict=True), strict=False))
    for ax, dataset in zip(axes, sets, strict=True):
        _draw_groups(ax, table.xs(dataset), marks)
        style.title(ax, name(dataset))
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=9)
    axes[-1].set_xlabel("parity gap to White people, points")
    return canvas


def _draw_groups(ax: Axes, gaps: pd.DataFrame, marks: Mapping[str, tuple[str, str]]) -> None:
    rows = range(len(gaps.columns))
    ax.axvline(0, color=style.BLACK, linewidth=0.8)
    ax.barh(rows, gaps.loc[POOLED], 0.6, color="#d4d4d4", label=f"{POOLED}, pooled")
    for group, own in gaps.drop(POOLED).iterrows():
        colour, marker = marks[str(group)]
        ax.plot(own, rows, marker, color=colour, markersize=5, label=group)
    ax.set_yticks(rows, map(name, gaps.columns))
    ax.invert_yaxis()
