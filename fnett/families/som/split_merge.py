"""Split-and-merge, which fnett adds to the paper's pruning map.

An overloaded unit hands part of its rows to the unit that is least missed, if that lowers the squared
error. Both sides of the test are squared errors, so the rule holds no constant and works at any scale.
"""

import numpy as np

from fnett.arrays import Floats
from fnett.families.som import kernels
from fnett.families.som.chain import Cells, square_gaps

_HALVING_STEPS = 3
_MARGIN = 1.001  # a hand-over must gain more than rounding could, or it might be undone for ever


def _halves(cells: Cells, least_wins: float) -> tuple[Floats, Floats, Floats]:
    """Split each unit's rows in two, starting towards its worst-served row: two means and the error saved."""
    errors = cells.square_errors()
    worst = np.zeros(len(cells.wins))
    np.maximum.at(worst, cells.winners, errors)
    worst_rows = np.flatnonzero(errors == worst[cells.winners])
    points, normals = cells.means, np.zeros(cells.means.shape)
    owners = cells.winners[worst_rows]
    normals[owners] = cells.rows[worst_rows] - points[owners]
    for _ in range(_HALVING_STEPS):
        given, sums = np.zeros_like(cells.wins), np.zeros(normals.shape)
        kernels.sum_beyond(cells.rows, cells.winners, points, normals, given, sums)
        kept = cells.wins - given
        far = sums / np.maximum(given, 1)[:, None]
        near = (cells.means * cells.wins[:, None] - sums) / np.maximum(kept, 1)[:, None]
        points, normals = (near + far) / 2, far - near
    saved = given * kept / np.maximum(cells.wins, 1) * np.square(normals).sum(axis=1)
    return near, far, np.where(np.minimum(given, kept) >= least_wins, saved, 0.0)


def _hand_over(cells: Cells, least_wins: float) -> Floats | None:
    """The weights after one round of hand-overs among distinct units, or None if none is worth making."""
    if cells.wins.max() < 2 * max(least_wins, 1):
        return None
    near, far, saved = _halves(cells, least_wins)
    wins = cells.wins.astype(float)
    units = np.arange(len(wins))
    # Ward's cost: the error added when a unit leaves its rows to another, its heir.
    costs = square_gaps(cells.means)
    np.multiply(
        costs, np.outer(wins, wins) / np.maximum(wins[:, None] + wins, 1), out=costs, where=costs < np.inf
    )
    heirs = costs.argmin(axis=1)
    cost = costs[units, heirs]
    weights, places, busy = cells.weights.copy(), units.astype(float), set[int]()
    overloaded = np.argsort(-saved, kind="stable").tolist()
    for spare in np.lexsort((wins, cost)).tolist():
        leaving = [spare, int(heirs[spare])] if wins[spare] else [spare]
        donor = next((unit for unit in overloaded if unit not in busy and unit not in leaving), None)
        if donor is None or saved[donor] <= _MARGIN * cost[spare]:
            break
        if busy.isdisjoint(leaving):
            weights[leaving] = cells.joint_mean(leaving)
            weights[donor], weights[spare] = near[donor], far[donor]
            places[spare] = donor + 0.5
            busy.update(leaving, [donor])
    return weights[np.argsort(places)] if busy else None


def split_and_merge(cells: Cells, least_wins: float) -> Cells:
    """Hand rows over until nothing is gained. No unit is made that would win under `least_wins` rows."""
    for _ in range(len(cells.wins)):
        if (weights := _hand_over(cells, least_wins)) is None:
            break
        cells = Cells.of(cells.rows, weights)
    return cells
