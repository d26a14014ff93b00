"""The rows under a header, parsed so that no cell can slip into another column unnoticed."""

import functools
import io
import re
import warnings
from typing import Any

import numpy as np
import pandas as pd

from fnett.arrays import Ints
from fnett.data.reading.header import SPACES, Header
from fnett.data.reading.numerals import Notation
from fnett.data.table import Table
from fnett.errors import InputError


def parse_rows(content: bytes, start: int, name: str, header: Header, notation: Notation) -> Table:
    """The table whose first row begins at byte `start`. Empty rows are left out."""
    width = len(header.names)
    parse = functools.partial(_cells, content, start, header, notation)

    def misfit(line: int, count: str, advice: str) -> InputError:
        columns = ", ".join(header.names[:12]) + ", ..." * (width > 12)
        return InputError(
            f"{name}, line {line}: there are {count} cells than the {width} columns ({columns}). {advice}"
        )

    def too_wide(line: int) -> InputError:
        return misfit(line, "more", 'A cell that holds the separator needs quotes, as in "tri(1, 2, 3)"')

    try:
        frame = parse()
    except pd.errors.ParserError as error:
        mark = header.separator.encode()
        rows, trimmed = re.subn(
            b"(?<![%b])[%b]{2,}$" % (mark, mark), b"", content[start:], flags=re.MULTILINE
        )
        if trimmed:  # the surplus may have been only empty cells
            return parse_rows(rows, 0, name, header, notation)
        if place := re.search(r"in line (\d+)", str(error)):
            raise too_wide(header.first_row + int(place[1])) from error
        place = re.search(r"at row (\d+)", str(error))
        where = f", line {header.first_row + int(place[1]) + 1}" if place else ""
        raise InputError(f"{name}{where}: a quotation mark is never closed") from error
    lines = _line_numbers(frame, content, start) + header.first_row
    surplus = frame[width].dropna().astype(str).str.strip()
    if len(surplus := surplus[surplus != ""]):
        raise too_wide(lines[surplus.index[0]])
    filled = frame.notna().to_numpy()
    kept = np.asarray(filled[:, :width].any(axis=1))
    if header.separator == SPACES and (short := kept & ~filled[:, width - 1]).any():
        raise misfit(lines[short.argmax()], "fewer", "Spaces cannot show which is missing")
    if not kept.any():
        raise InputError(f"{name} has no rows under its header")
    table = Table(name, header.names, lines, frame, functools.cache(lambda: parse(dtype=str)), notation)
    return table if kept.all() else table.take(kept)


def _cells(content: bytes, start: int, header: Header, notation: Notation, **more: Any) -> pd.DataFrame:
    """One row for each line, and one column more than the header has, which catches a surplus cell."""
    stream = io.BytesIO(content)
    stream.seek(start)
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        frame: pd.DataFrame = pd.read_csv(
            stream,
            sep=r"\s+" if header.separator == SPACES else header.separator,
            decimal=notation.decimal if notation.decimal != header.separator else ".",
            header=None,
            names=range(len(header.names) + 1),
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=[""],
            **more,
        )
    if not frame.index.equals(pd.RangeIndex(len(frame))):
        raise pd.errors.ParserError("pandas took the surplus in line 1 for an index")
    return frame


def _line_numbers(frame: pd.DataFrame, content: bytes, start: int) -> Ints:
    """Each row's line, counted from 1. A quoted cell may span several."""
    lines = np.arange(1, len(frame) + 1)
    if content.find(b'"', start) >= 0 and content.count(b"\n", start, -1) >= len(frame):
        breaks = frame.select_dtypes(exclude="number").map(lambda cell: str(cell).count("\n")).sum(axis=1)
        lines[1:] += breaks.to_numpy(dtype=int).cumsum()[:-1]
    return lines
