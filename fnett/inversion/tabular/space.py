"""The rows that a search may try, and how far each is from the user's case.

A row has a number for each input: its value, or its category's place among the `levels`. NaN is a gap.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fnett.arrays import Floats
from fnett.data.encoder import CategoryInput, Cells, Encoder, NumberInput
from fnett.data.table import Table
from fnett.errors import InputError, log, suggest
from fnett.fuzzy.cells import Cell, parse_cell
from fnett.inversion.request import about, narrowed
from fnett.names import respelt


@dataclass(frozen=True)
class Axis:
    """One input."""

    name: str
    origin: float
    """Its fixed value, or its value in the case, or else its usual value in training."""
    low: float
    high: float
    unit: float
    """The width of its range in training, in which changes are measured."""
    whole: bool
    levels: tuple[str, ...] | None = None
    """Those up to `high` are the training categories. One more may follow, that only the case has."""
    stays: bool = True
    """Whether its bounds let it keep the `origin`."""
    free: bool = True

    @property
    def is_category(self) -> bool:
        return self.levels is not None

    @property
    def home(self) -> float:
        """The nearest to its origin that it may be."""
        return self.origin if self.stays else min(max(np.nan_to_num(self.origin), self.low), self.high)

    def text(self, value: float) -> str:
        if math.isnan(value):
            return ""
        return str(Cell.interval(value, value)) if self.levels is None else self.levels[int(value)]


@dataclass(frozen=True)
class RowSpace:
    encoder: Encoder
    axes: tuple[Axis, ...]
    near: bool
    """Whether a change from the origin counts against a row."""

    @classmethod
    def of(
        cls,
        encoder: Encoder,
        fixed: Mapping[str, str | float | None],
        bounds: Mapping[str, tuple[float, float]],
        case: Table | None,
        near: bool,
    ) -> Self:
        """An input that is `fixed` at None keeps its value in the case."""
        axes = [_usual(column) for column in encoder.inputs]
        wanted = [place for place, axis in enumerate(axes) if fixed.get(axis.name) is None]
        if case is not None and wanted:  # it need not have the inputs that are given values
            cells = Encoder(
                inputs=tuple(encoder.inputs[i] for i in wanted), takes_gaps=encoder.takes_gaps
            ).read(case)
            for place, value, levels in zip(wanted, cells.values[0].tolist(), cells.levels, strict=True):
                axes[place] = _in_case(axes[place], value, levels)
        for place, axis in enumerate(axes):
            with about(f"the input {axis.name}"):
                if axis.name in fixed and axis.name in bounds:
                    raise InputError("it is both fixed and bounded")
                if axis.name in fixed:
                    axes[place] = _fixed(axis, fixed[axis.name], case is not None)
                elif axis.name in bounds:
                    axes[place] = _bounded(axis, bounds[axis.name])
        return cls(encoder, tuple(axes), near)

    @cached_property
    def _columns(self) -> dict[str, NDArray[Any]]:
        return {}

    def each(self, field: str) -> NDArray[Any]:
        """(inputs,): a field of all the axes."""
        if field not in self._columns:
            self._columns[field] = np.array([getattr(axis, field) for axis in self.axes])
        return self._columns[field]

    def holding(self, place: int) -> Self:
        """The space in which one more input stays at home."""
        axes = (replace(axis, free=False) if i == place else axis for i, axis in enumerate(self.axes))
        return replace(self, axes=tuple(axes))

    def with_fractions(self) -> Self:
        return replace(self, axes=tuple(replace(axis, whole=axis.is_category) for axis in self.axes))

    def features(self, rows: Floats) -> Floats:
        return self.encoder.apply(Cells(rows, tuple(axis.levels for axis in self.axes)))

    def distances(self, rows: Floats, other: Floats) -> Floats:
        """(rows, inputs): shares of each range. Another category, or a gap that is filled, counts as 1."""
        moved = np.abs(rows - other) / self.each("unit")
        moved = np.where(self.each("is_category"), moved > 0, moved)
        gaps, other_gaps = np.isnan(rows), np.isnan(other)
        return np.asarray(np.where(gaps | other_gaps, gaps != other_gaps, moved))

    def changes(self, rows: Floats) -> Floats:
        return np.asarray(self.distances(rows, self.each("origin")).sum(axis=1) * self.near)

    def allowed(self, rows: Floats) -> Floats:
        """The nearest rows that keep the bounds, the fixed inputs and the whole numbers."""
        home, low, high, whole = map(self.each, ("home", "low", "high", "whole"))
        moved = np.where(whole, rows.round().clip(np.ceil(low), np.floor(high)), rows.clip(low, high))
        return np.where(self.each("free") & (rows != home) & ~np.isnan(rows), moved, home)

    def random(self, count: int, rng: np.random.Generator) -> Floats:
        """Rows in which every free input is drawn evenly from all that it may be."""
        low, high, half = self.each("low"), self.each("high"), self.each("whole") / 2
        return self.allowed(rng.uniform(low - half, high + half, (count, len(self.axes))))


def _usual(column: NumberInput | CategoryInput) -> Axis:
    if isinstance(column, NumberInput):
        span = column.high - column.low
        usual = float(round(column.fill)) if column.whole else column.fill
        return Axis(column.name, usual, column.low, column.high, span or 1.0, column.whole, free=span > 0)
    count = len(column.levels)
    origin = float(column.fallback) if column.fallback < count else math.nan if column.has_gaps else 0.0
    return Axis(column.name, origin, 0.0, count - 1.0, 1.0, True, column.levels, free=count > 0)


def _in_case(axis: Axis, value: float, levels: tuple[str, ...] | None) -> Axis:
    """A case may have a gap, a new category or a value outside the range, and may keep it."""
    if math.isnan(value):
        return replace(axis, origin=value)
    if axis.levels is None or levels is None:
        return replace(axis, origin=value, low=min(axis.low, value), high=max(axis.high, value))
    (level,) = respelt([levels[int(value)]], axis.levels)
    known = axis.levels if level in axis.levels else (*axis.levels, level)
    return replace(axis, origin=float(known.index(level)), levels=known)


def _fixed(axis: Axis, given: str | float | None, has_case: bool) -> Axis:
    if given is None:
        if not has_case:
            raise InputError("give it a value, or name a case with --near, whose value it then keeps")
        return replace(axis, free=False)
    if axis.levels is not None:
        (level,) = respelt([str(given)], axis.levels)
        if level not in axis.levels:
            raise InputError(f"it has no category {level!r}: {suggest(level, axis.levels)}")
        return replace(axis, origin=float(axis.levels.index(level)), free=False)
    cell = parse_cell(str(given))
    if not cell.is_crisp:
        raise InputError(f"this model takes numbers, not {cell}")
    if not axis.low <= cell.points[0] <= axis.high:
        log.warning(
            "%s = %s lies outside the range seen in training, %g to %g.", axis.name, cell, axis.low, axis.high
        )
    return replace(axis, origin=cell.points[0], free=False)


def _bounded(axis: Axis, bounds: tuple[float, float]) -> Axis:
    if axis.is_category:
        raise InputError("a category has no bounds: hold it with --fix")
    low, high = narrowed(axis.name, (axis.low, axis.high), bounds)
    if whole := axis.whole and math.ceil(low) <= high:
        stays, low, high = low <= axis.origin <= high, float(math.ceil(low)), float(math.floor(high))
        return replace(axis, low=low, high=high, stays=stays)
    return replace(axis, low=low, high=high, whole=whole, stays=low <= axis.origin <= high)
