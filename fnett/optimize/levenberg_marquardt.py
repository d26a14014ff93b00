"""Levenberg-Marquardt on normal equations, which a model may sum block by block."""

from collections.abc import Callable, Iterator

import numpy as np

from fnett.arrays import Floats
from fnett.optimize.loop import Point

_MOST_DAMPING = 1e12


def levenberg_marquardt(
    loss: Callable[[Floats], float],
    normal_equations: Callable[[Floats], tuple[Floats, Floats]],
    start: Floats,
    *,
    ridge: Floats | float = 0.0,
    damping: float = 1e-3,
) -> Iterator[Point]:
    """Minimise r'r + sum(ridge x^2), where `loss` gives r'r and `normal_equations` gives (J'J, J'r).

    Damping is relative to the mean curvature and follows Nielsen's rule. A loss that is not finite
    rejects the step. The iterator ends when no step descends.
    """
    from scipy.linalg.lapack import dposv

    def penalised(x: Floats) -> float:
        return loss(x) + float(np.sum(ridge * x * x))

    x, value = start, penalised(start)
    diagonal = np.diag_indices(len(x))
    while True:
        yield Point(x, value)
        curvature, slope = normal_equations(x)
        slope = slope + ridge * x
        unit = float(np.mean(curvature[diagonal])) or 1.0
        growth = 2.0
        while True:
            if damping > _MOST_DAMPING:
                return
            system = curvature.copy(order="F")
            system[diagonal] += ridge + damping * unit
            _, step, failed = dposv(system, -slope, lower=True, overwrite_a=True)
            if not failed and (new_value := penalised(x + step)) < value:
                break
            damping, growth = damping * growth, growth * 2
        gain = (value - new_value) / float(step @ (damping * unit * step - slope))
        damping = max(damping * max(1 / 3, 1 - (2 * min(gain, 1.0) - 1) ** 3), 1e-16)
        x, value = x + step, new_value
