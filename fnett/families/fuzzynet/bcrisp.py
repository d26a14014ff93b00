"""`bcrisp`: crisp weights, trained by Rprop on the error over all cuts."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar, Literal

import numpy as np

from fnett.arrays import Floats
from fnett.data.fuzzy_rows import FuzzyData
from fnett.errors import InputError
from fnett.families.fuzzynet.network import FuzzyNetwork
from fnett.families.fuzzynet.objective import CutError
from fnett.families.fuzzynet.trainer import PaperTrainer
from fnett.numerics.loop import Point
from fnett.numerics.rprop import rprop

MOST_NUMERIC_WEIGHTS = 3000
_DIFFERENCE = 1e-7


def numeric_gradient(error: CutError, weights: Floats) -> tuple[float, Floats]:
    """(E(w + h) - E(w)) / h for each weight, with all the networks propagated together."""
    count = weights.size
    losses = error.losses(weights + _DIFFERENCE * np.eye(count + 1, count, k=-1)[:, None])
    return float(losses[0]), (losses[None, 1:] - losses[0]) / _DIFFERENCE


class BCrisp(PaperTrainer):
    """The paper's BCrisp: crisp weights, by Rprop on the squared error of all cuts."""

    name = "bcrisp"
    fuzzy_weights: ClassVar[bool] = False

    gradient: Literal["exact", "numeric"] = "exact"
    """`numeric` takes finite differences, as the paper does: one more pass for each weight."""

    def check(self, data: FuzzyData) -> None:
        super().check(data)
        count = self.architecture(data).count
        if self.gradient == "numeric" and count > MOST_NUMERIC_WEIGHTS:
            raise InputError(
                f"`gradient: numeric` takes at most {MOST_NUMERIC_WEIGHTS:,} weights, not {count:,}"
            )

    def _epochs(self, error: CutError, network: FuzzyNetwork, rng: np.random.Generator) -> Iterator[Point]:
        gradient = error.loss_and_gradient if self.gradient == "exact" else partial(numeric_gradient, error)
        return rprop(gradient, network.weight_values)
