"""A table as the checks on its rows see it."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from fnett.arrays import Bools, Floats
from fnett.data.reading.gaps import UNSAVED, is_gap
from fnett.data.reading.numerals import NUMERAL
from fnett.data.table import Table
from fnett.names import fold_name

_SAMPLE = 200
# What begins like a number, as <0.1 and 12 kg do, or is written like tri(1, 2, 3), is meant as a value.
_VALUE = re.compile(r"\W{0,3}\d|\w+\s*[(\[]\W{0,3}\d[^a-z]*$|(?:about|true|false)\b", re.IGNORECASE)


class Survey:
    """Columns are known by their positions, and rows by theirs in the whole table."""

    def __init__(self, table: Table, numbers: Collection[str] = (), words: Collection[str] = ()) -> None:
        """The columns that are not known to hold `numbers` or `words` are judged by most of their cells."""
        self.table, self.width = table, len(table.names)
        self.kept = np.ones(len(table), dtype=bool)
        """The rows that still count as data."""
        self.textual = [place for place, kind in enumerate(table.frame.dtypes) if kind.kind in "OSUT"]
        self._texts: dict[int, pd.Series[str]] = {}
        known = {fold_name(name): name in numbers for name in (*words, *numbers)}
        self.numbers: dict[int, Floats] = {
            place: table.notation.read(table.frame[place]).values
            for place, name in enumerate(table.names)
            if known.get(fold_name(name), self._holds_numbers(place))
        }
        """The columns of numbers, with NaN for every other cell."""

    def texts(self, place: int) -> "pd.Series[str]":
        if place not in self._texts:
            self._texts[place] = self.table.frame[place].astype("string").fillna("").str.strip()
        return self._texts[place]

    def cells(self, row: int) -> list[str]:
        """A row as text, with any surplus cells in a last one."""
        return ["" if pd.isna(cell) else str(cell).strip() for cell in self.table.frame.iloc[row].tolist()]

    def values(self, row: int) -> dict[int, float]:
        """A row's numbers."""
        return {place: column[row] for place, column in self.numbers.items() if not np.isnan(column[row])}

    def has_numbers(self, row: int) -> bool:
        cells = self.cells(row)
        return bool(self.values(row)) or any(NUMERAL.fullmatch(cells[place]) for place in self.numbers)

    def words(self, row: int) -> list[str]:
        """The words that a row has where numbers belong."""
        cells = self.cells(row)
        texts = (cells[place] for place, column in self.numbers.items() if np.isnan(column[row]))
        return [text for text in texts if not (is_gap(text) or text == UNSAVED or _VALUE.match(text))]

    def follows_a_break(self, row: int) -> bool:
        return row > 0 and not self.kept[row - 1]

    def empty(self) -> Bools:
        rows = np.arange(len(self.table))
        for place in range(self.table.frame.shape[1]):
            if not len(rows):
                break
            blank = self.texts(place) == "" if place in self.textual else self.table.frame[place].isna()
            rows = rows[blank.to_numpy(dtype=bool)[rows]]
        empty = np.zeros(len(self.table), dtype=bool)
        empty[rows] = True
        return empty

    def _holds_numbers(self, place: int) -> bool:
        cells = self.table.frame[place]
        if place not in self.textual or isinstance(cells.dtype, pd.CategoricalDtype):
            return cells.dtype.kind in "iuf"
        sample = [str(cell).strip() for cell in cells.iloc[:: len(cells) // _SAMPLE + 1].dropna().tolist()]
        numerals = [bool(NUMERAL.fullmatch(text)) or text == UNSAVED for text in sample if not is_gap(text)]
        return 2 * sum(numerals) >= len(numerals) > 0
