import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from fnett.families.recurrent.arx import Arx
from fnett.families.recurrent.lags import Lags
from fnett.families.recurrent.narx_model import NarxModel
from fnett.families.recurrent.narx_network import NarxNetwork
from fnett.families.recurrent.trainer import standardise
from fnett.interfaces.trainer import Fit
from fnett.report.plots.identify import extremes
from fnett.tasks.identify import IdentifyTask
from tests.conftest import ROOT, read_output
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
    network = NarxNetwork.linear(Lags.each([[1], [1]]), np.array(coefficients)[:, None])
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
    for words in ("Correlations of the one-step residuals", "response to a step", "frequency response"):
        assert words in page


def test_a_long_run_is_drawn_whole_with_every_peak():
    values = np.sin(np.arange(100_003) / 900)
    values[[50_001, -1]] = 9, -9
    kept = extremes(values)
    assert len(kept) < 2500
    assert {50_001, 100_002} <= set(kept)


def test_the_robot_arm_is_read_as_downloaded_and_narx_meets_its_goal(public_data, fnett):
    public_data("robot_arm.dat")
    spec = ROOT / "experiments" / "benchmarks" / "robot-arm.yaml"
    fnett("train", spec, "--out", "out", "--jobs", 1, "--set", "seeds=[0]", "--set", "trainers=[narx]")
    assert pd.read_csv("out/results.csv")["test_rmse"][0] < 0.0065


def test_a_forecast_starts_from_all_measured_rows_even_past_a_hole(train, predict):
    train()
    bumped = RECORD["y"] + 5 * (RECORD["t"] >= 148)
    plan = RECORD.assign(y=bumped.where(RECORD["t"] < 150))
    expected = predict(plan, "--warmup", 150)
    assert expected[150] > RECORD["y"][150] + 1
    pd.testing.assert_series_equal(predict(plan), expected)
    pd.testing.assert_series_equal(predict(plan.assign(y=plan["y"].where(plan["t"] != 70))), expected)
    late = predict(plan.assign(y=plan["y"].where(plan["t"] >= 148)))
    pd.testing.assert_series_equal(late, expected)
    exact = RECORD.assign(y=RECORD["y"].where((RECORD["t"] < 150) & (RECORD["t"] != 148)))
    np.testing.assert_allclose(predict(exact)[150:], RECORD["y"][150:], atol=1e-6)


def test_too_short_a_warm_up_is_refused_with_the_rows_that_are_needed(train, predict):
    train()
    plan = RECORD[50:].assign(y=RECORD["y"][50:51])
    assert "needs 2 rows with measured outputs" in predict(plan, status=2)
    assert predict(plan, "--warmup", 1)[1:].notna().all()


def test_a_long_delay_is_scored_on_the_same_rows_as_a_short_model(train):
    delayed = RECORD.assign(y=np.roll(resonate(U), 30))[30:]
    trainers = [{"use": "arx", "label": str(lag), "lags": {"u": [lag], "y": [1, 2]}} for lag in (31, 1)]
    results = train(delayed.to_csv(index=False), trainers=trainers, split={"test_fraction": 0.3})
    results = results.set_index("trainer").loc[[31, 1]]
    assert results["test_rmse"][31] < 1e-6 < results["test_rmse"][1]
    assert results["test_last_value_rmse"].nunique() == 1


def test_predictions_carry_the_time_in_the_files_order_and_a_gap_begins_a_stretch(train, fnett):
    record = RECORD.assign(t=pd.date_range("2026-03-01", periods=200, freq="10min").astype(str))
    train(record[::-1].to_csv(index=False), split={"test_fraction": 0.3})
    stored = pd.read_csv(next(Path("out").glob("runs/*/predictions.csv")))
    assert list(stored["t"]) == list(record["t"][140:])
    assert list(stored["row"]) == list(range(59, -1, -1))
    new = record.assign(u=record["u"].where(record.index != 120)).drop(index=range(60, 70))[::-1]
    new.to_csv("new.csv", index=False)
    found = read_output(fnett("predict", "out", "new.csv")).set_axis(new.index)
    assert list(found["t"]) == list(new["t"])
    assert sorted(found.index[found["y"].isna()]) == [0, 1, 70, 71, 120, 121, 122]
    assert (found["y"] - new["y"]).abs().max() < 1e-6


def lagging(step, seconds=400):
    """y' = (u - y) / 8 under inputs that are held for 20 s."""
    t = np.arange(0, seconds, step)
    u, pole = U[(t // 20).astype(int)], np.exp(-step / 8)
    return pd.DataFrame({"t": t, "u": u, "y": lfilter([0, 1 - pole], [1, -pole], u)})


@pytest.mark.parametrize("step", [0.25, 0.4, 2.0])
def test_another_rate_is_resampled_where_that_is_sound_and_else_refused(train, predict, step):
    train(lagging(1.0).to_csv(index=False), trainers=[{"use": "arx", "lags": [1]}])
    new = lagging(step)[:-5]
    found = predict(new)
    assert found.isna().sum() <= 4
    assert np.sqrt(np.mean((found - new["y"]) ** 2)) < 0.01 * new["y"].std()
    rough = new.assign(u=np.random.default_rng(1).normal(size=len(new)))
    assert "The model needs a row every 1 s" in predict(rough, status=2)


def test_a_test_file_at_another_rate_is_resampled(train):
    lagging(0.5, 200).to_csv("fast.csv", index=False)
    split = {"test": {"file": "fast.csv"}}
    results = train(lagging(1.0).to_csv(index=False), trainers=[{"use": "arx", "lags": [1]}], split=split)
    assert results["test_rmse"][0] < 1e-6


def test_a_file_without_the_recording_column_is_refused_unless_it_is_one_recording(train, predict):
    train(RECORD.assign(run="a").to_csv(index=False), recording="run")
    assert "no column 'run'" in predict(RECORD, status=2)
    np.testing.assert_allclose(predict(RECORD, "--one-recording")[2:], RECORD["y"][2:], atol=1e-6)


def test_a_category_among_the_inputs_acts_by_its_name(train, fnett):
    valve = np.where(U > 0, "open", "shut")
    record = RECORD.assign(u=valve, y=lfilter([0, 2], [1, -0.5], valve == "shut"))
    assert train(record.to_csv(index=False), trainers=[{"use": "arx", "lags": [1]}])["train_rmse"][0] < 1e-6
    assert "+ 2 [u is shut](k-1)" in fnett("show", "out").stdout


def test_an_unstable_plant_is_ranked_by_short_runs(train, fnett):
    y = lfilter([0, 0.5], [1, -0.5], U) + np.random.default_rng(1).normal(0, 0.001, 200)
    trainers = [{"use": "arx", "label": "static", "lags": {"u": [0], "y": []}}, {"use": "arx", "lags": [1]}]
    record = RECORD.assign(u=U - 1.2 * y, y=y).to_csv(index=False)
    results = train(record, trainers=trainers).set_index("trainer")
    assert set(results["status"]) == {"ok"}
    assert results["train_rmse"]["arx"] > results["train_rmse"]["static"]
    assert "arx *" in fnett("compare", "out").stdout


def test_a_model_that_runs_along_its_training_rows_worse_than_their_mean_is_not_ok(train, monkeypatch):
    monkeypatch.setattr(Arx, "fit", lambda *_: Fit(linear_model(1.0, 0.0, 0.0)))
    assert list(train()["status"]) == ["diverged"]
