"""The mean squared error over rows, targets, cuts and both ends, as a function of a network's weights."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fnett.arrays import Floats
from fnett.families.fuzzynet.compiled_error import CompiledError
from fnett.families.fuzzynet.extremes import extreme_points, grid, output_seeds, own_ends
from fnett.families.fuzzynet.propagation import Architecture, Pass

_MOST_KEPT_BLOCKS = 32  # about 200 MB of signals
_LEAST_COMPILED_WORK = 5e6
"""Multiply-adds in a pass. With fewer, a whole fit gains less than importing the compiler costs."""


class Errors(NamedTuple):
    """A block of rows, propagated."""

    forward: Pass
    residuals: Floats
    """output - target: (..., 2, targets, points)."""


def _folded(signal: Floats) -> Floats:
    """Crisp weights treat cuts as more rows: (cuts, 2, variables, rows) to (2, variables, cuts rows)."""
    return signal.transpose(1, 2, 0, 3).reshape(2, signal.shape[2], -1)


class CutError:
    """Inputs and targets are (cuts, 2, variables, rows), scaled.

    `work` counts multiply-adds. A pass forward costs one for each point, weight and end, and twice that with
    fuzzy weights. A pass backward costs two passes forward.
    """

    def __init__(
        self, architecture: Architecture, inputs: Floats, targets: Floats, *, fuzzy: bool, exact: bool = False
    ) -> None:
        self.architecture, self.exact, self.work = architecture, exact, 0.0
        self._fuzzy, self._all_rows = fuzzy, (inputs, targets)
        outputs = targets.shape[2]
        self._seeds = output_seeds(2, outputs, int(fuzzy))
        if exact and not fuzzy:
            self._seeds = self._seeds.sum(axis=-3, keepdims=True)
        self._search_passes = len(grid(inputs)) / 2 + 4 * outputs if exact else 0
        self._use(inputs, targets)

    def _use(self, inputs: Floats, targets: Floats) -> None:
        cuts, _, outputs, rows = targets.shape
        self.size, self.cases = targets.size, rows * outputs
        arrange = np.ascontiguousarray if self._fuzzy else _folded
        self._blocks = [
            (arrange(inputs[..., block]), arrange(targets[..., block]))
            for block in self.architecture.blocks(rows, 2 * cuts)
        ]
        self._pass_work = float(rows * cuts * self.architecture.count * (4 if self._fuzzy else 2))
        self._kept: tuple[bytes, list[Errors]] = b"", []
        is_compiled = self._pass_work > _LEAST_COMPILED_WORK and not (self._fuzzy or self.exact)
        self._compiled = CompiledError(self.architecture, inputs, targets) if is_compiled else None

    def draw(self, batch: int, rng: np.random.Generator) -> bool:
        """From now on, stand for a new sample of `batch` rows. False if there are no more rows than that."""
        inputs, targets = self._all_rows
        if inputs.shape[-1] <= batch:
            return False
        rows = rng.choice(inputs.shape[-1], batch, replace=False)
        self._use(inputs[..., rows], targets[..., rows])
        return True

    def _propagate(self, weights: Floats, inputs: Floats, targets: Floats) -> Errors:
        if not self.exact:
            forward = Pass(self.architecture, weights, inputs)
            return Errors(forward, forward.output - targets)
        forward = Pass(self.architecture, weights, extreme_points(self.architecture, weights, inputs))
        return Errors(forward, own_ends(forward.output) - targets)

    def errors(self, weights: Floats, passes: float = 1) -> Iterator[Errors]:
        """Block by block. `passes` is the work that the caller does in all, in passes forward."""
        self.work += (passes + self._search_passes) * self._pass_work
        return (self._propagate(weights, *block) for block in self._blocks)

    def remembered(self, weights: Floats, backward: int = 0) -> Iterator[Errors]:
        """`errors`, kept: solvers ask for derivatives where they last asked for the loss."""
        self.work += 2 * backward * self._pass_work
        if len(self._blocks) > _MOST_KEPT_BLOCKS:
            return self.errors(weights)
        if self._kept[0] != (key := weights.tobytes()):
            self._kept = key, list(self.errors(weights))
        return iter(self._kept[1])

    def end_by_end(self, weights: Floats) -> Iterator[Errors]:
        """Of fuzzy weights: each end of each cut as a crisp network, on that end of inputs and targets."""
        self.work += 1.5 * self._pass_work
        for inputs, targets in self._blocks:
            yield self._propagate(weights[:, :, None], inputs[:, :, None], targets[:, :, None])

    def loss(self, weights: Floats) -> float:
        return sum(float(np.vdot(r, r)) for _, r in self.remembered(weights)) / self.size

    def losses(self, population: Floats) -> Floats:
        """Of many crisp networks (networks, 1, count), by interval arithmetic."""
        total = np.zeros(len(population))
        inputs = self._blocks[0][0]
        points, population = inputs.shape[-1], population.astype(inputs.dtype)
        for group in self.architecture.blocks(len(population), 2 * points, least=1):
            for _, residuals in self.errors(population[group], passes=len(population[group])):
                flat = residuals.reshape(len(residuals), -1)
                total[group] += np.vecdot(flat, flat)
        return total / self.size

    def loss_and_gradient(self, weights: Floats) -> tuple[float, Floats]:
        if self._compiled is not None:
            self.work += 3 * self._pass_work
            return self._compiled.loss_and_gradient(weights)
        total, gradient = 0.0, np.zeros(weights.shape)
        for forward, residuals in self.errors(weights, passes=3):
            total += float(np.vdot(residuals, residuals))
            if self.exact:
                gradient += forward.gradient(self._seeds * self._by_seed(residuals)[..., None, None, :]).sum(
                    0
                )
            else:
                gradient += forward.gradient(residuals)
        return total / self.size, gradient * (2 / self.size)

    @staticmethod
    def _by_seed(residuals: Floats) -> Floats:
        """(..., 2, targets, points) as (2 targets, ..., points)."""
        return residuals.reshape(*residuals.shape[:-3], -1, residuals.shape[-1]).swapaxes(0, -2)

    def normal_equations(self, weights: Floats) -> tuple[Floats, Floats]:
        """J'J and J'r of the mean. Fuzzy weights have a pair for each cut, over both ends of that cut."""
        count = weights.shape[-2] * weights.shape[-1]
        curvature, slope = (
            np.zeros((*weights.shape[:-2], count, count)),
            np.zeros((*weights.shape[:-2], count)),
        )
        for forward, residuals in self.remembered(weights):
            jacobians = forward.jacobian(self._seeds)
            jacobians = jacobians.reshape(*jacobians.shape[:-3], count, -1)
            for jacobian, residual in zip(jacobians, self._by_seed(residuals), strict=True):
                curvature += jacobian @ jacobian.mT
                slope += (jacobian @ residual[..., None])[..., 0]
        self.work += self._pass_work * self.architecture.sizes[-1] * (4 + count / 2)
        return curvature / self.size, slope / self.size
