from pathlib import Path

import pandas as pd
import pytest

import fnett as api
from fnett.errors import InputError
from tests import samples


@pytest.fixture
def rows():
    return samples.table("classify")


def run(rows, out, **keys):
    results = api.run(samples.spec("classify", **keys), data=rows, out=out, jobs=1)
    predictions = [pd.read_csv(Path(out, "runs", name, "predictions.csv")) for name in results["run"]]
    return results.assign(scored=[tuple(frame["row"]) for frame in predictions])


def test_every_trainer_meets_the_same_folds_and_each_seed_others(rows, tmp_path):
    results = run(rows, tmp_path, split={"folds": 3}, seeds=[0, 1], trainers=["lda", "svc"])
    assert results["fold"].tolist() == [0, 1, 2, "all"] * 4
    assert results["test_accuracy"].isna().tolist() == [False, False, False, True] * 4
    lda, svc = (results[results["trainer"] == name]["scored"].tolist() for name in ("lda", "svc"))
    assert lda == svc
    assert sorted(sum(lda[:3], ())) == list(range(90))
    assert lda[0] != lda[4]


@pytest.mark.parametrize("task", ["fuzzy", "classify", "regress", "cluster", "identify"])
def test_test_rows_change_neither_model_nor_sweep_winner(task, tmp_path):
    table = samples.table(task)
    half = len(table) // 2
    trainer = {"fuzzy": ("fuzzy-linear", "cuts"), "cluster": ("som", "epochs"), "identify": ("arx", "lags")}
    use, option = trainer.get(task, ("sugeno", "rules"))
    spec = samples.spec(task, split={"test": {"rows": [half, len(table)]}})
    spec["data"]["rows"] = [0, half]
    spec["trainers"] = [{"use": use, "sweep": {option: [2, 3]}}]
    other = table.copy()
    other.loc[half:, "y"] = table["y"].to_numpy()[: half - 1 : -1]
    scaled = "x" if task == "identify" else "z"
    other.loc[half:, scaled] = 50 * table[scaled]
    first, second = (api.run(spec, data=data, out=tmp_path / str(n)) for n, data in enumerate((table, other)))
    assert not first.filter(regex="^test_").equals(second.filter(regex="^test_"))
    assert first.filter(regex="^validation_").notna().all(axis=None)
    pd.testing.assert_frame_equal(*(r.filter(regex="^(train|validation)_") for r in (first, second)))
    for runs in zip(first["run"], second["run"], strict=True):
        one, two = (
            (tmp_path / str(n) / "runs" / run / "model.npz").read_bytes() for n, run in enumerate(runs)
        )
        assert one == two


def test_a_test_set_is_matched_by_position(rows, tmp_path):
    rows = rows.assign(x2=rows["x"] + 1e-9, z2=rows["z"], y2=rows["y"])
    data = {"inputs": ["x", "z"], "targets": ["y"]}
    results = run(
        rows, tmp_path, data=data, split={"test": {"inputs": ["x2", "z2"], "targets": ["y2"]}}, trainers="lda"
    )
    assert results["test_accuracy"][0] == results["train_accuracy"][0] > 0.9


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"split": {"test": {"rows": [60, 90]}}}, "30 of its rows are training rows too"),
        ({"split": {"test": {"inputs": ["x"]}}}, "needs 2 inputs"),
        ({"split": {"folds": 91}}, "too few rows"),
        ({"split": {"warmup": 3}}, "only a series"),
        ({"data": {"inputs": ["x", "y"], "targets": ["y"]}}, "'y' is used twice"),
        ({"data": {"inputs": ["xx"], "targets": ["y"]}}, "no column 'xx'"),
        ({"data": {"inputs": [], "targets": ["y"]}}, "no inputs"),
        ({"data": {"targets": ["y"], "rows": [90, 99]}}, "past the end"),
        ({"data": {"targets": ["y"], "recording": "z"}}, "only a series"),
        ({"data": {"targets": ["y"], "variables": {"x": {"spread": "z"}}}}, "only the fuzzy task"),
    ],
)
def test_a_spec_that_does_not_fit_its_data_is_refused_and_nothing_is_written(rows, tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        run(rows, tmp_path / "out", **keys)
    assert not (tmp_path / "out").exists()
