"""Whether one model's held-out losses are really lower than another's."""

import math

from fnett.arrays import Floats


def paired_lead(challenger: Floats, incumbent: Floats) -> float:
    """By how many standard errors the challenger's losses are lower, pair by pair: the paired t statistic.

    The pairs should be independent: rows of a table, or blocks of a series.
    """
    gains = incumbent - challenger
    return float(gains.mean() * math.sqrt(len(gains) - 1) / (gains.std() + 1e-100))
