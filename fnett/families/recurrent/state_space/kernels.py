"""The loops over time of a state-space network. They check no index: the validators and `Records` do.

All take a network as `StateNetwork.arrays` gives it. With v = [x, u, 1, h], `mixing` v is [next x, y].
"""

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.compiled import kernel
from fnett.families.recurrent.state_space.units import RAMP, SQUARE, TANH
from fnett.interfaces.dynamic import CEILING

_NETWORK = "f8[:, ::1], f8[:, ::1], f8[:, ::1], f8[:, ::1]"
_DRIFT_ROWS = 20.0
"""The time constant of the errors' recent mean. What is slower than this counts as drift."""
_FORGOTTEN = 1e-12
"""A derivative by the starting state is dropped below this, as numbers near underflow are slow."""


@kernel("void(f8[:, ::1], f8[:, ::1], f8[:, ::1], f8[::1], f8[::1], f8[::1])")
def _evaluate(mixing: Floats, hidden: Floats, shapes: Floats, v: Floats, slopes: Floats, out: Floats) -> None:
    """From x and u in `v`, fill in its h, the units' `slopes`, and `out` = [next x, y]."""
    units, width = hidden.shape
    for h in range(units):
        z = 0.0
        for j in range(width):
            z += hidden[h, j] * v[j]
        kind, reach = shapes[h, 0], shapes[h, 1]
        if kind == TANH:
            value = 1.0 - 2.0 / (np.exp(2.0 * min(max(z, -20.0), 20.0)) + 1.0)
            slope = 1.0 - value * value
        elif kind == RAMP:
            root = np.sqrt(1.0 + z * z)
            value, slope = root - 1.0, z / root
        else:
            near = min(max(z, -reach), reach)
            value, slope = (near * near / 2, near) if kind == SQUARE else (near**3 / 6, near * near / 2)
            slope *= z == near
        v[width + h], slopes[h] = value, slope
    for i in range(len(out)):
        total = 0.0
        for j in range(len(v)):
            total += mixing[i, j] * v[j]
        out[i] = min(max(total, -CEILING), CEILING)


@kernel("void(f8[:, ::1], f8[:, ::1], f8[::1], f8[:, ::1])")
def _linearise(mixing: Floats, hidden: Floats, slopes: Floats, local: Floats) -> None:
    """Fill `local` with the derivative of [next x, y] by the leading entries of [x, u]."""
    units, width = hidden.shape
    for i in range(local.shape[0]):
        for j in range(local.shape[1]):
            total = mixing[i, j]
            for h in range(units):
                total += mixing[i, np.uint64(width + h)] * slopes[h] * hidden[h, j]
            local[i, j] = total


@kernel("b1(f8, f8, f8, f8)")
def _is_censored(predicted: float, measured: float, lowest: float, highest: float) -> bool:
    """A measurement at a limit says only that the output is there or beyond."""
    return min(predicted, measured) >= highest or max(predicted, measured) <= lowest


@kernel(f"void({_NETWORK}, f8[:, ::1], i8[::1], f8[:, ::1], f8[:, ::1], f8[:, ::1])")
def run(
    mixing: Floats,
    hidden: Floats,
    shapes: Floats,
    limits: Floats,
    signals: Floats,
    segments: Ints,
    starts: Floats,
    path: Floats,
    errors: Floats,
) -> None:
    """Fill `path` with each row's [x, y], and `errors`. A row that begins segment s has x = starts[s]."""
    states, outputs = starts.shape[1], len(limits)
    inputs = signals.shape[1] - outputs
    v, slopes, out = np.ones(mixing.shape[1]), np.empty(len(hidden)), np.empty(len(mixing))
    for row in range(len(signals)):
        begins = row == 0 or segments[row] != segments[row - 1]
        for j in range(states):
            path[row, j] = v[j] = starts[segments[row], j] if begins else out[j]
        for j in range(inputs):
            v[states + j] = signals[row, j]
        _evaluate(mixing, hidden, shapes, v, slopes, out)
        for o in range(outputs):
            path[row, states + o] = min(max(out[states + o], limits[o, 0]), limits[o, 1])
            predicted, measured = out[states + o], signals[row, inputs + o]
            errors[row, o] = (
                0.0 if _is_censored(predicted, measured, limits[o, 0], limits[o, 1]) else predicted - measured
            )


