"""Where a map's units sit."""

import numpy as np
from pydantic import Field

from fnett.arrays import Bools, Floats, Ints
from fnett.options import Stored


class Grid(Stored):
    """Units are numbered row by row. On a hexagonal grid, odd rows sit half a step to the right."""

    rows: int = Field(ge=1)
    columns: int = Field(ge=1)
    hexagonal: bool = False

    @property
    def size(self) -> int:
        return self.rows * self.columns

    @property
    def positions(self) -> Floats:
        """(units, 2): each unit's x and y. Units side by side are 1 apart."""
        row, column = np.divmod(np.arange(self.size, dtype=float), self.columns)
        if self.hexagonal:
            return np.column_stack([column + row % 2 / 2, row * np.sqrt(3) / 2])
        return np.column_stack([column, row])

    def adjacent(self, first: Ints, second: Ints) -> Bools:
        """Whether the units touch: six around a hexagon, or eight around a square with its corners."""
        positions = self.positions
        touching: Bools = np.square(positions[first] - positions[second]).sum(axis=1) < 2.5
        return touching

    def links(self) -> tuple[Ints, Ints]:
        """Every pair of units that touch, once."""
        steps = np.unique([1, self.columns - 1, self.columns, self.columns + 1])
        first = np.repeat(np.arange(self.size), len(steps))
        second = first + np.tile(steps, self.size)
        inside = (first < second) & (second < self.size)
        first, second = first[inside], second[inside]
        touching = self.adjacent(first, second)
        return first[touching], second[touching]
