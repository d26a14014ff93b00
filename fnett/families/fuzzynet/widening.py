"""The extension principle, for an input that is wider than any that training showed.

Rows say nothing of what such an input does. But it is the union of narrower numbers that slide inside it,
and for those the model is known. So each cut of the answer runs from the least to the greatest end that the
model gives to any of them. With crisp training inputs, that is the model's range over the input's cut.

Numbers are outlines here: (rows, variables, 2 cuts), in scaled units.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from fnett.arrays import Bools, Floats, Ints
from fnett.data.fuzzy_rows import FuzzyData, scaled
from fnett.data.scaling import Scaler
from fnett.fuzzy import FuzzyArray

Respond: TypeAlias = Callable[[Floats], Floats]

ROUNDING = 1e-9
CORNERED_INPUTS = 4
"""The search starts from the best of this many inputs' corners. Further inputs go along with those."""
PLACES = 13
"""Tried along each input, which tells apart peaks a sixth of its width from each other."""
HALVINGS = 4
"""Of the step around the best place, which leaves a peak under 1% of the input's width away."""
SWEEPS = 3
"""Over the inputs. One finds the ends of a sum of effects, and the others follow inputs that interact."""
_SLACK = 0.25
"""Of the spread of measured widths. New rows of the same kind pass the widest by about this much."""
_ENDS_IN_A_BLOCK = 2**21


def worded_inputs(data: FuzzyData) -> tuple[bool, ...]:
    return tuple(name in data.words and bool(data.words[name].labels) for name in data.input_names)


def widest_cuts(data: FuzzyData, scaler: Scaler, cuts: int, *, are_rules: bool) -> Floats:
    """(inputs, cuts). Unless the rows are rules, cells such as `?` and `at least good` do not count.

    Such a row has the target of one value inside it, and would teach that width is harmless.
    """
    inputs = scaled(data.inputs(cuts), scaler)
    widths = inputs.upper - inputs.lower
    is_open, has_words = widths[..., -1] > 1 - ROUNDING, np.array(worded_inputs(data))
    for place, name in enumerate(data.input_names):
        if has_words[place]:
            low, high = inputs[:, place].core
            widest_label = np.ptp(data.words[name].numbers(2).support, axis=0).max() / scaler.scale[place]
            is_at_an_end = (low < ROUNDING) | (high > 1 - ROUNDING)
            is_open[:, place] = (
                is_at_an_end & (widths[:, place, 0] > widest_label + ROUNDING) & (not are_rules)
            )
    is_seen = ~is_open[..., None]
    widest = widths.max(axis=0, where=is_seen, initial=0)
    spread = (widest - widths.min(axis=0, where=is_seen, initial=np.inf)).clip(0)
    # A cut may not be allowed less than the one above it, or a narrowed number would not fit.
    allowed = widest + _SLACK * spread * ~has_words[:, None]
    return np.maximum.accumulate(allowed[:, ::-1], axis=1)[:, ::-1]


def too_wide(inputs: FuzzyArray, widest: Floats) -> Ints:
    """The rows in which a cut is wider than the `widest`."""
    return np.flatnonzero((inputs.upper - inputs.lower > widest + ROUNDING).any(axis=(1, 2)))


