"""What the rules minimise on some rows, and refitting all their numbers to it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dtrtri

from fnett.arrays import Bools, Floats, Ints
from fnett.families.rules import kernels, settings
from fnett.families.rules.likelihood import Likelihood
from fnett.families.rules.table import RuleTable
from fnett.numerics.lbfgs import lbfgs
from fnett.numerics.loop import minimise

_SHARPEST = 1e-9  # the width, in spreads, at which the kernels take a step


@dataclass(frozen=True)
class Objective:
    """The negative log-likelihood, plus a cost for each condition, plus three priors.

    A rule's points follow Student's t, whose heavy tails let one rule be strong rather than be repeated. The
    logarithm of a width is Gaussian about the input's spread. A ramp's ends are drawn into the input's range.
    """

    columns: Floats
    """(features, rows)"""
    indicators: Bools
    """The features that are 0 or 1. A condition on one has nothing to fit."""
    likelihood: Likelihood
    prior: settings.Prior = settings.PRIORS[0]

    def take(self, rows: Ints) -> "Objective":
        columns = np.ascontiguousarray(self.columns[:, rows])
        return replace(self, columns=columns, likelihood=self.likelihood.take(rows))

    @cached_property
    def ranges(self) -> Floats:
        """(2, features)"""
        return np.array([self.columns.min(axis=1), self.columns.max(axis=1)])

    @cached_property
    def spreads(self) -> Floats:
        """Half the span of the middle 80%, so that outliers do not count. The deviation, where that is 0."""
        low, high = np.quantile(self.columns, [0.1, 0.9], axis=1)
        spreads = np.where(high > low, (high - low) / 2, self.columns.std(axis=1))
        return np.where(spreads > 0, spreads, 1.0)

    @property
    def ridge(self) -> float:
        """The prior's precision for a rule that has no points yet."""
        return (self.prior.points * self.likelihood.usual_points) ** -2

    def _ridges(self, rules: RuleTable) -> Floats:
        """(rules,): the prior's pull on each rule's points, for each point."""
        return np.asarray(
            self.ridge / (1 + self.ridge * (rules.points**2).sum(axis=1) / settings.POINTS_TAIL)
        )

    def no_rules(self) -> RuleTable:
        base, none, nowhere = self.likelihood.base(), np.empty(0), np.empty(0, dtype=np.int64)
        conditions = {"rule": nowhere, "feature": nowhere, "sign": none, "threshold": none, "width": none}
        return RuleTable(base=base, points=np.empty((0, len(base))), **conditions)

    def _shape(self, rules: RuleTable) -> tuple[Floats, Ints, Ints, Floats, Floats]:
        """The kernels' first arguments."""
        width = np.maximum(rules.width, _SHARPEST * self.spreads[rules.feature])
        threshold = rules.threshold - rules.sign * (width - rules.width)  # a step includes its threshold
        return self.columns, rules.rule, rules.feature, threshold, rules.sign / (2 * width)

    def strengths(self, rules: RuleTable) -> Floats:
        return kernels.strengths(*self._shape(rules), len(rules))

    def scores(self, rules: RuleTable, strengths: Floats | None = None) -> Floats:
        """(outputs, rows)"""
        strengths = self.strengths(rules) if strengths is None else strengths
        return np.asarray(rules.base[:, None] + rules.points.T @ strengths)

    def grams(self, rules: RuleTable, strengths: Floats, curvature: Floats) -> Floats:
        """(outputs, 1 + rules, 1 + rules): the Hessian over the base and the points of each output."""
        design = np.vstack([np.ones(strengths.shape[1]), strengths])
        ridge = np.diag(np.r_[1e-3, self._ridges(rules)])
        return np.array([(design * own) @ design.T + ridge for own in curvature])

    def loss(self, rules: RuleTable) -> tuple[float, Floats, Floats]:
        """With its gradients over [base; points] and over [thresholds; log widths]."""
        shape = self._shape(rules)
        strengths = kernels.strengths(*shape, len(rules))
        loss, by_score = self.likelihood.loss(self.scores(rules, strengths))
        ridges = self._ridges(rules)
        loss += settings.POINTS_TAIL / 2 * np.log(self.ridge / ridges).sum()
        by_points = np.concatenate(
            [by_score.sum(axis=1)[None], strengths @ by_score.T + ridges[:, None] * rules.points]
        )
        by_shape = kernels.pull_back(*shape, strengths, rules.points @ by_score, False)
        about = self.spreads, self.ranges, self.prior.width, settings.OVERSHOOT_PRIOR
        loss += kernels.shape_prior(rules.feature, rules.threshold, rules.width, *about, by_shape)
        return float(loss + self.prior.condition_cost * len(rules.rule)), by_points, by_shape

    def refit(
        self,
        rules: RuleTable,
        steps: int = settings.REFIT_STEPS,
        free: Bools | None = None,
        shapes: bool = True,
    ) -> tuple[RuleTable, float]:
        """By L-BFGS, in coordinates that whiten the points and give each threshold and width unit curvature.

        Only the `free` points move, and the conditions only with `shapes`.
        """
        strengths = self.strengths(rules)
        curvature = self.likelihood.curvature(self.scores(rules, strengths))
        moving = np.ones((len(rules.base), 1 + len(rules)), dtype=bool)
        if free is not None:
            moving[:, 1:] = free.T
        both = moving[:, :, None] & moving[:, None, :]
        factors = np.linalg.cholesky(
            np.where(both, self.grams(rules, strengths, curvature), np.eye(1 + len(rules)))
        )
        whiten = np.array([dtrtri(factor, lower=True)[0] for factor in factors]) * both
        bends = kernels.pull_back(*self._shape(rules), strengths, rules.points**2 @ curvature, True)
        # A new rule has no points and so no curvature yet: this keeps its first steps short.
        caution = np.array([np.maximum(rules.width, 1e-100) ** -2, np.ones(len(rules.width))]) * 4
        units = (shapes & (rules.width > 0)) / np.sqrt(bends + caution)

        def moved(step: Floats) -> RuleTable:
            points = (step[: moving.size].reshape(len(moving), 1, -1) @ whiten)[:, 0].T
            shift, stretch = step[moving.size :].reshape(2, -1) * units
            return rules.but(
                base=rules.base + points[0],
                points=rules.points + points[1:],
                threshold=rules.threshold + shift,
                width=rules.width * np.exp(np.maximum(np.minimum(stretch, 20), -20)),
            )

        def loss_and_gradient(step: Floats) -> tuple[float, Floats]:
            loss, by_points, by_shape = self.loss(moved(step))
            return loss, np.concatenate(
                [(whiten @ by_points.T[:, :, None]).ravel(), (by_shape * units).ravel()]
            )

        best = minimise(lbfgs(loss_and_gradient, np.zeros(moving.size + units.size)), steps=steps)
        return moved(best.x), best.loss
