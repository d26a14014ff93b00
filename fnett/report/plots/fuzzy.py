"""Predicted and known fuzzy numbers as bands, and a network's fuzzy weights."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from fnett.experiment.model_file import SavedModel
from fnett.models.fuzzynet.data import end_names
from fnett.models.fuzzynet.network import Network
from fnett.report.plots.contract import Plot, Subject, literal, new_figure

_MOST_TARGETS = 4
_MOST_ROWS = 60
_MOST_WEIGHTS = 24


def plots(subject: Subject) -> Iterator[Plot]:
    saved = subject.saved
    if saved is None:
        return
    yield _bands(pd.concat(subject.scored("predictions")), saved.task.targets, subject.part)
    if isinstance(saved.model, Network) and saved.model.is_fuzzy:
        yield _weights(saved, saved.model)


def _bands(predictions: pd.DataFrame, targets: tuple[str, ...], part: str) -> Plot:
    shown = targets[:_MOST_TARGETS]
    figure = new_figure(height=1 + 2.4 * len(shown))
    picked = np.linspace(0, len(predictions) - 1, min(len(predictions), _MOST_ROWS)).round().astype(int)
    panels = figure.subplots(len(shown), squeeze=False, sharex=True)[:, 0]
    for axes, target in zip(panels, shown, strict=True):
        rows = predictions.sort_values(f"{target}_value_true", kind="stable").iloc[picked]
        corners = end_names([target], cuts=2)
        _bars(axes, rows[[f"{corner}_true" for corner in corners]], -0.2, "0.35", "known")
        _bars(axes, rows[corners], 0.2, "C0", "predicted")
        axes.set(ylabel=literal(target), xticks=[])
        axes.use_sticky_edges = False
    panels[0].legend(loc="upper left")
    count = f"{len(picked)} of {len(predictions)}" if len(picked) < len(predictions) else len(picked)
    panels[-1].set_xlabel(
        f"{count} {'test' if part == 'test' else 'training'} rows, in order of the known value"
    )
    return Plot(
        "bands", "Each row's known and predicted fuzzy number: the support is pale, the core solid.", figure
    )


def _bars(axes: Axes, corners: pd.DataFrame, offset: float, colour: str, label: str) -> None:
    a, b, c, d = corners.to_numpy(dtype=float).T
    places = np.arange(len(a)) + offset
    axes.bar(places, d - a, 0.36, a, color=colour, alpha=0.3, linewidth=0)
    # The edge keeps a core of no width visible.
    axes.bar(places, c - b, 0.3, b, color=colour, edgecolor=colour, linewidth=0.9, label=label)


def _weights(saved: SavedModel, network: Network) -> Plot:
    cuts = network.export(saved.task.inputs, saved.task.targets)
    supports = cuts[cuts["alpha"] == 0]
    widest = (supports["upper"] - supports["lower"]).nlargest(_MOST_WEIGHTS).index
    figure = new_figure(height=1 + 0.2 * len(widest))
    axes = figure.subplots()
    names = []
    for line, first in enumerate(widest[::-1]):
        weight = cuts.iloc[first : first + network.cuts]
        # Weights lie far apart for their widths, so each is drawn around the middle of its own core.
        core = weight.iloc[-1]
        middle = (core["lower"] + core["upper"]) / 2
        ends = weight["lower"] - middle, weight["upper"] - middle
        axes.fill_betweenx(line + 0.85 * weight["alpha"], *ends, color="C0", linewidth=1)
        names.append(literal(f"{core['from']} → {core['to']}: {middle:.3g}"))
    axes.set_yticks(np.arange(len(names)) + 0.4, names, fontsize="small")
    axes.set_xlabel("distance from the middle of the weight's core, on variables scaled to 0..1")
    axes.margins(y=0.01)
    caption = f"Membership functions of the {len(widest)} widest of {len(supports)} weights."
    return Plot("fuzzy weights", caption, figure)
