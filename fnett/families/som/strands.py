"""Thin groups that run side by side, as a spiral's arms do, with too few rows for Gaussians to follow."""

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.families.som import tuning
from fnett.numerics.kmeans import relative_distances


def _connected(count: int, first: Ints, second: Ints) -> Ints:
    """For each of `count` nodes, the lowest node that the edges connect it to."""
    roots = np.arange(count)
    while (roots[first] != roots[second]).any():
        np.minimum.at(roots, roots[first], roots[second])
        np.minimum.at(roots, roots[second], roots[first])
        while (roots[roots] != roots).any():
            roots = roots[roots]
    return roots


def strands(rows: Floats) -> Ints:
    """Each row's strand: the rows that chains of close neighbours reach from it.

    Chance breaks a thin group too, but then only the few rows at the break face the other part, and the parts
    are joined again. Unless every strand is long and faces another along its length, all rows get strand 0.
    """
    n, single = len(rows), np.zeros(len(rows), np.int64)
    if not 4 * tuning.FACING <= n <= tuning.STRAND_ROWS:
        return single
    distances = relative_distances(rows, rows)
    nearest = np.argpartition(distances, tuning.FACING, axis=1)[:, : tuning.FACING + 1]
    nearest = np.take_along_axis(nearest, np.take_along_axis(distances, nearest, 1).argsort(axis=1), 1)
    close = nearest[:, : tuning.CLOSE + 1]
    parts = np.unique(_connected(n, np.indices(close.shape)[0].ravel(), close.ravel()), return_inverse=True)[
        1
    ]
    sees = np.zeros((n, parts.max() + 1))
    sees[np.arange(n)[:, None], parts[nearest]] = 1
    facing = np.eye(sees.shape[1])[parts].T @ sees
    narrow = np.minimum(facing, facing.T) <= tuning.FACING
    broken = np.nonzero(narrow & (np.maximum(facing, facing.T) > 0))
    found = np.unique(_connected(len(facing), *broken), return_inverse=True)[1][parts]
    is_faced = np.bincount(found, (found[nearest] != found[:, None]).any(axis=1)) > 2 * tuning.FACING
    return found if is_faced.all() else single
