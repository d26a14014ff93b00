"""State-space networks run row by row with an explicit state, in Python and in C."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fnett import c99
from fnett.arrays import Floats
from fnett.families.recurrent.ensemble import C_CONSENSUS
from fnett.families.recurrent.state_space.network import StateNetwork
from fnett.families.recurrent.state_space.units import RAMP, SQUARE, TANH


@dataclass(frozen=True)
class Stack:
    """Networks that are padded to one size."""

    networks: list[StateNetwork]

    @classmethod
    def of(cls, networks: Sequence[StateNetwork]) -> Self:
        states, units = max(n.states for n in networks), max(n.units for n in networks)
        return cls([network.padded(states, units) for network in networks])

    def arrays(self, *fields: str) -> dict[str, Floats]:
        return {
            field: np.array([getattr(n, field) for n in self.networks], float, order="C") for field in fields
        }

    @property
    def c_state(self) -> int:
        first = self.networks[0]
        return len(self.networks) * first.states + first.delay * len(first.delays)


FilterState = tuple[Floats, Floats, int]
"""Each network's state with its covariance below, as (networks, 1 + states, states); the rows that a delayed
input has yet to act from; and for how many more rows a delayed input lies before the first row."""


class StateStepper:
    def __init__(self, stack: Stack, window: int) -> None:
        from fnett.families.recurrent.kernels import robust_mean
        from fnett.families.recurrent.state_space.kernels import advance_all

        self.networks, self.window, first = stack.networks, window, stack.networks[0]
        mixing, hidden, shapes, noise = stack.arrays("mixing", "hidden", "shapes", "noise").values()
        self._advance = functools.partial(advance_all, mixing, hidden, shapes, first.arrays[3], noise)
        self._mean, self._outputs = robust_mean, len(first.limits)
        self._delays = [(signal, delay) for signal, delay in enumerate(first.delays) if delay]

    def start(self, history: Floats) -> FilterState:
        history, delay = np.array(history, float, order="C"), self.networks[0].delay
        recent = np.zeros((delay, history.shape[1]))
        first_rows = self._delayed(recent, history[: self.window])[1]
        beliefs = np.array([np.vstack([n.best_guess(first_rows), n.prior]) for n in self.networks], order="C")
        return self.advance((beliefs, recent, delay), history)[0]

    def advance(self, state: FilterState, signals: Floats) -> tuple[FilterState, Floats]:
        (beliefs, recent, blind), rows = state, len(signals)
        if self._delays:
            recent, signals = self._delayed(recent, signals)
        beliefs, each = beliefs.copy(), np.empty((len(beliefs), rows, self._outputs))
        found = np.empty((2, rows, self._outputs))
        self._advance(signals, blind, beliefs, each)
        self._mean(each, found)
        return (beliefs, recent, max(blind - rows, 0)), found[0]

    def _delayed(self, recent: Floats, signals: Floats) -> tuple[Floats, Floats]:
        """The new `recent` rows, and the signals with each input delayed."""
        rows, acting = np.concatenate((recent, signals)), signals.copy()
        for signal, delay in self._delays:
            acting[:, signal] = rows[len(recent) - delay : len(rows) - delay, signal]
        return rows[len(signals) :], acting


def c_source(stack: Stack, window: int) -> str:
    """The state is each network's states, then the last DELAY rows of inputs, the oldest first."""
    first = stack.networks[0]
    inputs, outputs = len(first.delays), len(first.limits)
    sizes = c99.sizes(
        NETWORKS=len(stack.networks), STATES=first.states, UNITS=first.units, SOURCES=inputs, TARGETS=outputs,
        ROWS=len(first.mixing), WIDTH=first.hidden.shape[1], GUESSES=len(first.guesses), DELAY=first.delay,
        WINDOW=window, TANH=TANH, RAMP=RAMP, SQUARE=SQUARE,
    )  # fmt: skip
    arrays = stack.arrays("mixing", "hidden", "shapes", "noise", "guesses", "prior")
    return (
        sizes
        + c99.constants(**arrays, limits=first.limits, delays=np.array(first.delays, int))
        + C_CONSENSUS
        + _C
    )


