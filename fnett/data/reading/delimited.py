"""Tables in text: CSV, TSV and columns between spaces."""

import csv
import functools
import io
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from fnett.data.reading.body import SPACES, parse_rows, records
from fnett.data.reading.header import LINES_BELOW, SEARCHED_LINES, Header, Line, find_header, width
from fnett.data.reading.numerals import NUMERAL, Notation
from fnett.data.reading.options import ReadOptions, Remembered
from fnett.data.reading.strays import Found
from fnett.data.reading.text import transcode
from fnett.errors import InputError, log
from fnett.names import fold_name
from fnett.writing import unguard

_SAMPLED_LINES = 300
_SAMPLED_CELLS = 200
_LINES_OF_A_NAME = 30
_COMMENT = re.compile(r"#+(?![,;|#]|N/A)\s*|%+\s*(?![,;|])")


def read_delimited(
    content: bytes, name: str, wanted: Collection[str], options: ReadOptions, remembered: Remembered
) -> Found:
    content, encoding = transcode(content, name, options.encoding, remembered.encoding)
    # DOS ends a file with 1A, and loggers pad a file or a word with zero bytes.
    content = content.rstrip(b"\x1a\0")
    if b"\0" in content and b"\0" in (content := re.sub(rb'(?<=[^\0]{2})\0+(?=[\s,;|"])', b"", content)):
        raise InputError(
            f"{name} is not text: save it as CSV or .xlsx. "
            "If it is UTF-16 with no byte order mark, set data.encoding (or --encoding) to utf-16-le"
        )
    if b"\r" in content:
        content = content.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    head = list(islice(io.BytesIO(content), _SAMPLED_LINES))
    lines = [line.decode().rstrip("\n") for line in head]
    separator = {"tab": "\t", "space": SPACES}.get(options.separator or "", options.separator)
    try:
        candidates = _candidates(lines, wanted, separator)
        header = find_header(candidates, name, wanted, options.columns, remembered)
        if len(header.names) == 1 and not separator:
            header = replace(header, separator="\t")  # a comma in a single column is part of a number
        sample = [_split([line], header.separator)[0] for line in lines[header.first_row :]]
        above = [_split([line], header.separator)[0] for line in lines[: header.first_row]]
    except csv.Error as error:
        raise InputError(f"{name} is not a table: {error}") from error
    if header.is_in_file and _has_row_names(header, lines, sample):
        log.info("The rows of %s begin with a name that its header leaves out, as R writes them.", name)
        header = replace(header, names=("", *header.names))
    notation = _notation(sample, header, options, remembered)
    table = parse_rows(content, sum(map(len, head[: header.first_row])), name, header, notation)
    reading = {"encoding": encoding, "separator": header.separator, "renamed": header.renamed}
    return Found(replace(table, reading=reading), above, header.separator == SPACES)


def _split(lines: Sequence[str], separator: str) -> tuple[list[str], int]:
    """The cells of the record that these lines begin with, and how many lines it takes."""
    cells, count = next(records(lines, separator), ([], 1))
    return [unguard(cell.strip()) for cell in cells], count


def _separator_of(line: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = ["\t", ";", "|", ","]  # a comma is the likeliest to be part of a name or a number
    try:
        return sniffer.sniff(re.sub(r'"[^"]*"', "q", line[:2000]), "".join(sniffer.preferred)).delimiter
    except csv.Error:
        return SPACES


def _candidates(lines: Sequence[str], wanted: Collection[str], separator: str | None) -> Iterator[Line]:
    """Each of the first lines, split by its own separator. One with a comment mark comes with and without."""
    filled = [i for i, line in enumerate(lines) if line.strip(' \t,;|"') and not line.startswith("sep=")]
    sought = set(map(fold_name, wanted))

    @functools.cache
    def cells_of(index: int, mark: str) -> list[str]:
        return _split([lines[index]], mark)[0]

    stop = 0
    for index in filled[:SEARCHED_LINES]:
        if index < stop:
            continue
        comment = _COMMENT.match(lines[index])
        forms = [lines[index][comment.end() :], lines[index]] if comment else [lines[index]]
        # "%fat" is a name unless "fat" is wanted, and "#u" is none unless it is wanted itself.
        for form in forms[:: -1 if re.match(r"%\w", lines[index]) else 1]:
            record = _record([form, *lines[index + 1 : index + _LINES_OF_A_NAME]])
            mark = separator or ("\t" if fold_name(form) in sought else _separator_of(" ".join(record)))
            cells, count = _split(record, mark)
            stop = index + count
            rows = islice((row for row in filled if row >= stop), LINES_BELOW)
            if any(cells):
                yield Line(cells, [cells_of(row, mark) for row in rows], index, stop, mark, bool(comment))


def _record(lines: Sequence[str]) -> Sequence[str]:
    """The first line, and those that it takes to close a quoted name in it."""
    quotes = 0
    for count, line in enumerate(lines, 1):
        if (quotes := quotes + line.count('"')) % 2 == 0:
            return lines[:count]
    return lines[:1]


def _has_row_names(header: Header, lines: Sequence[str], sample: Sequence[Sequence[str]]) -> bool:
    """Whether each row has one cell more than the header, and the first is a name of its own."""
    rows = [row for row in sample if any(row)]
    names = [row[0] for row in rows]
    if {width(row) for row in rows} != {len(header.names) + 1} or len(set(names)) < len(names):
        return False
    if all(line.startswith('"') for line in lines[header.first_row - 1 : header.first_row + 1]):
        return True
    # With commas, the surplus could as well come from a decimal comma.
    counted = names == [str(number + 1) for number in range(len(names))]
    return header.separator != "," and len(rows) > 2 and (counted or not any(map(NUMERAL.fullmatch, names)))


def _notation(
    sample: Sequence[Sequence[str]], header: Header, options: ReadOptions, remembered: Remembered
) -> Notation:
    if options.decimal:
        return Notation(options.decimal, thousands=True)
    proved = Notation.proved_by(cell for cells in sample for cell in cells[:_SAMPLED_CELLS])
    # A file with another separator came from another program, which may write numbers in another way.
    alike = len(header.names) == 1 or header.separator == remembered.separator
    if remembered.decimal and alike and (proved is None or proved.decimal == remembered.decimal):
        return Notation(remembered.decimal, remembered.thousands or bool(proved and proved.thousands))
    commas_are_common = header.separator in ";\t" and len(header.names) > 1
    return proved or Notation(doubtful=commas_are_common or remembered.decimal == ",")
