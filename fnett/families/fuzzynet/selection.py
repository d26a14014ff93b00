"""Choosing among networks by their errors on training rows that were held out from them.

Errors are each row's `mse_alpha`. A lead is a paired t statistic of their roots, as squares are so skewed
that one row would decide it.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.data.splits import Split, folds
from fnett.numerics.gain import paired_lead

Candidate = TypeVar("Candidate")

FOLDS = 5
"""Each trial then has four fifths of the rows. With fewer rows than folds, nothing is chosen."""
_ENOUGH_HELD_ROWS = 1000
"""These tell errors apart that differ by about 5%, so further folds are not fitted."""
_MOST_ROWS = 3000
"""In a trial. Its network has at most a few hundred weights, which these determine."""
_NEGLIGIBLE = 1e-10
"""Added to errors that are compared: a miss of 1e-5 of the range is as good as none."""

# A race only saves time, so a candidate leaves it only when it is all but sure to lose.
_HOPELESS_RATIO, _HOPELESS_ROWS = 30, 4
"""Luck does not make errors this many times as large on this many rows, short as their t statistic is."""
_CLEAR_LEAD, _CLEAR_ROWS = 2, 12
"""The usual 5% level, from the count of rows at which t is about normal."""
_RECOVERY = 20
"""One bad row of n can raise a mean error by about this over n, which later folds may make up."""
_INCUMBENT_LEAD, _INCUMBENT_ROWS = 6, 100
"""The incumbent stays until no challenger could fail `replaces` any more."""

# The best of a dozen candidates on few rows is mostly the luckiest. With these bars, which are empirical, one
# of a dozen equals replaces the incumbent under 5% of the time on up to 30 rows, where that costs most.
_STEADY_LEAD, _STEADY_ROWS = 0.5, 100
"""A steady gain needs a lead of 0.5 + 100 / n: a mere majority of many rows, or nearly all of a few."""
_STEADY_GAIN = 12
"""It also needs this much in n log(error ratio), which is what Akaike's criterion asks of six parameters."""
_LARGE_GAIN_DEVIATIONS, _LARGE_GAIN = 7, 40
"""A gain on some rows only needs log(error ratio) over 7 / sqrt(n), 3.5 standard errors, and over 40 / n."""
_ALIKE = 0.03
"""A tie is misses that differ, row by row, by under this share, so it costs no more than that."""


def selection_splits(rows: int, rng: np.random.Generator, groups: Ints | None) -> list[Split]:
    """Folds of at most a few thousand rows, and only as many as it takes to score enough of them."""
    needed = math.ceil(_ENOUGH_HELD_ROWS * FOLDS / rows)
    return [
        (np.sort(rng.permutation(fitted)[:_MOST_ROWS]), np.sort(rng.permutation(held)[:_MOST_ROWS]))
        for fitted, held in folds(rows, FOLDS, rng, groups=groups)[:needed]
    ]


def race(
    candidates: Sequence[Candidate],
    splits: Sequence[Split],
    errors_of: Callable[[Sequence[Candidate], Ints, Ints], Iterable[Floats]],
    incumbent: Candidate,
) -> dict[Candidate, Floats]:
    """Each held-out row's error, for the candidates that never fell clearly behind."""
    errors = {candidate: np.empty(0) for candidate in candidates}
    for fitted, held in splits:
        more = zip(errors.items(), errors_of(list(errors), fitted, held), strict=True)
        errors = {name: np.append(known, new) for (name, known), new in more}
        leader = min(errors.values(), key=np.mean)
        errors = {name: own for name, own in errors.items() if not _is_behind(own, leader, name == incumbent)}
        if len(errors) == 1:
            break
    return errors


def _lead(better: Floats, worse: Floats) -> float:
    return paired_lead(np.sqrt(better + _NEGLIGIBLE), np.sqrt(worse + _NEGLIGIBLE))


def _ratio(worse: Floats, better: Floats) -> float:
    return float((worse.mean() + _NEGLIGIBLE) / (better.mean() + _NEGLIGIBLE))


def _is_behind(own: Floats, leader: Floats, is_incumbent: bool) -> bool:
    rows, ratio, lead = len(own), _ratio(own, leader), _lead(leader, own)
    if is_incumbent:
        return rows >= _INCUMBENT_ROWS and lead > _INCUMBENT_LEAD and replaces(leader, own)
    is_hopeless = rows >= _HOPELESS_ROWS and ratio > _HOPELESS_RATIO
    return is_hopeless or (rows >= _CLEAR_ROWS and ratio > 1 + _RECOVERY / rows and lead > _CLEAR_LEAD)


def replaces(challenger: Floats, incumbent: Floats) -> bool:
    """Whether held-out errors are enough lower to be trusted: the gain is steady or very large."""
    rows, gain = len(challenger), math.log(_ratio(incumbent, challenger))
    is_steady = _lead(challenger, incumbent) > _STEADY_LEAD + _STEADY_ROWS / rows
    is_large = gain > max(_LARGE_GAIN_DEVIATIONS / math.sqrt(rows), _LARGE_GAIN / rows)
    return is_large or (is_steady and gain > _STEADY_GAIN / rows)


def ties(other: Floats, best: Floats) -> bool:
    """Whether the rows cannot tell two candidates apart, as both miss each row by about as much."""
    misses, least = np.sqrt(other + _NEGLIGIBLE), np.sqrt(best + _NEGLIGIBLE)
    return bool(np.abs(misses - least).mean() < _ALIKE * least.mean())
