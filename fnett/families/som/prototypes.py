"""The fewest units that tell clusters apart: one for a round cluster, and more for one that bends."""

import math
from typing import NamedTuple

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.families.som import tuning
from fnett.families.som.cells import means_by, nearest_units
from fnett.families.som.chain import square_gaps
from fnett.numerics.kmeans import k_means


class Prototypes(NamedTuple):
    cells: Ints
    """For each row, the unit whose mean it is part of. A unit's rows are of one cluster."""
    clusters: Ints
    """Of each unit."""
    mismatch: float
    """The share of rows that are nearest to a unit of another cluster."""

    @property
    def cost(self) -> float:
        """The root makes units worth having where they end the mismatch, and not along a ragged border."""
        return math.sqrt(self.mismatch + 1 / len(self.cells)) + tuning.UNIT_PRICE * len(self.clusters)


def _cells(rows: Floats, count: int, rng: np.random.Generator) -> Ints:
    if count == 1:
        return np.zeros(len(rows), np.int64)
    winners = nearest_units(rows, k_means(rows, min(count, len(rows)), rng))
    return np.unique(winners, return_inverse=True)[1]


def prototypes(rows: Floats, labels: Ints, min_units: int, rng: np.random.Generator) -> Prototypes:
    """Double the units of the clusters that lose or take rows, for as long as that helps."""
    sizes = np.bincount(labels)
    counts, tried = np.ones(len(sizes), np.int64), list[Prototypes]()
    for _ in range(min_units - len(sizes)):
        counts[(sizes / counts).argmax()] += 1
    within, changed = np.zeros(len(rows), np.int64), counts > 1
    for _ in range(tuning.UNIT_DOUBLINGS + 1):
        for label in np.flatnonzero(changed):
            within[labels == label] = _cells(rows[labels == label], counts[label], rng)
        units, cells = np.unique(labels * len(rows) + within, return_inverse=True)
        clusters = units // len(rows)
        given = clusters[nearest_units(rows, means_by(rows, cells))]
        wrong = given != labels
        lost, taken = (np.bincount(side[wrong], minlength=len(sizes)) for side in (labels, given))
        # A small cluster that loses a tenth of its rows counts, however few those are of all.
        tried.append(Prototypes(cells, clusters, max(wrong.mean(), (lost / sizes).max() / 10)))
        if tried[0].mismatch <= tuning.MISMATCH:
            break
        changed = (lost + taken > tuning.MISMATCH * sizes / counts) & (2 * counts < sizes)
        counts[changed] *= 2
        least_next = math.sqrt(1 / len(rows)) + tuning.UNIT_PRICE * counts.sum()
        if not changed.any() or least_next >= min(option.cost for option in tried):
            break
    return min(tried, key=lambda option: option.cost)


def chain_order(weights: Floats) -> Ints:
    """The units in a short chain, made by linking the nearest free ends."""
    pieces = {unit: [unit] for unit in range(len(weights))}  # each piece is listed under both its ends
    pairs = np.triu_indices(len(weights), 1)
    for first, second in np.transpose(pairs)[np.argsort(square_gaps(weights)[pairs], kind="stable")].tolist():
        if first in pieces and second in pieces and pieces[first] is not pieces[second]:
            left, right = pieces.pop(first), pieces.pop(second)
            chain = (left if left[-1] == first else left[::-1]) + (
                right if right[0] == second else right[::-1]
            )
            pieces[chain[0]] = pieces[chain[-1]] = chain
    return np.array(next(iter(pieces.values())))
