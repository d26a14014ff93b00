"""The default trainer."""

import functools
import itertools
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, JsonValue

from fnett.data.records import Records
from fnett.families.recurrent.lagged import LaggedTrainer
from fnett.families.recurrent.member import Member
from fnett.families.recurrent.network import Fallback, NarxModel, Network, consensus, count_weights
from fnett.families.recurrent.search import Search, Trial
from fnett.families.recurrent.trainer import standardise
from fnett.families.recurrent.training import RunError, check_size
from fnett.families.recurrent.validation import Fold, score
from fnett.interfaces.trainer import Fit, OnStep

_NEAR_BEST = 2.0
_STRAGGLING = 1.2
_AS_GOOD = 1.03
_FINAL_STEPS = 30
_ROWS_FOR_ALL_NETWORKS = 250_000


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
        units = Search.first_units(data) if self.units == "auto" else self.units
        check_size(count_weights(len(self.least_lags(data)), units, data.outputs.shape[1], bypass=True))

    def fit(self, data: Records, rng: np.random.Generator, on_step: OnStep) -> Fit[NarxModel]:
        scaler, scaled = standardise(data)
        search = Search(scaled, rng, on_step)
        reason = search.run(
            None if self.lags == "auto" else self.least_lags(data),
            None if self.units == "auto" else self.units,
            None if self.ridge == "auto" else self.ridge,
        )

        def finish(trial: Trial, member: Member) -> Network:
            error = RunError(member.network, scaled, trial.horizon, search.work)
            return member.trained(error, _FINAL_STEPS, functools.partial(on_step, stage="all rows")).network

        linear, trials = search.best_linear(), search.ranked(linear=False)
        linear_network = finish(linear, linear.members[0])
        best, networks, fallback = linear, [linear_network], None
        trials = [trial for trial in trials if trial.score <= _NEAR_BEST * trials[0].score]
        together = score(
            [consensus(np.array(fold))[0] for fold in zip(*(t.errors for t in trials), strict=True)]
        )
        if self.units != "auto" or linear.score > _AS_GOOD * min(together, trials[0].score):
            best = trials[0]
            good = [(trial, member) for trial in trials for member in trial.members]
            count = min(self.networks, max(_ROWS_FOR_ALL_NETWORKS // len(data), 3))
            networks = _without_stragglers([finish(*pair) for pair in good[:count]], search.folds[0])
            if linear_network.pole_radius(data.inputs, data.outputs.shape[1]) < 1:
                error = np.sqrt(np.square(np.concatenate(linear.errors, axis=1)[-1]).mean(axis=0))
                fallback = Fallback(network=linear_network, error=error + 1e-6)

        model = NarxModel(scaler=scaler, inputs=data.inputs, networks=tuple(networks), fallback=fallback)
        chosen: dict[str, JsonValue] = {
            "lags": best.design.lags.by_name(data.names),
            "units": best.design.units,
            "ridge": best.design.ridge,
            "networks": len(networks),
        }
        return Fit(model, reason, chosen, {"total_weights": model.total_weights, "work": search.work.done})


def _without_stragglers(networks: list[Network], fold: Fold) -> list[Network]:
    """Drop those that run along the training rows clearly worse than most."""
    all_rows = replace(fold, fitted=np.zeros_like(fold.fitted))
    scores = np.array([score([all_rows.errors(network)]) for network in networks])
    return list(itertools.compress(networks, scores <= _STRAGGLING * np.median(scores)))
