"""What a plot is, and what a model draws its own from. Importing this imports matplotlib."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure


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


def literal(text: str) -> str:
    """Users' text as matplotlib shows it unchanged: no mathematics, and not hidden from a legend."""
    text = "".join(sign if sign.isprintable() else " " for sign in text).replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text
