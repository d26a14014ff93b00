"""What the trainers on fuzzy numbers are fed, and what all of their models share."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field

from fnett.arrays import Ints
from fnett.datasets.scaling import Scaler
from fnett.fuzzy import MOST_CUTS, FuzzyArray, alpha_levels
from fnett.fuzzy.cells import cell_texts
from fnett.fuzzy.column import FuzzyColumn, Outlines
from fnett.models.contract import Model


@dataclass(frozen=True)
class FuzzyData:
    input_names: tuple[str, ...]
    target_names: tuple[str, ...]
    input_columns: tuple[FuzzyColumn, ...]
    target_columns: tuple[FuzzyColumn, ...]
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """The ranges that the spec declares, by name."""

    @classmethod
    def from_arrays(cls, inputs: FuzzyArray, targets: FuzzyArray) -> Self:
        """From arrays of shape (rows, variables), which are named x1, x2, ... and y1, y2, ..."""

        def names(letter: str, numbers: FuzzyArray) -> tuple[str, ...]:
            return tuple(f"{letter}{index + 1}" for index in range(numbers.shape[1]))

        def columns(numbers: FuzzyArray) -> tuple[FuzzyColumn, ...]:
            return tuple(FuzzyColumn.of(Outlines(points)) for points in numbers.outline.swapaxes(0, 1))

        return cls(names("x", inputs), names("y", targets), columns(inputs), columns(targets))

    def __len__(self) -> int:
        return len(self.input_columns[0])

    def take(self, rows: Ints) -> Self:
        return replace(
            self,
            input_columns=tuple(column.take(rows) for column in self.input_columns),
            target_columns=tuple(column.take(rows) for column in self.target_columns),
        )

    def inputs(self, cuts: int) -> FuzzyArray:
        """(rows, inputs), cut afresh on each call."""
        return side_by_side(self.input_columns, cuts)

    def targets(self, cuts: int) -> FuzzyArray:
        """(rows, targets), cut afresh on each call."""
        return side_by_side(self.target_columns, cuts)

    def scalers(self, *, declared: bool = False) -> tuple[Scaler, Scaler]:
        """For inputs and targets: to 0..1 over the supports, widened to the `declared` ranges if asked."""

        def fitted(numbers: FuzzyArray, names: tuple[str, ...]) -> Scaler:
            seen = Scaler.unit_range(np.concatenate(numbers.support))
            if not declared:
                return seen
            own = zip(names, seen.low, seen.high, strict=True)
            ranges = np.transpose([self.ranges.get(name, (low, high)) for name, low, high in own])
            widened = Scaler.unit_range(np.vstack([ranges, seen.low, seen.high]))
            return Scaler(offset=widened.offset, scale=widened.scale, low=seen.low, high=seen.high)

        return fitted(self.inputs(2), self.input_names), fitted(self.targets(2), self.target_names)


def end_names(variables: Sequence[str], cuts: int) -> list[str]:
    """Names such as y_lo0 and y_hi0.5 for each variable's ends, in the order of `FuzzyArray.outline`."""
    alphas = alpha_levels(cuts)
    ends = [f"lo{alpha:g}" for alpha in alphas] + [f"hi{alpha:g}" for alpha in alphas[::-1]]
    return [f"{name}_{end}" for name in variables for end in ends]


def side_by_side(columns: Sequence[FuzzyColumn], cuts: int) -> FuzzyArray:
    return FuzzyArray.stack([column.at(cuts) for column in columns], axis=1)


def scaled(numbers: FuzzyArray, scaler: Scaler) -> FuzzyArray:
    """`Scaler.apply` on (rows, variables) fuzzy numbers."""
    return FuzzyArray(*(scaler.apply(ends.mT).mT for ends in (numbers.lower, numbers.upper)))


def unscaled(numbers: FuzzyArray, scaler: Scaler) -> FuzzyArray:
    return FuzzyArray(*(scaler.undo(ends.mT).mT for ends in (numbers.lower, numbers.upper)))


class FuzzyModel(Model):
    """A map from fuzzy inputs to fuzzy targets. The scalers' `low` and `high` span the training supports."""

    cuts: int = Field(ge=2, le=MOST_CUTS)
    input_scaler: Scaler
    target_scaler: Scaler

    def predict(self, inputs: FuzzyArray) -> FuzzyArray:
        """(rows, inputs) to (rows, targets) in original units, at the model's own count of cuts."""
        outputs = self.propagate(scaled(inputs.resample(self.cuts), self.input_scaler))
        return unscaled(outputs, self.target_scaler)

    @abstractmethod
    def propagate(self, inputs: FuzzyArray) -> FuzzyArray:
        """`predict` in scaled units."""

    @abstractmethod
    def describe(self) -> list[str]:
        """A few lines on the model's form, which `fnett show` prints above the weights."""

    @abstractmethod
    def export(self, inputs: Sequence[str], targets: Sequence[str]) -> pd.DataFrame:
        """The weights as `fnett show --format csv` writes them, given the variables' names."""

    def weight_table(self, inputs: Sequence[str], targets: Sequence[str]) -> pd.DataFrame:
        """The weights as `fnett show` prints them: from `export`, one row a weight, as a cell."""
        cuts = self.export(inputs, targets)
        weights = cuts.groupby(["layer", "from", "to"], sort=False)
        ends = cuts.iloc[np.lexsort((cuts["alpha"], weights.ngroup()))]
        numbers = FuzzyArray(
            *(ends[end].to_numpy().reshape(weights.ngroups, -1) for end in ("lower", "upper"))
        )
        return weights.size().index.to_frame(index=False).assign(weight=cell_texts(numbers.resample(2), 4))
