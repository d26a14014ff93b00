"""A receiver's error rate against the number of users."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from fnett.experiment.results import Experiment
from fnett.interfaces.plots import Plot, literal, new_figure

_USERS = "data.generator.users"


def _error_curves(axes: Axes, runs: pd.DataFrame) -> None:
    """One setting of the channel. A receiver's seeds meet the same messages, so their errors are averaged."""
    receivers = runs.groupby("trainer", sort=False)
    gap = np.ptp(runs[_USERS]) / 100
    for place, (label, own) in enumerate(receivers):
        curve = own.groupby(_USERS)[["test_bit_error_low", "test_bit_error", "test_bit_error_high"]].mean()
        low, rate, high = curve.to_numpy().T
        users = curve.index + gap * (place - (len(receivers) - 1) / 2)
        reach = np.maximum([rate - low, high - rate], 0)
        axes.errorbar(users, rate, reach, fmt="o", markersize=3, capsize=2, label=literal(str(label)))
    if "test_closed_form_bit_error" in runs:
        theory = runs.groupby(_USERS)["test_closed_form_bit_error"].first().dropna()
        if len(theory):
            axes.plot(theory.where(theory > 0), color="grey", linewidth=1, zorder=1, label="closed form")
    axes.set(xlabel="users", ylabel="bit error", yscale="log" if runs["test_bit_error"].any() else "linear")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.legend()


def experiment_plots(experiment: Experiment) -> Iterator[Plot]:
    runs = pd.DataFrame([row for row in experiment.rows if row["status"] == "ok" and _USERS in row])
    if runs.empty:
        return
    runs[_USERS] = pd.to_numeric(runs[_USERS])
    swept = [key for key in runs.columns if key.startswith("data.") and key != _USERS]
    settings = [
        ", ".join(f"{key.rpartition('.')[2]} {run[key]}" for key in swept) for _, run in runs.iterrows()
    ]
    for setting, own in runs.groupby(np.array(settings), sort=False):
        figure = new_figure()
        _error_curves(figure.subplots(), own)
        caption = "Simulated errors with 95% intervals, set slightly apart. The line is majority logic's."
        yield Plot(f"error rate against users {setting}".strip(), caption, figure)
