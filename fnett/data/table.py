"""Rows and columns that remember where they came from, so that errors name file, line and column."""

import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fnett.arrays import Bools, Floats, Ints, Texts
from fnett.data.reading.gaps import ALWAYS_GAP, GAP_WORDS, UNSAVED, codes_in
from fnett.data.reading.numerals import NUMERAL, Notation
from fnett.data.reading.options import Remembered
from fnett.data.reading.spellings import slips
from fnett.errors import CellError, InputError, log, suggest
from fnett.names import fold_name
from fnett.writing import unguard

_SAMPLED_CELLS = 1000
_LARGEST = 1e100  # squares of larger values overflow, and no measurement is that large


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
    """What was found of how the file was saved, as fields of `Remembered`."""
    trained: Remembered = field(default_factory=Remembered)
    """For a model's new rows, what its training table showed of codes and words for gaps."""
    remarks: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """The lines that are no rows and leave no gap, such as comments, in order."""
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
        steps = self.lines - np.searchsorted(self.remarks, self.lines)
        return np.diff(steps, prepend=steps[:1] - 1) > 1

    def has(self, name: str) -> bool:
        return bool(self._matches(name))

    def position(self, name: str) -> int:
        """Where a column is. Its name may be in another letter case."""
        matches = self._matches(name)
        if not matches:
            advice = suggest(name, filter(None, self.names))
            if (encoding := self.reading.get("encoding")) and not name.isascii():
                advice += f"\nIt was read as {encoding}. If that is wrong, set data.encoding (or --encoding)."
            raise InputError(f"{self.source} has no column {name!r}: {advice}")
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

    def reordered(self, name: str, order: Ints) -> "Table":
        """The table with the cells of this column in another order of rows."""
        place = self.position(name)

        def moved(frame: pd.DataFrame) -> pd.DataFrame:
            own = frame.loc[self.frame.index].copy()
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
            values = self.notation.read(self.parsed(name)).values
            return np.isnan(values) | np.isin(values, self._codes(name, words))
        return self._blank(name, self._text(name), words, keep)

    def numbers(self, names: Sequence[str], gaps: bool = False) -> Floats:
        """A fresh (rows, columns) array of finite numbers. A gap is an error, or NaN with `gaps`."""
        numbers = np.empty((len(self), len(names)))
        for index, name in enumerate(names):
            numbers[:, index] = self.column(name, gaps)
        return numbers

    def column(self, name: str, gaps: bool = False) -> Floats:
        """One column of `numbers`. It may be the table's own array, and so must not be changed."""
        values, fault = self.notation.read(self.parsed(name))
        if fault:
            raise self.error(fault[0], name, fault[1])
        if not len(values) or (-_LARGEST < values.min() <= values.max() < _LARGEST and not self._codes(name)):
            return values
        blank = self.blank(name, words=False)
        for row in np.flatnonzero(np.where(blank, not gaps, ~(np.abs(values) < _LARGEST)))[:1]:
            if blank[row] and not np.isnan(values[row]):
                cause = "counts as missing. To keep it as a value, list others in data.missing_values"
                raise self.error(row, name, f"{values[row]:.7g} {cause}")
            raise self._bad_cell(
                row, name, "a number under 1e100" if np.isfinite(values[row]) else "a number"
            )
        return np.where(blank, np.nan, values)

    def texts(self, name: str, gaps: bool = False, keep: Collection[str] = ()) -> Texts:
        """A column's cells as typed, but for outer spaces and slips. A gap is an error, or "" with `gaps`."""
        cells = self._text(name)
        if (blank := self._blank(name, cells, True, keep)).any() and not gaps:
            raise self._bad_cell(int(blank.argmax()), name, "a value")
        codes, distinct = pd.factorize(cells.mask(blank, ""))
        counts = (
            dict(zip(distinct, np.bincount(codes), strict=True)) if len(distinct) <= _SAMPLED_CELLS else {}
        )
        for slip, usual in (meant := slips(counts)).items():
            log.info("In %s, %r counts as %r, as %r has it more often.", self.source, slip, usual, name)
        return np.array([meant.get(text, text) for text in distinct.tolist()], dtype=object)[codes]

    def gap_words(self, name: str) -> dict[str, bool]:
        """Whether each of NA and its like that a column of words has is a gap, and no name."""
        cells = self._whole._text(name).drop_duplicates()
        cells = cells[cells.str.lower().isin(GAP_WORDS)]
        return {text: self._is_gap_word(name, text) for text in cells}

    def _is_gap_word(self, name: str, text: str) -> bool:
        elsewhere = any(text == own and at != self.position(name) for at, own in self._whole._gap_spellings)
        return self.trained.gap_words.get(text, elsewhere)

    def _blank(self, name: str, cells: "pd.Series[str]", words: bool, keep: Collection[str]) -> Bools:
        codes, distinct = pd.factorize(cells)
        if self.missing_values is not None:
            blank = distinct.isin(("", *self.missing_values))
        else:
            blank = distinct.str.lower().isin(GAP_WORDS)
            if words:
                blank = distinct.isin([text for text in distinct[blank] if self._is_gap_word(name, text)])
            blank |= distinct.str.fullmatch(ALWAYS_GAP)
        rows = np.asarray((blank & ~distinct.isin(keep))[codes])
        if numbers := self._codes(name, words):
            rows |= np.isin(self.notation.read(self.parsed(name)).values, numbers)
        return rows

    @property
    def _whole(self) -> "Table":
        return self if self.whole is None else self.whole

    def _codes(self, name: str, words: bool = False) -> list[float]:
        """The numbers that mean no value in a column. Among `words`, 99 is likelier a category."""
        if self.missing_values is not None:
            named = pd.Series(self.missing_values, dtype=object).str.replace(",", ".")
            return list(pd.to_numeric(named, errors="coerce").dropna())
        position, found = self.position(name), self._whole._found_codes
        if words and not self.is_numeric(name):
            return []
        if position not in found:
            values = self.notation.read(self._whole.frame[position]).values
            limits = self.trained.numbers.get(name)
            found[position] = codes_in(values, limits)
        codes = [code for code in found[position] if code < 0 or not words]
        if codes:
            listed = " and ".join(f"{code:.7g}" for code in codes)
            log.info("In %s, %s counts as missing: it is far from the rest of %r.", self.source, listed, name)
        return codes

    @cached_property
    def _found_codes(self) -> dict[int, list[float]]:
        return {}

    @cached_property
    def _gap_spellings(self) -> set[tuple[Any, str]]:
        """How each column of numbers, by position, writes a gap, such as NA."""
        spellings: set[tuple[Any, str]] = set()
        for position, column in self.frame.items():
            if column.dtype.kind in "iufb":
                if not (self.as_typed and column.hasnans):
                    continue
                column = self.as_typed()[position].loc[column.index]
            cells = pd.Series(column.dropna().unique(), dtype=object).astype(str).str.strip()
            usual = cells.str.lower().isin(GAP_WORDS)
            numerals = [bool(NUMERAL.fullmatch(text)) for text in cells[~usual].iloc[:_SAMPLED_CELLS]]
            if sum(numerals) > 0.9 * len(numerals):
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
            unicodedata.normalize("NFC", unguard(str(cell).replace("\xa0", " ").strip().rstrip("\0")))
            for cell in distinct.tolist()
        ]
        if UNSAVED in tidy:
            cause = "its formula has no saved value: open the file in Excel or LibreOffice and save it"
            raise self.error(int((codes == tidy.index(UNSAVED)).argmax()), name, cause)
        return pd.Series(np.array([*tidy, ""], dtype=object)[codes], dtype=object)

    def _bad_cell(self, row: int, name: str, expected: str) -> InputError:
        cell = self.take(slice(row, row + 1))._text(name).iloc[0]
        return self.error(row, name, f"{cell[:60]!r} is not {expected}" if cell else "the cell is empty")
