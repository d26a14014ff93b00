"""A user's request to invert a model, checked and put into numbers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from fnett.arrays import Bools, Floats
from fnett.data.encoder import Cells, NumberInput
from fnett.data.table import Table
from fnett.errors import InputError, log, suggest
from fnett.fuzzy import FuzzyArray
from fnett.fuzzy.cells import Cell
from fnett.fuzzy.column import outlines_of
from fnett.fuzzy.words import LinguisticVariable
from fnett.inversion.goals import Goal, goal_for
from fnett.names import fold_name
from fnett.tasks.contract import Task
from fnett.tasks.fuzzy import FuzzyTask, target_spans
from fnett.tasks.regress import RegressTask

MOST_INPUTS = 500

Given = TypeVar("Given")


@dataclass(frozen=True)
class Input:
    name: str
    words: LinguisticVariable
    low: float
    high: float
    unit: float
    """The width of its whole range, in which changes are measured."""
    cell: Cell
    """Its fixed value, or its value in the case to stay near, or else just its low end."""
    text: str | None = None
    """How the user wrote `cell`."""
    free: bool = True

    def holds(self, cell: Cell) -> bool:
        return self.low <= cell.points[0] and cell.points[-1] <= self.high

    @property
    def settled(self) -> bool:
        """Whether it has a value that it may keep."""
        return not self.free or (self.text is not None and self.holds(self.cell))

    @property
    def fitting_labels(self) -> dict[str, Cell]:
        return {label: cell for label, cell in self.words.labels.items() if self.holds(cell)}


@dataclass(frozen=True)
class Problem:
    """Inputs travel as outlines: (points, inputs, 2 cuts)."""

    inputs: tuple[Input, ...]
    goals: Mapping[int, Goal]
    """By the position of the target."""
    predict: Callable[[FuzzyArray], FuzzyArray]
    cuts: int
    fuzzy: bool
    """Whether the model takes fuzzy inputs."""
    near: bool
    tolerance: float

    @cached_property
    def given(self) -> Floats:
        """(inputs, 2 cuts): the outlines of the inputs' own cells."""
        return outlines_of([x.cell for x in self.inputs], self.cuts)

    def outputs(self, outlines: Floats) -> FuzzyArray:
        return self.predict(FuzzyArray.from_outline(outlines))

    def misses(self, outputs: FuzzyArray) -> Floats:
        return np.hstack([goal.misses(outputs[:, target]) for target, goal in self.goals.items()])

    def errors(self, outputs: FuzzyArray) -> Floats:
        return np.asarray(self.misses(outputs).max(axis=1, initial=0))

    def reached(self, outputs: FuzzyArray) -> Bools:
        met = [goal.reached(outputs[:, target], self.tolerance) for target, goal in self.goals.items()]
        return np.asarray(np.all(met, axis=0))

    def distances(self, outlines: Floats, other: Floats) -> Floats:
        """(points, inputs): how far each input's ends lie from the other's on average, in its own range."""
        return np.asarray(np.abs(outlines - other).mean(axis=-1) / [x.unit for x in self.inputs])

    def holding(self, position: int) -> "Problem":
        """The same problem with one more input kept as it is."""
        inputs = (replace(x, free=False) if i == position else x for i, x in enumerate(self.inputs))
        return replace(self, inputs=tuple(inputs))


