import numpy as np
import pytest
from scipy.integrate import solve_ivp

from fnett.data.generators.plants import Narendra1, Narendra2, Narma10, OneLinkArm
from fnett.errors import InputError


def signals(generator):
    return generator.generate()[["u", "y"]].to_numpy().T


def test_the_narendra_plants_follow_their_equations():
    u, y = signals(Narendra1(steps=100))
    now, before = y[1:-1], y[:-2]
    np.testing.assert_allclose(y[2:], now * before * (now + 2.5) / (1 + now**2 + before**2) + u[1:-1])
    u, y = signals(Narendra2(steps=100, input="sine"))
    np.testing.assert_allclose(
        u, np.sin(2 * np.pi * np.arange(100) / 25) + np.sin(2 * np.pi * np.arange(100) / 10)
    )
    np.testing.assert_allclose(y[1:], y[:-1] / (1 + y[:-1] ** 2) + u[:-1] ** 3)


def test_narma_follows_its_equation():
    u, y = signals(Narma10(steps=50))
    assert y[31] == pytest.approx(0.3 * y[30] + 0.05 * y[30] * y[21:31].sum() + 1.5 * u[21] * u[30] + 0.1)


def test_narma_that_blows_up_says_so():
    with pytest.raises(InputError, match="blows up at step"):
        Narma10().respond([0.5] * 500)


def test_the_arm_matches_an_accurate_solver():
    u, y = signals(OneLinkArm(steps=60))
    state = [0.0, 0.0]
    for torque, angle in zip(u, y, strict=True):
        assert angle == pytest.approx(state[0], abs=1e-4)
        motion = solve_ivp(
            lambda _, s, torque: [s[1], torque - 10 * np.sin(s[0]) - 2 * s[1]],
            (0, 0.05),
            state,
            args=(torque,),
        )
        state = motion.y[:, -1]


def test_noise_is_a_share_of_the_outputs_spread():
    (_, clean), (_, noisy) = signals(OneLinkArm()), signals(OneLinkArm(noise=0.1))
    assert np.std(noisy - clean) / clean.std() == pytest.approx(0.1, rel=0.1)
