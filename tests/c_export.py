"""Compile a model's C export, with warnings as errors, and compare it with `predict`."""

import ctypes
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fnett.data.fuzzy_rows import end_names, side_by_side
from fnett.experiment.model_file import SavedModel
from fnett.trained import TrainedModel

FLAGS = ("-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-Wvla", "-O1")


def compiled(source):
    """The source as a loaded library. The test is skipped where there is no compiler."""
    if not (compiler := shutil.which("cc")):
        pytest.skip("there is no C compiler")
    assert re.findall(r"^\s*#\s*include\s*(\S+)", source, re.MULTILINE) == ["<math.h>"]
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "model.c").write_text(source, encoding="utf-8")
        command = [compiler, *FLAGS, "-shared", "-fPIC", "model.c", "-o", "model.so", "-lm"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr[:4000]
        return ctypes.CDLL(str(Path(folder) / "model.so"))


def assert_c_matches(task, model, rows):
    """For a fitted task, its model and a DataFrame. A `TrainedModel` has `.saved.task` and `.saved.model`."""
    trained = TrainedModel(SavedModel(task, "", model))
    compare = {"fuzzy": _fuzzy, "identify": _dynamic}.get(task.name, _tabular)
    compare(compiled(trained.export("c")), trained, rows)


def _close(found, expected):
    np.testing.assert_allclose(found, np.asarray(expected, dtype=float), rtol=1e-9, atol=1e-9)


def _each_row(function, rows, width, *state):
    """What the function returns and what it fills, for each row."""
    rows, filled = np.ascontiguousarray(rows, dtype=float), np.full((len(rows), width), -7.0)
    return [function(*state, row.ctypes, out.ctypes) for row, out in zip(rows, filled, strict=True)], filled


def _coded(library, trained, rows):
    """The inputs as C takes them."""
    cells = trained.saved.task.encoder.read(trained.table(rows))
    for place, levels in enumerate(cells.levels):
        if levels is not None:
            codes = [library.fnett_category(place, level.encode()) for level in levels]
            cells.values[:, place] = pd.Series(cells.values[:, place]).map(dict(enumerate(codes)))
    return cells


def _tabular(library, trained, rows):
    task, model, expected = trained.saved.task, trained.saved.model, trained.predict(rows)
    cells = _coded(library, trained, rows)
    if task.name == "regress":
        _close(_each_row(library.fnett_predict, cells.values, len(task.targets))[1], expected)
    elif task.name == "classify":
        labels, probabilities = _each_row(library.fnett_predict, cells.values, len(model.classes))
        names = (ctypes.c_char_p * len(model.classes)).in_dll(library, "fnett_classes")
        assert [names[label].decode() for label in labels] == expected.iloc[:, 0].tolist()
        if expected.shape[1] > 1:
            _close(probabilities, expected.iloc[:, 1:])
    else:
        clusters = [library.fnett_predict(row.ctypes) for row in np.ascontiguousarray(cells.values)]
        assert clusters == expected["cluster"].tolist()


def _fuzzy(library, trained, rows):
    task, cuts, expected = trained.saved.task, trained.saved.model.cuts, trained.predict(rows, cuts=True)
    given = side_by_side(task.features_of(trained.table(rows)), cuts)
    names = end_names(task.targets, cuts)
    ends = _each_row(library.fnett_predict_cuts, given.outline.reshape(len(rows), -1), len(names))[1]
    _close(ends, expected[names])
    corners = given.resample(2)
    straight = np.isclose(corners.resample(cuts).outline, given.outline, 1e-13, 1e-13).all(axis=(1, 2))
    names = [name for target in task.targets for name in (*end_names([target], 2), f"{target}_value")]
    found = _each_row(library.fnett_predict, corners.outline.reshape(len(rows), -1), len(names))[1]
    _close(found[straight], expected[names][straight])


def _dynamic(library, trained, rows):
    task, model = trained.saved.task, trained.saved.model
    values = np.ascontiguousarray(
        np.c_[_coded(library, trained, rows).values, rows[list(task.targets)]], dtype=float
    )
    state, warmup = np.full(model.c_state + 1, np.nan), model.memory
    library.fnett_start(state.ctypes, values.ctypes, warmup)
    found = _each_row(library.fnett_step, values[warmup:], len(task.targets), state.ctypes)[1]
    _close(found, trained.predict(rows, warmup=warmup)[list(task.targets)][warmup:])
