"""Gradient descent. The function may return a mini-batch's loss and gradient, a new batch at each call."""

from collections.abc import Callable, Iterator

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
