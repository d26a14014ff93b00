"""The checks on a table's rows that every task and command shares, whatever the file's format."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fnett.arrays import Ints
from fnett.data.reading.gaps import ALWAYS_GAP, GAP_WORDS, is_gap
from fnett.data.reading.summaries import summary_rows
from fnett.data.reading.survey import Survey
from fnett.data.table import Table
from fnett.errors import InputError, log
from fnett.names import fold_name

_MOST_UNIT_ROWS = 5
_MOST_FOOTNOTES = 50


class Found(NamedTuple):
    """A table as its format's reader leaves it."""

    table: Table
    above: Sequence[Sequence[str]] | None = None
    """The cells of the header and of the lines over it, or None for a format that has no lines to skip."""
    spaced: bool = False
    """Whether spaces separate the cells, so that an empty one cannot be seen."""


def data_rows(found: Found, numbers: Collection[str] = (), words: Collection[str] = ()) -> Table:
    """The table as its clean form would be read. Columns may be known to hold `numbers` or `words`."""
    table = found.table
    survey = Survey(table, numbers, words)
    empty = np.zeros(len(table), dtype=bool) if found.above is None else survey.empty()
    survey.kept &= ~empty

    def leave_out(rows: Sequence[int], what: str) -> None:
        survey.kept[list(rows)] = False
        if rows:
            lines = [str(line) for line in np.sort(table.lines[list(rows)])]
            listed = "s" * (len(lines) > 1) + " " + ", ".join(lines[:5]) + ", ..." * (len(lines) > 5)
            log.info("Left out line%s of %s: %s.", listed, table.source, what)

    leave_out(comments := _comments(survey), "comments are no data")
    leave_out(_repeated_headers(survey, found.above or ()), "the header repeats there")
    leave_out(_units(survey, 0), "units under the header are no data")
    leave_out(_footnotes(survey), "notes under the table are no data")
    leave_out(summary_rows(survey), "totals and other summaries of rows are no data")
    if not survey.kept.any():
        raise InputError(f"{table.source} has no rows under its header")
    _check_widths(survey, found.spaced)
    # A row of data that was made a comment leaves a gap in a series, and a remark leaves none.
    remarks = [row for row in comments if not re.match(r"\W*\d[^a-df-z]*$", "".join(survey.cells(row)))]
    if len(table) > 4 and (empty[::2].all() or empty[1::2].all()):  # an empty line after each row
        remarks += np.flatnonzero(empty).tolist()
    return _clean(survey, np.union1d(table.remarks, table.lines[remarks]))


def _comments(survey: Survey) -> list[int]:
    if 0 not in survey.textual:
        return []
    firsts = survey.texts(0)
    marked = np.flatnonzero(firsts.str.startswith(("#", "%", "//")).to_numpy(dtype=bool)).tolist()
    if 0 not in survey.numbers and 2 * len(marked) > len(firsts):
        return []  # names such as #1 and #ff0000

    def is_comment(row: int) -> bool:
        cells = survey.cells(row)
        if re.fullmatch(ALWAYS_GAP, cells[0]) or (re.fullmatch("###+", cells[0]) and survey.values(row)):
            return False  # a spreadsheet's error, or its sign of a narrow column
        if 0 in survey.numbers or survey.words(row) or any(cells[survey.width :]):
            return True
        return not survey.values(row) if survey.numbers else survey.width > 1 and not any(cells[1:])

    return list(filter(is_comment, marked))


def _repeated_headers(survey: Survey, above: Sequence[Sequence[str]]) -> list[int]:
    """Where files were joined: the header again, with the titles over it and the units under it."""
    names = [fold_name(name) for name in survey.table.names]
    places = [place for place in survey.numbers or range(1, survey.width) if names[place]]
    if not places or not set(places) <= set(survey.textual):
        return []

    titles, rows = {"", *map(_title, above[:-1])}, []
    named = survey.texts(places[-1]) == survey.table.names[places[-1]]
    for row in np.flatnonzero(named.to_numpy(dtype=bool)).tolist():
        cells = survey.cells(row)
        if all(fold_name(cells[place].lstrip("\ufeff")) == names[place] for place in places):
            first = row
            while first > max(row - len(above), 0) and _title(survey.cells(first - 1)) in titles:
                first -= 1
            rows += [*range(first, row + 1), *_units(survey, row + 1)]
    return [row for row in dict.fromkeys(rows) if survey.kept[row]]


