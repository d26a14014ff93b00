"""Finding the best rule to add: a new condition alone, joined to a rule, or joined to a rule less one."""

from itertools import combinations

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.families.rules import settings
from fnett.families.rules.objective import Objective
from fnett.families.rules.table import RuleTable
from fnett.numerics.ridge import solve_ridge


class Candidates:
    """Rising conditions at each input's quantiles, narrow and wide, with their degrees on the rows."""

    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        found = [
            (feature, *shape)
            for feature, column in enumerate(objective.columns)
            for shape in _shapes(column, bool(objective.indicators[feature]))
        ]
        feature, self.threshold, self.width = np.array(found).reshape(-1, 3).T
        self.feature = feature.astype(np.int64)
        self.degrees = np.empty((len(found), objective.columns.shape[1]), dtype=np.float32)
        for degrees, (own, threshold, width) in zip(self.degrees, found, strict=True):
            column = objective.columns[own]
            degrees[:] = np.clip(0.5 + (column - threshold) / (2 * width), 0, 1) if width else column
        self.squares = self.degrees**2

    def add_best(self, rules: RuleTable) -> RuleTable | None:
        """The rules and the one that promises most, with no points yet. None if no condition splits the rows.

        A rule's gain is g^2 / 2h summed over the outputs, for the slope g and the curvature h of the loss in
        its points, once the present rules' points have adapted.
        """
        if not len(self.feature):
            return None
        objective = self.objective
        strengths = objective.strengths(rules)
        scores = objective.scores(rules, strengths)
        slope, curvature = objective.likelihood.loss(scores)[1], objective.likelihood.curvature(scores)
        stems = _stems(rules)
        degrees = np.array([rules.degree(own, objective.columns.T) for own in range(len(rules.rule))])
        reach = np.array(
            [degrees[stem].prod(axis=0) if len(stem) else np.ones(len(scores.T)) for stem in stems]
        )
        costs = objective.prior.condition_cost * np.array([len(stem) for stem in stems])
        # A rule names an input once: it reads better, and a .fis file can hold no more.
        named = np.array([(self.feature == rules.feature[stem, None]).any(axis=0) for stem in stems])
        barred = np.where(named, np.inf, costs[:, None])
        stem, condition = self._shortlist(reach, barred, slope, curvature)

        rising = reach[stem] * self.degrees[condition]
        tried = np.vstack([rising, reach[stem] - rising])
        stem, condition, sign = np.tile(stem, 2), np.tile(condition, 2), np.repeat([1.0, -1.0], len(stem))
        design = np.vstack([np.ones(len(scores.T)), strengths])
        shared = np.array([(design * own) @ tried.T for own in curvature])
        # With the prior's ridge in this projection, a copy of a rule would gain by sharing its points.
        overlaps = solve_ridge(np.array([(design * own) @ design.T for own in curvature]), shared, 1e-3)
        pulls = slope @ tried.T - ((slope @ design.T)[:, None] @ overlaps)[:, 0]
        bends = curvature @ (tried**2).T - (shared * overlaps).sum(axis=1) + objective.ridge
        # Of a condition and its opposite, which often gain the same, the one that covers fewer rows wins.
        gains = (pulls**2 / (2 * bends)).sum(axis=0) * (1 - 0.01 * tried.mean(axis=1)) - barred[
            stem, condition
        ]
        best = gains.argmax()
        new = condition[best]
        return rules.with_rule(
            stems[stem[best]], self.feature[new], sign[best], self.threshold[new], self.width[new]
        )

    def _shortlist(self, reach: Floats, costs: Floats, slope: Floats, curvature: Floats) -> tuple[Ints, Ints]:
        """The best pairs of a stem and a condition, each feature once for a stem, by a cheaper gain: only the
        stem's own points adapt, and all outputs share one curvature up to a factor.
        """
        reach, shares = reach.astype(np.float32), curvature.mean(axis=1) + 1e-12
        weights = reach**2 * (curvature / shares[:, None]).mean(axis=0).astype(np.float32)
        totals, sums = weights.sum(axis=1, keepdims=True) + 1e-6, weights @ self.degrees.T
        spreads = np.maximum(weights @ self.squares.T - sums**2 / totals, 0)
        gains = -costs
        for own, share in zip(slope.astype(np.float32), shares, strict=True):
            pulls = reach * own
            centred = pulls @ self.degrees.T - pulls.sum(axis=1, keepdims=True) * sums / totals
            gains += centred**2 / (2 * (share * spreads + self.objective.ridge))
        starts = np.flatnonzero(np.diff(self.feature, prepend=-1))
        tops = np.maximum.reduceat(gains, starts, axis=1)
        stem, place = np.unravel_index(
            np.argsort(-tops, axis=None, kind="stable")[: settings.SHORTLIST], tops.shape
        )
        ends = np.r_[starts[1:], len(self.feature)]
        best = [
            starts[at] + gains[own, starts[at] : ends[at]].argmax()
            for own, at in zip(stem, place, strict=True)
        ]
        return stem, np.array(best, dtype=np.int64)


def _shapes(column: Floats, indicator: bool) -> list[tuple[float, float]]:
    """(threshold, width) pairs: ramps across a fifth of the rows, across half, and across all."""
    if column.min() == column.max():
        return []
    if indicator:
        return [(0.5, 0.0)]
    edges = np.quantile(column, np.linspace(0.01, 0.99, settings.THRESHOLDS + 2))
    pairs = {
        (low, high) for span in (2, 5, len(edges) - 1) for low, high in zip(edges, edges[span:], strict=False)
    }
    pairs = {(low, high) for low, high in pairs if high > low} or {(column.min(), column.max())}
    return [((low + high) / 2, (high - low) / 2) for low, high in sorted(pairs)]


def _stems(rules: RuleTable) -> list[Ints]:
    """The sets of conditions that a new one may join. Equal ones stand once."""
    stems: dict[object, Ints] = {(): np.empty(0, dtype=np.int64)}
    for rule in range(len(rules)):
        own = rules.conditions(rule)
        for size in range(max(len(own) - 1, 1), min(len(own), settings.MOST_CONDITIONS - 1) + 1):
            for stem in map(np.array, combinations(own, size)):
                shapes = zip(rules.feature[stem], rules.sign[stem], rules.threshold[stem], strict=True)
                stems.setdefault(frozenset(shapes), stem)
    return list(stems.values())
