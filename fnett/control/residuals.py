"""What a model's one-step residuals still have in common with the past."""

import numpy as np
import pandas as pd

from fnett.arrays import Floats
from fnett.data.records import Records

_LAGS = 25


def residual_correlations(data: Records, residuals: Floats) -> pd.DataFrame:
    """Of each one-step residual with its own past and each input's. A complete model leaves none."""
    rows = np.flatnonzero(~np.isnan(residuals[:, 0]))
    kept, inputs = data.take(rows), data.inputs
    signals = np.hstack([kept.values[:, :inputs], residuals[rows]])
    signals = signals - signals.mean(axis=0)
    signals /= np.maximum(np.linalg.norm(signals, axis=0), np.finfo(float).tiny)
    found, ages = [], kept.ages
    for lag in range(min(_LAGS + 1, len(rows))):
        products = (signals[lag:, inputs:] * (ages[lag:, None] >= lag)).T @ signals[: len(rows) - lag]
        for output, target in enumerate(data.names[inputs:]):
            found += [(target, name, lag, products[output, i]) for i, name in enumerate(data.names[:inputs])]
            found.append((target, target, lag, products[output, inputs + output]))
    table = pd.DataFrame(found, columns=["target", "against", "lag", "correlation"])
    return table.assign(bound=1.96 / np.sqrt(len(rows)))
