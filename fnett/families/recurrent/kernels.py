"""The loops over time. They check no index: the models' validators and `Records` do."""

import numpy as np
from numpy.typing import NDArray

from fnett.arrays import Floats, Ints
from fnett.compiled import kernel
from fnett.interfaces.dynamic import CEILING

Indexes = NDArray[np.uint32]


@kernel("f8(f8)")
def _tanh(x: float) -> float:
    """Within 1e-14 of tanh. Unlike the C library's, it is inlined, and so is computed for many x at once."""
    z = min(max(x, -19.0), 19.0) / 64
    # The [6/6] Padé approximant of exp(2z) is (even + odd) / (even - odd), and six squarings give exp(2x).
    square = z * z
    even = 10395.0 + square * (4725.0 + square * (210.0 + square))
    odd = z * (10395.0 + square * (1260.0 + square * 21.0))
    up, down = (even + odd) / 10395.0, (even - odd) / 10395.0
    for _ in range(6):
        up, down = up * up, down * down
    return (up - down) / (up + down)


@kernel("f8(f8[::1])")
def _median(values: Floats) -> float:
    """It sorts the values, by insertion as they are few."""
    for i in range(1, len(values)):
        moved, j = values[i], i
        while j > 0 and values[j - 1] > moved:
            values[j] = values[j - 1]
            j -= 1
        values[j] = moved
    return float(values[(len(values) - 1) // 2] + values[len(values) // 2]) / 2


@kernel("void(f8[:, :, ::1], f8[:, :, ::1])")
def robust_mean(predictions: Floats, found: Floats) -> None:
    """From (networks, rows, outputs), fill found[0] and found[1] with what `ensemble.consensus` returns."""
    count, rows, outputs = predictions.shape
    values, distances = np.empty(count), np.empty(count)
    for row in range(rows):
        for o in range(outputs):
            for n in range(count):
                values[n] = predictions[n, row, o]
            middle, total = _median(values), 0.0
            for n in range(count):
                distances[n] = abs(values[n] - middle)
            spread = _median(distances)
            for n in range(count):
                total += min(max(values[n], middle - 2 * spread), middle + 2 * spread)
            found[0, row, o], found[1, row, o] = total / count, spread


@kernel("void(f8[:, :, ::1], f8[::1], f8[:, :, ::1])")
def tempered_mean(predictions: Floats, linear_error: Floats, found: Floats) -> None:
    """`robust_mean`. With a `linear_error` for each output, the last predictions are a `Fallback`'s."""
    last = len(predictions) - min(len(linear_error), 1)
    robust_mean(predictions[:last], found)
    for row in range(found.shape[1]):
        for o in range(len(linear_error)):
            mean, linear = found[0, row, o], predictions[last, row, o]
            doubt = (found[1, row, o] + 1e-9 * abs(mean)) / linear_error[o] / 2  # at the ceiling all agree
            found[0, row, o] = linear + (mean - linear) / (1 + doubt * doubt)


@kernel(
    "void(f8[::1], i8, i8, i8[:, ::1], f8[:, ::1], f8[:, ::1], i8[::1], i8[::1], i8[::1], f8[:, ::1],"
    " f8[:, :, ::1])"
)
def run_network(
    weights: Floats,
    units: int,
    ramps: int,
    lags: Ints,
    limits: Floats,
    values: Floats,
    first: Ints,
    rows: Ints,
    origins: Ints,
    predicted: Floats,
    jacobian: Floats,
) -> None:
    """Fill `predicted` at `rows`, and unless `jacobian` is empty, its last len(rows) rows too.

    jacobian[i, o] is the derivative of output o by the leading weights, then that output's error. Its earlier
    rows hold those of the steps just before, as a fed-back output carries its own derivative (real-time
    recurrent learning): dy(k) = df/dw + sum over lags of df/dy(k - lag) dy(k - lag).
    """
    outputs, regressors = predicted.shape[1], len(lags)
    inputs = values.shape[1] - outputs
    hidden_at = outputs * (units + 1)
    bypass_at = hidden_at + (regressors + 1) * units
    readout = weights[: outputs * units].reshape(outputs, units)
    bias = weights[outputs * units : hidden_at]
    hidden = weights[hidden_at:bypass_at].reshape(regressors + 1, units).T.copy()
    bypass = weights[bypass_at:].reshape(outputs, (len(weights) - bypass_at) // outputs)
    trained, carried = jacobian.shape[2] - 1, len(jacobian) - len(rows)
    trained_regressors = (min(trained, bypass_at) - hidden_at) // max(units, 1)
    x = np.ones(regressors + 1)
    activity, steepness, slope = np.empty(units), np.empty(units), np.empty(units)

    for i in range(len(rows)):
        row, origin = rows[i], origins[i]
        for o in range(outputs):
            predicted[row, o] = 0.0  # what a run with no measured past takes the past to be
        for j in range(regressors):
            signal, source = lags[j, 0], max(row - lags[j, 1], first[row])
            fed_back = signal >= inputs and source >= origin
            x[j + 1] = predicted[source, signal - inputs] if fed_back else values[source, signal]
        for h in range(units):
            total = 0.0
            for j in range(regressors + 1):
                total += hidden[h, j] * x[j]
            activity[h] = total
        for h in range(ramps):
            root = np.sqrt(1.0 + activity[h] * activity[h])
            activity[h], steepness[h] = root - 1.0, activity[h] / root
        for h in range(ramps, units):
            activity[h] = _tanh(activity[h])
            steepness[h] = 1.0 - activity[h] * activity[h]
        for o in range(outputs):
            total = bias[o]
            for j in range(bypass.shape[1]):
                total += bypass[o, j] * x[j + 1]
            for h in range(units):
                total += readout[o, h] * activity[h]
            predicted[row, o] = min(max(total, limits[o, 0]), limits[o, 1])
        if trained < 0:
            continue

        at = carried + i
        for o in range(outputs):
            for p in range(trained):
                jacobian[at, o, p] = 0.0
            jacobian[at, o, trained] = predicted[row, o] - values[row, inputs + o]
            if not limits[o, 0] < predicted[row, o] < limits[o, 1]:
                continue
            for h in range(units):
                slope[h] = readout[o, h] * steepness[h]
                jacobian[at, o, np.uint64(o * units + h)] = activity[h]
            jacobian[at, o, outputs * units + o] = 1.0
            for j in range(trained_regressors if units else 0):
                for h in range(units):
                    jacobian[at, o, np.uint64(hidden_at + j * units + h)] = slope[h] * x[j]
            for j in range(bypass.shape[1]):
                jacobian[at, o, np.uint64(bypass_at + o * regressors + j)] = x[j + 1]
            for j in range(regressors):
                signal, lag = lags[j, 0], lags[j, 1]
                if signal >= inputs and row - lag >= origin:
                    gain = bypass[o, j] if bypass.shape[1] else 0.0
                    for h in range(units):
                        gain += slope[h] * hidden[h, j + 1]
                    for p in range(trained):
                        jacobian[at, o, p] += gain * jacobian[at - lag, signal - inputs, p]


@kernel(
    "void(f8[:, :, ::1], f8[:, :, ::1], i8[::1], i8[:, ::1], f8[:, :, ::1], f8[::1], f8[:, ::1], i8,"
    " f8[:, :, ::1], f8[:, :, ::1])"
)
def advance_networks(
    hidden: Floats,
    readout: Floats,
    ramps: Ints,
    lags: Ints,
    limits: Floats,
    linear_error: Floats,
    signals: Floats,
    age: int,
    past: Floats,
    found: Floats,
) -> None:
    """Run a `narx_stepping.NarxStack` along `signals`, whose first row has `age` rows before it.

    past[n] is a ring of the rows that network n has seen, with its own outputs where none were measured.
    `found` gets their `tempered_mean`.
    """
    units, outputs, length = hidden.shape[2], readout.shape[1], past.shape[1]
    inputs, width = signals.shape[1] - outputs, len(lags) + 1
    v, net, places = np.ones(width + units), np.empty(units), np.empty(len(lags), np.int64)
    predicted = np.empty((len(hidden), len(signals), outputs))
    for row in range(len(signals)):
        now = (age + row) % length
        for j in range(len(lags)):
            places[j] = max(age + row - lags[j, 1], 0) % length
        for n in range(len(hidden)):
            for j in range(inputs + outputs):
                past[n, now, j] = signals[row, j] if j < inputs else 0.0
            for h in range(units):
                net[h] = hidden[n, 0, h]
            for j in range(1, width):
                v[j] = x = past[n, places[j - 1], lags[j - 1, 0]]
                for h in range(units):
                    net[h] += hidden[n, j, h] * x
            for h in range(units):
                v[width + h] = np.sqrt(1.0 + net[h] * net[h]) - 1.0 if h < ramps[n] else _tanh(net[h])
            for o in range(outputs):
                total, measured = 0.0, signals[row, inputs + o]
                for j in range(len(v)):
                    total += readout[n, o, j] * v[j]
                predicted[n, row, o] = min(max(total, limits[n, o, 0]), limits[n, o, 1])
                past[n, now, inputs + o] = predicted[n, row, o] if np.isnan(measured) else measured
    tempered_mean(predicted, linear_error, found)


@kernel("void(u4[:, ::1], f8[:, ::1], f8[:, ::1], f8, f8[::1], f8[::1])")
def _advance(sources: Indexes, links: Floats, drive: Floats, leak: float, state: Floats, net: Floats) -> None:
    """One step of a reservoir whose `state` holds the activities and then the signals that drive it."""
    units = len(net)
    for h in range(units):
        total = 0.0
        for link in range(links.shape[1]):
            total += links[h, link] * state[sources[h, link]]
        net[h] = total
    for j in range(len(drive)):
        signal = state[units + j]
        for h in range(units):
            net[h] += drive[j, h] * signal
    for h in range(units):
        state[h] += leak * (_tanh(net[h]) - state[h])


@kernel(
    "void(u4[:, ::1], f8[:, ::1], f8[:, ::1], f8, f8[:, ::1], f8[:, ::1], i8[::1], i8[::1], i8,"
    " f8[::1], f8[:, ::1], f8[:, ::1])"
)
def run_reservoir(
    sources: Indexes,
    links: Floats,
    drive: Floats,
    leak: float,
    readout: Floats,
    values: Floats,
    first: Ints,
    origins: Ints,
    begin: int,
    forced: Floats,
    states: Floats,
    predicted: Floats,
) -> None:
    """Fill states[1:] and `predicted` for the rows from `begin` on, where states[0] is the state before.

    A state is [activities, 1, inputs, last outputs if they are fed back]. `forced` is the state that the
    measured outputs led to at the latest origin, which the next origin takes up again.
    """
    units, outputs = len(links), predicted.shape[1]
    inputs = values.shape[1] - outputs
    net = np.empty(units)
    for i in range(1, len(states)):
        row = begin + i - 1
        measured = origins[row] == row
        if row == first[row]:
            forced[:] = 0.0
            forced[units] = 1.0
        state = states[i]
        before = forced if measured else states[i - 1]
        for j in range(len(state)):
            state[j] = before[j]
        for step in range(origins[row - 1] + 1 if measured and row > first[row] else row, row + 1):
            for j in range(inputs):
                state[units + 1 + j] = values[step, j]
            for o in range(len(drive) - 1 - inputs if step > first[row] else 0):
                last = values[step - 1, inputs + o] if measured else predicted[step - 1, o]
                state[units + 1 + inputs + o] = last
            _advance(sources, links, drive, leak, state, net)
        if measured:
            for j in range(len(state)):
                forced[j] = state[j]
        for o in range(outputs):
            total = 0.0
            for j in range(len(state)):
                total += readout[o, j] * state[j]
            predicted[row, o] = min(max(total, -CEILING), CEILING)


@kernel("void(u4[:, ::1], f8[:, ::1], f8[:, ::1], f8, f8[:, ::1], f8[:, ::1], f8[::1], f8[:, ::1])")
def advance_reservoir(
    sources: Indexes,
    links: Floats,
    drive: Floats,
    leak: float,
    readout: Floats,
    signals: Floats,
    state: Floats,
    predicted: Floats,
) -> None:
    """Move `state` along the rows. It feeds back the measured outputs, or its own where those are NaN."""
    units, outputs = len(links), len(readout)
    inputs, net = signals.shape[1] - outputs, np.empty(units)
    for row in range(len(signals)):
        for j in range(inputs):
            state[units + 1 + j] = signals[row, j]
        _advance(sources, links, drive, leak, state, net)
        for o in range(outputs):
            total = 0.0
            for j in range(len(state)):
                total += readout[o, j] * state[j]
            predicted[row, o] = min(max(total, -CEILING), CEILING)
        for o in range(len(drive) - 1 - inputs):
            measured = signals[row, inputs + o]
            state[units + 1 + inputs + o] = predicted[row, o] if np.isnan(measured) else measured
