"""Training networks by Adam on mini-batches, each going round its own shuffled rows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.families.sugeno import kernels, tuning
from fnett.families.sugeno.curves import Located
from fnett.families.sugeno.shrinkage import Member
from fnett.interfaces.trainer import OnStep
from fnett.numerics.threads import each

_ROUND_WORK = 2e9  # multiply-adds of a network between two calls of `on_step`: a fraction of a second


class Examples(NamedTuple):
    """Rows to learn from, in single precision."""

    located: Located
    targets: Floats
    """(distinct targets, outputs)"""
    target_of_row: Ints
    weights: Floats
    variances: Floats
    """Of each output's errors. It is empty for classes."""


class Descent:
    """One network's schedule, in which the rate falls to zero, so that the last point is the best.

    On many rows, batches are dealt to two replicas of the network, which step apart and are then averaged
    (local SGD). So a large table, which needs only one fold, still keeps two cores busy.
    """

    def __init__(self, member: Member, examples: Examples, rows: Ints, steps: int, rate: float) -> None:
        self._shrinkage, self._examples, self._rows = member.shrinkage, examples, rows
        # A multiple of 16 rows fills the processor's vectors.
        batch = int(np.clip(len(examples.weights) // (16 * tuning.BATCHES_A_PASS) * 16, *tuning.BATCH))
        self.batch = min(batch, len(rows))
        self.replicas = tuning.REPLICAS if len(rows) >= tuning.ROWS_FOR_REPLICAS else 1
        self._states = np.zeros((self.replicas, 3, len(member.vector)))
        self._states[:, 0] = member.vector
        count = np.arange(1, steps + 1)
        of_mean, of_square = (1 - (1 - share) ** count for share in tuning.FORGETTING)  # Adam's corrections
        self.rates = rate * (1 - (count - 1) / steps) * np.sqrt(of_square) / of_mean

    @property
    def member(self) -> Member:
        return Member(self._shrinkage, self._states[0, 0].copy())

    def advance(self, steps: slice, replica: int) -> float:
        """It returns the mean loss of a row in the replica's share of those steps' batches."""
        shrinkage, rates = self._shrinkage, self.rates[steps]
        places = np.arange(steps.start * self.batch, (steps.start + len(rates)) * self.batch)
        batches = self._rows[places.reshape(-1, self.batch)[:, replica :: self.replicas] % len(self._rows)]
        costs = shrinkage.units, shrinkage.penalty, tuning.COST_OF_RELEVANCE
        examples = (tuple(self._examples.located), *self._examples[1:])
        rows = examples, batches, len(self._rows) / batches.shape[1]
        return kernels.adam(self._states[replica], *costs, shrinkage.start, *rows, rates, tuning.FORGETTING)

    def average(self) -> None:
        if self.replicas > 1:
            self._states[:] = self._states.mean(axis=0)


def descend(descents: Sequence[Descent], on_step: OnStep, reports: int = 1) -> list[Member]:
    """Run equally long schedules to their end, telling the loss at least `reports` times."""
    first = descents[0]
    steps, work = len(first.rates), 3 * first.batch * len(first.member.vector)
    length = max(min(math.ceil(steps / reports), int(_ROUND_WORK / work)), 1)
    apart = length if first.replicas == 1 else tuning.STEPS_APART
    replicas = [(descent, replica) for descent in descents for replica in range(descent.replicas)]
    for start in range(0, steps, length):
        end = min(start + length, steps)
        losses: list[float] = []
        for step in range(start, end, apart):
            part = slice(step, min(step + apart, end))
            losses += each(lambda pair: pair[0].advance(part, pair[1]), replicas)  # noqa: B023
            for descent in descents:
                descent.average()
        on_step(loss=sum(losses) / len(losses))
    return [descent.member for descent in descents]
