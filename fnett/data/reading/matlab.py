"""MATLAB's .mat files, whose variables of equal length make a table."""

import io
import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fnett.data.reading.packed import check_size
from fnett.data.table import Table
from fnett.errors import InputError
from fnett.names import fold_name

START = b"MATLAB "
Variable = np.ndarray[Any, Any]


def read_mat(content: bytes, name: str, wanted: Collection[str], columns: Sequence[str] | None) -> Table:
    """A vector is a column, and a matrix X gives X_1, X_2 and so on. `columns` names those of one matrix."""
    from scipy.io import loadmat, whosmat

    if content.startswith(START + b"7.3"):
        raise InputError(f"{name} is in MATLAB's format 7.3: save it with save(..., '-v7')")
    check_size(8 * sum(math.prod(shape) for _, shape, _ in whosmat(io.BytesIO(content))), name)
    found = dict(_variables(loadmat(io.BytesIO(content), simplify_cells=True)))
    # A struct's field goes by its own name, unless another variable has it or it is asked for in full.
    uses, sought = Counter(path[-1] for path in found), set(map(fold_name, wanted))
    variables = {
        ".".join(path) if uses[path[-1]] > 1 or fold_name(".".join(path)) in sought else path[-1]: values
        for path, values in found.items()
    }
    if not variables:
        raise InputError(
            f"{name} has no vectors or matrices. Write a MATLAB table, timeseries or iddata with writetable"
        )
    asked = {key: values for key, values in variables.items() if _is_asked(key, sought)}
    vectors = {key: len(values) for key, values in asked.items() if values.ndim == 1}
    if len(set(vectors.values())) > 1:
        lengths = ", ".join(f"{key} has {length}" for key, length in vectors.items())
        raise InputError(f"{name}: the columns of a table need the same number of values, but {lengths}")
    length = max(vectors.values() or [max(values.shape) for values in (asked or variables).values()])
    cells: dict[str, Variable] = {}
    for key, values in variables.items():
        if values.shape == (length,):
            cells[key] = values
        elif length in values.shape:
            block = values.T if len(values) == length else values
            numbered = [f"{key}_{place + 1}" for place in range(len(block))]
            named = columns and len(columns) == len(block) and columns[0] not in cells
            cells.update(zip(columns if columns and named else numbered, block, strict=True))
    return replace(Table.from_frame(pd.DataFrame(cells), name), lines=np.arange(length) + 1)


def _is_asked(key: str, sought: Collection[str]) -> bool:
    return any(fold_name(key) in (name, name.rstrip("0123456789").removesuffix("_")) for name in sought)


def _variables(
    struct: Mapping[str, Any], above: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], Variable]]:
    """Each vector and matrix of numbers or text, with the names that lead to it. Scalars are left out."""
    for key, value in struct.items():
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            value = {field: np.array(cells) for field, cells in pd.DataFrame(value).items()}  # a struct array
        if isinstance(value, dict):
            yield from _variables(value, (*above, key))
        elif isinstance(value, np.ndarray) and value.ndim in (1, 2) and value.size > 1 and key[0] != "_":
            if value.dtype == object:  # a cell array, in which [] is a gap
                value = np.frompyfunc(lambda cell: cell if np.isscalar(cell) else None, 1, 1)(value)
            if value.dtype.names is None:
                yield (*above, key), value.astype(value.dtype.newbyteorder("="), copy=False)
