"""The linear baseline."""

import numpy as np

from fnett.models.contract import Fit, OnStep
from fnett.models.recurrent.lagged import LaggedTrainer
from fnett.models.recurrent.linear import LeastSquares
from fnett.models.recurrent.model import standardise
from fnett.models.recurrent.network import NarxModel, Network
from fnett.models.recurrent.records import Records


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
