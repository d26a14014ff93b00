"""From a table's inputs to the coordinates in which rules are written."""

from typing import Self

import numpy as np
from numpy.typing import DTypeLike
from pydantic import model_validator

from fnett.arrays import Floats
from fnett.data.scaling import Scaler
from fnett.options import Stored

_BLOCK_ROWS = _SAMPLE_ROWS = 4096
_LEAST_GAIN = 0.2  # in nats a row: a log-normal column reaches it at a skewness of about 1.7
_FEWEST_VALUES = 8  # fewer show no tail
FARTHEST = 1e50  # in standard deviations: squares of it stay finite


class Warp(Stored):
    """Each input x becomes the term x, or asinh((x - origin) / knee) if its knee is positive, then is scaled.

    That curve is straight near the origin and logarithmic beyond the knee, so it draws in a long tail.
    """

    origins: Floats
    knees: Floats
    scaler: Scaler

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        if not self.origins.shape == self.knees.shape == self.scaler.offset.shape:
            raise ValueError("origins, knees and scaler should have one entry for each input")
        return self

    @classmethod
    def straight(cls, scaler: Scaler) -> Self:
        return cls(origins=np.zeros_like(scaler.offset), knees=np.zeros_like(scaler.offset), scaler=scaler)

    @classmethod
    def standard(cls, inputs: Floats) -> Self:
        return cls.straight(_standard(inputs))

    @classmethod
    def unskewed(cls, inputs: Floats) -> Self | None:
        """Bends the columns that this brings much nearer to a normal distribution, if there are any."""
        sample = inputs[:: 1 + len(inputs) // _SAMPLE_ROWS]
        origins, knees = np.array([_best_bend(column) for column in sample.T]).T.copy()
        if not knees.any():
            return None
        return cls(origins=origins, knees=knees, scaler=_standard(_bend(inputs, origins, knees)))

    def apply(self, inputs: Floats, dtype: DTypeLike = float) -> Floats:
        scaled = np.empty(inputs.shape, dtype)
        for start in range(0, len(inputs), _BLOCK_ROWS):
            terms = _bend(inputs[start : start + _BLOCK_ROWS], self.origins, self.knees)
            scaled[start : start + _BLOCK_ROWS] = self.scaler.apply(terms).clip(-FARTHEST, FARTHEST)
        return scaled

    def undo(self, scaled: Floats) -> Floats:
        values, bent = self.scaler.undo(scaled), self.knees > 0
        terms = np.clip(values[..., bent], -100, 100)
        values[..., bent] = self.origins[bent] + self.knees[bent] * np.sinh(terms)
        return values


def _standard(terms: Floats) -> Scaler:
    """To unit deviation, but with the two values of a flag always 2 apart: a rare one is no outlier."""
    scaler = Scaler.standard(terms)
    flags = ((terms == scaler.low) | (terms == scaler.high)).all(axis=0) & (
        scaler.high - scaler.low > scaler.scale
    )
    return scaler.model_copy(update={"scale": np.where(flags, (scaler.high - scaler.low) / 2, scaler.scale)})


def _bend(inputs: Floats, origins: Floats, knees: Floats) -> Floats:
    terms = inputs.copy()
    for column in np.flatnonzero(knees):
        terms[:, column] = np.arcsinh((inputs[:, column] - origins[column]) / knees[column])
    return terms


def _best_bend(column: Floats) -> tuple[float, float]:
    """The (origin, knee) of highest normal likelihood: for a right tail, a left tail or both."""
    distinct = np.unique(column)  # a value that repeats, such as zero, would pass for a sharp peak
    if len(distinct) < _FEWEST_VALUES:
        return 0.0, 0.0
    low, first, median, third, high = distinct[np.linspace(0, len(distinct) - 1, 5).astype(int)]
    bends = np.array([(low, first - low), (high, high - third), (median, third - first)])
    offsets = (distinct - bends[:, :1]) / bends[:, 1:]
    log_slopes = -np.log(bends[:, 1]) - np.log(np.hypot(1, offsets)).mean(axis=1)
    gains = log_slopes + np.log(distinct.std() / np.arcsinh(offsets).std(axis=1))
    origin, knee = bends[gains.argmax()] if gains.max() > _LEAST_GAIN else (0.0, 0.0)
    return origin, knee
