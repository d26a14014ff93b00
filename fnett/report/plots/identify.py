"""Figures of the identify task: the free run against the measurement, and residual correlations."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fnett.interfaces.plots import Plot, literal, new_figure
from fnett.report.plots.subject import Subject

_MOST_STEPS = 2000
_MOST_TARGETS, _MOST_SIGNALS = 4, 4


def plots(subject: Subject) -> Iterator[Plot]:
    yield _free_run(subject.scored("predictions")[-1], subject.part)
    yield _correlations(subject.scored("residual_correlations", text=("target", "against"))[-1])


def _free_run(predictions: pd.DataFrame, part: str) -> Plot:
    targets = [name for name in predictions if f"{name}_true" in predictions][:_MOST_TARGETS]
    shown = predictions[:_MOST_STEPS]
    figure = new_figure(height=0.6 + 2.8 * len(targets))
    axes = figure.subplots(2 * len(targets), sharex=True, height_ratios=[3, 1] * len(targets))
    for target, upper, lower in zip(targets, axes[::2], axes[1::2], strict=True):
        measured, simulated = shown[f"{target}_true"].to_numpy(), shown[target].to_numpy()
        upper.plot(measured, color="0.6", linewidth=2.2, label="measured")
        upper.plot(simulated, color="C1", linewidth=1.0, label="free run")
        lower.plot(simulated - measured, color="C1", linewidth=0.8)
        lower.axhline(0, color="0.25", linewidth=0.5)
        upper.set_ylabel(literal(str(target)))
        lower.set_ylabel("error")
        reach = np.ptp(measured) or 1.0
        if (
            np.nanmax(np.abs(simulated - measured), initial=0) > 2 * reach
        ):  # a run that blew up leaves the frame
            upper.set_ylim(measured.min() - reach, measured.max() + reach)
            lower.set_ylim(-2 * reach, 2 * reach)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    axes[-1].set_xlabel("step")
    cut = (
        f" The first {_MOST_STEPS:,} of {len(predictions):,} steps." if len(shown) < len(predictions) else ""
    )
    caption = f"Free run on the {part} rows: after the warm-up, the model sees only the inputs.{cut}"
    return Plot("free run", caption, figure)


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
