"""The NARX network: outputs from lagged inputs and outputs."""

from typing import Self

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.data.records import Records, Runs
from fnett.families.recurrent.lags import Lags
from fnett.interfaces.dynamic import CEILING
from fnett.options import Stored

Limits = tuple[tuple[float, float], ...]
_NO_JACOBIAN = np.empty((0, 0, 0))


class NarxNetwork(Stored):
    """y(k) = V f(b + W'x) + c + Bx, where x holds the lagged inputs and then the lagged outputs.

    `weights` is V (outputs, units), c, b, W (regressors, units) and, if there is a bypass, B (outputs,
    regressors). In this order, what each trainer trains is the first `trained` of them.
    """

    pairs: tuple[tuple[int, int], ...]
    units: int
    weights: Floats
    trained: int
    ramps: int = 0
    """How many units, from the first, have f(z) = sqrt(1 + z^2) - 1. The rest have tanh."""
    limits: Limits = ()
    """Each output's lowest and highest value, if any output saturates."""

    @classmethod
    def linear(cls, lags: Lags, coefficients: Floats) -> Self:
        """From (1 + regressors, outputs) coefficients, the constant first."""
        weights = np.concatenate([coefficients[0], coefficients[1:].T.ravel()])
        return cls(pairs=lags.pairs, units=0, weights=weights, trained=len(weights))

    @property
    def lags(self) -> Lags:
        return Lags(self.pairs)

    @property
    def memory(self) -> int:
        return self.lags.memory

    @property
    def kind(self) -> str:
        counts = {"ramp": self.ramps, "tanh": self.units - self.ramps}
        named = " and ".join(f"{count} {name}" for name, count in counts.items() if count)
        return f"{named} units" if named else "linear"

    def with_weights(self, trained: Floats) -> Self:
        return self.model_copy(update={"weights": np.concatenate([trained, self.weights[self.trained :]])})

    def labels(self, outputs: int) -> tuple[Ints, Ints]:
        """For each weight, where it comes from and where it leads.

        Sources are numbered as the constant, the regressors, the units; ends as the outputs, the units.
        """
        to_outputs, regressors = np.arange(outputs), np.arange(1, len(self.pairs) + 1)
        units, constant = np.arange(self.units), np.array([0])
        blocks = [
            np.meshgrid(units + len(regressors) + 1, to_outputs),
            np.meshgrid(constant, to_outputs),
            np.meshgrid(np.append(constant, regressors), units + outputs, indexing="ij"),
            np.meshgrid(regressors, to_outputs),
        ]
        sources, ends = np.hstack([np.reshape(block, (2, -1)) for block in blocks])[:, : len(self.weights)]
        return sources, ends

    def pole_radius(self, inputs: int, outputs: int) -> float:
        """Of a linear network: the largest pole's size. Above 1, a long enough free run blows up."""
        signals, lags = self.lags.array.T
        fed_back = signals >= inputs
        companion = np.eye(outputs * lags[fed_back].max(initial=1), k=-outputs)
        columns = (lags[fed_back] - 1) * outputs + signals[fed_back] - inputs
        companion[:outputs, columns] = self.weights[outputs:].reshape(outputs, -1)[:, fed_back]
        return float(np.abs(np.linalg.eigvals(companion)).max())

    def run(self, scaled: Records, runs: Runs, predicted: Floats, jacobian: Floats = _NO_JACOBIAN) -> None:
        from fnett.families.recurrent.kernels import run_network

        limits = limits_array(self.limits, predicted.shape[1])
        network = (np.array(self.weights, dtype=float), self.units, self.ramps, self.lags.array, limits)
        run_network(*network, scaled.values, scaled.first, *runs, predicted, jacobian)

    def predict(self, scaled: Records, runs: Runs) -> Floats:
        """(rows of the runs, outputs)."""
        predicted = np.empty(scaled.outputs.shape)
        self.run(scaled, runs, predicted)
        return predicted[runs.rows]


def limits_array(limits: Limits, outputs: int) -> Floats:
    return np.array(limits or [(-CEILING, CEILING)] * outputs, float)


def count_weights(regressors: int, units: int, outputs: int, *, bypass: bool) -> int:
    return outputs * (units + 1) + (regressors + 1) * units + bypass * outputs * regressors


class Fallback(Stored):
    """A linear model that takes over as the networks' spread passes twice its own `error` on held-out rows.

    Far from the training data networks go wrong each in its own way, or all blow up.
    """

    network: NarxNetwork
    error: Floats
