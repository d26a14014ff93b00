import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from fnett.data.generators.plants import OneLinkArm


def disturbed(seed, rows=4000):
    """The disturbance has deviation 0.1 one step ahead, and 0.1 / sqrt(1 - 0.9^2) in free run."""
    u, noise = np.random.default_rng(seed).normal(size=(2, rows))
    return pd.DataFrame({"u": u, "y": lfilter([0, 1], [1, -0.9], u + 0.1 * noise)})


@pytest.mark.parametrize(("horizon", "deviation"), [(1, 0.1), (3, 0.157), (None, 0.229)])
@pytest.mark.parametrize(("level", "normal"), [(0.5, 0.674), (0.9, 1.645)])
def test_bands_have_the_true_width_at_each_horizon(trained, horizon, deviation, level, normal):
    model, new = trained(disturbed(0), {"use": "arx", "lags": [1]}), disturbed(1)
    found = model.predict(new, interval=level, horizon=horizon)[50:]
    assert (found["y_hi"] - found["y_lo"]).mean() == pytest.approx(2 * normal * deviation, rel=0.15)
    assert new["y"][50:].between(found["y_lo"], found["y_hi"]).mean() == pytest.approx(level, abs=0.06)


def test_the_band_of_a_random_walk_grows_with_the_root_of_time(trained):
    walk = pd.DataFrame({"t": np.arange(3000), "y": np.random.default_rng(0).normal(size=3000).cumsum()})
    model = trained(walk, {"use": "arx", "lags": 1})
    found = model.predict(walk.assign(y=walk["y"][:2970]), interval=0.9)[2970:]
    np.testing.assert_allclose(found["y_hi"] - found["y"], 1.645 * np.sqrt(np.arange(1, 31)), rtol=0.25)


def test_bands_widen_where_the_inputs_leave_what_training_saw(arm):
    def width(torque):
        found = arm.predict(OneLinkArm(steps=400, seed=3, torque=torque).generate(), interval=0.9)
        return (found["y_hi"] - found["y_lo"]).mean()

    assert width(14) > 1.3 * width(6)
