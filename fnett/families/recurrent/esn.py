"""The echo state network's trainer."""

import itertools
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, JsonValue

from fnett.arrays import Bools, Floats, Ints
from fnett.data.records import Records
from fnett.families.recurrent.reservoir import Reservoir
from fnett.families.recurrent.trainer import DynamicTrainer, record_error, standardise
from fnett.families.recurrent.validation import Fold, FoldErrors, scored_horizons, warm_rows
from fnett.interfaces.trainer import Fit, OnStep, unobserved
from fnett.numerics.ridge import solve_positive
from fnett.numerics.threads import each

_Setting = tuple[float, float, bool]
"""Input scaling, leak and feedback."""

_LEAKS = (1.0, 0.4, 0.1)
_INPUT_SCALINGS = (0.1, 0.3, 1.0)
_RIDGES = (1e-12, 1e-10, 1e-8, 1e-6, 1e-4, 1e-2, 1.0)
_MOST_SEARCH_ROWS = 4000
_SEARCH_UNITS = 100
"""The best setting hardly depends on the size, so a small reservoir stands in for one of over twice this."""
_FITTED_ROWS = 100
"""Enough to set the held-out error against."""
_FIRST_SHARE = 0.7
"""Of a block's sums, for one core. Another does the rest, once it has computed the next block."""
_POWER_STEPS = 400
"""They give the spectral radius within about 1%."""
_LEAST_BIAS = 0.4
"""Near zero tanh is odd and almost linear, so unbiased units could form no product of two signals."""


