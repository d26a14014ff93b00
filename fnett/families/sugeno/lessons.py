"""Adam on mini-batches, for several networks that weigh the same rows differently."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.families.sugeno.batches import rounds, shuffled_batches
from fnett.families.sugeno.goals import Goal
from fnett.families.sugeno.network import expand
from fnett.families.sugeno.prior import Prior
from fnett.interfaces.trainer import OnStep
from fnett.numerics.descent import adam

_BATCH = (96, 384)
_ROUND_STEPS = 40


@dataclass(frozen=True)
class Lessons:
    inputs: Floats
    """(rows, inputs), encoded"""
    targets: Callable[[Ints], Floats]
    """(outputs, rows) for the given rows"""
    weights: Floats
    """(networks, rows)"""
    goal: Goal
    spread: Floats

    def teach(
        self, prior: Prior, start: Floats, steps: int, rate: float, rng: np.random.Generator, on_step: OnStep
    ) -> Floats:
        size = len(self.inputs)
        batches = shuffled_batches(size, int(np.clip(size // 16, *_BATCH)), rng)

        def on_next_batch(vector: Floats) -> tuple[float, Floats]:
            rows = next(batches)
            networks, cost, to_vector = prior.networks(vector)
            outputs, to_networks = networks.forward(expand(self.inputs.take(rows, axis=0)))
            losses, errors = self.goal.losses(outputs, self.targets(rows), self.spread)
            shares = self.weights.take(rows, axis=1) * (size / len(rows))
            errors *= shares[:, None]
            return (float(np.vdot(losses, shares)) + cost) / self.weights.size, to_vector(to_networks(errors))

        # The rate falls to zero, so the last point is the best, whatever its batches' loss says.
        count = math.ceil(steps / _ROUND_STEPS)
        points = rounds(adam(on_next_batch, start, rate=rate, anneal_over=count * _ROUND_STEPS), _ROUND_STEPS)
        for _ in range(count + 1):
            point = next(points)
            on_step(loss=point.loss)
        return point.x
