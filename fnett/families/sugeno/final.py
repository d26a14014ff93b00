"""From the trials' many networks to one, trained on all the rows.

The best trials together predict better than any one of their networks. So the final network learns from the
rows and from jittered copies of them, whose targets are those teachers' consensus. It so takes on much of
their accuracy and calibration, often with far fewer rules than they have.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.families.sugeno.goals import Goal
from fnett.families.sugeno.grid import Grid
from fnett.families.sugeno.learner import MANY_ROWS, Trial, steps_for
from fnett.families.sugeno.lessons import Lessons
from fnett.families.sugeno.network import SINGLE, Networks
from fnett.families.sugeno.polish import affordable_steps, polish
from fnett.families.sugeno.premises import SAMPLE_ROWS, Premises
from fnett.families.sugeno.prior import Prior
from fnett.interfaces.trainer import OnStep

_COPIES_OF_A_ROW = 30
_JITTER = 0.55  # at most this share of the difference between two random rows
_FINAL_STEPS, _FINAL_RATE = 200, 0.05
_FRESH_STEPS, _FRESH_RATE = 400, 0.1
_GRID_STEPS = 160
_CRISPNESS = 4.0  # with the teachers to lean on, rules can start distinct enough to read
_TOLERANCE = 0.06  # the share of the loss that plainer rules may add on unseen copies


class Final:
    def __init__(
        self,
        inputs: Floats,
        goal: Goal,
        best: Trial,
        teachers: Sequence[Trial],
        rng: np.random.Generator,
        on_step: OnStep,
    ) -> None:
        self._goal, self._best, self._teachers = goal, best, teachers
        self._rng, self._on_step = rng, on_step
        self._inputs = best.setting.encoding.apply(inputs, best.vector.dtype)
        rows = rng.permutation(len(inputs))[:SAMPLE_ROWS]
        self._sample = self._inputs[rows], goal.targets(rows)
        self._relevance = best.relevance.mean(axis=0, keepdims=True)

    def continued(self) -> Networks:
        """The best trial, trained on from the fold that fits all the rows best."""
        best, (inputs, targets), rows = self._best, self._sample, len(self._inputs)
        outputs = np.concatenate([network.outputs(inputs) for network in best.networks])
        fold = int(self._goal.losses(outputs, targets, best.spread)[0].sum(axis=1).argmin())
        prior, start = best.prior.of_network(fold), best.vector.reshape(len(outputs), -1)[fold]
        if not best.polished:
            return self._taught(prior, start, max(_FINAL_STEPS, steps_for(rows) // 2), _FINAL_RATE)
        targets, steps = self._goal.targets(np.arange(rows)), 3 * max(affordable_steps(best.prior, rows), 0)
        return prior.networks(polish(prior, start, self._inputs, targets, best.spread, steps, self._on_step))[
            0
        ]

    def plainest(self, sizes: Sequence[int]) -> Networks:
        """The smallest of these ascending sizes that does about as well as `continued`, or else that."""
        network = self.continued()
        sizes = [size for size in sizes if 1 < size <= self._best.prior.rules]
        # Where real rows outnumber the copies, the search's count of rules is what the rows need.
        if not sizes or self._best.polished or len(self._inputs) > MANY_ROWS:
            return network
        exam, answers = self._copies(SAMPLE_ROWS)

        def mark(student: Networks) -> float:
            return float(self._goal.judge(student.outputs(exam)[0], answers)[0].mean())

        first = mark(network)
        pass_mark = first + _TOLERANCE * max(first, self._best.losses.mean()) + self._goal.negligible
        for rules in reversed(sizes):
            premises = Premises.at_clusters(rules, [self._sample], self._relevance, _CRISPNESS, self._rng)
            if mark(student := self._fresh(premises, _FRESH_STEPS)) > pass_mark:
                break
            network = student
        return network

    def on_grid(self, grid: Grid) -> Networks:
        steps = max(_GRID_STEPS, steps_for(len(self._inputs)))
        return self._fresh(Premises.on_grid(grid, self._sample[0], 1), steps)

    def _fresh(self, premises: Premises, steps: int) -> Networks:
        prior = Prior(premises, self._goal.outputs, self._best.setting.penalty)
        return self._taught(prior, prior.start(self._relevance), steps, _FRESH_RATE)

    def _taught(self, prior: Prior, start: Floats, steps: int, rate: float) -> Networks:
        return prior.networks(self._lessons.teach(prior, start, steps, rate, self._rng, self._on_step))[0]

    @cached_property
    def _lessons(self) -> Lessons:
        real = len(self._inputs)
        copies, consensus = self._copies(min(MANY_ROWS, _COPIES_OF_A_ROW * real))

        def targets(rows: Ints) -> Floats:
            known = self._goal.targets(np.minimum(rows, real - 1))
            return np.where(rows < real, known, consensus.take(rows - real, axis=1, mode="clip"))

        weights = np.ones((1, real + len(copies)), dtype=SINGLE)
        return Lessons(np.vstack([self._inputs, copies]), targets, weights, self._goal, self._best.spread)

    def _copies(self, count: int) -> tuple[Floats, Floats]:
        """Jittered rows and their targets. Differences of rows keep the inputs' correlations."""
        centre, one, other = self._inputs[self._rng.integers(len(self._inputs), size=(3, count))]
        copies = centre + (one - other) * (_JITTER * self._rng.random((count, 1), dtype=SINGLE))
        opinions = [
            (network.outputs(copies)[0], trial.spread)
            for trial in self._teachers
            for network in trial.networks
        ]
        return copies, self._goal.consensus(opinions).astype(SINGLE)
