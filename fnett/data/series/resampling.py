"""Signals at other times than they were measured at, where their course between the rows is plain."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fnett.arrays import Bools, Floats, Ints
from fnett.errors import InputError

_MOST_DOUBT = 0.05
"""The largest RMS error of interpolation that is sound, as a share of the signal's standard deviation."""
_MOST_SWITCHES = 0.2
"""A signal that changes at no more than this share of the steps is taken to be held between them."""
_MOST_ROWS = 20_000_000


def same_rate(step: float, other: float, rows: int) -> bool:
    """Within the drift of a clock, and what jitter leaves unknown of the step of a few rows."""
    return abs(step / other - 1) <= 0.02 + min(0.5 / rows, 0.1)


@dataclass(frozen=True)
class Resampling:
    """From the rows' own times to even ones. The stretches are laid end to end on one axis, in new steps."""

    old: Floats
    new: Floats
    starts: Bools
    """Which of the new rows begin a stretch."""

    @classmethod
    def of(cls, seconds: Floats, starts: Bools, step: float, cover: bool) -> Self:
        """With `cover` the new rows reach to the last old one or past it. Without, they never pass it."""
        stretch, first = np.cumsum(starts) - 1, np.flatnonzero(starts)
        since = np.round((seconds - seconds[first][stretch]) / step, 6)
        spans = np.maximum.reduceat(since, first)
        if spans.sum() > _MOST_ROWS:
            raise InputError(f"resampling every {step:g} s would make more than {_MOST_ROWS:,} rows")
        counts = (np.ceil(spans) if cover else np.floor(spans)).astype(np.int64) + 1
        begins = np.cumsum(counts + 1) - counts - 1
        ages = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        return cls(since + begins[stretch], np.repeat(begins, counts) + ages.astype(float), ages == 0)

    @property
    def sources(self) -> Ints:
        """For each new row, the last old one up to it."""
        return np.searchsorted(self.old, self.new, side="right") - 1

    def apply(self, signal: Floats, is_input: bool) -> Floats:
        """A held input becomes its mean over each new step, which keeps the time at which it switched."""
        if is_input and self._is_held(signal):
            times = np.append(self.old, self.new[-1] + 2)
            area = np.append(0.0, np.cumsum((signal - signal[0]) * np.diff(times)))
            return np.asarray(
                signal[0] + np.interp(self.new + 1, times, area) - np.interp(self.new, times, area)
            )
        return _interpolated(self.old, signal, self.new)

    def back(self, signal: Floats) -> Floats:
        """A signal on the new rows, at the old ones."""
        return _interpolated(self.new, signal, self.old)

    def is_sound(self, signal: Floats, is_input: bool, spread: float) -> bool:
        """Whether the new rows keep what the old ones show, and each old row follows from its neighbours."""
        on_rows = np.isin(self.new, self.old).all()
        if self._is_held(signal) if is_input else on_rows:
            return True
        errors = [self.back(self.apply(signal, False)) - signal]
        if not on_rows:  # at half the rate, the error of interpolation is at least twice as large
            errors.append((_interpolated(self.old[::2], signal[::2], self.old[1:-1:2]) - signal[1:-1:2]) / 2)
        known = [error[~np.isnan(error)] for error in errors]
        return all(np.sum(error**2) <= len(error) * (_MOST_DOUBT * spread) ** 2 for error in known)

    def _is_held(self, signal: Floats) -> bool:
        return bool(np.count_nonzero(np.diff(signal)) <= _MOST_SWITCHES * min(len(self.old), len(self.new)))


def _interpolated(times: Floats, signal: Floats, wanted: Floats) -> Floats:
    """By cubics that do not overshoot. NaN wherever a neighbour is NaN."""
    from scipy.interpolate import PchipInterpolator

    known = ~np.isnan(signal) & (np.diff(times, prepend=-np.inf) > 0)
    unknown = np.interp(wanted, times, np.isnan(signal).astype(float)) > 0
    if known.sum() < 2:
        return np.where(unknown, np.nan, signal[known.argmax()])
    curve = PchipInterpolator(times[known], signal[known])
    return np.where(unknown, np.nan, curve(np.clip(wanted, *times[known][[0, -1]])))
