"""The echo state network's trainer."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, JsonValue

from fnett.arrays import Floats, Ints
from fnett.data.records import Records
from fnett.families.recurrent.reservoir import Reservoir
from fnett.families.recurrent.trainer import DynamicTrainer, standardise
from fnett.families.recurrent.validation import score, scored_horizons, warm_rows
from fnett.interfaces.trainer import Fit, OnStep, unobserved

_LEAKS = (1.0, 0.4, 0.1)
_INPUT_SCALINGS = (0.1, 0.3, 1.0)
_RIDGES = (1e-12, 1e-10, 1e-8, 1e-6, 1e-4, 1e-2, 1.0)
_MOST_SEARCH_ROWS = 4000
_POWER_STEPS = 400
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
        sources, links = self._connect(rng)
        drive = rng.uniform(-1, 1, (1 + len(data.names), self.units))
        washout = min(self.washout, data.typical_length // 5)

        def untrained(scaling: float, leak: float, feedback: bool) -> Reservoir:
            used = scaling * drive[: None if feedback else 1 + data.inputs]
            used[0] = max(scaling, _LEAST_BIAS) * drive[0]
            readout = np.zeros((data.outputs.shape[1], self.units + len(used)))
            return Reservoir(
                scaler=scaler, inputs=data.inputs, sources=sources, links=links, drive=used, leak=leak,
                readout=readout, washout=washout,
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
        errors = np.zeros((len(settings), len(ridges)))
        if errors.size > 1:
            for index, setting in enumerate(settings):
                errors[index] = _held_out_errors(untrained(*setting), scaled, ridges)
                on_step(loss=float(errors[index].min()) ** 2, stage="search (held out)")
        best, best_ridge = np.unravel_index(errors.argmin(), errors.shape)
        (model,) = _fit_readouts(untrained(*settings[best]), scaled, [ridges[best_ridge]], on_step)

        names = ("input_scaling", "leak", "feedback", "ridge")
        picked = zip(names, (*settings[best], ridges[best_ridge]), strict=True)
        chosen: dict[str, JsonValue] = {
            name: value for name, value in picked if getattr(self, name) == "auto"
        }
        return Fit(model, "solved", chosen, {"total_weights": model.total_weights})

    def _connect(self, rng: np.random.Generator) -> tuple[Ints, Floats]:
        """Random links, scaled by the rate at which their powers grow, which tends to the spectral radius."""
        sources = rng.integers(self.units, size=(self.units, self.links))
        links, probe, growth = rng.normal(size=sources.shape), rng.normal(size=self.units), []
        for _ in range(_POWER_STEPS):
            probe = np.einsum("ij,ij->i", links, probe[sources])
            growth.append(np.linalg.norm(probe))
            probe /= growth[-1]
        return sources, links * self.radius / np.exp(np.log(growth[_POWER_STEPS // 4 :]).mean())


def _fit_readouts(
    reservoir: Reservoir, scaled: Records, ridges: Sequence[float], on_step: OnStep
) -> Iterator[Reservoir]:
    """The reservoir with its readout for each ridge, from sums of products that grow block by block."""
    from scipy.linalg.blas import dsyrk
    from scipy.linalg.lapack import dposv

    width, outputs = reservoir.readout.shape[1], scaled.outputs
    used = scaled.ages >= min(reservoir.washout, int(scaled.ages.max()) // 2)
    products, targets = np.zeros((width, width), order="F"), np.zeros((width, reservoir.outputs))
    for rows, states in reservoir.states(scaled, np.arange(len(scaled)), np.empty(outputs.shape)):
        kept = states if used[rows].all() else states[used[rows]]
        if len(kept):
            products = dsyrk(1.0, kept.T, beta=1.0, c=products, lower=True, overwrite_c=True)
            targets += kept.T @ outputs[rows][used[rows]]
        if rows.start and rows.start % 2**13 == 0:
            on_step(rows=rows.start, stage="reservoir")
    for ridge in ridges:
        failed = True
        while failed:  # rounding can leave the sums short of positive definite
            system = products.copy(order="F")
            system[np.diag_indices(width)] += ridge * used.sum()
            _, readout, failed = dposv(system, targets, lower=True, overwrite_a=True)
            ridge *= 10
        yield reservoir.model_copy(update={"readout": readout.T.copy()})
    on_step(
        loss=abs(float(np.sum(outputs[used] ** 2) - np.sum(readout * targets))) / outputs[used].size,
        stage="readout",
    )


def _held_out_errors(reservoir: Reservoir, scaled: Records, ridges: Sequence[float]) -> list[float]:
    """For each ridge, the score on the last quarter of a readout that is fitted to the rest."""
    sample = scaled.take(np.arange(min(len(scaled), _MOST_SEARCH_ROWS)))
    rows = warm_rows(sample)
    held = rows[len(rows) * 3 // 4 :]
    begin = max(held[0] - 3 * reservoir.washout - 1, 0)
    tail, held = sample.take(np.arange(begin, len(sample))), held - begin
    runs = [tail.runs(held, horizon) for horizon in scored_horizons(sample)]
    origins = np.tile(np.arange(len(tail)), (len(runs), 1))
    origins[:, held] = [run.origins for run in runs]
    return [
        score([np.array([model.run(tail, each)[held] for each in origins]) - tail.outputs[held]])
        for model in _fit_readouts(reservoir, sample.take(np.arange(begin + held[0])), ridges, unobserved)
    ]
