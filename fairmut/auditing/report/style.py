"""The style of the report's figures, which the book's build on."""

import io
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

# Okabe and Ito's palette, which survives the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072b2", "#e69f00", "#009e73", "#d55e00"
PINK, SKY, GREY, BLACK = "#cc79a7", "#56b4e9", "#7f7f7f", "#111111"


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


def title(ax: Axes, text: str) -> None:
    """Users' names may hold a `$`, which must not start a formula."""
    ax.set_title(text, loc="left", fontsize=10, fontweight="bold", parse_math=False)


def png(canvas: Figure) -> bytes:
    """`savefig` would draw the figure twice, the first time for its layout alone."""
    picture = io.BytesIO()
    canvas.set_dpi(150)
    FigureCanvasAgg(canvas).print_png(picture, metadata={"Software": None})
    return picture.getvalue()
