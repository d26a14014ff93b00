"""The rules as text. Every number is printed in full, so the text computes what the model does."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fnett.arrays import Floats
from fnett.data.features import Feature
from fnett.families.rules.table import RuleTable

_SOFT = (
    '"x is at least 10 ± 2" holds not at all up to 8, by half at 10, fully from 12, and linearly between.',
    '"At most" is its mirror image. A rule adds its points times the product of how far its conditions hold.',
)


def _number(value: float) -> str:
    return f"{value:.15g}"


def _condition(rules: RuleTable, condition: int, features: Sequence[Feature]) -> str:
    feature = features[int(rules.feature[condition])]
    rising, width = rules.sign[condition] > 0, rules.width[condition]
    if feature.is_indicator:
        return feature.statement(bool(rising))
    bound = f"{feature.input} is at {'least' if rising else 'most'} {_number(rules.threshold[condition])}"
    return f"{bound} ± {_number(width)}" if width else bound


def premise(rules: RuleTable, rule: int, features: Sequence[Feature]) -> str:
    return " AND ".join(_condition(rules, condition, features) for condition in rules.conditions(rule))


def _points(points: Floats, outputs: Sequence[str], digits: int = 15) -> str:
    order = np.argsort(-points, kind="stable")
    return ", ".join(f"{points[own]:+.{digits}g} to {outputs[own]}" for own in order if points[own])


def lines(rules: RuleTable, features: Sequence[Feature], outputs: Sequence[str]) -> list[str]:
    start = ", ".join(f"{_number(value)} for {name}" for name, value in zip(outputs, rules.base, strict=True))
    listed = [
        f"{rule + 1}. IF {premise(rules, rule, features)} THEN {_points(points, outputs)}"
        for rule, points in enumerate(rules.points)
    ]
    return [f"Start from {start}", *listed, *(["", *_SOFT] if rules.width.any() else [])]


def table(rules: RuleTable, features: Sequence[Feature], outputs: Sequence[str]) -> pd.DataFrame:
    """A row for the start and for each rule, with a column of points for each output."""
    frame = pd.DataFrame(np.vstack([rules.base, rules.points]), columns=list(outputs))
    premises = ["always", *(premise(rules, rule, features) for rule in range(len(rules)))]
    frame.insert(0, "if", premises, allow_duplicates=True)
    frame.insert(0, "rule", np.arange(len(frame)), allow_duplicates=True)
    return frame


def reasons(
    rules: RuleTable, inputs: Floats, features: Sequence[Feature], outputs: Sequence[str], order: Floats
) -> list[str]:
    """For each row, the start and every rule that fired, with the points that it added.

    `order` is (rules, rows): the rule with the highest comes first.
    """
    premises = [f"rule {rule + 1} ({premise(rules, rule, features)})" for rule in range(len(rules))]
    start = f"start: {_points(rules.base, outputs) or 0}"
    found = []
    for strengths, ranks in zip(rules.strengths(inputs).T, np.argsort(-order.T, kind="stable"), strict=True):
        fired = ranks[strengths[ranks] > 0]
        added = (
            f"{premises[rule]}: {_points(rules.points[rule] * strengths[rule], outputs, 6)}" for rule in fired
        )
        found.append("; ".join([*added, start]))
    return found
