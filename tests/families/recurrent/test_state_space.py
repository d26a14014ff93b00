"""The default trainer on plants of several kinds, and its parts against slow, obvious versions."""

import numpy as np
import pytest
from scipy.signal import lfilter

from fnett.families.recurrent.arx import Arx
from fnett.families.recurrent.narx import Narx
from fnett.families.recurrent.state_space.network import StateNetwork
from fnett.families.recurrent.state_space.search import StructureSearch
from fnett.families.recurrent.state_space.shooting import Segments, Shooting
from fnett.families.recurrent.state_space.subspace import Subspace
from fnett.families.recurrent.state_space.trainer import StateSpace
from fnett.families.recurrent.trainer import standardise
from fnett.families.recurrent.training import Work
from fnett.families.recurrent.validation import make_folds
from fnett.interfaces.dynamic import CEILING
from fnett.interfaces.trainer import unobserved
from fnett.numerics.threads import using_cores
from tests.recurrent_cases import fit, held_steps, nrmse, records, resonate, train_and_test

UNLIMITED = np.array([[-CEILING, CEILING]])
UNITS = {"tanh": np.tanh, "ramp": lambda z: np.hypot(1, z) - 1}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def random_network(rng, units=4):
    """Two states, one input and two outputs, with one unit of each kind."""
    return StateNetwork(
        mixing=0.3 * rng.normal(size=(4, 4 + units)),
        hidden=0.5 * rng.normal(size=(units, 4)),
        shapes=np.column_stack([np.arange(units), np.full(units, 0.8)]),
        limits=np.tile(UNLIMITED, (2, 1)),
        delays=(0,),
        noise=np.array([0.1, 0.2, 0.3, 0.4]),
        guesses=np.zeros((1, 2)),
        prior=np.eye(2),
    )


@pytest.mark.parametrize("drifts", [False, True])
def test_the_products_of_derivatives_match_finite_differences_across_blocks_and_segments(rng, drifts):
    network, data = random_network(rng), records(rng.normal(size=300), rng.normal(size=(300, 2)))
    network = network.changed(limits=np.array([[-CEILING, 0.1], [-CEILING, CEILING]]))
    segments = Segments.cut(data, (0,), 200)
    training = Shooting(network, segments, Work(), drifts=drifts)

    def errors(change):
        moved = network.with_weights(network.weights + change[2:])
        found = moved.run(segments.signals, segments.numbers, training.starts + change[:2])[1]
        return (training.without_drift(found) if drifts else found).ravel()

    steps = 1e-7 * np.eye(2 + len(network.weights))
    jacobian = np.array([(errors(step) - errors(-step)) / 2e-7 for step in steps])
    columns = np.insert(jacobian, 2, errors(0 * steps[0]), axis=0)
    products, coupling = training.products(len(network.weights))
    np.testing.assert_allclose(products, columns @ columns.T, atol=1e-4)
    np.testing.assert_allclose(coupling[1], columns[:2, 400:] @ columns[:, 400:].T, atol=1e-4)


def test_the_filter_of_a_linear_network_is_the_textbook_kalman_filter(rng):
    network, signals = random_network(rng, units=0), rng.normal(size=(30, 3))
    (a, b), (c, d) = (np.hsplit(rows, [2]) for rows in np.vsplit(network.mixing, [2]))
    x, p, expected = np.zeros(2), np.eye(2), []
    for u, *y in signals:
        expected.append(c @ x + d @ [u, 1])
        gain = p @ c.T @ np.linalg.inv(c @ p @ c.T + np.diag(network.noise[2:]))
        x = a @ (x + gain @ (y - expected[-1])) + b @ [u, 1]
        p = a @ (p - gain @ c @ p) @ a.T + np.diag(network.noise[:2])
    np.testing.assert_allclose(network.track(signals, np.array([[0, 30]]))[:, 2:], expected, atol=1e-12)


def test_the_subspace_method_finds_the_poles_of_a_clean_plant(rng):
    u = rng.normal(size=400)
    network = Subspace(records(u, resonate(u)), (0,), (), 5, 1).network(2, UNLIMITED, 1.0)
    np.testing.assert_allclose(np.poly(network.mixing[:2, :2]), [1, -1.5, 0.7], atol=1e-5)


def test_the_search_finds_the_order_and_a_long_delay(rng):
    u = rng.normal(size=450)
    scaled = standardise(records(u, resonate(u, delay=70) + 0.01 * rng.normal(size=450)))[1]
    found = StructureSearch(make_folds(scaled), UNLIMITED, rng, unobserved).linear(None, 0)
    assert (found.states, found.delays, found.integrated) == (2, (69,), ())
    assert 70 in fit(Arx(), scaled).chosen["lags"]["u0"]


def test_a_linear_plant_gets_a_linear_model_that_is_as_good_as_arx(rng):
    u = held_steps(rng, 800)
    train, test = train_and_test(u, resonate(u), 400, 0.1, rng)
    result = fit(StateSpace(), train)
    assert result.chosen["units"] == 0
    assert nrmse(result.model, test) < nrmse(fit(Arx(), train).model, test)


