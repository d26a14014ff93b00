"""How a file writes its numbers: the decimal mark, thousands, and the doubt between the two."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Number
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from fnett.arrays import Bools, Floats

Mark = Literal[".", ","]
_OTHER: dict[Mark, Mark] = {".": ",", ",": "."}
_PLAIN_SIGNS = str.maketrans(
    "\u2212－．０１２３４５６７８９", "--.0123456789"
)  # a true minus, and full-width forms
_SPACES = " \u00a0\u2009\u202f'’"
NUMERAL = re.compile(rf"[+\-\u2212－]?[.,]?\d[\d.,．]*(?:[{_SPACES}]\d{{3}}[\d.,]*)*(?:[eE][+\-\u2212]?\d+)?")
"""A number in any notation."""


def _grouped(decimal: Mark) -> str:
    return rf"[+-]?[1-9]\d{{0,2}}(?:[{_OTHER[decimal]}{_SPACES}]\d{{3}})+(?:[{decimal}]\d*)?"


def _fraction(decimal: Mark) -> str:
    return rf"[+-]?\d*[{decimal}]\d+(?:[eE][+-]?\d+)?"


def _either(mark: Mark) -> str:
    """A numeral such as 1.234, in which the mark could as well set off thousands."""
    return rf"[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}"


class Parsed(NamedTuple):
    values: Floats
    """NaN where a cell is no number, or an unclear one."""
    fault: tuple[int, str] | None = None
    """The first unclear cell's row, and what is unclear."""


@dataclass(frozen=True)
class Notation:
    decimal: Mark = "."
    thousands: bool = False
    """Whether the other mark is known to set off thousands."""
    doubtful: bool = False
    """Whether nothing seen so far shows that a point is the decimal mark."""

    @classmethod
    def proved_by(cls, cells: Iterable[str]) -> "Notation | None":
        """The notation that most of a sample of cells prove, or None if all could be read both ways."""
        sample = "\n".join(cell.strip() for cell in cells).translate(_PLAIN_SIGNS)

        def count(pattern: str) -> int:
            return len(re.findall(rf"^(?!{_either('.')}$|{_either(',')}$){pattern}$", sample, re.MULTILINE))

        proofs = {mark: count(_fraction(mark)) + count(rf"(?=.*[.,]){_grouped(mark)}") for mark in _OTHER}
        decimal = max(proofs, key=proofs.__getitem__)
        thousands = count(rf"(?=.*[{_OTHER[decimal]}]){_grouped(decimal)}") > 0
        return cls(decimal, thousands) if proofs[decimal] else None

    def read(self, cells: "pd.Series[Any]") -> Parsed:
        """A column as numbers. Only its text is parsed: a cell that is a number already stays as it is."""
        if cells.dtype.kind in "iuf":
            return Parsed(cells.to_numpy(dtype=float, na_value=np.nan))
        if isinstance(cells.dtype, pd.StringDtype):
            return self._parse(cells.fillna(""))
        objects = cells.astype(object).where(cells.notna(), "").to_numpy(dtype=object)
        typed = np.array([isinstance(c, Number) and not isinstance(c, bool | complex) for c in objects], bool)
        values, fault = self._parse(
            pd.Series(np.where(typed, "", objects), dtype=object).map(str).astype(str)
        )
        values[typed] = objects[typed]
        return Parsed(values, fault)

    def _parse(self, cells: "pd.Series[str]") -> Parsed:
        values = self._plain(cells)
        rest = np.flatnonzero(np.isnan(values) | self.doubtful)
        codes, distinct = pd.factorize(cells.iloc[rest])
        unusual, fault = self._unusual(
            pd.Series(distinct, dtype=object).str.strip().str.translate(_PLAIN_SIGNS)
        )
        values[rest] = unusual[codes]
        return Parsed(values, fault and (int(rest[(codes == fault[0]).argmax()]), fault[1]))

    def _plain(self, cells: "pd.Series[str]") -> Floats:
        own = cells.mask(cells.str.contains(_OTHER[self.decimal], regex=False), "")
        numbers = pd.to_numeric(own.str.replace(self.decimal, ".").astype(object), errors="coerce")
        return np.array(numbers, dtype=float)

    def _unusual(self, cells: "pd.Series[str]") -> Parsed:
        other = _OTHER[self.decimal]

        def matching(pattern: str) -> Bools:
            return cells.str.fullmatch(pattern).to_numpy(dtype=bool)

        unclear = matching(_either(other)) & (not self.thousands)
        if self.doubtful and not (matching(_fraction(".")) & ~matching(_either("."))).any():
            unclear |= matching(_either("."))
        grouped = matching(_grouped(self.decimal))
        values = self._plain(cells.mask(grouped, cells.str.replace(f"[{other}{_SPACES}]", "", regex=True)))
        values[unclear] = np.nan
        either = 'could be thousands or a decimal fraction: set data.decimal (or --decimal) to "." or ","'
        mixed = f"has {other!r}, but the decimal mark is {self.decimal!r}: use only one, or set data.decimal"
        for faulty, cause in ((unclear, either), (matching(_fraction(other)) & ~grouped, mixed)):
            for row in np.flatnonzero(faulty)[:1]:
                return Parsed(values, (row, f"{cells.iloc[row]!r} {cause}"))
        return Parsed(values)
