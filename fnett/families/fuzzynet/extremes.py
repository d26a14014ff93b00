"""The extension principle: where, inside each cut's box of inputs, a network is lowest and highest."""

import math
from itertools import product

import numpy as np

from fnett.arrays import Floats
from fnett.families.fuzzynet.propagation import Architecture, Pass

MOST_FUZZY_INPUTS = 8
"""The corners of their box then fill the grid."""
GRID_SPACING = 1 / 16
"""As a share of the training range. The grid is coarser where it would pass `MOST_GRID_POINTS`."""
MOST_GRID_POINTS = 256
_MOST_REFINEMENTS = 30  # secant steps converge in under ten, but for rare narrow valleys
_NEGLIGIBLE_GAIN = 1e-12


def fuzzy_inputs(signal: Floats) -> int:
    """How many inputs have a width in any row."""
    return int(np.count_nonzero(_widths(signal)))


def _widths(signal: Floats) -> Floats:
    spans = signal[..., 1, :, :] - signal[..., 0, :, :]
    return np.asarray(spans.max(axis=-1).reshape(-1, spans.shape[-2]).max(axis=0))


def grid(signal: Floats) -> Floats:
    """(points, inputs): places in a box, from 0 at an input's lower end to 1 at its upper end."""
    widths = _widths(signal)
    most = max(2, math.floor(MOST_GRID_POINTS ** (1 / max(1, fuzzy_inputs(signal))) + 1e-9))
    counts = np.minimum(np.ceil(widths / GRID_SPACING) + 1, most).astype(int)
    return np.array(list(product(*(np.arange(count) / max(1, count - 1) for count in counts))))


def output_seeds(ends: int, outputs: int, leading: int) -> Floats:
    """One delta for each end of each output: (ends outputs, 1, ..., 1, ends, outputs, 1)."""
    return np.eye(ends * outputs).reshape(-1, *[1] * leading, ends, outputs, 1)


def own_ends(output: Floats) -> Floats:
    """Of the outputs at `extreme_points`, the ends that they were sought for: (..., 2, outputs, rows)."""
    by_goal = output.reshape(2, output.shape[-2], *output.shape[1:])
    both_ends = np.broadcast_to(by_goal, (*by_goal.shape[:-3], 2, *by_goal.shape[-2:]))
    return np.asarray(np.einsum("et...etr->...etr", both_ends))


def extreme_points(architecture: Architecture, weights: Floats, signal: Floats) -> Floats:
    """(2 outputs, ..., 1, inputs, rows): the points where each output is lowest, then where it is highest.

    The best point of a grid, which holds the box's corners, is refined by projected gradient steps.
    """
    low, high = signal[..., :1, :, :], signal[..., 1:, :, :]
    places = grid(signal)
    outputs = architecture.sizes[-1]
    best = np.full((2 * outputs, *low.shape[:-2], 1, low.shape[-1]), np.inf)
    points = np.broadcast_to(low, (2 * outputs, *low.shape))
    for block in architecture.blocks(len(places), low[..., 0, :].size, least=1):
        shares = places[block].reshape(-1, *[1] * (low.ndim - 2), low.shape[-2], 1)
        tried = (1 - shares) * low + shares * high
        found = Pass(architecture, weights, tried).output
        costs = np.concatenate([found[..., :1, :, :], -found[..., -1:, :, :]], axis=-2)
        least = np.moveaxis(costs.min(0), -2, 0)[..., None, :]
        winner = np.moveaxis(costs.argmin(0), -2, 0)[..., None, :]
        points = np.where(least < best, np.take_along_axis(tried, winner, axis=0), points)
        best = np.minimum(best, least)
    return _refined(architecture, weights, points, low, high)


def _refined(
    architecture: Architecture, weights: Floats, points: Floats, low: Floats, high: Floats
) -> Floats:
    """Descend inside the boxes with secant (Barzilai-Borwein) step lengths, on the rows that still move."""
    outputs, ends = architecture.sizes[-1], weights.shape[-2]
    goals = output_seeds(2, outputs, points.ndim - 4) * np.array([1.0, -1.0])[:, None, None]
    goals = goals if ends == 2 else goals.sum(axis=-3, keepdims=True)

    def cost_and_slope(at: Floats) -> tuple[Floats, Floats]:
        found = Pass(architecture, weights, at)
        delta = np.broadcast_to(goals, found.output.shape)
        return (delta * found.output).sum(axis=(-3, -2), keepdims=True), found.input_gradient(delta)

    def dot(first: Floats, second: Floats) -> Floats:
        return np.asarray((first * second).sum(axis=-2, keepdims=True))

    rows, here = np.arange(points.shape[-1]), points
    cost, slope = cost_and_slope(here)
    length = GRID_SPACING / np.sqrt(dot(slope, slope) + 1e-30)
    for _ in range(_MOST_REFINEMENTS):
        there = np.minimum(np.maximum(here - length * slope, low), high)
        moving = (dot(slope, here - there) > _NEGLIGIBLE_GAIN).reshape(-1, len(rows)).any(axis=0)
        if not moving.any():
            break
        if not moving.all():
            kept = (rows, here, there, cost, slope, length, low, high)
            rows, here, there, cost, slope, length, low, high = (a.compress(moving, axis=-1) for a in kept)
        new_cost, new_slope = cost_and_slope(there)
        better, move = new_cost < cost, there - here
        bend = dot(move, new_slope - slope)
        secant = np.divide(dot(move, move), bend, out=4 * length, where=bend > 1e-30)
        length = np.where(better, secant, np.minimum(secant, length / 2))
        here, slope = np.where(better, there, here), np.where(better, new_slope, slope)
        cost = np.minimum(cost, new_cost)
        points[..., rows] = here
    return points
