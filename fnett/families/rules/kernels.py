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


@kernel("f8(i8[::1], f8[::1], f8[::1], f8[::1], f8[:, ::1], f8, f8, f8[:, ::1])")
def shape_prior(
    feature: Ints,
    threshold: Floats,
    width: Floats,
    spreads: Floats,
    ranges: Floats,
    log_width_scale: float,
    overshoot_scale: float,
    gradient: Floats,
) -> float:
    """Half the squares of each log(width / spread), and of how far a ramp's ends pass the input's range.

    Each is in units of its scale. `gradient`, shaped as `pull_back` gives it, gains their derivatives.
    """
    total = 0.0
    for c in range(len(feature)):
        spread, unit = spreads[feature[c]], overshoot_scale * spreads[feature[c]]
        softness = np.log(width[c] / spread) / log_width_scale if width[c] > 0 else 0.0
        below = max(ranges[0, feature[c]] - threshold[c] + width[c], 0.0) / unit
        above = max(threshold[c] + width[c] - ranges[1, feature[c]], 0.0) / unit
        gradient[0, c] += (above - below) / unit
        gradient[1, c] += softness / log_width_scale + (below + above) * width[c] / unit
        total += softness * softness + below * below + above * above
    return total / 2
