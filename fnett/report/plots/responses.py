"""The step and frequency responses of a dynamic model's linearisation."""

import numpy as np

from fnett.control.linearisation import Linearisation
from fnett.data.series.layout import Layout
from fnett.interfaces.plots import Plot, literal, new_figure

_MOST_TARGETS, _MOST_INPUTS = 3, 6
_LONGEST_STEP, _SHORTEST_STEP = 8192, 20
_SETTLED = 0.01  # of the largest response
_FREQUENCIES = 300
_UNITS = ((86_400.0, "d"), (3600.0, "h"), (60.0, "min"), (1.0, "s"), (1e-3, "ms"))


def time_axis(layout: Layout | None, steps: int) -> tuple[float, str]:
    """The length of one step on an axis of so many, and the axis' label."""
    if layout is None or not layout.sample_time:
        return 1.0, "step"
    if not layout.seconds:
        return layout.sample_time, literal(f"elapsed {layout.clock.name if layout.clock else 'time'}")
    size, unit = next((pair for pair in _UNITS if layout.seconds * steps >= 3 * pair[0]), _UNITS[-1])
    return layout.seconds / size, f"time ({unit})"


def step_response(linear: Linearisation, layout: Layout) -> Plot:
    steps = _steps_to_show(linear)
    response, (step, unit) = linear.system.impulse(steps).cumsum(axis=0), time_axis(layout, steps)
    targets = layout.targets[:_MOST_TARGETS]
    figure = new_figure(height=0.9 + 1.9 * len(targets))
    axes = figure.subplots(len(targets), sharex=True, squeeze=False)[:, 0]
    for output, (target, panel) in enumerate(zip(targets, axes, strict=True)):
        panel.axhline(0, color="0.25", linewidth=0.5)
        for place, name in enumerate(linear.inputs[:_MOST_INPUTS]):
            style = "steps-post" if steps < 3 * _SHORTEST_STEP else "default"
            panel.plot(
                step * np.arange(steps), response[:, output, place], drawstyle=style, label=literal(name)
            )
        panel.set_ylabel(f"change of {literal(target)}")
    axes[-1].set_xlabel(unit)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
    return Plot(
        "step response", f"The response to a step of 1 in each input{_about(linear, layout)}.", figure
    )


def frequency_response(linear: Linearisation, layout: Layout) -> Plot:
    cycles = np.geomspace(0.1 / _steps_to_show(linear), 0.499, _FREQUENCIES)
    response, targets = linear.system.at(np.exp(2j * np.pi * cycles)), layout.targets[:_MOST_TARGETS]
    frequencies = cycles / (layout.seconds or 1.0)
    figure = new_figure(height=4.2)
    grid = figure.subplots(2, len(targets), sharex=True, squeeze=False)
    for output, (target, upper, lower) in enumerate(zip(targets, *grid, strict=True)):
        for place, name in enumerate(linear.inputs[:_MOST_INPUTS]):
            curve = response[:, output, place]
            curve = np.where(np.abs(curve) > 1e-9 * np.abs(response).max(), curve, np.nan)
            upper.semilogx(frequencies, 20 * np.log10(np.abs(curve)), label=literal(name))
            lower.semilogx(frequencies, np.degrees(np.unwrap(np.angle(curve))))
        upper.set_title(f"to {literal(target)}")
    grid[0, 0].set_ylabel("gain (dB)")
    grid[1, 0].set_ylabel("phase (degrees)")
    figure.supxlabel("frequency (Hz)" if layout.seconds else "frequency (cycles a step)", fontsize="medium")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
    caption = (
        f"The frequency response{_about(linear, layout)}. It holds only at frequencies that the training "
        "inputs had."
    )
    return Plot("frequency response", caption, figure)


def _about(linear: Linearisation, layout: Layout) -> str:
    return "" if linear.exact else f", of the model linearised at {linear.where(layout)}"


def _steps_to_show(linear: Linearisation) -> int:
    """Until the step response has settled, or else has grown twentyfold."""
    if not linear.is_stable:
        return int(np.clip(3 / max(np.log(linear.radius), 1e-9), _SHORTEST_STEP, _LONGEST_STEP // 8))
    response = linear.system.impulse(_LONGEST_STEP).cumsum(axis=0)
    moving = (np.abs(response - response[-1]) > _SETTLED * np.abs(response).max(axis=(0, 2))[:, None]).any(
        axis=(1, 2)
    )
    return max(int(1.3 * np.flatnonzero(moving).max(initial=0)), _SHORTEST_STEP)
