"""A learned curve of each input, which all the consequents share in place of the input itself.

    curve_j(x) = x + h_j(x),   with h_j straight between its knots and level beyond the outer ones

A curve holds what many rules would otherwise be spent on: a logarithm, a threshold, a plateau.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from pydantic import model_validator

from fnett.arrays import Floats, Ints
from fnett.families.sugeno import tuning
from fnett.families.sugeno.precision import SINGLE
from fnett.options import Stored


class Curve(Stored):
    """In the coordinates that the model's warp gives."""

    column: int
    knots: Floats
    heights: Floats

    @model_validator(mode="after")
    def _knots_ascend(self) -> Self:
        if self.knots.shape != self.heights.shape or not len(self.knots) or (np.diff(self.knots) <= 0).any():
            raise ValueError("a curve needs ascending knots, and a height for each")
        return self

    @property
    def off_line(self) -> Floats:
        """The heights above their least-squares line."""
        knots, heights = self.knots - self.knots.mean(), self.heights - self.heights.mean()
        return np.asarray(heights - knots * (knots @ heights) / (knots @ knots))


def along(curves: tuple[Curve, ...], inputs: Floats) -> Floats:
    """(rows, inputs): what the consequents multiply."""
    terms = inputs.copy(order="K") if curves else inputs
    for curve in curves:
        terms[:, curve.column] += np.interp(inputs[:, curve.column], curve.knots, curve.heights)
    return terms


class Located(NamedTuple):
    """Rows as the kernels take them, in single precision."""

    inputs: Floats
    """(rows, inputs), after the warp"""
    places: Floats
    """(rows, curves): the number of the knot below each value, plus its share of the way to the next"""
    columns: Ints
    """The input of each curve"""

    def take(self, rows: Ints) -> "Located":
        return Located(self.inputs[rows], self.places[rows], self.columns)


@dataclass(frozen=True)
class Knots:
    """Where curves may bend. The knots of all inputs are numbered in one row, input after input."""

    of_column: dict[int, Floats]

    @classmethod
    def at_quantiles(cls, inputs: Floats) -> Self:
        count = int(np.clip(tuning.KNOTS_FOR_ROOT_OF_ROWS * len(inputs) ** 0.5, 3, tuning.MOST_KNOTS))
        sample = np.sort(inputs[:: 1 + len(inputs) // 20_000], axis=0).astype(float)
        chosen = sample[np.linspace(0, len(sample) - 1, count).round().astype(int)]
        knots = enumerate(map(np.unique, chosen.T))
        return cls({column: values for column, values in knots if len(values) > 2})

    @cached_property
    def columns(self) -> Ints:
        return np.array(list(self.of_column), dtype=np.int64)

    @cached_property
    def _firsts(self) -> list[int]:
        return list(np.cumsum([0, *map(len, self.of_column.values())]).tolist())

    @cached_property
    def bisections(self) -> tuple[Ints, Floats]:
        """Each knot with the two that it lies between, coarse to fine, and by knot the share that they span.

        A height departs from the mean of those two, so one number can bend a whole curve or a small part.
        An outer knot lies between itself and itself.
        """
        steps, spans = [], np.ones(self._firsts[-1])
        for first, end in zip(self._firsts, self._firsts[1:], strict=False):
            steps += [(first,) * 3, (end - 1,) * 3]
            pending = [(first, end - 1)]
            for left, right in pending:
                if right - left > 1:
                    steps.append((knot := (left + right) // 2, left, right))
                    spans[knot] = (right - left) / (end - 1 - first)
                    pending += [(left, knot), (knot, right)]
        return np.array(steps, dtype=np.int64).reshape(-1, 3), spans

    def locate(self, inputs: Floats) -> Located:
        places: Floats = np.empty((len(inputs), len(self.of_column)), dtype=SINGLE)
        for index, (column, knots) in enumerate(self.of_column.items()):
            numbers = np.arange(*self._firsts[index : index + 2], dtype=SINGLE)
            numbers[-1] = np.nextafter(numbers[-1], np.float32(0))  # so that there is a next
            places[:, index] = np.interp(inputs[:, column], knots, numbers)
        return Located(np.ascontiguousarray(inputs, SINGLE), places, self.columns)

    def curves(self, heights: Floats) -> tuple[Curve, ...]:
        return tuple(
            Curve.model_construct(column=column, knots=knots, heights=heights[first : first + len(knots)])
            for (column, knots), first in zip(self.of_column.items(), self._firsts, strict=False)
        )


NO_KNOTS = Knots({})
