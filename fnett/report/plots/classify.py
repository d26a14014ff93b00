"""Figures of the classify task."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from fnett.arrays import Bools, Floats
from fnett.interfaces.plots import Plot, literal, new_figure
from fnett.numerics.proportion import wilson_interval
from fnett.report.plots import inputs
from fnett.report.plots.style import GUIDE, MOST_LINES, SIDE, line_style
from fnett.report.plots.subject import Subject
from fnett.tasks.classify import auc

_MOST_CLASSES = 40
_MOST_CORNERS = 400
_BINS = 10
_FEWEST_IN_BIN = 15


def plots(subject: Subject) -> Iterator[Plot]:
    yield confusion(subject)
    target = subject.targets[0]
    rows = pd.concat(subject.scored("predictions", text=(target, f"{target}_true")))
    columns = [
        name for name in rows.columns if name.startswith("p_") and name not in (target, f"{target}_true")
    ]
    if columns:  # a fold's model gives no probability to a class that it never saw
        classes = [name.removeprefix("p_") for name in columns]
        probabilities = rows[columns].fillna(0).to_numpy(dtype=float)
        members = rows[f"{target}_true"].to_numpy(dtype=object)[:, None] == np.array(classes)
        if (members.any(axis=0) & ~members.all(axis=0)).any():
            yield _roc(classes, probabilities, members, subject.part_in_words)
        yield _calibration(probabilities, members, subject.part_in_words)
    yield from inputs.plots(subject)


def roc_corners(scores: Floats, members: Bools) -> tuple[Floats, Floats]:
    """The shares of other rows and of members that lie above each threshold, from the highest down."""
    order = np.argsort(-scores, kind="stable")
    ends = np.r_[0, np.flatnonzero(np.diff(scores[order])) + 1, len(scores)]
    found = np.r_[0, members[order].cumsum()][ends]
    return (ends - found) / np.sum(~members), found / np.sum(members)


def _roc(classes: list[str], probabilities: Floats, members: Bools, part: str) -> Plot:
    sizes = members.sum(axis=0) * ~members.all(axis=0)
    largest = [label for label in np.argsort(-sizes, kind="stable")[:MOST_LINES] if sizes[label]]
    shown = sorted(largest)[-1:] if len(classes) == 2 else sorted(largest)
    figure = new_figure(SIDE, SIDE)
    axes = figure.subplots()
    for line, label in enumerate(shown):
        scores, own = probabilities[:, label], members[:, label]
        corners = np.array(roc_corners(scores, own))
        kept = np.linspace(0, corners.shape[1] - 1, min(corners.shape[1], _MOST_CORNERS)).astype(int)
        area = auc(np.column_stack([-scores, scores]), own.astype(np.int64))
        axes.plot(*corners[:, kept], label=f"{literal(classes[label][:16])} ({area:.3f})", **line_style(line))
    axes.plot([0, 1], [0, 1], linestyle=":", **GUIDE)
    axes.set(xlabel="false positive rate", ylabel="true positive rate")
    axes.legend(loc="lower right", fontsize="small", handlelength=1)
    caption = f"ROC curves of a class against all others on {part} rows, with the area under each."
    more = f" These are the {len(shown)} largest classes." if 2 < len(classes) > len(shown) else ""
    return Plot("roc curves", caption + more, figure)


def reliability(confidence: Floats, right: Bools) -> pd.DataFrame:
    """For bins of about equal counts: the mean `confidence`, the share that is `right`, and the `rows`."""
    count = np.clip(len(confidence) // _FEWEST_IN_BIN, 1, _BINS)
    bins = np.quantile(confidence, np.arange(1, count) / count).searchsorted(confidence)
    groups = pd.DataFrame({"confidence": confidence, "right": right}).groupby(bins)
    return groups.mean().assign(rows=groups.size())


def _calibration(probabilities: Floats, members: Bools, part: str) -> Plot:
    chosen = np.arange(len(members)), probabilities.argmax(axis=1)
    bins = reliability(probabilities[chosen], members[chosen])
    figure = new_figure(SIDE, SIDE)
    axes = figure.subplots()
    low, high = wilson_interval(bins["right"].to_numpy(), bins["rows"].to_numpy())
    axes.vlines(bins["confidence"], low, high, linewidth=0.8)
    axes.plot(bins["confidence"], bins["right"], "o-", markersize=4, linewidth=1)
    axes.axline((1, 1), slope=1, **GUIDE)
    ends = min(bins["confidence"].min(), low.min()) - 0.03, 1.02
    axes.set(xlabel="probability of the predicted class", ylabel="share that is right", xlim=ends, ylim=ends)
    caption = (
        f"Calibration on {part} rows, with 95% intervals. Below the line, the model is too sure of itself."
    )
    return Plot("calibration", caption, figure)


def confusion(subject: Subject, kind: str = "class") -> Plot:
    parts = []
    for table in subject.scored("confusion"):
        names = table.columns[1:]  # the rows' names too, and here as typed
        parts.append(pd.DataFrame(table.iloc[:, 1:].to_numpy(), index=names, columns=names))
    total = pd.concat(parts).groupby(level=0, sort=kind == "class").sum()
    classes = total.index[total.index.isin(total.sum(axis=1).nlargest(_MOST_CLASSES).index)]
    counts = total.loc[classes, classes].to_numpy(dtype=int)
    shares = counts / np.maximum(total.loc[classes].sum(axis=1).to_numpy(), 1)[:, None]

    labels = [literal(name[:28]) for name in classes]
    side = max(SIDE, 1.0 + min(0.28 * len(classes), 6) + 0.06 * max(map(len, labels)))
    figure = new_figure(side, side)
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in zip(*np.nonzero(counts), strict=True):
        colour = "white" if shares[row, column] > 0.5 else "black"
        size = 8 if len(classes) <= 20 else 5
        axes.text(column, row, counts[row, column], ha="center", va="center", color=colour, fontsize=size)
    slanted: Any = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(
        range(len(classes)), labels, **slanted if len(labels) * max(map(len, labels)) > 28 else {}
    )
    axes.set_yticks(range(len(classes)), labels)
    axes.set(xlabel=f"predicted {kind}", ylabel=f"true {kind}")
    axes.grid(visible=False)
    caption = f"Counts of {subject.part_in_words} rows, shaded by their share of the true {kind}."
    if len(classes) < len(total):
        caption += f" These are the {len(classes)} largest of {len(total)} classes."
    return Plot("confusion matrix", caption, figure)
