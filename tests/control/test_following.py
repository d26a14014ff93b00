import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from fnett.data.generators.plants import OneLinkArm
from fnett.errors import InputError

REST = 30


def path(wanted, **inputs):
    """Rows at rest, then the wanted outputs with no `u`."""
    columns = {"u": np.full(len(wanted), np.nan), "y": wanted} | inputs
    return pd.DataFrame({name: np.append(np.zeros(REST), values) for name, values in columns.items()})


def test_the_true_arm_follows_a_smooth_path_under_the_torque_that_is_found(arm):
    seconds = np.arange(260) * 0.05
    wanted = 0.6 * np.sin(seconds) * np.sin(seconds / 3) ** 2
    found = arm.follow(path(wanted))
    angles = np.array(OneLinkArm().respond(found.table["u"].tolist()))[REST:-1]
    assert found.reached
    assert np.abs(angles - wanted).max() < 0.02 * np.ptp(wanted)
    assert np.abs(np.diff(found.table["u"], 2)).max() < 0.2
    simulated = arm.predict(found.table, warmup=REST)["y"]
    np.testing.assert_allclose(found.predicted["y"], simulated, atol=1e-9)


def test_a_given_input_is_kept_and_made_up_for_through_a_delay(trained):
    u, load = np.random.default_rng(0).normal(size=(2, 500))

    def plant(u, load):
        return lfilter([0] * 8 + [0.5], [1, -0.8], u) - lfilter([0, 0.2], [1, -0.8], load)

    frame = pd.DataFrame({"u": u, "load": load, "y": plant(u, load)})
    model = trained(frame, {"use": "arx", "lags": {"u": [8], "load": [1], "y": [1]}})
    asked = path(np.ones(150), load=np.sin(np.arange(150) / 10))
    found = model.follow(asked)
    assert found.reached
    pd.testing.assert_frame_equal(found.table[["load", "y"]], asked[["load", "y"]])
    np.testing.assert_allclose(plant(found.table["u"], asked["load"])[REST + 10 :], 1, atol=0.02)
    with pytest.raises(InputError, match="line 2: the model needs 8 rows"):
        model.follow(asked[REST - 2 :])


def test_the_command_writes_the_file_back_and_says_when_bounds_put_the_path_out_of_reach(fnett):
    u = np.random.default_rng(0).uniform(-2, 2, 200)
    pd.DataFrame({"u": u, "y": lfilter([0, 0.5], [1, -0.8], u)}).to_csv("log.csv", index=False)
    spec = {
        "task": "identify",
        "data": {"file": "log.csv", "target": "y"},
        "trainers": [{"use": "arx", "lags": [1]}],
    }
    Path("s.yaml").write_text(json.dumps(spec))
    fnett("train", "s.yaml", "--jobs", 1)
    asked = path(2 * np.sin(np.arange(80) / 25) ** 2).assign(note="=a", time=np.arange(REST + 80))
    asked.to_csv("path.csv", index=False)

    def run(*options, status=0):
        return fnett("invert", "results/s", "--follow", "path.csv", *options, status=status)

    written = pd.read_csv(io.StringIO(run("--format", "csv").stdout))
    assert list(written) == ["u", "y", "note", "time"]
    np.testing.assert_allclose(lfilter([0, 0.5], [1, -0.8], written["u"]), asked["y"], atol=1e-3)
    assert json.loads(run("--format", "json").stdout)["reached"]
    assert len(run().stdout.splitlines()) == 2 + 80

    bounded = run("--bounds", "u=0:0.5", "--format", "csv", status=1)
    assert "out of reach" in bounded.stderr
    closest = pd.read_csv(io.StringIO(bounded.stdout))["u"]
    assert (closest.min(), closest.max()) == pytest.approx((0, 0.5), abs=1e-3)
    assert closest.between(0, 0.5).all()
    assert "no input that is a number" in run("--bounds", "v=0:1", status=2).stderr
    assert "training range" in run("--bounds", "u=5:9", status=2).stderr
    assert "has no path" in fnett("invert", "results/s", "--follow", "log.csv", status=2).stderr
    assert "use --follow" in fnett("invert", "results/s", "--target", "y=1", status=2).stderr
