"""Dividing rows, for the runner's test sets and for trainers that choose their own settings.

`strata` gives each row's class, whose shares a split keeps. `groups` gives each row's group, which no split
divides. With no `rng`, rows are steps in time and stay in order.
"""

import numpy as np
import pandas as pd

from fnett.arrays import Bools, Ints

Split = tuple[Ints, Ints]
"""The rows to fit and the rows to score, each ascending."""


def groups_of(groups: Ints | None, rows: Ints) -> Ints | None:
    return None if groups is None else groups[rows]


def folds(
    rows: int,
    count: int,
    rng: np.random.Generator | None,
    strata: Ints | None = None,
    groups: Ints | None = None,
) -> list[Split]:
    """`count` folds that each row is scored in once, or one for each group where those are fewer."""
    if (of_row := _numbered(groups)) is not None:
        count = min(count, int(of_row.max()) + 1)
        fold = _deal_groups(of_row, count, rng, strata)[of_row]
    else:
        fold = np.arange(rows) * count // rows
        if rng is not None:
            fold[_dealing_order(rows, rng, strata)] = np.arange(rows) % count
    return [_split(fold == index) for index in range(count)]


def holdout(
    rows: int,
    fraction: float,
    rng: np.random.Generator | None,
    strata: Ints | None = None,
    groups: Ints | None = None,
) -> Split:
    """Hold out a share of the rows, at least one and never all. In time, it is the tail."""
    if (of_row := _numbered(groups)) is not None:
        return _split(_held_groups(of_row, fraction, rng, strata)[of_row])
    count = min(max(round(rows * fraction), 1), rows - 1)
    held = np.zeros(rows, dtype=bool)
    if rng is None:
        held[rows - count :] = True
    else:
        evenly_spaced = ((np.arange(count) + 0.5) * rows / count).astype(int)
        held[_dealing_order(rows, rng, strata)[evenly_spaced]] = True
    return _split(held)


def _dealing_order(rows: int, rng: np.random.Generator, strata: Ints | None) -> Ints:
    """Shuffled rows, grouped by class, so that dealing them out like cards keeps the classes' shares."""
    order = rng.permutation(rows)
    return order if strata is None else order[np.argsort(strata[order], kind="stable")]


def _split(held: Bools) -> Split:
    return np.flatnonzero(~held), np.flatnonzero(held)


def _numbered(groups: Ints | None) -> Ints | None:
    """Groups counted from 0 as they appear. A lone group has to be divided, and so counts as none."""
    of_row = None if groups is None else pd.factorize(groups)[0]
    return of_row if of_row is not None and of_row.any() else None


def _group_classes(of_row: Ints, strata: Ints | None) -> Ints:
    """Each group's commonest class."""
    classes = np.zeros(of_row.max() + 1, dtype=np.int64)
    if strata is not None:
        pairs, counts = np.unique(of_row * (strata.max() + 1) + strata, return_counts=True)
        group, label = np.divmod(pairs[np.argsort(counts, kind="stable")], strata.max() + 1)
        classes[group] = label  # of repeated places, the last is kept
    return classes


def _deal_groups(of_row: Ints, count: int, rng: np.random.Generator | None, strata: Ints | None) -> Ints:
    """Each group's fold. Large groups go first, each to the fold that has the fewest rows of its class."""
    sizes, classes = np.bincount(of_row), _group_classes(of_row, strata)
    fold = np.arange(len(sizes)) * count // len(sizes)
    if rng is None:
        return fold
    # Sizes are blurred so that each seed gives other folds.
    order = np.lexsort((-sizes * rng.uniform(0.5, 1, len(sizes)), classes))
    totals, of_class, current = [0] * count, [0] * count, -1
    for group, size, label in zip(
        order.tolist(), sizes[order].tolist(), classes[order].tolist(), strict=True
    ):
        if label != current:
            of_class, current = [0] * count, label
        place = min(zip(of_class, totals, range(count), strict=True))[2]
        fold[group] = place
        totals[place] += size
        of_class[place] += size
    return fold


def _held_groups(
    of_row: Ints, fraction: float, rng: np.random.Generator | None, strata: Ints | None
) -> Bools:
    """A group is held out if that brings the held rows nearer to their share of the rows so far."""
    sizes = np.bincount(of_row)
    if rng is None:
        order, due = np.arange(len(sizes))[::-1], np.full(len(sizes), fraction * len(of_row))
    else:
        order = _dealing_order(len(sizes), rng, _group_classes(of_row, strata))
        due = fraction * np.cumsum(sizes[order])
    held, total = np.zeros(len(sizes), dtype=bool), 0
    for group, size, share in zip(order.tolist(), sizes[order].tolist(), due.tolist(), strict=True):
        if total + size / 2 <= share:
            held[group], total = True, total + size
    held[order[0]] |= not held.any()
    held[order[-1]] &= not held.all()
    return held
