"""The one loop that owns stopping. A solver is an iterator of ever newer points."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from fnett.arrays import Floats


class Point(NamedTuple):
    """A vector and its loss. A solver yields its start first, and never changes a vector that it yielded."""

    x: Floats
    loss: float


@dataclass(frozen=True)
class Solution:
    x: Floats
    """The best point seen, which need not be the last."""
    loss: float
    steps: int
    reason: str


def minimise(
    points: Iterator[Point],
    *,
    steps: int,
    goal: float = -math.inf,
    patience: int | None = None,
    tolerance: float = 0.0,
    judge: Callable[[Floats], float] | None = None,
    on_step: Callable[..., None] | None = None,
) -> Solution:
    """Follow a solver for at most `steps` steps.

    It stops sooner at a loss of `goal`, or once `patience` steps together have not lowered the loss by the
    share `tolerance`. A `judge`, such as the error on held-out rows, stands in for the loss in all of that.
    """
    best: Point | None = None
    mark, marked_step = math.inf, 0
    step, reason = 0, "converged"
    for step, point in enumerate(points):
        loss = point.loss if judge is None else judge(point.x)
        if on_step is not None:
            on_step(loss=point.loss)
        if best is None or loss < best.loss:
            best = Point(point.x, loss)
        if step == 0 or loss < mark - tolerance * abs(mark):
            mark, marked_step = loss, step
        if not math.isfinite(point.loss):
            reason = "loss not finite"
        elif loss <= goal:
            reason = "goal reached"
        elif patience is not None and step - marked_step >= patience:
            reason = "no more progress"
        elif step >= steps:
            reason = "step limit"
        else:
            continue
        break
    assert best is not None, "a solver yields at least its start"
    return Solution(best.x, best.loss, step, reason)
