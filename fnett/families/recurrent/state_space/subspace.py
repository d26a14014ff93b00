"""Linear state-space models straight from the data, by the subspace method N4SID."""

from typing import Self

import numpy as np

from fnett.arrays import Floats
from fnett.data.records import Records
from fnett.families.recurrent.state_space.network import StateNetwork, delayed
from fnett.numerics.pca import principal_axes
from fnett.numerics.ridge import solve_ridge

_WINDOWS = ((5, 1), (15, 1), (10, 2), (6, 4), (6, 16))
"""Depths and strides. No one of them suits all plants, so those whose models run best are used."""
_RIDGE = 1e-9
"""Of the mean products. It is just enough to settle constant and equal signals."""


class Subspace:
    """The states are the main directions of what the last `depth` values say about the next `depth` outputs.

    This is N4SID (Van Overschee and De Moor 1994). A value is the mean of `stride` rows, so that slow
    dynamics show through the noise of a record that is sampled fast. Of an `integrated` output, the steps are
    modelled and then summed.
    """

    def __init__(
        self,
        scaled: Records,
        delays: tuple[int, ...],
        integrated: tuple[int, ...],
        depth: int,
        stride: int,
    ) -> None:
        self.delays, self.integrated, self.stride = delays, integrated, stride
        inputs, signals = scaled.inputs, delayed(scaled, delays).copy()
        summed = [inputs + output for output in integrated]
        signals[:, summed] = np.roll(signals[:, summed], -1, axis=0) - signals[:, summed]
        ends = scaled.rows_with_past(2 * depth * stride + max(delays, default=0))
        rows = ends[:: (stride + 1) // 2] - depth * stride
        sums = np.vstack([np.zeros(signals.shape[1]), signals.cumsum(axis=0)])
        edges = (rows[:, None] + stride * np.arange(-depth, depth + 1)).clip(0)
        means = np.diff(sums[edges], axis=1) / stride
        self.present = means[:, depth].copy()
        means /= np.sqrt((means**2).mean(axis=(0, 1))) + 1e-12

        def flat(block: Floats) -> Floats:
            return block.reshape(len(rows), -1)

        past = flat(means[:, :depth])
        known = np.column_stack([past, flat(means[:, depth:, :inputs]), np.ones(len(rows))])
        effect = _regress(known, flat(means[:, depth:, inputs:]))[: past.shape[1]]
        spreads, axes = principal_axes(past @ effect)
        to_states = effect @ axes.T / (spreads + 1e-7 * spreads[0] + 1e-12)
        centre = past.mean(axis=0)
        self.now, self.next = (
            (past - centre) @ to_states,
            (flat(means[:, 1 : depth + 1]) - centre) @ to_states,
        )

    @classmethod
    def several(cls, scaled: Records, delays: tuple[int, ...], integrated: tuple[int, ...]) -> list[Self]:
        """One for each window that the record has enough rows for."""
        room = (scaled.typical_length - max(delays, default=0)) // 8
        deepest = max(min(room, len(scaled) // (8 * len(scaled.names))), 1)
        windows = {
            (min(depth, deepest), stride)
            for depth, stride in _WINDOWS
            if stride == 1 or depth * stride <= room
        }
        return [cls(scaled, delays, integrated, *window) for window in sorted(windows)]

    def network(self, inner: int, limits: Floats, largest_pole: float) -> StateNetwork:
        """By least squares from one state to the next. States beyond those that were found do nothing."""
        inputs, states = len(self.delays), inner + len(self.integrated)
        now, following = (
            np.pad(x[:, :inner], ((0, 0), (0, states)))[:, :states] for x in (self.now, self.next)
        )
        v = np.column_stack([now, self.present[:, :inputs], np.ones(len(now))])
        targets = np.column_stack([now + (following - now) / self.stride, self.present[:, inputs:]])
        mixing = _regress(v, targets).T
        noise = ((v @ mixing.T - targets) ** 2).mean(axis=0) + 1e-12
        mixing[:inner, :inner] = _stabilised(mixing[:inner, :inner], largest_pole)
        for state, output in enumerate(self.integrated, inner):
            itself = np.eye(v.shape[1])[state]
            mixing[state], mixing[states + output] = mixing[states + output] + itself, itself
            noise[state] = noise[states + output]
        return StateNetwork(
            mixing=mixing,
            hidden=np.empty((0, v.shape[1])),
            shapes=np.empty((0, 2)),
            limits=limits,
            delays=self.delays,
            noise=noise,
            guesses=np.zeros((1, states)),
            prior=np.eye(states),
            integrated=self.integrated,
        )


def _stabilised(transition: Floats, radius: float) -> Floats:
    """With each pole outside the circle of this radius mirrored into it."""
    poles, modes = np.linalg.eig(transition)
    if np.abs(poles).max(initial=0) <= radius:
        return transition
    return np.asarray(
        (modes * poles / np.maximum(np.abs(poles) / radius, 1) ** 2 @ np.linalg.pinv(modes)).real
    )


def _regress(known: Floats, wanted: Floats) -> Floats:
    return solve_ridge(known.T @ known, known.T @ wanted, _RIDGE * len(known))
