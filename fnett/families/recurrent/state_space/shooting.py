"""Training a state-space network by multiple shooting: free runs, each from a starting state of its own."""

import copy
import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from fnett.arrays import Bools, Floats, Ints
from fnett.data.records import Records
from fnett.families.recurrent.state_space.network import StateNetwork, delayed, spans_to
from fnett.families.recurrent.training import SMALLEST_ERROR, Work
from fnett.numerics.levenberg_marquardt import levenberg_marquardt
from fnett.numerics.loop import Point, minimise
from fnett.numerics.ridge import solve_ridge

_BLOCK_ROWS = 256
_ROWS_PER_ERROR = 8
"""Neighbouring errors of a free run are alike, so this many count as one against the penalties."""
_SMOOTH_STEP, ROUGH_STEP = 0.03, 0.5
"""Outputs usually move between these shares of their spread from one row to the next."""
_MOST_OVERSAMPLING, _FEWEST_ERRORS = 30, 100
_START_RIDGE = 0.1
"""The pull of a starting state toward the mean. It is weak, as records often start from rest."""
_LINEAR_RIDGE = 0.01
"""The pull of the linear part toward where it was. It only holds the states' basis, which no error shows."""
_DRIFT_SHARE = 0.9
"""Of the errors' recent mean, this is put down to a disturbance. The rest keeps the model's level right."""
_BIAS_SPREAD = 0.7
"""New units bend within the range that the states, whose variance is 1, mostly stay in."""
_READOUT_STEPS = 4
"""Spent on what new units add, while their directions are held. Else the ridge shrinks those to zero."""
_UNIT_COST = 16.0
"""Beyond that of its weights. A unit that fits a little better often does harm far from the training rows."""
_NUDGE, _FORGOTTEN = 0.1, 0.01
"""A small change of a state, whose variance is 1, and the share of it that counts as gone."""
_EXACT = 1e-12
"""A mean squared error below this is rounding, and earns no larger model."""
_PATIENCE, _TOLERANCE, _LEAST_GAIN = 5, 0.01, 8.0
"""Training ends when so many steps together gain neither this share of the error, nor this much of the
objective, which on a long record is a smaller share."""


def output_steps(scaled: Records) -> Floats:
    """How far each output usually moves from one row to the next."""
    steps = np.diff(scaled.outputs, axis=0)[scaled.ages[1:] > 0]
    return np.asarray(np.sqrt((steps**2).mean(axis=0)))


def oversampling(scaled: Records) -> float:
    """How many rows tell as much as one row of a usual record. It is at least 1."""
    most = min(_MOST_OVERSAMPLING, len(scaled) / (_ROWS_PER_ERROR * _FEWEST_ERRORS))
    return max(min(_SMOOTH_STEP / (float(output_steps(scaled).max()) + 1e-12), most), 1.0)


def rows_per_error(scaled: Records) -> float:
    """How many neighbouring errors count as one. They are less alike where the outputs jump about."""
    return (
        _ROWS_PER_ERROR * oversampling(scaled) / max(float(output_steps(scaled).min()) / ROUGH_STEP, 1.0) ** 2
    )


@dataclass(frozen=True)
class Segments:
    """The rows of a record that a network trains on, cut into free runs."""

    scaled: Records
    all_signals: Floats
    signals: Floats
    """Those of the training rows."""
    numbers: Ints
    """For each training row, its segment."""
    origins: Ints
    """For each segment, its first row in the record."""
    rows_per_error: float

    @classmethod
    def cut(
        cls,
        scaled: Records,
        delays: tuple[int, ...],
        horizon: int | None,
        fitted: Bools | None = None,
        warmup: int = 0,
    ) -> Self:
        """Runs of at most `horizon` rows, over the `fitted` rows whose delayed inputs are known.

        The first `warmup` of those in a stretch serve only to find the state.
        """
        rows = scaled.rows_with_past(max(delays, default=0) + warmup)
        if fitted is not None and fitted[rows].any():
            rows = rows[fitted[rows]]
        origins, numbers = np.unique(scaled.runs(rows, horizon).origins, return_inverse=True)
        signals = delayed(scaled, delays)
        return cls(scaled, signals, signals[rows], numbers, origins, rows_per_error(scaled))


