"""Principal components."""

import numpy as np

from fnett.arrays import Floats


def principal_axes(rows: Floats) -> tuple[Floats, Floats]:
    """The rows' deviation along each axis, widest first, and the axes as (axes, columns)."""
    centred = (rows - rows.mean(axis=0)) / np.sqrt(len(rows))
    if len(rows) < rows.shape[1]:
        return np.linalg.svd(centred, full_matrices=False)[1:]
    variances, axes = np.linalg.eigh(centred.T @ centred)
    return np.sqrt(np.maximum(variances[::-1], 0)), axes.T[::-1]
