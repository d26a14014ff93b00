"""Making fitted rules short to write: few points, and round numbers, as far as the rows cannot object."""

import math
from collections.abc import Iterator

import numpy as np

from fnett.arrays import Floats
from fnett.families.rules import settings
from fnett.families.rules.objective import Objective
from fnett.families.rules.table import RuleTable


def round_numbers(value: float, scale: float) -> Iterator[float]:
    """Ever closer to `value`: multiples of 10, 5, 1, 0.5, 0.1 and so on, from a step near `scale`."""
    for power in range(top := math.floor(math.log10(scale)) + 1, top - 9, -1):
        for step in (1, 0.5):
            yield round(round(value / (step * 10.0**power)) * step * 10.0**power, 1 - power) + 0.0


def with_round_conditions(objective: Objective, rules: RuleTable) -> RuleTable:
    """Each threshold and width becomes the roundest number that costs little. A tiny width becomes 0."""
    loss = objective.loss(rules)[0]
    for condition in np.flatnonzero(rules.width):
        width, own = rules.width[condition], np.arange(len(rules.rule)) == condition
        may_be_step = width < settings.SHARP * objective.spreads[rules.feature[condition]]
        for name in ("threshold", "width"):
            values = getattr(rules, name)
            for value in dict.fromkeys(round_numbers(values[condition], 3 * width)):
                trial = rules.but(**{name: np.where(own, value, values)})
                trial_loss = objective.loss(trial)[0] if may_be_step or trial.width[condition] else math.inf
                if trial_loss <= loss + settings.ROUNDING_COST * 2:  # the points have yet to adapt
                    rules, loss = trial, trial_loss
                    break
    return rules


def with_few_points(objective: Objective, rules: RuleTable, shiftable: bool) -> RuleTable:
    """Points that hardly matter become 0. Where they are `shiftable`, as those of classes are, adding one
    number to all of a rule's changes nothing, and so its lower median becomes 0 first.
    """
    points = rules.points
    if shiftable:
        points = points - np.sort(points, axis=1)[:, [(points.shape[1] - 1) // 2]]
    rules = rules.but(points=points)
    for cost in settings.PRUNING_COSTS:
        free = rules.points**2 * _bends(objective, rules)[1:] / 2 > cost
        rules = objective.refit(rules.but(points=rules.points * free), free=free)[0]
    return rules.take(np.flatnonzero(rules.points.any(axis=1)))


def with_round_points(
    objective: Objective, rules: RuleTable, offset: Floats, scale: Floats, shiftable: bool
) -> RuleTable:
    """In the targets' own units, which are `offset` + `scale` x the scores."""
    slack = np.sqrt(2 * settings.ROUNDING_COST / _bends(objective, rules))
    sizes = np.abs(rules.points)
    # Points change by a quarter at most, unless they are as nothing beside the others of their rule.
    trifling = (sizes <= slack[1:]) & (sizes < sizes.max(axis=1, keepdims=True, initial=0) / 4)
    points = _rounded(np.where(trifling, 0, rules.points) * scale, np.minimum(slack[1:], sizes / 4) * scale)
    rules = objective.refit(
        rules.but(points=points / scale), free=np.zeros(points.shape, bool), shapes=False
    )[0]
    base = offset + scale * (rules.base - shiftable * rules.base.min())
    return rules.but(points=points, base=_rounded(base, np.minimum(slack[0], 0.25) * scale))


def _bends(objective: Objective, rules: RuleTable) -> Floats:
    """(1 + rules, outputs): the loss's curvature in the base and in each of the points."""
    strengths = objective.strengths(rules)
    curvature = objective.likelihood.curvature(objective.scores(rules, strengths))
    return np.asarray(objective.grams(rules, strengths, curvature).diagonal(axis1=1, axis2=2).T)


def _rounded(values: Floats, slack: Floats) -> Floats:
    def roundest(value: float, slack: float) -> float:
        near = (own for own in round_numbers(value, 1e3 * slack) if abs(own - value) <= slack)
        return next(near, value) if slack else value

    return np.asarray(np.vectorize(roundest, otypes=[float])(values, slack))
