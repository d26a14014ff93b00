"""The word error of majority logic in closed form, for random addresses and ties broken at random."""

import numpy as np

from fnett.arrays import Floats


def _binomial(trials: int, chance: float) -> Floats:
    """The chances of 0 to `trials` successes."""
    chances = np.ones(1)
    for _ in range(trials):
        chances = np.convolve(chances, [1 - chance, chance])
    return chances


def bit_error(q: int, word_error: float) -> float:
    """A wrong word is any of the other q - 1, and q / 2 of those differ from the right one in a given bit."""
    return q / (2 * (q - 1)) * word_error


def goodman_word_error(q: int, chips: int, users: int, false_alarm: float, deletion: float) -> float:
    """The formula of Goodman, Henry and Prabhu (1980), which takes the rows to be independent.

    A wrong entry is lit with p + pF - p pF, where p = (1 - (1 - 1/q)^(users - 1)) (1 - pD).
    """
    interfered = (1 - (1 - 1 / q) ** (users - 1)) * (1 - deletion)
    wrong = _binomial(chips, interfered + false_alarm - interfered * false_alarm)
    at_most = np.cumsum(wrong)
    # The right row has n entries, no other has more, and it wins the draw among those with n: the mean of
    # 1 / (1 + ties) is the mean over k < q of P(fewer than n)^k P(at most n)^(q - 1 - k).
    k = np.arange(q)[:, None]
    right = ((at_most - wrong) ** k * at_most ** (q - 1 - k)).mean(axis=0)
    return max(float(_binomial(chips, 1 - deletion) @ (1 - right)), 0.0)


def exact_word_error(q: int, chips: int, users: int, false_alarm: float) -> float:
    """With no deletions the right row is full, so only other full rows compete. This follows their number.

    It equals the inclusion-exclusion sum, whose alternating terms cancel beyond floating point.
    """
    count = np.arange(q)
    lit = _binomial(q - 1, false_alarm)  # how many of the q - 1 wrong rows one chip lights
    for _ in range(users - 1):
        fresh = lit * (q - 1 - count) / q
        lit = lit - fresh + np.roll(fresh, 1)
    survive = np.zeros((q, q))  # [s, t]: one chip lights t of s given rows
    survive[-1] = lit
    for rows in range(q - 1, 0, -1):
        dropped = survive[rows] * count / rows
        survive[rows - 1, :rows] = (survive[rows] - dropped)[:rows] + dropped[1 : rows + 1]
    full = lit
    for _ in range(chips - 1):
        full = full @ survive
    return float(full @ (count / (count + 1)))
