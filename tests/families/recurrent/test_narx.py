"""The default trainer, on plants of several kinds, and the linear baseline that it must not lose to."""

import numpy as np
import pytest

from fnett.data.generators.plants import Narendra1
from fnett.families.recurrent.arx import Arx
from fnett.families.recurrent.narx import Narx
from fnett.families.recurrent.saturation import saturation_limits
from fnett.interfaces.dynamic import CEILING
from tests.recurrent_cases import fit, generated, held_steps, nrmse, records, resonate, smooth, train_and_test


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_arx_finds_the_delay_order_and_coefficients_of_a_linear_plant(rng):
    u = rng.normal(size=600)
    result = fit(Arx(), records(100 * u + 7, resonate(u, delay=9)))
    assert result.chosen["lags"] == {"u0": [9], "y0": [1, 2]}
    lines, weights = result.model.describe(["u", "y"])
    np.testing.assert_allclose(weights["weight"], [-0.014, 0.002, 1.5, -0.7], atol=1e-8)
    assert lines[-1] == "y(k) = -0.014 + 0.002 u(k-9) + 1.5 y(k-1) - 0.7 y(k-2)"


def test_a_model_of_a_smooth_input_survives_a_rough_one(rng):
    u, rough = smooth(rng, 600, 0.03), held_steps(rng, 300)
    train = records(u, resonate(u) + 0.05 * rng.normal(size=600))
    assert nrmse(fit(Arx(lags=8), train).model, records(rough, resonate(rough))) < 1


def test_a_noisy_linear_plant_is_no_worse_than_with_arx_even_at_twice_the_amplitude(rng):
    u = held_steps(rng, 900) * np.repeat([1, 1, 2], 300)
    train, test = train_and_test(u, resonate(u), 500, 0.1, rng)
    assert nrmse(fit(Narx(), train).model, test) < 1.1 * nrmse(fit(Arx(), train).model, test)


def test_a_delayed_and_saturating_plant_is_learnt_through_noise(rng):
    u = held_steps(rng, 900)
    train, test = train_and_test(u, resonate(np.clip(u, -0.3, 0.6), delay=25), 600, 0.05, rng)
    result = fit(Narx(), train)
    assert 25 in result.chosen["lags"]["u0"]
    assert nrmse(result.model, test, warmup=50) < 0.06


def test_two_coupled_outputs_and_an_idle_input(rng):
    u, y = np.column_stack([held_steps(rng, 700), rng.normal(size=700)]), np.zeros((700, 2))
    for k in range(1, 700):
        y[k] = 0.7 * y[k - 1, 0] + u[k - 1, 0] * (0.5 + 0.3 * y[k - 1, 1]), np.sin(y[k - 1, 0])
    train, test = train_and_test(u, y, 400, 0.02, rng)
    assert nrmse(fit(Narx(lags=1), train).model, test) < 0.05


def test_the_first_narendra_plant_is_followed_on_an_input_of_another_kind():
    model = fit(Narx(lags={"u0": (1,), "y0": (1, 2)}), generated(Narendra1(steps=1000))).model
    assert nrmse(model, generated(Narendra1(steps=200, input="sine"))) < 0.05


def test_a_chaotic_series_is_predicted_some_steps_ahead():
    y = [0.3]
    for _ in range(399):
        y.append(3.9 * y[-1] * (1 - y[-1]))
    model = fit(Narx(), records(np.empty((300, 0)), y[:300])).model
    test = records(np.empty((100, 0)), y[300:])
    assert np.nanmax(np.abs(model.simulate(test, 20, horizon=3) - test.outputs)) < 0.01


def test_a_long_record_is_searched_in_a_sample_so_that_work_grows_slowly(rng):
    u = held_steps(rng, 40_000)
    y = resonate(np.tanh(2 * u)) + 0.02 * rng.normal(size=len(u))
    short, long = (fit(Narx(lags=2, units=3, ridge=1), records(u[:n], y[:n])) for n in (8000, 40_000))
    assert long.figures["work"] < 5 * short.figures["work"]
    assert nrmse(long.model, records(u[:2000], y[:2000])) < 0.05


def test_an_overflow_is_a_limit_but_a_steady_state_is_not(rng):
    u = smooth(rng, 500, 0.1)
    assert saturation_limits(records(u, np.minimum(resonate(u), 1.0))) == ((-CEILING, 1.0),)
    steps = np.repeat([0, 1, 0, 1, 0], 100)
    assert saturation_limits(records(steps, np.convolve(steps, [0, 0, 0.5, 0.5])[:500])) == ()
