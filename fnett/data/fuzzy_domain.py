"""What the training rows of a fuzzy model looked like, so that an inversion can answer in kind."""

from typing import Self

import numpy as np

from fnett.arrays import Bools, Floats, Ints
from fnett.options import Stored

CRISP, INTERVAL, TRIANGLE, TRAPEZOID = range(4)
"""As bits: 1 for a core that has a width, and 2 for flanks."""

_MOST_ROWS = 5000  # a sample of this size shows all but the rarest rows
_MOST_RELATED_INPUTS = 50  # the relations grow with the square of the inputs
_MOST_EXAMPLES = 20
_THIN = 0.5
"""Two inputs count as related from a correlation of about this size."""
_SLACK = 0.1
"""New rows reach a little further than those that were seen, so a slab grows by this share on each side."""
_BY_CHANCE = 10
"""An order is no accident once unrelated inputs would have broken it in this many rows."""
_FAULTY_SHARE = 0.01  # of measured rows, which may break an order that holds in truth


class Domain(Stored):
    """Relations are linear in the ends of the supports: all lower ends, then all upper ends."""

    shapes: Ints
    """(inputs,): the simplest of CRISP, INTERVAL, TRIANGLE and TRAPEZOID that all its rows have."""
    target_shapes: Ints
    typical: Floats
    """(inputs, 4): the corners of a number of the usual width and skew, from 0."""
    widths: Floats
    """(2, inputs): of the narrowest and the widest support."""
    examples: Floats
    """(examples, inputs, 4): the mean corners of groups of rows, from low targets to high ones."""
    slabs: Floats
    """(slabs, 2 inputs): directions in which the rows hardly vary, because inputs move together."""
    slab_limits: Floats
    """(2, slabs)"""
    orders: Ints
    """(pairs, 2): ends of which the first does not exceed the second, as a part and its whole."""

    @classmethod
    def fitted(cls, inputs: Floats, targets: Floats) -> Self:
        """From corners (rows, variables, 4), which are NaN where an input is unknown."""
        known = [own[~np.isnan(own[:, 0])] for own in inputs.swapaxes(0, 1)]
        known = [own if len(own) else np.zeros((1, 4)) for own in known]
        steps = np.array([np.median(np.diff(own), axis=0) for own in known])
        widths = [own[:, 3] - own[:, 0] for own in known]
        count = inputs.shape[1]
        ends = np.hstack([inputs[..., 0], inputs[..., 3]])[:: 1 + len(inputs) // _MOST_ROWS]
        ends = ends[~np.isnan(ends).any(axis=1) & (count <= _MOST_RELATED_INPUTS)]
        slabs, orders = [np.empty((0, 2 * count))], [np.empty((0, 2), dtype=np.int64)]
        for side, own in enumerate(np.split(ends, 2, axis=1) if len(ends) >= 3 * count + 10 else ()):
            slabs.append(np.pad(_thin_axes(own), ((0, 0), (side * count, (1 - side) * count))))
            orders.append(np.argwhere(_orders(own)) + side * count)
        along = ends @ np.vstack(slabs).T
        low, high = along.min(axis=0, initial=np.inf), along.max(axis=0, initial=-np.inf)
        return cls(
            shapes=np.array([shape_of(own) for own in known]),
            target_shapes=np.array([shape_of(own) for own in targets.swapaxes(0, 1)]),
            typical=np.pad(steps.cumsum(axis=1), ((0, 0), (1, 0))),
            widths=np.array([(own.min(), own.max()) for own in widths]).T,
            examples=_examples(inputs, targets, np.array([own.mean(axis=0) for own in known])),
            slabs=np.vstack(slabs),
            slab_limits=np.array([low - _SLACK * (high - low), high + _SLACK * (high - low)]),
            orders=np.vstack(orders),
        )


def _examples(inputs: Floats, targets: Floats, means: Floats) -> Floats:
    rows = np.where(np.isnan(inputs), means, inputs)[np.argsort(targets[:, 0].mean(axis=1))]
    groups = np.array_split(rows, np.clip(len(rows) // 3, 1, _MOST_EXAMPLES))
    return np.sort([group.mean(axis=0) for group in groups])


def shape_of(corners: Floats) -> int:
    """Of (rows, 4) corners."""
    left, core, right = np.diff(corners).max(axis=0) > 0
    return (TRAPEZOID if core else TRIANGLE) if left or right else INTERVAL if core else CRISP


def _thin_axes(rows: Floats) -> Floats:
    """Principal axes with less variance than unrelated columns leave (Marchenko and Pastur's lower edge).

    A step of 1 along an axis is about one range of the columns.
    """
    varies = np.ptp(rows, axis=0) > 0
    if varies.sum() < 2:
        return np.empty((0, rows.shape[1]))
    variances, directions = np.linalg.eigh(np.corrcoef(rows[:, varies].T))
    thin = variances < _THIN * (1 - np.sqrt(varies.sum() / len(rows))) ** 2
    axes = np.zeros((thin.sum(), rows.shape[1]))
    axes[:, varies] = directions[:, thin].T / rows[:, varies].std(axis=0)
    return np.asarray(axes / np.linalg.norm(axes * np.ptp(rows, axis=0), axis=1, keepdims=True))


def _orders(rows: Floats) -> Bools:
    """(columns, columns): where the first stays at or under the second, though their ranges overlap."""
    above = (rows[:, :, None] > rows[:, None]).mean(axis=0)
    by_chance = np.array([np.searchsorted(own, rows).mean(axis=0) for own in np.sort(rows.T)]).T
    np.fill_diagonal(by_chance, 0)
    return np.asarray((above <= _FAULTY_SHARE) & (by_chance >= _BY_CHANCE * (1 + above * len(rows))))
