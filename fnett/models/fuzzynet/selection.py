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
_ENOUGH_HELD_ROWS = 250
_MOST_ROWS = 3000
_DROPPING_SCORE = 2.0
_REPLACING_SCORE = 1.5


def selection_splits(rows: int, rng: np.random.Generator) -> list[Split]:
    """Folds of at most a few thousand rows, and only as many as it takes to score a few hundred."""
    needed = math.ceil(_ENOUGH_HELD_ROWS * _FOLDS / rows)
    return [
        (np.sort(rng.permutation(fitted)[:_MOST_ROWS]), np.sort(rng.permutation(held)[:_MOST_ROWS]))
        for fitted, held in folds(rows, _FOLDS, rng)[:needed]
    ]


def _score(worse: Floats, better: Floats) -> float:
    """By how many standard errors the first's errors exceed the second's, row for row."""
    excess = worse - better
    return float(excess.mean() * math.sqrt(len(excess) - 1) / (excess.std() + 1e-100))


def race(
    candidates: Sequence[Candidate],
    splits: Sequence[Split],
    errors_of: Callable[[Candidate, Ints, Ints], Floats],
    incumbent: Candidate | None,
) -> Candidate:
    """The candidate of least held-out error, if it clearly beats the `incumbent`.

    After each fold, those that are clearly behind the leader drop out.
    """
    errors = {candidate: np.empty(0) for candidate in candidates}
    for fitted, held in splits:
        errors = {name: np.append(known, errors_of(name, fitted, held)) for name, known in errors.items()}
        leader = min(errors, key=lambda name: errors[name].mean())
        errors = {
            name: own
            for name, own in errors.items()
            if name == incumbent or not _is_behind(own, errors[leader])
        }
    return leader if incumbent is None or _replaces(errors[leader], errors[incumbent]) else incumbent


def _replaces(leader: Floats, incumbent: Floats) -> bool:
    return _score(incumbent, leader) > _REPLACING_SCORE or incumbent.mean() > 3 * leader.mean()


def _is_behind(own: Floats, leader: Floats) -> bool:
    return len(own) >= 8 and (_score(own, leader) > _DROPPING_SCORE or own.mean() > 30 * leader.mean())
