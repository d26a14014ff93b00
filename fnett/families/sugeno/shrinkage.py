"""A network as its departures from a start, in units in which every departure costs the same.

    precision_rj  = starting precision_rj * exp(width_rj + reach_r) * relevance_j^2
    centre_rj     = starting centre_rj + shift_rj
    consequent_rk = shared_k . relevance x + bias_k + own_rk . relevance (x - starting centre_r) + level_rk
    height_i      = bend_i + the mean height of the two coarser knots that knot i lies between

The cost is penalty/2 |departures / units|^2, plus the sum of the relevances, which silences useless inputs.
What the rules share is paid for once, so spare rules fall back on one linear model.
"""

import math
from typing import NamedTuple

import numpy as np

from fnett.arrays import Bools, Floats
from fnett.families.sugeno import kernels, tuning
from fnett.families.sugeno.curves import Curve, Knots, Located
from fnett.families.sugeno.likelihoods import Likelihood
from fnett.families.sugeno.network import Networks
from fnett.families.sugeno.premises import Premises


class Shrinkage:
    """A vector holds the departures in the order of `kernels.parts`, each divided by its unit."""

    def __init__(self, premises: Premises, knots: Knots, likelihood: Likelihood, penalty: float) -> None:
        self.premises, self.knots, self.likelihood, self.penalty = premises, knots, likelihood, penalty
        outputs = likelihood.outputs
        bisections, spans = knots.bisections
        self.start = (premises.sets, premises.set_of_rule, bisections, outputs)
        self.rules, inputs = premises.set_of_rule.shape
        self.coefficients = (self.rules + 1) * (inputs + 1)
        """In the consequents of one output. They come last in a vector."""

        size = inputs + premises.sets.size + 2 * self.rules + len(spans) + outputs * self.coefficients
        self.units = np.zeros(size)
        log_relevance, shift, width, reach, weight, bend, shared, own = kernels.parts(self.units, self.start)
        log_relevance[:], width[:] = tuning.LOG_RELEVANCE, tuning.WIDTH
        scales = tuning.FOR_VALUES if likelihood.strata is None else tuning.FOR_CLASSES
        shift[:], bend[:] = tuning.SHIFT / np.sqrt(premises.sets[1]), scales.bend * np.sqrt(spans)
        shared[..., :-1], shared[..., -1] = scales.shared / math.sqrt(inputs), scales.bias
        own[..., :-1], own[..., -1] = scales.own / math.sqrt(inputs), scales.level
        if premises.on_grid:  # its rules share their sets, so none has a reach or a weight of its own
            own *= tuning.GRID_FREEDOM
        else:
            reach[:], weight[:] = tuning.REACH, tuning.WEIGHT


class Member(NamedTuple):
    """One network in training."""

    shrinkage: Shrinkage
    vector: Floats

    @classmethod
    def at_start(cls, shrinkage: Shrinkage, relevance: Floats) -> "Member":
        vector = np.zeros_like(shrinkage.units)
        vector[: len(relevance)] = np.log(relevance) / tuning.LOG_RELEVANCE
        return cls(shrinkage, vector)

    @property
    def departures(self) -> Floats:
        return self.vector * self.shrinkage.units

    @property
    def relevance(self) -> Floats:
        return np.asarray(np.exp(kernels.parts(self.departures, self.shrinkage.start)[0]))

    @property
    def cost(self) -> float:
        squares = float(self.vector @ self.vector)
        return 0.5 * self.shrinkage.penalty * squares + tuning.COST_OF_RELEVANCE * float(self.relevance.sum())

    def network(self) -> tuple[Networks, tuple[Curve, ...]]:
        *fields, heights = kernels.network_of(self.departures, self.shrinkage.start)
        return Networks(*(field[None] for field in fields)), self.shrinkage.knots.curves(heights)

    def outputs(self, located: Located) -> Floats:
        """(outputs, rows), in single precision, for rows that its own knots located."""
        return kernels.outputs_of(kernels.network_of(self.departures, self.shrinkage.start), tuple(located))

    def gradient(self, slopes: Networks) -> Floats:
        """Of a loss plus the cost, in the vector, from that loss's gradient in a network with no curves."""
        fields = (*(np.ascontiguousarray(field[0], dtype=float) for field in slopes), np.zeros(0))
        gradient, relevance = (
            kernels.in_departures(self.departures, self.shrinkage.start, fields),
            self.relevance,
        )
        gradient[: len(relevance)] += tuning.COST_OF_RELEVANCE * relevance
        return np.asarray(gradient * self.shrinkage.units + self.shrinkage.penalty * self.vector)

    def rebuilt(self, knots: Knots, penalty: float) -> "Member":
        """The same rules under another penalty, keeping only the curves that `knots` has."""
        old = self.shrinkage
        new = Shrinkage(old.premises, knots, old.likelihood, penalty)
        *before, bend, shared, own = kernels.parts(self.vector, old.start)
        bends = [curve.heights for curve in old.knots.curves(bend) if curve.column in knots.of_column]
        return Member(new, np.concatenate([*before, *bends, shared.ravel(), own.ravel()]))

    def with_rules(self, kept: Bools) -> "Member":
        """Only these of its rules, which must not be a grid's."""
        old = self.shrinkage
        sets = np.ascontiguousarray(old.premises.sets[:, old.premises.set_of_rule[kept].ravel()])
        premises = Premises(sets, old.premises.set_of_rule[: kept.sum()], False)
        log_relevance, *of_rules, bend, shared, own = kernels.parts(self.vector, old.start)
        rules = [part.reshape(old.rules, -1)[kept].ravel() for part in (*of_rules, own)]
        vector = np.concatenate([log_relevance, *rules[:-1], bend, shared.ravel(), rules[-1]])
        return Member(Shrinkage(premises, old.knots, old.likelihood, old.penalty), vector)
