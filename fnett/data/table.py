"""Rows and columns that remember where they came from, so that errors name file, line and column."""

import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fnett.arrays import Bools, Floats, Ints, Texts
from fnett.data.reading.numerals import Notation
from fnett.errors import CellError, InputError, suggest
from fnett.names import fold_name
from fnett.writing import unguard

_SPREADSHEET_ERRORS = ("#N/A", "#N/D", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!")
_MISSING_NUMBERS = ("na", "n/a", "nan", "null", "none", "-")
_SAMPLED_CELLS = 1000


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
    missing_values: tuple[str, ...] | None = None
    """The cells that mean no value, where the user named them."""
    reading: Mapping[str, Any] = field(default_factory=dict)
    """The fields of `ReadOptions` that a model remembers of its training file."""
    whole: "Table | None" = None
    """The table that these rows were taken from."""

    @classmethod
    def from_frame(
        cls, frame: pd.DataFrame, source: str = "the table", missing_values: tuple[str, ...] | None = None
    ) -> "Table":
        """Lines are counted as if the frame were saved under one header line."""
        cells = frame.set_axis(range(frame.shape[1]), axis=1).reset_index(drop=True)
        return cls(
            source,
            tuple(map(str, frame.columns)),
            np.arange(len(frame)) + 2,
            cells,
            missing_values=missing_values,
        )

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
        return replace(
            self,
            frame=self.frame.iloc[rows],
            lines=self.lines[rows],
            whole=self if self.whole is None else self.whole,
        )

    def reordered(self, names: Sequence[str], order: Ints) -> "Table":
        """The table with the cells of these columns in another order of rows."""
        places = [self.position(name) for name in names]

        def moved(frame: pd.DataFrame) -> pd.DataFrame:
            own = frame.loc[self.frame.index].copy()
            for place in places:
                own[place] = own[place].iloc[order].set_axis(own.index)
            return own

        typed = self.as_typed
        return replace(self, frame=moved(self.frame), as_typed=typed and (lambda: moved(typed())))

    def error(self, row: int, column: str, cause: str) -> InputError:
        return CellError(self.source, int(self.lines[row]), column, cause)

    def is_numeric(self, name: str) -> bool:
        """Whether the column was parsed as numbers throughout, so that no cell needs reading as text."""
        return self.frame[self.position(name)].dtype.kind in "iuf"

    def is_categorical(self, name: str) -> bool:
        """Whether the file itself declares the column a category, even if its values are digits."""
        return isinstance(self.parsed(name).dtype, pd.CategoricalDtype)

    def parsed(self, name: str) -> "pd.Series[Any]":
        """A column as the file's reader gave it, unchecked."""
        return self.frame[self.position(name)]

    def blank(self, name: str, words: bool = True, keep: Collection[str] = ()) -> Bools:
        """Which cells have no value, other than those to `keep`.

        Among `words`, NA and its like are names, unless other columns of numbers use them for gaps.
        """
        if self.is_numeric(name):
            cells = self.parsed(name)
            return (cells.isna() | cells.isin(self._missing_numbers)).to_numpy()
        return self._blank(name, self._text(name), words, keep)

    def numbers(self, names: Sequence[str], gaps: bool = False) -> Floats:
        """A fresh (rows, columns) array of finite numbers. A gap is an error, or NaN with `gaps`."""
        numbers = np.empty((len(self), len(names)))
        for index, name in enumerate(names):
            numbers[:, index] = self._numbers(name, gaps)
        return numbers

    def texts(self, name: str, gaps: bool = False, keep: Collection[str] = ()) -> Texts:
        """A column's cells as typed, without outer spaces. A gap is an error, or "" if `gaps` are allowed."""
        cells = self._text(name)
        if (blank := self._blank(name, cells, True, keep)).any() and not gaps:
            raise self._bad_cell(int(blank.argmax()), name, "a value")
        return cells.mask(blank, "").to_numpy(dtype=object)

    def _blank(self, name: str, cells: "pd.Series[str]", words: bool, keep: Collection[str]) -> Bools:
        codes, distinct = pd.factorize(cells)
        if self.missing_values is not None:
            blank = distinct.isin(("", *self.missing_values))
            blank |= np.isin(pd.to_numeric(distinct.to_numpy(), errors="coerce"), self._missing_numbers)
        else:
            blank = distinct.str.lower().isin(_MISSING_NUMBERS)
            if words and blank.any():
                spellings = (self if self.whole is None else self.whole)._gap_spellings
                blank = distinct.isin([text for at, text in spellings if at != self.position(name)])
            blank |= distinct.isin(("", "?", *_SPREADSHEET_ERRORS))
        return np.asarray((blank & ~distinct.isin(keep))[codes])

    @cached_property
    def _missing_numbers(self) -> Floats:
        codes = pd.Series(self.missing_values or (), dtype=object).str.replace(",", ".")
        return pd.to_numeric(codes, errors="coerce").dropna().to_numpy(dtype=float)

    @cached_property
    def _gap_spellings(self) -> set[tuple[Any, str]]:
        """How each column of numbers, by position, writes a gap, such as NA."""
        spellings: set[tuple[Any, str]] = set()
        for position, column in self.frame.select_dtypes(exclude=["number", "bool"]).items():
            cells = pd.Series(column.dropna().unique(), dtype=object).astype(str).str.strip()
            usual = cells.str.lower().isin(_MISSING_NUMBERS)
            others = cells[~usual].iloc[:_SAMPLED_CELLS]
            if usual.any() and others.str.fullmatch(r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?").mean() > 0.9:
                spellings.update((position, text) for text in cells[usual])
        return spellings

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

    def _numbers(self, name: str, gaps: bool) -> Floats:
        values = None
        if self.is_numeric(name):
            values = self.parsed(name).to_numpy(dtype=float, na_value=np.nan)
        if values is None or (self.notation.doubtful and (np.abs(values) > np.abs(np.trunc(values))).any()):
            values = self.notation.parse(self._text(name), lambda row, cause: self.error(row, name, cause))
        # Squares of larger values overflow, and no measurement is that large.
        usable = np.abs(values) < 1e100
        if self.missing_values or not usable.all():
            blank = self.blank(name, words=False)
            values, usable = np.where(blank, np.nan, values), np.where(blank, gaps, usable)
        if not usable.all():
            row = int(usable.argmin())
            raise self._bad_cell(row, name, "a number" if np.isnan(values[row]) else "a number under 1e100")
        return values

    def _bad_cell(self, row: int, name: str, expected: str) -> InputError:
        cell = self.take(slice(row, row + 1))._text(name).iloc[0]
        return self.error(row, name, f"{cell[:60]!r} is not {expected}" if cell else "the cell is empty")
