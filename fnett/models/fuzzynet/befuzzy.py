"""`befuzzy`: backpropagation, in fuzzy arithmetic, of an error that is itself a fuzzy number."""

from typing import ClassVar

import numpy as np

from fnett.arrays import Floats
from fnett.models.fuzzynet.fuzzy_rules import FuzzyRule
from fnett.models.fuzzynet.objective import CutError
from fnett.models.fuzzynet.products import FuzzyProduct
from fnett.models.fuzzynet.propagation import Pass, with_ones


def _nearest(cuts: Floats) -> Floats:
    """`FuzzyArray.nearest` for (cuts, 2, ...) ends, in place."""
    middle = (cuts[-1, 0] + cuts[-1, 1]) / 2
    np.minimum(cuts[-1, 0], middle, out=cuts[-1, 0])
    np.maximum(cuts[-1, 1], middle, out=cuts[-1, 1])
    np.minimum.accumulate(cuts[::-1, 0], out=cuts[::-1, 0])
    np.maximum.accumulate(cuts[::-1, 1], out=cuts[::-1, 1])
    return cuts


def _times_slope(delta: Floats, activation: Floats) -> Floats:
    """The product of delta and the range of the sigmoid's slope h (1 - h) over each cut of h."""
    at_ends = activation * (1 - activation)
    least = np.minimum(at_ends[:, :1], at_ends[:, 1:])
    nearest_half = np.minimum(np.maximum(activation[:, :1], 0.5), activation[:, 1:])
    reaches_outward = delta * np.array([-1.0, 1.0])[:, None, None] > 0
    return delta * np.where(reaches_outward, nearest_half * (1 - nearest_half), least)


def _delta_rule(forward: Pass, delta: Floats) -> Floats:
    """The sum over the rows of delta x input for each weight, with fuzzy sums and products."""
    changes: list[Floats] = []
    for depth in reversed(range(len(forward.layers))):
        if changes:
            delta = FuzzyProduct(forward.layers[depth + 1][..., :-1].mT, delta).result
        if forward.sigmoids[depth]:
            delta = _times_slope(delta, forward.signals[depth + 1])
        change = FuzzyProduct(delta, with_ones(forward.signals[depth]).mT).result
        changes.insert(0, change.reshape(len(change), 2, -1))
    return np.concatenate(changes, axis=-1)


class BeFuzzy(FuzzyRule):
    """The paper's BEFuzzy: fuzzy weights, widened by one fuzzy error and narrowed by its opposite."""

    name: ClassVar[str] = "befuzzy"

    def _corrected(self, error: CutError, weights: Floats, rate: float) -> Floats:
        # e1 = target (-) output is added, then e2 = output (-) target is taken off by necessary subtraction.
        for sign in (-1, 1):
            change = sum(
                _delta_rule(forward, _nearest(sign * residuals))
                for forward, residuals in error.remembered(weights, backward=1)
            )
            weights = _nearest(weights - sign * rate / error.cases * change)
        return weights
