"""First-order methods. The function may return a mini-batch's loss and gradient, a new batch at each call."""

import itertools
from collections.abc import Callable, Iterator

import numpy as np

from fnett.arrays import Floats
from fnett.numerics.loop import Point

LossAndGradient = Callable[[Floats], tuple[float, Floats]]


def gradient_descent(
    loss_and_gradient: LossAndGradient, start: Floats, *, rate: Floats | float
) -> Iterator[Point]:
    """x <- x - rate * gradient, with one rate or one for each element."""
    x = start
    while True:
        loss, gradient = loss_and_gradient(x)
        yield Point(x, loss)
        x = x - rate * gradient


def adam(
    loss_and_gradient: LossAndGradient, start: Floats, *, rate: Floats | float, anneal_over: int | None = None
) -> Iterator[Point]:
    """Adam (Kingma and Ba 2015). With `anneal_over`, the rate falls linearly to zero over that many steps."""
    x = start
    mean, square = np.zeros_like(x), np.zeros_like(x)
    for step in itertools.count(1):
        loss, gradient = loss_and_gradient(x)
        yield Point(x, loss)
        mean += 0.1 * (gradient - mean)
        square += 0.001 * (gradient * gradient - square)
        unbias = (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        share = 1.0 if anneal_over is None else max(1 - (step - 1) / anneal_over, 0.0)
        x = x - (share * unbias * rate) * mean / (np.sqrt(square) + 1e-8)
