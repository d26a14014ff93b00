"""Rows of fuzzy numbers, as trainers take them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self, TypeAlias

import numpy as np

from fnett.arrays import Ints
from fnett.data.scaling import Scaler
from fnett.data.splits import groups_of
from fnett.fuzzy import FuzzyArray, alpha_levels
from fnett.fuzzy.column import FuzzyColumn, Outlines
from fnett.fuzzy.words import LinguisticVariable

Levels: TypeAlias = Mapping[str, Sequence[str]]
"""The categories of each input that has them. Such an input's column holds places in them."""


@dataclass(frozen=True)
class FuzzyData:
    """Until the task has encoded them, inputs may have gaps and `levels`. Trainers see neither."""

    input_names: tuple[str, ...]
    target_names: tuple[str, ...]
    input_columns: tuple[FuzzyColumn, ...]
    target_columns: tuple[FuzzyColumn, ...]
    words: Mapping[str, LinguisticVariable] = field(default_factory=dict)
    """The range and labels of each input, target and other variable that the spec declares, by name."""
    groups: Ints | None = None
    """Rows with the same number stay on one side of any split."""
    levels: Levels = field(default_factory=dict)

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

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The ranges that the spec declares, by name."""
        return {name: words.range for name, words in self.words.items() if words.range}

    def take(self, rows: Ints) -> Self:
        return replace(
            self,
            input_columns=tuple(column.take(rows) for column in self.input_columns),
            target_columns=tuple(column.take(rows) for column in self.target_columns),
            groups=groups_of(self.groups, rows),
        )

    def renamed(self, inputs: tuple[str, ...]) -> Self:
        pairs = zip(inputs, self.input_names, strict=True)
        levels = {new: self.levels[old] for new, old in pairs if old in self.levels}
        return replace(self, input_names=inputs, levels=levels)

    def inputs(self, cuts: int) -> FuzzyArray:
        """(rows, inputs), cut afresh on each call."""
        return side_by_side(self.input_columns, cuts)

    def targets(self, cuts: int) -> FuzzyArray:
        """(rows, targets), cut afresh on each call."""
        return side_by_side(self.target_columns, cuts)

    def scalers(self, *, declared: bool = False) -> tuple[Scaler, Scaler]:
        """For inputs and targets: to 0..1 over the supports, widened to the `declared` ranges if asked.

        An input that is the same fuzzy number in all rows counts as a constant, and so has no effect. With no
        rows, they span the declared ranges, and a variable that has none counts as a constant 0.
        """

        def fitted(numbers: FuzzyArray, names: tuple[str, ...]) -> Scaler:
            if not len(numbers):
                return Scaler.unit_range(np.transpose([self.ranges.get(name, (0.0, 0.0)) for name in names]))
            seen = Scaler.unit_range(np.concatenate(numbers.support))
            if not declared:
                return seen
            own = zip(names, seen.low, seen.high, strict=True)
            ranges = np.transpose([self.ranges.get(name, (low, high)) for name, low, high in own])
            widened = Scaler.unit_range(np.vstack([ranges, seen.low, seen.high]))
            return Scaler(offset=widened.offset, scale=widened.scale, low=seen.low, high=seen.high)

        inputs = self.inputs(2).outline
        same = (inputs == inputs[:1]).all(axis=(0, 2))
        inputs[:, same] = inputs[:, same, 1:2]
        return (
            fitted(FuzzyArray.from_outline(inputs), self.input_names),
            fitted(self.targets(2), self.target_names),
        )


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
