"""What a plot is, and what a model draws its own from. Importing this imports matplotlib."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fnett.arrays import Floats

_LEGEND_ROWS = 6
_MOST_NAMED_SETS = 18


@dataclass(frozen=True)
class Plot:
    name: str
    """A few plain words, such as "confusion matrix". They name the figure's file."""
    caption: str
    figure: Figure


class Run(Protocol):
    """The stored run that trained a model."""

    @property
    def final(self) -> Mapping[str, Any]:
        """Its row of the results."""

    def table(self, name: str, text: tuple[str, ...] = ()) -> pd.DataFrame:
        """One of its CSV files, such as "history". The `text` columns are kept as typed."""


def new_figure(width: float = 6.4, height: float = 3.6) -> Figure:
    """An empty figure, in inches. Use `figure.subplots(...)`, never pyplot."""
    return Figure(figsize=(width, height), layout="constrained")


def new_panels(count: int) -> tuple[Figure, list[Axes]]:
    """A figure of small panels, at most three in a row."""
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    figure = new_figure(max(2.6 * columns, 4.2), 2.2 * rows + 0.8)
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def membership_figure(variables: Iterable[tuple[str, list[tuple[str, Floats, Floats]]]]) -> Figure:
    """A panel for each named variable, with each of its sets as a word, points and degrees."""
    shown, colours = list(variables), len(rcParams["axes.prop_cycle"])
    figure = new_figure(height=0.3 + 1.3 * len(shown))
    for axes, (name, sets) in zip(figure.subplots(len(shown), squeeze=False)[:, 0], shown, strict=True):
        for place, (word, points, degrees) in enumerate(sets):
            # A set such as `at least high` lies on top of its word.
            dashed = place >= colours or word.startswith(("at least", "at most"))
            axes.plot(points, degrees, "--" if dashed else "-", label=literal(word[:30]))
        axes.set(xlabel=literal(name[:60]), xmargin=0.01, ylim=(0, 1.05), yticks=[0, 1])
        if len(sets) <= _MOST_NAMED_SETS:
            columns = math.ceil(len(sets) / _LEGEND_ROWS)
            axes.legend(
                loc="upper left", bbox_to_anchor=(1, 1.1), ncols=columns, fontsize="small", labelspacing=0.2
            )
    return figure


def literal(text: str) -> str:
    """Users' text as matplotlib shows it unchanged: no mathematics, and not hidden from a legend."""
    text = "".join(sign if sign.isprintable() else " " for sign in text).replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text
