"""The tests behind a comparison."""

import math
from collections.abc import Sequence


def mean_and_spread(values: Sequence[float]) -> tuple[float | None, float | None]:
    """The mean and the sample standard deviation, each None where there are too few values."""
    if not values:
        return None, None
    mean = math.fsum(values) / len(values)
    if len(values) == 1:
        return mean, None
    if min(values) == max(values):
        return values[0], 0.0
    return mean, math.hypot(*(value - mean for value in values)) / math.sqrt(len(values) - 1)


def paired_p_value(differences: Sequence[float], resampled_share: float | None) -> float | None:
    """Two-sided p of a paired t-test, or None where the differences show no variance to test against.

    Resampled splits share training rows, so their differences are correlated and a plain test rejects far
    too often. Nadeau and Bengio (2003) widen the variance by n_test / n_train:
    t = mean / sqrt((1 / n + n_test / n_train) variance).
    """
    mean, spread = mean_and_spread(differences)
    if mean is None or not spread:
        return 1.0 if mean == spread == 0 else None
    overlap = resampled_share / (1 - resampled_share) if resampled_share else 0.0
    t = mean / (spread * math.sqrt(1 / len(differences) + overlap))
    return two_sided_tail(t, len(differences) - 1)


def two_sided_tail(t: float, freedom: int) -> float:
    """P(|T| > |t|) for Student's T. Importing scipy for it would double the time that `compare` takes.

    With c = freedom / (freedom + t^2), the terms a_k, where a_(k+2) = a_k c (k + 1) / (k + 2), add up to it
    from k = freedom on, and their sum from k = 0 or 1 on is known (Abramowitz and Stegun, 26.7.3 and 26.7.4).
    So the first terms are taken from that sum, unless the difference is so small that it loses its digits.
    """
    angle, k = math.atan2(math.sqrt(freedom), abs(t)), freedom % 2
    c = math.sin(angle) ** 2
    term, tail = (math.sin(2 * angle) / math.pi, 2 * angle / math.pi) if k else (math.cos(angle), 1.0)
    while k < freedom:
        tail, term, k = tail - term, term * c * (k + 1) / (k + 2), k + 2
    if tail < 1e-4:
        tail = 0.0
        while term > 1e-16 * tail:
            tail, term, k = tail + term, term * c * (k + 1) / (k + 2), k + 2
    return tail


def holm(p_values: Sequence[float], family: int = 0) -> list[float]:
    """Holm's step-down correction for a `family` of tests, of which these were made, or all."""
    family = max(family, len(p_values))
    corrected = [0.0] * len(p_values)
    highest = 0.0
    for smaller, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        corrected[index] = highest = max(highest, min(1.0, (family - smaller) * p_values[index]))
    return corrected
