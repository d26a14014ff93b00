"""A table's fuzzy numbers, kept as they were given so that they can be cut at any count of levels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.fuzzy.array import FuzzyArray
from fnett.fuzzy.cells import Cell


@dataclass(frozen=True)
class Outlines:
    """Numbers of one form. Each row of `points` is a `FuzzyArray.outline`, or the corners of a bell."""

    points: Floats
    bell: bool = False

    def at(self, cuts: int, rows: Ints | slice = slice(None)) -> FuzzyArray:
        if self.bell:
            a, b, c, d = self.points[rows].T
            return FuzzyArray.bell(a, b, c, d, cuts)
        return FuzzyArray.from_outline(self.points[rows]).resample(cuts)


@dataclass(frozen=True)
class FuzzyColumn:
    """Row `i` is number `index[i]` of `forms[form[i]]`."""

    forms: tuple[Outlines, ...]
    form: Ints
    index: Ints

    @classmethod
    def of(cls, outlines: Outlines) -> Self:
        index = np.arange(len(outlines.points))
        return cls((outlines,), np.zeros_like(index), index)

    @classmethod
    def of_cells(cls, cells: Sequence[Cell]) -> Self:
        groups: dict[tuple[int, bool], list[int]] = {}
        for row, (points, bell) in enumerate(cells):
            groups.setdefault((len(points), bell), []).append(row)
        forms: list[Outlines] = []
        form, index = np.empty((2, len(cells)), dtype=np.int64)
        for (_, bell), rows in groups.items():
            form[rows], index[rows] = len(forms), np.arange(len(rows))
            forms.append(Outlines(np.array([cells[row].points for row in rows], dtype=float), bell))
        return cls(tuple(forms), form, index)

    def __len__(self) -> int:
        return len(self.index)

    def take(self, rows: Ints | slice) -> Self:
        return replace(self, form=self.form[rows], index=self.index[rows])

    def cell(self, row: int) -> Cell:
        outlines = self.forms[self.form[row]]
        return Cell(tuple(outlines.points[self.index[row]].tolist()), outlines.bell)

    def at(self, cuts: int) -> FuzzyArray:
        if len(self.forms) == 1:
            return self.forms[0].at(cuts, self.index)
        lower, upper = np.empty((2, len(self), cuts))
        for form, outlines in enumerate(self.forms):
            rows = self.form == form
            numbers = outlines.at(cuts, self.index[rows])
            lower[rows], upper[rows] = numbers.lower, numbers.upper
        return FuzzyArray(lower, upper)


def outlines_of(cells: Sequence[Cell], cuts: int) -> Floats:
    """(cells, 2 cuts)"""
    return FuzzyColumn.of_cells(cells).at(cuts).outline
