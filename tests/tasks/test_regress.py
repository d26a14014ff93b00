from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fnett.data.rows import RegressionData
from fnett.data.scaling import Scaler
from fnett.tasks.regress import RegressTask
from tests.conftest import read_output
from tests.sugeno_cases import regressor

X = np.linspace(0, 1, 50)


def test_scores_of_known_errors():
    targets = np.c_[X, 10 * X]
    model = regressor(X[:, None], targets)
    task = RegressTask(inputs=("x",), targets=("a", "b"), target_scaler=Scaler.standard(targets))
    shifted = RegressionData(X[:, None], targets + np.array([3, 4]))
    expected = {"rmse": 12.5**0.5, "nrmse": (3 + 0.4) / 2 / X.std(), "mae": 3.5}
    expected["r2"] = 1 - (9 + 0.16) / 2 / X.var()
    assert task.evaluate(model, shifted, None).scores == pytest.approx(expected, rel=1e-3)
    assert task.evaluate(model, shifted.take(np.array([5])), None).scores == pytest.approx(expected, rel=1e-3)


def test_predict_explains_and_counts_rows_outside_the_training_range(fnett):
    pd.DataFrame({"x": X, "y": np.abs(X - 0.5)}).to_csv("rows.csv", index=False)
    Path("new.csv").write_text("x\n0.1\n0.9\n500\n")
    Path("spec.yaml").write_text("task: regress\ndata: {file: rows.csv, targets: [y]}\n")
    fnett("train", "spec.yaml", "--out", "out", "--jobs", 1)
    result = fnett("predict", "out", "new.csv", "--explain")
    predicted = read_output(result)
    assert "1 of 3 rows" in result.stderr
    assert np.allclose(predicted["y"][:2], 0.4, atol=0.01) and np.isfinite(predicted["y"][2])
    assert predicted["rule_1"][0] != predicted["rule_1"][1]
    assert predicted["because"].str.match(r"IF x is [a-z ]+ THEN y = ").all()


def test_a_target_is_needed(fnett):
    Path("rows.csv").write_text("x,y\n1,2\n3,4\n")
    Path("spec.yaml").write_text("task: regress\ndata: {file: rows.csv}\n")
    assert "data.targets" in fnett("train", "spec.yaml", status=2).stderr
