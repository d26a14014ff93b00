"""Which rows each unit wins."""

import numpy as np

from fnett.arrays import Bools, Floats, Ints

_BLOCK = 2**17  # scores at a time, few enough to stay in the processor's cache
_PATCH_ROWS = 400
_MOST_PATCHES = 256


def _with_ones(rows: Floats, dtype: type[np.floating] = np.float64) -> np.ndarray:
    extended = np.ones((len(rows), rows.shape[1] + 1), dtype)
    extended[:, :-1] = rows
    return extended


def _factors(weights: Floats) -> Floats:
    """The nearest unit has the largest x.w - |w|^2 / 2, which is the product of (x, 1) and these."""
    return np.vstack([weights.T, -np.square(weights).sum(axis=1) / 2])


def _rank(extended: np.ndarray, factors: Floats, places: int) -> Ints:
    factors = factors.astype(extended.dtype, order="C")
    ranked = np.empty((places, len(extended)), dtype=np.int64)
    step = max(_BLOCK // factors.shape[1], 128)
    for start in range(0, len(extended), step):
        scores = extended[start : start + step] @ factors
        for place in range(places):
            best = scores.argmax(axis=1, out=ranked[place, start : start + step])
            if place + 1 < places:
                scores[np.arange(len(best)), best] = -np.inf
    return ranked


def rank_units(rows: Floats, weights: Floats, places: int, known: Bools | None = None) -> Ints:
    """(places, rows): each row's nearest unit, then its next nearest. A tie goes to the lowest number.

    With `known`, (rows, inputs), only a row's known cells count.
    """
    if known is None:
        return _rank(_with_ones(rows), _factors(weights), places)
    return _rank(np.hstack([rows * known, known]), np.vstack([weights.T, -np.square(weights.T) / 2]), places)


def nearest_units(rows: Floats, weights: Floats) -> Ints:
    nearest: Ints = rank_units(rows, weights, 1)[0]
    return nearest


def group(labels: Ints) -> tuple[Ints, Ints, Ints]:
    """The order that sorts labels (under 2^16), and the start and size of each run of equal ones in it."""
    sizes = np.bincount(labels)
    sizes = sizes[sizes > 0]
    return np.argsort(labels.astype(np.uint16), kind="stable"), np.cumsum(sizes) - sizes, sizes


def sum_by(values: Floats, labels: Ints) -> Floats:
    """The sum of the rows of each label that occurs, in the labels' order."""
    order, starts, _ = group(labels)
    return np.add.reduceat(values.take(order, axis=0), starts)


def means_by(values: Floats, labels: Ints) -> Floats:
    """The mean of the rows of each label from 0 up. All of them occur."""
    return sum_by(values, labels) / np.bincount(labels)[:, None]


class Patches:
    """Rows sorted into compact patches, for searching again and again among moving units.

    A patch lies in a ball. A unit wins none of its rows if the whole ball is nearer to the unit that is
    nearest to the ball's centre. So the search skips most units, and still finds every winner.
    """

    def __init__(self, rows: Floats, rng: np.random.Generator) -> None:
        self.rows = rows
        seeds = rows[rng.choice(len(rows), min(len(rows) // _PATCH_ROWS + 1, _MOST_PATCHES))]
        self._order, starts, sizes = group(_rank(_with_ones(rows, np.float32), _factors(seeds), 1)[0])
        self._spans = [slice(start, start + size) for start, size in zip(starts, sizes, strict=True)]
        self._double = _with_ones(rows).take(self._order, axis=0)
        self._single = self._double.astype(np.float32)
        self._centres = np.add.reduceat(self._double, starts) / sizes[:, None]
        gaps = (self._double[span] - centre for span, centre in zip(self._spans, self._centres, strict=True))
        self._square_radii = np.array([np.einsum("ij,ij->i", gap, gap).max() for gap in gaps])

    def _search(self, extended: np.ndarray, weights: Floats) -> Ints:
        factors = _factors(weights)
        scores = self._centres @ factors
        leaders = scores.argmax(axis=1)
        behind = scores.max(axis=1, keepdims=True) - scores
        apart = -2 * (_with_ones(weights[leaders]) @ factors + factors[-1, leaders, None])
        # The plane halfway between a unit and the leader lies behind / sqrt(apart) from the ball's centre.
        contending = np.square(behind) <= self._square_radii[:, None] * np.maximum(apart, 0)
        winners = np.empty(len(extended), dtype=np.int64)
        for span, units in zip(self._spans, map(np.flatnonzero, contending), strict=True):
            winners[span] = units[_rank(extended[span], factors.take(units, axis=1), 1)[0]]
        return winners

    def winners(self, weights: Floats) -> Ints:
        """Each row's nearest unit."""
        winners = np.empty_like(self._order)
        winners[self._order] = self._search(self._double, weights)
        return winners

    def sums(self, weights: Floats) -> Floats:
        """(units, inputs + 1): the sum and the number of each unit's rows, found in single precision."""
        winners = self._search(self._single, weights)
        order, starts, _ = group(winners)
        sums = np.zeros((len(weights), self._single.shape[1]))
        sums[winners[order[starts]]] = np.add.reduceat(self._single.take(order, axis=0), starts)
        return sums
