"""Which of a table's features belong to one input, and which inputs only repeat another."""

from collections.abc import Sequence

import numpy as np

from fnett.arrays import Bools, Floats, Ints
from fnett.data.features import Feature

_MOST_COMPARED = (
    100  # inputs. The work grows with their square, and among so many a repeated one weighs little
)
_FEWEST_ROWS = 12  # fewer can rise together by chance
_VALUES_PER_TURN = 8  # noise turns at two values in three


def gap_flags(features: Sequence[Feature]) -> Ints:
    """For each feature, the one that is 1 where it has a gap, or -1."""
    flags = {feature.input: place for place, feature in enumerate(features) if feature.kind == "gap"}
    return np.array(
        [flags.get(feature.input, -1) if feature.kind == "number" else -1 for feature in features]
    )


def input_codes(features: Sequence[Feature], rows: Floats) -> tuple[Ints, Ints, Bools]:
    """Each feature's input (-1 for a gap's flag), the rank of each cell, and which inputs are categories."""
    inputs: dict[str, list[int]] = {}
    for place, feature in enumerate(features):
        if feature.kind != "gap":
            inputs.setdefault(feature.input, []).append(place)
    owners, codes = np.full(len(features), -1), np.empty((len(rows), len(inputs)), np.int64)
    for index, own in enumerate(inputs.values()):
        owners[own] = index
        values = rows[:, own[0]] if len(own) == 1 else rows[:, own].argmax(axis=1)
        codes[:, index] = np.unique(values, return_inverse=True)[1]
    return owners, codes, np.array([features[own[0]].is_indicator for own in inputs.values()])


def _turns(steps: Ints) -> int:
    """How often a run of steps changes between up and down."""
    return int(np.count_nonzero(np.diff(np.sign(steps[steps != 0]))))


def redundant_inputs(codes: Ints, is_category: Bools) -> Bools:
    """The inputs that are functions of another. They add nothing, and would bend it or make steps of it.

    Those are a number's smooth functions (inches beside centimetres), its ranges (age group beside age),
    and a category that follows from an input with recurring values (country beside city).
    """
    n, counts = len(codes), codes.max(axis=0) + 1
    redundant: Bools = counts == 1
    if len(counts) > _MOST_COMPARED or n < _FEWEST_ROWS:
        return redundant
    for source in np.lexsort((is_category, -counts)):
        if redundant[source]:
            continue
        steps = np.diff(codes[np.argsort(codes[:, source], kind="stable")], axis=0)
        for other in np.flatnonzero(~steps[steps[:, source] == 0].any(axis=0) & ~redundant):
            if is_category[other]:
                in_ranges = not is_category[source] and np.count_nonzero(steps[:, other]) == counts[other] - 1
                follows = in_ranges or counts[source] <= n / 2
            else:
                folds = counts[other] < counts[source]
                allowed = max(counts[other] // _VALUES_PER_TURN, folds)
                follows = not is_category[source] and _turns(steps[:, other]) <= allowed
            redundant[other] = follows and other != source
    return redundant
