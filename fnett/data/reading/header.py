"""Finding a table's header, under any title lines, by the column names that a spec or a model expects."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import mode

from fnett.data.reading.gaps import is_gap
from fnett.data.reading.numerals import NUMERAL
from fnett.data.reading.options import Remembered
from fnett.errors import InputError, log
from fnett.names import fold_name

SEARCHED_LINES = 100
LINES_BELOW = 12
_DATA_RUN = 8  # under so many rows of data, only a line with a wanted name can still be the header
_RISING = 6  # so many numbers rise from left to right by chance in one row of 720


@dataclass(frozen=True)
class Line:
    """A line of text or a row of a sheet, as it would be if it were the header."""

    cells: Sequence[str]
    below: Sequence[Sequence[str]]
    """The cells of the next lines that are not empty."""
    start: int
    stop: int
    """The index of the line after it. A quoted name may span several."""
    separator: str = ""
    is_comment: bool = False

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(
            " ".join(cell.split()) if "\n" in cell else cell for cell in self.cells[: width(self.cells)]
        )

    @cached_property
    def fit(self) -> int:
        """2 if it is as wide as a line below, 1 if it is one cell off, and else 0."""
        return max([0, *(2 - abs(len(self.names) - width(row)) for row in self.below[:5])])

    @cached_property
    def over_numbers(self) -> list[str]:
        """Its cells that have mostly numbers below them."""
        return [
            cell
            for place, cell in enumerate(self.cells[:200])
            if 2 * len(self._numerals_below(place)) > sum(any(row[place : place + 1]) for row in self.below)
        ]

    @cached_property
    def is_data(self) -> bool:
        cells = self.over_numbers if self.below and self.over_numbers else self.names
        values = all(NUMERAL.fullmatch(cell) or is_gap(cell) for cell in cells)
        return values and not self.is_comment and not self._numbers_its_columns

    @property
    def _numbers_its_columns(self) -> bool:
        """Whether its numbers are names, as pandas' 0, 1, 2, years and wavelengths are."""
        own = {place: _value(cell) for place, cell in enumerate(self.cells) if NUMERAL.fullmatch(cell)}
        if len(own) < 2 or not self.below or not _rises(list(own.values())):
            return False
        count, first = len(own), next(iter(own.values()))
        steps = {after - before for before, after in pairwise(own.values())}
        own = {place: value for place, value in own.items() if self._numerals_below(place)}
        columns = [self._numerals_below(place) for place in own]
        rows = list(zip(*([_value(cell) for cell in column] for column in columns), strict=False))
        if count >= _RISING and not any(map(_rises, rows)):
            return True
        even = len(steps) == 1 and (count > 2 or (steps == {1} and (first == 0 or len(self.names) > 2)))
        if not even or len(rows) < 2 or not all(self.cells[place].isdigit() for place in own):
            return False
        # A row of data would begin its first column's rise, or be like its columns.
        return not _rises([first, *(row[0] for row in rows)]) and all(
            2 * sum(map(str.isdigit, column)) < len(column)
            or not min(map(_value, column)) - 1 <= value <= max(map(_value, column)) + 1
            for value, column in zip(own.values(), columns, strict=True)
        )

    def _numerals_below(self, place: int) -> list[str]:
        return [row[place] for row in self.below if place < len(row) and NUMERAL.fullmatch(row[place])]


@dataclass(frozen=True)
class Header:
    names: tuple[str, ...]
    separator: str
    first_row: int
    """The index of the first line of data."""
    is_in_file: bool = True
    renamed: tuple[str, ...] = ()
    """The file's own names, where `columns` take their place."""


def width(cells: Sequence[str]) -> int:
    """How many cells there are without the empty ones at the end."""
    return next((count for count in range(len(cells), 0, -1) if cells[count - 1]), 0)


