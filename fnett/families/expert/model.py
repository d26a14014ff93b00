"""What formulas and rule bases share: a function of crisp numbers, extended to each cut of fuzzy ones."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from fnett.arrays import Bools, Floats
from fnett.data.scaling import Scaler
from fnett.fuzzy import FuzzyArray
from fnett.interfaces.fuzzy_map import FuzzyMap
from fnett.interfaces.model import Names

if TYPE_CHECKING:
    from fnett.interfaces.plots import Plot, Run


class ExpertMap(FuzzyMap):
    """The answer's cut at each alpha runs from the least to the greatest value over the inputs' cuts."""

    @abstractmethod
    def ends(self, inputs: FuzzyArray) -> tuple[Floats, Floats]:
        """(rows, inputs) to the lower and upper ends, each (rows, targets, cuts). NaN is no answer."""

    def predict(self, inputs: FuzzyArray) -> FuzzyArray:
        lower, upper = self.ends(inputs.resample(self.cuts))
        lacking = np.isnan(lower).any(axis=-1, keepdims=True)
        return FuzzyArray.nearest(np.where(lacking, 0, lower), np.where(lacking, 0, upper))

    def values(self, inputs: Floats) -> Floats:
        """Crisp (rows, inputs) to the values of the answers, (rows, targets)."""
        lower, upper = self.ends(FuzzyArray.crisp(inputs, self.cuts))
        return np.asarray((lower + upper).mean(axis=-1) / 2)

    def answers(self, inputs: FuzzyArray) -> Bools:
        return np.asarray(~np.isnan(self.ends(inputs.resample(2))[0]).any(axis=-1))

    def plots(self, names: Names, run: "Run") -> Iterator["Plot"]:
        from fnett.families.expert.plots import response

        yield from response(self, names)


def spanning(ranges: Floats) -> Scaler:
    """A scaler over (variables, 2) ranges. NaN, for a variable that has none, allows any value."""
    known = np.isfinite(ranges).all(axis=1)
    scaler = Scaler.unit_range(np.where(known, ranges.T, [[0], [1]]))
    return scaler.model_copy(
        update={"low": np.where(known, scaler.low, -np.inf), "high": np.where(known, scaler.high, np.inf)}
    )
