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
    """One network's schedule, in which the rate falls to zero, so that the last point is the best."""

    def __init__(self, member: Member, examples: Examples, rows: Ints, steps: int, rate: float) -> None:
        self._shrinkage, self._examples, self._rows = member.shrinkage, examples, rows
        self._state = np.zeros((3, len(member.vector)))
        self._state[0] = member.vector
        # A multiple of 16 rows fills the processor's vectors.
        self.batch = min(
            int(np.clip(len(examples.weights) // (16 * tuning.BATCHES_A_PASS) * 16, *tuning.BATCH)), len(rows)
        )
        count = np.arange(1, steps + 1)
        of_mean, of_square = (1 - (1 - share) ** count for share in tuning.FORGETTING)  # Adam's corrections
        self.rates = rate * (1 - (count - 1) / steps) * np.sqrt(of_square) / of_mean

    @property
    def member(self) -> Member:
        return Member(self._shrinkage, self._state[0].copy())

    def advance(self, steps: slice) -> float:
        """It returns the mean loss of a row in those steps' batches."""
        shrinkage, rates = self._shrinkage, self.rates[steps]
        places = np.arange(steps.start * self.batch, (steps.start + len(rates)) * self.batch)
        batches = self._rows[places % len(self._rows)].reshape(-1, self.batch)
        costs = shrinkage.units, shrinkage.penalty, tuning.COST_OF_RELEVANCE
        rows = (tuple(self._examples.located), *self._examples[1:]), batches, len(self._rows) / self.batch
        return kernels.adam(self._state, *costs, shrinkage.start, *rows, rates, tuning.FORGETTING)


def descend(descents: Sequence[Descent], on_step: OnStep, reports: int = 1) -> list[Member]:
    """Run equally long schedules to their end, telling the loss at least `reports` times."""
    first = descents[0]
    steps, work = len(first.rates), 3 * first.batch * len(first.member.vector)
    length = max(min(math.ceil(steps / reports), int(_ROUND_WORK / work)), 1)
    for start in range(0, steps, length):
        part = slice(start, start + length)
        losses = list(each(lambda descent: descent.advance(part), descents))  # noqa: B023
        on_step(loss=sum(losses) / len(losses))
    return [descent.member for descent in descents]