class Shooting:
    """Minimises n log(mean squared error) + penalties over a network's weights and the starting states.

    The starting states are eliminated from the normal equations (a Schur complement) and follow the weights
    linearly, so a step costs the same for any number of segments. If the record `drifts`, the slow part of
    the errors counts less, which is a noise model in the manner of Box and Jenkins.
    """

    def __init__(
        self, network: StateNetwork, segments: Segments, work: Work, *, drifts: bool = False
    ) -> None:
        self.network, self.segments, self.work, self.drifts = network, segments, work, drifts
        self.count = len(segments.signals) * len(network.limits) / segments.rows_per_error
        self.loss, self._curvature, self._penalties = math.inf, np.zeros((1, 1)), np.zeros(1)
        self.history: list[float] = []
        tracked = network.track(segments.all_signals, spans_to(segments.scaled, segments.origins))
        self.starts = tracked[segments.origins, : network.states]
        self.path, self.errors = self._run(network, self.starts)
        for _ in range(2):
            self._refine_starts()

    def branch(self) -> Self:
        """A copy that trains on by itself."""
        other = copy.copy(self)
        other.work, other.history = Work(), []
        return other

    @property
    def error(self) -> float:
        """The mean squared error."""
        return mean_square(self.errors)

    @property
    def forgets(self) -> bool:
        """Whether a change in the starting state has died away by the last row, as it never does in a sum."""
        moved = self._run(self.network, self.starts + _NUDGE)[0]
        return bool(np.abs(moved[-1] - self.path[-1]).max() < _NUDGE * _FORGOTTEN)

    def _run(self, network: StateNetwork, starts: Floats) -> tuple[Floats, Floats]:
        self.work.done += len(self.segments.signals) * (network.mixing.size + network.hidden.size)
        path, errors = network.run(self.segments.signals, self.segments.numbers, starts)
        return path, self.without_drift(errors) if self.drifts else errors

    def without_drift(self, errors: Floats) -> Floats:
        from fnett.families.recurrent.state_space.kernels import remove_drift

        errors = errors.copy()
        remove_drift(errors, self.segments.numbers, _DRIFT_SHARE)
        return errors

    def products(self, weights: int) -> tuple[Floats, Floats]:
        """With J = [d/d start, error, d/d weights]: J'J, and its first rows for each segment."""
        from fnett.families.recurrent.state_space.kernels import differentiate

        states, outputs, signals = self.network.states, len(self.network.limits), self.segments.signals
        columns = states + 1 + weights
        products, coupling = np.zeros((columns, columns)), np.zeros((len(self.starts), states, columns))
        carried, jacobian = np.zeros((states + outputs, columns)), np.empty((_BLOCK_ROWS * outputs, columns))
        given = (*self.network.arrays, signals, self.segments.numbers, self.path, self.errors)
        for begin in range(0, len(signals), _BLOCK_ROWS):
            block = jacobian[: (len(signals) - begin) * outputs]
            differentiate(*given, _DRIFT_SHARE * self.drifts, begin, carried, block, coupling)
            products += block.T @ block
        self.work.done += len(signals) * columns * (states * (states + outputs) + outputs * columns / 2)
        return products, coupling

    def _eliminate(self, weights: int) -> tuple[Floats, Floats, float]:
        """[error, weights]'s products without the starts, how the starts follow each, and their own gain."""
        states, variance = self.network.states, self.segments.rows_per_error * self.error
        with np.errstate(over="ignore", invalid="ignore"):
            products, coupling = self.products(weights)
            if not products.trace() < 1e100:  # a chaotic run's derivatives overflow
                return np.eye(1 + weights), np.zeros((len(self.starts), states, 1 + weights)), 0.0
        own, shared = coupling[:, :, :states] / variance, coupling[:, :, states:] / variance
        own += np.eye(states) * (_START_RIDGE + 1e-13 * own.max(axis=(1, 2), keepdims=True))
        shared[:, :, 0] += _START_RIDGE * self.starts
        follow = -solve_ridge(own, shared)
        lost = shared.reshape(-1, 1 + weights).T @ follow.reshape(-1, 1 + weights)
        return products[states:, states:] / variance + lost, follow, -float(lost[0, 0])

    def _refine_starts(self) -> None:
        """One Gauss-Newton step on each starting state, kept where it helps."""
        moved = self.starts + self._eliminate(0)[1][:, :, 0]
        gains = (self.errors**2 - self._run(self.network, moved)[1] ** 2).sum(axis=1)
        self.starts = np.where(np.bincount(self.segments.numbers, gains)[:, None] > 0, moved, self.starts)
        self.path, self.errors = self._run(self.network, self.starts)

    def bend(self, kinds: Ints, steps: int, ridge: float, rng: np.random.Generator, *, affine: bool) -> None:
        """Add units that point in random directions and have no effect as yet, and train."""
        network, width = self.network, self.network.hidden.shape[1]
        seen = np.arange(width) < network.inner
        seen[network.states : -1] = not affine
        hidden = rng.normal(size=(len(kinds), width)) * seen / math.sqrt(max(seen.sum(), 1))
        hidden[:, -1] = _BIAS_SPREAD * rng.normal(size=len(kinds))
        self.network = network.model_copy(update={"affine": affine}).changed(
            mixing=np.pad(network.mixing, ((0, 0), (0, len(hidden)))),
            hidden=np.vstack([network.hidden, hidden]),
            shapes=np.vstack([network.shapes, np.column_stack([kinds, np.full(len(kinds), 1e3)])]),
        )
        self.descend(_READOUT_STEPS, ridge, hold_units=True)
        self.descend(steps, ridge)

    def usual_steps(self) -> Floats:
        """How far each state usually moves from one row to the next."""
        moves = np.diff(self.path[:, : self.network.states], axis=0)[np.diff(self.segments.numbers) == 0]
        return np.asarray(np.sqrt((moves**2).sum(axis=0) / max(len(moves), 1)).clip(1e-6, 1.0))

    def descend(
        self, steps: int, ridge: float = 0.0, *, hold_units: bool = False, largest_pole: float = math.inf
    ) -> None:
        """Levenberg-Marquardt. A weight into a state is measured in that state's usual steps.

        No step may give the linear part a pole beyond `largest_pole`.
        """
        network, (units, width) = self.network, self.network.hidden.shape
        into = np.append(self.usual_steps(), np.ones(len(network.limits)))
        sizes = np.append(np.repeat(into, width + units), np.full(units * width, 0.0 if hold_units else 1.0))
        is_linear = np.append(
            np.tile(np.arange(width + units) < width, len(into)), np.zeros(units * width, bool)
        )
        sizes *= network.free
        centre = network.weights * (is_linear | (sizes == 0))
        penalties = np.append(np.where(is_linear, _LINEAR_RIDGE, ridge), 0.0)
        # One more coordinate takes the starts toward their own optimum, so that damping shortens that too.
        here = start = np.append((network.weights - centre) / np.where(sizes, sizes, 1.0), 0.0)
        follow, curvature = np.zeros((*self.starts.shape, len(here))), np.zeros((len(here), len(here)))
        tried: dict[bytes, tuple[StateNetwork, Floats, Floats, Floats]] = {}

        def loss(x: Floats) -> float:
            moved, starts = network.with_weights(centre + sizes * x[:-1]), self.starts + follow @ (x - here)
            bounded = largest_pole < math.inf and x is not start
            if bounded and not (np.isfinite(x).all() and moved.pole_radius() <= largest_pole):
                return math.inf
            path, errors = self._run(moved, starts)
            tried.clear()
            tried[x.tobytes()] = moved, starts, path, errors
            return self.count * math.log(mean_square(errors)) + _START_RIDGE * float(np.vdot(starts, starts))

        def normal_equations(x: Floats) -> tuple[Floats, Floats]:
            nonlocal here, follow
            reduced, moves, gain = self._eliminate(len(sizes))
            curvature[:-1, :-1], curvature[-1, -1] = reduced[1:, 1:] * sizes * sizes[:, None], 0.0
            curvature[-1, -1] = stiffness = 1e-2 * abs(curvature.trace()) / len(x) + 1e-30
            length = math.sqrt(max(gain, 1e-30) / stiffness)
            here, follow = x, np.concatenate([moves[:, :, 1:] * sizes, moves[:, :, :1] / length], axis=2)
            self.work.done += len(x) ** 3 / 3
            return curvature, np.append(reduced[0, 1:] * sizes, -stiffness * length)

        def accepted(point: Point) -> Point:
            self.network, self.starts, self.path, self.errors = tried[point.x.tobytes()]
            self.history.append(self.error)
            return Point(point.x, math.exp(min(point.loss / self.count, 700)))

        tolerance = min(_TOLERANCE, _LEAST_GAIN / self.count)
        points = levenberg_marquardt(loss, normal_equations, here, ridge=penalties, damping=1e-5)
        self.loss = minimise(map(accepted, points), steps=steps, patience=_PATIENCE, tolerance=tolerance).loss
        self._curvature, self._penalties = curvature[:-1, :-1], penalties[:-1]

    @property
    def criterion(self) -> float:
        """Akaike's estimate of the logarithm of the mean squared error on new rows, after `descend`.

        Of the weights it counts those that the data determine, tr(H (H + ridge)^-1) (MacKay 1992).
        """
        curvature = self._curvature
        penalties = self._penalties + 1e-12 * (1 + np.abs(curvature).max())
        determined = max(float(np.trace(solve_ridge(curvature, curvature, penalties))), 0.0)
        return math.log(self.loss + _EXACT) + (2 * determined + _UNIT_COST * self.network.units) / self.count

    def whiten(self) -> None:
        """Change the states' basis so that they, and also their steps, are uncorrelated, with variance 1."""
        network, states = self.network, self.network.inner
        if not states:
            return
        x = self.path[:, :states]
        mean, moves = x.mean(axis=0), np.diff(x, axis=0)[np.diff(self.segments.numbers) == 0]
        variances, axes = np.linalg.eigh((x - mean).T @ (x - mean) / len(x))
        spreads = np.sqrt(variances.clip(1e-12 * variances[-1] + 1e-12))
        turn = np.linalg.eigh((moves @ axes / spreads).T @ (moves @ axes / spreads))[1]
        to_new, to_old = axes / spreads @ turn, turn.T @ (axes * spreads).T
        mixing, hidden, constant = network.mixing.copy(), network.hidden.copy(), network.hidden.shape[1] - 1
        for matrix in (mixing, hidden):
            matrix[:, constant] += matrix[:, :states] @ mean
            matrix[:, :states] = matrix[:, :states] @ to_old.T
        mixing[:states, constant] -= mean
        mixing[:states] = to_new.T @ mixing[:states]
        self.network = network.changed(mixing=mixing, hidden=hidden)
        self.starts = np.hstack([(self.starts[:, :states] - mean) @ to_new, self.starts[:, states:]])
        self.path, self.errors = self._run(self.network, self.starts)


def mean_square(errors: Floats) -> float:
    return float(np.vdot(errors, errors)) / errors.size + SMALLEST_ERROR
