"""What an FH-CDMA receiver learns from, and how it decides."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from fnett.arrays import Floats, Ints
from fnett.datasets.generators.fh_cdma import FhCdma
from fnett.models.contract import Model
from fnett.models.som.cells import nearest_units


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
    """(units, q), where 1 is lit. All chips of a row have one weight, as they have one value in a pattern."""
    chips: int = Field(ge=1)
    messages: Ints
    """Each unit's message, in ascending order."""
    units: Ints
    """Each unit's place on the map that it was learned on."""
    kind: Literal["learned", "binarised", "fixed"]

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        if self.weights.ndim != 2 or not self.messages.shape == self.units.shape == (len(self.weights),):
            raise ValueError("the receiver's arrays do not agree")
        return self

    @property
    def parameters(self) -> int:
        return 0 if self.kind == "fixed" else self.weights.size * self.chips

    def decide(self, matrices: np.ndarray) -> Ints:
        """The messages of received matrices, (n, q l).

        The unit nearest to a matrix is the one nearest to its rows' means, which takes 1 / l of the work.
        """
        lit = matrices.reshape(-1, self.chips).astype(np.float32) @ np.ones(self.chips, np.float32)
        counts = lit.reshape(-1, self.weights.shape[1]).astype(float)
        decided: Ints = self.messages[nearest_units(counts, self.chips * self.weights)]
        return decided
