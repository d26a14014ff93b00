"""Rows that are copies of each other. A model that is scored on a copy of a training row seems too good."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fnett.arrays import Bools, Ints
from fnett.data.table import Table

_FEW_VALUES = 20
_RUN = 20  # so many rows in the same order are a copy, however few values they have


def row_hashes(table: Table, columns: Sequence[str]) -> NDArray[np.uint64]:
    """Equal for rows that have the same values, however the numbers were written."""
    cells = {
        place: table.parsed(name).to_numpy(dtype=float, na_value=np.nan)
        if table.is_numeric(name)
        else table.texts(name, gaps=True)
        for place, name in enumerate(columns)
    }
    return np.asarray(pd.util.hash_pandas_object(pd.DataFrame(cells, copy=False), index=False), np.uint64)


def is_measured(table: Table, numbers: Sequence[str]) -> bool:
    """Whether these columns have so many values that two rows hardly agree in all of them by chance."""
    counts = [table.parsed(name).nunique() for name in numbers]
    return max(counts, default=0) > _FEW_VALUES or math.prod(counts) > 10 * len(table)


def copy_groups(table: Table, columns: Sequence[str], numbers: Sequence[str]) -> Ints | None:
    """A number for each row that its copies share, or None if there are none or rows repeat by nature."""
    groups, distinct = pd.factorize(row_hashes(table, columns))
    return groups if _FEW_VALUES < len(distinct) < len(table) and is_measured(table, numbers) else None


def repeated(rows: NDArray[np.uint64], earlier: NDArray[np.uint64], alone: bool) -> Bools:
    """Which `rows` are among the `earlier` ones: `alone`, or else with the rows that follow them."""
    length = 1 if alone else min(_RUN, len(rows), len(earlier))
    # Odd weights keep all bits of each hash, and make the order matter.
    weights = np.arange(1, 2 * length, 2, dtype=np.uint64) ** np.uint64(5)
    runs = [np.lib.stride_tricks.sliding_window_view(part, length) @ weights for part in (rows, earlier)]
    return np.convolve(1.0 * np.isin(runs[0], runs[1]), np.ones(length)) > 0
