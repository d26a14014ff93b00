"""Files as users save them, made in memory."""

import io

import numpy as np
import openpyxl

from fnett.data.reading.reader import ReadOptions, parse_table


def read(text, wanted=("x", "y"), words=(), **options):
    content = text if isinstance(text, bytes) else text.encode()
    return parse_table(content, "t.csv", wanted, ReadOptions(**options), words)


def csv_text(rows, separator=","):
    return "".join(separator.join("" if cell is None else str(cell) for cell in row) + "\n" for row in rows)


def workbook(**sheets):
    """Each sheet is a list of rows. Text that begins with = is a formula with no saved value."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(list(row))
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def measured(count=20, seed=0):
    """(count, 2) of numbers with two decimals."""
    return np.random.default_rng(seed).uniform(2, 9, (count, 2)).round(2)
