"""What the default trainer's outputs should match: classes or measured targets.

A loss is a negative log-likelihood, so that a penalty means the same for both, and for any number of rows.
`spread` is what held-out rows say of the errors' size, as (outputs, 1).
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.families.sugeno.network import SINGLE, softmax

_SHARPNESSES = (1.15 ** np.arange(-16, 11)).tolist()
_GAIN_OF_AVERAGING = 1.1  # the mean of several networks deserves more confidence than each has


@dataclass(frozen=True)
class ClassGoal:
    """The outputs are scores whose softmax gives probabilities. The spread is their temperature."""

    strata: Ints
    outputs: int
    negligible: ClassVar[float] = 0.003
    """A gain in held-out loss that is worth nothing."""

    def targets(self, rows: Ints) -> Floats:
        """(outputs, rows)"""
        return np.asarray(self.strata[rows] == np.arange(self.outputs)[:, None], dtype=SINGLE)

    def losses(self, outputs: Floats, targets: Floats, spread: Floats) -> tuple[Floats, Floats]:
        """Each network's loss on each row, and its gradient in the outputs."""
        probabilities = softmax(outputs)
        return -np.einsum("nko,ko->no", np.log(probabilities), targets), probabilities - targets

    def judge(self, outputs: Floats, targets: Floats) -> tuple[Floats, Floats]:
        """Each held-out row's loss at the spread that suits them best, and that spread."""
        # As in Platt's scaling: after n rows with no error, the next is wrong with a chance of 1 / (n + 2).
        doubt = 1 / (targets.shape[1] + 2)
        hedged = (1 - doubt) * targets + doubt / self.outputs
        losses = [-(hedged * np.log(softmax(outputs * by))).sum(axis=0) for by in _SHARPNESSES]
        best = np.mean(losses, axis=1).argmin()
        return losses[best], np.full((self.outputs, 1), 1 / _SHARPNESSES[best])

    def consensus(self, opinions: list[tuple[Floats, Floats]]) -> Floats:
        """The targets on which several networks agree, given each one's outputs and spread."""
        return softmax(_GAIN_OF_AVERAGING * np.mean([scores / spread for scores, spread in opinions], axis=0))


@dataclass(frozen=True)
class ValueGoal:
    """The outputs are standardised targets with normal errors. The spread is the variance of those."""

    values: Floats
    strata: None = None
    negligible: ClassVar[float] = 5e-7

    @property
    def outputs(self) -> int:
        return int(self.values.shape[1])

    def targets(self, rows: Ints) -> Floats:
        return self.values[rows].T.astype(SINGLE)

    def losses(self, outputs: Floats, targets: Floats, spread: Floats) -> tuple[Floats, Floats]:
        errors = outputs - targets
        slopes = errors / spread.astype(errors.dtype)
        return 0.5 * np.einsum("nko,nko->no", errors, slopes), slopes

    def judge(self, outputs: Floats, targets: Floats) -> tuple[Floats, Floats]:
        squares = np.square(outputs - targets, dtype=float)
        return squares.mean(axis=0), np.clip(squares.mean(axis=1, keepdims=True), 1e-10, 1)

    def consensus(self, opinions: list[tuple[Floats, Floats]]) -> Floats:
        return np.asarray(np.mean([outputs for outputs, _ in opinions], axis=0))


Goal = ClassGoal | ValueGoal
