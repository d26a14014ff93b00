"""Dividing rows, for the runner's test sets and for trainers that choose their own settings."""

import numpy as np

from fnett.arrays import Ints

Split = tuple[Ints, Ints]
"""The rows to fit and the rows to score, each ascending."""


def _dealing_order(rows: int, rng: np.random.Generator, strata: Ints | None) -> Ints:
    """Shuffled rows, grouped by class, so that dealing them out like cards keeps the classes' shares."""
    order = rng.permutation(rows)
    return order if strata is None else order[np.argsort(strata[order], kind="stable")]


def _split(held: np.ndarray) -> Split:
    return np.flatnonzero(~held), np.flatnonzero(held)


def folds(rows: int, count: int, rng: np.random.Generator | None, strata: Ints | None = None) -> list[Split]:
    """`count` folds that each row is scored in once. With no `rng`, they are blocks in time order."""
    fold = np.arange(rows) * count // rows
    if rng is not None:
        fold[_dealing_order(rows, rng, strata)] = np.arange(rows) % count
    return [_split(fold == index) for index in range(count)]


def holdout(rows: int, fraction: float, rng: np.random.Generator | None, strata: Ints | None = None) -> Split:
    """Hold out a share of the rows, at least one and never all. With no `rng`, it is the tail."""
    count = min(max(round(rows * fraction), 1), rows - 1)
    held = np.zeros(rows, dtype=bool)
    if rng is None:
        held[rows - count :] = True
    else:
        evenly_spaced = ((np.arange(count) + 0.5) * rows / count).astype(int)
        held[_dealing_order(rows, rng, strata)[evenly_spaced]] = True
    return _split(held)
