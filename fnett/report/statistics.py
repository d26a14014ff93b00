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
    from scipy.special import stdtr

    overlap = resampled_share / (1 - resampled_share) if resampled_share else 0.0
    t = mean / (spread * math.sqrt(1 / len(differences) + overlap))
    return float(2 * stdtr(len(differences) - 1, -abs(t)))


def holm(p_values: Sequence[float], family: int = 0) -> list[float]:
    """Holm's step-down correction for a `family` of tests, of which these were made, or all."""
    family = max(family, len(p_values))
    corrected = [0.0] * len(p_values)
    highest = 0.0
    for smaller, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        corrected[index] = highest = max(highest, min(1.0, (family - smaller) * p_values[index]))
    return corrected
