"""The U-matrix and the pruning history of a map."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.collections import PolyCollection
from matplotlib.ticker import MaxNLocator

from fnett.families.som.map import Map
from fnett.interfaces.plots import Plot, Run, literal, new_figure

_MOST_NAMED = 150


def u_matrix(model: Map) -> Plot:
    grid, heights = model.grid, model.u_matrix()
    sides, turn = (6, np.pi / 6) if grid.hexagonal else (4, np.pi / 4)
    angles = turn + 2 * np.pi * np.arange(sides) / sides
    outline = np.column_stack([np.cos(angles), np.sin(angles)]) / (2 * np.cos(turn))
    figure = new_figure(height=min(1.3 + 5 * grid.rows / max(grid.columns, 6), 5.0))
    axes = figure.subplots()
    tiles = PolyCollection(
        list(grid.positions[:, None] + outline),
        array=heights,
        cmap="YlOrBr",
        edgecolors="face",
        rasterized=grid.size > _MOST_NAMED,
    )
    tiles.set_clim(0, 1.25 * heights.max() or 1)  # short of the darkest shade, which would hide the marks
    axes.add_collection(tiles)
    won = model.hits > 0
    xs, ys = grid.positions[won].T
    if model.labels is not None and grid.size <= _MOST_NAMED and grid.columns <= 20:
        marks = "Units that win rows carry their label."
        for unit, x, y in zip(np.flatnonzero(won), xs, ys, strict=True):
            name = literal(model.labels[unit][: 60 // grid.columns])
            axes.text(x, y, name, ha="center", va="center", fontsize=7, color="black")
    else:
        marks = "A dot's area shows how many rows its unit wins."
        area = (180 / max(grid.rows, grid.columns, 10)) ** 2 * model.hits[won] / model.hits.max()
        axes.scatter(xs, ys, s=area, color="black", linewidths=0, rasterized=True)
    axes.autoscale_view()
    axes.set_aspect("equal")
    axes.invert_yaxis()
    axes.set_axis_off()
    figure.colorbar(tiles, location="bottom", aspect=40, label="distance to neighbours (standard deviations)")
    return Plot("U-matrix", f"Dark ridges part the clusters. {marks}", figure)


def _pruning(history: pd.DataFrame, run: Run) -> Plot:
    figure = new_figure(height=3.0)
    units, other = figure.subplots(1, 2)
    units.step(np.arange(len(history)), history["units"], where="post")
    units.set(xlabel="step", ylabel="units", ylim=(0, None))
    units.yaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    if "cost" not in history:
        other.plot(np.arange(len(history)), history["rate"])
        other.set(xlabel="step", ylabel="learning rate", yscale="log")
        return Plot("pruning history", "Each removal of a unit restarts the learning rate.", figure)
    merged = history.dropna(subset="cost")
    for scaling, path in merged.groupby("scaling", sort=False):
        other.plot(path["units"], path["cost"], marker=".", label=f"{scaling} scaling")
    kept = int(run.final["train_units"])
    other.axvline(kept, color="grey", linestyle=":", label=f"{kept} kept")
    other.set(xlabel="units", ylabel="cost (lower is likelier)", xscale="log")
    other.xaxis.set_major_formatter("{x:g}")
    figure.legend(loc="outside upper right", ncols=3)
    caption = "Units are merged one by one, for each scaling that is tried, and the likeliest map is kept."
    return Plot("pruning history", caption, figure)


def pruning(run: Run) -> Iterator[Plot]:
    if "units" in (history := run.table("history")):
        yield _pruning(history, run)
