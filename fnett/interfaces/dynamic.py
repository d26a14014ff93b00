"""What all dynamic models share: how they are run along a record, whole or step by step."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from fnett.arrays import Floats, Ints
from fnett.data.records import Records
from fnett.data.scaling import Scaler
from fnett.interfaces.model import Exhibit, Model, Names

CEILING = 1e50
"""A run that blows up stops growing here, in standard deviations, so that it stays a number."""


class Stepper(Protocol):
    """A model as an explicit state and a pure step, on scaled signals. Only the model reads its state."""

    def start(self, history: Floats) -> Any:
        """The state after (rows, inputs + outputs) of measurements, which may be no rows."""

    def advance(self, state: Any, signals: Floats) -> tuple[Any, Floats]:
        """The state after more rows, and their predicted (rows, outputs). Neither argument is changed.

        `signals` is like `history`, writable and in C order, with NaN for all outputs of a row that was not
        measured. A row is predicted before its own measurement is taken in.
        """


class Dynamic(Model):
    scaler: Scaler
    """Over the inputs, then the outputs."""
    inputs: int
    optimism: tuple[float, ...] = ()
    """For each output, the mean absolute free-run error on held-out rows over that on fitted rows, as the
    trainer's own folds found it. Error bands are widened by it."""

    @model_validator(mode="after")
    def _has_outputs(self) -> Self:
        if self.scaler.scale.ndim != 1 or not 0 <= self.inputs < len(self.scaler.scale):
            raise ValueError("the count of inputs does not fit the scaler")
        return self

    @property
    def outputs(self) -> int:
        return len(self.scaler.scale) - self.inputs

    @property
    @abstractmethod
    def memory(self) -> int:
        """How many rows of warm-up set the state."""

    @abstractmethod
    def run(self, scaled: Records, origins: Ints) -> Floats:
        """Scaled outputs for all rows, each from the outputs measured before its origin."""

    @abstractmethod
    def describe(self, names: Sequence[str]) -> tuple[list[str], pd.DataFrame]:
        """The model in a few lines, and its weights as a table."""

    def show(self, names: Names) -> Exhibit:
        lines, weights = self.describe([*names.inputs, *names.targets])
        return Exhibit([*lines, f"A warm-up of {self.memory} rows sets its state."], weights)

    @property
    def c_state(self) -> int:
        """How many doubles the state `s` has in C, where `c_core` defines two functions of scaled signals.

        `static void core_start(double *s, const double *history, int rows)` gets a zeroed state and up to
        `memory` rows of inputs then outputs. `static void core_step(double *s, const double *u, double *y)`
        gives the outputs of the row whose inputs are `u`.
        """
        return 0

    def for_warmup(self, warmup: int) -> Self:
        """The model that is run after a warm-up of this length."""
        return self

    def stepper(self) -> Stepper:
        """It must give what `run` does. This one repeats the whole run at each step, and so is slow."""
        return _Rerun(self)

    def disagreement(self, scaled: Records, origins: Ints) -> Floats:
        """How far an ensemble's members lie from each other in `run`: (rows, outputs), scaled."""
        return np.zeros(scaled.outputs.shape)

    def simulate(self, records: Records, warmup: int | Ints, horizon: int | None = None) -> Floats:
        """(rows, outputs) in original units, NaN in the first `warmup` rows of each stretch.

        With no `horizon` this is a free run, which reads no later output. With one, row k is predicted from
        the outputs measured up to row k - horizon, or to the end of the warm-up if that is later. A `warmup`
        that differs between stretches is given for each row.
        """
        if (records.inputs, records.outputs.shape[1]) != (self.inputs, self.outputs):
            raise ValueError(f"the model takes {self.inputs} inputs and {self.outputs} outputs")
        scaled, predicted = records.scaled(self.scaler), np.full(records.outputs.shape, np.nan)
        model, passes = self.passes(records, warmup, horizon)
        for origins, done in passes:
            predicted[done] = model.run(scaled, origins)[done]
        return self.unscaled(predicted)

    def passes(
        self, records: Records, warmup: int | Ints, horizon: int | None
    ) -> tuple[Self, Iterator[tuple[Ints, Ints]]]:
        """The model that `simulate` runs, and for each run its origins and the rows that it answers."""
        warmups = np.broadcast_to(warmup, len(records))
        rows = np.flatnonzero(records.ages >= warmups)
        if horizon is not None and horizon > (records.ages - warmups).max(initial=0):
            horizon = None
        wanted = np.maximum(records.first[rows] + warmups[rows], rows + 1 - (horizon or len(records)))

        def one_pass(phase: int) -> tuple[Ints, Ints]:
            origins = np.arange(len(records))
            origins[rows] = records.runs(rows, horizon, phase).origins
            return origins, rows[origins[rows] == wanted]

        return self.for_warmup(int(warmups[rows].min(initial=len(records)))), map(
            one_pass, range(horizon or 1)
        )

    def unscaled(self, outputs: Floats) -> Floats:
        return np.asarray(outputs * self.scaler.scale[self.inputs :] + self.scaler.offset[self.inputs :])


class _Rerun:
    """The state is all rows so far, with predictions for unmeasured outputs, and the free run's origin."""

    def __init__(self, model: Dynamic) -> None:
        self.model = model

    def start(self, history: Floats) -> tuple[Floats, int]:
        return history.copy(), len(history)

    def advance(self, state: tuple[Floats, int], signals: Floats) -> tuple[tuple[Floats, int], Floats]:
        (values, origin), inputs = state, self.model.inputs
        predicted = []
        for part in np.split(signals, np.flatnonzero(~np.isnan(signals[:-1, -1])) + 1):
            values = np.vstack([values, np.nan_to_num(part)])
            rows = Records.of(values[:, :inputs], values[:, inputs:])
            found = self.model.run(rows, np.minimum(np.arange(len(values)), origin))[-len(part) :]
            own = values[-len(part) :, inputs:]
            own[:] = np.where(np.isnan(part[:, inputs:]), found, own)
            predicted.append(found)
            origin = origin if np.isnan(part[-1, -1]) else len(values)
        return (values, origin), np.vstack(predicted)
