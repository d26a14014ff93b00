import numpy as np
import pandas as pd
import pytest
from scipy import signal

from fnett.errors import InputError
from fnett.numerics.realisation import LinearSystem, realise

U = np.random.default_rng(0).normal(size=(600, 2))


def random_system(poles, inputs, outputs):
    rng = np.random.default_rng(1)
    a = signal.tf2ss([1], np.poly(poles).real)[0]
    shapes = (len(a), inputs), (outputs, len(a)), (outputs, inputs)
    return LinearSystem(a, *(rng.normal(size=shape) for shape in shapes))


@pytest.mark.parametrize("poles", [[0.9 + 0.3j, 0.9 - 0.3j, -0.5], [0.9995, 0.3], [1.0, 0.6], [1.004, 0.2]])
@pytest.mark.parametrize(("inputs", "outputs"), [(1, 1), (2, 3)])
def test_a_system_is_found_again_from_its_impulse_response(poles, inputs, outputs):
    system = random_system(poles, inputs, outputs)
    response = np.stack(signal.dimpulse((*system, 1), n=1500)[1], axis=2)
    np.testing.assert_allclose(system.impulse(1500), response, atol=1e-9)
    found = realise(response, 1e-7)
    np.testing.assert_allclose(found.poles, poles, atol=1e-7)
    np.testing.assert_allclose(found.impulse(1500), response, rtol=1e-6, atol=1e-6)


def test_each_inputs_delay_is_kept_exactly_and_a_faint_pole_is_dropped():
    steps = np.arange(400)
    decay = 0.8**steps + 1e-4 * (-0.5) ** steps
    response = np.stack([np.append(np.zeros(delay), decay)[:400] for delay in (60, 1)], axis=1)[:, None]
    found = realise(response, 0.01)
    np.testing.assert_allclose(found.poles, [0.8] + [0] * 59, atol=1e-3)
    np.testing.assert_allclose(found.impulse(400), response, atol=1e-3)


def test_a_linear_model_gives_itself_in_the_users_units_to_python_control(trained):
    control = pytest.importorskip("control")
    y = (
        7
        + signal.lfilter([0, 30, 10], [1, -1.2, 0.5], U[:, 0])
        - signal.lfilter([2], [1, -1.2, 0.5], U[:, 1])
    )
    frame = pd.DataFrame({"time_ms": np.arange(600) * 20, "a": U[:, 0] + 5, "b": 100 * U[:, 1], "y": y})
    model = trained(frame, {"use": "arx", "lags": {"a": [1, 2], "b": [0], "y": [1, 2]}})
    system = model.linearize({"a": 5, "b": 0})
    assert isinstance(system, signal.StateSpace)
    theirs = control.ss(system.A, system.B, system.C, system.D, system.dt)
    assert theirs.dt == pytest.approx(0.02)
    np.testing.assert_allclose(
        np.sort_complex(theirs.poles()), np.sort_complex(np.roots([1, -1.2, 0.5])), atol=1e-6
    )
    np.testing.assert_allclose(theirs.dcgain(), [[40 / 0.3, -0.02 / 0.3]], rtol=1e-5)
    assert model.equilibrium([5, 0]) == pytest.approx({"y": 7}, abs=1e-4)
    text = "\n".join(model.show().lines)
    for words in ("One step is 0.02 s", "It is stable", "0.6 ± 0.37417j", "gain from a to y: 133.3"):
        assert words in text


@pytest.mark.parametrize("torque", [0, 3, -5])
def test_the_arm_has_its_true_gain_and_poles_at_each_angle(arm, torque):
    angle = np.arcsin(torque / 10)
    system, true = arm.linearize([torque]), np.roots([1, 2, 10 * np.cos(angle)]).max()
    found = LinearSystem(system.A, system.B, system.C, system.D)
    assert arm.equilibrium([torque])["y"] == pytest.approx(angle, abs=0.01)
    assert found.at(np.ones(1)).item() == pytest.approx(1 / (10 * np.cos(angle)), rel=0.05)
    assert np.log(found.poles[0]) / system.dt == pytest.approx(true, rel=0.05)


@pytest.mark.parametrize(("pole", "words"), [(1.1, "It is unstable"), (1.0, "has no steady-state gain")])
def test_unstable_and_integrating_plants_are_linearised_too(trained, pole, words):
    y = signal.lfilter([0, 0.5], [1, 0.6 - pole], U[:, 0])
    model = trained(pd.DataFrame({"u": U[:, 0] - 1.2 * y, "y": y}), {"use": "arx", "lags": [1]})
    system = model.linearize([0.5])
    np.testing.assert_allclose([system.A.item(), (system.C @ system.B).item()], [pole, 0.5], atol=1e-6)
    assert words in "\n".join(model.show().lines)


def test_a_series_with_no_input_has_nothing_to_linearise(trained):
    model = trained(pd.DataFrame({"y": np.sin(np.arange(100))}), {"use": "arx", "lags": 2}, inputs=[])
    with pytest.raises(InputError, match="no input"):
        model.linearize()
    assert model.start(pd.DataFrame({"y": np.sin(np.arange(9))})).step() == pytest.approx(np.sin(9))


def test_a_nonlinear_plant_that_integrates_has_a_pole_at_one_and_no_equilibrium(trained):
    u = np.repeat(U[:150, 0], 4)
    y = np.cumsum(signal.lfilter([0, 0.3], [1, -0.7], np.tanh(u)))
    model = trained(
        pd.DataFrame({"u": u, "y": y}), {"use": "state-space", "states": 2, "units": 2, "networks": 2}
    )
    poles = np.sort(np.linalg.eigvals(model.linearize([0.2]).A))
    np.testing.assert_allclose(poles[0], 0.7, rtol=0.01)
    assert poles[-1] == pytest.approx(1, abs=1e-9)
    with pytest.raises(InputError, match="no equilibrium"):
        model.equilibrium([0.2])