@kernel(
    f"void({_NETWORK}, f8[:, ::1], i8[::1], f8[:, ::1], f8[:, ::1], f8, i8, f8[:, ::1],"
    " f8[:, ::1], f8[:, :, ::1])"
)
def differentiate(
    mixing: Floats,
    hidden: Floats,
    shapes: Floats,
    limits: Floats,
    signals: Floats,
    segments: Ints,
    path: Floats,
    errors: Floats,
    drift: float,
    begin: int,
    carried: Floats,
    jacobian: Floats,
    coupling: Floats,
) -> None:
    """Fill `jacobian` for the rows from `begin` on, along the `path` and `errors` that `run` gave.

    Its columns are the derivatives by the starting state, the error itself, and, if there is room, the
    derivatives by `mixing` and `hidden`. `carried` holds the state's derivatives from call to call:
    dx(k+1) = df/dx dx(k) + df/dw, and below them the means for `remove_drift` with the share `drift`.
    `coupling[s]` gains segment s's products of the first columns with all.
    """
    outputs, (units, width), columns = len(limits), hidden.shape, jacobian.shape[1]
    states, size = len(mixing) - outputs, mixing.shape[1]
    v, slopes, out = np.ones(size), np.empty(units), np.empty(len(mixing))
    local, new = np.empty((len(mixing), states)), np.empty((len(mixing), columns))
    for step in range(len(jacobian) // outputs):
        row = begin + step
        if row == 0 or segments[row] != segments[row - 1]:
            carried[:] = 0.0
            for j in range(states):
                carried[j, j] = 1.0
        for j in range(width - 1):
            v[j] = path[row, j] if j < states else signals[row, j - states]
        _evaluate(mixing, hidden, shapes, v, slopes, out)
        _linearise(mixing, hidden, slopes, local)
        for i in range(len(mixing)):
            a = local[i, 0] if states % 2 else 0.0
            for c in range(columns):
                new[i, c] = a * carried[0, c]
            for j in range(states % 2, states, 2):
                a, b = local[i, j], local[i, j + 1]
                for c in range(columns):
                    new[i, c] += a * carried[j, c] + b * carried[j + 1, c]
            if columns > states + 1:
                for j in range(size):
                    new[i, np.uint64(states + 1 + i * size + j)] += v[j]
                for h in range(units):
                    a, at = mixing[i, width + h] * slopes[h], states + 1 + mixing.size + h * width
                    for j in range(width):
                        new[i, np.uint64(at + j)] += a * v[j]
        for i in range(states):
            for c in range(columns):
                carried[i, c] = new[i, c]
        for i in range(len(carried)):
            for j in range(states):
                if abs(carried[i, j]) < _FORGOTTEN:
                    carried[i, j] = 0.0
        for o in range(outputs):
            at, segment = step * outputs + o, segments[row]
            measured = signals[row, width - 1 - states + o]
            counts = 0.0 if _is_censored(out[states + o], measured, limits[o, 0], limits[o, 1]) else 1.0
            for c in range(columns):
                jacobian[at, c] = counts * new[states + o, c]
            for c in range(columns if drift else 0):
                mean = carried[states + o, c]
                carried[states + o, c] += (jacobian[at, c] - mean) / _DRIFT_ROWS
                jacobian[at, c] -= drift * mean
            jacobian[at, states] = errors[row, o]
            for j in range(states):
                a = jacobian[at, j]
                if a != 0:
                    for c in range(columns):
                        coupling[segment, j, c] += a * jacobian[at, c]


@kernel("void(f8[:, ::1], i8[::1], f8)")
def remove_drift(errors: Floats, segments: Ints, share: float) -> None:
    """Take `share` of their recent mean from the errors of each segment."""
    for o in range(errors.shape[1]):
        mean = 0.0
        for row in range(len(errors)):
            if row and segments[row] != segments[row - 1]:
                mean = 0.0
            errors[row, o], mean = errors[row, o] - share * mean, mean + (errors[row, o] - mean) / _DRIFT_ROWS


@kernel(f"f8({_NETWORK}, f8[::1], f8[:, ::1], i8, f8[::1], f8[:, ::1], f8[:, ::1])")
def _observe(
    mixing: Floats,
    hidden: Floats,
    shapes: Floats,
    limits: Floats,
    noise: Floats,
    signals: Floats,
    blind: int,
    state: Floats,
    covariance: Floats,
    path: Floats,
) -> float:
    """The extended Kalman filter: move `state` and its `covariance` along the rows of `signals`.

    `noise` has the variances of [next x, y]. `path` gets each row's [x, y] from before its measurement. The
    covariance stays as it is in a row with no measurement (NaN), and in the first `blind` rows, whose delayed
    inputs are unknown. Returns the sum of the squared errors over their expected variances.
    """
    states, outputs, size = len(state), len(limits), len(mixing)
    inputs, surprise = signals.shape[1] - outputs, 0.0
    v, slopes, out = np.ones(mixing.shape[1]), np.empty(len(hidden)), np.empty(size)
    local, joint, spread = np.empty((size, states)), np.empty((size, size)), np.empty(size)
    for row in range(len(signals)):
        for j in range(states):
            path[row, j] = v[j] = state[j]
        for j in range(inputs):
            v[states + j] = signals[row, j]
        _evaluate(mixing, hidden, shapes, v, slopes, out)
        for o in range(outputs):
            path[row, states + o] = min(max(out[states + o], limits[o, 0]), limits[o, 1])
        if not np.isnan(signals[row, inputs]):
            _linearise(mixing, hidden, slopes, local)
            for i in range(size):
                for j in range(states):
                    total = 0.0
                    for k in range(states):
                        total += local[i, k] * covariance[j, k]
                    spread[j] = total
                for j in range(i + 1):
                    total = noise[i] if i == j else 0.0
                    for k in range(states):
                        total += spread[k] * local[j, k]
                    joint[i, j] = joint[j, i] = min(max(total, -CEILING), CEILING)
            for o in range(outputs):
                at, measured = states + o, signals[row, inputs + o]
                if _is_censored(out[at], measured, limits[o, 0], limits[o, 1]):
                    continue
                error, variance = out[at] - measured, max(joint[at, at], noise[at])
                surprise += error * error / variance
                for i in range(size):
                    spread[i] = joint[at, i]
                for i in range(size):
                    gain = spread[i] / variance
                    out[i] = min(max(out[i] - gain * error, -CEILING), CEILING)
                    for j in range(size):
                        joint[i, j] -= gain * spread[j]
            for i in range(states if row >= blind else 0):
                for j in range(states):
                    covariance[i, j] = joint[i, j]
        for i in range(states):
            state[i] = out[i]
    return surprise


@kernel(f"i8({_NETWORK}, f8[::1], f8[:, ::1], f8[:, ::1], f8[:, ::1], i8)")
def best_guess(
    mixing: Floats,
    hidden: Floats,
    shapes: Floats,
    limits: Floats,
    noise: Floats,
    guesses: Floats,
    prior: Floats,
    signals: Floats,
    blind: int,
) -> int:
    """Which starting state the rows bear out best. From a poor one the filter can go astray."""
    best, least, path = 0, np.inf, np.empty((len(signals), len(mixing)))
    for guess in range(len(guesses) if len(guesses) > 1 else 0):
        state = guesses[guess].copy()
        surprise = _observe(mixing, hidden, shapes, limits, noise, signals, blind, state, prior.copy(), path)
        if surprise < least - 1.0:  # a smaller gain is chance, and the earlier guess stays
            best, least = guess, surprise
    return best


@kernel(f"void({_NETWORK}, f8[::1], f8[:, ::1], f8[:, ::1], f8[:, ::1], i8[:, ::1], i8, i8, f8[:, ::1])")
def track(
    mixing: Floats,
    hidden: Floats,
    shapes: Floats,
    limits: Floats,
    noise: Floats,
    guesses: Floats,
    prior: Floats,
    signals: Floats,
    spans: Ints,
    blind: int,
    window: int,
    path: Floats,
) -> None:
    """Filter each span of rows (begin, end), from the `best_guess` for its first `window` rows."""
    network = (mixing, hidden, shapes, limits, noise)
    for span in range(len(spans)):
        begin, end = spans[span]
        guess = best_guess(*network, guesses, prior, signals[begin : min(begin + window, end)], blind)
        _observe(*network, signals[begin:end], blind, guesses[guess].copy(), prior.copy(), path[begin:end])


@kernel(
    "void(f8[:, :, ::1], f8[:, :, ::1], f8[:, :, ::1], f8[:, ::1], f8[:, ::1], f8[:, ::1], i8, f8[:, :, ::1],"
    " f8[:, :, ::1])"
)
def advance_all(
    mixing: Floats,
    hidden: Floats,
    shapes: Floats,
    limits: Floats,
    noise: Floats,
    signals: Floats,
    blind: int,
    beliefs: Floats,
    predicted: Floats,
) -> None:
    """Filter with each of a stack of networks. A belief is a state, with its covariance in the rows below."""
    states, path = beliefs.shape[2], np.empty((len(signals), mixing.shape[1]))
    for n in range(len(mixing)):
        network = (mixing[n], hidden[n], shapes[n], limits, noise[n])
        _observe(*network, signals, blind, beliefs[n, 0], beliefs[n, 1:], path)
        for row in range(len(signals)):
            for o in range(len(limits)):
                predicted[n, row, o] = path[row, states + o]
