"""Which rows each unit wins."""

import numpy as np

from fnett.arrays import Floats, Ints

_BLOCK = 2**16  # scores at a time, few enough to stay in the processor's cache


def with_ones(rows: np.ndarray, dtype: type[np.floating] = np.float64) -> np.ndarray:
    """The rows and a last column of ones, which is how `rank_units` takes them."""
    extended = np.ones((len(rows), rows.shape[1] + 1), dtype)
    extended[:, :-1] = rows
    return extended


def rank_units(extended: np.ndarray, weights: Floats, places: int = 1) -> Ints:
    """(places, rows): each row's nearest unit, then its next nearest. A tie goes to the lowest number.

    The nearest unit has the largest x.w - |w|^2 / 2, which is one matrix product for a block of rows.
    """
    factors = np.vstack([weights.T, -np.square(weights).sum(axis=1) / 2]).astype(extended.dtype, order="C")
    ranked = np.empty((places, len(extended)), dtype=np.int64)
    step = max(_BLOCK // len(weights), 128)
    for start in range(0, len(extended), step):
        scores = extended[start : start + step] @ factors
        for place, best in enumerate(ranked[:, start : start + step], start=1):
            scores.argmax(axis=1, out=best)
            if place < places:
                scores[np.arange(len(best)), best] = -np.inf
    return ranked


def nearest_units(rows: Floats, weights: Floats) -> Ints:
    nearest: Ints = rank_units(with_ones(rows), weights)[0]
    return nearest


def sum_by_unit(rows: np.ndarray, winners: Ints, units: int) -> Floats:
    """(units, columns): the sum of the rows that each unit wins. It is quickest on column-major rows."""
    return np.column_stack([np.bincount(winners, column, units) for column in rows.T]).astype(float)
