"""Regularised least squares from its normal equations."""

import numpy as np

from fnett.arrays import Floats


def solve_ridge(gram: Floats, moments: Floats, penalty: float | Floats = 0.0) -> Floats:
    """w = (X'X + diag(penalty))^-1 X'y, from `gram` (..., n, n) and `moments` (..., n, targets).

    A singular system gets the shortest solution.
    """
    system = gram.copy()
    diagonal = np.arange(gram.shape[-1])
    system[..., diagonal, diagonal] += penalty
    try:
        return np.asarray(np.linalg.solve(system, moments))
    except np.linalg.LinAlgError:
        return np.asarray(np.linalg.pinv(system, hermitian=True) @ moments)


def solve_positive(system: Floats, right: Floats) -> Floats | None:
    """By Cholesky's method, in the system's own memory. None where it is not positive definite."""
    from scipy.linalg.lapack import dposv

    _, solution, failed = dposv(system, right, lower=True, overwrite_a=True)
    return None if failed else solution
