"""Fang's network: a grid of Gaussian sets and first-order consequents, trained by gradient descent."""

import math
from collections.abc import Callable
from typing import ClassVar

import numpy as np
from pydantic import Field

from fnett.arrays import Floats, Ints
from fnett.data.rows import ClassData, EncodedRows, RegressionData
from fnett.data.scaling import Scaler
from fnett.errors import InputError
from fnett.families.sugeno.batches import Packing, rounds, shuffled_batches
from fnett.families.sugeno.grid import RuleGrid, Sets
from fnett.families.sugeno.model import RuleClassifier, RuleRegressor
from fnett.families.sugeno.network import Networks, expand
from fnett.families.sugeno.precision import SINGLE
from fnett.families.sugeno.trained import Trained
from fnett.families.sugeno.warp import Warp
from fnett.interfaces.trainer import Fit, OnStep, Trainer
from fnett.numerics.descent import gradient_descent
from fnett.numerics.loop import minimise
from fnett.options import Options

_REACH = 2.0  # inputs are scaled to run from minus this to this
_WIDTH_FLOOR = 1e-4  # added to a squared width, so that a step through zero divides by no zero


class GridNetworks:
    """Networks over one grid, each with sets of its own, as a vector of centres, widths and consequents."""

    def __init__(self, grid: RuleGrid, networks: int, outputs: int) -> None:
        rules, inputs = grid.set_of_rule.shape
        self._grid = grid
        self._packing = Packing((sum(grid.sets),), (sum(grid.sets),), (rules, outputs, inputs + 1))
        self._log_weights = np.zeros((networks, rules), dtype=SINGLE)
        self.start = np.zeros(networks * self._packing.size, dtype=SINGLE)
        centres, widths, _ = self._packing.unpack(self.start)
        centres[:], widths[:] = grid.even_partition(np.full(inputs, -_REACH), np.full(inputs, _REACH))

    def networks(self, vector: Floats) -> Networks:
        centres, widths, consequents = self._packing.unpack(vector)
        precisions = self._grid.spread(1 / (widths * widths + _WIDTH_FLOOR))
        return Networks(self._grid.spread(centres), precisions, self._log_weights, consequents)

    def curvature(self, inputs: Floats, batch: int) -> float:
        """A bound on the loss's curvature in the consequents: of the busiest rule, plus of one far row."""
        sample = inputs[:: 1 + len(inputs) // 500]
        first = Networks(*(array[:1] for array in self.networks(self.start)))
        norms = 1 + np.vecdot(sample, sample)
        busiest = (first.strengths(expand(sample)) @ norms).max() / len(sample)
        return float(busiest + norms.max() / min(batch, len(inputs)))

    def loss_and_gradient(self, vector: Floats, inputs: Floats, targets: Floats) -> tuple[float, Floats]:
        """Half the squared error, summed over networks and outputs, and averaged over rows."""
        outputs, backward = self.networks(vector).forward(expand(inputs))
        errors = outputs - targets.reshape(outputs.shape)
        slopes = backward(errors / len(inputs))
        widths = self._packing.unpack(vector)[1]
        in_widths = self._grid.gather(slopes.precisions) * -2 * widths / (widths * widths + _WIDTH_FLOOR)
        gradient = Packing.pack([self._grid.gather(slopes.centres), in_widths, slopes.consequents])
        return float(np.vdot(errors, errors)) / (2 * len(inputs)), gradient


class _GradientDescent(Options):
    name: ClassVar[str] = "sugeno-gd"

    sets: Sets = 3
    """Gaussian sets for each input: one count, or a list with a count for each."""
    epochs: int = Field(100, ge=1, le=1_000_000)
    """Passes over the training rows."""
    rate: float = Field(2.0, gt=0, le=1000)
    """The learning rate, in units of 1 / curvature. Far above 2, descent may diverge."""
    batch: int = Field(16, ge=1, le=1024)
    """Rows in each step. With 1, each pattern updates the network, as in the paper."""

    def _train(
        self,
        data: EncodedRows,
        targets: Callable[[Ints], Floats],
        shape: tuple[int, int],
        rng: np.random.Generator,
        on_step: OnStep,
    ) -> tuple[Trained, str]:
        """`shape` is (networks, outputs of each), and `targets` gives (all outputs, rows) for a batch."""
        inputs, grid = data.inputs, RuleGrid.checked(self.sets, data.features, math.prod(shape))
        warp = Warp.straight(_centred_range(inputs, _REACH))
        scaled = warp.apply(inputs, SINGLE)
        problem = GridNetworks(grid, *shape)
        batches = shuffled_batches(len(inputs), self.batch, rng)

        def on_next_batch(vector: Floats) -> tuple[float, Floats]:
            rows = next(batches)
            return problem.loss_and_gradient(vector, scaled[rows], targets(rows).astype(SINGLE))

        steps_per_epoch = math.ceil(len(inputs) / self.batch)
        rounds_per_epoch = math.ceil(steps_per_epoch / 1000)
        points = gradient_descent(
            on_next_batch, problem.start, rate=self.rate / problem.curvature(scaled, self.batch)
        )
        with np.errstate(over="ignore", invalid="ignore"):  # `minimise` notices a rate that diverges
            solution = minimise(
                rounds(points, math.ceil(steps_per_epoch / rounds_per_epoch)),
                steps=self.epochs * rounds_per_epoch,
                on_step=on_step,
            )
        if solution.reason == "loss not finite":
            raise InputError(f"gradient descent diverged at `rate: {self.rate:g}`: lower it")
        return Trained(problem.networks(solution.x), warp, grid.sets), solution.reason


def _centred_range(rows: Floats, reach: float) -> Scaler:
    """To the range from -reach to reach."""
    scaler = Scaler.unit_range(rows)
    return scaler.model_copy(
        update={"offset": (scaler.low + scaler.high) / 2, "scale": scaler.scale / (2 * reach)}
    )


class DescentForClasses(_GradientDescent, Trainer[ClassData]):
    """Fang's method: for each class a network over a grid of rules, by gradient descent on squared error."""

    task = "classify"

    def check(self, data: ClassData) -> None:
        data.check()
        RuleGrid.checked(self.sets, data.features, len(data.classes))

    def fit(self, data: ClassData, rng: np.random.Generator, on_step: OnStep) -> Fit[RuleClassifier]:
        classes = np.arange(len(data.classes))[:, None]
        trained, reason = self._train(
            data, lambda rows: data.labels[rows] == classes, (len(classes), 1), rng, on_step
        )
        model = trained.classifier(data.inputs, data.classes)
        return Fit(model, reason, figures={"rules": model.rules * len(classes)})


class DescentForValues(_GradientDescent, Trainer[RegressionData]):
    """Fang's method: a network over a grid of rules, by gradient descent on squared error."""

    task = "regress"

    def check(self, data: RegressionData) -> None:
        RuleGrid.checked(self.sets, data.features, data.targets.shape[1])

    def fit(self, data: RegressionData, rng: np.random.Generator, on_step: OnStep) -> Fit[RuleRegressor]:
        scaler = _centred_range(data.targets, 0.5)
        targets = scaler.apply(data.targets).T
        trained, reason = self._train(data, lambda rows: targets[:, rows], (1, len(targets)), rng, on_step)
        model = trained.regressor(data.inputs, scaler)
        return Fit(model, reason, figures={"rules": model.rules})
