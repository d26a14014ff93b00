"""Fuzzy values that span several columns or use words."""

from collections import Counter
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from fnett.errors import InputError
from fnett.fuzzy.cells import LARGEST, Cell, parse_cell
from fnett.fuzzy.words import LinguisticVariable
from fnett.names import fold_name
from fnett.options import Options

MOST_LABELS = 200


def quoted_cells(cells: object) -> object:
    """YAML reads an unquoted `[1, 2]` as a list, and cuts an unquoted `tri(1, 2, 3)` at its commas."""
    if not isinstance(cells, dict):
        return cells
    for name, cell in cells.items():
        if isinstance(cell, str) and "(" in cell and ")" not in cell:
            raise ValueError(f'put the cell of {name!r} in quotes, as in "tri(1, 2, 3)"')
    return {
        name: f"[{'; '.join(map(str, cell))}]" if isinstance(cell, list | tuple) else cell
        for name, cell in cells.items()
    }


class Variable(Options):
    """How a fuzzy variable is written. Without `center`, spreads or `corners`, it is a column of cells."""

    center: str | None = None
    """The column of peaks. Default: the column with the variable's name."""
    spread: str | None = None
    """The column of distances from the peak to both ends."""
    left: str | None = None
    """The column of distances from the peak to the left end. It goes with `right`."""
    right: str | None = None
    """The column of distances from the peak to the right end."""
    corners: tuple[str, ...] | None = Field(None, min_length=2, max_length=4)
    """Columns from left to right: 2 for an interval, 3 for a triangle, 4 for a trapezoid."""
    shape: Literal["linear", "bell"] = "linear"
    """The flanks of a number that is given by spreads or corners."""
    range: tuple[float, float] | None = None
    """The least and greatest value, for `?` and for `invert`. Default: the span of the labels."""
    labels: Annotated[tuple[str, ...] | dict[str, str] | None, BeforeValidator(quoted_cells)] = None
    """Words with their cells, or a list of words that divide `range` evenly."""

    @model_validator(mode="after")
    def _check_columns(self) -> Self:
        if self.corners and (self.center or self.spread or self.left or self.right):
            raise ValueError("give either `corners` or a `center` with spreads")
        if self.spread and (self.left or self.right):
            raise ValueError("give either `spread` or `left` and `right`")
        if bool(self.left) != bool(self.right):
            raise ValueError("`left` and `right` go together")
        if self.shape == "bell" and not (self.spread or self.left or len(self.corners or ()) > 2):
            raise ValueError("`shape: bell` needs spreads, or 3 or 4 `corners`; in a cell, write bell(...)")
        return self

    @model_validator(mode="after")
    def _check_words(self) -> Self:
        if self.range is not None and not -LARGEST <= self.range[0] < self.range[1] <= LARGEST:
            raise ValueError(f"`range` should be [least, greatest], within ±{LARGEST:g}")
        if self.labels is None:
            return self
        if not 1 <= len(self.labels) <= MOST_LABELS:
            raise ValueError(f"there should be 1 to {MOST_LABELS} labels, not {len(self.labels)}")
        for folded, count in Counter(map(fold_name, self.labels)).items():
            if folded in ("", "?"):
                raise ValueError(f"{folded!r} cannot be a label")
            if count > 1:
                raise ValueError(f"the label {folded!r} stands twice, counting any letter case or spacing")
        words = self.words
        for name, cell in words.labels.items():
            if words.range and (cell.points[0] < words.range[0] or cell.points[-1] > words.range[1]):
                raise ValueError(f"the label {name!r}, {cell}, reaches outside the range {list(words.range)}")
        return self

    @cached_property
    def words(self) -> LinguisticVariable:
        if self.labels is None:
            return LinguisticVariable(self.range)
        if isinstance(self.labels, tuple):
            if self.range is None:
                raise ValueError("a list of labels needs a `range` to divide")
            return LinguisticVariable.even(self.labels, *self.range)
        cells = {name: _label_cell(name, text) for name, text in self.labels.items()}
        points = [point for cell in cells.values() for point in cell.points]
        return LinguisticVariable(self.range or (min(points), max(points)), cells)

    def columns(self, name: str) -> tuple[str, ...]:
        """The columns that hold the variable called `name`."""
        spreads = (column for column in (self.spread, self.left, self.right) if column)
        return self.corners or (self.center or name, *spreads)


def _label_cell(name: str, text: str) -> Cell:
    try:
        return parse_cell(text)
    except InputError as error:
        raise ValueError(f"label {name!r}: {error}") from None
