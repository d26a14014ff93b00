"""Variable projection, for measured targets: exact consequents at every step of L-BFGS on the premises.

Mini-batch descent finds the shape of a function. This finds the digits, where the rows have little noise.
"""

import math
from collections.abc import Iterator

import numpy as np

from fnett.arrays import Floats
from fnett.families.sugeno import kernels
from fnett.families.sugeno.network import Networks, expand
from fnett.families.sugeno.shrinkage import Member, Shrinkage
from fnett.interfaces.trainer import OnStep
from fnett.numerics.lbfgs import lbfgs
from fnett.numerics.loop import Point, minimise
from fnett.numerics.ridge import solve_ridge

_MOST_STEPS = 30
_BUDGET = 3e9  # multiply-adds: about a fifth of a second
_BLOCK_ROWS = 2048
_LONGEST_DEPARTURE = 20.0  # a line search that looks farther would overflow


def affordable_steps(shrinkage: Shrinkage, networks: int, rows: int) -> int:
    """It is negative if even solving for the consequents once is too slow."""
    size = shrinkage.coefficients
    work = networks * (rows * (size + 50) ** 2 + shrinkage.likelihood.outputs * size**3)
    return min(_MOST_STEPS, int(_BUDGET / work) - 1)


def variable_projection(
    member: Member, inputs: Floats, targets: Floats, dispersion: Floats, steps: int, on_step: OnStep
) -> Member:
    """For a network with no curves, given (rows, inputs), (outputs, rows) and the errors' variances."""
    points = _points(member, inputs, targets, dispersion)
    return member._replace(
        vector=minimise(points, steps=steps, patience=3, tolerance=1e-3, on_step=on_step).x
    )


def _points(member: Member, inputs: Floats, targets: Floats, dispersion: Floats) -> Iterator[Point]:
    shrinkage = member.shrinkage
    blocks = [slice(row, row + _BLOCK_ROWS) for row in range(0, len(inputs), _BLOCK_ROWS)]
    premises = len(member.vector) - len(targets) * shrinkage.coefficients
    farthest = np.abs(member.departures[:premises]).max() + _LONGEST_DEPARTURE

    def loss_and_gradient(free: Floats) -> tuple[float, Floats]:
        nonlocal member
        if np.abs(free * shrinkage.units[:premises]).max() > farthest:
            return math.inf, free
        member = Member(shrinkage, np.concatenate([free, member.vector[premises:]]))
        gram = np.zeros((shrinkage.coefficients,) * 2)
        moments = np.zeros((len(targets), shrinkage.coefficients))
        for block in blocks:
            design = _design(member, inputs[block])
            gram += design @ design.T
            moments += targets[:, block] @ design.T
        ridges = shrinkage.penalty * dispersion + 1e-14 * np.trace(gram)
        solved = solve_ridge(np.broadcast_to(gram, (len(targets), *gram.shape)), moments[..., None], ridges)
        member.vector[premises:] = (
            solved.reshape(len(targets), -1, inputs.shape[1] + 1).swapaxes(0, 1).ravel()
        )

        network, loss = member.network()[0], member.cost
        slopes = [np.zeros(array.shape) for array in network]
        for block in blocks:
            outputs, to_network = network.forward(expand(inputs[block]))
            errors = outputs - targets[:, block]
            loss += 0.5 * float(np.sum(errors**2 / dispersion))
            for total, part in zip(slopes, to_network(errors / dispersion), strict=True):
                total += part
        return loss, member.gradient(Networks(*slopes))[:premises]

    # A point is yielded straight after it was evaluated, so `member` holds its consequents.
    for point in lbfgs(loss_and_gradient, member.vector[:premises]):
        yield Point(member.vector, point.loss / len(inputs))


def _design(member: Member, inputs: Floats) -> Floats:
    """(coefficients, rows): what the vector's entries for one output's consequents multiply, in order."""
    shrinkage, premises = member.shrinkage, member.shrinkage.premises
    *_, shared, own = kernels.parts(shrinkage.units, shrinkage.start)
    scales = np.vstack([shared[:1], own[:, 0]]) * np.append(member.relevance, 1)
    design = np.ones((*scales.shape, len(inputs)))
    design[:, :-1] = inputs.T
    design[1:, :-1] -= premises.sets[0, premises.set_of_rule, None]
    design[1:] *= member.network()[0].strengths(expand(inputs))[0, :, None]
    design *= scales[..., None]
    return design.reshape(-1, len(inputs))
