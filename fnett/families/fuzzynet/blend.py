"""The linear map that `fuzzy-lm` starts from: a weighted mean of `fuzzy-linear` and `centre-range`.

The first lets any end act on any other. The second ties centres to centres and widths to widths, which few
rows determine better. On few rows it is luck which of them wins, and their mean beats picking one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fnett.arrays import Floats
from fnett.data.fuzzy_rows import FuzzyData
from fnett.data.splits import Split
from fnett.families.fuzzynet.baselines import CentreRange
from fnett.families.fuzzynet.linear import FuzzyLinear, LinearMap
from fnett.families.fuzzynet.network import FuzzyNetwork
from fnett.interfaces.trainer import Fit, unobserved

_TEMPER = 0.1
"""A share is proportional to error^(-n times this). The likelihood has 0.5, which trusts luck too much."""
_LEAST_SHARE = 0.01  # a smaller one is not worth a fit


@dataclass(frozen=True)
class Blend:
    ridge: float | None = None
    """None to estimate it."""
    constrained_share: float = 0.0
    """That of `centre-range`."""

    @classmethod
    def weighed(cls, data: FuzzyData, cuts: int, splits: Sequence[Split]) -> Self:
        """By the errors on the rows that the `splits` hold out."""
        errors, rows, scale = np.full(2, 1e-20), 0, data.scalers()[1].scale[:, None]
        for fitted, held in ((data.take(first), data.take(second)) for first, second in splits):
            inputs, targets, rows = held.inputs(cuts), held.targets(cuts).outline, rows + len(held)
            fits = _fit(FuzzyLinear(cuts=cuts), fitted), _fit(CentreRange(cuts=cuts), fitted)
            for place, fit in enumerate(fits):
                misses = fit.model.predict(inputs).outline - targets
                errors[place] += np.sum((misses / scale) ** 2)
        weights = (errors / errors.min()) ** (-_TEMPER * rows)
        share = float(weights[1] / weights.sum()) if splits else 0.0
        return cls(constrained_share=share if share > _LEAST_SHARE else 0.0)

    def fit(self, data: FuzzyData, network: FuzzyNetwork) -> tuple[Floats, float]:
        """(target ends, input ends + 1) in a network's scaled units, and the largest ridge."""
        free = _fit(FuzzyLinear(cuts=network.cuts, ridge="auto" if self.ridge is None else self.ridge), data)
        weights = _rescaled(free.model, network)
        if self.constrained_share:
            constrained = _rescaled(_fit(CentreRange(cuts=network.cuts), data).model, network)
            weights += self.constrained_share * (constrained - weights)
        return weights, float(np.array(free.chosen.get("ridge", self.ridge)).max())


def _fit(trainer: FuzzyLinear | CentreRange, data: FuzzyData) -> Fit[LinearMap]:
    return trainer.fit(data, np.random.default_rng(0), unobserved)


def _rescaled(model: LinearMap, network: FuzzyNetwork) -> Floats:
    inputs, targets = network.input_scaler, network.target_scaler
    slopes = model.weights * (inputs.scale / model.input_scaler.scale)[:, None, None, None]
    bias = model.bias + np.tensordot(model.input_scaler.apply(inputs.offset), model.weights.sum(axis=1), 1)
    stretch = (model.target_scaler.scale / targets.scale)[:, None]
    bias = bias * stretch + targets.apply(model.target_scaler.offset)[:, None]
    return np.column_stack([(slopes * stretch).reshape(-1, bias.size).T, bias.ravel()])
