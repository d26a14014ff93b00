"""Inputs and outputs over time, and the ways of running a model along them."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from fnett.arrays import Bools, Floats, Ints
from fnett.data.scaling import Scaler
from fnett.data.splits import groups_of
from fnett.errors import InputError

_LONGEST_DEFAULT_WARMUP = 50
_FEWEST_ROWS = 10


class Runs(NamedTuple):
    """Rows to predict. Each is predicted from the outputs measured before its origin, and from all inputs."""

    rows: Ints
    origins: Ints


@dataclass(frozen=True)
class Records:
    """Evenly sampled signals, in stretches that no lag or state passes between."""

    values: Floats
    """(rows, signals): the inputs, then the outputs."""
    first: Ints
    """For each row, the first row of its stretch."""
    inputs: int
    names: tuple[str, ...]
    groups: Ints | None = None
    """Rows with the same number stay on one side of any split."""

    @classmethod
    def of(
        cls, inputs: Floats, outputs: Floats, starts: Bools | None = None, names: tuple[str, ...] = ()
    ) -> Self:
        """From (rows, inputs) and (rows, outputs). `starts` marks the rows that begin a new stretch."""
        starts = np.zeros(len(outputs), dtype=bool) if starts is None else starts
        names = names or (
            *(f"u{index}" for index in range(inputs.shape[1])),
            *(f"y{index}" for index in range(outputs.shape[1])),
        )
        return cls(np.hstack([inputs, outputs], dtype=float), latest_marked(starts), inputs.shape[1], names)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def outputs(self) -> Floats:
        return self.values[:, self.inputs :]

    @property
    def ages(self) -> Ints:
        """For each row, how many rows of its stretch come before it."""
        return np.arange(len(self)) - self.first

    @property
    def typical_length(self) -> int:
        """The length of the stretch that a typical row lies in."""
        return int(np.median(np.bincount(self.first)[self.first]))

    @property
    def default_warmup(self) -> int:
        """It depends on the rows alone, so that all trainers are scored on the same ones."""
        return min(_LONGEST_DEFAULT_WARMUP, max(self.typical_length // 5, 1))

    def take(self, rows: Ints) -> Self:
        return replace(
            self,
            values=self.values[rows],
            first=latest_marked(breaks(self.first, rows)),
            groups=groups_of(self.groups, rows),
        )

    def scaled(self, scaler: Scaler) -> Self:
        """A copy in the form that the kernels take: writable and in C order."""
        return replace(self, values=np.array(scaler.apply(self.values), order="C"), first=self.first.copy())

    def runs(self, rows: Ints, horizon: int | None = None, phase: int = 0) -> Runs:
        """Free runs over consecutive rows, begun again after `phase` steps and then every `horizon` steps."""
        origins = rows[latest_marked(breaks(self.first, rows))]
        if horizon is not None:
            origins = np.maximum(origins, rows - (rows - origins - phase) % horizon)
        return Runs(rows, origins)

    def rows_with_past(self, memory: int, among: Bools | None = None) -> Ints:
        """The rows with `memory` rows before them in their stretch, or if there are none, with any."""
        ages = self.ages if among is None else self.ages * among
        return np.flatnonzero(ages >= (memory if ages.max() >= memory else 1))

    def check_length(self, memory: int) -> None:
        """Refuse records that leave too little to learn from, for a model that looks `memory` rows back."""
        if (usable := int((self.ages >= memory).sum())) < _FEWEST_ROWS:
            raise InputError(
                f"too few rows to identify a system: {usable} of the {len(self)} training rows have "
                f"{memory} earlier in their recording, and at least {_FEWEST_ROWS} are needed"
            )


def breaks(first: Ints, rows: Ints) -> Bools:
    """Which of these ascending rows begin a stretch, once the others are taken away."""
    return np.asarray((np.diff(rows, prepend=-2) != 1) | (first[rows] == rows))


def latest_marked(marks: Bools) -> Ints:
    """For each index, the latest marked index up to it, or 0."""
    return np.maximum.accumulate(np.where(marks, np.arange(len(marks)), 0))
