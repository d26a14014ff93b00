"""From the candidates' many networks to one, trained on all the rows.

The best candidates together predict better than any one of their networks. So the final network learns from
the rows and from jittered copies of them, whose targets are those teachers' consensus. It so takes on much of
their accuracy and calibration, often with far fewer rules than they have.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fnett.arrays import Floats
from fnett.families.sugeno import premises, tuning
from fnett.families.sugeno.curves import Knots
from fnett.families.sugeno.grid import RuleGrid
from fnett.families.sugeno.likelihoods import Likelihood, calibrated_loss, targets_of
from fnett.families.sugeno.network import expand
from fnett.families.sugeno.precision import SINGLE
from fnett.families.sugeno.projection import affordable_steps, variable_projection
from fnett.families.sugeno.shrinkage import Member, Shrinkage
from fnett.families.sugeno.stochastic import Descent, Examples, descend
from fnett.families.sugeno.validation import Candidate, steps_for
from fnett.interfaces.trainer import OnStep
from fnett.numerics.threads import each

_REPORTS = 10  # points on the learning curve for each network


class Distillation:
    """Makes final networks, with curves at the given `knots` only."""

    def __init__(
        self,
        inputs: Floats,
        likelihood: Likelihood,
        best: Candidate,
        teachers: Sequence[Candidate],
        knots: Knots,
        rng: np.random.Generator,
        on_step: OnStep,
    ) -> None:
        self._likelihood, self._best, self._teachers = likelihood, best, teachers
        self._rng, self._on_step = rng, on_step
        coordinates = best.setting.coordinates
        self._inputs = coordinates.warp.apply(inputs) if best.projected else coordinates.located.inputs
        self._sample = rng.permutation(len(inputs))[: tuning.SAMPLE_ROWS]
        self._relevance, self._knots = best.relevance.mean(axis=0), knots

    def continued(self) -> Member:
        """The best candidate, trained on from the fold that fits all the rows best."""
        best, likelihood = self._best, self._likelihood
        located = best.setting.coordinates.located.take(self._sample)
        known = targets_of(likelihood, self._sample).T, likelihood.weights[self._sample], best.dispersion
        start = min(best.members, key=lambda member: likelihood.losses(member.outputs(located), *known).sum())
        return self._refined(start.rebuilt(self._knots, best.setting.penalty))

    def plainest(self, sizes: Sequence[int]) -> Member:
        """The smallest of these ascending sizes that does about as well as `continued`, or else that."""
        member, best = self.continued(), self._best
        # Where real rows outnumber the copies, the search's count of rules is what the rows need.
        if best.rules == 1 or best.projected or len(self._inputs) > tuning.MANY_ROWS:
            return member
        unseen, consensus = self._copies(tuning.UNSEEN_COPIES)
        located = self._knots.locate(unseen)

        def disagreement(student: Member) -> float:
            return calibrated_loss(self._likelihood, student.outputs(located), consensus, np.ones(1, SINGLE))

        first = disagreement(member)
        allowed = first + tuning.TOLERANCE * max(first, best.loss) + self._likelihood.negligible
        # Even where the search kept the first size, rules that start more distinct read better.
        smaller = [size for size in sizes if 1 < size < best.rules]
        for rules in reversed(smaller or [size for size in sizes[:1] if size > 1]):
            sample = self._sample[: max(tuning.CLUSTERED_ROWS, 10 * rules)]
            known = self._inputs[sample], targets_of(self._likelihood, sample)
            start = premises.at_clusters(rules, *known, self._relevance, tuning.FINAL_CRISPNESS, self._rng)
            if disagreement(student := self._fresh(start, tuning.FRESH_STEPS)) > allowed:
                break
            member = student
        return member

    def pruned(self, member: Member) -> Member:
        """Without the rules that are the strongest on no training row. The others train on.

        A projected fit draws its last digits from rules that never lead, so there a row's worth of strength
        is enough.
        """
        while True:
            network, covered = member.network()[0], np.zeros(member.shrinkage.rules)
            for block in network.blocks(len(self._inputs)):
                strengths = network.strengths(expand(self._inputs[block]))[0]
                covered += np.bincount(strengths.argmax(axis=0), minlength=len(covered))
                covered += strengths.sum(axis=1) * self._best.projected
            if covered.min() >= 1:
                return member
            member = self._refined(member.with_rules(covered >= 1))

    def on_grid(self, grid: RuleGrid) -> Member:
        steps = max(tuning.GRID_STEPS, steps_for(len(self._inputs)))
        return self._fresh(premises.on_grid(grid, self._inputs[self._sample]), steps)

    def _refined(self, member: Member) -> Member:
        best, rows = self._best, len(self._inputs)
        if not best.projected:
            return self._taught(member, max(tuning.FINAL_STEPS, steps_for(rows) // 2), tuning.FINAL_RATE)
        steps = 3 * max(affordable_steps(member.shrinkage, len(best.members), rows), 0)
        targets = self._likelihood.targets.T
        return variable_projection(member, self._inputs, targets, best.dispersion, steps, self._on_step)

    def _fresh(self, start: premises.Premises, steps: int) -> Member:
        shrinkage = Shrinkage(start, self._knots, self._likelihood, self._best.setting.penalty)
        return self._taught(Member.at_start(shrinkage, self._relevance), steps, tuning.FRESH_RATE)

    def _taught(self, member: Member, steps: int, rate: float) -> Member:
        if self._likelihood.strata is None:
            steps = round(steps * tuning.STEPS_FOR_VALUES)
        rows = self._rng.permutation(len(self._examples.weights))
        return descend([Descent(member, self._examples, rows, steps, rate)], self._on_step, _REPORTS)[0]

    @cached_property
    def _examples(self) -> Examples:
        likelihood = self._likelihood
        variances = likelihood.variances(self._best.dispersion)
        if len(self._inputs) > 10 * tuning.MOST_COPIES:  # the copies would not be heard
            known = likelihood.targets, likelihood.target_of_row, likelihood.weights
            return Examples(self._knots.locate(self._inputs), *known, variances)
        copies, consensus = self._copies(min(tuning.MOST_COPIES, tuning.COPIES_OF_A_ROW * len(self._inputs)))
        return Examples(
            self._knots.locate(np.vstack([self._inputs, copies])),
            np.ascontiguousarray(np.vstack([likelihood.targets, consensus.T])),
            np.concatenate([likelihood.target_of_row, len(likelihood.targets) + np.arange(len(copies))]),
            np.concatenate([likelihood.weights, np.ones(len(copies), SINGLE)]),
            variances,
        )

    def _copies(self, count: int) -> tuple[Floats, Floats]:
        """Jittered rows and their targets, as (outputs, rows). Differences of rows keep correlations."""
        weights = self._likelihood.weights.astype(float)
        rows = self._rng.choice(len(weights), (3, count), p=weights / weights.sum())
        centre, one, other = self._inputs[rows]
        copies = centre + (one - other) * (tuning.JITTER * self._rng.random((count, 1), dtype=SINGLE))
        located = self._best.setting.coordinates.knots.locate(copies)
        teachers = [
            (member, candidate.dispersion) for candidate in self._teachers for member in candidate.members
        ]
        opinions = list(each(lambda teacher: (teacher[0].outputs(located), teacher[1]), teachers))
        return copies, self._likelihood.consensus(opinions).astype(SINGLE)