def extended(respond: Respond, inputs: FuzzyArray, widest: Floats, worded: Bools) -> Floats:
    """The answers to inputs that are `too_wide`, from a model that can `respond` to narrower ones.

    A `worded` input slides on until its core arrives, with its flank pressed against the end of the support.
    That is the shape of a first or a last label.
    """
    given, narrow = inputs.outline, _narrowed(inputs, widest)
    answers = respond(narrow)
    rows = max(1, _ENDS_IN_A_BLOCK // (answers[0].size * given[0].size * PLACES))
    for block in (slice(start, start + rows) for start in range(0, len(given), rows)):
        answers[block] = _hull(respond, given[block], narrow[block], answers[block], worded)
    return FuzzyArray.nearest(answers[..., : inputs.cuts], answers[..., : inputs.cuts - 1 : -1]).outline


def _narrowed(inputs: FuzzyArray, widest: Floats) -> Floats:
    """From the middle of the core outward, each cut takes as much room around it as `widest` allows."""
    lower, upper = inputs.lower.copy(), inputs.upper.copy()
    low = high = (lower[..., -1] + upper[..., -1]) / 2
    for cut in reversed(range(inputs.cuts)):
        left, right = np.maximum(low - lower[..., cut], 0), np.maximum(upper[..., cut] - high, 0)
        allowed = np.maximum(widest[:, cut] - (high - low), 0)
        share = np.divide(allowed, left + right, out=np.ones_like(left), where=left + right > allowed)
        lower[..., cut], upper[..., cut] = low, high = low - share * left, high + share * right
    return np.concatenate([lower, upper[..., ::-1]], axis=-1)


def _hull(respond: Respond, given: Floats, narrow: Floats, answers: Floats, worded: Bools) -> Floats:
    """Each end of the `answers`, pushed outward as far as sliding the `narrow` inputs takes it."""
    ends, room = given.shape[-1], given - narrow
    outward = np.repeat([-1.0, 1.0], ends // 2)
    of_core = room[..., [ends // 2 - 1, ends // 2]].repeat(ends // 2, axis=-1)
    room[:, worded] = (outward * np.maximum(outward * room, outward * of_core))[:, worded]
    walls = np.where(worded[:, None], given[..., [0, -1]], [-np.inf, np.inf])
    # Where all cuts are alike, as they are for intervals, one search serves them all.
    flat = _is_flat(given) & _is_flat(narrow) & _is_flat(answers)
    is_support = np.isin(np.arange(ends), (0, ends - 1))
    row, target, end = np.nonzero(np.broadcast_to(is_support | ~flat[:, None, None], answers.shape))
    cut, sign = np.minimum(end, ends - 1 - end), np.where(end < ends // 2, 1.0, -1.0)

    def cost(jobs: Ints, shifts: Floats) -> Floats:
        slid = (narrow[row[jobs]] + shifts[..., None]).clip(walls[row[jobs], :, :1], walls[row[jobs], :, 1:])
        tried = respond(slid.reshape(-1, *narrow.shape[1:]))
        tried = tried.reshape(*shifts.shape[:2], *answers.shape[1:])
        return np.asarray(sign[jobs] * tried[:, np.arange(len(jobs)), target[jobs], end[jobs]])

    hull = answers.copy()
    least = _least(cost, room[row, :, cut], room[row, :, ends - 1 - cut], sign * answers[row, target, end])
    hull[row, target, end] = sign * least
    hull[flat] = hull[flat][..., [0, -1]].repeat(ends // 2, axis=-1)
    return hull


def _is_flat(outlines: Floats) -> Bools:
    halves = outlines.reshape(len(outlines), -1, outlines.shape[-1] // 2)
    return np.asarray(np.ptp(halves, axis=-1).max(axis=1) < 1e-12)


def _least(cost: Callable[[Ints, Floats], Floats], low: Floats, high: Floats, best: Floats) -> Floats:
    """The least cost in each of many boxes (jobs, inputs) around zero, where it is `best`.

    `cost` takes some jobs and points (tries, jobs, inputs). The search moves one input at a time.
    """
    here, is_wide = np.zeros(low.shape), high - low > ROUNDING

    def take_best(jobs: Ints, points: Floats) -> None:
        costs, own = cost(jobs, points), np.arange(len(jobs))
        winner = costs.argmin(axis=0)
        gains = costs[winner, own] < best[jobs]
        here[jobs[gains]], best[jobs[gains]] = points[winner, own][gains], costs[winner, own][gains]

    def try_along(jobs: Ints, axis: int, places: Floats) -> None:
        points = np.repeat(here[jobs][None], len(places), axis=0)
        points[..., axis] = places.clip(low[jobs, axis], high[jobs, axis])
        take_best(jobs, points)

    counts = is_wide.sum(axis=1)
    if (several := np.flatnonzero(counts > 1)).size:
        bits = (is_wide[several].cumsum(axis=1) - 1) % CORNERED_INPUTS
        is_high = np.arange(2 ** min(counts.max(), CORNERED_INPUTS))[:, None, None] >> bits & 1
        take_best(several, np.where(is_high, high[several], low[several]) * is_wide[several])
    moving = counts > 0
    for _ in range(SWEEPS):
        before = best.copy()
        for axis in np.flatnonzero(is_wide[moving].any(axis=0)).tolist():
            jobs = np.flatnonzero(moving & is_wide[:, axis])
            step = (high[jobs, axis] - low[jobs, axis]) / (PLACES - 1)
            try_along(jobs, axis, low[jobs, axis] + np.arange(PLACES)[:, None] * step)
            for halving in range(1, HALVINGS + 1):
                try_along(jobs, axis, here[jobs, axis] + np.array([[-1], [1]]) * step / 2**halving)
        moving = (counts > 1) & (best < before - ROUNDING)
    return best
