"""A fuzzy number as the text of one cell, such as `[1, 2]` or `tri(1, 2, 3)`."""

import re
from typing import NamedTuple

import numpy as np

from fnett.errors import InputError
from fnett.fuzzy.array import DEFAULT_CUTS, MOST_CUTS, FuzzyArray

LARGEST = 1e100
"""No measurement is larger, and products of larger numbers overflow."""

FORMS = "a number, [1, 2], tri(1, 2, 3), trap(1, 2, 3, 4), bell(1, 2, 3, 4) or cuts(...)"

CORNERS = {2: (0, 0, 1, 1), 3: (0, 1, 1, 2), 4: (0, 1, 2, 3)}
"""Which of two, three or four given numbers stands at each corner."""

_COUNTS = {"[": 2, "tri": 3, "trap": 4, "bell": 4}
_CALL = re.compile(r"(tri|trap|bell|cuts)\s*\((.*)\)|(\[)(.*)\]", re.IGNORECASE | re.DOTALL | re.ASCII)
_SPACED_COMMA = re.compile(r",\s")
_THOUSANDS = {mark: re.compile(rf"\s*[+-]?[1-9]\d{{0,2}}[{other}]\d{{3}}\s*") for mark, other in (".,", ",.")}
# Full-width signs, as Chinese keyboards type them, and the typographic minus and no-break space.
_PLAIN_SIGNS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x2212: 0x2D, 0xA0: 0x20}


class Cell(NamedTuple):
    """One fuzzy number as it was given: its ends from left to right, or the four corners of a bell."""

    points: tuple[float, ...]
    bell: bool = False

    @classmethod
    def interval(cls, low: float, high: float) -> "Cell":
        return cls((low, low, high, high))

    @property
    def is_crisp(self) -> bool:
        return self.points[0] == self.points[-1]

    def at(self, cuts: int = DEFAULT_CUTS) -> FuzzyArray:
        if self.bell:
            a, b, c, d = self.points
            return FuzzyArray.bell(a, b, c, d, cuts)
        return FuzzyArray.from_outline(self.points).resample(cuts)

    def rounded(self, digits: int) -> "Cell":
        """To so many significant digits."""
        return self._replace(points=tuple(float(f"{point:.{digits}g}") for point in self.points))

    def __str__(self) -> str:
        """Text that `parse_cell` reads back as the same number."""
        texts = [repr(float(point) + 0.0).removesuffix(".0") for point in self.points]
        if len(texts) > 4:
            return f"cuts({', '.join(texts)})"
        a, b, c, d = texts
        if a == b and c == d:
            return a if a == d else f"[{a}, {d}]"
        if b == c and not self.bell:
            return f"tri({a}, {b}, {d})"
        return f"{'bell' if self.bell else 'trap'}({a}, {b}, {c}, {d})"


def cells_of(numbers: FuzzyArray) -> list[Cell]:
    """For each of (rows,) numbers, the shortest form that has its cuts."""
    outline, corners = numbers.outline, numbers.resample(2).outline
    rounding = 8 * np.spacing(np.abs(corners).max(axis=-1))
    a, b, c, d = corners.T
    straight, bell = (
        np.abs(shape(a, b, c, d, numbers.cuts).outline - outline).max(axis=-1) <= rounding
        for shape in (FuzzyArray.trapezoid, FuzzyArray.bell)
    )
    return [
        Cell(
            tuple((corners if straight[row] or bell[row] else outline)[row].tolist()),
            bool(bell[row] > straight[row]),
        )
        for row in range(len(numbers))
    ]


def cell_texts(numbers: FuzzyArray, digits: int = 12) -> list[str]:
    """(rows,) numbers as cells. The default digits drop only the noise of rounding."""
    return [str(cell.rounded(digits)) for cell in cells_of(numbers)]


class NotANumber(InputError):
    """The text has none of the numeric forms, so it may have been meant as a word."""


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def parse_cell(text: str, decimal: str = ".") -> Cell:
    """Read any of `FORMS`. Semicolons between the numbers allow decimal commas: `tri(1,5; 2; 2,5)`."""
    text = (text if text.isascii() else text.translate(_PLAIN_SIGNS)).strip()
    call = _CALL.fullmatch(text)
    if call is None:
        if decimal == "." and re.fullmatch(r"[+-]?\d+,\d+", text):
            raise InputError(f"{quoted(text)} has a comma, but the decimal mark here is a point")
        return Cell(tuple(_numbers([text], text, decimal)) * 4)

    form, inside = (call[1].lower(), call[2]) if call[1] else (call[3], call[4])
    if ";" in inside:
        parts = inside.split(";")
    else:
        parts = _SPACED_COMMA.split(inside) if decimal == "," else []
        parts = parts if len(parts) > 1 else inside.split(",")
    numbers = _numbers(parts, text, decimal)
    if form == "cuts":
        if len(numbers) % 2 or not 4 <= len(numbers) <= 2 * MOST_CUTS:
            raise InputError(f"{quoted(text)} should hold both ends of 2 to {MOST_CUTS} cuts")
        points = tuple(numbers)
    else:
        a, b, c, d = CORNERS[_COUNTS[form]]
        if len(numbers) != d + 1:
            raise InputError(
                f"{quoted(text)} should hold {d + 1} numbers, not {len(numbers)}"
                + ("; with decimal commas, put semicolons between them" if len(numbers) > d + 1 else "")
            )
        points = (numbers[a], numbers[b], numbers[c], numbers[d])
    if numbers != sorted(numbers):
        raise InputError(f"{quoted(text)} is out of order: its numbers should run from least to greatest")
    return Cell(points, form == "bell")


def _numbers(parts: list[str], text: str, decimal: str) -> list[float]:
    numbers = []
    for part in parts:
        if ("," if decimal == "." else ".") in part and _THOUSANDS[decimal].fullmatch(part):
            raise InputError(
                f"{part.strip()} in {quoted(text)} could be thousands or a fraction, as the decimal mark here"
                f" is {decimal!r}: set data.decimal (or --decimal), or write it without the mark"
            )
        try:
            number = float(part.replace(",", ".").replace("_", "?"))  # float() would skip underscores
        except ValueError:
            if part is text:
                raise NotANumber(f"{quoted(text)} is not {FORMS}") from None
            raise InputError(f"{quoted(part.strip())} in {quoted(text)} is not a number") from None
        if not -LARGEST <= number <= LARGEST:
            raise InputError(f"{quoted(part.strip())} is not a finite number within ±{LARGEST:g}")
        numbers.append(number)
    return numbers
