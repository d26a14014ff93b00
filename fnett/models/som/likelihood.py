"""How likely a division of the rows into clusters is, with each cluster taken for a Gaussian."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fnett.arrays import Floats, Ints

PRIOR_ROWS = 2  # a cluster's own spread is shrunk towards all clusters' spread as if by this many rows
_DIRECTIONS = 32


@dataclass(frozen=True)
class Judge:
    """Scores divisions of one set of standardised rows, whatever scaling they were found in."""

    rows: Floats
    """(n, p): on their widest directions if there are many columns, or some that others determine."""
    rounding: Floats
    """(p, p): the covariance of the table's rounding. Without it, equal values would look like clusters."""
    rotated: bool

    @classmethod
    def of(cls, rows: Floats) -> Self:
        centred = rows - rows.mean(axis=0)
        lengths, directions = np.linalg.svd(centred, full_matrices=False)[1:]
        directions = directions[lengths >= 1e-6 * lengths[0]][:_DIRECTIONS]
        rotated = len(directions) < rows.shape[1]
        if not rotated:
            directions = np.eye(len(directions))
        gaps = np.diff(np.sort(rows, axis=0), axis=0)
        steps = gaps.min(axis=0, where=gaps > 0, initial=np.inf)
        variances = np.where(np.isfinite(steps), np.square(steps) / 12, 0) + 1e-12
        return cls(centred @ directions.T, directions * variances @ directions.T, rotated)

    def cost(self, clusters: Ints) -> float:
        """Minus the integrated completed likelihood (ICL) of each row, up to a constant: lower is likelier.

        n cost = sum_k n_k (log|C_k| / 2 - log(n_k / n)) + parameters log(n) / 2, for the best form of the
        covariances C_k: round, diagonal or full, and shared or each cluster's own.
        """
        n, p = self.rows.shape
        sizes = np.bincount(clusters)
        sizes = sizes[sizes > 0]
        if len(sizes) > max(n / 2, 1):
            return np.inf
        starts = np.cumsum(sizes) - sizes
        rows = self.rows.take(np.argsort(clusters.astype(np.int16), kind="stable"), axis=0)
        rows -= np.repeat(np.add.reduceat(rows, starts) / sizes[:, None], sizes, axis=0)
        scatters = np.array([part.T @ part for part in np.split(rows, starts[1:])])
        shared = scatters.sum(axis=0, keepdims=True) / max(n - len(sizes), 1)
        own = (scatters + PRIOR_ROWS * shared) / (sizes - 1 + PRIOR_ROWS)[:, None, None]
        fits = []
        for covariances, counts in (shared + self.rounding, np.array([n])), (own + self.rounding, sizes):
            variances = np.diagonal(covariances, axis1=1, axis2=2)
            forms = [(p * np.log(variances.mean(axis=1)), 1.0)]
            if not self.rotated:  # on axes fitted to the rows, a diagonal is a full matrix got cheaply
                forms.append((np.log(variances).sum(axis=1), p))
            if n > len(sizes) + 2 * p * len(counts):
                forms.append((np.linalg.slogdet(covariances)[1], p * (p + 1) / 2))
            fits += [counts @ logs + len(counts) * entries * np.log(n) for logs, entries in forms]
        return float((min(fits) + len(sizes) * (p + 1) * np.log(n)) / 2 - sizes @ np.log(sizes / n)) / len(
            clusters
        )
