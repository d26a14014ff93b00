"""NARX networks run row by row with an explicit state, in Python and in C."""

import functools
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from fnett import c99
from fnett.arrays import Floats, Ints
from fnett.families.recurrent.ensemble import C_CONSENSUS
from fnett.families.recurrent.lags import Lags
from fnett.families.recurrent.narx_network import NarxNetwork, limits_array


class NarxStack(NamedTuple):
    """Networks padded to the same lags and units. With x the regressors, v = [1, x, f(W' [1, x])]."""

    hidden: Floats
    """W: (networks, 1 + regressors, units)."""
    readout: Floats
    """(networks, outputs, len(v))."""
    ramps: Ints
    lags: Ints
    limits: Floats
    linear_error: Floats
    """That of a `Fallback`, which is then the last network. Else it is empty."""
    inputs: int

    @classmethod
    def of(cls, networks: Sequence[NarxNetwork], linear_error: Floats, inputs: int, outputs: int) -> Self:
        pairs = sorted({pair for network in networks for pair in network.pairs})
        width, units = 1 + len(pairs), max(network.units for network in networks)
        weights = np.zeros((len(networks), width + units, outputs + units))
        for matrix, network in zip(weights, networks, strict=True):
            sources, ends = network.labels(outputs)
            places = np.array(
                [0, *(1 + pairs.index(pair) for pair in network.pairs), *range(width, width + units)]
            )
            matrix[places[sources], ends] = network.weights
        return cls(
            weights[:, :width, outputs:].copy(),
            weights[:, :, :outputs].transpose(0, 2, 1).copy(),
            np.array([network.ramps for network in networks]),
            Lags(tuple(pairs)).array,
            np.array([limits_array(network.limits, outputs) for network in networks]),
            linear_error,
            inputs,
        )

    @property
    def past_shape(self) -> tuple[int, int, int]:
        """Of the rows that the networks keep: (networks, rows, signals)."""
        return len(self.hidden), 1 + int(self.lags[:, 1].max(initial=0)), self.inputs + self.limits.shape[1]


class NarxStepper:
    """The state is the rows that each network keeps, and how many have passed."""

    def __init__(self, stack: NarxStack) -> None:
        from fnett.families.recurrent.kernels import advance_networks

        self.stack, self._outputs = stack, stack.limits.shape[1]
        self._kernel = functools.partial(advance_networks, *stack[:6])

    def start(self, history: Floats) -> tuple[Floats, int]:
        recent = np.array(history[-self.stack.past_shape[1] :], float, order="C")
        return self.advance((np.zeros(self.stack.past_shape), 0), recent)[0]

    def advance(self, state: tuple[Floats, int], signals: Floats) -> tuple[tuple[Floats, int], Floats]:
        past, age = state[0].copy(), state[1]
        found = np.empty((2, len(signals), self._outputs))
        self._kernel(signals, age, past, found)
        return (past, age + len(signals)), found[0]


def c_source(stack: NarxStack) -> str:
    """The state is the count of rows so far, up to LENGTH - 1, then each network's rows, the newest first."""
    (parts, length, _), outputs = stack.past_shape, stack.limits.shape[1]
    networks = parts - bool(stack.linear_error.size)
    sizes = c99.sizes(
        NETWORKS=networks, PARTS=parts, LENGTH=length, SOURCES=stack.inputs, TARGETS=outputs,
        REGRESSORS=len(stack.lags), UNITS=stack.hidden.shape[2],
    )  # fmt: skip
    arrays = dict(zip(stack._fields[:5], stack[:5], strict=True))
    linear_error = stack.linear_error if stack.linear_error.size else np.full(outputs, np.inf)
    return sizes + c99.constants(**arrays, linear_error=linear_error) + C_CONSENSUS + _C


_C = """
/* One row. The networks keep the measured outputs, or their own if there are none. */
static void advance(double *s, const double *u, const double *measured, double *y) {
    enum { SIGNALS = SOURCES + TARGETS };
    double v[1 + REGRESSORS + UNITS] = {1}, each[TARGETS][PARTS];
    const int age = (int)s[0];
    for (int n = 0; n < PARTS; n++) {
        double *past = s + 1 + n * LENGTH * SIGNALS;
        for (int j = LENGTH * SIGNALS - 1; j >= 0; j--)
            past[j] = j >= SIGNALS ? past[j - SIGNALS] : j < SOURCES ? u[j] : 0;
        for (int j = 0; j < REGRESSORS; j++)
            v[1 + j] = past[(lags[j][1] < age ? lags[j][1] : age) * SIGNALS + lags[j][0]];
        for (int h = 0; h < UNITS; h++) {
            double z = 0;
            for (int j = 0; j <= REGRESSORS; j++) z += hidden[n][j][h] * v[j];
            v[1 + REGRESSORS + h] = h < ramps[n] ? sqrt(1 + z * z) - 1 : tanh(z);
        }
        for (int o = 0; o < TARGETS; o++) {
            double total = 0;
            for (int j = 0; j <= REGRESSORS + UNITS; j++) total += readout[n][o][j] * v[j];
            each[o][n] = clip(bounded(total), limits[n][o][0], limits[n][o][1]);
            past[SOURCES + o] = measured ? measured[o] : each[o][n];
        }
    }
    if (age < LENGTH - 1) s[0]++;
    for (int o = 0; o < TARGETS; o++) {
        /* Where the networks disagree, a linear model, which is the last part, takes over. */
        double spread;
        const double linear = each[o][PARTS - 1], mean = consensus(each[o], &spread);
        const double doubt = (spread + 1e-9 * fabs(mean)) / linear_error[o] / 2;
        y[o] = PARTS > NETWORKS ? linear + (mean - linear) / (1 + doubt * doubt) : mean;
    }
}

static void core_start(double *s, const double *history, int rows) {
    double y[TARGETS];
    for (int row = 0; row < rows; row++, history += SOURCES + TARGETS)
        advance(s, history, history + SOURCES, y);
}

static void core_step(double *s, const double *u, double *y) { advance(s, u, 0, y); }
"""
