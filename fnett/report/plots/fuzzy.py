"""Predicted and known fuzzy numbers as bands."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from fnett.data.fuzzy_rows import end_names
from fnett.interfaces.plots import Plot, literal, new_figure
from fnett.report.plots.subject import Subject

_MOST_TARGETS = 4
_MOST_ROWS = 60


def plots(subject: Subject) -> Iterator[Plot]:
    yield _bands(pd.concat(subject.scored("predictions")), subject.targets, subject.part)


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
