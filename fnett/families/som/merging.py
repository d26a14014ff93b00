"""Pruning by likelihood: merge units down to the fewest, and keep the likeliest map on the way.

A threshold on shares cannot remove the second unit of a cluster that is large enough for two.
"""

import numpy as np

from fnett.arrays import Floats
from fnett.families.som.chain import Cells, square_gaps
from fnett.families.som.likelihood import PRIOR_ROWS, Judge
from fnett.interfaces.trainer import OnStep

_SETTLING_STEPS = 3


def _least_distinct(cells: Cells, errors: Floats) -> list[int]:
    """The two units that are closest, against the gap that chance and halving one cluster would leave."""
    wins, inputs = cells.wins[:, None], cells.rows.shape[1]
    typical = errors.sum() / max(len(cells.rows) - len(wins), 1) or 1.0
    spread = (errors[:, None] + errors + PRIOR_ROWS * typical) / (wins + wins.T - 2 + PRIOR_ROWS)
    gaps = square_gaps(cells.means) / (spread * (1 / wins + 1 / wins.T + 1 / inputs))
    return list(divmod(int(gaps.argmin()), len(gaps)))


def _without_idle(cells: Cells, min_units: int) -> Cells:
    idle = np.flatnonzero(cells.wins == 0)[: len(cells.wins) - min_units]
    return cells.without(idle) if len(idle) else cells


def merge_to_likeliest(cells: Cells, judge: Judge, min_units: int, on_step: OnStep) -> tuple[Floats, float]:
    """The weights and cost of the likeliest map that merging passes through."""
    first = cells = _without_idle(cells, min_units)
    best, least = cells, np.inf
    while True:
        errors = np.bincount(cells.winners, cells.square_errors(), len(cells.wins)).astype(float)
        cost = judge.cost(cells.winners)
        on_step(
            loss=errors.sum() / len(cells.rows), units=len(errors), **{"cost": cost} if cost < np.inf else {}
        )
        if cost <= least:
            best, least = cells, cost
        if len(errors) <= min_units:
            break
        pair = _least_distinct(cells, errors)
        weights = cells.weights.copy()
        weights[pair] = cells.joint_mean(pair)
        weights = np.delete(weights, min(pair, key=lambda unit: cells.wins[unit]), axis=0)
        cells = _without_idle(Cells.of(cells.rows, weights).settled(_SETTLING_STEPS), min_units)
    # Rows that form no groups, and are few enough for a unit each, are patterns like the paper's.
    if not first.square_errors().any() and least >= judge.cost(0 * first.winners):
        best = first
    return best.weights, least


def drop_small(rows: Floats, weights: Floats, least_wins: float, min_units: int) -> Cells:
    """Settle the weights on all rows, and remove the units that win too few, the weakest first.

    A restart after each removal would send one unit after another to an outlier, to be removed in turn. So
    the units learn again once, and only if that leaves none of them short of wins.
    """
    cells = Cells.of(rows, weights).settled()
    while len(cells.wins) > min_units and cells.wins.min() < least_wins:
        cells = cells.without(cells.wins.argmin())
    settled = cells.settled()
    return settled if settled.wins.min() >= least_wins else cells


def rechained(weights: Floats) -> Floats:
    """The units in a short chain, made by linking the nearest free ends. Merging leaves them out of order."""
    pieces = {unit: [unit] for unit in range(len(weights))}  # each piece is listed under both its ends
    pairs = np.triu_indices(len(weights), 1)
    for first, second in np.transpose(pairs)[np.argsort(square_gaps(weights)[pairs], kind="stable")].tolist():
        if first in pieces and second in pieces and pieces[first] is not pieces[second]:
            left, right = pieces.pop(first), pieces.pop(second)
            chain = (left if left[-1] == first else left[::-1]) + (
                right if right[0] == second else right[::-1]
            )
            pieces[chain[0]] = pieces[chain[-1]] = chain
    return weights[next(iter(pieces.values()))]
