"""Rules as arrays, and what they compute."""

from typing import Self

import numpy as np
from pydantic import model_validator

from fnett.arrays import Floats, Ints
from fnett.options import Stored


class RuleTable(Stored):
    """A zero-order Takagi-Sugeno system with a weighted sum:

        scores = base + sum over rules r of points[r] x the product of the degrees of r's conditions
        degree = clip(1/2 + sign (x[feature] - threshold) / (2 width), 0, 1)

    A width of 0 is a step that includes its threshold. `base` is (outputs,), `points` is (rules, outputs),
    and the other arrays are (conditions,), in the order of `rule`.
    """

    base: Floats
    points: Floats
    rule: Ints
    feature: Ints
    sign: Floats
    threshold: Floats
    width: Floats

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        parts = (self.feature, self.sign, self.threshold, self.width)
        if self.points.shape[1:] != self.base.shape or any(part.shape != self.rule.shape for part in parts):
            raise ValueError("the rules' arrays do not fit each other")
        if not np.array_equal(np.unique(self.rule), np.arange(len(self.points))):
            raise ValueError("each rule needs a condition, and each condition a rule")
        return self

    def __len__(self) -> int:
        return len(self.points)

    @property
    def parameters(self) -> int:
        return sum(int(np.count_nonzero(part)) for part in (self.base, self.points, self.width)) + len(
            self.rule
        )

    def conditions(self, rule: int) -> Ints:
        return np.flatnonzero(self.rule == rule)

    def degree(self, condition: int, inputs: Floats) -> Floats:
        """(rows,), for inputs (rows, features)."""
        beyond = self.sign[condition] * (inputs[:, self.feature[condition]] - self.threshold[condition])
        width = self.width[condition]
        return np.asarray(np.clip(0.5 + beyond / (2 * width), 0, 1) if width else beyond >= 0, dtype=float)

    def strengths(self, inputs: Floats) -> Floats:
        """(rules, rows): how far each rule holds."""
        found = np.ones((len(self), len(inputs)))
        for condition, rule in enumerate(self.rule):
            found[rule] *= self.degree(condition, inputs)
        return found

    def scores(self, inputs: Floats) -> Floats:
        """(rows, outputs). Rules are added in order, so that a row's answer never depends on other rows."""
        total = np.tile(self.base[:, None], len(inputs))
        for strength, points in zip(self.strengths(inputs), self.points, strict=True):
            for output in np.flatnonzero(points):
                total[output] += points[output] * strength
        return total.T

    def but(self, **arrays: Floats | Ints) -> Self:
        return self.model_copy(update=arrays)

    def with_rule(self, kept: Ints, feature: int, sign: float, threshold: float, width: float) -> Self:
        """One more rule with no points: copies of the conditions `kept`, and a new one."""
        new = {"feature": feature, "sign": sign, "threshold": threshold, "width": width}
        parts = {name: np.r_[getattr(self, name), getattr(self, name)[kept], new[name]] for name in new}
        return self.but(
            rule=np.r_[self.rule, np.full(len(kept) + 1, len(self))],
            points=np.vstack([self.points, np.zeros_like(self.base)]),
            **parts,
        )

    def take(self, rules: Ints) -> Self:
        """These rules, in this order."""
        own = [self.conditions(rule) for rule in rules]
        kept = np.concatenate([np.empty(0, dtype=np.int64), *own])
        return self.but(
            points=self.points[rules],
            rule=np.repeat(np.arange(len(own)), [len(conditions) for conditions in own]),
            **{name: getattr(self, name)[kept] for name in ("feature", "sign", "threshold", "width")},
        )
