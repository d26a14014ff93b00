"""Levenberg-Marquardt on normal equations, which a model may sum block by block."""

from collections.abc import Callable, Iterator

import numpy as np

from fnett.arrays import Bools, Floats
from fnett.numerics.loop import Point
from fnett.numerics.ridge import solve_positive

_LEAST_DAMPING, _MOST_DAMPING = 1e-16, 1e12
_MOST_PINNING_ROUNDS = 6


def levenberg_marquardt(
    loss: Callable[[Floats], float],
    normal_equations: Callable[[Floats], tuple[Floats, Floats]],
    start: Floats,
    *,
    ridge: Floats | float = 0.0,
    damping: float = 1e-3,
    lower: Floats | None = None,
    kinks: Bools | None = None,
) -> Iterator[Point]:
    """Minimise r'r + sum(ridge x^2), where `loss` gives r'r and `normal_equations` gives (J'J, J'r).

    Damping is relative to the mean curvature and follows Nielsen's rule. A loss that is not finite
    rejects the step. The iterator ends when no step descends.

    A coordinate that would pass its `lower` bound stops there, and the step is solved again for the rest.
    `kinks` marks coordinates in which r has a kink at zero, as |x| has. Where crossing it spoils a step, zero
    acts as a bound too. A coordinate pinned there is tried on alternate sides, so `normal_equations` must
    differentiate on the positive side at +0.0 and on the negative side at -0.0.
    """

    def penalised(x: Floats) -> float:
        return loss(x) + float(x @ (ridge * x))

    x, value = start, penalised(start)
    other_sides_tried = False
    while True:
        yield Point(x, value)
        curvature, slope = normal_equations(x)
        slope = slope + ridge * x
        unit = float(curvature.trace()) / len(x) or 1.0
        growth, first_damping, new_value, gain = 2.0, damping, value, 0.0
        while damping <= _MOST_DAMPING:
            system = curvature.copy(order="F")
            system.T.reshape(-1)[:: len(x) + 1] += ridge + damping * unit
            for trial in _trials(x, system, slope, lower, kinks):
                if (trial_value := penalised(trial)) < new_value:
                    step = trial - x
                    promised = -float(step @ (2 * slope + curvature @ step + ridge * step))
                    new_x, new_value = trial, trial_value
                    gain = (value - new_value) / max(promised, value - new_value)
                    if gain > 0.5:
                        break
            if new_value < value:
                break
            damping, growth = damping * growth, growth * 2
        if new_value < value:
            damping = max(damping * max(1 / 3, 1 - (2 * gain - 1) ** 3), _LEAST_DAMPING)
            x, value, other_sides_tried = new_x, new_value, False
        elif kinks is not None and (x[kinks] == 0).any() and not other_sides_tried:
            x, damping, other_sides_tried = np.where(kinks & (x == 0), -x, x), first_damping, True
        else:
            return


def _trials(
    x: Floats, system: Floats, slope: Floats, lower: Floats | None, kinks: Bools | None
) -> Iterator[Floats]:
    """Points that minimise the damped model: one that may cross kinks, then one that stops at them."""
    if lower is None and kinks is None:
        if (step := solve_positive(system, -slope)) is not None:
            yield x + step
        return
    kinks = np.zeros(len(x), dtype=bool) if kinks is None else kinks
    lower = np.full(len(x), -np.inf) if lower is None else lower
    side = np.where(kinks, np.copysign(1.0, x), 1.0)
    for stopping in (kinks & (x == 0), kinks):
        trial = _walled_point(x, system, slope, np.where(stopping, 0.0, lower), np.where(stopping, side, 1.0))
        if trial is None:
            return
        yield np.where(kinks & (trial == 0), -side * 0.0, trial)
        if not (kinks & (side * trial < 0)).any():
            return


def _walled_point(x: Floats, system: Floats, slope: Floats, wall: Floats, side: Floats) -> Floats | None:
    """The model's minimum with side (x - wall) >= 0, found by pinning what passes a wall."""
    pinned = (x == wall) & (side * slope > 0)
    trial = x.copy()
    for _ in range(_MOST_PINNING_ROUNDS):
        free = np.flatnonzero(~pinned)
        if not free.size:
            break
        trial[free] = x[free]
        rows = system.T.take(free, axis=0)
        step = solve_positive(rows.take(free, axis=1).T, -slope[free] - rows @ (trial - x))
        if step is None:
            return None
        trial[free] += step
        beyond = side * (trial - wall) < 0
        if not beyond.any():
            break
        trial[beyond] = wall[beyond]
        pinned |= beyond
    return trial
