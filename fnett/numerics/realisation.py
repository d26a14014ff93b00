"""A linear state-space system from its impulse response."""

from typing import NamedTuple

import numpy as np

from fnett.arrays import Floats, Ints

_DENSE_LAGS, _LAG_RATIO = 100, 1.06
"""The Hankel matrix takes every early lag and ever fewer later ones, so that slow poles show cheaply."""
_ROUNDING = 1e-9  # singular values under this share of the largest are no states
_MOST_STATES, _NEARLY_BEST = 64, 2.0
"""Where no order meets the tolerance, the response is not quite a linear system's, and many states would only
fit that. The least order is taken whose miss is within this factor of the best."""
_LEAST_DELAY = 5  # a shorter one may be the system's own relative degree


class LinearSystem(NamedTuple):
    """x(k+1) = A x(k) + B u(k),  y(k) = C x(k) + D u(k)"""

    a: Floats
    b: Floats
    c: Floats
    d: Floats

    @property
    def poles(self) -> np.ndarray:
        """The slowest first."""
        poles = np.linalg.eigvals(self.a)
        return poles[np.lexsort((-poles.imag, -np.abs(poles).round(12)))]

    def impulse(self, steps: int) -> Floats:
        """(steps, outputs, inputs)"""
        reached, power = self.b[None], self.a
        while len(reached) < steps:
            reached, power = np.concatenate([reached, power @ reached]), power @ power
        return np.concatenate([self.d[None], self.c @ reached])[:steps]

    def at(self, z: np.ndarray) -> np.ndarray:
        """The transfer function C (zI - A)^-1 B + D: (len(z), outputs, inputs)."""
        return np.asarray(
            self.c @ np.linalg.solve(z[:, None, None] * np.eye(len(self.a)) - self.a, self.b) + self.d
        )


def realise(response: Floats, tolerance: float) -> LinearSystem:
    """The system of fewest states whose impulse and step responses are within the share `tolerance`.

    `response` is (steps, outputs, inputs). By the eigensystem realisation algorithm (Juang and Pappa, 1985):
    with H[i, j] = h(1 + i + j) = U S V', A = S^-1/2 U' H[i, j + 1] V S^-1/2.
    Long delays become shift registers.
    """
    heard = np.abs(response).max(axis=1) > _ROUNDING * np.abs(response).max()
    delays = np.where(heard.argmax(axis=0) >= _LEAST_DELAY, heard.argmax(axis=0) - 1, 0)
    length = len(response) - delays.max()
    prompt = np.stack([response[delay : delay + length, :, i] for i, delay in enumerate(delays)], axis=2)
    return _delayed(_with_integrators(prompt, tolerance), delays)


def _with_integrators(response: Floats, tolerance: float) -> LinearSystem:
    """A response that ends in a constant gets poles at exactly 1, which no approximation would."""
    tail, size = response[-1], np.abs(response[-1]).max()
    slack = tolerance / 10 * size
    if (
        size <= tolerance * np.abs(response).max()
        or np.abs(response[len(response) // 2 :] - tail).max() > slack
    ):
        return _least_order(response, tolerance)
    rest = np.concatenate([response[:1], response[1:] - tail])
    rest[1:] *= np.abs(rest[1:]).max() > slack
    a, b, c, d = _least_order(rest, tolerance)
    left, values, right = np.linalg.svd(tail, full_matrices=False)
    count = int(np.sum(values > slack))
    a = np.pad(a, (0, count)) + np.diag(np.arange(len(a) + count) >= len(a))
    return LinearSystem(a, np.vstack([b, right[:count]]), np.hstack([c, (left * values)[:, :count]]), d)


def _least_order(response: Floats, tolerance: float) -> LinearSystem:
    steps, outputs, inputs = response.shape
    last = (steps - 3) // 2
    sparse = _DENSE_LAGS * _LAG_RATIO ** np.arange(np.log(steps) / np.log(_LAG_RATIO))
    lags = np.append(np.arange(_DENSE_LAGS), sparse.astype(np.int64))
    lags = lags[lags <= last]
    weights = np.sqrt(np.diff(lags, prepend=-1))

    def hankel(shift: int) -> Floats:
        blocks = response[shift + lags[:, None] + lags] * np.outer(weights, weights)[:, :, None, None]
        return np.asarray(blocks.transpose(0, 2, 1, 3).reshape(len(lags) * outputs, -1))

    left, values, right = np.linalg.svd(hankel(1), full_matrices=False)
    rank = int(np.sum(values > _ROUNDING * values[0]))
    left, root, right = left[:, :rank], np.sqrt(values[:rank]), right[:rank]
    a = left.T @ hankel(2) @ right.T / np.outer(root, root)
    b, c = root[:, None] * right[:, :inputs], left[:outputs] * root
    systems, misses = [], []
    for order in range(min(rank, _MOST_STATES) + 1):
        systems.append(LinearSystem(a[:order, :order], b[:order], c[:, :order], response[0]))
        with np.errstate(over="ignore", invalid="ignore"):
            misses.append(_miss(systems[-1].impulse(steps), response))
        if misses[-1] <= tolerance:
            return systems[-1]
    return systems[int(np.argmax(np.array(misses) <= _NEARLY_BEST * np.nanmin(misses)))]


def _miss(found: Floats, wanted: Floats) -> float:
    """The impulse response's error counts half, as it dwells on frequencies that records hardly hold."""
    tiny = np.finfo(float).tiny
    step = np.abs((found - wanted).cumsum(axis=0)).max() / (np.abs(wanted.cumsum(axis=0)).max() + tiny)
    return float(np.maximum(step, np.linalg.norm(found - wanted) / (2 * np.linalg.norm(wanted) + tiny)))


def _delayed(system: LinearSystem, delays: Ints) -> LinearSystem:
    for place in np.flatnonzero(delays):
        states, added = len(system.a), int(delays[place])
        a, b = np.pad(system.a, (0, added)), np.pad(system.b, ((0, added), (0, 0)))
        a[states:, states:], a[:, -1] = np.eye(added, k=-1), b[:, place]
        b[:, place] = np.arange(len(b)) == states
        system = LinearSystem(a, b, np.pad(system.c, ((0, 0), (0, added))), system.d)
    return system
