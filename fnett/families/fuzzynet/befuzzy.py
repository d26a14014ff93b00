"""`befuzzy`: backpropagation of an error that is itself a fuzzy number."""

import numpy as np

from fnett.arrays import Floats
from fnett.families.fuzzynet.fuzzy_rules import FuzzyRule
from fnett.families.fuzzynet.objective import CutError


def _nearest(cuts: Floats) -> Floats:
    """`FuzzyArray.nearest` for ends (cuts, 2, ...), in place. It lets NaN through, to be rejected later."""
    middle = (cuts[-1, 0] + cuts[-1, 1]) / 2
    np.minimum(cuts[-1, 0], middle, out=cuts[-1, 0])
    np.maximum(cuts[-1, 1], middle, out=cuts[-1, 1])
    np.minimum.accumulate(cuts[::-1, 0], out=cuts[::-1, 0])
    np.maximum.accumulate(cuts[::-1, 1], out=cuts[::-1, 1])
    return cuts


class BeFuzzy(FuzzyRule):
    """The paper's BEFuzzy: fuzzy weights, widened by one fuzzy error and narrowed by its opposite."""

    name = "befuzzy"

    def _corrected(self, error: CutError, weights: Floats, rate: float) -> Floats:
        def correction(sign: int) -> Floats:
            """The fuzzy error sign (output (-) target), carried back to a fuzzy number for each weight."""
            passes = error.remembered(weights, backward=1)
            change = np.sum([forward.gradient(_nearest(sign * r)) for forward, r in passes], axis=0)
            return _nearest(rate / error.cases * change)

        weights = weights + correction(-1)
        return _nearest(weights - correction(+1))
