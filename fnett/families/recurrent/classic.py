"""The network of Nguyen and Trinh, trained in the traditional way."""

import functools
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, JsonValue

from fnett.arrays import Bools, Floats
from fnett.data.records import Records
from fnett.families.recurrent.lagged import LaggedTrainer
from fnett.families.recurrent.lags import Lags
from fnett.families.recurrent.linear_search import LinearSearch
from fnett.families.recurrent.narx_model import NarxModel
from fnett.families.recurrent.narx_network import NarxNetwork, count_weights
from fnett.families.recurrent.trainer import best_on_record, standardise
from fnett.families.recurrent.training import SHORT_RUN, RunError, WeightPrior, Work, check_size, descend
from fnett.families.recurrent.validation import Fold, FoldErrors, affordable, make_folds
from fnett.interfaces.trainer import Fit, OnStep, unobserved
from fnett.numerics.loop import Solution, minimise
from fnett.numerics.threads import each

_SIZES = (2, 3, 6, 10, 17)
_AS_GOOD = 1.3
"""The smallest size within this factor of the best held-out error wins, as that varies with the start."""
_SCALES = (1.0, 0.3, 0.1)
"""Large feedback weights drive the units into saturation, which training cannot undo if they are fixed."""
_STAGES = {"one step": 1, "short runs": SHORT_RUN, "free run": None}
_SLACK = 0.15
"""A network makes up for lags that a linear model would miss, so it gets those of a smaller one."""
_FIRST_READOUT = 0.1
"""The units add little at first, so that the first runs stay near the mean."""


class NarxClassic(LaggedTrainer):
    """The paper's network with every weight trained, by Levenberg-Marquardt.

    a = tanh(IW [delayed inputs] + LW12 [delayed outputs] + b1),  y = LW21 a + b2

    The paper gives no size and no scale for the starting weights, so they are chosen from the training rows.
    """

    name = "narx-classic"

    units: Literal["auto"] | Annotated[int, Field(ge=1, le=500)] = "auto"
    """Hidden tanh units. `auto` chooses among 2, 3, 6, 10 and 17 by free runs on held-out rows."""
    feedback_scale: Literal["auto"] | Annotated[float, Field(gt=0, le=100)] = "auto"
    """The size of LW12's random values, relative to IW's. `auto` tries 1, 0.3 and 0.1."""
    epochs: int = Field(40, ge=1, le=100_000)
    """Steps in each of three stages: on the error one step ahead, over short free runs, and in free run."""

    def trained_regressors(self, lags: Lags, inputs: int) -> int:
        """How many regressors, from the first, have their weights trained."""
        return len(lags)

    def check(self, data: Records) -> None:
        _size(len(self.least_lags(data)), _SIZES[-1] if self.units == "auto" else self.units, data)

    def fit(self, data: Records, rng: np.random.Generator, on_step: OnStep) -> Fit[NarxModel]:
        scaler, scaled = standardise(data)
        folds, chosen = make_folds(scaled), dict[str, JsonValue]()
        lags = LinearSearch(folds).fewest_lags(_SLACK) if self.lags == "auto" else self.least_lags(scaled)
        if self.lags == "auto":
            chosen["lags"] = lags.by_name(data.names)
        sizes = _SIZES if self.units == "auto" else (self.units,)
        draws = {units: rng.normal(size=_size(len(lags), units, data)) for units in sizes}

        def start(units: int, scale: float) -> NarxNetwork:
            outputs = data.outputs.shape[1]
            weights = draws[units] / np.sqrt(len(lags) + 1)
            weights[: outputs * (units + 1)] *= _FIRST_READOUT
            weights[_size(sum(signal < data.inputs for signal, _ in lags.pairs), units, data) :] *= scale
            trained = _size(self.trained_regressors(lags, data.inputs), units, data)
            return NarxNetwork(pairs=lags.pairs, units=units, weights=weights, trained=trained)

        units, optimism = sizes[0], tuple[float, ...]()
        scale = _SCALES[1] if self.feedback_scale == "auto" else self.feedback_scale
        if self.units == "auto":
            errors = {size: self._held_out(start(size, scale), affordable(folds), on_step) for size in sizes}
            good_enough = _AS_GOOD * min(found.score for found in errors.values())
            units = chosen["units"] = min(size for size in sizes if errors[size].score <= good_enough)
            optimism = errors[units].optimism
        if self.feedback_scale == "auto":
            sample, unstable = folds[0].scaled, folds[0].unstable
            losses = each(lambda scale: self._train(start(units, scale), sample, unstable)[-1].loss, _SCALES)
            scale = chosen["feedback_scale"] = _SCALES[int(np.argmin(list(losses)))]
        first = start(units, scale)

        work = Work()
        stages = self._train(first, scaled, folds[0].unstable, work=work, on_step=on_step)
        models = [
            NarxModel(
                scaler=scaler, inputs=data.inputs, networks=(first.with_weights(stage.x),), optimism=optimism
            )
            for stage in reversed(stages)
        ]
        figures = {"epochs_run": sum(stage.steps for stage in stages), "work": work.done}
        return Fit(
            best_on_record(models, data),
            stages[-1].reason,
            chosen,
            {"total_weights": len(first.weights), **figures},
        )

    def _held_out(self, first: NarxNetwork, folds: list[Fold], on_step: OnStep) -> FoldErrors:
        def errors(fold: Fold) -> Floats:
            return fold.all_errors(
                first.with_weights(self._train(first, fold.scaled, fold.unstable, fold.fitted)[-1].x)
            )

        found = FoldErrors(folds, list(each(errors, folds)))
        on_step(loss=found.score**2, stage="search (held out)")
        return found

    def _train(
        self,
        network: NarxNetwork,
        scaled: Records,
        unstable: bool,
        fitted: Bools | None = None,
        work: Work | None = None,
        on_step: OnStep = unobserved,
    ) -> list[Solution]:
        """Where each stage ends. An unstable plant has no free run to train on."""
        solutions, work = [], work or Work()
        for stage, horizon in list(_STAGES.items())[: 2 if unstable else 3]:
            points = descend(
                RunError(network, scaled, horizon, work, fitted), WeightPrior(np.ones(network.trained))
            )
            solutions.append(
                minimise(points, steps=self.epochs, on_step=functools.partial(on_step, stage=stage))
            )
            network = network.with_weights(solutions[-1].x)
        return solutions


def _size(regressors: int, units: int, data: Records) -> int:
    return check_size(count_weights(regressors, units, data.outputs.shape[1], bypass=False))
