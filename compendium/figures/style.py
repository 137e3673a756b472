"""The style of the book's figures, with a fixed colour for each learner."""

import io
import math
from collections.abc import Sequence
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

# Okabe and Ito's palette, which survives the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072b2", "#e69f00", "#009e73", "#d55e00"
PINK, SKY, GREY, BLACK = "#cc79a7", "#56b4e9", "#7f7f7f", "#111111"
PALETTE = [BLUE, ORANGE, GREEN, RED, PINK, SKY, BLACK, GREY]

COLOURS = {
    "lr": BLUE,
    "rf": GREEN,
    "svc": ORANGE,
    "mlp": PINK,
    "cfsmote-hat": BLUE,
    "cfsmote-arf": "#332288",
    "fairlogistic-eod": "#882255",
    "fairlogistic-spd": "#999933",
    "thresholds-eod": "#117733",
    "thresholds-spd": "#cc6677",
    "linear": BLACK,
    "csmote-hat": ORANGE,
    "fabboo-eqop": GREEN,
    "fabboo-sp": SKY,
    "faht": PINK,
    "recommended": RED,
    "hat": GREY,
    "forest": BLACK,
}
SPARE = ["#44aa99", "#661100", "#aa4499", "#6699cc"]
PUBLISHED: dict[str, Any] = dict(
    color=BLACK, marker="D", markersize=4, markerfacecolor="white", linestyle="none", zorder=5
)


def figure(
    rows: int = 1, columns: int = 1, *, width: float = 7.6, height: float = 3.0, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """A figure and its axes, row by row. `height` is that of one row, in inches."""
    canvas = Figure(figsize=(width, rows * height), layout="constrained")
    axes = list(canvas.subplots(rows, columns, squeeze=False, **shared).flat)
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(color="#e8e8e8", linewidth=0.7)
        ax.set_axisbelow(True)
        ax.tick_params(labelsize=9)
    return canvas, axes


def panels(count: int, most_in_a_row: int, **options: Any) -> tuple[Figure, list[Axes]]:
    """A `figure` with so many axes, in as many rows as it takes."""
    columns = min(count, most_in_a_row)
    canvas, axes = figure(math.ceil(count / columns), columns, **options)
    for spare in axes[count:]:
        spare.set_visible(False)
    return canvas, axes[:count]


def title(ax: Axes, text: str) -> None:
    """Users' names may hold a `$`, which must not start a formula."""
    ax.set_title(text, loc="left", fontsize=10, fontweight="bold", parse_math=False)


def png(canvas: Figure) -> bytes:
    """`savefig` would draw the figure twice, the first time for its layout alone."""
    picture = io.BytesIO()
    canvas.set_dpi(150)
    FigureCanvasAgg(canvas).print_png(picture, metadata={"Software": None})
    return picture.getvalue()


def pdf(canvas: Figure) -> bytes:
    """With TrueType fonts, since many publishers refuse those of Type 3."""
    picture = io.BytesIO()
    with rc_context({"pdf.fonttype": 42}):
        canvas.savefig(picture, format="pdf", metadata={"CreationDate": None})
    return picture.getvalue()


def colour(learner: str, among: Sequence[str]) -> str:
    """A user's own learners take the spare colours in turn."""
    own = [key for key in among if key not in COLOURS]
    return COLOURS.get(learner) or SPARE[own.index(learner) % len(SPARE)]


def band(ax: Axes, groups: Any, colour: str, label: str, **line: Any) -> None:
    """Grouped values as a line through their means, in a band from the least to the most."""
    mean = groups.mean()
    if len(mean):
        ax.plot(mean.index, mean, color=colour, label=label, markersize=4, **line)
        ax.fill_between(
            mean.index, groups.min(), groups.max(), color=colour, alpha=0.15, linewidth=0
        )


def legend(canvas: Figure, columns: int = 5) -> None:
    """One legend below all axes, with each label once."""
    entries: dict[str, Any] = {}
    for ax in canvas.axes:
        handles, labels = ax.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if entries:
        options: dict[str, Any] = dict(loc="outside lower center", frameon=False, fontsize=9)
        canvas.legend(list(entries.values()), list(entries), ncols=columns, **options)
