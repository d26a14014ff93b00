"""Figures of the identify task: the free run, its residuals, and the model's step and frequency responses."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from fnett.arrays import Floats, Ints
from fnett.data.series.stability import SHORT_RUN
from fnett.interfaces.dynamic import Dynamic
from fnett.interfaces.plots import Plot, literal, new_figure
from fnett.report.plots.responses import frequency_response, step_response, time_axis
from fnett.report.plots.subject import Subject
from fnett.tasks.identify import IdentifyTask

_COLUMNS = 1200  # about the pixels across a figure
_ZOOMED_STEPS = 400
_MOST_TARGETS, _MOST_SIGNALS = 4, 4


def plots(subject: Subject) -> Iterator[Plot]:
    saved = subject.saved
    task = saved.task if saved and isinstance(saved.task, IdentifyTask) else None
    predictions = subject.scored("predictions")[-1]
    run = f"Runs of {SHORT_RUN} steps" if task and task.unstable else "Free run"
    step, unit = time_axis(task.layout if task else None, len(predictions))
    sight = "" if task and task.unstable else ": after the warm-up, the model sees only the inputs"
    yield _run("free run", f"{run} on the {subject.part} rows{sight}.", predictions, step, unit)
    if len(predictions) > 5 * _ZOOMED_STEPS:
        target = _targets(predictions)[0]
        worst = int((predictions[target] - predictions[f"{target}_true"]).abs().to_numpy(na_value=0).argmax())
        begin = min(max(worst - _ZOOMED_STEPS // 2, 0), len(predictions) - _ZOOMED_STEPS)
        caption = f"The {_ZOOMED_STEPS} steps around the largest error of {target}."
        yield _run("largest error", caption, predictions[begin : begin + _ZOOMED_STEPS], step, unit)
    yield _correlations(subject.scored("residual_correlations", text=("target", "against"))[-1])
    if task and saved and isinstance(saved.model, Dynamic) and task.plant(saved.model).has_response:
        linear = task.plant(saved.model).linearised()
        yield step_response(linear, task.layout)
        yield frequency_response(linear, task.layout)


def _targets(predictions: pd.DataFrame) -> list[str]:
    return [name for name in predictions.columns if f"{name}_true" in predictions][:_MOST_TARGETS]


def extremes(values: Floats) -> Ints:
    """The places of the least and the greatest value in each column of pixels, which draw as all would."""
    width = -(-len(values) // _COLUMNS)
    blocks = np.pad(values, (0, -len(values) % width), mode="edge").reshape(-1, width)
    # A block that holds a NaN gives that, so that the line breaks at each warm-up.
    places = np.column_stack([blocks.argmin(axis=1), blocks.argmax(axis=1)])
    return np.unique(np.minimum(places + width * np.arange(len(blocks))[:, None], len(values) - 1))


def _run(name: str, caption: str, predictions: pd.DataFrame, step: float, unit: str) -> Plot:
    targets, times = _targets(predictions), predictions.index.to_numpy() * step
    figure = new_figure(height=0.6 + 2.8 * len(targets))
    axes = figure.subplots(2 * len(targets), sharex=True, height_ratios=[2, 1] * len(targets))

    def draw(panel: Axes, values: Floats, color: str, width: float, label: str = "") -> None:
        kept = extremes(values)
        panel.plot(times[kept], values[kept], color=color, linewidth=width, label=label)

    for target, upper, lower in zip(targets, axes[::2], axes[1::2], strict=True):
        measured, simulated = predictions[f"{target}_true"].to_numpy(), predictions[target].to_numpy()
        draw(upper, measured, "0.6", 2.2, "measured")
        draw(upper, simulated, "C1", 1.0, "model")
        draw(lower, simulated - measured, "C1", 0.8)
        if f"{target}_hi" in predictions:
            half = predictions[f"{target}_hi"].to_numpy() - simulated
            kept = extremes(half)
            lower.fill_between(
                times[kept], -half[kept], half[kept], color="C0", alpha=0.2, lw=0, label="90% band"
            )
        lower.axhline(0, color="0.25", linewidth=0.5)
        upper.set_ylabel(literal(target))
        lower.set_ylabel("error")
        reach = np.ptp(measured) or 1.0
        if np.nanmax(np.abs(simulated - measured), initial=0) > 2 * reach:  # it blew up, and leaves the frame
            upper.set_ylim(measured.min() - reach, measured.max() + reach)
            lower.set_ylim(-2 * reach, 2 * reach)
    figure.legend(handles=[*axes[0].lines, *axes[1].collections], loc="outside upper right", ncols=3)
    axes[-1].set_xlabel(unit)
    return Plot(name, caption, figure)


def _correlations(table: pd.DataFrame) -> Plot:
    targets = table["target"].unique()[:_MOST_TARGETS]
    columns = min(table["against"][table["target"] == targets[0]].nunique(), _MOST_SIGNALS)
    figure = new_figure(height=0.4 + 2.2 * len(targets))
    grid = figure.subplots(len(targets), columns, sharex=True, sharey=True, squeeze=False)
    for target, axes in zip(targets, grid, strict=True):
        rows = table[table["target"] == target]
        signals = [target, *(name for name in rows["against"].unique() if name != target)]
        for signal, panel in zip(signals, axes, strict=False):
            found = rows[(rows["against"] == signal) & (rows["lag"] >= (signal == target))]
            panel.axhspan(-rows["bound"].iloc[0], rows["bound"].iloc[0], color="0.88", linewidth=0)
            panel.bar(found["lag"], found["correlation"], width=0.5, color="C0")
            panel.set_title("with its own past" if signal == target else f"with {literal(signal)}")
        axes[0].set_ylabel(f"residual of {literal(target)}")
    figure.supxlabel("lag", fontsize="medium")
    caption = (
        "Correlations of the one-step residuals. White noise stays in the grey band 95% of the time. "
        "Bars beyond it against an input suggest missed dynamics; against its own past, noise that the "
        "model does not describe."
    )
    return Plot("residual correlations", caption, figure)
