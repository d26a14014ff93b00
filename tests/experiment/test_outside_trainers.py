"""scikit-learn's estimators and users' own trainers."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests import samples
from tests.conftest import COMMAND, ROOT, same_numbers

MANUAL = (ROOT / "docs" / "own-trainers.md").read_text(encoding="utf-8")
NEAREST = re.search(r'```python title="nearest.py"\n(.*?)```', MANUAL, re.DOTALL)[1]


def test_an_estimator_scores_as_it_does_by_itself_and_is_not_saved(fnett):
    from sklearn.ensemble import GradientBoostingRegressor

    trainer = {"use": "sklearn.ensemble.GradientBoostingRegressor", "n_estimators": 7, "learning_rate": 0.5}
    fnett(
        "train",
        samples.write(Path(), "regress", trainers=[trainer | {"max_depth": 1, "standardise": False}]),
        "--out",
        "out",
    )
    rows, scored = samples.table("regress"), pd.read_csv(next(Path("out").glob("runs/*/predictions.csv")))
    train = rows.drop(scored.row)
    own = GradientBoostingRegressor(n_estimators=7, learning_rate=0.5, max_depth=1).fit(
        train[["x", "z"]], train.y
    )
    np.testing.assert_allclose(scored.y, own.predict(rows.loc[scored.row, ["x", "z"]]))
    assert "only scored" in fnett("predict", "out", "t.csv", status=2).stderr


@pytest.mark.parametrize(
    "trainer",
    [
        "os.system",
        "sklearn.datasets.fetch_openml",
        "sklearn.utils.Bunch",
        "sklearn.base.warnings.warn",
        "sklearn.svm.SVC",
        {"use": "sklearn.svm.SVR", "see": 1},
    ],
    ids=str,
)
def test_a_spec_names_nothing_but_an_estimator_of_its_task(fnett, trainer):
    assert (
        "s.yaml, line"
        in fnett("train", samples.write(Path(), "regress", trainers=[trainer]), status=2).stderr
    )
    assert not Path("results").exists()


def test_a_plugin_runs_in_workers_and_its_code_counts_in_a_run(fnett):
    plugin = Path("nearest.py")
    plugin.write_text(NEAREST)
    train = (
        "train",
        samples.write(Path(), "regress", trainers=["nearest"], seeds=[0, 1]),
        "--plugin",
        plugin,
    )
    fnett(*train, "--out", "one", "--jobs", 1)
    fnett(*train, "--out", "two", "--jobs", 2)
    same_numbers(Path("one"), Path("two"))
    assert "--plugin" in fnett("predict", "one", "t.csv", status=2).stderr

    plugin.write_bytes(NEAREST.replace("\n", "\r\n").encode())
    assert "2 already done" in fnett(*train, "--out", "one", "--dry-run").stdout
    plugin.write_text(NEAREST.replace("** 2", "** 4"))
    assert "0 already done" in fnett(*train, "--out", "one", "--dry-run").stdout
    plugin.write_text(NEAREST + "1 / 0\n")
    assert (
        f"nearest.py, line {NEAREST.count(chr(10)) + 1}: ZeroDivisionError" in fnett(*train, status=2).stderr
    )


def test_an_installed_package_offers_its_trainer(fnett, monkeypatch):
    info = Path("site/nearest-1.dist-info")
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: nearest\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[fnett.trainers]\nnearest = my_nearest\n")
    Path("site/my_nearest.py").write_text(NEAREST)
    monkeypatch.setenv("PYTHONPATH", "site", prepend=":")
    spec = samples.write(Path(), "regress", trainers=["nearest"])
    subprocess.run([*COMMAND, "train", spec, "--out", "out"], check=True)
    found = subprocess.run([*COMMAND, "predict", "out", "t.csv"], check=True, capture_output=True)
    assert len(found.stdout.splitlines()) == 101
