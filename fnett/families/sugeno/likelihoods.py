"""What the default trainer's outputs should match: classes or measured targets.

A loss is a negative log-likelihood, so that a penalty means the same for both, and for any number of rows.
`dispersion` is what held-out rows say of the errors' size, as (outputs, 1).
"""

from bisect import bisect
from dataclasses import dataclass
from functools import cache, cached_property
from typing import ClassVar

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.families.sugeno.precision import SINGLE
from fnett.numerics.softmax import softmax

_TEMPERATURES = 1.15 ** np.arange(-10.0, 17)
_WIDEST_RATIO = 10
_GAIN_OF_AVERAGING = 1.1  # the mean of several networks deserves more confidence than each has


@dataclass(frozen=True)
class Categorical:
    """The outputs are scores whose softmax gives probabilities. The dispersion is their temperature."""

    strata: Ints
    class_weights: Floats
    negligible: ClassVar[float] = 0.003
    """A gain in held-out loss that is worth nothing."""

    @property
    def outputs(self) -> int:
        return len(self.class_weights)

    @cached_property
    def targets(self) -> Floats:
        """(distinct targets, outputs)"""
        return np.eye(self.outputs, dtype=SINGLE)

    @property
    def target_of_row(self) -> Ints:
        return self.strata

    @cached_property
    def weights(self) -> Floats:
        return self.class_weights.astype(SINGLE)[self.strata]

    def variances(self, dispersion: Floats) -> Floats:
        return np.zeros(0, SINGLE)

    def losses(self, outputs: Floats, targets: Floats, weights: Floats, dispersion: Floats) -> Floats:
        """Each row's, from outputs and targets as (outputs, rows)."""
        # As in Platt's scaling: after n rows with no error, the next is wrong with a chance of 1 / (n + 2).
        doubt = 1 / (targets.shape[1] + 2)
        hedged = (1 - doubt) * targets + doubt / self.outputs
        return np.asarray(
            -weights * (hedged * np.log(softmax(outputs / dispersion.item(0)))).sum(axis=0), float
        )

    def dispersion(self, outputs: Floats, targets: Floats, weights: Floats) -> Floats:
        """The temperature that suits these rows best."""

        @cache
        def loss(place: int) -> float:
            return float(self.losses(outputs, targets, weights, _TEMPERATURES[place]).sum())

        # The loss has one minimum, which is where it first rises.
        best = bisect(range(len(_TEMPERATURES) - 1), False, key=lambda place: loss(place + 1) > loss(place))
        return np.full((self.outputs, 1), _TEMPERATURES[best])

    def consensus(self, opinions: list[tuple[Floats, Floats]]) -> Floats:
        """The targets on which several networks agree, given each one's outputs and dispersion."""
        scores = np.mean([scores / dispersion.item(0) for scores, dispersion in opinions], axis=0)
        return softmax(_GAIN_OF_AVERAGING * scores)


@dataclass(frozen=True)
class Gaussian:
    """The outputs are standardised targets with normal errors. The dispersion is the variance of those."""

    values: Floats
    """(rows, outputs)"""
    strata: None = None
    negligible: ClassVar[float] = 5e-7

    @property
    def outputs(self) -> int:
        return int(self.values.shape[1])

    @cached_property
    def targets(self) -> Floats:
        return np.ascontiguousarray(self.values, SINGLE)

    @cached_property
    def target_of_row(self) -> Ints:
        return np.arange(len(self.values))

    @cached_property
    def weights(self) -> Floats:
        return np.ones(len(self.values), SINGLE)

    def variances(self, dispersion: Floats) -> Floats:
        """For descent, in which a target that is fitted already must not hold the shared premises still."""
        return np.asarray(np.maximum(dispersion[:, 0], dispersion.max() / _WIDEST_RATIO), SINGLE)

    def losses(self, outputs: Floats, targets: Floats, weights: Floats, dispersion: Floats) -> Floats:
        """Squared errors, which rank networks as their likelihoods do, and whose ratios mean something."""
        return np.asarray(np.square(outputs - targets, dtype=float).mean(axis=0))

    def dispersion(self, outputs: Floats, targets: Floats, weights: Floats) -> Floats:
        return np.asarray(
            np.square(outputs - targets, dtype=float).mean(axis=1, keepdims=True).clip(1e-10, 1)
        )

    def consensus(self, opinions: list[tuple[Floats, Floats]]) -> Floats:
        return np.asarray(np.mean([outputs for outputs, _ in opinions], axis=0))


Likelihood = Categorical | Gaussian


def targets_of(likelihood: Likelihood, rows: Ints) -> Floats:
    """(rows, outputs)"""
    return likelihood.targets[likelihood.target_of_row[rows]]


def calibrated_loss(likelihood: Likelihood, outputs: Floats, targets: Floats, weights: Floats) -> float:
    """The mean loss at the dispersion that suits these rows best."""
    return float(
        likelihood.losses(outputs, targets, weights, likelihood.dispersion(outputs, targets, weights)).mean()
    )
