"""Results go to standard output and notes to standard error. Users' text is never markup."""

import logging
import shutil
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from fnett.report.grid import Grid, number, printable

if TYPE_CHECKING:
    import pandas as pd

    from fnett.report.comparison import Ranking

MOST_LINES = 50


def note(text: str) -> None:
    sys.stderr.write(printable(text) + "\n")


def write(text: str) -> None:
    """Data for other programs, unchanged unless a terminal would act on it."""
    sys.stdout.write(printable(text) if sys.stdout.isatty() else text)
    sys.stdout.flush()


class NoteHandler(logging.Handler):
    """Shows each of the library's notes once."""

    def __init__(self) -> None:
        super().__init__()
        self.seen: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()) not in self.seen:
            self.seen.add(text)
            note(text)


def _fits(grid: Grid) -> bool:
    width = sum(max(map(len, column)) + 2 for column in zip(grid.header, *grid.rows, strict=True))
    return not sys.stdout.isatty() or width <= shutil.get_terminal_size().columns


def print_grid(grid: Grid) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for index, name in enumerate(grid.header):
        words = index < grid.text_columns
        # On a narrow terminal, headings and words fold while numbers stay whole.
        least = None if words else max((len(row[index]) for row in grid.rows), default=1)
        table.add_column(
            Text(printable(name)), justify="left" if words else "right", overflow="fold", min_width=least
        )
    for index, row in enumerate(grid.rows):
        table.add_row(
            *(Text(printable(cell)) for cell in row), style="bold" if index in grid.bold_rows else None
        )
    console = Console(width=None if sys.stdout.isatty() else 10_000, highlight=False)
    with console.capture() as captured:
        if grid.title:
            console.print(Text(printable(grid.title), style="bold"))
        console.print(table)
        for text in grid.notes:
            console.print(Text(printable(text), style="dim"))
    sys.stdout.write("".join(line.rstrip() + "\n" for line in captured.get().splitlines()))
    sys.stdout.flush()


def print_frame(frame: "pd.DataFrame", title: str = "") -> None:
    """A frame as a table, without its index."""
    cells = frame.astype(object).where(frame.notna(), "").to_numpy().tolist()
    rows = [[number(cell) if isinstance(cell, float) else str(cell) for cell in row] for row in cells]
    numeric = [dtype.kind in "iuf" for dtype in frame.dtypes]
    words = max((index + 1 for index, is_number in enumerate(numeric) if not is_number), default=0)
    print_grid(Grid(title, [str(name) for name in frame.columns], rows, words))


def print_comparison(rankings: Sequence["Ranking"]) -> None:
    from fnett.report.tables import comparison_grids

    grids = comparison_grids(rankings, MOST_LINES)
    if not all(map(_fits, grids)):
        grids = comparison_grids(rankings, MOST_LINES, spreads=False)
    for index, grid in enumerate(grids):
        write("\n" if index else "")
        print_grid(grid)
