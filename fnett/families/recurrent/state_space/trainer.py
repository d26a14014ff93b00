"""The default trainer of `identify`."""

import itertools
import math
from dataclasses import replace
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field, JsonValue

from fnett.data.records import Records
from fnett.data.scaling import Scaler
from fnett.errors import InputError
from fnett.families.recurrent.narx import Narx
from fnett.families.recurrent.narx_network import limits_array
from fnett.families.recurrent.narx_search import NarxSearch
from fnett.families.recurrent.saturation import saturation_limits
from fnett.families.recurrent.state_space.calibration import balanced, calibrated
from fnett.families.recurrent.state_space.model import StateSpaceModel
from fnett.families.recurrent.state_space.search import LONG_RUN, StructureSearch
from fnett.families.recurrent.state_space.shooting import ROUGH_STEP, Segments, output_steps, oversampling
from fnett.families.recurrent.state_space.structure import Candidate, Structure
from fnett.families.recurrent.trainer import DynamicTrainer, best_on_record, standardise
from fnett.families.recurrent.training import check_size
from fnett.families.recurrent.validation import (
    AS_GOOD,
    FINAL_ROWS,
    ROUNDING,
    SAMPLE_ROWS,
    FoldErrors,
    even_sample,
    make_folds,
)
from fnett.interfaces.dynamic import Dynamic
from fnett.interfaces.trainer import Fit, OnStep
from fnett.numerics.threads import each

_ENSEMBLE_COST, _FEWEST_NETWORKS = 7e8, 3
"""Multiply-adds for one training step of all networks. Three are the fewest that outvote a wild one."""
_NEAR_BEST = (2.0, 1.03)
"""A network is left out if its expected RMSE is more times the best one's: in the search, and later."""
_NARX_DOUBT = 1.4
"""What the search of `narx` usually gains over its first designs."""
_RETRIES = 3
"""More searches for units, if the first found none and yet `narx` beats the linear model.
A linear start says little of a plant such as a rectifier, and there up to half of all searches fail."""
_NARX_LEAD = (0.98, 2.0)
"""To take over, `narx` must reach this share of the held-out error, and lead by so many standard errors."""
_GROWING_ROWS, _GROWING_STEPS, _MORE_UNITS = 4 * SAMPLE_ROWS, 30, 4
"""On so many rows of a long record the networks may gain units, as more rows can tell them."""
_FINAL_STEPS = 8
"""On the `FINAL_ROWS`, for networks that already fit a part of them."""


class StateSpace(DynamicTrainer):
    """A linear state-space model bent by a few nonlinear units, trained on its free-run error.

    [x(k+1), y(k)] = M [v, f(W v)],  v = [x(k), u(k - delay), 1]

    What is left at `auto` is chosen from the training rows, and the best networks are averaged. Where a
    linear model does as well, that is the result. With everything at `auto`, so is `narx` if it does better.
    """

    name = "state-space"

    states: Literal["auto"] | Annotated[int, Field(ge=1, le=40)] = "auto"
    """The order: how many numbers the model remembers from one step to the next."""
    units: Literal["auto"] | Annotated[int, Field(ge=0, le=100)] = "auto"
    """Nonlinear units in each network. 0 gives a linear model, and any other number never does."""
    ridge: Literal["auto"] | Annotated[float, Field(ge=0, le=1e6)] = "auto"
    """The penalty on the units' weights, relative to the error that is left. The search starts from 2."""
    networks: int = Field(16, ge=1, le=100)
    """The most networks to average. Large networks on a long record get fewer."""

    def check(self, data: Records) -> None:
        data.check_length(1)
        outputs = data.outputs.shape[1]
        states, units = (
            outputs if self.states == "auto" else self.states,
            0 if self.units == "auto" else self.units,
        )
        if 3 * states > outputs * len(data):
            raise InputError(f"states: {len(data)} rows are too few for {states} states")
        check_size(Structure(states, (0,) * data.inputs, 1, units=units).weights(outputs), "states, inputs")

    def prepare(self) -> None:
        super().prepare()
        from fnett.families.recurrent.state_space import kernels  # noqa: F401

    def fit(self, data: Records, rng: np.random.Generator, on_step: OnStep) -> Fit[Dynamic]:
        scaler, scaled = standardise(data)
        states = None if self.states == "auto" else self.states
        units = None if self.units == "auto" else self.units
        ridge = None if self.ridge == "auto" else self.ridge
        limits = limits_array(saturation_limits(scaled) if units != 0 else (), data.outputs.shape[1])
        folds = make_folds(scaled, min(round(SAMPLE_ROWS * oversampling(scaled)), _GROWING_ROWS))
        search = StructureSearch(folds, limits, rng, on_step)

        linear = search.linear(states, units)
        errors = search.linear_held_out(linear)
        finalists = [_Finalist([search.best(linear)], errors, errors)]

        def bend() -> None:
            """Add networks to the finalists, if they do better than the linear model."""
            if not search.bend(linear, states, units, ridge) and not units:
                return
            cost = data.outputs[:_GROWING_ROWS].size * search.ranked()[0].structure.weights(len(limits)) ** 2
            count = min(self.networks, max(int(_ENSEMBLE_COST / cost), _FEWEST_NETWORKS))
            search.restart(count)
            candidates = _near_best(search.ranked()[:count], _NEAR_BEST[0])
            found = _Finalist(candidates, *search.held_out(candidates[:_FEWEST_NETWORKS]))
            if units or errors.score > AS_GOOD * found.together.score + ROUNDING:
                finalists[:] = [found] if units else [found, *finalists]

        if units != 0:
            bend()

        # No lags make an exact sum, and held-out runs are too short to show what that costs.
        if (states, units, ridge) == (None, None, None) and not linear.integrated:
            rival = NarxSearch(scaled, rng, on_step, folds)
            rival.work = search.work
            # Where outputs jump about, lags are a natural state, and `narx` may gain much from its search.
            share = _NARX_DOUBT if output_steps(scaled).min() > ROUGH_STEP else 1.0
            if rival.probe().beats(finalists[0].together, share):
                fit, by_lags = Narx(networks=self.networks).fit_with(rival, data, on_step)
                for _ in range(_RETRIES if by_lags.beats(errors, *_NARX_LEAD) else 0):
                    if len(finalists) == 1:  # only the linear model
                        search.forget_networks()
                        bend()
                if by_lags.beats(finalists[0].together, *_NARX_LEAD):
                    return replace(fit, chosen={"form": "narx", **fit.chosen})

        trained = [_on_all_rows(search, f.candidates, scaled, grow=units is None) for f in finalists]
        models = [_model(scaler, scaled, *pair) for pair in zip(trained, finalists, strict=True)]
        model = best_on_record(models, data)
        leader = next(found[0] for found, other in zip(trained, models, strict=True) if other is model)
        for loss in leader.training.history:
            on_step(loss=loss, stage="best network")
        chosen = _in_words(leader.structure, data) | {"networks": len(model.networks)}
        figures = {"total_weights": model.total_weights, "work": search.work.done}
        return Fit(model, "no better structure", chosen, figures)


