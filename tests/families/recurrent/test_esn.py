import numpy as np
import pytest
from pydantic import ValidationError

from fnett.data.generators.plants import Narma10
from fnett.families.recurrent.esn import Esn
from fnett.families.recurrent.reservoir import Reservoir
from tests.recurrent_cases import fit, generated, held_steps, nrmse, records, resonate

SETTINGS = {"units": 30, "input_scaling": 0.3, "leak": 0.6, "ridge": 1e-4, "washout": 10}


def two_recordings(rows):
    u = held_steps(np.random.default_rng(0), rows)
    return records(u, resonate(np.tanh(2 * u)), np.arange(rows) == 70)


def dense(model):
    matrix = np.zeros((len(model.links),) * 2)
    np.add.at(matrix, (np.arange(len(matrix))[:, None], model.sources), model.links)
    return matrix


def obvious_states(model, scaled, first, origin, last):
    """The states from `first` to `last`, with measured outputs fed back up to `origin`."""
    x, y, states, matrix = np.zeros(len(model.links)), 0.0, [], dense(model)
    for row in range(first, last + 1):
        y = scaled.values[row - 1, 1] if first < row <= origin else y
        drive = np.array([1.0, scaled.values[row, 0], y])[: len(model.drive)]
        x = (1 - model.leak) * x + model.leak * np.tanh(matrix @ x + drive @ model.drive)
        states.append(np.append(x, drive))
        y = model.readout[0] @ states[-1]
    return np.array(states)


@pytest.mark.parametrize("feedback", [False, True])
@pytest.mark.parametrize("horizon", [None, 1, 5])
def test_simulation_matches_an_obvious_loop_across_blocks(feedback, horizon):
    data = two_recordings(600)
    model = fit(Esn(feedback=feedback, **SETTINGS), data).model
    scaled, predicted = data.scaled(model.scaler), model.simulate(data, 8, horizon)
    for row in (8, 9, 69, 78, 90, 511, 512, 514, 599):
        origin = max(data.first[row] + 8, row + 1 - (horizon or row))
        expected = model.readout[0] @ obvious_states(model, scaled, data.first[row], origin, row)[-1]
        assert predicted[row, 0] == pytest.approx(expected * model.scaler.scale[1] + model.scaler.offset[1])


def test_the_readout_is_ridge_regression_on_all_states_after_the_washout():
    data = two_recordings(1200)
    model = fit(Esn(feedback=True, **SETTINGS), data).model
    scaled = data.scaled(model.scaler)
    states = np.vstack([obvious_states(model, scaled, a, b, b)[10:] for a, b in ((0, 69), (70, 1199))])
    system = states.T @ states + 1e-4 * len(states) * np.eye(33)
    expected = np.linalg.solve(system, states.T @ scaled.outputs[data.ages >= 10])
    np.testing.assert_allclose(model.readout, expected.T, atol=1e-8)


def test_the_links_have_the_spectral_radius_that_was_asked_for():
    model = fit(Esn(**SETTINGS | {"units": 200, "radius": 0.8}), two_recordings(100)).model
    assert np.abs(np.linalg.eigvals(dense(model))).max() == pytest.approx(0.8, rel=0.01)


def test_narma_is_learnt_well_beyond_a_linear_model():
    model = fit(Esn(), generated(Narma10(steps=3000))).model
    assert nrmse(model, generated(Narma10(steps=1000, seed=1)), warmup=50) < 0.33  # a linear one has 0.42


def test_a_link_to_no_unit_is_refused():
    model = fit(Esn(**SETTINGS), two_recordings(100)).model
    with pytest.raises(ValidationError):
        Reservoir(**dict(model) | {"sources": model.sources + 30})
