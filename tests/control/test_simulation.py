import numpy as np
import pandas as pd
import pytest

from fnett.errors import InputError
from fnett.interfaces.dynamic import Dynamic
from tests import samples

RECORD = samples.table("identify")
SMALL = {
    "state-space": {"states": 2, "units": 2, "networks": 2},
    "narx": {"lags": 2, "units": 2, "ridge": 1, "networks": 3},
    "narx-classic": {"lags": 2, "units": 2, "epochs": 5},
    "narx-fixed-feedback": {"lags": 2, "units": 2, "epochs": 5},
    "esn": {"units": 20, "leak": 0.5, "input_scaling": 0.3, "feedback": True, "washout": 10},
}


@pytest.fixture(scope="module", params=[name for task, name in samples.TRAINERS if task == "identify"])
def model(request, trained):
    return trained(RECORD, {"use": request.param} | SMALL.get(request.param, {}))


@pytest.mark.parametrize("warmup", [0, 1, 30])
def test_steps_equal_the_free_run(model, warmup):
    running = model.start(RECORD[:warmup])
    stepped = [running.step({"x": x}) for x in RECORD["x"][warmup:60]]
    np.testing.assert_allclose(stepped, model.predict(RECORD[:60], warmup=warmup)[warmup:], atol=1e-9)


def test_steps_that_take_in_measurements_equal_prediction_one_step_ahead(model):
    at_once, afterwards, stepped = model.start(RECORD[:30]), model.start(RECORD[:30].to_numpy()), []
    for x, y in RECORD[30:60].to_numpy():
        stepped.append(at_once.step([x], measured=[y]))
        np.testing.assert_array_equal(afterwards.step(x), stepped[-1])
        afterwards.observe({"y": y})
    np.testing.assert_allclose(stepped, model.predict(RECORD[:60], warmup=30, horizon=1)[30:], atol=1e-9)


def test_a_model_with_only_a_run_steps_by_the_generic_way(model):
    dynamic = model.saved.model
    signals = dynamic.scaler.apply(RECORD[:50].to_numpy().copy(order="C"))
    signals[35:, 1] = np.nan
    own, generic = (
        stepper.advance(stepper.start(signals[:30]), signals[30:])[1]
        for stepper in (dynamic.stepper(), Dynamic.stepper(dynamic))
    )
    np.testing.assert_allclose(own, generic, atol=1e-9)


def test_categories_and_names_in_any_case_are_taken_and_bad_values_refused(trained):
    mode = np.repeat(["heat", "cool", "off"] * 8, 10)
    frame = RECORD.assign(mode=mode, y=RECORD["y"] + np.select([mode == "heat", mode == "cool"], [2, -1]))
    model = trained(frame, {"use": "arx", "lags": 2})
    running = model.start(frame[:25])
    stepped = [running.step(pd.Series({"X": row.x, "Mode": row.mode})) for row in frame[25:45].itertuples()]
    np.testing.assert_allclose(stepped, model.predict(frame[:45], warmup=25)[25:], atol=1e-9)
    for bad, cause in [
        ({"x": 1}, "no value for 'mode'"),
        ([1], "give 2 values"),
        ([np.nan, "off"], "x should be a finite number"),
        ([1, "dry"], "mode is one of cool, heat, off"),
    ]:
        with pytest.raises(InputError, match=cause):
            running.step(bad)
