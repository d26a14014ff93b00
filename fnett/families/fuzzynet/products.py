"""The product of a matrix of intervals and columns of intervals, as a few matrix products.

Weights are (..., ends, out, in) and signals are (..., ends, in, points). `ends` is 2, lower then upper, or 1
for crisp values. The leading axes broadcast: they hold cuts, or a population of networks.

The product has a kink where a weight is zero. There the zero's sign bit says which side is differentiated.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from fnett.arrays import Floats

Pairing: TypeAlias = Callable[[Floats, Floats], Floats]
"""Multiplies deltas (..., out, points) by inputs (..., in, points), giving (..., out, in, points or 1)."""


def summed(delta: Floats, inputs: Floats) -> Floats:
    return (delta @ inputs.mT)[..., None]


def pointwise(delta: Floats, inputs: Floats) -> Floats:
    return delta[..., :, None, :] * inputs[..., None, :, :]


def _pulled(weights: Floats, delta: Floats) -> Floats:
    """W' delta. For one unit that is an outer product, which `@` is slow at."""
    return weights.mT * delta if weights.shape[-2] == 1 else weights.mT @ delta


def _swapped(ends: Floats) -> Floats:
    return ends[..., ::-1, :, :]


def _sum_and_difference(ends: Floats) -> Floats:
    """[L, R] to [R + L, R - L]."""
    result = np.empty(ends.shape, ends.dtype)
    np.add(ends[..., 1, :, :], ends[..., 0, :, :], out=result[..., 0, :, :])
    np.subtract(ends[..., 1, :, :], ends[..., 0, :, :], out=result[..., 1, :, :])
    return result


def _around(middle: Floats) -> Floats:
    """[c, r] to [c - r, c + r]: the transpose of `_sum_and_difference`."""
    result = np.empty(middle.shape, middle.dtype)
    np.subtract(middle[..., 0, :, :], middle[..., 1, :, :], out=result[..., 0, :, :])
    np.add(middle[..., 0, :, :], middle[..., 1, :, :], out=result[..., 1, :, :])
    return result


class PlainProduct:
    """Crisp weights times crisp signals."""

    def __init__(self, weights: Floats, signal: Floats) -> None:
        self._weights, self._signal = weights, signal
        self.result: Floats = weights @ signal

    def backward(self, delta: Floats, pair: Pairing) -> Floats:
        """The derivative by the weights of the sum of delta * result."""
        return pair(delta, self._signal)

    def pull(self, delta: Floats) -> Floats:
        """Its derivative by the signal."""
        return _pulled(self._weights, delta)


class CrispProduct:
    """Crisp weights times intervals: centre' = W centre and radius' = |W| radius."""

    def __init__(self, weights: Floats, signal: Floats) -> None:
        self._weights = np.concatenate([weights, np.abs(weights)], axis=-3)
        self._signal = _sum_and_difference(signal)
        self._signal *= 0.5
        self.result = _around(self._weights @ self._signal)

    def backward(self, delta: Floats, pair: Pairing) -> Floats:
        both = pair(_sum_and_difference(delta), self._signal)
        by_centre, by_radius = both[..., :1, :, :, :], both[..., 1:, :, :, :]
        by_radius *= np.copysign(1.0, self._weights[..., :1, :, :, None])
        by_centre += by_radius
        return by_centre

    def pull(self, delta: Floats) -> Floats:
        return _around(_pulled(self._weights / 2, _sum_and_difference(delta)))


class _OneSignProduct:
    """[c, d] [a, b] = [c+ a - c- b, d+ b - d- a] for a >= 0. For b <= 0 the same holds of [d, c]."""

    def __init__(self, weights: Floats, signal: Floats) -> None:
        self._weights, self._signal = weights, signal
        self._is_crisp = signal.shape[-3] == 1
        if self._is_crisp:
            self.result = weights @ signal
        else:
            self.result = np.maximum(weights, 0) @ signal
            self.result += np.minimum(weights, 0) @ _swapped(signal)

    def backward(self, delta: Floats, pair: Pairing) -> Floats:
        result = pair(delta, self._signal)
        if not self._is_crisp:
            np.copyto(result, pair(delta, _swapped(self._signal)), where=np.signbit(self._weights)[..., None])
        return result

    def pull(self, delta: Floats) -> Floats:
        if self._is_crisp:
            return np.asarray(_pulled(self._weights, delta).sum(axis=-3, keepdims=True))
        return _pulled(np.maximum(self._weights, 0), delta) + _swapped(
            _pulled(np.minimum(self._weights, 0), delta)
        )


