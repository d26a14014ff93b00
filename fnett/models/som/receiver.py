"""What an FH-CDMA receiver learns from, and how it decides."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import model_validator

from fnett.arrays import Floats, Ints
from fnett.datasets.generators.fh_cdma import FhCdma
from fnett.models.contract import Model


@dataclass(frozen=True)
class Signals:
    channel: FhCdma
    patterns: Floats
    """(rows, q l): clean matrices, row by row."""
    messages: Ints
    simulated: bool = False
    """Whether a receiver is scored on the channel's simulation instead of the patterns."""

    def __len__(self) -> int:
        return self.channel.messages if self.simulated else len(self.messages)

    def take(self, rows: Ints) -> Self:
        return replace(self, patterns=self.patterns[rows], messages=self.messages[rows])


class Receiver(Model):
    """Decides on the message of the unit nearest to the received matrix. A tie goes to the lowest message."""

    weights: Floats
    """(units, q l), in the units of the matrix: 1 is lit."""
    messages: Ints
    """Each unit's message, in ascending order."""
    units: Ints
    """Each unit's place on the map that it was learned on."""
    binary: bool
    learned: bool

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        if self.weights.ndim != 2 or not self.messages.shape == self.units.shape == (len(self.weights),):
            raise ValueError("the receiver's arrays do not agree")
        return self

    @property
    def parameters(self) -> int:
        return self.weights.size if self.learned else 0

    @cached_property
    def _scoring(self) -> tuple[np.ndarray, np.ndarray]:
        """The nearest unit has the largest x.w - |w|^2 / 2. Single precision counts entries exactly."""
        weights = self.weights.astype(np.float32)
        weights[np.abs(weights) < 1e-20] = 0  # they decide nothing, and slow the product down
        return weights.T, np.square(weights).sum(axis=1) / 2

    def decide(self, matrices: np.ndarray) -> Ints:
        """The messages of received matrices, (n, q l)."""
        weights, offsets = self._scoring
        scores = matrices.astype(np.float32) @ weights
        scores -= offsets
        decided: Ints = self.messages[scores.argmax(axis=1)]
        return decided
