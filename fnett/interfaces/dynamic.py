"""What all dynamic models share: how they are run along a record."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from fnett.arrays import Floats, Ints
from fnett.data.records import Records
from fnett.data.scaling import Scaler
from fnett.interfaces.model import Exhibit, Model, Names

CEILING = 1e50
"""A run that blows up stops growing here, in standard deviations, so that it stays a number."""


class Dynamic(Model):
    scaler: Scaler
    """Over the inputs, then the outputs."""
    inputs: int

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

    def for_warmup(self, warmup: int) -> Self:
        """The model that is run after a warm-up of this length."""
        return self

    def simulate(self, records: Records, warmup: int, horizon: int | None = None) -> Floats:
        """(rows, outputs) in original units, NaN in the first `warmup` rows of each stretch.

        With no `horizon` this is a free run, which reads no later output. With one, row k is predicted from
        the outputs measured up to row k - horizon, or to the end of the warm-up if that is later.
        """
        if (records.inputs, records.outputs.shape[1]) != (self.inputs, self.outputs):
            raise ValueError(f"the model takes {self.inputs} inputs and {self.outputs} outputs")
        scaled, ages = records.scaled(self.scaler), records.ages
        rows = np.flatnonzero(ages >= warmup)
        if horizon is not None and horizon > ages.max(initial=0) - warmup:
            horizon = None
        wanted = np.maximum(records.first[rows] + warmup, rows + 1 - (horizon or len(records)))
        predicted = np.full(records.outputs.shape, np.nan)
        origins = np.arange(len(records))
        for phase in range(horizon or 1):
            origins[rows] = records.runs(rows, horizon, phase).origins
            done = rows[origins[rows] == wanted]
            predicted[done] = self.for_warmup(warmup).run(scaled, origins)[done]
        return np.asarray(predicted * self.scaler.scale[self.inputs :] + self.scaler.offset[self.inputs :])
