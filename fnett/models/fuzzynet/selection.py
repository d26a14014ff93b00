"""Choosing among networks by their errors on training rows that were held out from them."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.datasets.splits import Split, folds

Candidate = TypeVar("Candidate")

LEAST_ROWS = 5
_FOLDS = 5
_ENOUGH_HELD_ROWS = 1000
_MOST_ROWS = 3000
_ROWS_PER_PARAMETER = 6


def selection_splits(rows: int, rng: np.random.Generator) -> list[Split]:
    """Folds of at most a few thousand rows, and only as many as it takes to score a few hundred."""
    needed = math.ceil(_ENOUGH_HELD_ROWS * _FOLDS / rows)
    return [
        (np.sort(rng.permutation(fitted)[:_MOST_ROWS]), np.sort(rng.permutation(held)[:_MOST_ROWS]))
        for fitted, held in folds(rows, _FOLDS, rng)[:needed]
    ]


def _lead(better: Floats, worse: Floats) -> float:
    """By how many standard errors the first's errors are lower, row for row."""
    excess = worse - better
    return float(excess.mean() * math.sqrt(len(excess) - 1) / (excess.std() + 1e-100))


def race(
    candidates: Sequence[Candidate],
    splits: Sequence[Split],
    errors_of: Callable[[Candidate, Ints, Ints], Floats],
    protected: Candidate,
) -> dict[Candidate, Floats]:
    """Each held-out row's error, for the candidates that never fell clearly behind and the `protected` one."""
    errors = {candidate: np.empty(0) for candidate in candidates}
    for fitted, held in splits:
        errors = {name: np.append(known, errors_of(name, fitted, held)) for name, known in errors.items()}
        leader = min(errors.values(), key=np.mean)
        errors = {
            name: own for name, own in errors.items() if name == protected or not _is_behind(own, leader)
        }
        if len(errors) == 1:
            break
    return errors


def _is_behind(own: Floats, leader: Floats) -> bool:
    # With few rows, a flexible candidate often leads by luck.
    clear_lead = 2 + 8 / len(own)
    return len(own) >= 4 and (_lead(leader, own) > clear_lead or own.mean() > 30 * leader.mean())


def replaces(challenger: Floats, incumbent: Floats, rows_per_parameter: float) -> bool:
    """Whether held-out errors are enough lower to be trusted.

    The best of many candidates on few rows is mostly the luckiest. So the gain must be steady or very large,
    unless the challenger has too few parameters to be lucky.
    """
    rows, lead = len(challenger), _lead(challenger, incumbent)
    gain = math.log((incumbent.mean() + 1e-20) / (challenger.mean() + 1e-20))
    return (
        lead > min(0.3 + 100 / rows, 3.5)
        or gain * math.sqrt(rows) > 6
        or (rows_per_parameter >= _ROWS_PER_PARAMETER and lead > 0.5 and gain > 0.1)
    )
