"""Whether a record comes from an unstable plant, which has no free run to be judged by."""

import numpy as np

from fnett.arrays import Floats
from fnett.data.records import Records
from fnett.data.scaling import Scaler

SHORT_RUN = 10
"""The steps of the runs by which such a plant's models are scored."""
_ORDERS = (2, 4, 8)  # a pole of the plant shows at every order, and one that fits noise does not
_MOST_ROWS, _MOST_REGRESSORS = 5000, 200
_LONGEST_RUN, _GROWTH = 1000, 100.0
"""A pole counts if it multiplies an error by `_GROWTH` within a stretch, or within `_LONGEST_RUN` steps."""
_LEAST_GAIN = 0.5  # of the one-step error, against a model that sees no past output


def is_unstable(records: Records) -> bool:
    """Whether linear one-step models of several orders all need a pole well outside the unit circle."""
    records = records.take(np.arange(min(len(records), _MOST_ROWS)))
    signals = records.values.shape[1]
    orders = [n for n in _ORDERS if n * signals <= min(np.sum(records.ages >= n) / 5, _MOST_REGRESSORS)]
    if not (records.inputs and orders):
        return False
    scaled = records.scaled(Scaler.standard(records.values))
    least = _GROWTH ** (1 / min(records.typical_length, _LONGEST_RUN))
    return all(_pole_radius(scaled, order) > least for order in orders)


def _pole_radius(scaled: Records, order: int) -> float:
    """Of y(k) = c + sum of A_i y(k - i) + sum of B_i u(k - i), or 0 if the A_i explain little."""
    rows, outputs = np.flatnonzero(scaled.ages >= order), scaled.outputs.shape[1]
    past = [scaled.outputs[rows - lag] for lag in range(1, order + 1)]
    inputs = [scaled.values[rows - lag, : scaled.inputs] for lag in range(order + 1)]
    weights, error = _least_squares(past + inputs, scaled.outputs[rows])
    if error > _LEAST_GAIN * _least_squares(inputs, scaled.outputs[rows])[1]:
        return 0.0
    companion = np.eye(order * outputs, k=-outputs)
    companion[:outputs] = weights[: order * outputs].T
    return float(np.abs(np.linalg.eigvals(companion)).max())


def _least_squares(columns: list[Floats], targets: Floats) -> tuple[Floats, float]:
    regressors = np.hstack([*columns, np.ones((len(targets), 1))])
    weights = np.linalg.lstsq(regressors, targets, rcond=1e-10)[0]
    return np.asarray(weights, float), float(np.linalg.norm(regressors @ weights - targets))
