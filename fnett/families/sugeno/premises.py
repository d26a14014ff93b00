"""Where rules start: at clusters of the rows, or on a grid."""

from typing import NamedTuple

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.families.sugeno.grid import RuleGrid
from fnett.numerics.kmeans import k_means, relative_distances

_GRID_SPAN = (0.01, 0.99)  # as quantiles, so that an outlier does not stretch the grid
_NARROWEST = 0.05  # in standard deviations


class Premises(NamedTuple):
    sets: Floats
    """(2, sets): each fuzzy set's centre and precision."""
    set_of_rule: Ints
    """(rules, inputs)"""
    on_grid: bool


def on_grid(grid: RuleGrid, inputs: Floats) -> Premises:
    low, high = np.quantile(inputs.astype(float), _GRID_SPAN, axis=0)
    centres, widths = grid.even_partition(low, high)
    return Premises(np.array([centres, np.maximum(widths, _NARROWEST) ** -2]), grid.set_of_rule, True)


def at_clusters(
    rules: int, inputs: Floats, targets: Floats, relevance: Floats, crispness: float, rng: np.random.Generator
) -> Premises:
    """From rows of inputs and targets, with the inputs scaled by their `relevance`.

    A row's nearest rule starts about exp(crispness) times as strong as its second, however many inputs
    there are. The targets join the clustering with that weight, so that a rule tends to hold one class.
    """
    width = inputs.shape[1]
    sets = np.array([np.zeros((rules, width)), np.ones((rules, width))])
    if rules > 1:
        scaled = inputs * relevance.astype(inputs.dtype)
        pull = crispness * float(np.linalg.norm(relevance))
        means = k_means(np.hstack([scaled, pull * targets]), rules, rng)[:, :width]
        nearest, second = np.partition(relative_distances(scaled, means), 1, axis=1)[:, :2].T
        sets[0], sets[1] = means / relevance, 2 * crispness / max((second - nearest).mean(), 1e-3)
    return Premises(sets.reshape(2, -1), np.arange(rules * width).reshape(rules, width), False)
