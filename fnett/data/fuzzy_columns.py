"""Reading a fuzzy variable from a table: from cells, from a centre and spreads, or from corners.

A gap is read as a number whose corners are NaN, and has to be `filled` before the column is cut.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from fnett.arrays import Bools, Floats
from fnett.data.encoder import Cells
from fnett.data.table import Table
from fnett.data.variables import Variable
from fnett.errors import InputError
from fnett.fuzzy.cells import CORNERS, Cell
from fnett.fuzzy.column import FuzzyColumn, Outlines
from fnett.fuzzy.words import LinguisticVariable

_NUMERAL = re.compile(r"[+\u2212-]?[\d.,][\d.,'\s]*(?:[eE][+-]?\d+)?")

_GAP = Outlines(np.full((1, 4), np.nan))


def read_input(table: Table, name: str, variable: Variable, gaps: bool) -> FuzzyColumn:
    """With `gaps`, a row that lacks a cell is a gap, and so is a `?` for which no range is declared."""
    lacking, words, columns = np.zeros(len(table), dtype=bool), variable.words, variable.columns(name)
    readable = (*words.labels, "?") if words.range and len(columns) == 1 else ()
    for column in columns if gaps else ():
        lacking |= table.blank(column, bool(words.labels), keep=readable)
    if not lacking.any():
        return read_variable(table, name, variable)
    if lacking.all():
        return _with_gaps(FuzzyColumn.of_cells([]), lacking)
    return _with_gaps(read_variable(table.take(~lacking), name, variable), lacking)


def _with_gaps(known: FuzzyColumn, lacking: Bools) -> FuzzyColumn:
    form, index = np.full(len(lacking), len(known.forms)), np.zeros(len(lacking), dtype=np.int64)
    form[~lacking], index[~lacking] = known.form, known.index
    return FuzzyColumn((*known.forms, _GAP), form, index)


def read_categories(table: Table, name: str, gaps: bool) -> tuple[FuzzyColumn, tuple[str, ...]]:
    """Each row's place among the categories, as a crisp number, and the categories."""
    cells = Cells.read(table, [name], [name], gaps)
    return FuzzyColumn.of(Outlines(cells.values.repeat(4, axis=1))), cells.levels[0] or ()


def corners_of(column: FuzzyColumn) -> Floats:
    """(rows, 4), and NaN for a gap."""
    corners = np.empty((len(column), 4))
    for form, outlines in enumerate(column.forms):
        rows, cuts = column.form == form, outlines.points.shape[1] // 2
        corners[rows] = outlines.points[:, [0, cuts - 1, cuts, -1]][column.index[rows]]
    return corners


def filled(column: FuzzyColumn, whole: tuple[float, float]) -> FuzzyColumn:
    """The column with each gap as the `whole` range."""
    unknown = Outlines(np.array([Cell.interval(*whole).points]))
    return replace(column, forms=tuple(unknown if np.isnan(f.points).any() else f for f in column.forms))


def read_variable(table: Table, name: str, variable: Variable) -> FuzzyColumn:
    columns = variable.columns(name)
    if len(columns) == 1:
        return read_cells(table, columns[0], variable.words)
    values = table.numbers(columns)
    points = _corners(table, columns, values) if variable.corners else _spread(table, columns, values)
    return FuzzyColumn.of(Outlines(points[:, CORNERS[points.shape[1]]], variable.shape == "bell"))


def _corners(table: Table, columns: tuple[str, ...], values: Floats) -> Floats:
    for row, before in np.argwhere(np.diff(values) < 0)[:1]:
        cause = (
            f"{values[row, before + 1]:.15g} is less than {values[row, before]:.15g} in {columns[before]!r}"
        )
        raise table.error(row, columns[before + 1], f"{cause}: corners run from least to greatest")
    return values


def _spread(table: Table, columns: tuple[str, ...], values: Floats) -> Floats:
    peak, spreads = values[:, 0], values[:, 1:]
    for row, side in np.argwhere(spreads < 0)[:1]:
        raise table.error(row, columns[side + 1], f"the spread {spreads[row, side]:.15g} is negative")
    return np.column_stack([peak - spreads[:, 0], peak, peak + spreads[:, -1]])


def read_cells(table: Table, column: str, words: LinguisticVariable) -> FuzzyColumn:
    """Each distinct cell is parsed once. A label wins over the number that it looks like."""
    if table.is_numeric(column) and not any(map(_NUMERAL.fullmatch, words.labels)):
        return FuzzyColumn.of(Outlines(table.numbers([column]).repeat(4, axis=1)))
    codes, distinct = pd.factorize(table.texts(column, keep=("?",)))
    texts: list[str] = distinct.tolist()
    first_rows = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))

    # Plain numerals follow the file's rules for decimal marks and thousands, as in any other column.
    plain = [code for code, text in enumerate(texts) if _NUMERAL.fullmatch(text) and not words.label(text)]
    values = table.take(first_rows[plain]).column(column).tolist() if plain else []
    known = dict(zip(plain, values, strict=True))

    cells, decimal = [], table.decimal
    for code, text in enumerate(texts):
        try:
            cells.append(Cell((known[code],) * 4) if code in known else words.read(text, decimal))
        except InputError as error:
            raise table.error(first_rows[code], column, str(error)) from None
    return FuzzyColumn.of_cells(cells).take(codes)
