"""k-means: its seeds, and Lloyd's step."""

import numpy as np

from fnett.arrays import Floats, Ints

_LLOYD_STEPS = 6
_SEED_CANDIDATES = 3


def k_means(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Greedy k-means++ seeds, then a few of Lloyd's steps: training moves the centres anyway."""
    norms = np.vecdot(points, points)
    seeds = [rng.integers(len(points))]
    nearest = np.maximum(relative_distances(points, points[seeds])[:, 0] + norms, 0)
    for _ in range(count - 1):
        cumulative = nearest.cumsum()
        candidates = cumulative[:-1].searchsorted(rng.random(_SEED_CANDIDATES) * cumulative[-1])
        after = np.clip(relative_distances(points, points[candidates]).T + norms, 0, nearest)
        best = after.sum(axis=1).argmin()
        seeds.append(candidates[best])
        nearest = after[best]
    centres = points[seeds]
    for _ in range(_LLOYD_STEPS):
        centres = lloyd_step(points, relative_distances(points, centres).argmin(axis=1), centres)
    return centres


def relative_distances(points: Floats, centres: Floats) -> Floats:
    """(points, centres): squared distances, less each point's squared norm."""
    return np.asarray(np.vecdot(centres, centres) - 2 * points @ centres.T)


def lloyd_step(points: Floats, nearest: Ints, centres: Floats) -> Floats:
    """Each centre moved to the mean of the points that it is `nearest` to. One that has none stays."""
    sizes = np.bincount(nearest, minlength=len(centres))[:, None]
    sums = np.column_stack([np.bincount(nearest, column, len(centres)) for column in points.T])
    return np.where(sizes > 0, sums / np.maximum(sizes, 1), centres).astype(centres.dtype)
