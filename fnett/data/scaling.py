"""Column scaling that is fitted on training rows and saved with the model."""

from typing import Self

import numpy as np

from fnett.arrays import Floats
from fnett.errors import log
from fnett.options import Stored


class Scaler(Stored):
    """scaled = (x - offset) / scale, with columns on the last axis. A constant column scales to zero."""

    offset: Floats
    scale: Floats
    low: Floats
    high: Floats

    @classmethod
    def standard(cls, rows: Floats) -> Self:
        """To mean 0 and standard deviation 1."""
        return cls._fitted(rows, rows.mean(axis=0), rows.std(axis=0))

    @classmethod
    def unit_range(cls, rows: Floats) -> Self:
        """To the range 0 to 1."""
        return cls._fitted(rows, rows.min(axis=0), np.ptp(rows, axis=0))

    @classmethod
    def _fitted(cls, rows: Floats, offset: Floats, scale: Floats) -> Self:
        low, high = rows.min(axis=0), rows.max(axis=0)
        # The deviation of a constant column is rounding noise, not zero, so the range decides.
        varies = high - low > 4 * np.spacing(np.abs(high))
        return cls(
            offset=np.where(varies, offset, low), scale=np.where(varies, scale, 1.0), low=low, high=high
        )

    def apply(self, values: Floats) -> Floats:
        if (constant := self.low == self.high).any():  # training says nothing of its other values
            values = np.where(constant, self.low, values)
        return (values - self.offset) / self.scale

    def undo(self, scaled: Floats) -> Floats:
        return scaled * self.scale + self.offset

    def note_outside(self, values: Floats, span: str = "the range seen in training") -> None:
        """Tell the user how many rows (the first axis) reach beyond what training saw."""
        slack = 1e-9 * self.scale
        beyond = (values < self.low - slack) | (values > self.high + slack)
        if count := int(beyond.any(axis=tuple(range(1, beyond.ndim))).sum()):
            log.warning("%d of %d rows have an input outside %s.", count, len(values), span)
