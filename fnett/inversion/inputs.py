"""The inputs of a fuzzy model as an inversion sees them: their ranges, shapes and given values."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from fnett.data.fuzzy_columns import corners_of
from fnett.data.fuzzy_domain import CRISP, TRAPEZOID, Domain, shape_of
from fnett.data.table import Table
from fnett.errors import InputError, log, suggest
from fnett.fuzzy.cells import Cell
from fnett.fuzzy.words import LinguisticVariable
from fnett.interfaces.fuzzy_map import FuzzyMap
from fnett.inversion.request import about, by_name, narrowed
from fnett.names import respelt
from fnett.tasks.fuzzy import FuzzyTask


@dataclass(frozen=True)
class Input:
    name: str
    words: LinguisticVariable
    low: float
    high: float
    unit: float
    """The width of its whole range, in which changes are measured."""
    cell: Cell
    """Its fixed value, or its value in the case to stay near, or else a number of its usual shape."""
    text: str | None = None
    """How the user wrote `cell`."""
    free: bool = True
    shape: int = TRAPEZOID
    """The richest that an answer may have."""
    narrowest: float = 0.0
    """A number that slides against a bound is pressed no flatter than this."""
    is_category: bool = False
    """Its labels are then the categories, numbered from 0, and it takes nothing else."""

    def holds(self, cell: Cell) -> bool:
        return self.low <= cell.points[0] and cell.points[-1] <= self.high

    @property
    def settled(self) -> bool:
        """Whether it has a value that it may keep."""
        return not self.free or (self.text is not None and self.holds(self.cell))

    @property
    def fitting_labels(self) -> dict[str, Cell]:
        return {label: cell for label, cell in self.words.labels.items() if self.holds(cell)}


def inputs_of(
    task: FuzzyTask,
    model: FuzzyMap,
    domain: Domain | None,
    fixed: Mapping[str, str | float],
    bounds: Mapping[str, tuple[float, float]],
    near: Table | None,
) -> tuple[Input, ...]:
    fixed, bounds = by_name(fixed, task.inputs, "input"), by_name(bounds, task.inputs, "input")
    seen = zip(model.input_scaler.low.tolist(), model.input_scaler.high.tolist(), strict=True)
    ranges = dict(zip(task.names.inputs, seen, strict=True)) | task.encoder.ranges
    inputs = []
    for position, name in enumerate(task.inputs):
        if name in task.encoder.categories:
            x = _category(name, task.encoder.categories[name].levels)
        else:
            x = _number(name, task.words(name), ranges[name], domain, position)
        if near is not None and name not in fixed:
            x = _from_case(x, task, near)
        with about(f"the input {name}"):
            if name in fixed and name in bounds:
                raise InputError("it is both fixed and bounded")
            x = _fixed(x, str(fixed[name])) if name in fixed else x
            x = _bounded(x, bounds[name]) if name in bounds else x
            inputs.append(_with_unit(x))
    return tuple(inputs)


def _category(name: str, levels: tuple[str, ...]) -> Input:
    labels = {level: Cell.interval(place, place) for place, level in enumerate(levels)}
    words = LinguisticVariable((0, len(levels) - 1), labels)
    return Input(name, words, 0, len(levels) - 1, 1.0, Cell.interval(0, 0), shape=CRISP, is_category=True)


def _number(
    name: str, words: LinguisticVariable, seen: tuple[float, float], domain: Domain | None, position: int
) -> Input:
    low, high = words.range or seen
    x = Input(name, words, low, high, high - low or 1.0, Cell.interval(0, 0))
    if domain is None:
        return x
    usual = Cell(tuple(domain.typical[position].tolist()))
    return replace(x, cell=usual, shape=int(domain.shapes[position]), narrowest=domain.widths[0, position])


def _from_case(x: Input, task: FuzzyTask, case: Table) -> Input:
    """A case may lie outside the range, and may stay there. So may it keep a shape of its own."""
    if x.is_category:
        (text,) = respelt(case.texts(x.name, gaps=True).tolist(), list(x.words.labels))
        if text not in x.words.labels:
            log.warning("%s has no known category of %r, which then counts as `?`.", case.source, x.name)
            text = "?"
        return replace(x, cell=x.words.read(text), text=text)
    column = task.read_input(case, x.name, gaps=task.encoder.takes_gaps and bool(np.isfinite(x.unit)))
    cell = Cell.interval(x.low, x.high) if np.isnan(corners_of(column)).any() else column.cell(0)
    label = x.words.label(case.texts(x.name, gaps=True)[0]) if x.words.labels and case.has(x.name) else None
    return replace(
        x,
        cell=cell,
        text=label if label and x.words.labels[label] == cell else x.words.write(cell),
        low=min(x.low, cell.points[0]),
        high=max(x.high, cell.points[-1]),
        shape=x.shape | shape_of(cell.at(2).outline[None]),
    )


def _fixed(x: Input, text: str) -> Input:
    if x.is_category and text.strip() != "?" and x.words.label(text) is None:
        raise InputError(f"it has no category {text!r}: {suggest(text, x.words.labels)}")
    cell = x.words.read(text)
    if not x.holds(cell):
        if x.words.range:
            raise InputError(f"{cell} lies outside its range, {x.low:g} to {x.high:g}")
        log.warning("%s = %s lies outside the range seen in training, %g to %g.", x.name, cell, x.low, x.high)
    written = x.words.label(text) or ("?" if x.is_category else x.words.write(cell))
    return replace(x, cell=cell, text=written, free=False)


def _bounded(x: Input, bounds: tuple[float, float]) -> Input:
    if x.is_category:
        raise InputError("it is a category, which can be fixed and not bounded")
    low, high = narrowed(x.name, (x.low, x.high), bounds)
    return replace(x, low=low, high=high)


def _with_unit(x: Input) -> Input:
    """A model that had no rows may know no range. The user's bounds then stand for it."""
    if np.isfinite(x.unit):
        return x
    if x.free and not np.isfinite(x.high - x.low):
        raise InputError("it has no range: declare its `range`, fix it, or give it both bounds")
    return replace(x, unit=(x.high - x.low if x.free else abs(x.cell.points[-1])) or 1.0)
