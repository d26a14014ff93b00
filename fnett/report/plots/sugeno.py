"""Membership functions, confusion matrices, and predictions against known values."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fnett.models.sugeno.model import RuleClassifier, RuleModel
from fnett.models.sugeno.words import Wording
from fnett.report.plots.contract import Plot, Subject, literal, new_figure

_MOST_PANELS = 6
_MOST_CURVES = 6
_MOST_CLASSES = 40
_MOST_POINTS = 3000


def plots(subject: Subject) -> Iterator[Plot]:
    if subject.experiment.manifest["task"] == "classify":
        yield _confusion(subject)
    if (saved := subject.saved) is not None:
        assert isinstance(saved.model, RuleModel)
        if subject.experiment.manifest["task"] == "regress":
            yield _against_known(subject, saved.task.targets[:_MOST_PANELS])
        if saved.model.rules > 1:
            yield _memberships(saved.model, saved.task.inputs, saved.task.targets)


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    figure = new_figure(max(2.6 * columns, 4.2), 2.2 * rows + 0.8)
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _confusion(subject: Subject) -> Plot:
    parts = []
    for table in subject.scored("confusion"):
        names = table.columns[1:]  # the rows' names too, and here as typed
        parts.append(pd.DataFrame(table.iloc[:, 1:].to_numpy(), index=names, columns=names))
    total = pd.concat(parts).groupby(level=0).sum()
    classes = total.index[total.index.isin(total.sum(axis=1).nlargest(_MOST_CLASSES).index)]
    counts = total.loc[classes, classes].to_numpy(dtype=int)
    shares = counts / np.maximum(total.loc[classes].sum(axis=1).to_numpy(), 1)[:, None]

    labels = [literal(name[:28]) for name in classes]
    side = 1.6 + min(0.32 * len(classes), 6) + 0.06 * max(map(len, labels))
    figure = new_figure(side, side)
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in zip(*np.nonzero(counts), strict=True):
        colour = "white" if shares[row, column] > 0.5 else "black"
        size = 8 if len(classes) <= 20 else 5
        axes.text(column, row, counts[row, column], ha="center", va="center", color=colour, fontsize=size)
    axes.set_xticks(range(len(classes)), labels, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(classes)), labels)
    axes.set(xlabel="predicted class", ylabel="true class")
    axes.grid(visible=False)
    caption = f"Counts of {subject.part} rows, shaded by their share of the true class."
    if len(classes) < len(total):
        caption += f" These are the {len(classes)} largest of {len(total)} classes."
    return Plot("confusion matrix", caption, figure)


def _against_known(subject: Subject, targets: Sequence[str]) -> Plot:
    rows = pd.concat(subject.scored("predictions"))
    rows = rows.iloc[:: math.ceil(len(rows) / _MOST_POINTS)]
    figure, panels = _panels(len(targets))
    for axes, target in zip(panels, targets, strict=True):
        known = rows[f"{target}_true"]
        axes.scatter(known, rows[target], s=6, alpha=0.6, linewidths=0, rasterized=True)
        axes.axline((known.mean(), known.mean()), slope=1, color="0.4", linewidth=0.8)
        axes.set(xlabel=f"known {literal(target)}", ylabel="predicted")
    return Plot("predicted against known", f"Predictions for {subject.part} rows. The line is exact.", figure)


def _memberships(model: RuleModel, inputs: Sequence[str], targets: Sequence[str]) -> Plot:
    wording = Wording(model, inputs, targets)
    columns = np.sort(np.argsort(-(model.shares[0] @ wording.selectivity[0]), kind="stable")[:_MOST_PANELS])
    values = np.linspace(model.input_scaler.low, model.input_scaler.high, 120)
    encoded = model.encoding.apply(values)
    busiest = np.sort(np.argsort(-model.shares[0], kind="stable")[:_MOST_CURVES])
    figure, panels = _panels(len(columns))
    for axes, column in zip(panels, columns, strict=True):
        centres, precisions = model.centres[0, :, column], model.precisions[0, :, column]
        rules = busiest if model.sets is None else np.unique(centres, return_index=True)[1]
        for rule in rules:
            label = f"rule {rule + 1}" if model.sets is None else wording.set_word(0, rule, column)
            curve = np.exp(-0.5 * precisions[rule] * (encoded[:, column] - centres[rule]) ** 2)
            axes.plot(values[:, column], curve, label=label)
        axes.set(xlabel=literal(inputs[column]), ylim=(0, 1.05))
        if model.sets is not None and len(rules) <= 5:
            axes.legend(
                loc="lower center",
                bbox_to_anchor=(0.5, 1),
                ncols=3,
                fontsize=7,
                columnspacing=0.8,
                handlelength=1,
            )
    figure.supylabel("membership", fontsize="medium")
    caption = "The fuzzy sets after training"
    if model.sets is None:
        figure.legend(handles=panels[0].lines, loc="outside upper center", ncols=3)
        caption += f", of the {len(busiest)} busiest of {model.rules} rules" * (len(busiest) < model.rules)
    if isinstance(model, RuleClassifier) and model.network_per_class:
        caption += f", in the network for {model.classes[0]}"
    if len(columns) < len(inputs):
        caption += f", on the {len(columns)} inputs that tell the rules apart most"
    return Plot("membership functions", f"{caption}.", figure)
