"""A map's U-matrix, hits, labels and component planes, and the history of its pruning."""

import math
from collections.abc import Iterator

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from fnett.arrays import Floats, Ints
from fnett.families.som.grid import Grid
from fnett.families.som.map import Map
from fnett.interfaces.model import Names
from fnett.interfaces.plots import Plot, Run, literal, new_figure

_MOST_NUMBERED = 150  # units
_MOST_PLANES = 12
_MOST_LABELS = 20
_BORDERS = " Black lines part the clusters."


def _figure(grid: Grid, margin: float) -> Figure:
    return new_figure(height=min(margin + 5 * grid.rows / max(grid.columns, 6), 5.0))


def _tiles(axes: Axes, model: Map, values: Floats | Ints, colours: str) -> PolyCollection:
    """A tile for each unit, with a line wherever two clusters meet."""
    grid, places = model.grid, model.grid.positions
    sides, turn = (6, np.pi / 6) if grid.hexagonal else (4, np.pi / 4)
    angles = turn + 2 * np.pi * np.arange(sides) / sides
    outline = np.column_stack([np.cos(angles), np.sin(angles)]) / (2 * np.cos(turn))
    many = grid.size > _MOST_NUMBERED
    tiles = PolyCollection(
        list(places[:, None] + outline), array=values, cmap=colours, edgecolors="face", rasterized=many
    )
    axes.add_collection(tiles)
    if model.clusters is not None:
        first, second = grid.links()
        steps = places[second] - places[first]
        parted = (model.clusters[first] != model.clusters[second]) & (np.vecdot(steps, steps) < 1.5)
        middles, along = (
            (places[first] + steps / 2)[parted],
            steps[parted, ::-1] * [np.tan(turn), -np.tan(turn)] / 2,
        )
        borders = list(np.stack([middles - along, middles + along], axis=1))
        axes.add_collection(LineCollection(borders, colors="black", linewidths=1.2, capstyle="round"))
    axes.autoscale_view()
    axes.set_aspect("equal")
    axes.invert_yaxis()
    axes.set_axis_off()
    return tiles


def _u_matrix(model: Map) -> Plot:
    figure, heights = _figure(model.grid, 1.3), model.u_matrix()
    tiles = _tiles(figure.subplots(), model, heights, "YlOrBr")
    tiles.set_clim(0, 1.25 * heights.max() or 1)  # short of the darkest shade, which would hide the borders
    figure.colorbar(tiles, location="bottom", aspect=40, label="distance to neighbours (standard deviations)")
    return Plot(
        "U-matrix", f"Dark units lie far from their neighbours.{_BORDERS * (model.count > 1)}", figure
    )


def _hits(model: Map) -> Plot:
    grid, figure = model.grid, _figure(model.grid, 1.0)
    kinds, names = pd.factorize(np.array(model.labels or [f"cluster {own}" for own in model.unit_clusters]))
    axes, palette = figure.subplots(), mpl.colormaps["tab20"](np.r_[1:20:2, 0:20:2])
    tiles = _tiles(axes, model, kinds, "tab20")
    tiles.set_array(None)
    tiles.set_facecolor(np.where(model.hits[:, None] > 0, palette[kinds % len(palette)], 0.96).tolist())
    if len(names) <= _MOST_LABELS:
        keys = [
            Patch(color=colour, label=literal(name)[:20])
            for name, colour in zip(names, palette, strict=False)
        ]
        figure.legend(handles=keys, loc="outside lower center", ncols=min(len(keys), 4))
    won = model.hits > 0
    if grid.size <= _MOST_NUMBERED and grid.columns <= 16:
        marks = "A number is the count of training rows that its unit wins."
        for (x, y), hits in zip(grid.positions[won], model.hits[won], strict=True):
            axes.text(x, y, str(hits), ha="center", va="center", fontsize=7)
    else:
        marks = "A dot's area shows how many training rows its unit wins."
        area = (180 / max(grid.rows, grid.columns)) ** 2 * model.hits[won] / model.hits.max()
        axes.scatter(
            grid.positions[won, 0],
            grid.positions[won, 1],
            s=area,
            color="black",
            linewidths=0,
            rasterized=True,
        )
    colours = " Its colour is their commonest label." if model.labels else ""
    return Plot(
        "hits and labels" if model.labels else "hits", marks + colours + _BORDERS * (model.count > 1), figure
    )


def _planes(model: Map, names: Names) -> Plot:
    """The inputs whose weights vary most across the map, in the table's order."""
    grid, shown = model.grid, np.sort(np.argsort(-model.weights.std(axis=0), kind="stable")[:_MOST_PLANES])
    is_strip = grid.columns > 3 * grid.rows
    columns = 1 if is_strip else min(len(shown), 3)
    rows = math.ceil(len(shown) / columns)
    figure = new_figure(height=0.2 + rows * (0.6 if is_strip else min(5.4 / columns, 2.6)))
    for place, feature in enumerate(shown):
        axes = figure.add_subplot(rows, columns, place + 1)
        tiles = _tiles(axes, model, model.centres[:, feature], "viridis")
        axes.set_aspect("auto" if is_strip else "equal")
        axes.set_title(literal(names.inputs[feature])[:30], loc="left")
        figure.colorbar(
            tiles, aspect=3 if is_strip else 15, shrink=1 if is_strip else 0.7, ticks=MaxNLocator(2)
        )
    some = f" These are the {len(shown)} of {len(names.inputs)} that vary most." * (
        len(shown) < len(names.inputs)
    )
    caption = f"Each panel colours the map by one input's weights, in that input's own units.{some}"
    return Plot("component planes", caption, figure)


def of_map(model: Map, names: Names) -> Iterator[Plot]:
    if model.grid.size > 1:
        yield _planes(model, names)
        yield _hits(model)
        yield _u_matrix(model)


def _restarts(history: pd.DataFrame) -> Plot:
    figure = new_figure(height=3.0)
    units, rate = figure.subplots(1, 2)
    units.step(np.arange(len(history)), history["units"], where="post")
    units.set(xlabel="epoch", ylabel="units", ylim=(0, None))
    units.yaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    rate.plot(np.arange(len(history)), history["rate"])
    rate.set(xlabel="epoch", ylabel="learning rate", yscale="log" if history["rate"].any() else "linear")
    return Plot("pruning history", "Each removal of a unit restarts the learning rate.", figure)


def _merging(history: pd.DataFrame) -> Plot:
    figure = new_figure(height=3.0)
    axes = figure.subplots()
    for scaling, path in history.groupby("scaling", sort=False):
        axes.plot(path["units"], path["cost"] - history["cost"].min(), marker=".", label=f"{scaling} scaling")
    axes.set(xlabel="Gaussians", ylabel="cost above the likeliest", xscale="log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.legend()
    caption = "Each unit's rows count as a Gaussian, and these merge. The lowest point is likeliest."
    return Plot("pruning history", caption, figure)


def pruning(run: Run) -> Iterator[Plot]:
    history = run.table("history")
    if "cost" in history:
        yield _merging(history.dropna(subset="cost"))
    elif "units" in history:
        yield _restarts(history)
