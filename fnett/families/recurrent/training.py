"""Levenberg-Marquardt on a network's error over runs of any length: the solver of all three NARX trainers."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fnett.arrays import Bools, Floats
from fnett.data.records import Records, Runs
from fnett.errors import InputError
from fnett.families.recurrent.narx_network import NarxNetwork
from fnett.numerics.levenberg_marquardt import levenberg_marquardt
from fnett.numerics.loop import Point

SHORT_RUN = 20
"""Training goes from one step to runs of this length to long ones, whose error is too rugged to start on."""
MOST_WEIGHTS = 5000
_BLOCK_ROWS = 512
SMALLEST_ERROR = 1e-16


def check_size(weights: int, sizes: str = "lags") -> int:
    if weights > MOST_WEIGHTS:
        raise InputError(
            f"the network would have {weights} weights, over {MOST_WEIGHTS}; use fewer {sizes} or units"
        )
    return weights


@dataclass
class Work:
    """A count of multiply-adds."""

    done: float = 0.0


class RunError:
    """The squared error of a network over runs of `horizon` steps, as a function of its trained weights."""

    def __init__(
        self,
        network: NarxNetwork,
        scaled: Records,
        horizon: int | None,
        work: Work,
        fitted: Bools | None = None,
    ) -> None:
        self.network, self.scaled, self.work = network, scaled, work
        self.rows = rows = scaled.rows_with_past(network.lags.memory, fitted)
        self.runs = scaled.runs(rows, horizon)
        self.measured, self.predicted = scaled.outputs[self.rows], np.empty(scaled.outputs.shape)
        fed_back = [lag for signal, lag in network.pairs if signal >= scaled.inputs]
        self.carried = max(fed_back, default=0)
        self.feedbacks = int(np.searchsorted(sorted(fed_back), rows - self.runs.origins, side="right").sum())

    def errors(self, trained: Floats) -> Floats:
        self.network.with_weights(trained).run(self.scaled, self.runs, self.predicted)
        self.work.done += len(self.rows) * len(self.network.weights)
        return self.predicted.take(self.rows, axis=0) - self.measured

    def total(self, trained: Floats) -> float:
        errors = self.errors(trained)
        return float(np.vdot(errors, errors))

    def products(self, trained: Floats) -> Floats:
        """[J r]'[J r] for the errors r and their Jacobian J, of which only one block is ever in memory."""
        network, steps, outputs = (
            self.network.with_weights(trained),
            len(self.rows),
            self.measured.shape[1],
        )
        width = len(trained) + 1
        products = np.zeros((width, width))
        jacobian = np.empty((self.carried + min(_BLOCK_ROWS, steps), outputs, width))
        for begin in range(0, steps, _BLOCK_ROWS):
            if begin:
                jacobian[: self.carried] = jacobian[_BLOCK_ROWS:]
            part = slice(begin, begin + _BLOCK_ROWS)
            runs = Runs(self.rows[part], self.runs.origins[part])
            filled = jacobian[: self.carried + len(runs.rows)]
            network.run(self.scaled, runs, self.predicted, filled)
            block = filled[self.carried :].reshape(-1, width)
            products += block.T @ block
        derivatives = outputs * (steps * width + self.feedbacks * (width + network.units))
        self.work.done += steps * len(network.weights) + derivatives + self.measured.size * width**2 / 2
        return products


@dataclass(frozen=True)
class WeightPrior:
    """What the trained weights are expected to be: x = (weight - centre) / size, with penalty ridge x^2."""

    sizes: Floats
    centre: Floats | float = 0.0
    ridge: Floats | float = 0.0

    def weights(self, x: Floats) -> Floats:
        return self.centre + x * self.sizes

    def standard(self, weights: Floats) -> Floats:
        return (weights - self.centre) / self.sizes


def _normal_equations(error: RunError, prior: WeightPrior, x: Floats) -> tuple[Floats, Floats]:
    """J'J and J'r by x, in units of the mean squared error."""
    with np.errstate(over="ignore", invalid="ignore"):
        products = error.products(prior.weights(x))
        if not products.trace() < 1e200:  # a chaotic run's derivatives overflow, and then no step descends
            return np.eye(len(x)), np.zeros(len(x))
    variance = products[-1, -1] / error.measured.size + SMALLEST_ERROR
    weighted = products[:-1] * (prior.sizes / variance)[:, None]
    return weighted[:, :-1] * prior.sizes, weighted[:, -1]


def descend(error: RunError, prior: WeightPrior) -> Iterator[Point]:
    """Minimise n log(mean squared error) + sum(ridge x^2), over n errors.

    That is the most probable network when the noise level is unknown, so one ridge suits clean and noisy
    records alike; with none it is least squares. The points' loss is the penalised mean squared error.
    """
    count = error.measured.size

    def loss(x: Floats) -> float:
        error.work.done += len(x) ** 3 / 6  # the Cholesky factor that proposed x
        return count * math.log(error.total(prior.weights(x)) / count + SMALLEST_ERROR)

    start = prior.standard(error.network.weights[: error.network.trained])
    equations = functools.partial(_normal_equations, error, prior)
    for point in levenberg_marquardt(loss, equations, start, ridge=prior.ridge):
        yield Point(prior.weights(point.x), math.exp(min(point.loss / count, 700)))
