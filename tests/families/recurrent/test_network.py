import tracemalloc

import numpy as np
import pytest
from pydantic import ValidationError

from fnett.families.recurrent.ensemble import consensus
from fnett.families.recurrent.kernels import _tanh
from fnett.families.recurrent.lags import Lags
from fnett.families.recurrent.narx_model import NarxModel
from fnett.families.recurrent.narx_network import Fallback, NarxNetwork, count_weights
from fnett.families.recurrent.trainer import standardise
from fnett.families.recurrent.training import RunError, Work
from tests.recurrent_cases import records

LAGS = Lags.each([[0, 2], [1], [1, 3], [2]])


def random_records(rows=60):
    rng = np.random.default_rng(0)
    return records(rng.normal(size=(rows, 2)), rng.normal(size=(rows, 2)), np.arange(rows) == 25)


def random_network(bypass=True, trained=None, **more):
    weights = 0.3 * np.random.default_rng(1).normal(size=count_weights(len(LAGS), 3, 2, bypass=bypass))
    return NarxNetwork(pairs=LAGS.pairs, units=3, weights=weights, trained=trained or len(weights), **more)


def obvious_step(network, past):
    """The outputs at the last row of `past`."""
    readout, bias, hidden, bypass = np.split(network.weights, [6, 8, 8 + 7 * 3])
    x = np.array([past[-1 - lag, signal] for signal, lag in network.pairs])
    z = np.append(1, x) @ hidden.reshape(7, 3)
    activity = np.where(np.arange(3) < network.ramps, np.hypot(1, z) - 1, np.tanh(z))
    y = readout.reshape(2, 3) @ activity + bias + (bypass.reshape(2, 6) @ x if bypass.size else 0)
    return np.clip(y, *np.transpose(network.limits)) if network.limits else y


@pytest.mark.parametrize("horizon", [None, 1, 4, 21, 1000])
@pytest.mark.parametrize(
    "network", [random_network(False), random_network(ramps=2, limits=((-0.3, 0.4),) * 2)]
)
def test_simulation_matches_an_obvious_loop(network, horizon):
    data, warmup = random_records(), 4
    scaler, scaled = standardise(data)
    predicted = NarxModel(scaler=scaler, inputs=2, networks=(network,)).simulate(data, warmup, horizon)
    assert (np.isnan(predicted[:, 0]) == (data.ages < warmup)).all()
    for row in np.flatnonzero(data.ages >= warmup):
        values = scaled.values.copy()
        for step in range(max(data.first[row] + warmup, row + 1 - (horizon or row)), row + 1):
            values[step, 2:] = obvious_step(network, values[: step + 1])
        np.testing.assert_allclose(predicted[row], scaler.undo(values[row])[2:], atol=1e-10)


@pytest.mark.parametrize("horizon", [None, 1, 7])
@pytest.mark.parametrize(
    "network",
    [
        random_network(False),
        random_network(False, trained=20),
        random_network(ramps=2, limits=((-0.5, 0.5),) * 2),
    ],
)
def test_derivatives_match_finite_differences_across_blocks(network, horizon):
    data = random_records(1200)
    error = RunError(network, data, horizon, Work(), fitted=np.arange(1200) // 100 != 7)
    weights = network.weights[: network.trained]
    shifts = 1e-7 * np.eye(len(weights))
    columns = [
        (error.errors(weights + shift) - error.errors(weights - shift)).ravel() / 2e-7 for shift in shifts
    ]
    table = np.column_stack([*columns, error.errors(weights).ravel()])
    np.testing.assert_allclose(error.products(weights), table.T @ table, rtol=1e-5, atol=1e-4)


def test_the_jacobian_is_never_whole_in_memory():
    network = random_network()
    error = RunError(network, random_records(100_000), None, Work())
    error.products(network.weights)
    tracemalloc.start()
    error.products(network.weights)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 100_000 * 2 * network.weights.nbytes / 50


def test_the_compiled_tanh_is_tanh():
    x = np.concatenate([np.linspace(-25, 25, 2001), [-1e300, 1e300]])
    np.testing.assert_allclose([_tanh(value) for value in x], np.tanh(x), rtol=0, atol=2e-14)


def test_pole_radius_is_the_largest_root():
    network = NarxNetwork.linear(Lags.each([[1], [1, 3]]), np.array([[0.0], [1.0], [0.9], [-0.5]]))
    assert network.pole_radius(1, 1) == pytest.approx(np.abs(np.roots([1, -0.9, 0, 0.5])).max())


def test_one_network_that_blows_up_hardly_moves_the_consensus():
    mean, _ = consensus(np.array([1.0, 1.1, 0.9, 1.05, 1e40]))
    assert mean == pytest.approx(1.04, abs=0.02)


def first_order(pole, lag=1):
    return NarxNetwork.linear(Lags.each([[1], [lag]]), np.array([[0.0], [1.0], [pole]]))


def test_the_fallback_takes_over_when_the_networks_blow_up():
    data = records(*np.random.default_rng(0).normal(size=(2, 600)))
    scaler, _ = standardise(data)
    fallback = Fallback(network=first_order(0.5), error=np.array([0.1]))
    unstable = tuple(first_order(pole) for pole in (1.3, 1.4, 1.5))
    tempered = NarxModel(scaler=scaler, inputs=1, networks=unstable, fallback=fallback).simulate(data, 5)
    linear = NarxModel(scaler=scaler, inputs=1, networks=(fallback.network,)).simulate(data, 5)
    np.testing.assert_allclose(tempered[100:], linear[100:], atol=1e-6)


def test_a_short_warm_up_leaves_out_the_networks_that_need_more():
    scaler, _ = standardise(records([0, 1], [0, 1]))
    model = NarxModel(scaler=scaler, inputs=1, networks=(first_order(0.5, 3), first_order(0.5, 9)))
    assert [model.for_warmup(warmup).memory for warmup in (0, 5, 9)] == [3, 3, 9]


@pytest.mark.parametrize(
    "damage",
    [{"weights": np.zeros(5)}, {"ramps": 4}, {"limits": ((0.0, 1.0),)}]
    + [{"pairs": (pair, *LAGS.pairs[1:])} for pair in [(4, 1), (-1, 1), (0, -1), (2, 0)]],
)
def test_a_model_whose_parts_disagree_is_refused(damage):
    scaler, _ = standardise(random_records())
    with pytest.raises(ValidationError):
        NarxModel(scaler=scaler, inputs=2, networks=(random_network().model_copy(update=damage),))
