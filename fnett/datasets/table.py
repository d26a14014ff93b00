"""Rows and columns that remember where they came from, so that errors name file, line and column."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from fnett.arrays import Bools, Floats, Ints, Texts
from fnett.errors import InputError, suggest


def fold_name(name: str) -> str:
    """The form in which names and labels are matched: no letter case, single spaces, one Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


@dataclass(frozen=True)
class Table:
    """Cells are checked when they are asked for, so unused columns and rows may hold anything."""

    source: str
    frame: pd.DataFrame
    lines: Ints
    """Each row's line in the file. A jump means that empty or dropped rows lay between."""
    decimal: str = "."
    """The decimal mark of the file, which fuzzy cells share."""

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, source: str = "the table") -> "Table":
        return cls(source, frame.rename(columns=str).reset_index(drop=True), np.arange(len(frame)) + 2)

    def __len__(self) -> int:
        return len(self.frame)

    def has(self, name: str) -> bool:
        return name in self.frame

    @property
    def gaps(self) -> Bools:
        """For each row, whether empty or dropped rows came just before it."""
        return np.diff(self.lines, prepend=self.lines[:1] - 1) > 1

    def take(self, rows: Ints | Bools | slice) -> "Table":
        return replace(self, frame=self.frame.iloc[rows], lines=self.lines[rows])

    def error(self, row: int, column: str, cause: str) -> InputError:
        return InputError(f"{self.source}, line {self.lines[row]}, column {column!r}: {cause}")

    def is_numeric(self, name: str) -> bool:
        """Whether the column was parsed as numbers throughout, so that no cell needs reading as text."""
        return self.frame[name].dtype.kind in "iuf"

    def blank(self, name: str) -> Bools:
        """Which cells of a column are empty."""
        return self.frame[name].isna().to_numpy()

    def numbers(self, names: Sequence[str]) -> Floats:
        """The columns as a fresh (rows, columns) array of finite numbers."""
        return np.array(self.frame[list(names)], dtype=float, order="C")

    def texts(self, name: str) -> Texts:
        """A column's cells as typed, without outer spaces. An empty cell is an error."""
        return self.frame[name].astype(str).to_numpy(dtype=object)
