"""What it means for an output to be on target. A miss is a share of the target's range; none is above 0."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from fnett.arrays import Bools, Floats
from fnett.fuzzy import FuzzyArray
from fnett.fuzzy.cells import Cell
from fnett.fuzzy.words import VERY_POSSIBLY, LinguisticVariable
from fnett.tasks.fuzzy import SCORED_CUTS

_LEAD = 0.01
"""By how much a label must beat its rivals, so that the lead shows in the rounded words."""


@dataclass(frozen=True)
class Goal(ABC):
    cell: Cell
    span: float

    @abstractmethod
    def misses(self, outputs: FuzzyArray) -> Floats:
        """(outputs,) to (outputs, conditions)."""

    def reached(self, outputs: FuzzyArray, tolerance: float) -> Bools:
        return np.asarray(self.misses(outputs).max(axis=1) <= tolerance)


class Value(Goal):
    """A number, which the output's value should equal."""

    def misses(self, outputs: FuzzyArray) -> Floats:
        return np.outer(outputs.value - self.cell.points[0], [1, -1]) / self.span


class Shape(Goal):
    """A fuzzy number: the output should have the ends that the cell lists."""

    def misses(self, outputs: FuzzyArray) -> Floats:
        difference = (outputs.resample(len(self.cell.points) // 2).outline - self.cell.points) / self.span
        return np.hstack([difference, -difference])


class Region(Goal):
    """A set of values: the output's core touches its core, and its value belongs to it at least by half."""

    def misses(self, outputs: FuzzyArray) -> Floats:
        region = self.cell.at(SCORED_CUTS)
        (low, high), (least, most) = region.core, region.alpha_cut(0.5)
        (left, right), value = outputs.core, outputs.value
        return np.column_stack([left - high, low - right, value - most, least - value]) / self.span


@dataclass(frozen=True)
class Label(Region):
    """A region that should also come first in the answer in words, which alone decides if it is reached."""

    words: LinguisticVariable
    index: int

    def misses(self, outputs: FuzzyArray) -> Floats:
        outputs = self.words.inside(outputs.resample(SCORED_CUTS))
        (low, high), (left, right) = self.words.numbers(2).core, outputs.core
        overlap = np.minimum(right[:, None] - low, high - left[:, None])
        distance = self.words.distances(outputs)
        # A rival whose core the output touches too is as consistent, and then the nearer label wins.
        rivalry = np.minimum(overlap, distance[:, [self.index]] - distance) / self.span + _LEAD
        return np.hstack([super().misses(outputs), rivalry[:, ~self._twins()]])

    def reached(self, outputs: FuzzyArray, tolerance: float) -> Bools:
        outputs = outputs.resample(SCORED_CUTS)
        first = self._twins()[self.words.best_labels(outputs)]
        return np.asarray(first & (self.words.consistency(outputs)[:, self.index] >= VERY_POSSIBLY))

    def _twins(self) -> Bools:
        return np.array([cell == self.cell for cell in self.words.labels.values()])


def goal_for(text: str, words: LinguisticVariable, span: float, fuzzy_output: bool) -> Goal:
    cell = words.read(text)
    if label := words.label(text):
        return Label(cell, span, words, list(words.labels).index(label))
    if cell.is_crisp:
        return Value(cell, span)
    return Shape(cell, span) if fuzzy_output and not words.is_open(text) else Region(cell, span)