def _title(cells: Sequence[str]) -> str:
    """What two titles such as "Run 1" and "Run 2" share. A row that begins with a number has none."""
    first = next(filter(None, cells), "").lstrip("\ufeff").strip('"')
    return re.sub(r"(?<=\D)\d+", "0", first) if re.match(r"\W*[^\W\d]|$", first) else "\0".join(cells)


def _units(survey: Survey, start: int) -> list[int]:
    """The first rows from `start`, if they have words and no number where numbers belong."""
    rows: list[int] = []
    for row in (start + np.flatnonzero(survey.kept[start : start + 100])[: _MOST_UNIT_ROWS + 1]).tolist():
        if survey.has_numbers(row):
            return rows
        cells, words = survey.cells(row), survey.words(row)
        dated = [
            cell[:1].isdigit() for cell in survey.cells(min(row + _MOST_UNIT_ROWS, len(survey.kept) - 1))
        ]
        others = [
            cells[place]
            for place in range(survey.width)
            if place not in survey.numbers and (cells[place][:1].isdigit() or not dated[place])
        ]
        # One word beside a name or a class is likelier a mistake in a row of data.
        named = words or set(cells[: survey.width]) == {"-"}
        if len(words) < 2 and not (named and survey.width > 1 and all(map(is_gap, others))):
            return rows
        rows.append(row)
    return []


def _footnotes(survey: Survey) -> list[int]:
    rows = np.flatnonzero(survey.kept)[1:][-_MOST_FOOTNOTES:].tolist() if survey.width > 1 else []
    count = next((count for count, row in enumerate(reversed(rows)) if not _is_prose(survey, row)), len(rows))
    last = rows[len(rows) - count :]
    # A row that has only its name is data with gaps, unless something sets it apart.
    for place, row in enumerate(last):
        cells = survey.cells(row)
        if survey.words(row) or survey.follows_a_break(row) or ": " in cells[0] or any(cells[survey.width :]):
            return last[place:]
    return []


def _is_prose(survey: Survey, row: int) -> bool:
    cells = survey.cells(row)
    if survey.has_numbers(row) or is_gap(first := next(filter(None, cells), "")):
        return False
    alone = sum(map(bool, cells)) == 1 and not re.match(r"\W{0,3}\d", first)
    return alone or bool(survey.words(row) and (0 in survey.numbers or any(cells[survey.width :])))


def _check_widths(survey: Survey, spaced: bool) -> None:
    table, width = survey.table, survey.width
    checks = []
    if width in table.frame and table.frame[width].count():
        advice = 'A cell that holds the separator needs quotes, as in "tri(1, 2, 3)"'
        checks.append((survey.texts(width) != "", "more", advice))
    if spaced:
        checks.append((table.frame[width - 1].isna(), "fewer", "Spaces cannot show which is missing"))
    for misfits, count, advice in checks:
        for line in table.lines[survey.kept & misfits.to_numpy(dtype=bool)][:1]:
            columns = ", ".join(table.names[:12]) + ", ..." * (width > 12)
            raise InputError(
                f"{table.source}, line {line}: there are {count} cells than the {width} columns ({columns}). "
                + advice
            )


def _clean(survey: Survey, remarks: Ints) -> Table:
    """The rows that are kept. A column of text that has only numbers and gaps becomes one of numbers."""
    table, kept = survey.table, survey.kept
    gaps = ["", *(GAP_WORDS if table.missing_values is None else ())]
    frame = table.frame.iloc[:, : survey.width].copy(deep=False)
    for place in survey.textual:
        if place in survey.numbers:
            values = survey.numbers[place]
            if survey.texts(place)[np.isnan(values) & kept].str.lower().isin(gaps).all():
                frame[place] = values
    if not kept.all():
        frame = frame.loc[kept].infer_objects()
    as_typed = table.as_typed or (lambda: table.frame)
    return replace(table, frame=frame, lines=table.lines[kept], as_typed=as_typed, remarks=remarks)
