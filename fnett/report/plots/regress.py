"""Figures of the regress task."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from fnett.interfaces.plots import Plot, literal, new_figure
from fnett.report.plots import inputs
from fnett.report.plots.style import GUIDE, SIDE, few_ticks
from fnett.report.plots.subject import Subject

_MOST_TARGETS = 4
_MOST_POINTS = 3000


def plots(subject: Subject) -> Iterator[Plot]:
    rows = pd.concat(subject.scored("predictions"))
    rows = rows.iloc[:: math.ceil(len(rows) / _MOST_POINTS)]
    dots: dict[str, Any] = {
        "s": 12 if len(rows) < 300 else 6,
        "alpha": 0.6,
        "linewidths": 0,
        "rasterized": True,
    }
    for target in subject.targets[:_MOST_TARGETS]:
        known, predicted, name = rows[f"{target}_true"], rows[target], literal(target[:30])
        which = f" {target}" if len(subject.targets) > 1 else ""

        figure = new_figure(SIDE, SIDE)
        axes = figure.subplots()
        axes.scatter(known, predicted, **dots)
        axes.axline((known.mean(), known.mean()), slope=1, **GUIDE)
        ends = min(axes.get_xlim() + axes.get_ylim()), max(axes.get_xlim() + axes.get_ylim())
        few_ticks(axes)
        axes.set(xlabel=f"known {name}", ylabel=f"predicted {name}", xlim=ends, ylim=ends)
        caption = f"Predictions for {subject.part_in_words} rows. Those on the line are exact."
        yield Plot(f"predicted against known{which}", caption, figure)

        figure = new_figure(SIDE, SIDE)
        axes = figure.subplots()
        axes.scatter(predicted, known - predicted, **dots)
        axes.axhline(0, **GUIDE)
        few_ticks(axes)
        axes.set(xlabel=f"predicted {name}", ylabel="known less predicted")
        caption = (
            "Residuals. A curve in them is a pattern that the model missed, and a funnel is uneven noise."
        )
        yield Plot(f"residuals{which}", caption, figure)
    yield from inputs.plots(subject)
