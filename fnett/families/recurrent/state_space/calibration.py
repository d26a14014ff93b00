"""The last settings of a trained network: its Kalman filter, its powers' reach and its running sums."""

import numpy as np

from fnett.arrays import Floats
from fnett.data.records import Records
from fnett.families.recurrent.state_space.network import StateNetwork
from fnett.families.recurrent.state_space.shooting import Shooting, mean_square
from fnett.families.recurrent.training import SMALLEST_ERROR
from fnett.families.recurrent.validation import warm_rows

_GUESSES = 8
"""Starting states to try. One is enough for a linear model, whose filter has no wrong branch."""
_REACH = 2.0
"""A power stays level beyond this many times its largest argument in training, so that no run blows up."""
_NOISE_RATIOS = (1e-2, 1.0, 1e2, 1e4, 1e6)
"""Of a state's noise, in its usual steps, to an output's. They span filters that all but ignore a
measurement and filters that follow it at once."""
_ROWS, _HORIZON = 2000, 25
"""The filters are compared on so many rows, by the runs of this length that start from their states."""


def calibrated(training: Shooting) -> StateNetwork:
    """The network of a training, ready to find its state on other records."""
    network, signals, states = training.network, training.segments.signals, training.network.states
    x = training.path[:, :states]
    v = np.column_stack([x, signals[:, : len(network.delays)], np.ones(len(x))])
    others = np.linspace(0, len(x) - 1, _GUESSES - 1 if network.units else 0).astype(int)
    network = network.changed(
        shapes=np.column_stack([network.shapes[:, 0], _REACH * np.abs(v @ network.hidden.T).max(axis=0)]),
        guesses=np.vstack([x.mean(axis=0), x[others]]),
        prior=np.cov(x.T, bias=True).reshape(states, states) + 1e-6 * np.eye(states),
    )
    return network.changed(noise=_best_noise(network, training))


def balanced(network: StateNetwork, scaled: Records) -> StateNetwork:
    """With each running sum's constant step set by least squares on the free run along the whole record.

    A small error in it is hidden in short runs, and decides long ones.
    """
    if not network.integrated:
        return network
    runs = scaled.runs(warm_rows(scaled))
    errors, steps = network.predict(scaled, runs) - scaled.outputs[runs.rows], runs.rows - runs.origins
    mixing, slopes = network.mixing.copy(), steps @ errors / max(float(np.sum(steps**2.0)), 1.0)
    mixing[network.inner : network.states, network.hidden.shape[1] - 1] -= slopes[list(network.integrated)]
    return network.changed(mixing=mixing)


def _best_noise(network: StateNetwork, training: Shooting) -> Floats:
    """Of several levels of noise in the states, the one that predicts best some steps ahead, and one."""
    signals, numbers = training.segments.signals[:_ROWS], training.segments.numbers[:_ROWS]
    begins = np.flatnonzero(np.diff(numbers, prepend=-1))
    spans, states = np.column_stack([begins, np.append(begins[1:], len(numbers))]), network.states
    ages = np.arange(len(numbers)) - begins[numbers]
    settled = min(2 * states + 2, int(ages.max()) // 2)
    origins = np.arange(len(ages)) - np.where(ages < settled, 0, (ages - settled) % _HORIZON)
    scored, sighted = ages >= settled, network.model_copy(update={"delays": (0,) * len(network.delays)})
    variances, steps = (training.errors**2).mean(axis=0) + SMALLEST_ERROR, training.usual_steps()

    def error(noise: Floats) -> float:
        tracked = sighted.changed(noise=noise).track(signals, spans, window=settled)
        ahead = network.run(signals, origins, tracked[:, :states])[1]
        next_step = tracked[:, states:] - signals[:, len(network.delays) :]
        return float(mean_square(ahead[scored]) * mean_square(next_step[scored]) ** 0.25)

    levels = [
        np.append(ratio * steps**2 * variances.mean(), variances) / (1 + ratio * np.mean(steps**2))
        for ratio in _NOISE_RATIOS
    ]
    return np.asarray(min(levels, key=error))
