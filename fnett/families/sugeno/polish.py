"""Variable projection, for measured targets: exact consequents at every step of L-BFGS on the premises.

Mini-batch descent finds the shape of a function. This finds the digits, where the rows have little noise.
"""

import math
from collections.abc import Iterator

import numpy as np

from fnett.arrays import Floats
from fnett.families.sugeno.network import Networks, expand
from fnett.families.sugeno.prior import Prior
from fnett.interfaces.trainer import OnStep
from fnett.numerics.lbfgs import lbfgs
from fnett.numerics.loop import Point, minimise

_MOST_STEPS = 30
_BUDGET = 3e9  # multiply-adds: about a fifth of a second
_BLOCK_ROWS = 2048
_LONGEST_DEPARTURE = 20.0  # a line search that looks farther would overflow


def affordable_steps(prior: Prior, rows: int) -> int:
    """For all of a prior's networks. It is negative if even solving for the consequents once is too slow."""
    size = prior.coefficients
    work = len(prior.premises.centres) * (rows * (size + 50) ** 2 + prior.outputs * size**3)
    return min(_MOST_STEPS, int(_BUDGET / work) - 1)


def polish(
    prior: Prior, start: Floats, inputs: Floats, targets: Floats, spread: Floats, steps: int, on_step: OnStep
) -> Floats:
    """One network's vector, given (rows, inputs), (outputs, rows) and each output's error variance."""
    points = _points(prior, start, inputs, targets, spread)
    return minimise(points, steps=steps, patience=3, tolerance=1e-3, on_step=on_step).x


def _points(prior: Prior, start: Floats, inputs: Floats, targets: Floats, spread: Floats) -> Iterator[Point]:
    blocks = [slice(row, row + _BLOCK_ROWS) for row in range(0, len(inputs), _BLOCK_ROWS)]
    premises = prior.packing.size - len(targets) * prior.coefficients
    vector = start.astype(float)
    farthest = np.abs(vector[:premises] * prior.units[:premises]).max() + _LONGEST_DEPARTURE

    def loss_and_gradient(free: Floats) -> tuple[float, Floats]:
        nonlocal vector
        if np.abs(free * prior.units[:premises]).max() > farthest:
            return math.inf, free
        vector = np.concatenate([free, vector[premises:]])
        gram, moments = np.zeros((prior.coefficients,) * 2), np.zeros((len(targets), prior.coefficients))
        networks = prior.networks(vector)[0]
        for block in blocks:
            design = prior.design(vector, inputs[block], networks.strengths(expand(inputs[block]))[0])
            gram += design @ design.T
            moments += targets[:, block] @ design.T
        ridges = prior.penalty * spread[..., None] + 1e-14 * np.trace(gram)
        solved = np.linalg.solve(gram + ridges * np.eye(len(gram)), moments[..., None])
        vector[premises:] = solved.reshape(len(targets), -1, inputs.shape[1] + 1).swapaxes(0, 1).ravel()

        networks, loss, to_vector = prior.networks(vector)
        slopes = [np.zeros(array.shape) for array in networks]
        for block in blocks:
            outputs, to_networks = networks.forward(expand(inputs[block]))
            errors = outputs - targets[:, block]
            loss += 0.5 * float(np.sum(errors**2 / spread))
            for total, part in zip(slopes, to_networks(errors / spread), strict=True):
                total += part
        return loss, to_vector(Networks(*slopes))[:premises]

    # A point is yielded straight after it was evaluated, so `vector` holds its consequents.
    for point in lbfgs(loss_and_gradient, vector[:premises]):
        yield Point(vector, point.loss / len(inputs))
