"""Linguistic variables: words for fuzzy numbers, and fuzzy numbers in words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from fnett.arrays import Floats, Ints, Texts
from fnett.errors import InputError, suggest
from fnett.fuzzy.array import FuzzyArray
from fnett.fuzzy.cells import FORMS, Cell, NotANumber, parse_cell, quoted
from fnett.fuzzy.column import FuzzyColumn
from fnett.names import fold_name

LEAST_CONSISTENCY = 0.1
VERY_POSSIBLY = 2 / 3
_HEDGES = ("hardly possibly", "possibly", "very possibly")
_BOUND = re.compile(r"\s*at\s+(least|most)\s+(.*)", re.IGNORECASE | re.DOTALL | re.ASCII)


@dataclass(frozen=True)
class LinguisticVariable:
    """A range and named fuzzy numbers on it. With neither, it reads plain cells only."""

    range: tuple[float, float] | None = None
    labels: Mapping[str, Cell] = field(default_factory=dict)

    @classmethod
    def even(cls, names: Sequence[str], low: float, high: float) -> Self:
        """With D = (high - low) / (2n - 1), label i has the corners low + (2i - 1 .. 2i + 2) D, clipped."""
        edges = np.linspace(low, high, 2 * len(names)).tolist()
        corners = [low, *edges, high]
        return cls(
            (low, high), {name: Cell(tuple(corners[2 * i : 2 * i + 4])) for i, name in enumerate(names)}
        )

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {fold_name(name): name for name in self.labels}

    def label(self, text: str) -> str | None:
        """The label that the text names, in any letter case or spacing."""
        return self._folded.get(fold_name(text)) if self.labels else None

    def read(self, text: str, decimal: str = ".") -> Cell:
        """A label, a numeric cell, `at least` or `at most` one of those, or `?` for the whole range."""
        if (name := self.label(text)) is not None:
            return self.labels[name]
        try:
            return parse_cell(text, decimal)
        except NotANumber as error:
            if fold_name(text) == "?":
                return Cell.interval(*self._whole_range(text))
            if (bound := _BOUND.fullmatch(text)) and not _BOUND.match(bound[2]):
                return self._unbounded(self.read(bound[2], decimal), bound[1].lower() == "least", text)
            if not self.labels:
                raise InputError(f"{error}. Words need `labels` under `data.variables`") from None
            hint = suggest(fold_name(text), self.labels)
            raise InputError(f"{quoted(text)} is not a label ({hint.rstrip('?')}), nor {FORMS}") from None

    @staticmethod
    def is_open(text: str) -> bool:
        """Whether the text is `?` or starts with `at least` or `at most`."""
        return fold_name(text) == "?" or bool(_BOUND.match(text))

    def write(self, cell: Cell) -> str:
        """Text that `read` gives back as the cell, even where a label is named like a number."""
        text = str(cell)
        return (
            text if self.label(text) is None else f"cuts({', '.join(map(repr, cell.at(2).outline.tolist()))})"
        )

    def _whole_range(self, text: str) -> tuple[float, float]:
        if self.range is None:
            raise InputError(f"{quoted(text)} needs the variable's `range` under `data.variables`")
        return self.range

    def _unbounded(self, cell: Cell, upward: bool, text: str) -> Cell:
        """Keep one flank and move the other to the end of the range."""
        low, high = self._whole_range(text)
        cuts = len(cell.points) // 2
        if upward:
            return cell._replace(points=cell.points[:cuts] + (max(high, cell.points[-1]),) * cuts)
        return cell._replace(points=(min(low, cell.points[0]),) * cuts + cell.points[cuts:])

    def numbers(self, cuts: int) -> FuzzyArray:
        """The labels as an array of shape (labels,)."""
        return FuzzyColumn.of_cells(list(self.labels.values())).at(cuts)

    def inside(self, numbers: FuzzyArray) -> FuzzyArray:
        """For words, what lies beyond the range counts as lying at its end."""
        return FuzzyArray.from_outline(numbers.outline.clip(*self._whole_range("a label")))

    def consistency(self, numbers: FuzzyArray) -> Floats:
        """(numbers, labels), to the two decimals that answers show."""
        inside, labels = self.inside(numbers), self.numbers(numbers.cuts)
        return np.stack([inside.consistency(labels[index]) for index in range(len(labels))], axis=-1).round(2)

    def distances(self, numbers: FuzzyArray) -> Floats:
        """(numbers, labels): the mean distance between their ends."""
        outline, labels = self.inside(numbers).outline, self.numbers(numbers.cuts).outline
        return np.stack([np.abs(outline - label).mean(axis=-1) for label in labels], axis=-1)

    def _ranked(self, numbers: FuzzyArray) -> tuple[Ints, Floats]:
        """Each number's labels and their consistency: most consistent first, and of equals the nearest."""
        consistency = self.consistency(numbers)
        order = np.lexsort((self.distances(numbers), -consistency))
        return order, np.take_along_axis(consistency, order, axis=-1)

    def best_labels(self, numbers: FuzzyArray) -> Ints:
        """For each number, the index of the label that `describe` puts first."""
        return self._ranked(numbers)[0][..., 0]

    def describe(self, numbers: FuzzyArray) -> Texts:
        """Each of (rows,) numbers as in `very possibly Bajo (1.00); possibly Medio (0.45)`."""
        order, consistency = self._ranked(numbers)
        phrases = np.array(
            [[_phrase(name, level / 100) for level in range(101)] for name in self.labels], dtype=object
        )
        rows = phrases[order, np.rint(100 * consistency).astype(int)].tolist()
        return np.array(["; ".join(filter(None, row)) or "no label" for row in rows], dtype=object)


def _phrase(label: str, consistency: float) -> str:
    if consistency <= LEAST_CONSISTENCY:
        return ""
    return f"{_HEDGES[min(int(3 * consistency), 2)]} {label} ({consistency:.2f})"
