"""How good a division of rows into clusters is: against known labels, or by the rows' distances alone."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fnett.arrays import Floats, Ints


def adjusted_rand_index(first: ArrayLike, second: ArrayLike) -> float:
    """Hubert and Arabie's agreement on which pairs of rows belong together: 1 is full, and 0 is chance's."""
    a, b = (pd.factorize(np.asarray(labels))[0] for labels in (first, second))
    counts = np.unique(a * (b.max() + 1) + b, return_counts=True)[1], np.bincount(a), np.bincount(b)
    both, in_a, in_b = (int(sizes @ (sizes - 1)) for sizes in counts)
    pairs = len(a) * (len(a) - 1)
    room = (in_a + in_b) * pairs - 2 * in_a * in_b
    return 2 * (both * pairs - in_a * in_b) / room if room else 1.0


def distances_between(rows: Floats) -> Floats:
    norms = np.vecdot(rows, rows)
    distances: Floats = np.sqrt(np.maximum(norms[:, None] + norms - 2 * rows @ rows.T, 0))
    np.fill_diagonal(distances, 0)
    return distances


def longest_steps(distances: Floats) -> Floats:
    """For each two rows, the longest step that a walk from row to row between them cannot avoid.

    The best walks follow the minimum spanning tree, which Prim's algorithm grows one row at a time.
    """
    n = len(distances)
    steps, reach, parents = np.zeros((n, n)), distances[0].copy(), np.zeros(n, np.int64)
    outside = np.arange(n) > 0
    for _ in range(n - 1):
        row = np.where(outside, reach, np.inf).argmin()
        steps[row] = steps[:, row] = np.where(outside, 0, np.maximum(steps[parents[row]], reach[row]))
        outside[row] = False
        parents[distances[row] < reach] = row
        np.minimum(reach, distances[row], out=reach)
    return steps


def silhouette(distances: Floats, clusters: Ints) -> float:
    """Rousseeuw's mean of (b - a) / max(a, b), or 0 for a single cluster and for a row that is alone in one.

    A row's mean distance to its own cluster is a, and that to the nearest other cluster is b.
    """
    own = pd.factorize(clusters)[0]
    if not own.any():
        return 0.0
    sizes, rows = np.bincount(own), np.arange(len(own))
    sums = distances @ np.eye(len(sizes))[own]
    within, means = sums[rows, own] / np.maximum(sizes[own] - 1, 1), sums / sizes
    means[rows, own] = np.inf
    between = means.min(axis=1)
    return float(
        np.mean((sizes[own] > 1) * (between - within) / np.maximum(np.maximum(within, between), 1e-300))
    )
