"""The checks of a user's request that every kind of inversion shares."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

import numpy as np

from fnett.data.table import Table
from fnett.errors import InputError, log, suggest
from fnett.names import fold_name

MOST_INPUTS = 500
MOST_SOLUTIONS = 100

Given = TypeVar("Given")


def check_search(inputs: int, near: Table | None, solutions: int, tolerance: float, seed: int) -> None:
    if not (1 <= solutions <= MOST_SOLUTIONS and 0 <= tolerance <= 1 and seed >= 0):
        raise InputError(
            f"solutions should be from 1 to {MOST_SOLUTIONS}, tolerance from 0 to 1, seed from 0"
        )
    if inputs > MOST_INPUTS:
        raise InputError(f"the model has {inputs} inputs; the limit for inverting is {MOST_INPUTS}")
    if near is not None and len(near) != 1:
        raise InputError(f"{near.source} has {len(near)} rows; the case to stay near should be one")


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Begin the message of any `InputError` with its subject."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from None


def by_name(given: Mapping[str, Given], names: Sequence[str], role: str) -> dict[str, Given]:
    """Keyed by the model's own names, which users may type in any letter case."""
    folded = {fold_name(name): name for name in names}
    matched: dict[str, Given] = {}
    for typed, value in given.items():
        name = typed if typed in names else folded.get(fold_name(typed))
        if name is None:
            raise InputError(f"the model has no {role} {typed!r}: {suggest(typed, names)}")
        if name in matched:
            raise InputError(f"the {role} {name} is given twice")
        matched[name] = value
    return matched


def narrowed(name: str, whole: tuple[float, float], bounds: tuple[float, float]) -> tuple[float, float]:
    """The part of an input's range that lies inside the user's bounds."""
    (least, most), (low, high) = whole, bounds
    if not low <= high:
        raise InputError(f"the bounds {low:g}:{high:g} should run from least to greatest")
    if low > most or high < least:
        raise InputError(f"the bounds {low:g}:{high:g} lie outside its range, {least:g} to {most:g}")
    if -np.inf < low < least or most < high < np.inf:
        log.info("%s stays inside its range, %g to %g.", name, least, most)
    return max(float(low), least), min(float(high), most)