class _Finalist(NamedTuple):
    """Networks that may become the model, and the held-out errors of the first and of several."""

    candidates: list[Candidate]
    alone: FoldErrors
    together: FoldErrors


def _in_words(structure: Structure, data: Records) -> dict[str, JsonValue]:
    chosen: dict[str, JsonValue] = {"states": structure.states, "units": structure.units}
    if structure.units:
        chosen["ridge"] = structure.ridge
    if any(structure.delays):
        chosen["delays"] = dict(zip(data.names, structure.delays, strict=False))
    if structure.integrated:
        chosen["integrates"] = [data.names[data.inputs + output] for output in structure.integrated]
    return chosen


def _near_best(candidates: list[Candidate], factor: float) -> list[Candidate]:
    bar = min(candidate.criterion for candidate in candidates) + 2 * math.log(factor)
    return [candidate for candidate in candidates if candidate.criterion <= bar]


def _on_all_rows(
    search: StructureSearch, candidates: list[Candidate], scaled: Records, *, grow: bool
) -> list[Candidate]:
    """Train on along more and more of a record that the search saw only a sample of."""

    def grown(job: tuple[Candidate, np.random.Generator]) -> Candidate:
        candidate, rng = job
        training = candidate.bent(candidate.structure, _MORE_UNITS, _GROWING_STEPS, rng)
        larger = Candidate.of(replace(candidate.structure, units=training.network.units), training)
        return larger if training.loss < candidate.training.loss else candidate

    def heard(candidate: Candidate) -> Candidate:
        search.on_step(loss=candidate.training.loss, stage="search (more rows)")
        search.work.done += candidate.training.work.done
        return candidate

    def retrained(rows: int, horizon: int | None, steps: int) -> list[Candidate]:
        first, sample = candidates[0].structure, even_sample(scaled, rows)
        segments = Segments.cut(
            sample,
            first.delays,
            horizon if first.horizon == LONG_RUN else first.horizon,
            warmup=sample.default_warmup,
        )
        return list(map(heard, each(lambda c: search.retrained(c, segments, steps), candidates)))

    if len(scaled) > len(search.sample) and len(search.sample) < _GROWING_ROWS / 2:
        candidates = retrained(_GROWING_ROWS, LONG_RUN // 3, _GROWING_STEPS // 2)
        if grow and candidates[0].structure.units and not candidates[0].is_polynomial:
            jobs = zip(
                itertools.cycle(_near_best(candidates, _NEAR_BEST[1])), search.rng.spawn(len(candidates))
            )
            candidates = list({id(c): c for c in map(heard, each(grown, jobs))}.values())
    if len(scaled) > len(search.sample):
        # So many rows tell good networks from poor ones, which a short record cannot.
        candidates = _near_best(retrained(FINAL_ROWS, LONG_RUN, _FINAL_STEPS), _NEAR_BEST[0])
        candidates.sort(key=lambda candidate: candidate.rank)
        return candidates[: max(len(candidates) // 2, _FEWEST_NETWORKS)]
    return sorted(candidates, key=lambda candidate: candidate.rank)


def _model(
    scaler: Scaler, scaled: Records, candidates: list[Candidate], finalist: _Finalist
) -> StateSpaceModel:
    _, alone, together = finalist
    scale = scaler.scale[scaled.inputs :]
    return StateSpaceModel(
        scaler=scaler,
        inputs=scaled.inputs,
        networks=tuple(each(lambda candidate: balanced(calibrated(candidate.training), scaled), candidates)),
        optimism=together.optimism,
        held_out_rmse=(alone.rmse(scale), together.rmse(scale)),
    )
