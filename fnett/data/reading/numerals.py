"""How a file writes its numbers: the decimal mark, thousands, and the doubt between the two."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from fnett.arrays import Floats

Mark = Literal[".", ","]
_OTHER: dict[Mark, Mark] = {".": ",", ",": "."}
_PLAIN_SIGNS = str.maketrans(
    "\u2212－．０１２３４５６７８９", "--.0123456789"
)  # a true minus, and full-width forms
_SPACES = " \u00a0\u202f'"


def _grouped(decimal: Mark) -> str:
    return rf"[+-]?[1-9]\d{{0,2}}(?:[{_OTHER[decimal]}{_SPACES}]\d{{3}})+(?:[{decimal}]\d*)?"


def _fraction(decimal: Mark) -> str:
    return rf"[+-]?\d*[{decimal}]\d+(?:[eE][+-]?\d+)?"


def _either(mark: Mark) -> str:
    """A numeral such as 1.234, in which the mark could as well set off thousands."""
    return rf"[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}"


@dataclass(frozen=True)
class Notation:
    decimal: Mark = "."
    thousands: bool = False
    """Whether the other mark is known to set off thousands."""
    doubtful: bool = False
    """Whether nothing seen so far shows that a point is the decimal mark."""

    @classmethod
    def of(cls, cells: Iterable[str], commas_are_common: bool) -> "Notation":
        """The notation that most of a sample of cells prove."""
        sample = "\n".join(cell.strip() for cell in cells)

        def count(pattern: str) -> int:
            return len(re.findall(rf"^(?!{_either('.')}$|{_either(',')}$){pattern}$", sample, re.MULTILINE))

        proofs = {mark: count(_fraction(mark)) + count(rf"(?=.*[.,]){_grouped(mark)}") for mark in _OTHER}
        decimal = max(proofs, key=proofs.__getitem__)
        thousands = count(rf"(?=.*[{_OTHER[decimal]}]){_grouped(decimal)}") > 0
        return cls(decimal, thousands, doubtful=commas_are_common and not proofs[decimal])

    def parse(self, cells: "pd.Series[str]", refuse: Callable[[int, str], Exception]) -> Floats:
        """Numbers from text, NaN where it is none. `refuse(row, cause)` is raised for an ambiguous one."""
        other = _OTHER[self.decimal]
        cells = cells.str.translate(_PLAIN_SIGNS)

        def matching(pattern: str) -> np.ndarray:
            return cells.str.fullmatch(pattern).to_numpy(dtype=bool)

        unclear = np.zeros(len(cells), dtype=bool) if self.thousands else matching(_either(other))
        if self.doubtful and not (matching(_fraction(".")) & ~matching(_either("."))).any():
            unclear = unclear | matching(_either("."))
        if unclear.any():
            row = int(unclear.argmax())
            cause = 'could be thousands or a decimal fraction: set data.decimal (or --decimal) to "." or ","'
            raise refuse(row, f"{cells.iloc[row]!r} {cause}")
        cells = cells.mask(
            matching(_grouped(self.decimal)), cells.str.replace(f"[{other}{_SPACES}]", "", regex=True)
        )
        if (foreign := matching(_fraction(other))).any():
            row = int(foreign.argmax())
            cause = f"but the decimal mark is {self.decimal!r}: use one throughout, or set data.decimal"
            raise refuse(row, f"{cells.iloc[row]!r} has {other!r}, {cause}")
        cells = cells.mask(cells.str.contains(other, regex=False), "").str.replace(self.decimal, ".")
        return pd.to_numeric(cells, errors="coerce").to_numpy(dtype=float)