class Esn(DynamicTrainer):
    """A leaky, sparse echo state network: a fixed random reservoir, and a readout by ridge regression.

    What is left at `auto` is chosen by free run on the last quarter of the (first 4,000) training rows.
    """

    name = "esn"

    units: int = Field(200, ge=1, le=5000)
    """Units in the reservoir."""
    links: int = Field(10, ge=1, le=1000)
    """Random links into each unit."""
    radius: float = Field(0.9, gt=0, le=10)
    """The spectral radius of the links."""
    input_scaling: Literal["auto"] | Annotated[float, Field(gt=0, le=100)] = "auto"
    """The largest weight from a standardised signal to a unit."""
    leak: Literal["auto"] | Annotated[float, Field(gt=0, le=1)] = "auto"
    """The share of a unit's activity that each step renews. Slow systems need a small one."""
    feedback: Literal["auto"] | bool = "auto"
    """Whether the last outputs drive the reservoir too. With no input they always do."""
    ridge: Literal["auto"] | Annotated[float, Field(gt=0, le=1e6)] = "auto"
    """The weight of the readout's squared length against the mean squared error."""
    washout: int = Field(50, ge=0, le=100_000)
    """Rows of each recording that only set the state; never more than a fifth of a typical recording."""

    def check(self, data: Records) -> None:
        data.check_length(1)

    def fit(self, data: Records, rng: np.random.Generator, on_step: OnStep) -> Fit[Reservoir]:
        scaler, scaled = standardise(data)
        wirings = {self.units: self._connect(self.units, rng)}
        drive = rng.uniform(-1, 1, (1 + len(data.names), self.units))
        washout = min(self.washout, data.typical_length // 5)

        def untrained(setting: _Setting, units: int = self.units) -> Reservoir:
            scaling, leak, feedback = setting
            sources, links = wirings[units]
            used = scaling * drive[: None if feedback else 1 + data.inputs, :units]
            used[0] = max(scaling, _LEAST_BIAS) * drive[0, :units]
            return Reservoir(
                scaler=scaler, inputs=data.inputs, sources=sources, links=links, drive=used, leak=leak,
                readout=np.zeros((data.outputs.shape[1], units + len(used))), washout=washout,
            )  # fmt: skip

        feedbacks = (False, True) if self.feedback == "auto" else (self.feedback,)
        settings = list(
            itertools.product(
                _INPUT_SCALINGS if self.input_scaling == "auto" else (self.input_scaling,),
                _LEAKS if self.leak == "auto" else (self.leak,),
                feedbacks if data.inputs else (True,),
            )
        )
        ridges = _RIDGES if self.ridge == "auto" else (self.ridge,)
        if len(settings) > 1:
            units = self.units if self.units <= 2 * _SEARCH_UNITS else _SEARCH_UNITS
            wirings = {units: self._connect(units, rng)} | wirings
            errors = {}
            found = each(lambda setting: _held_out(untrained(setting, units), scaled, ridges), settings)
            for setting, held_out in zip(settings, found, strict=True):
                errors[setting] = min(for_ridge.score for for_ridge in held_out)
                on_step(loss=errors[setting] ** 2, stage="search (held out)")
            settings.sort(key=errors.__getitem__)

        def trained(setting: _Setting) -> tuple[Reservoir, _Setting, float]:
            reservoir, ridge = untrained(setting), ridges[0]
            if len(ridges) > 1:
                pairs = zip(_held_out(reservoir, scaled, ridges), ridges, strict=True)
                held_out, ridge = min(pairs, key=lambda pair: pair[0].score)
                reservoir = reservoir.model_copy(update={"optimism": held_out.optimism})
            return _fit_readouts(reservoir, scaled, [ridge], on_step)[0], setting, ridge

        model, setting, ridge = trained(settings[0])
        # Without feedback the free run is the least-squares fit itself, which is no worse than the mean.
        safe = [other for other in settings if not other[2]]
        if model.feedback and safe and record_error(model, data) > 1:
            model, setting, ridge = trained(safe[0])

        picked = zip(("input_scaling", "leak", "feedback", "ridge"), (*setting, ridge), strict=True)
        chosen: dict[str, JsonValue] = {
            name: value for name, value in picked if getattr(self, name) == "auto"
        }
        return Fit(model, "solved", chosen, {"total_weights": model.total_weights})

    def _connect(self, units: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
        """Random links, scaled by the rate at which their powers grow, which tends to the spectral radius."""
        sources = rng.integers(units, size=(units, self.links))
        links, probe, growth = rng.normal(size=sources.shape), rng.normal(size=units), []
        for _ in range(_POWER_STEPS):
            probe = np.einsum("ij,ij->i", links, probe[sources])
            growth.append(np.linalg.norm(probe))
            probe /= growth[-1]
        return sources, links * self.radius / np.exp(np.log(growth[_POWER_STEPS // 4 :]).mean())


def _fit_readouts(
    reservoir: Reservoir, scaled: Records, ridges: Sequence[float], on_step: OnStep
) -> list[Reservoir]:
    """The reservoir with its readout for each ridge."""
    used = scaled.ages >= min(reservoir.washout, int(scaled.ages.max()) // 2)
    products, targets = _sums_of_products(reservoir, scaled, used, on_step)
    models = []
    for ridge in ridges:
        readout = None
        while readout is None:  # rounding can leave the sums short of positive definite
            system = products.T.copy(order="F")
            system[np.diag_indices(len(system))] += ridge * used.sum()
            readout, ridge = solve_positive(system, targets), 10 * ridge
        models.append(reservoir.model_copy(update={"readout": readout.T.copy()}))
    measured = scaled.outputs[used]
    left = float(np.sum(measured**2) - np.sum(models[-1].readout.T * targets))
    on_step(loss=abs(left) / measured.size, stage="readout")
    return models


def _sums_of_products(
    reservoir: Reservoir, scaled: Records, used: Bools, on_step: OnStep
) -> tuple[Floats, Floats]:
    """S'S and S'y over the `used` rows. While one block of states S is summed, the next is computed."""
    width, outputs = reservoir.readout.shape[1], scaled.outputs
    products, targets = np.zeros((width, width)), np.zeros((width, reservoir.outputs))
    some, more = np.empty((2, width, width))
    blocks = reservoir.states(scaled, np.arange(len(scaled)), np.empty(outputs.shape))
    block = next(blocks, None)
    while block:
        rows, states = block
        kept = states if used[rows].all() else states[used[rows]]
        first, second = np.split(kept, [int(_FIRST_SHARE * len(kept))])
        jobs: list[Callable[[], Any]] = [
            partial(np.matmul, first.T, first, out=some),
            partial(next, blocks, None),
            partial(np.matmul, second.T, second, out=more),
        ]
        _, block, _ = each(operator.call, jobs)
        products += some
        products += more
        targets += kept.T @ outputs[rows][used[rows]]
        if block:
            on_step(rows=rows.stop, stage="reservoir")
    return products, targets


def _held_out(reservoir: Reservoir, scaled: Records, ridges: Sequence[float]) -> list[FoldErrors]:
    """For each ridge, the errors of a readout that is fitted to three quarters of the first rows."""
    sample = scaled.take(np.arange(min(len(scaled), _MOST_SEARCH_ROWS)))
    rows = warm_rows(sample)
    fitted = np.arange(len(sample)) < rows[len(rows) * 3 // 4]
    models = _fit_readouts(reservoir, sample.take(np.flatnonzero(fitted)), ridges, unobserved)
    if not reservoir.feedback:  # the states are then the same for every readout and horizon
        readouts = np.array([model.readout for model in models]).transpose(0, 2, 1)
        blocks = reservoir.states(sample, np.arange(len(sample)), np.empty(sample.outputs.shape))
        errors = np.concatenate([states @ readouts for _, states in blocks], axis=1) - sample.outputs
        return [
            FoldErrors([Fold(sample, fitted, [sample.runs(rows)])], [found[None, rows]]) for found in errors
        ]
    # Feedback needs a run for each, so only a few fitted rows are run along.
    begin = max(int(fitted.sum()) - 3 * reservoir.washout - _FITTED_ROWS, 0)
    tail = sample.take(np.arange(begin, len(sample)))
    rows = np.union1d(warm_rows(tail), rows[~fitted[rows]] - begin)
    fold = Fold(tail, fitted[begin:], [tail.runs(rows, horizon) for horizon in scored_horizons(sample)])
    origins = np.tile(np.arange(len(tail)), (len(fold.runs), 1))
    origins[:, rows] = [runs.origins for runs in fold.runs]
    return [
        FoldErrors([fold], [np.array([model.run(tail, some)[rows] for some in origins]) - tail.outputs[rows]])
        for model in models
    ]
