"""U-matrix and pruning history of a map, and a receiver's error rate against the number of users."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import MaxNLocator

from fnett.experiment.results import Experiment
from fnett.models.som.map import Map
from fnett.report.plots.contract import Plot, Subject, literal, new_figure

_USERS = "data.generator.users"
_MOST_NAMED = 150


def _u_matrix(model: Map) -> Plot:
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


def _pruning(history: pd.DataFrame, subject: Subject) -> Plot:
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
    kept = int(subject.final["train_units"])
    other.axvline(kept, color="grey", linestyle=":", label=f"{kept} kept")
    other.set(xlabel="units", ylabel="cost (lower is likelier)", xscale="log")
    other.xaxis.set_major_formatter("{x:g}")
    figure.legend(loc="outside upper right", ncols=3)
    caption = "Units are merged one by one, for each scaling that is tried, and the likeliest map is kept."
    return Plot("pruning history", caption, figure)


def plots(subject: Subject) -> Iterator[Plot]:
    if subject.saved is None:
        return
    if isinstance(subject.saved.model, Map):
        yield _u_matrix(subject.saved.model)
    if subject.saved.model.parameters and "units" in (history := subject.table("history")):
        yield _pruning(history, subject)


def _error_curves(axes: Axes, runs: pd.DataFrame) -> None:
    """One setting of the channel. A receiver's seeds meet the same messages, so their errors are averaged."""
    receivers = runs.groupby("trainer", sort=False)
    gap = np.ptp(runs[_USERS]) / 100
    for place, (label, own) in enumerate(receivers):
        curve = own.groupby(_USERS)[["test_bit_error_low", "test_bit_error", "test_bit_error_high"]].mean()
        low, rate, high = curve.to_numpy().T
        users = curve.index + gap * (place - (len(receivers) - 1) / 2)
        reach = np.maximum([rate - low, high - rate], 0)
        axes.errorbar(users, rate, reach, fmt="o", markersize=3, capsize=2, label=literal(str(label)))
    if "test_closed_form_bit_error" in runs:
        theory = runs.groupby(_USERS)["test_closed_form_bit_error"].first().dropna()
        if len(theory):
            axes.plot(theory.where(theory > 0), color="grey", linewidth=1, zorder=1, label="closed form")
    axes.set(xlabel="users", ylabel="bit error", yscale="log" if runs["test_bit_error"].any() else "linear")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.legend()


def experiment_plots(experiment: Experiment) -> Iterator[Plot]:
    runs = pd.DataFrame([row for row in experiment.rows if row["status"] == "ok" and _USERS in row])
    if runs.empty:
        return
    runs[_USERS] = pd.to_numeric(runs[_USERS])
    swept = [key for key in runs.columns if key.startswith("data.") and key != _USERS]
    settings = [
        ", ".join(f"{key.rpartition('.')[2]} {run[key]}" for key in swept) for _, run in runs.iterrows()
    ]
    for setting, own in runs.groupby(np.array(settings), sort=False):
        figure = new_figure()
        _error_curves(figure.subplots(), own)
        caption = "Simulated errors with 95% intervals, set slightly apart. The line is majority logic's."
        yield Plot(f"error rate against users {setting}".strip(), caption, figure)
