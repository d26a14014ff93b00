"""Which measured rows set a model's state in `predict`, and how many it needs."""

import numpy as np

from fnett.arrays import Bools, Floats, Ints
from fnett.data.records import Records, latest_marked
from fnett.data.series.layout import ages_in, per_stretch
from fnett.interfaces.dynamic import Dynamic

_STARTS, _STEPS = 40, 20  # the trial runs by which a short warm-up is judged
_TOLERATED, _NEGLIGIBLE = 2.0, 0.01
"""A warm-up is enough if it at most doubles the first errors, or adds 1% of the output's deviation."""


def least_warmup(model: Dynamic, records: Records) -> int:
    """The fewest measured rows after which runs along these records begin about as well as they can."""
    steps = min(_STEPS, int(records.ages.max()) + 1 - model.memory)
    ends = np.flatnonzero(records.ages >= model.memory + max(steps, 1) - 1)
    if not len(ends):
        return model.memory
    ends = ends[np.linspace(0, len(ends) - 1, _STARTS).astype(int)]

    def error(warmup: int) -> Floats:
        offsets = np.arange(1 - steps - warmup, 1)
        values = records.values[(ends[:, None] + offsets).ravel()]
        inputs, outputs = np.hsplit(values, [records.inputs])
        trials = Records.of(inputs, outputs, np.tile(offsets == offsets[0], _STARTS))
        errors = np.abs(model.simulate(trials, warmup) - trials.outputs)
        return np.asarray(np.nanmean(errors, axis=0) / model.scaler.scale[model.inputs :])

    enough, short, long = _TOLERATED * error(model.memory) + _NEGLIGIBLE, 0, model.memory
    while long - short > 1:
        middle = (short + long) // 2
        short, long = (short, middle) if (error(middle) <= enough).all() else (middle, long)
    return long


def default_warmups(measured: Bools, starts: Bools, usual: int, forecasts: bool) -> Ints:
    """For each row, the warm-up of its stretch.

    If it `forecasts`, a stretch that ends without outputs starts from all measured ones. Else it starts from
    the `usual` count of rows, or from as many as are measured.
    """
    ages = ages_in(starts)
    known = per_stretch((ages + 1) * measured, starts, np.maximum)
    ends_open = known < per_stretch(ages + 1, starts, np.maximum)
    return np.where(ends_open & forecasts, known, np.minimum(known, usual))


def first_measured(measured: Bools, starts: Bools) -> Bools:
    """The first measured row of each stretch, before which nothing can set a state."""
    before: Ints = np.cumsum(measured) - measured
    return np.asarray(measured & (before == before[latest_marked(starts)]))


def with_holes_filled(model: Dynamic, records: Records, needed: Bools) -> Records:
    """The records with the model's own prediction for each `needed` output that was not measured."""
    values, inputs = records.scaled(model.scaler).values, model.inputs
    unmeasured = np.isnan(records.outputs).any(axis=1)
    filled = np.where(np.isnan(records.values), model.scaler.offset, records.values)
    stepper = model.stepper() if (holes := needed & unmeasured).any() else None
    for first in np.unique(records.first[holes]):
        assert stepper is not None
        rows = np.flatnonzero(holes & (records.first == first))
        values[rows, inputs:] = np.nan
        state = stepper.start(values[first : rows[0]])
        predicted = stepper.advance(state, values[rows[0] : rows[-1] + 1])[1]
        filled[rows, inputs:] = model.unscaled(predicted[rows - rows[0]])
    return Records(filled, records.first, inputs, records.names)
