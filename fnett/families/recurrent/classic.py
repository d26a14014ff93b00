"""The network of Nguyen and Trinh, trained in the traditional way."""

import functools

import numpy as np
from pydantic import Field

from fnett.data.records import Records
from fnett.families.recurrent.lagged import LaggedTrainer
from fnett.families.recurrent.lags import Lags
from fnett.families.recurrent.network import NarxModel, Network, count_weights
from fnett.families.recurrent.trainer import standardise
from fnett.families.recurrent.training import SHORT_RUN, Prior, RunError, Work, check_size, descend
from fnett.interfaces.trainer import Fit, OnStep
from fnett.numerics.loop import minimise


class NarxClassic(LaggedTrainer):
    """The paper's network with every weight trained, by Levenberg-Marquardt.

    a = tanh(IW [delayed inputs] + LW12 [delayed outputs] + b1),  y = LW21 a + b2
    """

    name = "narx-classic"

    units: int = Field(10, ge=1, le=500)
    """Hidden tanh units."""
    epochs: int = Field(40, ge=1, le=100_000)
    """Steps in each of three stages: on the error one step ahead, over short free runs, and in free run."""

    def trained_regressors(self, lags: Lags, inputs: int) -> int:
        """How many regressors, from the first, have their weights trained."""
        return len(lags)

    def check(self, data: Records) -> None:
        self._size(len(self.least_lags(data)), data)

    def _size(self, regressors: int, data: Records) -> int:
        return check_size(count_weights(regressors, self.units, data.outputs.shape[1], bypass=False))

    def fit(self, data: Records, rng: np.random.Generator, on_step: OnStep) -> Fit[NarxModel]:
        scaler, scaled = standardise(data)
        lags, chosen = self.settle_lags(scaled, slack=0.15)
        weights = rng.normal(size=self._size(len(lags), data)) / np.sqrt(len(lags) + 1)
        weights[: data.outputs.shape[1] * (self.units + 1)] *= 0.1
        trained = self._size(self.trained_regressors(lags, data.inputs), data)
        network = Network(pairs=lags.pairs, units=self.units, weights=weights, trained=trained)

        work, steps = Work(), 0
        for stage, horizon in (("one step", 1), ("short runs", SHORT_RUN), ("free run", None)):
            points = descend(RunError(network, scaled, horizon, work), Prior(np.ones(trained)))
            solution = minimise(points, steps=self.epochs, on_step=functools.partial(on_step, stage=stage))
            network, steps = network.with_weights(solution.x), steps + solution.steps
        model = NarxModel(scaler=scaler, inputs=data.inputs, networks=(network,))
        figures = {"total_weights": model.total_weights, "epochs_run": steps, "work": work.done}
        return Fit(model, solution.reason, chosen, figures)
