"""`vertex`: the earlier method that the paper compares its own with."""

from typing import Literal

import numpy as np

from fnett.arrays import Floats
from fnett.families.fuzzynet.fuzzy_rules import FuzzyRule
from fnett.families.fuzzynet.network import FuzzyNetwork
from fnett.families.fuzzynet.objective import CutError
from fnett.families.fuzzynet.propagation import as_numbers, as_signal


class Vertex(FuzzyRule):
    """The paper's prior art: trapezoidal weights, each corner corrected as in a network of its own.

    Corner k of every weight forms a crisp network, which backpropagation fits from corner k of the inputs
    to corner k of the targets. The four corners of each weight are then sorted.
    """

    name = "vertex"

    corners: Literal["independent", "joint"] = "independent"
    """`joint` is stronger than the paper's rule: all corners follow the gradient of the fuzzy network."""

    @property
    def _trained_cuts(self) -> int:
        """The corners are the ends of the support and of the core."""
        return 2

    def _first_weights(self, network: FuzzyNetwork) -> Floats:
        return network.weight_cuts[[0, -1]]

    def _corrected(self, error: CutError, weights: Floats, rate: float) -> Floats:
        if self.corners == "independent":
            passes = error.end_by_end(weights)
        else:
            passes = error.remembered(weights, backward=1)
        gradient = np.sum([forward.gradient(residuals) for forward, residuals in passes], axis=0)
        return np.asarray(weights - rate / error.cases * gradient.reshape(weights.shape))

    def _restored(self, weights: Floats) -> Floats:
        a, b, c, d = np.sort(weights.reshape(4, -1), axis=0)
        return np.array([[a, d], [b, c]])

    def _trained(self, network: FuzzyNetwork, x: Floats) -> FuzzyNetwork:
        return super()._trained(network, as_signal(as_numbers(x[..., None]).resample(self.cuts))[..., 0])
