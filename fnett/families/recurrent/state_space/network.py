"""One state-space network, and how it finds its state from measurements."""

import math
from typing import Self

import numpy as np
from pydantic import model_validator

from fnett.arrays import Bools, Floats, Ints
from fnett.data.records import Records, Runs
from fnett.families.recurrent.lags import LONGEST_LAG
from fnett.families.recurrent.state_space.units import UNIT_NAMES
from fnett.options import Stored

WINDOW = 50
"""The most rows by which guesses of the starting state are told apart."""


class StateNetwork(Stored):
    """[x(k+1), y(k)] = M [v, f(W v)],  v = [x(k), u(k - delay), 1]"""

    mixing: Floats
    """M: (states + outputs, len(v) + units)."""
    hidden: Floats
    """W: (units, len(v))."""
    shapes: Floats
    """(units, 2): each unit's kind, and the size of z beyond which a power stays level."""
    limits: Floats
    """(outputs, 2): each output's lowest and highest value."""
    delays: tuple[int, ...]
    noise: Floats
    """The variances that the Kalman filter assumes for [x(k+1), y(k)]."""
    guesses: Floats
    """(guesses, states): the mean state in training, then others that a run may start from."""
    prior: Floats
    """The covariance of the states in training."""
    integrated: tuple[int, ...] = ()
    """Outputs that are running sums. Each is one of the last states, which nothing else depends on."""
    affine: bool = False
    """Whether the units see only the states, so that the inputs act linearly, as a force or a flow does."""

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        states, units, outputs = len(self.prior), len(self.hidden), len(self.limits)
        width = states + len(self.delays) + 1
        shapes = [array.shape for array in (*self.arrays, self.noise, self.prior, self.guesses[:1])]
        expected = [(states + outputs, width + units), (units, width), (units, 2), (outputs, 2)]
        if not states or shapes != [*expected, (states + outputs,), (states, states), (1, states)]:
            raise ValueError("a state-space network's arrays do not fit one another")
        if not np.isin(self.shapes[:, 0], range(len(UNIT_NAMES))).all():
            raise ValueError("a state-space network has an unknown kind of unit")
        if len(self.integrated) > states or not (self.noise[states:] > 0).all():
            raise ValueError("a state-space network's filter cannot be run")
        if not all(0 <= delay <= LONGEST_LAG for delay in self.delays):
            raise ValueError("a state-space network has a delay that cannot be")
        return self

    @property
    def states(self) -> int:
        return len(self.prior)

    @property
    def inner(self) -> int:
        """How many states, from the first, are no running sums."""
        return self.states - len(self.integrated)

    @property
    def free(self) -> Bools:
        """Which of the `weights` training may change: all but those that `integrated` and `affine` fix."""
        mixing, hidden = np.ones(self.mixing.shape, bool), np.ones(self.hidden.shape, bool)
        mixing[:, self.inner : self.states] = hidden[:, self.inner : self.states] = False
        mixing[[self.states + output for output in self.integrated]] = False
        hidden[:, self.states : -1] = not self.affine
        return np.append(mixing, hidden)

    @property
    def units(self) -> int:
        return len(self.hidden)

    @property
    def delay(self) -> int:
        return max(self.delays, default=0)

    @property
    def memory(self) -> int:
        """The fewest rows that can tell its state."""
        return self.delay + math.ceil(self.states / len(self.limits))

    @property
    def weights(self) -> Floats:
        return np.concatenate([self.mixing.ravel(), self.hidden.ravel()])

    @property
    def arrays(self) -> tuple[Floats, Floats, Floats, Floats]:
        """In the form that the kernels take: writable and in C order."""
        return _copy(self.mixing), _copy(self.hidden), _copy(self.shapes), _copy(self.limits)

    def pole_radius(self, *_: int) -> float:
        """Of the linear part: the largest pole's size."""
        return float(np.abs(np.linalg.eigvals(self.mixing[: self.inner, : self.inner])).max(initial=0))

    def changed(self, **fields: Floats) -> Self:
        return self.model_copy(update=fields)

    def with_weights(self, weights: Floats) -> Self:
        mixing, hidden = weights[: self.mixing.size], weights[self.mixing.size :]
        return self.changed(
            mixing=mixing.reshape(self.mixing.shape), hidden=hidden.reshape(self.hidden.shape)
        )

    def track(self, signals: Floats, spans: Ints, window: int = WINDOW) -> Floats:
        """Each row's [x, y] from the measurements before it in its span (begin, end). Other rows are zero."""
        from fnett.families.recurrent.state_space import kernels

        path = np.zeros((len(signals), len(self.mixing)))
        kernels.track(*self.arrays, *self._filter, signals, spans, self.delay, window, path)
        return path

    def best_guess(self, signals: Floats) -> Floats:
        """The state that the filter starts from, before these first rows of a stretch."""
        from fnett.families.recurrent.state_space import kernels

        return np.asarray(self.guesses[kernels.best_guess(*self.arrays, *self._filter, signals, self.delay)])

    @property
    def _filter(self) -> tuple[Floats, Floats, Floats]:
        return _copy(self.noise), _copy(self.guesses), _copy(self.prior)

    def padded(self, states: int, units: int) -> Self:
        """The same network with idle states and units, so that several can be stacked."""
        more, extra = states - self.states, units - self.units

        def widened(array: Floats, *axes: int) -> Floats:
            for axis in axes:
                array = np.insert(array, np.full(more, self.states), 0.0, axis=axis)
            return array

        return self.changed(
            mixing=np.pad(widened(self.mixing, 0, 1), ((0, 0), (0, extra))),
            hidden=np.pad(widened(self.hidden, 1), ((0, extra), (0, 0))),
            shapes=np.pad(self.shapes, ((0, extra), (0, 0))),
            noise=widened(self.noise, 0),
            guesses=widened(self.guesses, 1),
            prior=widened(self.prior, 0, 1),
        )

    def run(self, signals: Floats, segments: Ints, starts: Floats) -> tuple[Floats, Floats]:
        """Each row's [x, y] and its errors, where the rows of segment s run on from the state starts[s]."""
        from fnett.families.recurrent.state_space import kernels

        path, errors = np.empty((len(signals), len(self.mixing))), np.empty((len(signals), len(self.limits)))
        kernels.run(*self.arrays, signals, segments, _copy(starts), path, errors)
        return path, errors

    def predict(self, scaled: Records, runs: Runs, window: int | None = None) -> Floats:
        """(rows of the runs, outputs). No run may begin within a stretch's first `window` rows."""
        window = min(WINDOW, int(scaled.ages[runs.origins].min())) if window is None else window
        signals = delayed(scaled, self.delays)
        tracked = self.track(signals, spans_to(scaled, runs.origins), window)
        return self.run(signals[runs.rows], runs.origins, tracked[:, : self.states])[0][:, self.states :]


def delayed(scaled: Records, delays: tuple[int, ...]) -> Floats:
    """The signals with each input delayed. Before its stretch an input is taken to be at its mean."""
    signals = scaled.values.copy() if any(delays) else scaled.values
    for signal, delay in enumerate(delays):
        if delay:
            signals[:, signal] = np.where(scaled.ages >= delay, np.roll(signals[:, signal], delay), 0.0)
    return signals


def spans_to(scaled: Records, rows: Ints) -> Ints:
    """For each stretch that has any of the ascending `rows`: its first row, and the one after its last."""
    last = rows[np.diff(scaled.first[rows], append=-1) != 0]
    return np.column_stack([scaled.first[last], last + 1])


def _copy(array: Floats) -> Floats:
    return np.array(array, float, order="C")
