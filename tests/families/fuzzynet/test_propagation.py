from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fnett.data.scaling import Scaler
from fnett.errors import InputError
from fnett.families.fuzzynet import propagation
from fnett.families.fuzzynet.bcrisp import numeric_gradient
from fnett.families.fuzzynet.network import FuzzyNetwork
from fnett.families.fuzzynet.objective import CutError
from fnett.families.fuzzynet.products import multiply
from fnett.families.fuzzynet.propagation import Architecture, Pass, as_signal
from fnett.fuzzy import FuzzyArray

CUTS = 3
DEPTHS = [(), (3,), (3, 2), (2, 3, 2)]
examples = settings(max_examples=40, deadline=None, derandomize=True)


def numbers(rng, *shape):
    """Trapezoids of mixed signs, many of which hold zero."""
    return FuzzyArray.trapezoid(*np.sort(rng.normal(size=(4, *shape)), axis=0), cuts=CUTS)


def weights_for(architecture, rng, fuzzy):
    count = architecture.count
    return as_signal(numbers(rng, 1, count))[..., 0] if fuzzy else rng.normal(size=(1, count))


def network(architecture, weights, way):
    inputs, *hidden, outputs = architecture.sizes
    unit = [Scaler.unit_range(np.array([[0.0] * size, [1.0] * size])) for size in (inputs, outputs)]
    return FuzzyNetwork(
        cuts=CUTS,
        input_scaler=unit[0],
        target_scaler=unit[1],
        propagation=way,
        hidden=hidden,
        sigmoid_output=architecture.sigmoid_output,
        weights=weights,
    )


def crisp_outputs(architecture, weights, rows):
    """The obvious network, on crisp weights (count,) and rows (rows, inputs)."""
    layers = architecture.layers(weights)
    for layer in layers:
        rows = rows @ layer[:, :-1].T + layer[:, -1]
        if layer is not layers[-1] or architecture.sigmoid_output:
            rows = 1 / (1 + np.exp(-rows))
    return rows


@examples
@given(st.integers(0, 10**6))
def test_a_layer_is_the_sum_of_the_hulls_of_four_products(seed):
    rng = np.random.default_rng(seed)
    rows, weights = numbers(rng, 6, 4), numbers(rng, 4, 3)
    assert multiply(as_signal(weights), as_signal(rows)).result == pytest.approx(
        as_signal(rows @ weights), abs=1e-13
    )


@examples
@given(st.integers(0, 10**6), st.sampled_from(DEPTHS), st.booleans(), st.booleans())
def test_cuts_nest_and_enclose_every_crisp_network(seed, hidden, fuzzy, sigmoid):
    rng = np.random.default_rng(seed)
    architecture = Architecture((2, *hidden, 2), sigmoid)
    weights, rows = weights_for(architecture, rng, fuzzy), numbers(rng, 5, 2)
    ends = Pass(architecture, weights, as_signal(rows)).output
    assert (np.diff(np.concatenate([ends[:, 0], ends[::-1, 1]]), axis=0) > -1e-13).all()

    model = network(architecture, weights, "interval")
    outputs = model.predict(rows)

    def inside(low, high):
        return low + (high - low) * rng.uniform(-0.5, 1.5, low.shape).clip(0, 1)

    for cut, _ in product(range(CUTS), range(20)):
        sampled = crisp_outputs(
            architecture, inside(*model.weight_cuts[cut]), inside(rows.lower[..., cut], rows.upper[..., cut])
        )
        assert (outputs.lower[..., cut] - 1e-12 <= sampled).all()
        assert (sampled <= outputs.upper[..., cut] + 1e-12).all()


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("fuzzy", [False, True])
@pytest.mark.parametrize("hidden", DEPTHS)
def test_derivatives_match_finite_differences(hidden, fuzzy, exact):
    rng = np.random.default_rng(len(hidden))
    architecture = Architecture((2, *hidden, 2), sigmoid_output=len(hidden) == 1)
    error = CutError(
        architecture, *(as_signal(numbers(rng, 4, 2)) for _ in range(2)), fuzzy=fuzzy, exact=exact
    )
    weights = weights_for(architecture, rng, fuzzy)

    def residuals(at):
        return next(error.errors(at)).residuals.ravel()

    steps = 1e-5 * np.eye(weights.size).reshape(-1, *weights.shape)
    jacobian = np.array([residuals(weights + step) - residuals(weights - step) for step in steps]) / 2e-5
    slope = jacobian @ residuals(weights) / error.size
    close = {"abs": 1e-4 if exact else 1e-8}
    assert error.loss_and_gradient(weights)[1].ravel() == pytest.approx(2 * slope, **close)
    curvature, own_slope = error.normal_equations(weights)
    by_cut = jacobian.reshape(*own_slope.shape, -1)
    assert own_slope.ravel() == pytest.approx(slope, **close)
    assert curvature == pytest.approx(by_cut @ by_cut.mT / error.size, **close)


