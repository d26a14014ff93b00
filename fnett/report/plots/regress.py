"""Figures of the regress task."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from fnett.interfaces.plots import Plot, literal, new_panels
from fnett.report.plots.subject import Subject

_MOST_PANELS = 6
_MOST_POINTS = 3000


def plots(subject: Subject) -> Iterator[Plot]:
    yield _against_known(subject, subject.targets[:_MOST_PANELS])


def _against_known(subject: Subject, targets: Sequence[str]) -> Plot:
    rows = pd.concat(subject.scored("predictions"))
    rows = rows.iloc[:: math.ceil(len(rows) / _MOST_POINTS)]
    figure, panels = new_panels(len(targets))
    for axes, target in zip(panels, targets, strict=True):
        known = rows[f"{target}_true"]
        axes.scatter(known, rows[target], s=6, alpha=0.6, linewidths=0, rasterized=True)
        axes.axline((known.mean(), known.mean()), slope=1, color="0.4", linewidth=0.8)
        axes.set(xlabel=f"known {literal(target)}", ylabel="predicted")
    return Plot("predicted against known", f"Predictions for {subject.part} rows. The line is exact.", figure)
