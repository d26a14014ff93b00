"""Rows and columns that remember where they came from, so that errors name file, line and column."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from fnett.arrays import Bools, Floats, Ints, Texts
from fnett.datasets.numerals import Notation
from fnett.errors import InputError, suggest
from fnett.names import fold_name
from fnett.writing import unguard

_SPREADSHEET_ERRORS = ("#N/A", "#N/D", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!")
_MISSING_NUMBERS = ("na", "n/a", "nan", "null", "none", "-")


@dataclass(frozen=True)
class Table:
    """Cells are checked when they are asked for, so unused columns and rows may hold anything."""

    source: str
    names: tuple[str, ...]
    lines: Ints
    """Each row's line in the file. A jump means that empty or dropped rows lay between."""
    frame: pd.DataFrame
    """The cells by column position, parsed as numbers where a whole column allows it."""
    as_typed: Callable[[], pd.DataFrame] | None = None
    """The same cells as text, where parsing may have changed them (01 to 1). It has the index of `frame`."""
    notation: Notation = field(default_factory=Notation)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, source: str = "the table") -> "Table":
        """Lines are counted as if the frame were saved under one header line."""
        cells = frame.set_axis(range(frame.shape[1]), axis=1).reset_index(drop=True)
        return cls(source, tuple(map(str, frame.columns)), np.arange(len(frame)) + 2, cells)

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def decimal(self) -> str:
        """The decimal mark of the file, which fuzzy cells share."""
        return self.notation.decimal

    @property
    def gaps(self) -> Bools:
        """For each row, whether empty or dropped rows came just before it."""
        return np.diff(self.lines, prepend=self.lines[:1] - 1) > 1

    def has(self, name: str) -> bool:
        return bool(self._matches(name))

    def position(self, name: str) -> int:
        """Where a column is. Its name may be in another letter case."""
        matches = self._matches(name)
        if not matches:
            raise InputError(
                f"{self.source} has no column {name!r}: {suggest(name, filter(None, self.names))}"
            )
        if len(matches) > 1:
            raise InputError(f"{self.source} has {len(matches)} columns called {name!r}: rename all but one")
        return matches[0]

    def take(self, rows: Ints | Bools | slice) -> "Table":
        return replace(self, frame=self.frame.iloc[rows], lines=self.lines[rows])

    def error(self, row: int, column: str, cause: str) -> InputError:
        return InputError(f"{self.source}, line {self.lines[row]}, column {column!r}: {cause}")

    def is_numeric(self, name: str) -> bool:
        """Whether the column was parsed as numbers throughout, so that no cell needs reading as text."""
        return self.frame[self.position(name)].dtype.kind in "iuf"

    def blank(self, name: str, words: bool = True) -> Bools:
        """Which cells have no value. In a column that holds no `words`, NA and its like count too."""
        if self.is_numeric(name):
            return self.frame[self.position(name)].isna().to_numpy()
        cells = self._text(name)
        blank = cells.isin(("", *_SPREADSHEET_ERRORS))
        return (blank if words else blank | cells.str.lower().isin(_MISSING_NUMBERS)).to_numpy()

    def numbers(self, names: Sequence[str]) -> Floats:
        """The columns as a fresh (rows, columns) array of finite numbers."""
        numbers = np.empty((len(self), len(names)))
        for index, name in enumerate(names):
            numbers[:, index] = self._numbers(name)
        return numbers

    def texts(self, name: str) -> Texts:
        """A column's cells as typed, without outer spaces. An empty cell is an error."""
        cells = self._text(name)
        if (blank := cells.isin(("", *_SPREADSHEET_ERRORS)).to_numpy()).any():
            raise self._bad_cell(int(blank.argmax()), name, "a value")
        return cells.to_numpy(dtype=object)

    def _matches(self, name: str) -> list[int]:
        exact = [index for index, known in enumerate(self.names) if known == name]
        folded = fold_name(name)
        return exact or [index for index, known in enumerate(self.names) if fold_name(known) == folded]

    def _text(self, name: str) -> "pd.Series[str]":
        position = self.position(name)
        cells = self.frame[position]
        if self.as_typed is not None and not isinstance(cells.dtype, pd.StringDtype):
            cells = self.as_typed()[position].loc[cells.index]
        # Each distinct cell is tidied once, as columns of words repeat a few. Code -1 is an empty cell.
        codes, distinct = pd.factorize(cells)
        tidy = [
            unicodedata.normalize("NFC", unguard(str(cell).strip().rstrip("\0")))
            for cell in distinct.tolist()
        ]
        return pd.Series(np.array([*tidy, ""], dtype=object)[codes], dtype=object)

    def _numbers(self, name: str) -> Floats:
        values = None
        if self.is_numeric(name):
            values = self.frame[self.position(name)].to_numpy(dtype=float, na_value=np.nan)
        if values is None or (self.notation.doubtful and (values != np.trunc(values)).any()):
            values = self.notation.parse(self._text(name), lambda row, cause: self.error(row, name, cause))
        # Squares of larger values overflow, and no measurement is that large.
        if not (usable := np.abs(values) < 1e100).all():
            row = int(usable.argmin())
            raise self._bad_cell(row, name, "a number" if np.isnan(values[row]) else "a number under 1e100")
        return values

    def _bad_cell(self, row: int, name: str, expected: str) -> InputError:
        table = self.take(slice(row, row + 1))
        cell = table._text(name).iloc[0]
        cause = f"{cell[:60]!r} is not {expected}" if cell else "the cell is empty"
        if table.blank(name, words=False)[0]:
            cause += " (in a spec, `missing: drop` leaves such rows out)"
        return self.error(row, name, cause)