def test_the_sign_of_a_zero_weight_picks_the_side():
    rng = np.random.default_rng(0)
    error = CutError(Architecture((1, 1)), *(as_signal(numbers(rng, 9, 1)) for _ in range(2)), fuzzy=False)
    for side in (1.0, -1.0):
        loss, gradient = error.loss_and_gradient(np.array([[side * 0.0, 0.3]]))
        assert gradient[0, 0] == pytest.approx(
            (error.loss(np.array([[side * 1e-7, 0.3]])) - loss) / (side * 1e-7), abs=1e-5
        )


def test_blocks_and_the_numeric_gradient_agree_with_one_exact_pass(monkeypatch):
    rng = np.random.default_rng(0)
    architecture = Architecture((2, 3, 1))
    signals, weights = (
        (as_signal(numbers(rng, 700, n)) for n in (2, 1)),
        weights_for(architecture, rng, False),
    )
    signals = tuple(signals)
    whole = CutError(architecture, *signals, fuzzy=False)
    monkeypatch.setattr(propagation, "_BLOCK_NUMBERS", 1)
    blocked = CutError(architecture, *signals, fuzzy=False)
    loss, gradient = numeric_gradient(blocked, weights)
    assert loss == pytest.approx(whole.loss(weights))
    assert gradient == pytest.approx(whole.loss_and_gradient(weights)[1], abs=1e-5)
    assert blocked.normal_equations(weights)[0] == pytest.approx(whole.normal_equations(weights)[0])


@pytest.mark.parametrize("inputs, points", [(1, 4001), (2, 151), (3, 31)])
def test_exact_propagation_finds_the_range_that_a_fine_grid_does(inputs, points):
    rng = np.random.default_rng(inputs)
    architecture = Architecture((inputs, 10, 2))
    weights = architecture.random_weights(rng) * (1 if inputs == 1 else 3 * inputs)
    architecture.layers(weights)[-1][:] = rng.normal(size=(2, 11))
    rows = FuzzyArray.trapezoid(*np.sort(rng.uniform(size=(4, 8, inputs)), axis=0), cuts=CUTS)
    exact, loose = (network(architecture, weights, way).predict(rows) for way in ("exact", "interval"))
    assert (loose.ambiguity > exact.ambiguity).all()
    for row, cut in product(range(8), range(CUTS)):
        axes = np.linspace(rows.lower[row, :, cut], rows.upper[row, :, cut], points).T
        grid = crisp_outputs(architecture, weights[0], np.stack(np.meshgrid(*axes), -1).reshape(-1, inputs))
        gains = np.r_[
            grid.min(axis=0) - exact.lower[row, :, cut], exact.upper[row, :, cut] - grid.max(axis=0)
        ]
        assert (gains > -1e-6).all()
        assert (gains < 1e-2).all()


def test_exact_propagation_states_its_limit():
    rng = np.random.default_rng(0)
    architecture = Architecture((9, 1))
    with pytest.raises(InputError, match="at most 8 fuzzy inputs, not 9"):
        network(architecture, weights_for(architecture, rng, False), "exact").predict(numbers(rng, 2, 9))


def test_a_model_refuses_weights_of_another_shape():
    with pytest.raises(ValueError, match="do not fit"):
        network(Architecture((2, 3, 1)), np.zeros((1, 12)), "interval")
