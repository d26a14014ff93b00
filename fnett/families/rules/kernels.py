"""The rules' strengths and their derivatives, for the fit. `columns` is (features, rows)."""

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.compiled import kernel

_RULES = "f8[:, ::1], i8[::1], i8[::1], f8[::1], f8[::1]"


@kernel(f"f8[:, ::1]({_RULES}, i8)")
def strengths(
    columns: Floats, rule: Ints, feature: Ints, threshold: Floats, slope: Floats, rules: int
) -> Floats:
    """(rules, rows): the product of clip(1/2 + slope (x - threshold), 0, 1) over each rule's conditions."""
    found = np.ones((rules, columns.shape[1]))
    for c in range(len(rule)):
        x, own, t, s = columns[feature[c]], found[rule[c]], threshold[c], slope[c]
        for i in range(len(x)):
            own[i] *= min(max(0.5 + s * (x[i] - t), 0.0), 1.0)
    return found


@kernel(f"f8[:, ::1]({_RULES}, f8[:, ::1], f8[:, ::1], b1)")
def pull_back(
    columns: Floats,
    rule: Ints,
    feature: Ints,
    threshold: Floats,
    slope: Floats,
    strength: Floats,
    weights: Floats,
    squared: bool,
) -> Floats:
    """(2, conditions): the sum over rows of `weights` times d strength / d threshold, and / d log width.

    With `squared`, of the derivatives' squares. `strength` and `weights` are (rules, rows).
    """
    sums = np.zeros((2, len(rule)))
    for c in range(len(rule)):
        x, own, weight, t, s = (
            columns[feature[c]],
            strength[rule[c]],
            weights[rule[c]],
            threshold[c],
            slope[c],
        )
        by_threshold = by_width = 0.0
        for i in range(len(x)):
            rise = s * (x[i] - t)
            others = own[i] / max(0.5 + rise, 1e-12) if abs(rise) < 0.5 else 0.0
            first, second = -others * s, -others * rise
            by_threshold += weight[i] * (first * first if squared else first)
            by_width += weight[i] * (second * second if squared else second)
        sums[0, c], sums[1, c] = by_threshold, by_width
    return sums
