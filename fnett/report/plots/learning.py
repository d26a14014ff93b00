"""Learning curves against time, which every family has."""

from collections.abc import Iterator, Sequence

from matplotlib.ticker import NullLocator

from fnett.interfaces.plots import Plot, literal, new_figure
from fnett.report.grid import number
from fnett.report.plots.subject import Subject

_COLUMNS = 4


def learning_curves(subjects: Sequence[Subject]) -> Iterator[Plot]:
    """One panel a trainer, as their losses are different quantities. They share the time axis."""
    histories = {subject.label: subject.table("history", text=("stage",)) for subject in subjects}
    curves = {
        label: steps
        for label, history in histories.items()
        if "loss" in history
        and len(steps := history[history["loss"].between(0, 1e300, inclusive="neither")]) > 1
    }
    if not curves:
        return
    columns = 3 if len(curves) in (5, 6) else min(len(curves), _COLUMNS)
    rows = -(-len(curves) // columns)
    figure = new_figure(max(3.0 * columns, 4.8), 2.3 * rows + 0.4)
    first = None
    for index, (label, steps) in enumerate(curves.items()):
        axes = figure.add_subplot(rows, columns, index + 1, sharex=first)
        first = first or axes
        stages = steps["stage"] if "stage" in steps else ["all"] * len(steps)
        groups = steps.groupby(stages, sort=False)
        for stage, part in groups:
            # Dots, since a stage may hold many separate fits.
            axes.plot(
                part["seconds"], part["loss"], ".", markersize=2.5, label=literal(str(stage)), rasterized=True
            )
        axes.set(title=literal(label), xscale="log", yscale="log")
        for axis in (axes.xaxis, axes.yaxis):  # plain numerals, as typesetting powers of ten is slow
            axis.set_major_formatter(lambda value, _place: number(value, 2).replace(".0e", "e"))
            axis.set_minor_locator(NullLocator())
        if steps["loss"].max() < 30 * steps["loss"].min():
            axes.set_yscale("linear")
        if 1 < len(groups) <= 6:
            axes.legend(fontsize="x-small", markerscale=3, handletextpad=0)
    figure.supxlabel("seconds", fontsize="medium")
    figure.supylabel("the trainer's own loss", fontsize="medium")
    caption = (
        "The loss at each step of the first seed's final model. Each trainer minimises a loss of its own."
    )
    yield Plot("learning curves", caption, figure)
