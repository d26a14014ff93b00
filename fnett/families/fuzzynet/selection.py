"""Choosing among networks by their errors on training rows that were held out from them."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.data.splits import Split, folds

Candidate = TypeVar("Candidate")

LEAST_ROWS = 5
_FOLDS = 5
_ENOUGH_HELD_ROWS = 1000
_MOST_ROWS = 3000


def selection_splits(rows: int, rng: np.random.Generator) -> list[Split]:
    """Folds of at most a few thousand rows, and only as many as it takes to score a few hundred."""
    needed = math.ceil(_ENOUGH_HELD_ROWS * _FOLDS / rows)
    return [
        (np.sort(rng.permutation(fitted)[:_MOST_ROWS]), np.sort(rng.permutation(held)[:_MOST_ROWS]))
        for fitted, held in folds(rows, _FOLDS, rng)[:needed]
    ]


def _lead(better: Floats, worse: Floats) -> float:
    """By how many standard errors the first's misses are smaller, row for row."""
    excess = np.sqrt(worse) - np.sqrt(better)  # squares are so skewed that one row would decide
    return float(excess.mean() * math.sqrt(len(excess) - 1) / (excess.std() + 1e-100))


def race(
    candidates: Sequence[Candidate],
    splits: Sequence[Split],
    errors_of: Callable[[Candidate, Ints, Ints], Floats],
    protected: Candidate,
) -> dict[Candidate, Floats]:
    """Each held-out row's error for the candidates that never fell behind. One has a wider margin."""
    errors = {candidate: np.empty(0) for candidate in candidates}
    for fitted, held in splits:
        errors = {name: np.append(known, errors_of(name, fitted, held)) for name, known in errors.items()}
        leader = min(errors.values(), key=np.mean)
        errors = {name: own for name, own in errors.items() if not _is_behind(own, leader, name == protected)}
        if len(errors) == 1:
            break
    return errors


def _is_behind(own: Floats, leader: Floats, is_protected: bool) -> bool:
    if is_protected:
        return len(own) >= 100 and _lead(leader, own) > 6
    rows, ratio = len(own), float(own.mean() / (leader.mean() + 1e-20))
    return (rows >= 4 and ratio > 30) or (rows >= 12 and ratio > 1 + 20 / rows and _lead(leader, own) > 2)


def replaces(challenger: Floats, incumbent: Floats, is_simpler: bool) -> bool:
    """Whether held-out errors are enough lower to be trusted.

    The best of many candidates on few rows is mostly the luckiest. So the gain must be steady or very large,
    unless the rows are too few to show that and the challenger is the simpler explanation of them.
    """
    rows = len(challenger)
    gain = math.log((incumbent.mean() + 1e-20) / (challenger.mean() + 1e-20))
    is_steady = _lead(challenger, incumbent) > 0.5 + 100 / rows and gain > 12 / rows
    return (
        is_steady or gain > max(7 / math.sqrt(rows), 40 / rows) or (is_simpler and rows < 40 and gain > 0.03)
    )
