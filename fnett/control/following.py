"""The bounded, smooth inputs that make a dynamic model's outputs follow a wanted path."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fnett.arrays import Bools, Floats, Ints
from fnett.data.encoder import CategoryInput, Cells
from fnett.data.series.clock import duration
from fnett.data.series.layout import Layout
from fnett.data.series.rows import spacing
from fnett.data.table import Table
from fnett.errors import InputError, log, suggest
from fnett.interfaces.dynamic import Dynamic, Stepper
from fnett.names import fold_name

_SMOOTHING = (1e-3, 1e-6)
"""The weights of an input's squared steps against squared misses, both in standard deviations. The first
keeps inputs calm. The second is tried only if the first misses the path."""
_KEPT_ROWS, _LOOK_AHEAD = 80, 40  # of each window that is solved at once; a model's memory lengthens both
_NUDGE = 1e-5
_MOST_TRIALS = 25
_JOINED_ROWS, _LONGEST_APPROACH = 5, 0.25
"""The output has joined the path once it stays on it this long. It must, within this share of the path."""
_MOST_ROWS = 200_000


@dataclass(frozen=True)
class Following:
    """What `fnett invert --follow` finds."""

    table: pd.DataFrame
    """The file's rows, with the inputs filled in."""
    predicted: pd.DataFrame
    """The outputs that the model gives for them, after the measured rows."""
    miss: float
    """The largest miss once the path is joined, as a share of the target's range in training."""
    line: int
    """The line of the file that has it."""
    reached: bool


def follow(
    model: Dynamic,
    layout: Layout,
    table: Table,
    bounds: Mapping[str, tuple[float, float]],
    needed: int,
    tolerance: float,
) -> Following:
    """The table's stretches begin with `needed` or more measured rows. Its empty inputs are found."""
    if not 0 < tolerance <= 1:
        raise InputError("--tolerance should be above 0 and at most 1")
    _, line = layout.arrange(table)
    if line.step:
        rate = duration(layout.sample_time or 0)
        raise InputError(f"{table.source} {spacing(line)}, and the model needs a row every {rate}")
    signals, limits = _signals(layout, table)[line.order], _limits(model, layout, bounds)
    inputs, scaler = model.inputs, model.scaler
    free = np.isnan(signals[:, :inputs])
    if not (free.any(axis=1) & ~np.isnan(signals[:, inputs:]).all(axis=1)).any():
        raise InputError(f"{table.source} has no path: after the measured rows, give targets and no inputs")
    if len(table) > _MOST_ROWS:
        raise InputError(f"{table.source} has more than the {_MOST_ROWS:,} rows that --follow takes")
    signals[:, :inputs] = np.where(free & (limits[0] == limits[1]), limits[0], signals[:, :inputs])
    ranges = np.where(scaler.high > scaler.low, scaler.high - scaler.low, 1.0) / scaler.scale
    scaled_limits = (limits - scaler.offset[:inputs]) / scaler.scale[:inputs]
    predicted, misses = np.full((len(signals), model.outputs), np.nan), np.zeros(len(signals))
    for rows in np.split(np.arange(len(signals)), np.flatnonzero(line.starts)[1:]):
        if not free[rows].any():
            continue
        count = int((np.isnan(signals[rows]).any(axis=1) | free[rows].any(axis=1)).argmax())
        if count < needed:
            raise InputError(
                f"{table.source}, line {table.lines[line.order[rows[0]]]}: the model needs {needed} rows "
                f"with measured inputs and outputs before the path, and there are {count}"
            )
        history, path = np.split((signals[rows] - scaler.offset) / scaler.scale, [count])
        for smoothing in _SMOOTHING:
            found, outputs = _solve(model.for_warmup(count), history, path, scaled_limits, smoothing)
            off = _after_joining(np.abs(outputs - path[:, inputs:]) / ranges[inputs:], tolerance)
            if smoothing == _SMOOTHING[0] or off.max() <= tolerance:
                best = found, outputs, off
            if off.max() <= tolerance:
                break
        rows = rows[count:]
        found = np.clip(best[0] * scaler.scale[:inputs] + scaler.offset[:inputs], *limits)
        signals[rows, :inputs] = np.where(free[rows], found, signals[rows, :inputs])
        predicted[rows], misses[rows] = model.unscaled(best[1]), best[2]
    return Following(
        _written(layout, table, line.order, signals),
        pd.DataFrame(predicted, line.order, list(layout.targets)).reindex(range(len(table))),
        float(misses.max()),
        int(table.lines[line.order[misses.argmax()]]),
        bool(misses.max() <= tolerance),
    )


def _signals(layout: Layout, table: Table) -> Floats:
    """The features and the targets, with NaN for an empty number. Categories must be given."""
    encoder = layout.encoder
    categories = [column.name for column in encoder.inputs if isinstance(column, CategoryInput)]
    for name in categories:
        table.texts(name)
    features = encoder.apply(Cells.read(table, layout.inputs, categories))
    lacking = layout.lacks_inputs(table)
    for place, feature in enumerate(encoder.features):
        features[lacking[:, layout.inputs.index(feature.input)], place] = np.nan
    return np.hstack([features, table.numbers(layout.targets, gaps=True)])


