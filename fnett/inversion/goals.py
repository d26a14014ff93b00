"""What it means for an output to be on target. A miss is a share of the target's range; none is above 0."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from fnett.arrays import Bools, Floats
from fnett.errors import InputError
from fnett.fuzzy import FuzzyArray
from fnett.fuzzy.cells import Cell
from fnett.fuzzy.words import VERY_POSSIBLY, LinguisticVariable
from fnett.interfaces.fuzzy_map import FuzzyMap
from fnett.inversion.request import about, by_name
from fnett.tasks.fuzzy import SCORED_CUTS, FuzzyTask, target_spans

MARGIN = 1e-4
"""The search aims this far inside a strict limit, so that a rounded answer still keeps it."""
_FAR = 1e9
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


@dataclass(frozen=True)
class End(Goal):
    """One corner of the output lies in the cell's support. A limit such as `at most 60` has no tolerance."""

    corner: int

    def misses(self, outputs: FuzzyArray) -> Floats:
        end, (low, *_, high) = outputs.resample(2).outline[:, self.corner], self.cell.points
        return np.column_stack([end - high, low - end]) / self.span + (0 if self.cell.is_crisp else MARGIN)

    def reached(self, outputs: FuzzyArray, tolerance: float) -> Bools:
        return super().reached(outputs, tolerance if self.cell.is_crisp else MARGIN)


_CORNERS = {"lo": 0, "hi": 3, "lo0": 0, "lo1": 1, "hi1": 2, "hi0": 3}


def goals_of(
    task: FuzzyTask, model: FuzzyMap, targets: Mapping[str, str | float]
) -> tuple[tuple[int, Goal], ...]:
    """Each with its target's position. A name such as y_hi stands for one end, as in `predict`'s columns."""
    if not targets:
        raise InputError(f"name a target, as in {task.targets[0]}=VALUE")
    places: dict[str, tuple[int, int | None]] = {name: (at, None) for at, name in enumerate(task.targets)}
    for (position, name), (end, at) in product(enumerate(task.targets), _CORNERS.items()):
        places.setdefault(f"{name}_{end}", (position, at))
    goals, spans = [], target_spans(model.target_scaler)
    for name, text in by_name(targets, list(places), "target").items():
        position, corner = places[name]
        words, span = task.words(task.targets[position]), float(spans[position])
        if words.range is None or corner is not None:  # `at least` and `at most` are then all but unlimited
            low = float(np.nan_to_num(model.target_scaler.low[position], neginf=0))
            words = replace(words, range=(low - _FAR * span, low + _FAR * span))
        with about(f"the target {name}"):
            goals.append((position, _goal(str(text), words, span, corner)))
    return tuple(goals)


def _goal(text: str, words: LinguisticVariable, span: float, corner: int | None) -> Goal:
    cell = words.read(text)
    if corner is not None:
        return End(cell, span, corner)
    if label := words.label(text):
        return Label(cell, span, words, list(words.labels).index(label))
    if cell.is_crisp:
        return Value(cell, span)
    return Region(cell, span) if words.is_open(text) else Shape(cell, span)
