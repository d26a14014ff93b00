"""A one-dimensional map under competitive learning: the steps that pruning is made of."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.families.som import kernels


def square_gaps(points: Floats) -> Floats:
    """(points, points): squared distances, with infinity on the diagonal."""
    squares = np.square(points).sum(axis=1)
    gaps: Floats = np.maximum(squares[:, None] + squares - 2 * points @ points.T, 0)
    np.fill_diagonal(gaps, np.inf)
    return gaps


def learn(
    rows: np.ndarray,
    weights: Floats,
    rate: float,
    radius: int,
    penalty: float,
    wins: Floats,
    rng: np.random.Generator,
) -> tuple[Floats, float]:
    """The weights after one shuffled pass of `kernels.compete`, and its mean error. It adds to `wins`."""
    moving = weights.T.astype(np.float32, order="C")
    error = kernels.compete(moving, rows, rng.permutation(len(rows)), rate, radius, penalty, wins)
    return moving.T.astype(float, order="C"), error / len(rows)


@dataclass(frozen=True)
class Cells:
    """Rows (float32) divided among the units that win them."""

    rows: np.ndarray
    weights: Floats
    winners: Ints
    wins: Ints
    means: Floats
    """The mean of each unit's rows, or its weights where it has none."""

    @classmethod
    def of(cls, rows: np.ndarray, weights: Floats) -> Self:
        rows = np.ascontiguousarray(rows, dtype=np.float32)
        winners, sums = np.empty(len(rows), np.int64), np.zeros(weights.shape)
        kernels.assign(weights.T.astype(np.float32, order="C"), rows, winners, sums)
        wins = np.bincount(winners, minlength=len(weights))
        means = np.divide(sums, wins[:, None], out=weights.copy(), where=wins[:, None] > 0)
        return cls(rows, weights, winners, wins, means)

    def square_errors(self) -> Floats:
        gaps = self.rows - self.means.take(self.winners, axis=0)
        errors: Floats = np.einsum("ij,ij->i", gaps, gaps)
        return errors

    def settled(self, steps: int) -> Self:
        """With each unit at the mean of its rows, where learning tends as its rate goes to zero."""
        cells = self
        for _ in range(steps):
            if np.array_equal(cells.weights, cells.means):
                break
            cells = self.of(self.rows, cells.means)
        return cells

    def joint_mean(self, pair: list[int]) -> Floats:
        """The mean of two units' rows together."""
        wins = self.wins[pair]
        mean: Floats = wins @ self.means[pair] / wins.sum() if wins.any() else self.means[pair[0]]
        return mean
