"""The loops that take one row at a time.

Weights come as (inputs, units), so that the inner loops run over units and use vector instructions.
"""

import numpy as np

from fnett.compiled import kernel


@kernel("i8(f4[:, ::1], f4[::1], f4[::1])")
def _winner(weights: np.ndarray, row: np.ndarray, squares: np.ndarray) -> int:
    """Add each unit's squared distance to `squares`, and return the first unit with the least sum."""
    inputs, units = weights.shape
    for column in range(inputs):
        value = row[column]
        for unit in range(units):
            gap = value - weights[column, unit]
            squares[unit] += gap * gap
    # Floats of one sign sort as their bits do, and a minimum of integers needs no branch.
    bits = squares.view(np.int32)
    least = np.int64(np.iinfo(np.int64).max)
    for unit in range(units):
        least = min(least, np.int64(bits[unit]) << 32 | unit)
    return int(least & 0xFFFFFFFF)


@kernel("f8(f4[:, ::1], f4[:, ::1], i8[::1], f4, f4[:, ::1], i8[::1], f4[:, ::1], i8[::1])")
def present(
    weights: np.ndarray,
    rows: np.ndarray,
    order: np.ndarray,
    rate: float,
    across: np.ndarray,
    x_index: np.ndarray,
    down: np.ndarray,
    y_index: np.ndarray,
) -> float:
    """Kohonen's rule in place, w += rate h (x - w), for the rows in `order`. Returns their squared error.

    The winner c pulls unit j by h = across[x_index[c], j] down[y_index[c], j].
    """
    inputs, units = weights.shape
    squares, pull = np.empty(units, np.float32), np.empty(units, np.float32)
    total = 0.0
    for index in order:
        squares[:] = 0
        winner = _winner(weights, rows[index], squares)
        total += squares[winner]
        x, y = x_index[winner], y_index[winner]
        for unit in range(units):
            pull[unit] = rate * across[x, unit] * down[y, unit]
        for column in range(inputs):
            value = rows[index, column]
            for unit in range(units):
                weights[column, unit] += pull[unit] * (value - weights[column, unit])
    return total


@kernel("f8(f4[:, ::1], f4[:, ::1], i8[::1], f4, i8, f8, f8[::1])")
def compete(
    weights: np.ndarray,
    rows: np.ndarray,
    order: np.ndarray,
    rate: float,
    radius: int,
    penalty: float,
    wins: np.ndarray,
) -> float:
    """Competitive learning on a chain, in place, for the rows in `order`. Returns their squared error.

    The winner has the least |x - w_j|^2 + penalty max(wins_j / fair - 1, 0), where `fair` is an equal share
    of all wins, or of one pass if that is more. It and the units within `radius` move by rate (x - w).
    """
    inputs, units = weights.shape
    squares, all_wins, total = np.empty(units, np.float32), wins.sum(), 0.0
    for index in order:
        per_win = penalty * units / max(all_wins, len(rows))
        for unit in range(units):
            squares[unit] = max(per_win * wins[unit] - penalty, 0.0)
        winner = _winner(weights, rows[index], squares)
        wins[winner] += 1
        all_wins += 1
        for column in range(inputs):
            value = rows[index, column]
            total += (value - weights[column, winner]) ** 2
            for unit in range(max(winner - radius, 0), min(winner + radius + 1, units)):
                weights[column, unit] += rate * (value - weights[column, unit])
    return total


@kernel("void(f4[:, ::1], f4[:, ::1], i8[::1], f8[:, ::1])")
def assign(weights: np.ndarray, rows: np.ndarray, winners: np.ndarray, sums: np.ndarray) -> None:
    """Set each row's winner, and add the row to that unit's `sums`, (units, inputs)."""
    squares = np.empty(weights.shape[1], np.float32)
    for index in range(len(rows)):
        squares[:] = 0
        winner = winners[index] = _winner(weights, rows[index], squares)
        for column in range(rows.shape[1]):
            sums[winner, column] += rows[index, column]


@kernel("void(f4[:, ::1], i8[::1], f8[:, ::1], f8[:, ::1], i8[::1], f8[:, ::1])")
def sum_beyond(
    rows: np.ndarray,
    winners: np.ndarray,
    points: np.ndarray,
    normals: np.ndarray,
    counts: np.ndarray,
    sums: np.ndarray,
) -> None:
    """For each unit, count and sum those of its rows that lie beyond the plane through its point."""
    for index in range(len(rows)):
        unit = winners[index]
        height = 0.0
        for column in range(rows.shape[1]):
            height += (rows[index, column] - points[unit, column]) * normals[unit, column]
        if height > 0:
            counts[unit] += 1
            for column in range(rows.shape[1]):
                sums[unit, column] += rows[index, column]
