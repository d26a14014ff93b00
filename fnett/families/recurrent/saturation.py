"""Finding outputs that stop dead at a limit, as an overflowing tank or a clipped sensor does."""

import numpy as np

from fnett.arrays import Floats
from fnett.data.records import Records
from fnett.families.recurrent.narx_network import Limits
from fnett.interfaces.dynamic import CEILING


def saturation_limits(scaled: Records) -> Limits:
    inputs = scaled.values[:, : scaled.inputs]
    limits = tuple((-_upper_limit(-y, inputs), _upper_limit(y, inputs)) for y in scaled.outputs.T)
    return limits if np.abs(limits).min() < CEILING else ()


def _upper_limit(output: Floats, inputs: Floats) -> float:
    """The largest value, if rows pile up exactly there while an input moves, as no steady state does."""
    top = output.max()
    at_top, below = output == top, output[output < top]
    if not len(below):
        return CEILING
    just_below = np.sum(below >= min(below.max(), top - 0.01 * np.ptp(output)))
    piles_up = at_top.sum() > max(just_below, len(output) / 200, 5)
    moves = np.median(np.abs(inputs[at_top] - np.median(inputs[at_top], axis=0)), axis=0) > 0.1
    return float(top) if piles_up and (moves.any() or not moves.size) else CEILING
