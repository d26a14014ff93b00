"""Excel's .xlsx files. Cells keep their types, so a number is never read again from text."""

import io
import warnings
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from fnett.data.reading.gaps import UNSAVED
from fnett.data.reading.header import LINES_BELOW, SEARCHED_LINES, Header, Line, find_header
from fnett.data.reading.numerals import Notation
from fnett.data.reading.options import ReadOptions, Remembered
from fnett.data.reading.strays import Found
from fnett.data.table import Table
from fnett.errors import InputError, log, suggest
from fnett.names import fold_name
from fnett.writing import unguard

_SAMPLED_ROWS = 300
Grid = list[list[Any]]


def read_sheets(content: bytes) -> dict[str, Grid]:
    """Each sheet's values, with `UNSAVED` for a formula that has none."""
    sheets: dict[str, Grid] = {}
    unsure: set[tuple[str, int, int]] = set()
    for title, rows in _cells(content, formulas=False):
        sheets[title] = []
        for row in rows:
            sheets[title].append([cell.value for cell in row])
            # Such a formula looks like an empty cell that has a style, and only a second reading can tell.
            empty = (cell for cell in row if cell.value is None and cell.data_type == "n")
            unsure.update((title, cell.row, cell.column) for cell in empty if hasattr(cell, "row"))
    for title, rows in _cells(content, formulas=True) if unsure else ():
        for cell in (cell for row in rows for cell in row if cell.data_type == "f"):
            if (title, cell.row, cell.column) in unsure:
                sheets[title][cell.row - 1][cell.column - 1] = UNSAVED
    return sheets


def _cells(content: bytes, formulas: bool) -> Iterator[tuple[str, Any]]:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # openpyxl remarks on styles that it skips
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=not formulas)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs save wrong ones
            yield sheet.title, sheet.rows


def choose_table(
    sheets: dict[str, Grid], name: str, wanted: Collection[str], options: ReadOptions, remembered: Remembered
) -> Found:
    """The table in the sheet that is named, or else in the only one that has the `wanted` columns."""
    if options.sheet is not None and options.sheet not in sheets:
        raise InputError(f"{name} has no sheet {options.sheet!r}: {suggest(options.sheet, sheets)}")
    headers: dict[str, Header] = {}
    problems = []
    for title in sheets if options.sheet is None else [options.sheet]:
        try:
            lines = _lines(sheets[title])
            headers[title] = find_header(lines, f"{name} [{title}]", wanted, options.columns, remembered)
        except InputError as problem:
            problems.append(problem)
    if not headers:
        raise problems[0] if problems else InputError(f"{name} is empty")
    sought = set(map(fold_name, wanted))
    filled = [title for title, header in headers.items() if len(sheets[title]) > header.first_row]
    fitting = [title for title in filled if sought <= set(map(fold_name, headers[title].names))]
    if len(fitting) > 1 and remembered.sheet in fitting:
        log.info("Reading the sheet %r of %s, as in training. --sheet names another.", remembered.sheet, name)
        fitting = [remembered.sheet]
    if len(fitting) > 1:
        raise InputError(
            f"{name} has several tables: set data.sheet (or --sheet) to one of {', '.join(fitting)}"
        )
    title = (fitting or filled or list(headers))[0]
    reading = {"sheet": options.sheet, "renamed": headers[title].renamed}
    return _table(sheets[title], f"{name} [{title}]", headers[title], options, remembered, reading)


def _texts(row: Sequence[Any]) -> list[str]:
    # A formula with no value is likelier to stand for a number than for a name.
    return ["" if cell is None else "0.0" if cell == UNSAVED else unguard(str(cell).strip()) for cell in row]


def _lines(grid: Grid) -> Iterator[Line]:
    filled = [(index, row) for index, row in enumerate(map(_texts, grid[:_SAMPLED_ROWS])) if any(row)]
    for place, (index, cells) in enumerate(filled[:SEARCHED_LINES]):
        yield Line(cells, [row for _, row in filled[place + 1 : place + 1 + LINES_BELOW]], index, index + 1)


def _table(
    grid: Grid,
    name: str,
    header: Header,
    options: ReadOptions,
    remembered: Remembered,
    reading: dict[str, Any],
) -> Found:
    rows = grid[header.first_row :]
    # No cell of a sheet can slip into another column, so what stands beside the table is left alone.
    width = len(header.names)
    cells = pd.DataFrame([[*row[:width], *[None] * (width - len(row))] for row in rows], dtype=object)
    cells = cells.reindex(columns=range(width))
    texts = (cell for row in rows[:_SAMPLED_ROWS] for cell in row[:width] if isinstance(cell, str))
    if options.decimal:
        notation = Notation(options.decimal, thousands=True)
    else:
        notation = Notation.proved_by(texts) or Notation(remembered.decimal or ".", remembered.thousands)
    lines = np.arange(len(rows)) + header.first_row + 1
    table = Table(name, header.names, lines, cells.infer_objects(), lambda: cells, notation, reading=reading)
    return Found(table, [_texts(row) for row in grid[: header.first_row]])
