"""Models that take fuzzy numbers and give fuzzy numbers."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from pydantic import Field

from fnett.arrays import Bools
from fnett.data.scaling import Scaler
from fnett.fuzzy import MOST_CUTS, FuzzyArray
from fnett.interfaces.model import Model


class FuzzyMap(Model):
    """The scalers' `low` and `high` span the training supports.

    Its `c_core` defines `static void core(const double *x, double *y)`, for one row. Each variable is its
    `outline` of 2 `cuts` ends, in original units. A target with no answer has NAN in all of them.
    """

    is_empirical: ClassVar[bool] = False
    """Whether rows alone shaped it, so that a floor which they show holds for its answers too."""

    cuts: int = Field(ge=2, le=MOST_CUTS)
    input_scaler: Scaler
    target_scaler: Scaler

    @abstractmethod
    def predict(self, inputs: FuzzyArray) -> FuzzyArray:
        """(rows, inputs) to (rows, targets) in original units, at the model's own count of cuts."""

    def answers(self, inputs: FuzzyArray) -> Bools:
        """(rows, targets): where the model has an answer. Elsewhere, what `predict` gives means nothing."""
        return np.ones((len(inputs), len(self.target_scaler.low)), dtype=bool)
