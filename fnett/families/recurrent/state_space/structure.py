"""What the search varies in a state-space network, and how it ranks the trained ones."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fnett.families.recurrent.state_space.shooting import Shooting
from fnett.families.recurrent.state_space.units import POWERS

_STATE_COST = (0.02, 0.08)
"""The share of the expected squared error that each state must save: in a linear model, and in a network,
whose spare states do harm far from the training rows."""
_STATE_CHANCE = 3.0
"""Over the root of the count of independent errors: what a spare state saves on a short record by luck."""
_POLYNOMIAL_ERROR, _POLYNOMIAL_CREDIT = 1e-4, 0.15
"""If powers fit within 1%, the plant is likely a polynomial. Only they follow that beyond the training rows,
so they win a close call."""


@dataclass(frozen=True)
class Structure:
    """With no units, a linear model."""

    states: int
    delays: tuple[int, ...]
    horizon: int
    """The greatest length of the runs that it is trained on."""
    integrated: tuple[int, ...] = ()
    drifts: bool = False
    """Whether training allows for a slow disturbance."""
    units: int = 0
    kinds: tuple[int, ...] = ()
    ridge: float = 0.0
    affine: bool = False

    @property
    def linear(self) -> Self:
        return replace(self, units=0, kinds=(), ridge=0.0, affine=False)

    def weights(self, outputs: int) -> int:
        width = self.states + len(self.delays) + 1
        return (self.states + outputs) * (width + self.units) + self.units * width


@dataclass(frozen=True)
class Candidate:
    structure: Structure
    training: Shooting
    criterion: float

    @classmethod
    def of(cls, structure: Structure, training: Shooting) -> Self:
        return cls(structure, training, training.criterion)

    def bent(self, structure: Structure, units: int, steps: int, rng: np.random.Generator) -> Shooting:
        """A copy of its training, continued with more units of the structure's kinds."""
        training = self.training.branch()
        training.bend(np.resize(structure.kinds, units), steps, structure.ridge, rng, affine=structure.affine)
        return training

    @property
    def is_polynomial(self) -> bool:
        """If so it gets no more units: spare powers fit noise, and grow fast beyond the training rows."""
        return self.structure.kinds == POWERS and self.training.error < _POLYNOMIAL_ERROR

    @property
    def rank(self) -> float:
        """Among candidates of its own sort, linear or not. The least is the best."""
        chance = _STATE_CHANCE / math.sqrt(self.training.count) if self.structure.units else 0.0
        rank = self.criterion + max(_STATE_COST[bool(self.structure.units)], chance) * self.structure.states
        return rank - _POLYNOMIAL_CREDIT * self.is_polynomial
