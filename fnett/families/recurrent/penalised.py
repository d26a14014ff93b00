"""One network of `narx` with its penalty: how it starts, trains, and tells which lags it can spare."""

import math
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from fnett.arrays import Bools, Floats
from fnett.data.records import Records
from fnett.families.recurrent.lags import Lags
from fnett.families.recurrent.least_squares import LeastSquares
from fnett.families.recurrent.narx_network import Limits, NarxNetwork
from fnett.families.recurrent.training import RunError, WeightPrior, descend, normal_equations
from fnett.interfaces.trainer import OnStep
from fnett.numerics.loop import minimise

_BIAS_SHARE = 0.1
"""Of the ridge. A bias only says where a unit bends, so it is left nearly free."""
_BYPASS_RIDGE = 0.1
"""A weak pull toward least squares, which settles lags that are nearly equal."""
_IGNORED_SIZE = 0.02
"""The expected weight from a signal that the units all but ignore."""
_PERSISTENCE_IGNORED, _PERSISTENCE_ROWS = 3.0, 40
"""Errors that last up to three steps count as independent. Their length is measured in batches of 40."""


@dataclass(frozen=True)
class NarxDesign:
    """With no units, a linear model."""

    lags: Lags
    limits: Limits = ()
    units: int = 0
    ridge: float = 0.0
    ramp_share: float = 0.5
    linear_in: Literal["inputs", "outputs"] | None = None
    """Signals that the units all but ignore. Many plants are nonlinear in only their state or input."""


@dataclass(frozen=True)
class PenalisedNetwork:
    network: NarxNetwork
    prior: WeightPrior

    @classmethod
    def start(cls, design: NarxDesign, scaled: Records, fitted: Bools, rng: np.random.Generator) -> Self:
        """The least-squares linear model, with random units beside it that as yet add little.

        What the units may add, and the bypass may change, is sized by what that model leaves unexplained.
        """
        coefficients, errors = LeastSquares(scaled, design.lags, fitted).solve(design.lags)
        outputs, units, regressors = len(errors), design.units, len(design.lags)
        constants, bypass = np.split(NarxNetwork.linear(design.lags, coefficients).weights, [outputs])
        readout, hidden = np.zeros(outputs * units), np.zeros((regressors + 1) * units)
        centre = np.concatenate([readout, constants, hidden, bypass])
        network = NarxNetwork(
            pairs=design.lags.pairs,
            units=units,
            weights=centre,
            trained=len(centre),
            ramps=int(units * design.ramp_share),
            limits=design.limits,
        )
        sources, ends = network.labels(outputs)
        is_bias, is_hidden, is_readout = sources == 0, ends >= outputs, sources > regressors
        ridge = np.where(is_hidden | is_readout, design.ridge, _BYPASS_RIDGE)
        from_input = design.lags.array[:, 0] < scaled.inputs
        ignored = np.where(from_input, design.linear_in == "inputs", design.linear_in == "outputs")
        is_ignored = is_hidden & np.isin(sources, 1 + np.flatnonzero(ignored))
        prior = WeightPrior(
            sizes=np.append(np.sqrt(errors), np.ones(units))[ends] * np.where(is_ignored, _IGNORED_SIZE, 1.0),
            centre=centre,
            ridge=ridge * np.where(is_bias, _BIAS_SHARE, 1.0),
        )
        spread = np.select([is_hidden & is_bias, is_hidden, is_readout], [1.0, regressors**-0.5, 0.1])
        return cls(network.with_weights(prior.weights(spread * rng.normal(size=len(centre)))), prior)

    def trained(self, error: RunError, steps: int, on_step: OnStep | None = None) -> Self:
        # Errors that last for many steps say less than their count suggests, so the prior weighs more.
        weight = max(_persistence(error.errors(self.network.weights)) / _PERSISTENCE_IGNORED, 1.0)
        points = descend(error, replace(self.prior, ridge=self.prior.ridge * weight))
        solution = minimise(points, steps=steps, patience=6, tolerance=0.005, on_step=on_step)
        return replace(self, network=self.network.with_weights(solution.x))

    def needed_lags(self, error: RunError) -> Lags:
        """The lags without the third that the network would miss least, by the optimal brain surgeon."""
        network, prior = self.network, self.prior
        curvature, _ = normal_equations(error, prior, prior.standard(network.weights))
        covariance = np.linalg.inv(curvature + np.diag(prior.ridge + 1e-10 * (1 + curvature.diagonal())))
        x = network.weights / prior.sizes
        sources, _ = network.labels(error.measured.shape[1])
        groups = {pair: np.flatnonzero(sources == source) for source, pair in enumerate(network.pairs, 1)}
        for _ in range(min(math.ceil(len(groups) / 3), len(groups) - 1)):
            costs = {
                pair: x[g] @ np.linalg.solve(covariance[np.ix_(g, g)], x[g]) for pair, g in groups.items()
            }
            gone = groups.pop(min(costs, key=costs.__getitem__))
            gain = np.linalg.solve(covariance[np.ix_(gone, gone)], covariance[gone]).T
            x, covariance = x - gain @ x[gone], covariance - gain @ covariance[gone]
        return Lags(tuple(groups))


def _persistence(errors: Floats) -> float:
    """For about how many steps an error lasts: 1 for white noise. This is the method of batch means."""
    sums = np.add.reduceat(errors, np.arange(0, len(errors), _PERSISTENCE_ROWS))
    return float(np.sum(sums**2) / (np.sum(errors**2) + 1e-300))