_C = """
/* From the state and inputs in v: out = [next state, outputs] of network n, and its units' slopes. */
static void evaluate(int n, double *v, double *slopes, double *out) {
    v[WIDTH - 1] = 1;
    for (int h = 0; h < UNITS; h++) {
        const double kind = shapes[n][h][0], reach = shapes[n][h][1];
        double z = 0, value;
        for (int j = 0; j < WIDTH; j++) z += hidden[n][h][j] * v[j];
        if (kind == TANH) {
            value = tanh(z);
            slopes[h] = 1 - value * value;
        } else if (kind == RAMP) {
            value = sqrt(1 + z * z) - 1;
            slopes[h] = z / (value + 1);
        } else {
            const double inside = clip(z, -reach, reach);
            slopes[h] = kind == SQUARE ? inside : inside * inside / 2;
            value = slopes[h] * inside / (kind == SQUARE ? 2 : 3);
            slopes[h] *= z == inside;
        }
        v[WIDTH + h] = value;
    }
    for (int i = 0; i < ROWS; i++) {
        double total = 0;
        for (int j = 0; j < WIDTH + UNITS; j++) total += mixing[n][i][j] * v[j];
        out[i] = bounded(total);
    }
}

/* The extended Kalman filter of network n, from one of its guesses. Returns how much the rows surprise it. */
static double observe(int n, int guess, const double *history, int rows, double *x) {
    double v[WIDTH + UNITS], slopes[UNITS + 1], out[ROWS], spread[ROWS], surprise = 0;
    double covariance[STATES][STATES], local[ROWS][STATES], joint[ROWS][ROWS];
    for (int i = 0; i < STATES; i++) {
        x[i] = guesses[n][guess][i];
        for (int j = 0; j < STATES; j++) covariance[i][j] = prior[n][i][j];
    }
    for (int row = 0; row < rows; row++) {
        for (int j = 0; j < STATES; j++) v[j] = x[j];
        for (int j = 0; j < SOURCES; j++)
            v[STATES + j] = row < delays[j] ? 0 : history[(row - delays[j]) * (SOURCES + TARGETS) + j];
        evaluate(n, v, slopes, out);
        for (int i = 0; i < ROWS; i++) {
            for (int j = 0; j < STATES; j++) {
                local[i][j] = mixing[n][i][j];
                for (int h = 0; h < UNITS; h++)
                    local[i][j] += mixing[n][i][WIDTH + h] * slopes[h] * hidden[n][h][j];
            }
            for (int j = 0; j < STATES; j++) {
                spread[j] = 0;
                for (int k = 0; k < STATES; k++) spread[j] += local[i][k] * covariance[j][k];
            }
            for (int j = 0; j <= i; j++) {
                double total = i == j ? noise[n][i] : 0;
                for (int k = 0; k < STATES; k++) total += spread[k] * local[j][k];
                joint[i][j] = joint[j][i] = bounded(total);
            }
        }
        for (int o = 0; o < TARGETS; o++) {
            const int at = STATES + o;
            const double measured = history[row * (SOURCES + TARGETS) + SOURCES + o];
            const double error = out[at] - measured, variance = fmax(joint[at][at], noise[n][at]);
            if (fmin(out[at], measured) >= limits[o][1] || fmax(out[at], measured) <= limits[o][0]) continue;
            surprise += error * error / variance;
            for (int i = 0; i < ROWS; i++) spread[i] = joint[at][i];
            for (int i = 0; i < ROWS; i++) {
                const double gain = spread[i] / variance;
                out[i] = bounded(out[i] - gain * error);
                for (int j = 0; j < ROWS; j++) joint[i][j] -= gain * spread[j];
            }
        }
        for (int i = 0; i < STATES; i++) {
            x[i] = out[i];
            for (int j = 0; j < STATES && row >= DELAY; j++) covariance[i][j] = joint[i][j];
        }
    }
    return surprise;
}

static void remember(double *recent, const double *u) {
    for (int j = 0; j < DELAY * SOURCES; j++)
        recent[j] = j + SOURCES < DELAY * SOURCES ? recent[j + SOURCES] : u[j + SOURCES - DELAY * SOURCES];
}

static void core_start(double *s, const double *history, int rows) {
    for (int n = 0; n < NETWORKS; n++) {
        int best = 0;
        double least = HUGE_VAL;
        for (int guess = 0; guess < GUESSES; guess++) {
            const double surprise = observe(n, guess, history, rows < WINDOW ? rows : WINDOW, s + n * STATES);
            if (surprise < least - 1) best = guess, least = surprise;
        }
        observe(n, best, history, rows, s + n * STATES);
    }
    for (int row = 0; row < rows; row++) remember(s + NETWORKS * STATES, history + row * (SOURCES + TARGETS));
}

static void core_step(double *s, const double *u, double *y) {
    double v[WIDTH + UNITS], slopes[UNITS + 1], out[ROWS], each[TARGETS][NETWORKS], spread;
    double *recent = s + NETWORKS * STATES;
    for (int j = 0; j < SOURCES; j++)
        v[STATES + j] = delays[j] ? recent[(DELAY - delays[j]) * SOURCES + j] : u[j];
    for (int n = 0; n < NETWORKS; n++) {
        for (int j = 0; j < STATES; j++) v[j] = s[n * STATES + j];
        evaluate(n, v, slopes, out);
        for (int j = 0; j < STATES; j++) s[n * STATES + j] = out[j];
        for (int o = 0; o < TARGETS; o++) each[o][n] = clip(out[STATES + o], limits[o][0], limits[o][1]);
    }
    for (int o = 0; o < TARGETS; o++) y[o] = consensus(each[o], &spread);
    remember(recent, u);
}
"""
