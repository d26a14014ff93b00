"""Resilient propagation: each coordinate has a step of its own, led by the gradient's sign alone."""

from collections.abc import Iterator

import numpy as np

from fnett.arrays import Floats
from fnett.numerics.descent import LossAndGradient
from fnett.numerics.loop import Point

_GROWTH, _SHRINKAGE = 1.2, 0.5
_LEAST_STEP, _MOST_STEP = 1e-12, 1.0


def rprop(
    loss_and_gradient: LossAndGradient,
    start: Floats,
    *,
    first_step: float = 0.01,
    lower: Floats | float = -np.inf,
) -> Iterator[Point]:
    """Rprop (Riedmiller 1994) for x >= lower. A coordinate whose gradient changed sign rests for one step."""
    x, steps, last_signs = start, np.full(start.shape, first_step), np.zeros(start.shape)
    while True:
        loss, gradient = loss_and_gradient(x)
        yield Point(x, loss)
        signs = np.where((x <= lower) & (gradient > 0), 0.0, np.sign(gradient))
        agreement = signs * last_signs
        steps *= np.where(agreement > 0, _GROWTH, np.where(agreement < 0, _SHRINKAGE, 1.0))
        steps = np.minimum(np.maximum(steps, _LEAST_STEP), _MOST_STEP)
        last_signs = np.where(agreement < 0, 0.0, signs)
        x = np.maximum(x - last_signs * steps, lower)
