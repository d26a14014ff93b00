"""The trainer of NARX networks that choose their own settings."""

import itertools
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, JsonValue

from fnett.data.records import Records
from fnett.families.recurrent.arx import Arx
from fnett.families.recurrent.lagged import LaggedTrainer
from fnett.families.recurrent.narx_model import NarxModel
from fnett.families.recurrent.narx_network import Fallback, NarxNetwork, count_weights
from fnett.families.recurrent.narx_search import CrossValidated, NarxSearch
from fnett.families.recurrent.penalised import PenalisedNetwork
from fnett.families.recurrent.trainer import best_on_record, record_error, standardise
from fnett.families.recurrent.training import RunError, Work, check_size
from fnett.families.recurrent.validation import (
    AS_GOOD,
    FINAL_ROWS,
    ROUNDING,
    Fold,
    FoldErrors,
    even_sample,
    make_folds,
    score,
)
from fnett.interfaces.trainer import Fit, OnStep
from fnett.numerics.threads import each

_NEAR_BEST = 2.0
"""Designs within this factor of the best held-out error lend their networks to the average."""
_STRAGGLING = 1.2
"""A network is dropped if its error on all rows is this many times the median network's."""
_POOR_RUN = 0.1
"""In standard deviations. A model that runs along its record worse than this is checked against `arx`."""
_FINAL_STEPS = 30
"""A network that fits two thirds of the rows needs no more to fit them all."""
_ROWS_FOR_ALL_NETWORKS = 250_000
"""Rows times networks. Networks agree on a long record, so it gets fewer."""


class Narx(LaggedTrainer):
    """Small networks with a linear bypass, trained and chosen by their free-run error, and averaged.

    What is left at `auto` is chosen on held-out parts of the training rows. The best designs' networks are
    then trained on all rows. Where a linear model does as well, that is the result.
    """

    name = "narx"

    units: Literal["auto"] | Annotated[int, Field(ge=1, le=500)] = "auto"
    """Hidden units in each network. With a number the result is never a linear model."""
    ridge: Literal["auto"] | Annotated[float, Field(ge=0, le=1e6)] = "auto"
    """The penalty on the units' weights, relative to the error that is left. The search starts from 2."""
    networks: int = Field(36, ge=1, le=100)
    """The most networks to average. A long record gets fewer."""

    def check(self, data: Records) -> None:
        units = NarxSearch.first_units(data) if self.units == "auto" else self.units
        check_size(count_weights(len(self.least_lags(data)), units, data.outputs.shape[1], bypass=True))

    def fit(self, data: Records, rng: np.random.Generator, on_step: OnStep) -> Fit[NarxModel]:
        scaled = standardise(data)[1]
        return self.fit_with(NarxSearch(scaled, rng, on_step, make_folds(scaled)), data, on_step)[0]

    def fit_with(
        self, search: NarxSearch, data: Records, on_step: OnStep
    ) -> tuple[Fit[NarxModel], FoldErrors]:
        """The fit by a search that may have begun, and its held-out error."""
        scaler, scaled = standardise(data)
        scaled = even_sample(scaled, FINAL_ROWS)
        reason = search.run(
            None if self.lags == "auto" else self.least_lags(data),
            None if self.units == "auto" else self.units,
            None if self.ridge == "auto" else self.ridge,
        )

        def on_all_rows(trials: list[CrossValidated], count: int) -> list[NarxNetwork]:
            def train(job: tuple[int, PenalisedNetwork]) -> tuple[NarxNetwork, float, Work]:
                (horizon, penalised), work = job, Work()
                error = RunError(penalised.network, scaled, horizon, work)
                network = penalised.trained(error, _FINAL_STEPS).network
                return network, error.total(network.weights) / error.measured.size, work

            networks = []
            for network, loss, work in each(
                train, [(t.horizon, m) for t in trials for m in t.networks][:count]
            ):
                on_step(loss=loss, stage="all rows")
                search.work.done += work.done
                networks.append(network)
            return networks

        def model(
            trials: list[CrossValidated], networks: list[NarxNetwork], fallback: Fallback | None = None
        ) -> NarxModel:
            alone, together = search.held_out(trials[:1]), search.held_out(trials)
            scale = scaler.scale[data.inputs :]
            return NarxModel(
                scaler=scaler, inputs=data.inputs, networks=tuple(networks), fallback=fallback,
                optimism=together.optimism, held_out_rmse=(alone.rmse(scale), together.rmse(scale)),
            )  # fmt: skip

        linear, trials = search.best_linear(), search.ranked(linear=False)
        best, error = linear, search.held_out([linear])
        result = straight = model([linear], on_all_rows([linear], 1))
        trials = [trial for trial in trials if trial.score <= _NEAR_BEST * trials[0].score]
        bent_error = min(search.held_out(trials).score, trials[0].score)
        if self.units != "auto" or linear.score > AS_GOOD * bent_error + ROUNDING:
            count = min(self.networks, max(_ROWS_FOR_ALL_NETWORKS // len(scaled), 3))
            networks, fallback = _without_stragglers(on_all_rows(trials, count), search.folds[0]), None
            if straight.networks[0].pole_radius(data.inputs, straight.outputs) < 1:
                fallback = Fallback(
                    network=straight.networks[0], error=search.held_out([linear]).rms() + 1e-6
                )
            bent = model(trials, networks, fallback)
            if self.units != "auto" or best_on_record([bent, straight], data) is bent:
                best, error, result = trials[0], search.held_out(trials), bent
        if self.units == "auto" and self.lags == "auto" and record_error(result, data) > _POOR_RUN:
            plain = Arx().fit(data, search.rng, on_step)
            if best_on_record([result, plain.model], data) is plain.model:
                return replace(plain, figures={**plain.figures, "work": search.work.done}), search.held_out(
                    [linear]
                )

        chosen: dict[str, JsonValue] = {
            "lags": best.design.lags.by_name(data.names),
            "units": best.design.units,
            "ridge": best.design.ridge,
            "networks": len(result.networks),
        }
        figures = {"total_weights": result.total_weights, "work": search.work.done}
        return Fit(result, reason, chosen, figures), error


def _without_stragglers(networks: list[NarxNetwork], fold: Fold) -> list[NarxNetwork]:
    """Drop those that run along the training rows clearly worse than most."""
    all_rows = replace(fold, fitted=np.zeros_like(fold.fitted))
    scores = np.array([score([all_rows.errors(network)]) for network in networks])
    return list(itertools.compress(networks, scores <= _STRAGGLING * np.median(scores)))
