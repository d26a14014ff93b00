"""The rows under a header, parsed so that no cell can slip into another column unnoticed."""

import csv
import functools
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from fnett.arrays import Ints
from fnett.data.reading.header import Header
from fnett.data.reading.numerals import NUMERAL, Notation
from fnett.data.table import Table
from fnett.errors import InputError

SPACES = " "
"""As a separator: any run of spaces and tabs."""
_END = "\0"
_NO_MARK = "\x01"


def records(lines: Iterable[str], separator: str) -> Iterator[tuple[list[str], int]]:
    """Each record's cells, and the count of lines up to its end."""
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    for cells in reader:
        yield cells, reader.line_num


def parse_rows(content: bytes, start: int, name: str, header: Header, notation: Notation) -> Table:
    """The table whose first row begins at byte `start`, with a row for each record, empty ones too.

    Its frame has one column more than the header, which holds a row's surplus cells.
    """
    if quoted := content.find(b'"', start) >= 0:
        _check_ditto_marks(content, start, name, header)
    parse = functools.partial(_cells, content, start, header, notation)
    if (frame := parse()) is None:
        content, start = _trimmed(content[start:], name, header), 0
        parse = functools.partial(_cells, content, start, header, notation)
        if (frame := parse()) is None:
            raise InputError(f"{name} is not a table")
    lines, inner = np.arange(1, len(frame) + 1) + header.first_row, np.empty(0, np.int64)
    if quoted and content.count(b"\n", start, -1) >= len(frame):
        lines, inner = _spanning_lines(frame, content[start:], name, header)
    as_typed: Any = functools.cache(lambda: parse(dtype=str))
    return Table(name, header.names, lines, frame, as_typed, notation, remarks=inner)


def _cells(
    content: bytes, start: int, header: Header, notation: Notation, **more: Any
) -> pd.DataFrame | None:
    """None if a row is too wide for the frame, or a quotation mark is left open."""
    stream = io.BytesIO(content)
    stream.seek(start)
    # pandas may read fractions only where their mark is certain. The others stay text for `Notation`.
    certain = not notation.doubtful and notation.decimal != header.separator
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            warnings.simplefilter("error", pd.errors.ParserWarning)  # which it gives for the first row
            frame: pd.DataFrame = pd.read_csv(
                stream,
                sep=r"\s+" if header.separator == SPACES else header.separator,
                decimal=notation.decimal if certain else _NO_MARK,
                header=None,
                index_col=False,
                names=range(len(header.names) + 1),
                skip_blank_lines=False,
                skipinitialspace=content.find(b" ", start) >= 0,  # it slows pandas by a fifth
                keep_default_na=False,
                na_values=[""],
                **more,
            )
    except (pd.errors.ParserError, pd.errors.ParserWarning):
        return None
    return frame


def _trimmed(content: bytes, name: str, header: Header) -> bytes:
    """The same records, each with its surplus cells joined into one."""
    text, width = io.StringIO(), len(header.names)
    writer = csv.writer(text, delimiter=header.separator, lineterminator="\n", quoting=csv.QUOTE_ALL)
    done = 0
    try:
        for cells, count in records([*content.decode().split("\n"), _END], header.separator):
            if cells == [_END]:
                return text.getvalue().encode()
            if cells and _END in cells[-1]:
                break
            writer.writerow([*cells[:width], " ".join(filter(None, cells[width:]))] if cells else [])
            done = count
    except csv.Error:  # the cell grew past the module's limit
        pass
    raise InputError(f"{name}, line {header.first_row + done + 1}: a quotation mark is never closed")


def _spanning_lines(frame: pd.DataFrame, content: bytes, name: str, header: Header) -> tuple[Ints, Ints]:
    """Each row's line where quoted cells span several, and the lines that only continue a cell."""
    breaks = np.zeros(len(frame), dtype=np.int64)
    for _, cells in frame.select_dtypes(exclude=["number", "bool"]).items():
        breaks += cells.astype("string").str.count("\n").fillna(0).to_numpy(dtype=np.int64)
    firsts = np.arange(len(frame)) + breaks.cumsum() - breaks
    texts = content.decode().split("\n")
    for first in firsts[breaks > 0]:
        if _are_two_rows(texts[first], texts[first + 1], header):
            raise _stray_quote(name, header.first_row + first + 1, "row")
    inner = np.setdiff1d(np.arange(len(frame) + breaks.sum()), firsts)
    return firsts + header.first_row + 1, inner + header.first_row + 1


def _check_ditto_marks(content: bytes, start: int, name: str, header: Header) -> None:
    """Two of them side by side quote the separator between them, which would shift the rest of the row."""
    mark = header.separator.encode()
    for pair in re.compile(re.escape(b'"%b"%b' % (mark, mark))).finditer(content, start):
        begin = content.rfind(b"\n", 0, pair.start()) + 1
        line = content[begin : content.find(b"\n", begin) % (len(content) + 1)].decode()
        if (
            len(next(records([line], header.separator))[0])
            < len(header.names)
            <= line.count(header.separator) + 1
        ):
            raise _stray_quote(name, header.first_row + content.count(b"\n", start, begin) + 1, "cell")


def _stray_quote(name: str, line: int, following: str) -> InputError:
    return InputError(
        f"{name}, line {line}: a quotation mark begins a cell that takes in the next {following}. "
        "Remove it, or if it is a ditto mark, write what it stands for"
    )


def _are_two_rows(line: str, following: str, header: Header) -> bool:
    """Whether two lines would each be a whole row if quotation marks were plain characters."""
    mark = None if header.separator == SPACES else header.separator
    first, second = ([cell.strip() for cell in text.split(mark)] for text in (line, following))
    if min(len(first), len(second)) < len(header.names):
        return False
    pairs = zip(first, second, strict=False)
    return '"' in first or any(NUMERAL.fullmatch(a) and NUMERAL.fullmatch(b) for a, b in pairs)
