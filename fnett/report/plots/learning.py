"""Learning curves against time, which every family has."""

from collections.abc import Iterator, Sequence

import pandas as pd
from matplotlib.ticker import NullLocator

from fnett.interfaces.plots import Plot, literal, new_figure
from fnett.report.grid import number
from fnett.report.plots.style import few_ticks
from fnett.report.plots.subject import Subject

_COLUMNS = 2


def learning_curves(subjects: Sequence[Subject]) -> Iterator[Plot]:
    """One panel a trainer, as their losses are different quantities. They share the time axis."""
    curves = {subject.label: steps for subject in subjects if len(steps := _training_steps(subject)) > 2}
    if not curves:
        return
    columns = min(len(curves), _COLUMNS)
    rows = -(-len(curves) // columns)
    figure = new_figure(max(2.8 * columns, 4.8), 2.0 * rows + 0.4)
    first, seconds = None, pd.concat(steps["seconds"] for steps in curves.values())
    for index, (label, steps) in enumerate(curves.items()):
        axes = figure.add_subplot(rows, columns, index + 1, sharex=first)
        first = first or axes
        stages = steps["stage"].fillna("") if "stage" in steps else ["all"] * len(steps)
        size = 2.5 if len(steps) > 100 else 5
        groups = steps.groupby(stages, sort=False)
        for stage, part in groups:
            # Dots, since a stage may hold many separate fits.
            axes.plot(
                part["seconds"],
                part["loss"],
                ".",
                markersize=size,
                label=literal(str(stage)),
                rasterized=True,
            )
        axes.set(title=literal(label), xscale="log", yscale="log")
        for axis in (axes.xaxis, axes.yaxis):  # plain numerals, as typesetting powers of ten is slow
            axis.set_major_formatter(lambda value, _place: number(value, 2).replace(".0e", "e"))
            axis.set_minor_locator(NullLocator())
        if steps["loss"].max() < 30 * steps["loss"].min():
            axes.set_yscale("linear")
        if seconds.max() < 30 * seconds.min():
            axes.set_xscale("linear")
            few_ticks(axes, 3)
        if 1 < len(groups) <= 6:
            axes.legend(fontsize="x-small", markerscale=7.5 / size, handletextpad=0)
    figure.supxlabel("seconds", fontsize="medium")
    figure.supylabel("the trainer's own loss", fontsize="medium")
    caption = (
        "The loss at each step of the first seed's final model, without the trials of any search for its "
        "settings. Each trainer minimises a loss of its own."
    )
    yield Plot("learning curves", caption, figure)


def _training_steps(subject: Subject) -> pd.DataFrame:
    """A search's trials are separate models, whose losses trace no learning."""
    history = subject.table("history", text=("stage",))
    if "loss" not in history:
        return history.iloc[:0]
    if "stage" in history:
        searching = history["stage"].astype(str).str.startswith("search")
        spent = history["seconds"].diff().fillna(history["seconds"])
        history = history.assign(seconds=spent.where(~searching, 0).cumsum())[~searching]
    return history[history["loss"].between(0, 1e300, inclusive="neither")]
