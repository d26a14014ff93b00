"""No public table is refused, loses a row, or has a true value taken for a gap."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat

from fnett.data.reading.reader import ReadOptions, read_table

FOLDER = Path(os.environ.get("FNETT_DATA", "no such folder"))
FILES = sorted(path for kind in ("csv", "dat", "arff", "mat") for path in FOLDER.rglob(f"*.{kind}"))


def plainly_read(path):
    if path.suffix == ".mat":
        variables = loadmat(path, squeeze_me=True)
        return pd.DataFrame({name: values for name, values in variables.items() if np.size(values) > 100})
    if path.suffix == ".dat":
        return pd.DataFrame(np.loadtxt(path)).add_prefix("c")
    if path.suffix == ".arff":
        lines = path.read_text(encoding="utf-8").lower().splitlines()
        start = next(number for number, line in enumerate(lines, 1) if line.startswith("@data"))
        frame = pd.read_csv(path, skiprows=start, header=None, comment="%", na_values="?")
        return frame.set_axis(read_table(path).names, axis=1)
    return pd.read_csv(path).dropna(axis=1, how="all")


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_public_table_is_read_whole(path):
    known = plainly_read(path)
    table = read_table(path, options=ReadOptions(columns=tuple(known) if path.suffix == ".dat" else None))
    assert len(table) == len(known)
    numbers = known.select_dtypes("number")
    np.testing.assert_allclose(table.numbers(list(numbers), gaps=True), numbers, rtol=1e-15)
