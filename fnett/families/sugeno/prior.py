"""Networks as departures from their start, in units in which every departure costs the same.

    precision_rj  = starting precision_rj * exp(width_rj + reach_r) * relevance_j^2
    centre_rj     = starting centre_rj + shift_rj / sqrt(starting precision_rj)
    consequent_rk = shared_k . relevance x + bias_k + own_rk . relevance (x - starting centre_r) + level_rk

The cost is penalty/2 |departures|^2, plus the sum of the relevances, which silences useless inputs. What the
rules share is paid for once, so spare rules fall back on one linear model.
"""

import math
from collections.abc import Callable

import numpy as np

from fnett.arrays import Floats
from fnett.families.sugeno.batches import Packing
from fnett.families.sugeno.network import SINGLE, Networks
from fnett.families.sugeno.premises import Premises

# The size of a departure that costs 1/2 at a penalty of 1. They were tuned on some thirty varied data sets.
_LOG_RELEVANCE, _SHIFT, _WIDTH, _REACH, _WEIGHT = 0.38, 0.65, 0.6, 0.4, 1.25
_SHARED, _BIAS, _OWN, _LEVEL = 0.8, 3.0, 1.4, 6.5
_GRID_FREEDOM = 3.0  # a grid's rule is seldom strong, so it needs larger consequents to be heard
_COST_OF_RELEVANCE = 2.0


class Prior:
    def __init__(self, premises: Premises, outputs: int, penalty: float) -> None:
        self.premises, self.outputs, self.penalty = premises, outputs, penalty
        self._anchors = premises.spread(premises.centres)
        networks, rules, inputs = self._anchors.shape
        self.rules, self.coefficients = rules, (rules + 1) * (inputs + 1)
        sets, line = premises.centres.shape[1:], (outputs, inputs + 1)
        self.packing = Packing((1, inputs), sets, sets, (rules, 1), (rules,), (1, *line), (rules, *line))

        self.units = np.zeros(networks * self.packing.size, dtype=SINGLE)
        log_relevance, shift, width, reach, weight, shared, own = self.packing.unpack(self.units)
        log_relevance[:], shift[:], width[:] = _LOG_RELEVANCE, _SHIFT / np.sqrt(premises.precisions), _WIDTH
        slope = math.sqrt(10 / inputs)
        shared[..., :-1], shared[..., -1] = _SHARED * slope, _BIAS
        own[..., :-1], own[..., -1] = _OWN * slope, _LEVEL
        if premises.grid is None:
            reach[:], weight[:] = _REACH, _WEIGHT
        else:  # its rules share their sets, so none has a reach or a weight of its own
            own *= _GRID_FREEDOM

    def of_network(self, network: int) -> "Prior":
        return Prior(self.premises.of_network(network), self.outputs, self.penalty)

    def start(self, relevance: Floats) -> Floats:
        vector = np.zeros_like(self.units)
        self.packing.unpack(vector)[0][:, 0] = np.log(relevance) / _LOG_RELEVANCE
        return vector

    def relevance(self, vector: Floats) -> Floats:
        """(networks, inputs)"""
        return np.exp(self.packing.unpack(vector)[0][:, 0] * _LOG_RELEVANCE)

    def design(self, vector: Floats, inputs: Floats, strengths: Floats) -> Floats:
        """(coefficients, rows): what one network's departures in its consequents multiply, in their order."""
        *_, shared, own = self.packing.unpack(self.units)
        scales = np.vstack([shared[0, :, 0], own[0, :, 0]]) * np.append(self.relevance(vector), 1)
        design = np.ones((*scales.shape, len(inputs)))
        design[:, :-1] = inputs.T
        design[1:, :-1] -= self._anchors[0, ..., None]
        design[1:] *= strengths[:, None]
        design *= scales[..., None]
        return design.reshape(-1, len(inputs))

    def networks(self, vector: Floats) -> tuple[Networks, float, Callable[[Networks], Floats]]:
        """The networks, their cost, and a map from a loss's gradient in them to that of loss plus cost."""
        log_relevance, shift, width, reach, weight, shared, own = self.packing.unpack(vector * self.units)
        premises, relevance = self.premises, np.exp(log_relevance)
        scales = np.concatenate([relevance, np.ones_like(relevance[..., :1])], axis=2)[:, None]
        shared, own = shared * scales, own * scales
        consequents = shared + own
        consequents[..., -1] -= np.einsum("nrkj,nrj->nrk", own[..., :-1], self._anchors)
        precisions = premises.spread(premises.precisions * np.exp(width)) * np.exp(reach) * relevance**2
        networks = Networks(premises.spread(premises.centres + shift), precisions, weight, consequents)
        cost = 0.5 * self.penalty * float(vector @ vector) + _COST_OF_RELEVANCE * float(relevance.sum())

        def backward(slopes: Networks) -> Floats:
            in_shared = slopes.consequents.sum(axis=1, keepdims=True)
            in_own = slopes.consequents.copy()
            in_own[..., :-1] -= slopes.consequents[..., -1:] * self._anchors[:, :, None]
            in_scales = np.einsum("nrkj,nrkj->nj", in_own, own) + (in_shared * shared).sum(axis=(1, 2))
            in_relevance = in_scales[:, :-1] + 2 * slopes.precisions.sum(axis=1)
            in_relevance += _COST_OF_RELEVANCE * relevance[:, 0]
            in_sets = premises.gather(slopes.centres), premises.gather(slopes.precisions)
            in_rules = slopes.precisions.sum(axis=2), slopes.log_weights
            gradient = Packing.pack([in_relevance, *in_sets, *in_rules, in_shared * scales, in_own * scales])
            return gradient * self.units + self.penalty * vector

        return networks, cost, backward