class _Overlap:
    """[min(b+ c-, a- d+), -min(b+ d+, a- c-)]: what is counted twice where both factors straddle zero."""

    _OUTWARD = np.array([-1.0, 1.0])[:, None, None]

    def __init__(self, weights: Floats, signal: Floats) -> None:
        self._reach = np.maximum(self._OUTWARD * weights, 0)
        self._above = np.maximum(signal[..., 1:, None, :, :], 0)
        self._below = np.maximum(-signal[..., :1, None, :, :], 0)
        first, second = self._reach[..., None] * self._above, _swapped(self._reach)[..., None] * self._below
        self._first_is_less = first < second
        self.result: Floats = -self._OUTWARD * np.minimum(first, second, out=first).sum(axis=-2)

    def backward(self, delta: Floats, pair: Pairing) -> Floats:
        def through(factor: Floats) -> Floats:
            return pair((-self._OUTWARD * delta)[..., None, :], factor)[..., 0, :, :]

        by_reach = through(self._first_is_less * self._above)
        by_reach += through(~self._first_is_less * self._below)[..., ::-1, :, :, :]
        by_reach *= (self._OUTWARD * (self._reach > 0))[..., None]
        return by_reach


class FuzzyProduct:
    """Intervals times intervals, as the products with the signal's positive part and with its negative part.

    Scaled inputs and sigmoids are not negative, so the first of them is usually all that there is.
    """

    def __init__(self, weights: Floats, signal: Floats) -> None:
        self._signal = signal
        self._negative: _OneSignProduct | None = None
        self._overlap: _Overlap | None = None
        if signal.min(initial=0) >= 0:
            self._positive = _OneSignProduct(weights, signal)
            self.result = self._positive.result
            return
        self._positive = _OneSignProduct(weights, np.maximum(signal, 0))
        self._negative = _OneSignProduct(_swapped(weights), np.minimum(signal, 0))
        self.result = self._positive.result + self._negative.result
        self._shared = np.flatnonzero(_straddles(weights, axis=-1) & _straddles(signal, axis=-2))
        if self._shared.size:
            self._overlap = _Overlap(weights[..., self._shared], signal[..., self._shared, :])
            self.result += self._overlap.result

    def backward(self, delta: Floats, pair: Pairing) -> Floats:
        result = self._positive.backward(delta, pair)
        if self._negative is not None:
            result += self._negative.backward(delta, pair)[..., ::-1, :, :, :]
        if self._overlap is not None:
            result[..., self._shared, :] += self._overlap.backward(delta, pair)
        return result

    def pull(self, delta: Floats) -> Floats:
        """For a signal that does not straddle zero, which hidden units and crisp points never do."""
        if self._negative is None:
            return self._positive.pull(delta)
        return np.where(self._signal >= 0, self._positive.pull(delta), self._negative.pull(delta))


def _straddles(ends: Floats, axis: int) -> np.ndarray:
    """For each index along `axis`, whether zero is inside any of its intervals."""
    inside = (ends[..., 0, :, :] < 0) & (ends[..., -1, :, :] > 0)
    return np.asarray(np.moveaxis(inside, axis, 0).reshape(inside.shape[axis], -1).any(axis=1))


Product: TypeAlias = PlainProduct | CrispProduct | FuzzyProduct


def multiply(weights: Floats, signal: Floats) -> Product:
    if weights.shape[-3] == 2:
        return FuzzyProduct(weights, signal)
    return CrispProduct(weights, signal) if signal.shape[-3] == 2 else PlainProduct(weights, signal)
