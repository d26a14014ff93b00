"""One network of `narx` with its penalty: how it starts and how it trains."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fnett.arrays import Bools
from fnett.data.records import Records
from fnett.families.recurrent.lags import Lags
from fnett.families.recurrent.least_squares import LeastSquares
from fnett.families.recurrent.narx_network import Limits, NarxNetwork
from fnett.families.recurrent.training import RunError, WeightPrior, descend
from fnett.numerics.loop import minimise

_BYPASS_RIDGE = 0.1
"""A weak pull toward least squares, which settles lags that are nearly equal."""


@dataclass(frozen=True)
class NarxDesign:
    """With no units, a linear model."""

    lags: Lags
    limits: Limits = ()
    units: int = 0
    ridge: float = 0.0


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
            ramps=units // 2,
            limits=design.limits,
        )
        sources, ends = network.labels(outputs)
        is_bias, is_hidden, is_readout = sources == 0, ends >= outputs, sources > regressors
        prior = WeightPrior(
            sizes=np.append(np.sqrt(errors), np.ones(units))[ends],
            centre=centre,
            ridge=np.where(is_hidden | is_readout, design.ridge, _BYPASS_RIDGE),
        )
        spread = np.select([is_hidden & is_bias, is_hidden, is_readout], [1.0, regressors**-0.5, 0.1])
        return cls(network.with_weights(prior.weights(spread * rng.normal(size=len(centre)))), prior)

    def trained(self, error: RunError, steps: int) -> Self:
        solution = minimise(descend(error, self.prior), steps=steps, patience=6, tolerance=0.005)
        return replace(self, network=self.network.with_weights(solution.x))
