import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fnett.families.recurrent.lags import Lags
from fnett.families.recurrent.network import NarxModel, Network
from fnett.families.recurrent.trainer import standardise
from fnett.tasks.identify import IdentifyTask
from tests.conftest import ROOT
from tests.recurrent_cases import records, resonate

U = np.random.default_rng(0).normal(size=200)
RECORD = pd.DataFrame({"t": np.arange(200), "u": U, "y": resonate(U)})
TASK = IdentifyTask(inputs=("u",), targets=("y",))


@pytest.fixture
def train(fnett):
    def run(text=None, status=0, trainers=("arx",), split=None, **data):
        Path("plant.csv").write_text(text or RECORD.to_csv(index=False))
        spec = {"task": "identify", "data": {"file": "plant.csv", "inputs": ["u"], "targets": ["y"]} | data}
        Path("plant.yaml").write_text(
            json.dumps(spec | {"trainers": trainers} | ({"split": split} if split else {}))
        )
        result = fnett("train", "plant.yaml", "--out", "out", "--jobs", 1, status=status)
        return result.output if status else pd.read_csv("out/results.csv")

    return run


@pytest.fixture
def predict(fnett):
    def run(frame, *options, status=0):
        frame.to_csv("new.csv", index=False)
        result = fnett("predict", "out", "new.csv", *options, status=status)
        return (
            result.output if status else pd.read_csv(io.StringIO(result.stdout), skip_blank_lines=False)["y"]
        )

    return run


def linear_model(*coefficients):
    scaler, _ = standardise(records(U, RECORD["y"]))
    network = Network.linear(Lags.each([[1], [1]]), np.array(coefficients)[:, None])
    return NarxModel(scaler=scaler, inputs=1, networks=(network,))


def test_scores_keep_free_run_and_one_step_apart():
    y = RECORD["y"].to_numpy()
    scores = TASK.evaluate(linear_model(0.0, 0.0, 1.0), records(U, y), 10).scores
    assert scores["rmse"] == pytest.approx(np.sqrt(np.mean((y[10:] - y[9]) ** 2)))
    assert scores["nrmse"] == pytest.approx(scores["rmse"] / y[10:].std())
    assert scores["one_step_rmse"] == pytest.approx(np.sqrt(np.mean(np.diff(y)[9:] ** 2)))
    assert scores["last_value_rmse"] == pytest.approx(scores["one_step_rmse"])


@pytest.mark.parametrize(("pole", "diverged"), [(0.9, False), (1.1, True), (100.0, True)])
def test_a_free_run_that_blows_up_is_diverged_and_its_scores_are_numbers(pole, diverged):
    evaluation = TASK.evaluate(linear_model(0.0, 0.1, pole), records(U, RECORD["y"]), 10)
    assert evaluation.diverged == diverged
    assert np.isfinite(list(evaluation.scores.values())).all()


def test_residual_correlations_point_to_a_missed_lag():
    table = TASK.evaluate(linear_model(0.0, 0.0, 0.0), records(U, np.roll(U, 7)), 10).tables[
        "residual_correlations"
    ]
    against_input = table[table["against"] == "u0"].set_index("lag")["correlation"]
    assert against_input[7] > 0.95
    assert against_input.drop(7).abs().max() < 0.3


def test_predict_simulates_from_a_few_outputs_and_reads_no_more(train, predict):
    train()
    simulated = predict(RECORD.assign(y=RECORD["y"].where(RECORD["t"] < 2)))
    assert list(simulated.isna()) == [True] * 2 + [False] * 198
    np.testing.assert_allclose(simulated[2:], RECORD["y"][2:], atol=1e-6)
    spoilt = RECORD.assign(y=RECORD["y"].astype(str).where(RECORD["t"] < 5, "junk"))
    pd.testing.assert_series_equal(predict(spoilt, "--warmup", 5), predict(RECORD, "--warmup", 5))
    assert "line 7" in predict(spoilt, "--warmup", 6, status=2)
    np.testing.assert_allclose(predict(RECORD[["u"]])[100:], RECORD["y"][100:], atol=1e-5)
    assert "nothing to predict" in predict(RECORD, "--warmup", 200, status=2)


def test_a_horizon_reads_outputs_only_that_far_back(train, predict):
    train()
    bumped = RECORD.assign(y=(RECORD["y"] + (RECORD["t"] == 100)).where(RECORD["t"] < 196))
    moved = (predict(bumped, "--horizon", 4) - RECORD["y"]).abs() > 1e-5
    assert list(np.flatnonzero(moved)) == [104, 105]


def test_a_series_with_no_input_is_continued(train, predict):
    wave = RECORD.assign(y=np.sin(0.3 * RECORD["t"]))
    train(wave.to_csv(index=False), inputs=[])
    forecast = predict(wave[["t"]].assign(y=wave["y"].where(wave["t"] < 30)), "--warmup", 30)
    np.testing.assert_allclose(forecast[30:], wave["y"][30:], atol=1e-5)


def test_recordings_are_kept_apart_in_training_and_prediction(train, predict):
    both = pd.concat([RECORD.assign(run="a", u=U + 80, y=resonate(U + 80)), RECORD.assign(run="b")])
    trainers = [{"use": "arx", "lags": {"u": [1], "y": [1, 2]}}]
    results = train(both.to_csv(index=False), trainers=trainers, recording="run", split={"folds": 3})
    assert results["test_rmse"].max() < 1e-5
    assert list(np.flatnonzero(predict(both).isna())) == [0, 1, 200, 201]


def test_an_empty_row_is_never_closed_up(train):
    lines = RECORD.to_csv(index=False).splitlines()
    text = "\n".join([*lines[:80], ",,", *lines[90:]])
    assert "line 81: an empty row inside a time series" in train(text, missing="refuse", status=2)
    assert train(text)["train_rmse"][0] < 1e-6


def test_the_report_draws_the_free_run_and_the_correlations(train, fnett):
    train(split={"test_fraction": 0.3})
    fnett("report", "out")
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "Free run on the test rows" in page
    assert "Correlations of the one-step residuals" in page


def test_the_robot_arm_is_read_as_downloaded_and_narx_meets_its_goal(public_data, fnett):
    public_data("robot_arm.dat")
    spec = ROOT / "experiments" / "benchmarks" / "robot-arm.yaml"
    fnett("train", spec, "--out", "out", "--jobs", 1, "--set", "seeds=[0]", "--set", "trainers=[narx]")
    assert pd.read_csv("out/results.csv")["test_rmse"][0] < 0.0065
