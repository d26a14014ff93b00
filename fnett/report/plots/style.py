"""What the report's figures have in common."""

from typing import Any

from matplotlib.axes import Axes

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
"""Okabe and Ito's, which colour-blind readers can tell apart."""
MOST_LINES = len(COLOURS)
SIDE = 3.4
"""In inches: one column of a journal's page, and a phone's whole width."""

STYLE: Any = {
    "font.size": 9,
    "text.usetex": False,  # whatever the user's own settings say: labels are plain text
    "text.parse_math": True,
    "axes.titlesize": "medium",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "savefig.dpi": 160,
    "svg.fonttype": "none",  # text stays text, in any script that the viewer has a font for
    "svg.hashsalt": "fnett",
    "pdf.fonttype": 42,
}
GUIDE: Any = {"color": "0.4", "linewidth": 0.8}
"""Of a line that shows what a perfect or a useless model would give."""


def line_style(place: int) -> dict[str, Any]:
    return {"color": COLOURS[place], "linewidth": 1.4}


def few_ticks(axes: Axes, gaps: int = 4) -> None:
    """On a narrow figure, the usual count of five-digit numbers would run together."""
    axes.locator_params(axis="x", nbins=gaps)
