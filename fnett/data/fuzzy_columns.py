"""Reading a fuzzy variable from a table: from cells, from a centre and spreads, or from corners."""

import re

import numpy as np
import pandas as pd

from fnett.arrays import Floats
from fnett.data.table import Table
from fnett.data.variables import Variable
from fnett.errors import InputError
from fnett.fuzzy.cells import CORNERS, Cell
from fnett.fuzzy.column import FuzzyColumn, Outlines
from fnett.fuzzy.words import LinguisticVariable

_NUMERAL = re.compile(r"[+\u2212-]?[\d.,][\d.,'\s]*(?:[eE][+-]?\d+)?")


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
    values = table.take(first_rows[plain]).numbers([column])[:, 0].tolist() if plain else []
    known = dict(zip(plain, values, strict=True))

    cells, decimal = [], table.decimal
    for code, text in enumerate(texts):
        try:
            cells.append(Cell((known[code],) * 4) if code in known else words.read(text, decimal))
        except InputError as error:
            raise table.error(first_rows[code], column, str(error)) from None
    return FuzzyColumn.of_cells(cells).take(codes)
