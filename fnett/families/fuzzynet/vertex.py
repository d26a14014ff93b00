"""`vertex`: the earlier method that the paper compares its own with."""

import numpy as np

from fnett.arrays import Floats
from fnett.families.fuzzynet.fuzzy_rules import FuzzyRule
from fnett.families.fuzzynet.network import Network
from fnett.families.fuzzynet.objective import CutError
from fnett.families.fuzzynet.propagation import as_numbers, as_signal


class Vertex(FuzzyRule):
    """Trapezoidal weights: a gradient step for each corner, then the corners are sorted."""

    name = "vertex"

    @property
    def _trained_cuts(self) -> int:
        """The corners are the ends of the support and of the core."""
        return 2

    def _first_weights(self, network: Network) -> Floats:
        return network.weight_cuts[[0, -1]]

    def _corrected(self, error: CutError, weights: Floats, rate: float) -> Floats:
        gradient = sum(forward.gradient(r) for forward, r in error.remembered(weights, backward=1))
        return np.asarray(weights - rate / error.cases * gradient)

    def _restored(self, weights: Floats) -> Floats:
        a, b, c, d = np.sort(weights.reshape(4, -1), axis=0)
        return np.array([[a, d], [b, c]])

    def _trained(self, network: Network, x: Floats) -> Network:
        return super()._trained(network, as_signal(as_numbers(x[..., None]).resample(self.cuts))[..., 0])
