"""Finding a table's header, under any title lines, by the column names that a spec or a model expects."""

import csv
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from fnett.names import fold_name
from fnett.writing import unguard

SPACES = " "
"""As a separator: any run of spaces and tabs."""
SEARCHED_LINES = 100
_NUMERAL = re.compile(r"[+-]?[.,]?\d[\d.,]*(?:[eE][+-]?\d+)?")


@dataclass(frozen=True)
class Header:
    names: tuple[str, ...]
    separator: str
    first_row: int
    """The index of the first line of data."""


def split_line(line: str, separator: str) -> list[str]:
    """A line's cells, without the empty ones at its end."""
    if separator == SPACES:
        line = line.replace("\t", " ").strip()
    cells = [
        unguard(cell.strip())
        for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    ]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _separator_of(line: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = ["\t", ";", "|", ","]  # a comma is the likeliest to be part of a name or a number
    try:
        return sniffer.sniff(line[:2000], delimiters="".join(sniffer.preferred)).delimiter
    except csv.Error:
        return SPACES


def find_header(
    lines: Sequence[str], wanted: Collection[str], columns: Sequence[str] | None, separator: str | None
) -> Header | None:
    """The line that has most of the `wanted` names and is as wide as the lines under it.

    Failing one that has them all, `columns` names the cells of a file with no header. None means
    that no line looks like a header, or has as many cells as `columns`.
    """
    sought = {fold_name(name) for name in wanted or columns or ()}
    filled = [
        index for index, line in enumerate(lines) if line.strip(' \t,;|"') and not line.startswith("sep=")
    ]
    ranked: list[tuple[tuple[int, bool, int], Header]] = []
    headless = None
    for place, index in enumerate(filled[:SEARCHED_LINES]):
        line = lines[index].lstrip("#% ") if lines[index].startswith(("# ", "% ")) else lines[index]
        mark = separator or ("\t" if fold_name(line) in sought else _separator_of(line))
        cells = split_line(line, mark)
        numerals = [bool(_NUMERAL.fullmatch(cell)) for cell in cells]
        found = len(sought.intersection(map(fold_name, cells)))
        if found or not all(numerals):
            below = [len(split_line(lines[row], mark)) for row in filled[place + 1 : place + 6]]
            rank = (found, len(cells) in below, len(cells))
            ranked.append((rank, Header(tuple(cells), "\t" if len(cells) == 1 else mark, index + 1)))
            if found == len(sought) > 1 and rank[1]:
                break
        if columns and headless is None and line is lines[index] and any(numerals):
            headless = Header(tuple(columns), "\t" if len(columns) == 1 else mark, index)
    rank, header = max(ranked, key=lambda candidate: candidate[0], default=((0, False, 0), None))
    if columns and rank[0] < len(sought):
        return headless or (header and Header(tuple(columns), header.separator, header.first_row - 1))
    return header
