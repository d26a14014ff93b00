"""Figures of the classify task."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fnett.interfaces.plots import Plot, literal, new_figure
from fnett.report.plots.subject import Subject

_MOST_CLASSES = 40


def plots(subject: Subject) -> Iterator[Plot]:
    yield _confusion(subject)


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