def test_a_nonlinearity_between_two_filters_is_learnt_through_noise(rng):
    u = held_steps(rng, 900)
    y = lfilter([0, 0.4], [1, -0.6], np.abs(resonate(u) + 0.3))
    train, test = train_and_test(u, y, 500, 0.05, rng)
    assert nrmse(fit(StateSpace(), train).model, test) < 0.06


def test_a_slow_disturbance_is_not_learnt_as_part_of_the_plant(rng):
    u = held_steps(rng, 1200)
    y, drift = resonate(u), np.cumsum(0.02 * rng.normal(size=800))
    train, test = records(u[:800], y[:800] + drift - drift.mean()), records(u[800:], y[800:])
    errors = fit(StateSpace(units=0), train).model.simulate(test, 20) - test.outputs
    assert np.nanstd(errors) < 0.4 * drift.std()


def test_a_motor_with_friction_is_a_running_sum_and_so_runs_far_beyond_its_training_range(rng):
    def motor(force):
        speeds = [0.0]
        for push in force[:-1]:
            speeds.append(0.9 * speeds[-1] + 0.1 * (push - 0.3 * np.tanh(4 * speeds[-1])))
        return records(force, np.cumsum(speeds))

    result = fit(StateSpace(networks=3), motor(held_steps(rng, 800)))
    assert result.chosen["integrates"] == ["y0"]
    assert nrmse(result.model, motor(0.7 * held_steps(rng, 2000) + 0.2)) < 0.05


def test_a_slow_tank_is_no_running_sum(rng):
    u, y = np.repeat(rng.uniform(0.2, 2, 30), 10), [1.0]
    for flow in u[:-1]:
        y.append(y[-1] + 0.2 * (flow - y[-1] ** 0.5))
    train, test = train_and_test(u, np.array(y), 210, 0.01, rng)
    result = fit(StateSpace(), train)
    assert "integrates" not in result.chosen
    assert nrmse(result.model, test) < 0.05


@pytest.mark.parametrize("trainer", [StateSpace(units=0), Arx(), Narx(networks=1)], ids=lambda t: t.name)
def test_an_unstable_plant_is_found_from_a_record_under_control(rng, trainer):
    u, y = rng.normal(size=200), np.zeros(200)
    for k in range(1, 200):
        y[k] = 1.1 * y[k - 1] + 0.5 * u[k - 1] + 0.002 * rng.normal()
        u[k] -= 0.9 * y[k]
    assert fit(trainer, records(u, y)).model.networks[0].pole_radius(1, 1) == pytest.approx(1.1, abs=0.005)


def test_a_rectifier_is_found_though_the_first_search_for_units_fails():
    rng = np.random.default_rng(2)
    u = np.repeat(rng.uniform(-1, 1, 100), 5)
    clean = np.abs(lfilter([0, 0.1, 0.08], [1, -1.6, 0.8], u))
    data = records(u, clean + rng.normal(0, 0.01, 500))
    trained = StateSpace().fit(data, np.random.default_rng(2), unobserved)
    assert "form" not in trained.chosen
    assert np.abs(trained.model.simulate(data, 50)[50:, 0] - clean[50:]).mean() < 0.01


def test_a_map_that_lags_suit_better_is_given_to_narx():
    y = [0.3]
    for _ in range(249):
        y.append(3.9 * y[-1] * (1 - y[-1]))
    model = fit(StateSpace(networks=3), records(np.empty((200, 0)), y[:200])).model
    test = records(np.empty((50, 0)), y[200:])
    assert np.nanmax(np.abs(model.simulate(test, 20, horizon=3) - test.outputs)) < 0.01


def test_the_exported_weights_compute_what_the_model_does_in_the_users_units(rng):
    u = held_steps(rng, 200)
    data = records(50 * u + 7, 3 * np.tanh(resonate(u)) - 20)
    model = fit(StateSpace(states=2, units=2, ridge=1, networks=1), data).model
    network = model.networks[0].changed(shapes=np.array([[0.0, 1], [1, 1]]), guesses=np.zeros((1, 2)))
    model = model.model_copy(update={"networks": (network,)})
    weights = model.describe(["u", "y"])[1].pivot(index="to", columns="from", values="weight").fillna(0)
    values, expected = dict.fromkeys(weights.columns, 0.0) | {"1": 1.0}, []
    for values["u(k)"] in data.values[:10, 0]:
        for unit in ("unit 1 (tanh)", "unit 2 (ramp)"):
            values[unit] = UNITS[unit[-5:-1]](weights.loc[unit] @ list(values.values()))
        new = weights @ list(values.values())
        values |= {"x1(k)": new["x1(k+1)"], "x2(k)": new["x2(k+1)"]}
        expected.append(new["y(k)"])
    np.testing.assert_allclose(model.simulate(data, 0)[:10, 0], expected, rtol=1e-9)


def test_two_cores_give_the_same_bits(rng):
    u = held_steps(rng, 200)
    data, trainer = records(u, np.tanh(resonate(u))), StateSpace(states=2, units=2, ridge=1, networks=3)
    with using_cores(2):
        both = fit(trainer, data).model.simulate(data, 10)
    np.testing.assert_array_equal(both, fit(trainer, data).model.simulate(data, 10))
