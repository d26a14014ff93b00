"""Results go to standard output and notes to standard error. Users' text is never markup."""

import errno
import logging
import os
import shutil
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, TextIO

from fnett.report.grid import Grid, column_format, printable, without_repeated_notes

if TYPE_CHECKING:
    import pandas as pd

    from fnett.report.comparison import Ranking

MOST_LINES = 50


def _send(stream: TextIO, text: str) -> None:
    """A reader that has seen enough, such as head, changes neither the work nor the exit status."""
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows' word for it
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def note(text: str) -> None:
    _send(sys.stderr, printable(text) + "\n")


def write(text: str) -> None:
    """Data for other programs, unchanged unless a terminal would act on it."""
    _send(sys.stdout, printable(text) if sys.stdout.isatty() else text)


class NoteHandler(logging.Handler):
    """Shows each of the library's notes once."""

    def __init__(self) -> None:
        super().__init__()
        self.seen: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()) not in self.seen:
            self.seen.add(text)
            note(text)


def _terminal_width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else 10_000


def _column_blocks(grid: Grid) -> list[list[int]]:
    """The columns of each table that a grid becomes. Numbers that do not fit go on under the same words."""
    widths = [max(map(len, column)) + 2 for column in zip(grid.header, *grid.rows, strict=True)]
    words, width = list(range(grid.text_columns)), _terminal_width() + 2
    room = width - min(sum(widths[: len(words)]), width * 3 // 5)
    blocks: list[list[int]] = [[]]
    for column in range(len(words), len(widths)):
        if blocks[-1] and sum(widths[other] for other in (*blocks[-1], column)) > room:
            blocks.append([])
        blocks[-1].append(column)
    return [words + block for block in blocks]


def print_grid(grid: Grid) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(width=_terminal_width(), highlight=False)
    with console.capture() as captured:
        if grid.title:
            console.print(Text(printable(grid.title), style="bold"))
        for place, columns in enumerate(_column_blocks(grid)):
            table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
            for column in columns:
                words = column < grid.text_columns
                heading = Text(printable(grid.header[column]))
                table.add_column(
                    heading, justify="left" if words else "right", overflow="fold", no_wrap=not words
                )
            for index, row in enumerate(grid.rows):
                cells = (Text(printable(row[column])) for column in columns)
                table.add_row(*cells, style="bold" if index in grid.bold_rows else None)
            console.print(*([""] if place else []), table)
        for text in grid.notes:
            console.print(Text(printable(text), style="dim"))
    _send(sys.stdout, "".join(line.rstrip() + "\n" for line in captured.get().splitlines()))


def print_frame(frame: "pd.DataFrame", title: str = "", notes: Sequence[str] = ()) -> None:
    """A frame as a table, without its index."""
    columns = []
    for _, column in frame.items():
        cells = column.astype(object).where(column.notna(), "").tolist()
        written = column_format(cell for cell in cells if isinstance(cell, float))
        columns.append([written(cell) if isinstance(cell, float) else str(cell) for cell in cells])
    rows = list(zip(*columns, strict=True))
    numeric = [dtype.kind in "iuf" for dtype in frame.dtypes]
    words = max((index + 1 for index, is_number in enumerate(numeric) if not is_number), default=0)
    print_grid(Grid(title, [str(name) for name in frame.columns], rows, words, notes=notes))


def print_comparison(rankings: Sequence["Ranking"]) -> None:
    from fnett.report.tables import comparison_grids

    grids = comparison_grids(rankings, MOST_LINES)
    if any(len(_column_blocks(grid)) > 1 for grid in grids):
        grids = comparison_grids(rankings, MOST_LINES, spreads=False)
    for index, grid in enumerate(without_repeated_notes(grids)):
        write("\n" if index else "")
        print_grid(grid)
