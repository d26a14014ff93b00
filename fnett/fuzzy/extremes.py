"""The search behind the extension principle: the least value of a function in each of many boxes."""

from collections.abc import Callable
from itertools import combinations, product

import numpy as np

from fnett.arrays import Bools, Floats, Ints

Costs = Callable[[Floats, Ints], Floats]
"""(points, axes) and the box of each point, to (points, goals). A cost is NaN where it is not defined."""

MOST_GRID_POINTS = 1024
MOST_DIAGONAL_AXES = 4
"""Diagonal moves follow the ridges of min and max. Their count grows with the square of the axes."""
SHRINK = 8
MOST_MOVES = 200
TIE = 1e-12
"""Costs within this share of a box's largest are equal, so that rounding never steers the search."""
_POINTS_IN_A_BLOCK = 2**15


def least(costs: Costs, low: Floats, high: Floats, steps: Floats, shrinks: int) -> tuple[Floats, Bools]:
    """Each goal's least cost in each box, and whether it is defined all over the box. Both (boxes, goals).

    `low`, `high` and `steps` are (boxes, axes). A grid with so many steps holds the box's corners. From
    its best point, a pattern search moves while it gains, and shortens its stride `shrinks` times.
    """
    counts = _grid_counts(high > low, steps)
    axes = (high > low).sum(axis=1)
    blocks = np.cumsum(counts.prod(axis=1) + 4 * axes) // _POINTS_IN_A_BLOCK
    found = [
        _searched(costs, boxes, low[boxes], high[boxes], counts[boxes], shrinks)
        for boxes in np.split(np.arange(len(low)), np.flatnonzero(np.diff(blocks)) + 1)
    ]
    values, defined = map(np.concatenate, zip(*found, strict=True))
    return values, defined


def most_points(axes: Ints) -> Ints:
    """Along each of so many axes. One point, where even the corners are too many, is the middle."""
    return (MOST_GRID_POINTS ** (1 / np.maximum(axes, 1)) + 1e-9).astype(np.int64)


def _grid_counts(wide: Bools, steps: Floats) -> Ints:
    counts = np.minimum(np.ceil(steps) + 1, most_points(wide.sum(axis=1))[:, None])
    return np.where(wide, counts, 1).astype(np.int64)


def _first_least(values: Floats, starts: Ints, owner: Ints, tie: Floats) -> Ints:
    """For each run of `values`, the place of the first that ties with its least."""
    good = values <= (np.minimum.reduceat(values, starts) + tie)[owner]
    return np.asarray(np.minimum.reduceat(np.where(good.T, np.arange(len(values)), len(values)).T, starts))


def _searched(
    costs: Costs, boxes: Ints, low: Floats, high: Floats, counts: Ints, shrinks: int
) -> tuple[Floats, Bools]:
    sizes = counts.prod(axis=1)
    starts, owner = sizes.cumsum() - sizes, np.repeat(np.arange(len(boxes)), sizes)
    strides = counts.cumprod(axis=1) // counts
    digits = (np.arange(len(owner)) - starts[owner])[:, None] // strides[owner] % counts[owner]
    shares = np.where(counts[owner] > 1, digits / np.maximum(counts - 1, 1)[owner], 0.5)
    grid = (1 - shares) * low[owner] + shares * high[owner]

    values = costs(grid, boxes[owner])
    defined = np.isfinite(values)
    tie = TIE * np.maximum.reduceat(np.where(defined, np.abs(values), 0), starts)
    values = np.where(defined, values, np.inf)
    winners = _first_least(values, starts, owner, tie)
    best = np.take_along_axis(values, winners, axis=0)

    box, goal = np.nonzero(np.isfinite(best) & (sizes + (high > low).any(axis=1) > 1)[:, None])
    here, stride = grid[winners[box, goal]], ((high - low) / (2 * np.maximum(counts - 1, 1)))[box]
    left, moves = np.full(len(box), shrinks), _moves(high > low)
    usable = _usable(moves, high > low)
    for _ in range(MOST_MOVES):
        if not len(box):
            break
        search, move = np.nonzero(usable[box])
        tried = (here[search] + moves[move] * stride[search]).clip(low[box][search], high[box][search])
        # A move that a wall stops repeats another move, or stays in place.
        new = ((tried != here[search]) | (moves[move] == 0)).all(axis=1)
        search, tried = search[new], tried[new]
        if len(search):
            values = costs(tried, boxes[box][search])[np.arange(len(search)), goal[search]]
            values[~np.isfinite(values)] = np.inf
            search, starts, owner = np.unique(search, return_index=True, return_inverse=True)
            own = box[search], goal[search]
            chosen = _first_least(values, starts, owner, tie[own])
            gains = values[chosen] < best[own] - tie[own]
            search, chosen = search[gains], chosen[gains]
            here[search], best[box[search], goal[search]] = tried[chosen], values[chosen]
        stuck = np.bincount(search, minlength=len(box)) == 0
        stride[stuck] /= SHRINK
        left -= stuck
        box, goal, here, stride, left = (part[left >= 0] for part in (box, goal, here, stride, left))
    return np.where(np.isfinite(best), best, np.nan), np.logical_and.reduceat(defined, sizes.cumsum() - sizes)


def _moves(wide: Bools) -> Floats:
    """(moves, axes): both ways along each wide axis, then along each pair's diagonals if any box has use."""
    units, axes = np.eye(wide.shape[1])[wide.any(axis=0)], wide.sum(axis=1)
    moves = [sign * unit for unit in units for sign in (-1, 1)]
    if ((axes > 1) & (axes <= MOST_DIAGONAL_AXES)).any():
        moves += [a * u + b * v for u, v in combinations(units, 2) for a, b in product((-1, 1), repeat=2)]
    return np.reshape(moves, (len(moves), wide.shape[1]))


def _usable(moves: Floats, wide: Bools) -> Bools:
    """(boxes, moves)"""
    moved = np.abs(moves).sum(axis=1)
    few = wide.sum(axis=1, keepdims=True) <= MOST_DIAGONAL_AXES
    return np.asarray((wide @ np.abs(moves).T == moved) & (few | (moved == 1)))