def pose(
    task: Task[Any, Any],
    model: Any,
    targets: Mapping[str, str | float],
    fixed: Mapping[str, str | float],
    bounds: Mapping[str, tuple[float, float]],
    near: Table | None,
    tolerance: float,
) -> Problem:
    if task.name not in ("fuzzy", "regress"):
        raise InputError(f"only fuzzy and regress models can be inverted, and this is a {task.name} model")
    if not targets:
        raise InputError(f"name a target, as in {task.targets[0]}=VALUE")
    if len(task.inputs) > MOST_INPUTS:
        raise InputError(f"the model has {len(task.inputs)} inputs; the limit for inverting is {MOST_INPUTS}")
    if near is not None and len(near) != 1:
        raise InputError(f"{near.source} has {len(near)} rows; the case to stay near should be one")
    fuzzy = isinstance(task, FuzzyTask)
    reader = as_fuzzy(task)

    target_scaler = task.target_scaler if isinstance(task, RegressTask) else model.target_scaler
    goals, spans = {}, target_spans(target_scaler)
    for name, text in _by_name(targets, task.targets, "target").items():
        position = task.targets.index(name)
        words, span, low = (
            reader.words(name),
            float(spans[position]),
            float(target_scaler.low[position]),
        )
        # Without a declared range, `at least` and `at most` are as good as unlimited.
        words = replace(words, range=words.range or (low - 1e3 * span, low + 1e3 * span))
        with _about(f"the target {name}"):
            goals[position] = goal_for(str(text), words, span, fuzzy)

    fixed, bounds = _by_name(fixed, task.inputs, "input"), _by_name(bounds, task.inputs, "input")
    inputs = []
    for name, (low, high) in zip(task.inputs, _seen(task, model), strict=True):
        words = reader.words(name)
        low, high = words.range or (float(low), float(high))
        x = Input(name, words, low, high, high - low or 1.0, Cell.interval(low, low))
        if near is not None and name not in fixed:
            x = _from_case(x, reader, near)
        with _about(f"the input {name}"):
            if name in fixed and name in bounds:
                raise InputError("it is both fixed and bounded")
            x = _fixed(x, str(fixed[name])) if name in fixed else x
            x = _bounded(x, *bounds[name]) if name in bounds else x
            if not (fuzzy or x.cell.is_crisp):
                raise InputError(f"a regress model takes numbers, not {x.cell}")
        inputs.append(x)

    def predict_crisp(rows: FuzzyArray) -> FuzzyArray:
        assert isinstance(task, RegressTask)
        features = task.encoder.apply(Cells(rows.lower[..., 0], task.encoder.levels))
        return FuzzyArray.crisp(task.values(model, features), cuts=2)

    predict, cuts = (partial(reader.outputs, model), model.cuts) if fuzzy else (predict_crisp, 2)
    return Problem(tuple(inputs), goals, predict, cuts, fuzzy, near is not None, tolerance)


def _seen(task: Task[Any, Any], model: Any) -> list[tuple[float, float]]:
    """Each input's range in training."""
    if isinstance(task, RegressTask):
        return [(x.low, x.high) for x in task.encoder.inputs if isinstance(x, NumberInput)]
    return list(zip(model.input_scaler.low, model.input_scaler.high, strict=True))


def as_fuzzy(task: Task[Any, Any]) -> FuzzyTask:
    """Plain columns are fuzzy variables with no words, so one reader serves both tasks."""
    return task if isinstance(task, FuzzyTask) else FuzzyTask(inputs=task.inputs, targets=task.targets)


@contextmanager
def _about(subject: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from None


def _by_name(given: Mapping[str, Given], names: Sequence[str], role: str) -> dict[str, Given]:
    """Keyed by the model's own names, which users may type in any letter case."""
    folded = {fold_name(name): name for name in names}
    matched: dict[str, Given] = {}
    for typed, value in given.items():
        name = typed if typed in names else folded.get(fold_name(typed))
        if name is None:
            raise InputError(f"the model has no {role} {typed!r}: {suggest(typed, names)}")
        if name in matched:
            raise InputError(f"the {role} {name} is given twice")
        matched[name] = value
    return matched


def _from_case(x: Input, task: FuzzyTask, case: Table) -> Input:
    """A case may lie outside the range, and may stay there."""
    cell = task.read_input(case, x.name).cell(0)
    label = x.words.label(case.texts(x.name)[0]) if x.words.labels and case.has(x.name) else None
    text = label if label and x.words.labels[label] == cell else x.words.write(cell)
    return replace(x, cell=cell, text=text, low=min(x.low, cell.points[0]), high=max(x.high, cell.points[-1]))


def _fixed(x: Input, text: str) -> Input:
    cell = x.words.read(text)
    if not x.holds(cell):
        if x.words.range:
            raise InputError(f"{cell} lies outside its range, {x.low:g} to {x.high:g}")
        log.warning("%s = %s lies outside the range seen in training, %g to %g.", x.name, cell, x.low, x.high)
    return replace(x, cell=cell, text=x.words.label(text) or x.words.write(cell), free=False)


def _bounded(x: Input, low: float, high: float) -> Input:
    if not low <= high:
        raise InputError(f"the bounds {low:g}:{high:g} should run from least to greatest")
    if low > x.high or high < x.low:
        raise InputError(f"the bounds {low:g}:{high:g} lie outside its range, {x.low:g} to {x.high:g}")
    if -np.inf < low < x.low or x.high < high < np.inf:
        log.info("%s stays inside its range, %g to %g.", x.name, x.low, x.high)
    low, high = max(float(low), x.low), min(float(high), x.high)
    return replace(x, low=low, high=high, cell=x.cell if x.text else Cell.interval(low, low))
