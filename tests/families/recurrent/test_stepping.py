"""Each kind of model gives the same numbers in a batch, row by row, and in C."""

import numpy as np
import pandas as pd
import pytest

from fnett.data.encoder import Cells, Encoder
from fnett.data.table import Table
from fnett.families.recurrent.esn import Esn
from fnett.families.recurrent.narx import Narx
from fnett.families.recurrent.state_space.trainer import StateSpace
from fnett.tasks.identify import IdentifyTask
from tests.c_export import assert_c_matches
from tests.recurrent_cases import fit, held_steps, records, resonate

RNG = np.random.default_rng(0)
U = np.column_stack([held_steps(RNG, 200), RNG.normal(size=200)])
Y = np.column_stack([np.minimum(resonate(U[:, 0]), 0.5), np.tanh(resonate(U[:, 1], delay=8))])
DATA = records(U, Y + 0.01 * RNG.normal(size=Y.shape) * (Y != 0.5))


def joined(*trainers):
    """An ensemble of networks of different sizes."""
    models = [fit(trainer, DATA).model for trainer in trainers]
    return models[0].model_copy(update={"networks": sum((model.networks for model in models), ())})


def state_space():
    model = joined(*(StateSpace(states=n, units=n + 1, ridge=1, networks=2) for n in (2, 3)))
    networks = [
        network.changed(
            delays=(1, 7), shapes=np.column_stack([np.arange(network.units), np.ones(network.units)])
        )
        for network in model.networks
    ]
    return model.model_copy(update={"networks": tuple(networks)})


MODELS = {
    "state-space": state_space,
    "linear": lambda: joined(StateSpace(states=2, units=0)),
    "narx": lambda: joined(
        *(Narx(lags=lags, units=lags[0] + 1, ridge=1, networks=2) for lags in ((1, 2), (2, 8)))
    ),
    "esn": lambda: fit(Esn(units=20, feedback=True, leak=0.5, input_scaling=0.3, ridge=1e-3), DATA).model,
}


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return MODELS[request.param]()


@pytest.mark.parametrize("warmup", [0, 3, 60])
@pytest.mark.parametrize("horizon", [None, 1])
def test_steps_equal_the_batch_run(model, warmup, horizon):
    stepper, signals = model.for_warmup(warmup).stepper(), DATA.scaled(model.scaler).values[:90]
    if horizon is None:
        signals[warmup:, 2:] = np.nan
    state, found = stepper.start(signals[:warmup]), []
    for rows in np.split(signals[warmup:], [1, 2, 15]):
        stepper.advance(state, rows)  # it must leave the state as it is
        state, outputs = stepper.advance(state, rows)
        found.extend(outputs * model.scaler.scale[2:] + model.scaler.offset[2:])
    np.testing.assert_allclose(found, model.simulate(DATA, warmup, horizon)[warmup:90], rtol=1e-9, atol=1e-9)


def test_the_c_export_equals_predict(model):
    if model.kind == "echo-state":
        pytest.skip("a reservoir has no export")
    rows = pd.DataFrame(DATA.values[:80], columns=["a", "b", "y", "z"])
    encoder = Encoder.fitted(("a", "b"), Cells.read(Table.from_frame(rows), ("a", "b"), []))
    assert_c_matches(IdentifyTask(inputs=("a", "b"), targets=("y", "z"), encoder=encoder), model, rows)
