"""The default trainer of `identify`."""

import math
from dataclasses import replace
from typing import Annotated, Literal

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
from fnett.families.recurrent.state_space.search import LONG_RUN, Candidate, Structure, StructureSearch
from fnett.families.recurrent.state_space.shooting import Segments, oversampling
from fnett.families.recurrent.trainer import DynamicTrainer, best_on_record, standardise
from fnett.families.recurrent.training import check_size
from fnett.families.recurrent.validation import (
    AS_GOOD,
    ROUNDING,
    SAMPLE_ROWS,
    FoldErrors,
    even_sample,
    make_folds,
)
from fnett.interfaces.dynamic import Dynamic
from fnett.interfaces.trainer import Fit, OnStep
from fnett.numerics.threads import each

_ROWS_FOR_ALL_NETWORKS, _FEWEST_NETWORKS = 32_000, 3
"""Networks agree on a long record, and three are the fewest that outvote a wild one."""
_NEAR_BEST = 2.0
"""A network is left out if its expected RMSE is more times the best one's."""
_NARX_LEAD = 0.95
"""The share of the held-out error that `narx` must reach to take over."""
_GROWING_ROWS, _GROWING_STEPS = 4 * SAMPLE_ROWS, 25
"""On so many rows of a long record the networks may gain units, as more rows can tell them."""
_FINAL_ROWS, _FINAL_STEPS = 20 * SAMPLE_ROWS, 6
"""More rows than these no longer improve a network of a few hundred weights."""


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
    """The most networks to average. A long record gets fewer."""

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
        limits = saturation_limits(scaled) if units != 0 else ()
        folds = make_folds(scaled, min(round(SAMPLE_ROWS * oversampling(scaled)), _GROWING_ROWS))
        search = StructureSearch(folds, limits_array(limits, data.outputs.shape[1]), rng, on_step)

        linear = search.linear(states, units)
        options = [([search.best(linear)], [search.linear_held_out(linear)] * 2)]
        if units != 0 and (search.bend(linear, states, units, ridge) or units):
            count = min(self.networks, max(_ROWS_FOR_ALL_NETWORKS // len(data), _FEWEST_NETWORKS))
            for _ in range(2 if count > 8 else 1):
                search.restart(max(count // 4, 1))
            bent = _near_best(search.ranked()[:count])
            errors = search.held_out(bent[:_FEWEST_NETWORKS])
            if units or options[0][1][1].score > AS_GOOD * errors[1].score + ROUNDING:
                options = [(bent, errors), *([] if units else options)]

        if (states, units, ridge) == (None, None, None) and not linear.integrated:
            rival, bar = NarxSearch(scaled, rng, on_step, folds), options[0][1][1]
            if rival.probe().beats(bar, 1.0):
                fit, error = Narx(networks=self.networks).fit_with(rival, data, on_step)
                if error.beats(bar, _NARX_LEAD):
                    work = {"work": search.work.done + rival.work.done}
                    return replace(
                        fit, chosen={"form": "narx", **fit.chosen}, figures={**fit.figures, **work}
                    )
            search.work.done += rival.work.done

        models = [
            _model(scaler, scaled, _on_all_rows(search, candidates, scaled, grow=units is None), errors)
            for candidates, errors in options
        ]
        model = best_on_record(models, data)
        leader = options[[m is model for m in models].index(True)][0][0].structure
        chosen: dict[str, JsonValue] = {
            "states": leader.states,
            "units": model.networks[0].units,
            "ridge": leader.ridge,
            "networks": len(model.networks),
        }
        if any(leader.delays):
            chosen["delays"] = dict(zip(data.names, leader.delays, strict=False))
        if leader.integrated:
            chosen["integrates"] = [data.names[data.inputs + output] for output in leader.integrated]
        return Fit(
            model,
            "no better structure",
            chosen,
            {"total_weights": model.total_weights, "work": search.work.done},
        )


def _near_best(candidates: list[Candidate]) -> list[Candidate]:
    ranked = sorted(candidates, key=lambda candidate: candidate.rank)
    return [c for c in ranked if c.rank <= ranked[0].rank + 2 * math.log(_NEAR_BEST)]


def _on_all_rows(
    search: StructureSearch, candidates: list[Candidate], scaled: Records, *, grow: bool
) -> list[Candidate]:
    """Train on along more and more of a record that the search saw only a sample of."""

    def grown(job: tuple[Candidate, np.random.Generator]) -> Candidate:
        candidate, rng = job
        structure, training = candidate.structure, candidate.training.branch()
        training.bend(
            np.resize(structure.kinds, 4), _GROWING_STEPS, structure.ridge, rng, affine=structure.affine
        )
        larger = Candidate.of(replace(structure, units=training.network.units), training)
        return min(candidate, larger, key=lambda c: c.rank)

    def heard(candidate: Candidate) -> Candidate:
        search.on_step(loss=candidate.training.loss, stage="all rows")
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
        candidates = retrained(_GROWING_ROWS, LONG_RUN // 3, _GROWING_STEPS)
        if grow and candidates[0].structure.units:
            jobs = zip(candidates, search.rng.spawn(len(candidates)), strict=True)
            candidates = _near_best(list(map(heard, each(grown, jobs))))
    if len(scaled) > len(search.sample):
        candidates = retrained(_FINAL_ROWS, LONG_RUN, _FINAL_STEPS)
    return sorted(candidates, key=lambda candidate: candidate.rank)


def _model(
    scaler: Scaler, scaled: Records, candidates: list[Candidate], errors: list[FoldErrors]
) -> StateSpaceModel:
    alone, together = errors
    scale = scaler.scale[scaled.inputs :]
    return StateSpaceModel(
        scaler=scaler,
        inputs=scaled.inputs,
        networks=tuple(each(lambda candidate: balanced(calibrated(candidate.training), scaled), candidates)),
        optimism=together.optimism,
        held_out_rmse=(alone.rmse(scale), together.rmse(scale)),
    )
