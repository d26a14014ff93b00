"""How likely a division of the rows into clusters is, with each cluster taken for a Gaussian."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.families.som.cells import group
from fnett.numerics.pca import principal_axes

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

    @cached_property
    def variances(self) -> Floats:
        variances: Floats = self.rows.var(axis=0, ddof=int(len(self.rows) > 1)) + np.diagonal(self.rounding)
        return variances

    @classmethod
    def of(cls, rows: Floats) -> Self:
        deviations, directions = principal_axes(rows)
        directions = directions[deviations >= 1e-6 * deviations[0]][:_DIRECTIONS]
        rotated = len(directions) < rows.shape[1]
        if not rotated:
            directions = np.eye(len(directions))
        gaps = np.diff(np.sort(rows, axis=0), axis=0)
        steps = gaps.min(axis=0, where=gaps > 0, initial=np.inf)
        variances = np.where(np.isfinite(steps), np.square(steps) / 12, 0) + 1e-12
        return cls(rows @ directions.T, directions * variances @ directions.T, rotated)

    def cost(self, clusters: Ints) -> float:
        """Minus the integrated completed likelihood (ICL) of each row, up to a constant: lower is likelier.

        n cost = sum_k n_k (log|C_k| / 2 - log(n_k / n)) + parameters log(n) / 2, for the best form of the
        covariances C_k: round, diagonal or full, and shared or each cluster's own. In the diagonal form a
        column may also be noise, alike in all clusters.
        """
        n, p = self.rows.shape
        order, starts, sizes = group(clusters)
        if len(sizes) > max(n / 2, 1):
            return np.inf
        rows = self.rows.take(order, axis=0)
        rows -= np.repeat(np.add.reduceat(rows, starts) / sizes[:, None], sizes, axis=0)
        scatters = np.array([part.T @ part for part in np.split(rows, starts[1:])])
        shared = scatters.sum(axis=0, keepdims=True) / max(n - len(sizes), 1)
        own = (scatters + PRIOR_ROWS * shared) / (sizes - 1 + PRIOR_ROWS)[:, None, None]
        price = np.log(n)  # of one parameter
        means, forms = len(sizes) * price, []
        for covariances, counts in (shared + self.rounding, np.array([n])), (own + self.rounding, sizes):
            variances = np.diagonal(covariances, axis1=1, axis2=2)
            forms.append(p * (counts @ np.log(variances.mean(axis=1)) + means) + len(counts) * price)
            if not self.rotated:  # on axes fitted to the rows, a diagonal is a full matrix got cheaply
                by_cluster = counts @ np.log(variances) + len(counts) * price + means
                forms.append(np.minimum(by_cluster, n * np.log(self.variances) + 2 * price).sum())
            if n > len(sizes) + 2 * p * len(counts):
                entries = len(counts) * p * (p + 1) / 2
                forms.append(counts @ np.linalg.slogdet(covariances)[1] + entries * price + p * means)
        return float(((min(forms) + len(sizes) * price) / 2 - sizes @ np.log(sizes / n)) / n)