def _limits(model: Dynamic, layout: Layout, bounds: Mapping[str, tuple[float, float]]) -> Floats:
    """(2, features). An end that is not given is that of training."""
    limits = np.array([model.scaler.low, model.scaler.high])[:, : model.inputs]
    numbers = {
        fold_name(f.name): place for place, f in enumerate(layout.encoder.features) if not f.is_indicator
    }
    for name, ends in bounds.items():
        if (place := numbers.get(fold_name(name))) is None:
            raise InputError(f"{name!r} is no input that is a number: {suggest(name, layout.inputs)}")
        seen, given = limits[:, place].copy(), np.isfinite(ends)
        limits[:, place] = np.where(given, ends, seen)
        if not ends[0] <= ends[1] or limits[0, place] > seen[1] or limits[1, place] < seen[0]:
            raise InputError(
                f"the bounds of {name} leave nothing of its training range, {seen[0]:g} to {seen[1]:g}"
            )
        limits[:, place] = np.clip(limits[:, place], *seen)
    return limits


def _solve(
    model: Dynamic, history: Floats, path: Floats, limits: Floats, smoothing: float
) -> tuple[Floats, Floats]:
    """The scaled inputs and outputs along `path`, window by window, so that time grows as the rows do."""
    stepper, inputs = model.stepper(), model.inputs
    state, before = stepper.start(history), history[-1, :inputs] if len(history) else np.zeros(inputs)
    free, wanted = np.isnan(path[:, :inputs]), path[:, inputs:]
    signals, outputs = np.hstack([path[:, :inputs], np.full(wanted.shape, np.nan)]), np.empty(wanted.shape)
    kept, ahead = _KEPT_ROWS + model.memory, _LOOK_AHEAD + model.memory
    for begin in range(0, len(path), kept):
        rows = slice(begin, begin + kept + ahead)
        window = signals[rows]
        window[:, :inputs] = pd.DataFrame(np.vstack([before, window[:, :inputs]])).ffill().to_numpy()[1:]
        if free[rows].any():
            _solve_window(stepper, state, before, window, free[rows], wanted[rows], limits, smoothing)
        state, outputs[begin : begin + kept] = stepper.advance(state, window[:kept])
        before = window[:kept][-1, :inputs]
    return signals[:, :inputs], outputs


def _solve_window(
    stepper: Stepper,
    state: Any,
    before: Floats,
    signals: Floats,
    free: Bools,
    wanted: Floats,
    limits: Floats,
    smoothing: float,
) -> None:
    """Set the `free` inputs of `signals` to minimise |y - wanted|^2 + smoothing |u(k) - u(k-1)|^2."""
    from scipy.optimize import least_squares

    (rows, columns), asked, weight = np.nonzero(free), ~np.isnan(wanted), np.sqrt(smoothing)
    differences = np.kron(np.eye(len(free)) - np.eye(len(free), k=-1), np.eye(len(before)))[:, free.ravel()]

    def residuals(values: Floats) -> Floats:
        signals[rows, columns] = values
        steps = np.diff(signals[:, : len(before)], axis=0, prepend=before[None])
        return np.append((stepper.advance(state, signals)[1] - wanted)[asked], weight * steps)

    def jacobian(values: Floats) -> Floats:
        signals[rows, columns] = values
        base, slopes = stepper.advance(state, signals)[1], np.zeros((len(values), *wanted.shape))
        current, at = state, 0
        for place, (row, column) in enumerate(zip(rows.tolist(), columns.tolist(), strict=True)):
            if row > at:
                current, at = stepper.advance(current, signals[at:row])[0], row
            nudged = signals[row:].copy()
            nudged[0, column] += _NUDGE
            slopes[place, row:] = (stepper.advance(current, nudged)[1] - base[row:]) / _NUDGE
        return np.vstack([slopes[:, asked].T, weight * differences])

    low, high = limits[:, columns]
    # The solver needs a start well inside the bounds, and takes its first step no longer than the start is.
    margin = 0.01 * (high - low)
    guess, shift = np.clip(signals[rows, columns], low + margin, high - margin), high - low - low
    found = least_squares(
        lambda x: residuals(x - shift),
        guess + shift,
        lambda x: jacobian(x - shift),
        (low + shift, high + shift),
        ftol=1e-3,
        max_nfev=_MOST_TRIALS,
    )
    signals[rows, columns] = found.x - shift


def _after_joining(misses: Floats, tolerance: float) -> Floats:
    """Each row's largest miss, and none for the first rows, in which the output has yet to reach the path."""
    worst = np.nan_to_num(misses).max(axis=1)
    asked = np.flatnonzero(~np.isnan(misses).all(axis=1))
    for place in range(min(int(_LONGEST_APPROACH * len(asked)) + 1, len(asked))):
        if worst[asked[place : place + _JOINED_ROWS]].max() <= tolerance:
            worst[: asked[place]] = 0.0
            if place > _JOINED_ROWS:
                log.info("The output needs %d rows to reach the path.", asked[place])
            break
    return np.asarray(worst)


def _written(layout: Layout, table: Table, order: Ints, signals: Floats) -> pd.DataFrame:
    numbers = {table.position(name): table.column(name, gaps=True) for name in layout.targets}
    for place, feature in enumerate(layout.encoder.features):
        if not feature.is_indicator:
            given = table.column(feature.input, gaps=True).copy()
            given[order] = np.where(np.isnan(given[order]), signals[:, place], given[order])
            numbers[table.position(feature.input)] = given
    columns = {place: numbers.get(place, table.frame[place].to_numpy()) for place in range(len(table.names))}
    return pd.DataFrame(columns).set_axis(list(table.names), axis=1)
