"""A user's request to invert a fuzzy model, checked and put into numbers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from fnett.arrays import Bools, Floats
from fnett.data.fuzzy_domain import CRISP, Domain, shape_of
from fnett.data.fuzzy_rows import side_by_side
from fnett.fuzzy import FuzzyArray
from fnett.fuzzy.column import FuzzyColumn, Outlines, outlines_of
from fnett.interfaces.fuzzy_map import FuzzyMap
from fnett.inversion.goals import MARGIN, Goal, Shape
from fnett.inversion.inputs import Input
from fnett.tasks.fuzzy import FuzzyTask

_STRICTNESS = 1 / MARGIN
"""Breaking a relation counts this many times a miss, so that even a closest answer stays in the margin."""


class Outcome(NamedTuple):
    """What the model gives at some points, and by how much those fall short. No shortfall is above 0."""

    outputs: FuzzyArray
    misses: Floats
    """(points, conditions): of the targets."""
    faults: Floats
    """(points, conditions): of inputs that are unlike the training rows, or that the model cannot answer."""

    @property
    def is_faulty(self) -> Bools:
        return np.asarray(self.faults.max(axis=1) > _STRICTNESS * MARGIN)


@dataclass(frozen=True)
class InverseProblem:
    """Inputs travel as outlines: (points, inputs, 2 cuts)."""

    task: FuzzyTask
    model: FuzzyMap
    inputs: tuple[Input, ...]
    goals: tuple[tuple[int, Goal], ...]
    """Each with the position of its target."""
    domain: Domain | None
    near: bool
    tolerance: float
    is_loose: bool = False
    """Whether, of all that the training rows had in common, only the order of inputs is kept."""

    @property
    def cuts(self) -> int:
        return self.model.cuts

    @cached_property
    def given(self) -> Floats:
        """(inputs, 2 cuts): the outlines of the inputs' own cells."""
        return outlines_of([x.cell for x in self.inputs], self.cuts)

    def outcome(self, outlines: Floats) -> Outcome:
        features = self._features(outlines)
        outputs = self.task.outputs(self.model, features)
        unanswered = ~self.model.answers(features)[:, [target for target, _ in self.goals]].all(axis=1)
        misses = np.hstack([goal.misses(outputs[:, target]) for target, goal in self.goals])
        directions, limits = self._relations
        beyond = _STRICTNESS * (_support_ends(outlines) @ directions.T - limits)
        return Outcome(outputs, misses, np.column_stack([beyond, np.where(unanswered, 1.0, -1.0)]))

    def shortfalls(self, outlines: Floats) -> Floats:
        """(points, conditions): what a search brings down to 0."""
        return np.hstack(self.outcome(outlines)[1:])

    def reached(self, outcome: Outcome) -> Bools:
        met = [goal.reached(outcome.outputs[:, target], self.tolerance) for target, goal in self.goals]
        return np.asarray(np.all(met, axis=0))

    def distances(self, outlines: Floats, other: Floats) -> Floats:
        """(points, inputs): how far each input's ends lie from the other's on average, in its own range."""
        moved = np.abs(outlines - other).mean(axis=-1) / [x.unit for x in self.inputs]
        return np.asarray(np.where([x.is_category for x in self.inputs], moved > 0, moved))

    def change(self, outline: Floats) -> float:
        """How far (inputs, 2 cuts) lie from the case, or else from the nearest example of training rows."""
        if self.near:
            return float(self.distances(outline, self.given).sum())
        if self.domain is None:
            return 0.0
        examples = FuzzyArray.from_outline(self.domain.examples).resample(self.cuts).outline
        return float(
            (self.distances(examples, outline) @ [not x.is_category and x.free for x in self.inputs]).min()
        )

    def holding(self, position: int) -> Self:
        """The same problem with one more input kept as it is."""
        inputs = (replace(x, free=False) if i == position else x for i, x in enumerate(self.inputs))
        return replace(self, inputs=tuple(inputs))

    @property
    def new_shape(self) -> int:
        """What the goals ask for that their targets never had in training: flanks, a core, both or 0."""
        new = CRISP
        for target, goal in self.goals:
            if self.domain is not None and isinstance(goal, Shape):
                new |= shape_of(goal.cell.at(2).outline[None]) & ~int(self.domain.target_shapes[target])
        return new

    def loosened(self) -> Self | None:
        """With inputs of any width, which may also take the `new_shape`. None if that changes nothing."""
        if self.domain is None:
            return None
        new = self.new_shape
        if not (new or len(self.domain.slabs) or any(x.free and x.shape for x in self.inputs)):
            return None
        inputs = (x if x.is_category else replace(x, shape=x.shape | new, narrowest=0.0) for x in self.inputs)
        return replace(self, inputs=tuple(inputs), is_loose=True)

    def _features(self, outlines: Floats) -> FuzzyArray:
        encoder = self.task.encoder
        if not encoder.categories:
            return FuzzyArray.from_outline(outlines)
        is_unknown = [x.is_category for x in self.inputs] & (np.ptp(outlines, axis=-1) > 0)
        columns = np.where(is_unknown[..., None], np.nan, outlines).swapaxes(0, 1)
        levels = {name: own.levels for name, own in encoder.categories.items()}
        features = encoder.apply(self.task.inputs, [FuzzyColumn.of(Outlines(own)) for own in columns], levels)
        return side_by_side(list(features), self.cuts)

    @cached_property
    def _relations(self) -> tuple[Floats, Floats]:
        """directions @ support ends <= limits, for those that a free input takes part in.

        A case to stay near may break them, and they then give way to it.
        """
        found = list(self._kept_relations())
        directions = np.reshape([direction for direction, _ in found], (-1, 2 * len(self.inputs)))
        limits = np.array([limit for _, limit in found])
        if self.near:
            limits = np.maximum(limits, directions @ _support_ends(self.given))
        matters = (directions[:, np.tile([x.free for x in self.inputs], 2)] != 0).any(axis=1)
        return directions[matters], limits[matters]

    def _kept_relations(self) -> Iterator[tuple[Floats, float]]:
        """Each is scaled so that 1 is about the range of its inputs."""
        if self.domain is None:
            return
        count = len(self.inputs)
        ends = np.eye(2 * count)
        for lesser, greater in self.domain.orders:
            unit = min(self.inputs[lesser % count].unit, self.inputs[greater % count].unit)
            yield (ends[lesser] - ends[greater]) / unit, -MARGIN
        if self.is_loose:
            return
        for slab, low, high in zip(self.domain.slabs, *self.domain.slab_limits, strict=True):
            yield from ((slab, high), (-slab, -low))
        for place, (x, least, most) in enumerate(zip(self.inputs, *self.domain.widths, strict=True)):
            if x.shape != CRISP and not x.words.labels:
                width = (ends[count + place] - ends[place]) / x.unit
                yield from ((width, most / x.unit), (-width, -min(least, x.high - x.low) / x.unit))


def _support_ends(outlines: Floats) -> Floats:
    return np.concatenate([outlines[..., 0], outlines[..., -1]], axis=-1)
