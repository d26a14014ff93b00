"""The linear baseline."""

import numpy as np

from fnett.data.records import Records
from fnett.families.recurrent.lagged import LaggedTrainer
from fnett.families.recurrent.least_squares import LeastSquares
from fnett.families.recurrent.network import NarxModel, Network
from fnett.families.recurrent.trainer import standardise
from fnett.interfaces.trainer import Fit, OnStep


class Arx(LaggedTrainer):
    """Linear least squares one step ahead, with orders and delays chosen by free run. The baseline.

    y(k) = c + sum of A_i y(k - i) + sum of B_j u(k - j)
    """

    name = "arx"

    def fit(self, data: Records, rng: np.random.Generator, on_step: OnStep) -> Fit[NarxModel]:
        scaler, scaled = standardise(data)
        lags, chosen = self.settle_lags(scaled, slack=0.01)
        coefficients, errors = LeastSquares(scaled, lags).solve(lags)
        on_step(loss=float(errors.mean()), stage="one step")
        model = NarxModel(scaler=scaler, inputs=data.inputs, networks=(Network.linear(lags, coefficients),))
        return Fit(model, "solved", chosen, {"total_weights": model.total_weights})
