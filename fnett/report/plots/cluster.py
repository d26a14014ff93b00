"""The clusters over the rows, beside the known labels."""

from collections.abc import Iterator

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from fnett.arrays import Floats
from fnett.experiment.results import scored_rows
from fnett.interfaces.plots import Plot, literal, new_figure
from fnett.report.plots.style import COLOURS, MOST_LINES, SIDE, few_ticks
from fnett.report.plots.subject import Subject
from fnett.tasks.cluster import PLANE

_MOST_NUMBERED = 40
_BINS = 30


def _edges(values: Floats) -> list[float]:
    """Bins of whole rounding steps, for sorted distinct values. Other bins would show false valleys."""
    step = np.diff(values).min() if len(values) > 1 else 1.0
    width = step * (np.ptp(values) // (step * _BINS) + 1)
    return [
        float(values[0] - step / 2 + width * edge)
        for edge in range(int((np.ptp(values) + step / 2) // width) + 2)
    ]


def _draw(axes: Axes, places: pd.DataFrame, groups: "pd.Series[str]", title: str) -> None:
    """A scatter of two columns or a histogram of one. Groups too many for a legend are named in place."""
    parts = [(literal(str(name))[:20], own.to_numpy()) for name, own in places.groupby(groups)]
    colours = COLOURS if len(parts) <= MOST_LINES else mpl.colormaps["tab20"](np.arange(20) * 7 % 20)
    edges = _edges(np.unique(places.iloc[:, 0]))
    for place, (name, own) in enumerate(parts):
        colour = colours[place % len(colours)]
        if own.shape[1] == 1:
            axes.hist(own[:, 0], edges, color=colour, alpha=0.7, label=name)
            continue
        axes.scatter(own[:, 0], own[:, 1], s=8, color=colour, linewidths=0, label=name, rasterized=True)
        if MOST_LINES < len(parts) <= _MOST_NUMBERED:
            axes.text(np.median(own[:, 0]), np.median(own[:, 1]), name, ha="center", va="center", fontsize=7)
    names = [literal(str(name).removeprefix("input ")) for name in places.columns]
    axes.set(title=title, xlabel=names[0], ylabel=names[1] if names[1:] else "rows")
    few_ticks(axes)
    if len(parts) <= MOST_LINES:
        columns = max(min(28 // (4 + max(len(name) for name, _ in parts)), 4), 1)
        axes.legend(
            loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=columns, markerscale=2, handletextpad=0.2
        )


def plots(subject: Subject) -> Iterator[Plot]:
    run = scored_rows(subject.rows)[0]
    if not subject.has(run, PLANE):
        return
    table = subject.read(run, PLANE, text=("label",))
    titles = {name: f"{name}s" for name in ("cluster", "label") if name in table}
    places, figure = table.drop(columns=list(titles)), new_figure(min(SIDE * len(titles), 6.4), 3.6)
    for axes, (column, title) in zip(
        figure.subplots(1, len(titles), squeeze=False)[0], titles.items(), strict=True
    ):
        _draw(axes, places, table[column], title)
    caption = f"{len(table):,} {subject.part_in_words} rows, coloured by the cluster that each was given."
    if not places.columns[0].startswith("input "):
        caption += " Clusters that overlap in this plane may lie apart in other directions."
    yield Plot("clusters over the rows", caption, figure)
