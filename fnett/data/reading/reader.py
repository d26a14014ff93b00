"""The one reader of users' tables: CSV, TSV, space-separated text and .xlsx."""

import csv
import io
import warnings
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import Field

from fnett.data.reading import arff_file, matlab, packed, parquet
from fnett.data.reading.body import parse_rows
from fnett.data.reading.header import SPACES, find_header, split_line
from fnett.data.reading.numerals import Mark, Notation
from fnett.data.reading.text import read_bytes, to_utf8
from fnett.data.table import Table
from fnett.errors import InputError, suggest
from fnett.options import Options

MOST_WORKBOOK_BYTES = 2**31
_SAMPLED_LINES = 300
_SAMPLED_CELLS = 200


class ReadOptions(Options):
    """What settles a doubt about how a file was saved."""

    columns: tuple[str, ...] | None = Field(None, min_length=1)
    """Names for the columns of a file with no header."""
    encoding: str | None = None
    """The text encoding, such as cp1252 or gbk. Default: detected."""
    separator: Literal[",", ";", "|", "tab", "space"] | None = None
    """What lies between cells. Default: detected on the header line."""
    decimal: Mark | None = None
    """The decimal mark. The other mark then sets off thousands. Default: detected."""
    sheet: str | None = None
    """The sheet of an .xlsx file. Default: the one that has the columns."""
    missing_values: tuple[str, ...] | None = None
    """The cells that mean no value, beside empty ones. Default: ?, NA, NaN, null and their like."""


def read_table(
    path: Path,
    wanted: Collection[str] = (),
    options: ReadOptions | None = None,
    remembered: ReadOptions | None = None,
) -> Table:
    """`remembered` is how a model's training file was read. It settles what this file leaves open."""
    if remembered is not None:
        given = (options or ReadOptions()).model_dump(exclude_none=True)
        options = remembered.model_copy(update=given)
    return parse_table(read_bytes(path), str(path), wanted, options)


def read_for_model(
    rows: pd.DataFrame | str | Path, wanted: Collection[str], options: ReadOptions, reading: Mapping[str, Any]
) -> Table:
    """New rows for a model. `reading` is what it remembers of its training table."""
    remembered = ReadOptions.model_validate(reading)
    if isinstance(rows, pd.DataFrame):
        return Table.from_frame(rows, missing_values=options.missing_values or remembered.missing_values)
    return read_table(Path(rows), wanted, options, remembered)


def parse_table(
    content: bytes, name: str, wanted: Collection[str] = (), options: ReadOptions | None = None
) -> Table:
    """The table in a file's bytes. The `wanted` column names show which line is its header."""
    options = options or ReadOptions()
    if content.startswith((packed.GZIP, packed.ZIP)):
        with _as_format(name, ".gz" if content.startswith(packed.GZIP) else ".xlsx or .zip"):
            if content.startswith(packed.GZIP) or not packed.is_workbook(content, name):
                content = packed.unpack(content, name)
    if content.startswith(packed.ZIP):
        return _parse_workbook(content, name, wanted, options)
    typed = None
    if content.startswith(matlab.START) and content[126:128] in (b"IM", b"MI"):
        with _as_format(name, ".mat"):
            typed = matlab.read_mat(content, name, wanted, options.columns)
    elif content.startswith(parquet.START) and b"\0" in content:
        with _as_format(name, "Parquet"):
            typed = parquet.read_parquet(content, name)
    elif arff_file.START.match(content):
        with _as_format(name, "ARFF"):
            typed = arff_file.read_arff(to_utf8(content, name, options.encoding).decode(), name)
    if typed is not None:
        return replace(typed, missing_values=options.missing_values)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{name} is an old or encrypted Excel file: save it as .xlsx or CSV")
    return _parse_text(to_utf8(content, name, options.encoding), name, wanted, options)


@contextmanager
def _as_format(name: str, form: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # each library raises many kinds
        raise InputError(f"{name} is not a readable {form} file: {error}") from error


def _parse_workbook(content: bytes, name: str, wanted: Collection[str], options: ReadOptions) -> Table:
    """A sheet goes on as CSV text, so that it is read by the same rules."""
    try:
        if (
            sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
            > MOST_WORKBOOK_BYTES
        ):
            raise ValueError(f"it unpacks to more than the limit of {MOST_WORKBOOK_BYTES // 2**30} GB")
        with warnings.catch_warnings(action="ignore"):  # openpyxl remarks on styles that it skips
            sheets = pd.read_excel(
                io.BytesIO(content), None, header=None, dtype=object, na_filter=False, engine="openpyxl"
            )
    except Exception as error:  # openpyxl raises many kinds
        raise InputError(f"{name} is not a readable .xlsx file: {error}") from error
    if options.sheet is not None:
        if options.sheet not in sheets:
            raise InputError(f"{name} has no sheet {options.sheet!r}: {suggest(options.sheet, sheets)}")
        sheets = {options.sheet: sheets[options.sheet]}
    as_csv = options.model_copy(update={"separator": ","})
    tables: dict[str, Table] = {}
    problems = []
    for title, cells in sheets.items():
        text = cells.to_csv(header=False, index=False, lineterminator="\n").encode()
        try:
            tables[title] = _parse_text(text, f"{name} [{title}]", wanted, as_csv)
        except InputError as problem:
            problems.append(problem)
    if not tables:
        raise problems[0]
    fitting = [title for title, table in tables.items() if all(map(table.has, wanted))]
    if len(fitting) > 1:
        raise InputError(
            f"{name} has several tables: set data.sheet (or --sheet) to one of {', '.join(fitting)}"
        )
    return tables[(fitting or list(tables))[0]]


def _parse_text(content: bytes, name: str, wanted: Collection[str], options: ReadOptions) -> Table:
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    stream = io.BytesIO(content)
    head = [stream.readline() for _ in range(_SAMPLED_LINES)]
    lines = [line.decode().rstrip("\n") for line in head]
    separator = {"tab": "\t", "space": SPACES}.get(options.separator or "", options.separator)
    try:
        header = find_header(lines, wanted, options.columns, separator)
        if header is None:
            if not any(map(str.strip, lines)):
                raise InputError(f"{name} is empty")
            raise InputError(f"{name} has no header line: name its columns with data.columns (or --columns)")
        sample = [split_line(line, header.separator) for line in lines[header.first_row :]]
    except csv.Error as error:
        raise InputError(f"{name} is not a table: {error}") from error
    notation = (
        Notation(options.decimal, thousands=True)
        if options.decimal
        else Notation.of(
            (cell for cells in sample for cell in cells[:_SAMPLED_CELLS]),
            commas_are_common=header.separator in ";\t" and len(header.names) > 1,
        )
    )
    start = sum(map(len, head[: header.first_row]))
    table = parse_rows(content.rstrip(b"\x1a"), start, name, header, notation)
    return replace(table, missing_values=options.missing_values, reading={"columns": options.columns})
