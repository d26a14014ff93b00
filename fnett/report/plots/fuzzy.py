"""Figures of the fuzzy task."""

import math
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from fnett.arrays import Floats
from fnett.data.fuzzy_rows import end_names
from fnett.fuzzy.words import LinguisticVariable
from fnett.interfaces.plots import Plot, literal, membership_figure, new_figure
from fnett.report.plots.classify import confusion
from fnett.report.plots.style import GUIDE, SIDE, few_ticks
from fnett.report.plots.subject import Subject
from fnett.tasks.fuzzy import SCORED_CUTS, FuzzyTask

_MOST_TARGETS = 4
_MOST_ROWS = 60
_MOST_POINTS = 1500
_MOST_VARIABLES = 6


def plots(subject: Subject) -> Iterator[Plot]:
    predictions = pd.concat(subject.scored("predictions"))
    for target in subject.targets[:_MOST_TARGETS]:
        rows = predictions.dropna(subset=f"{target}_value")
        if len(rows):
            yield _against_known(rows, target, subject)
    yield _bands(predictions, subject.targets, subject.part)
    if "confusion.csv" in subject.record["files"]:
        yield confusion(subject, "label")
    if subject.saved is not None and isinstance(task := subject.saved.task, FuzzyTask):
        words = {name: task.words(name) for name in (*task.targets, *task.inputs) if task.words(name).labels}
        if words and getattr(subject.saved.model, "is_empirical", False):  # a rule base draws its own sets
            yield _membership_functions(words)


def _against_known(rows: pd.DataFrame, target: str, subject: Subject) -> Plot:
    rows, name = rows.iloc[:: math.ceil(len(rows) / _MOST_POINTS)], literal(target[:30])
    figure = new_figure(SIDE, SIDE)
    axes = figure.subplots()
    for end, label, marker in (("lo0", "lower end", "v"), ("hi0", "upper end", "^")):
        known, predicted = rows[f"{target}_{end}_true"], rows[f"{target}_{end}"]
        size = 16 if len(rows) < 200 else 7
        axes.scatter(
            known, predicted, size, marker=marker, alpha=0.6, linewidths=0, label=label, rasterized=True
        )
    ends = min(axes.get_xlim() + axes.get_ylim()), max(axes.get_xlim() + axes.get_ylim())
    axes.axline((ends[0], ends[0]), slope=1, **GUIDE)
    axes.set(xlabel=f"known {name}", ylabel=f"predicted {name}", xlim=ends, ylim=ends)
    axes.legend(loc="upper left", handletextpad=0)
    few_ticks(axes)
    which = f" {target}" if len(subject.targets) > 1 else ""
    caption = f"The ends of the supports of {subject.part_in_words} rows. Those on the line are exact."
    return Plot(f"predicted against known{which}", caption, figure)


def _membership_functions(variables: Mapping[str, LinguisticVariable]) -> Plot:
    shown = list(variables.items())[:_MOST_VARIABLES]
    figure = membership_figure((name, _sets(words)) for name, words in shown)
    count = f" of {len(shown)} of the {len(variables)} variables" * (len(shown) < len(variables))
    return Plot("membership functions", f"The words{count}, as fuzzy numbers.", figure)


def _sets(words: LinguisticVariable) -> list[tuple[str, Floats, Floats]]:
    numbers = words.numbers(SCORED_CUTS)
    degrees = np.r_[0, numbers.alphas, numbers.alphas[::-1], 0]
    outlines = zip(words.labels, numbers.outline, strict=True)
    return [(label, np.pad(outline, 1, mode="edge"), degrees) for label, outline in outlines]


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
