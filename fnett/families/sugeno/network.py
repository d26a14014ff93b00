"""Takagi-Sugeno inference and its gradient, for several networks side by side.

    strength_r(x) = softmax over r of (log_weight_r - 1/2 sum_j precision_rj (x_j - centre_rj)^2)
    output_k(x)   = sum_r strength_r(x) (consequent_rk . [curves of x, 1])

The softmax is the normalised product of Gaussian memberships, in a form that cannot underflow. Rows lie on
the last axis, so that sums over rules and outputs run along contiguous memory. Arrays keep their float type.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from fnett.arrays import Floats
from fnett.families.sugeno.curves import Curve, along
from fnett.numerics.softmax import softmax

_BLOCK_NUMBERS = 2**17


def expand(inputs: Floats) -> Floats:
    """(rows, inputs) to [x^2, x, 1] as (2 inputs + 1, rows): the terms in which log-strengths are linear."""
    rows, width = inputs.shape
    terms = np.empty((2 * width + 1, rows), dtype=inputs.dtype)
    terms[width:-1] = inputs.T
    np.square(terms[width:-1], out=terms[:width])
    terms[-1] = 1
    return terms


class Networks(NamedTuple):
    centres: Floats
    """(networks, rules, inputs)"""
    precisions: Floats
    """(networks, rules, inputs): 1 / width^2"""
    log_weights: Floats
    """(networks, rules)"""
    consequents: Floats
    """(networks, rules, outputs, inputs + 1), with the intercept last"""

    def strengths(self, terms: Floats) -> Floats:
        """(networks, rules, rows)"""
        pulls = self.precisions * self.centres
        constants = self.log_weights - 0.5 * np.vecdot(pulls, self.centres)
        return softmax(np.concatenate([-0.5 * self.precisions, pulls, constants[..., None]], axis=2) @ terms)

    def outputs(self, inputs: Floats, curves: tuple[Curve, ...] = ()) -> Floats:
        """(networks, outputs, rows) for any number of rows, as (rows, inputs)."""
        networks, _, outputs, _ = self.consequents.shape
        result = np.empty((networks, outputs, len(inputs)), dtype=inputs.dtype)
        for block in self.blocks(len(inputs)):
            result[..., block] = self.forward(expand(inputs[block]), curves)[0]
        return result

    def blocks(self, rows: int) -> Iterator[slice]:
        """Slices of the rows whose intermediate arrays stay in the cache."""
        networks, rules, outputs, width = self.consequents.shape
        size = max(_BLOCK_NUMBERS // (networks * (rules + outputs * min(rules, width)) + 2 * width), 32)
        return (slice(start, start + size) for start in range(0, rows, size))

    def forward(
        self, terms: Floats, curves: tuple[Curve, ...] = ()
    ) -> tuple[Floats, Callable[[Floats], "Networks"]]:
        """The outputs, and a function from a loss's gradient in them to its gradient in each field.

        The gradient in `precisions` is taken with respect to their logarithms.
        """
        strengths = self.strengths(terms)
        _, rules, _, width = self.consequents.shape
        blend = _blend_rules_first if rules > width else _blend_inputs_first
        outputs, unblend = blend(self.consequents, strengths, along(curves, terms[-width:].T).T)

        def backward(errors: Floats) -> Networks:
            in_consequents, in_scores = unblend(errors)
            in_scores -= (outputs * errors).sum(axis=1, keepdims=True)
            in_scores *= strengths
            moments = in_scores @ terms.T
            second, first, zeroth = moments[..., : width - 1], moments[..., width - 1 : -1], moments[..., -1:]
            offsets = first - self.centres * zeroth
            spreads = second - self.centres * (first + offsets)
            return Networks(
                self.precisions * offsets, -0.5 * self.precisions * spreads, zeroth[..., 0], in_consequents
            )

        return outputs, backward


# An output is a sum over rules and inputs. The longer of the two sums goes to a matrix product.
# Each function returns the outputs, and a function that gives the gradient in consequents and strengths.
_Blend = tuple[Floats, Callable[[Floats], tuple[Floats, Floats]]]


def _blend_inputs_first(consequents: Floats, strengths: Floats, affine: Floats) -> _Blend:
    rows = affine.shape[1]
    proposals = (consequents.reshape(-1, len(affine)) @ affine).reshape(*consequents.shape[:3], rows)

    def unblend(errors: Floats) -> tuple[Floats, Floats]:
        blame = (strengths[:, :, None] * errors[:, None]).reshape(-1, rows)
        return (blame @ affine.T).reshape(consequents.shape), np.einsum("nko,nrko->nro", errors, proposals)

    return np.einsum("nro,nrko->nko", strengths, proposals), unblend


def _blend_rules_first(consequents: Floats, strengths: Floats, affine: Floats) -> _Blend:
    networks, rules, outputs, _ = consequents.shape
    flat = consequents.reshape(networks, rules, -1)
    coefficients = (flat.mT @ strengths).reshape(networks, outputs, *affine.shape)

    def unblend(errors: Floats) -> tuple[Floats, Floats]:
        blame = (errors[:, :, None] * affine).reshape(networks, -1, affine.shape[1])
        return (strengths @ blame.mT).reshape(consequents.shape), flat @ blame

    return np.einsum("nkjo,jo->nko", coefficients, affine), unblend