def find_header(
    lines: Iterable[Line],
    source: str,
    wanted: Collection[str],
    columns: Sequence[str] | None,
    remembered: Remembered,
) -> Header:
    """The line that has most of the `wanted` names and is as wide as the lines under it.

    Failing one that has them all, `columns`, or those that are `remembered`, name the cells by position.
    """
    names = columns or remembered.columns
    sought = {fold_name(name) for name in wanted or names or ()}
    seen, best, found = _search(lines, sought)
    if not seen:
        raise InputError(f"{source} is empty")
    if names and found < len(sought):
        own = best.names if best and _stands_over_data(best, names) else ()
        if not own or own == remembered.renamed or (columns and not _contradicts(own, columns)):
            return _by_position(best if own else None, seen, source, names, () if columns else wanted)
    if best is None or (not found and not best.fit and any(line.is_data for line in seen)):
        raise InputError(f"{source} has no header line: name its columns with data.columns (or --columns)")
    if not found and all(NUMERAL.fullmatch(name) for name in best.names if name):
        log.info("Line %d of %s numbers the columns, so it is taken as the header.", best.stop, source)
    return Header(best.names, best.separator, best.stop)


def _search(lines: Iterable[Line], sought: set[str]) -> tuple[list[Line], Line | None, int]:
    """The lines that were looked at, the likeliest header among them, and how many names it has."""
    seen: list[Line] = []
    data: list[Line] = []
    candidates: list[tuple[int, Line]] = []
    run = 0
    for line in lines:
        found = len(sought.intersection(map(fold_name, line.names)))
        # A line of words among rows of data is a bad row, unless it has a name that is wanted.
        among_data = run > (0 if any(map(NUMERAL.fullmatch, line.names)) else 1)
        is_data = line.is_data or (among_data and len(line.names) == len(seen[-1].names))
        seen.append(line)
        if found or not (is_data or run >= _DATA_RUN):
            candidates.append((found, line))
            if found == len(sought) > 1 and line.fit == 2:
                return seen, line, found
        elif is_data:
            data.append(line)
        if run < _DATA_RUN:
            run = run + 1 if is_data else 0
        elif any(count == len(sought) for count, _ in candidates):
            break
    usual = mode((len(line.names), len(line.cells)) for line in (data or seen)[-_DATA_RUN:]) if seen else ()

    def rank(candidate: tuple[int, Line]) -> tuple[int, int, int, bool, int]:
        found, line = candidate
        off = min(2, *(abs(len(line.names) - count) for count in usual))
        return found, -off, line.fit, not line.is_comment, len(line.names)

    found, best = max(candidates, key=rank) if candidates else (0, None)
    return seen, best, found


def _stands_over_data(line: Line, columns: Sequence[str]) -> bool:
    """Whether a line is a header, and no title or first row of words, though it lacks a wanted name."""
    known = set(map(fold_name, columns)) & set(map(fold_name, line.names))
    if line.fit < 2 or line.is_comment or line.is_data:
        return False
    recurs = any(fold_name(cell) in known for row in line.below for cell in row)
    numerals = [bool(NUMERAL.fullmatch(cell)) for cell in line.over_numbers if cell]
    return len(set(numerals)) == 1 or bool(known and not recurs)


def _contradicts(own: Sequence[str], columns: Sequence[str]) -> bool:
    places = {fold_name(name): place for place, name in enumerate(columns)}
    return any(places.get(fold_name(name), place) != place for place, name in enumerate(own))


def _by_position(
    replaced: Line | None, seen: Sequence[Line], source: str, columns: Sequence[str], wanted: Collection[str]
) -> Header:
    """The header that `columns` give. A file for a model may have only the `wanted` ones among them."""
    separator = mode(line.separator for line in reversed(seen))
    lines = [
        line for line in seen if not line.is_comment and (line.separator == separator or line.is_data)
    ] or seen
    rows = (line for line in lines if line.is_data or len(line.names) == len(columns))
    first = replaced or next((line for line in rows if line.fit or not line.below), lines[0])
    cells = max(map(len, [first.cells, *first.below]))
    names = [name for name in columns if name in wanted] if cells < len(columns) and wanted else columns
    if cells < len(columns) and cells != len(names):
        raise InputError(
            f"{source}, line {first.start + 1}: there are fewer cells than the {len(columns)} columns "
            f"({', '.join(columns)}). Name those that it has with data.columns (or --columns)"
        )
    if replaced is None:
        return Header(tuple(names), first.separator, first.start, is_in_file=False)
    log.info("Line %d of %s is taken as a header, and its columns are renamed.", first.stop, source)
    return Header(tuple(names), first.separator, first.stop, renamed=first.names)


def _value(numeral: str) -> float:
    try:
        return float(numeral.replace(",", "."))
    except ValueError:
        return float("nan")


def _rises(values: Sequence[float]) -> bool:
    return all(before < after for before, after in pairwise(values))
