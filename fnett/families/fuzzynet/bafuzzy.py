"""`bafuzzy`: each cut backpropagates its error in value and its error in ambiguity."""

import numpy as np

from fnett.arrays import Floats
from fnett.families.fuzzynet.fuzzy_rules import FuzzyRule
from fnett.families.fuzzynet.objective import CutError

_OUTWARD = np.array([[-1.0], [1.0]])


class BaFuzzy(FuzzyRule):
    """The paper's B-alpha-Fuzzy: fuzzy weights, from each cut's errors in value and in ambiguity."""

    name = "bafuzzy"

    def _corrected(self, error: CutError, weights: Floats, rate: float) -> Floats:
        shift = spread = np.zeros(weights[:, :1].shape)
        for forward, residuals in error.remembered(weights, backward=2):
            value_error = residuals.mean(axis=1, keepdims=True)
            by_value, by_ambiguity = forward.gradient(
                np.stack(np.broadcast_arrays(value_error, residuals - value_error))
            )
            shift = shift + by_value.mean(axis=1, keepdims=True)
            spread = spread + (_OUTWARD * by_ambiguity).mean(axis=1, keepdims=True)
        return np.asarray(weights - rate / error.cases * (shift + _OUTWARD * spread))
