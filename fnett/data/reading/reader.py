"""The one reader of users' tables. A file's first bytes tell its format, whatever its name."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from fnett.data.reading import arff_file, matlab, packed, parquet, workbook
from fnett.data.reading.delimited import read_delimited
from fnett.data.reading.options import ReadOptions as ReadOptions
from fnett.data.reading.options import Remembered
from fnett.data.reading.strays import Found, data_rows
from fnett.data.reading.text import read_bytes, to_utf8
from fnett.data.table import Table
from fnett.errors import InputError

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read_table(path: Path, wanted: Collection[str] = (), options: ReadOptions | None = None) -> Table:
    return parse_table(read_bytes(path), str(path), wanted, options)


def read_for_model(
    rows: pd.DataFrame | str | Path, wanted: Collection[str], options: ReadOptions, reading: Mapping[str, Any]
) -> Table:
    """New rows for a model. `reading` is what it remembers. Every row of a DataFrame gets an answer."""
    remembered = Remembered.model_validate(reading)
    if isinstance(rows, pd.DataFrame):
        return _with_gaps(Table.from_frame(rows), options, remembered)
    words = [name for name in wanted if name not in remembered.numbers]
    return parse_table(read_bytes(Path(rows)), str(rows), wanted, options, words, remembered)


def frame_table(frame: pd.DataFrame, options: ReadOptions, words: Collection[str] = ()) -> Table:
    """A DataFrame to train on, checked as a file is."""
    table = Table.from_frame(frame, missing_values=options.missing_values)
    return data_rows(Found(table), words=words) if frame.size else table


def parse_table(
    content: bytes,
    name: str,
    wanted: Collection[str] = (),
    options: ReadOptions | None = None,
    words: Collection[str] = (),
    remembered: Remembered | None = None,
) -> Table:
    """The table in a file's bytes, without the rows that are no data.

    The `wanted` column names show which line is its header. The columns in `words` may hold words
    even where most of their cells are numbers.
    """
    options, remembered = options or ReadOptions(), remembered or Remembered()
    found = _read_format(content, name, wanted, options, remembered)
    found = found._replace(table=_with_gaps(found.table, options, remembered))
    return data_rows(found, remembered.numbers, words)


def _with_gaps(table: Table, options: ReadOptions, remembered: Remembered) -> Table:
    named = remembered.missing_values if options.missing_values is None else options.missing_values
    return replace(table, missing_values=named, trained=remembered)


def _read_format(
    content: bytes, name: str, wanted: Collection[str], options: ReadOptions, remembered: Remembered
) -> Found:
    if content.startswith((packed.GZIP, packed.ZIP)):
        with _as_format(name, ".gz" if content.startswith(packed.GZIP) else ".xlsx or .zip"):
            if content.startswith(packed.GZIP) or not packed.is_workbook(content, name):
                content = packed.unpack(content, name)
    if content.startswith(packed.ZIP):
        with _as_format(name, ".xlsx"):
            if not packed.is_workbook(content, name):
                raise InputError(f"{name} holds another archive: unpack the table")
            sheets = workbook.read_sheets(content)
        return workbook.choose_table(sheets, name, wanted, options, remembered)
    if content.startswith(matlab.START) and content[126:128] in (b"IM", b"MI"):
        with _as_format(name, ".mat"):
            return Found(matlab.read_mat(content, name, wanted, options.columns or remembered.columns))
    if content.startswith(parquet.START) and b"\0" in content:
        with _as_format(name, "Parquet"):
            return Found(parquet.read_parquet(content, name))
    if arff_file.START.match(content):
        with _as_format(name, "ARFF"):
            return Found(arff_file.read_arff(to_utf8(content, name, options.encoding).decode(), name))
    if content.startswith(_OLD_EXCEL):
        raise InputError(f"{name} is an old or encrypted Excel file: save it as .xlsx or CSV")
    return read_delimited(content, name, wanted, options, remembered)


@contextmanager
def _as_format(name: str, form: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # each library raises many kinds
        raise InputError(f"{name} is not a readable {form} file: {error}") from error
