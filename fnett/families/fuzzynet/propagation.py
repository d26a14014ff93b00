"""A layered network on intervals: its forward pass and its exact derivatives.

A network's weights are one array (..., ends, count). Crisp weights are (1, count) and fuzzy ones are
(cuts, 2, count). Signals are (..., ends, units, points), as in `products`.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from fnett.arrays import Bools, Floats
from fnett.families.fuzzynet.products import Pairing, Product, multiply, pointwise, summed
from fnett.fuzzy import FuzzyArray

_BLOCK_NUMBERS = 300_000  # the arrays of a block stay in the processor's cache


@dataclass(frozen=True)
class Architecture:
    sizes: tuple[int, ...]
    """The counts of inputs, of each layer's sigmoid units, and of outputs."""
    sigmoid_output: bool = False

    @cached_property
    def shapes(self) -> list[tuple[int, int]]:
        """Each layer's (units, inputs + 1). The last column holds the biases."""
        return [(units, inputs + 1) for inputs, units in pairwise(self.sizes)]

    @cached_property
    def count(self) -> int:
        return sum(units * inputs for units, inputs in self.shapes)

    @property
    def is_bias(self) -> Bools:
        return np.concatenate([np.arange(units * n) % n == n - 1 for units, n in self.shapes])

    def layers(self, weights: Floats) -> list[Floats]:
        """Views (..., ends, units, inputs + 1) of the weights."""
        views, start = [], 0
        for units, inputs in self.shapes:
            views.append(weights[..., start : start + units * inputs].reshape(*weights.shape[:-1], units, -1))
            start += units * inputs
        return views

    def random_weights(self, rng: np.random.Generator) -> Floats:
        """Crisp weights: sigmoids that share out the unit cube (Nguyen and Widrow), and a flat output."""
        layers = []
        for inputs, units in pairwise(self.sizes):
            # Steep slopes of mixed signs only widen the intervals when there are several inputs.
            steepness = max(2.8 * units ** (1 / inputs) / inputs**2, 0.5)
            slopes = rng.normal(size=(units, inputs))
            slopes *= steepness / np.linalg.norm(slopes, axis=1, keepdims=True)
            turns = (rng.permuted(np.tile(np.arange(units), (inputs, 1)), axis=1).T + 0.5) / units
            layers.append(np.column_stack([slopes, -(slopes * turns).sum(axis=1)]))
        layers[-1] *= 0.1 / steepness
        layers[-1][:, -1] += 0 if self.sigmoid_output else 0.5
        return np.concatenate([layer.ravel() for layer in layers])[None]

    def blocks(self, rows: int, copies: int, least: int = 16) -> list[slice]:
        """Runs of rows to propagate together, when each row is `copies` points."""
        size = max(least, _BLOCK_NUMBERS // (copies * sum(self.sizes)))
        return [slice(start, start + size) for start in range(0, rows, size)]


def as_signal(numbers: FuzzyArray) -> Floats:
    """(rows, variables) fuzzy numbers as (cuts, 2, variables, rows)."""
    return np.stack([numbers.lower.T, numbers.upper.T], axis=1)


def as_numbers(signal: Floats) -> FuzzyArray:
    """The inverse of `as_signal`, which also repairs what is no fuzzy number."""
    return FuzzyArray.nearest(signal[:, 0].T, signal[:, -1].T)


def with_ones(signal: Floats) -> Floats:
    """The signal and the constant input that biases multiply."""
    result = np.empty((*signal.shape[:-2], signal.shape[-2] + 1, signal.shape[-1]), signal.dtype)
    result[..., :-1, :] = signal
    result[..., -1, :] = 1
    return result


def _sigmoid(values: Floats) -> Floats:
    """In place. Unlike the exponential, tanh cannot overflow."""
    values *= 0.5
    np.tanh(values, out=values)
    values *= 0.5
    values += 0.5
    return values


class Pass:
    """The network's `output` for a signal, with what its derivatives need."""

    def __init__(self, architecture: Architecture, weights: Floats, signal: Floats) -> None:
        layers = architecture.layers(weights)
        self.signals = [signal]
        """The inputs, then the output of each layer."""
        self._sigmoids = [True] * (len(layers) - 1) + [architecture.sigmoid_output]
        self._products: list[Product] = []
        for layer, sigmoid in zip(layers, self._sigmoids, strict=True):
            product = multiply(layer, with_ones(self.signals[-1]))
            self._products.append(product)
            self.signals.append(_sigmoid(product.result) if sigmoid else product.result)
        self.output = self.signals[-1]

    def _deltas(self, delta: Floats) -> list[Floats]:
        """The derivatives of the sum of delta * output by each layer's sums."""
        deltas: list[Floats] = []
        for depth in reversed(range(len(self._products))):
            if deltas:
                delta = self._products[depth + 1].pull(deltas[0])[..., :-1, :]
            if self._sigmoids[depth]:
                slope = 1 - self.signals[depth + 1]
                slope *= self.signals[depth + 1]
                delta = delta * slope
            deltas.insert(0, delta)
        return deltas

    def _by_weights(self, delta: Floats, pair: Pairing) -> Floats:
        parts = [step.backward(d, pair) for step, d in zip(self._products, self._deltas(delta), strict=True)]
        return np.concatenate([part.reshape(*part.shape[:-3], -1, part.shape[-1]) for part in parts], axis=-2)

    def gradient(self, delta: Floats) -> Floats:
        """The derivative of the sum of delta * output by the weights: (..., ends, count)."""
        return self._by_weights(delta, summed)[..., 0]

    def jacobian(self, delta: Floats) -> Floats:
        """The same for each point apart: (..., ends, count, points)."""
        return self._by_weights(np.broadcast_to(delta, (*delta.shape[:-1], self.output.shape[-1])), pointwise)

    def input_gradient(self, delta: Floats) -> Floats:
        return self._products[0].pull(self._deltas(delta)[0])[..., :-1, :]
