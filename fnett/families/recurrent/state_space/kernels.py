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
_FORGOTTEN, _SWEEP_ROWS = 1e-12, 8
"""Every so many rows, tiny derivatives by the starting state are dropped: numbers near underflow are slow."""


@kernel("void(f8[:, ::1], f8[:, ::1], f8[::1], f8[::1])", inline=True)
def _activate(hidden: Floats, shapes: Floats, v: Floats, slopes: Floats) -> None:
    """From x and u in `v`, fill in its h and the units' `slopes`."""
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
        v[np.uint64(width + h)], slopes[h] = value, slope


@kernel("void(f8[:, ::1], f8[:, ::1], f8[:, ::1], f8[::1], f8[::1], f8[::1])", inline=True)
def _evaluate(mixing: Floats, hidden: Floats, shapes: Floats, v: Floats, slopes: Floats, out: Floats) -> None:
    """`_activate`, and then `out` = [next x, y]."""
    _activate(hidden, shapes, v, slopes)
    for i in range(len(out)):
        total = 0.0
        for j in range(len(v)):
            total += mixing[i, j] * v[j]
        out[i] = min(max(total, -CEILING), CEILING)


@kernel("f8[:, ::1](f8[:, ::1], f8[:, ::1], i8, i8)")
def _slope_terms(mixing: Floats, hidden: Floats, states: int, stride: int) -> Floats:
    """Rows whose sum, weighted by [the units' slopes, 1], has d [next x, y]_i / d x_j at i * stride + j."""
    units, width = hidden.shape
    terms = np.zeros((units + 1, len(mixing) * stride))
    for i in range(len(mixing)):
        for j in range(states):
            terms[units, i * stride + j] = mixing[i, j]
            for h in range(units):
                terms[h, i * stride + j] = mixing[i, width + h] * hidden[h, j]
    return terms


@kernel("void(f8[:, ::1], f8[::1], f8[::1])", inline=True)
def _linearise(terms: Floats, slopes: Floats, local: Floats) -> None:
    """Fill `local` with that sum of the `_slope_terms`."""
    units = len(terms) - 1
    for c in range(len(local)):
        local[c] = terms[units, c]
    for h in range(units):
        slope = slopes[h]
        for c in range(len(local)):
            local[c] += slope * terms[h, c]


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
    # Padding to whole vectors of columns, and to whole fours of states, spares each loop its remainder.
    padded, stride = (columns + 7) // 8 * 8, (states + 3) // 4 * 4
    old, new = np.zeros((len(mixing) + 3, padded)), np.zeros((len(mixing) + 3, padded))
    terms, local = _slope_terms(mixing, hidden, states, stride), np.empty(len(mixing) * stride)
    # The direct effect of column c's weight on [next x, y]_i is gains[i, c] sources[c].
    gains, sources = np.zeros((len(mixing), padded)), np.zeros(padded)
    v, slopes, hidden_at = np.ones(size), np.empty(units), states + 1 + mixing.size
    weighted = len(mixing) if columns > states + 1 else 0
    for i in range(weighted):
        gains[i, states + 1 + i * size : states + 1 + (i + 1) * size] = 1.0
        for h in range(units):
            gains[i, hidden_at + h * width : hidden_at + (h + 1) * width] = mixing[i, width + h]
    for i in range(states):
        for c in range(columns):
            new[i, c] = carried[i, c]
    for step in range(len(jacobian) // outputs):
        row, old, new = begin + step, new, old
        if row == 0 or segments[row] != segments[row - 1]:
            carried[:] = old[:] = 0.0
            for j in range(states):
                old[j, j] = 1.0
        for j in range(width - 1):
            v[j] = path[row, j] if j < states else signals[row, j - states]
        _activate(hidden, shapes, v, slopes)
        _linearise(terms, slopes, local)
        for i in range(weighted):
            for j in range(size):
                sources[np.uint64(states + 1 + i * size + j)] = v[j]
        for h in range(units if weighted else 0):
            for j in range(width):
                sources[np.uint64(hidden_at + h * width + j)] = slopes[h] * v[j]
        for i in range(len(mixing)):
            at = i * stride
            a, b, d, e = local[at], local[at + 1], local[at + 2], local[at + 3]
            for c in range(padded):
                new[i, c] = (
                    gains[i, c] * sources[c] + a * old[0, c] + b * old[1, c] + d * old[2, c] + e * old[3, c]
                )
            for j in range(4, states, 4):
                a, b, d, e = local[at + j], local[at + j + 1], local[at + j + 2], local[at + j + 3]
                for c in range(padded):
                    new[i, c] += a * old[j, c] + b * old[j + 1, c] + d * old[j + 2, c] + e * old[j + 3, c]
        for i in range(len(mixing) if row % _SWEEP_ROWS == 0 else 0):
            for j in range(states):
                new[i, j] *= abs(new[i, j]) >= _FORGOTTEN
                carried[i, j] *= abs(carried[i, j]) >= _FORGOTTEN
        for o in range(outputs):
            at, segment = step * outputs + o, segments[row]
            predicted, measured = path[row, states + o], signals[row, width - 1 - states + o]
            counts = 0.0 if _is_censored(predicted, measured, limits[o, 0], limits[o, 1]) else 1.0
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
    for i in range(states):
        for c in range(columns):
            carried[i, c] = new[i, c]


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
    terms, local = _slope_terms(mixing, hidden, states, states), np.empty((size, states))
    joint, spread = np.empty((size, size)), np.empty(size)
    for row in range(len(signals)):
        for j in range(states):
            path[row, j] = v[j] = state[j]
        for j in range(inputs):
            v[states + j] = signals[row, j]
        _evaluate(mixing, hidden, shapes, v, slopes, out)
        for o in range(outputs):
            path[row, states + o] = min(max(out[states + o], limits[o, 0]), limits[o, 1])
        if not np.isnan(signals[row, inputs]):
            _linearise(terms, slopes, local.reshape(size * states))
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
    states, inputs = beliefs.shape[2], signals.shape[1] - len(limits)
    v, slopes, out = np.ones(mixing.shape[2]), np.empty(hidden.shape[1]), np.empty(mixing.shape[1])
    path, measured = np.empty((len(signals), len(out))), 0
    for row in range(len(signals)):
        measured = measured if np.isnan(signals[row, inputs]) else row + 1
    for n in range(len(mixing)):
        if measured:
            network = (mixing[n], hidden[n], shapes[n], limits, noise[n])
            _observe(*network, signals[:measured], blind, beliefs[n, 0], beliefs[n, 1:], path)
        # Setting the filter up costs more than a step, so the rows after the last measurement do without.
        for row in range(measured, len(signals)):
            for j in range(states + inputs):
                v[j] = beliefs[n, 0, j] if j < states else signals[row, j - states]
            _evaluate(mixing[n], hidden[n], shapes[n], v, slopes, out)
            for j in range(states):
                beliefs[n, 0, j] = out[j]
            for o in range(len(limits)):
                path[row, states + o] = min(max(out[states + o], limits[o, 0]), limits[o, 1])
        for row in range(len(signals)):
            for o in range(len(limits)):
                predicted[n, row, o] = path[row, states + o]
