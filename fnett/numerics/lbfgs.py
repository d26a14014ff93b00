"""Limited-memory BFGS with a backtracking line search."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from fnett.arrays import Floats
from fnett.numerics.descent import LossAndGradient
from fnett.numerics.loop import Point

_MOST_BACKTRACKS = 20


def lbfgs(loss_and_gradient: LossAndGradient, start: Floats, *, memory: int = 10) -> Iterator[Point]:
    """Minimise a smooth function, usually at one call a step (Nocedal and Wright 2006, algorithm 7.5).

    A loss that is not finite shortens the step. The iterator ends when no step descends.
    """
    pairs: deque[tuple[Floats, Floats, float]] = deque(maxlen=memory)
    x = start
    loss, gradient = loss_and_gradient(x)
    while True:
        yield Point(x, loss)
        step = _newton_step(gradient, pairs)
        for _ in range(_MOST_BACKTRACKS):
            slope = float(gradient @ step)
            if not slope < 0:
                return
            new_x = x + step
            new_loss, new_gradient = loss_and_gradient(new_x)
            if new_loss < loss + 1e-4 * slope:
                break
            parabola_minimum = -slope / (2 * (new_loss - loss - slope))
            step *= min(parabola_minimum, 0.5) if parabola_minimum > 0.1 else 0.1
        else:
            return
        change = new_gradient - gradient
        curvature = float(step @ change)
        if curvature > 1e-10 * -slope:
            pairs.append((step, change, curvature))
        else:  # the function bends downward here, so what was remembered no longer describes it
            pairs.clear()
        x, loss, gradient = new_x, new_loss, new_gradient


def _newton_step(gradient: Floats, pairs: deque[tuple[Floats, Floats, float]]) -> Floats:
    """The two-loop recursion over (step, change of gradient, their product). With no pairs, a unit step."""
    if not pairs:
        return -gradient / (float(np.linalg.norm(gradient)) or 1.0)
    direction = -gradient
    shares = []
    for step, change, curvature in reversed(pairs):
        shares.append(float(step.dot(direction)) / curvature)
        direction -= shares[-1] * change
    _, change, curvature = pairs[-1]
    direction *= curvature / change.dot(change)
    for (step, change, curvature), share in zip(pairs, reversed(shares), strict=True):
        direction += (share - change.dot(direction) / curvature) * step
    return direction
