"""The linear map that `fuzzy-lm` starts from: a weighted mean of three regressions.

`fuzzy-linear` lets any end act on any other, `centre-range` ties centres to centres and widths to widths, and
`value_shape_map` lies between them. On few rows it is luck which wins, and their mean beats picking one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fnett.arrays import Floats
from fnett.data.fuzzy_rows import FuzzyData
from fnett.data.splits import Split
from fnett.families.fuzzynet.baselines import centre_range_map
from fnett.families.fuzzynet.linear import FuzzyLinear, LinearMap
from fnett.families.fuzzynet.network import FuzzyNetwork
from fnett.families.fuzzynet.value_shape import value_shape_map
from fnett.interfaces.trainer import Fit, unobserved

_TEMPER = 0.1
"""A share is proportional to error^(-n times this). The likelihood has 0.5, which trusts luck too much."""
_LEAST_SHARE = 0.01  # a smaller one is not worth a fit
_OTHER_MAPS = (centre_range_map, value_shape_map)


@dataclass(frozen=True)
class Blend:
    ridge: float | None = None
    """Of `fuzzy-linear`. None to estimate it."""
    shares: tuple[float, ...] = (1.0, 0.0, 0.0)
    """Of `fuzzy-linear`, then of the others."""

    @classmethod
    def weighed(cls, data: FuzzyData, cuts: int, splits: Sequence[Split]) -> Self:
        """By the errors on the rows that the `splits` hold out."""
        if not splits:
            return cls()
        errors, rows, scale = np.full(3, 1e-20), 0, data.scalers()[1].scale[:, None]
        for fitted, held in ((data.take(first), data.take(second)) for first, second in splits):
            inputs, targets, rows = held.inputs(cuts), held.targets(cuts).outline, rows + len(held)
            maps = _least_squares(fitted, cuts, None).model, *(own(fitted, cuts) for own in _OTHER_MAPS)
            errors += [np.sum(((own.predict(inputs).outline - targets) / scale) ** 2) for own in maps]
        weights = (errors / errors.min()) ** (-_TEMPER * rows)
        weights[weights < _LEAST_SHARE] = 0
        return cls(shares=tuple(weights / weights.sum()))

    def fit(self, data: FuzzyData, network: FuzzyNetwork) -> tuple[Floats, float]:
        """(target ends, input ends + 1) in a network's scaled units, and the largest ridge."""
        free = _least_squares(data, network.cuts, self.ridge)
        weights = self.shares[0] * _rescaled(free.model, network)
        for share, fitted in zip(self.shares[1:], _OTHER_MAPS, strict=True):
            if share:
                weights += share * _rescaled(fitted(data, network.cuts), network)
        return weights, float(np.array(free.chosen.get("ridge", self.ridge)).max())


def _least_squares(data: FuzzyData, cuts: int, ridge: float | None) -> Fit[LinearMap]:
    trainer = FuzzyLinear(cuts=cuts, ridge="auto" if ridge is None else ridge)
    return trainer.fit(data, np.random.default_rng(0), unobserved)


def _rescaled(model: LinearMap, network: FuzzyNetwork) -> Floats:
    inputs, targets = network.input_scaler, network.target_scaler
    slopes = model.weights * (inputs.scale / model.input_scaler.scale)[:, None, None, None]
    bias = model.bias + np.tensordot(model.input_scaler.apply(inputs.offset), model.weights.sum(axis=1), 1)
    stretch = (model.target_scaler.scale / targets.scale)[:, None]
    bias = bias * stretch + targets.apply(model.target_scaler.offset)[:, None]
    return np.column_stack([(slopes * stretch).reshape(-1, bias.size).T, bias.ravel()])
