"""The paper's two procedures, and what all trainers make of awkward records."""

import re

import numpy as np
import pytest
from pydantic import ValidationError

from fnett.data.generators.plants import OneLinkArm
from fnett.errors import InputError
from fnett.families.recurrent.arx import Arx
from fnett.families.recurrent.classic import NarxClassic
from fnett.families.recurrent.esn import Esn
from fnett.families.recurrent.fixed_feedback import NarxFixedFeedback
from fnett.families.recurrent.lags import Lags
from fnett.families.recurrent.narx import Narx
from fnett.families.recurrent.state_space.trainer import StateSpace
from tests.recurrent_cases import fit, generated, nrmse, records, resonate

TRAINERS = [
    StateSpace(networks=3),
    Narx(networks=3),
    NarxFixedFeedback(epochs=3),
    NarxClassic(epochs=3),
    Esn(units=30),
    Arx(),
]
ALL = pytest.mark.parametrize("trainer", TRAINERS, ids=lambda trainer: trainer.name)
U = np.random.default_rng(0).normal(size=60)
Y = resonate(U)


def test_fixed_feedback_leaves_exactly_the_feedback_weights_and_costs_less():
    train, test = generated(OneLinkArm(steps=800)), generated(OneLinkArm(steps=300, seed=1))
    given = {"lags": (1, 2), "units": 10, "feedback_scale": 1.0}
    fixed, classic = (fit(kind(**given), train) for kind in (NarxFixedFeedback, NarxClassic))
    brief = fit(NarxFixedFeedback(**given, epochs=1), train)
    after, before = (result.model.describe(["u", "y"])[1] for result in (fixed, brief))
    assert list(after["weight"] == before["weight"]) == list(after["from"].str.startswith("y(k-"))
    assert (fixed.model.parameters, classic.model.parameters) == (41, 61)
    assert fixed.figures["total_weights"] == classic.figures["total_weights"] == 61
    assert fixed.figures["work"] < 0.8 * classic.figures["work"]
    assert nrmse(classic.model, test) < 0.05
    assert nrmse(fixed.model, test) < 0.3


def test_the_scale_of_the_fixed_weights_is_chosen_from_the_training_rows():
    train, test = generated(OneLinkArm(steps=500)), generated(OneLinkArm(steps=300, seed=1))
    chosen, given = (
        fit(NarxFixedFeedback(lags=(1, 2), units=10, feedback_scale=s), train) for s in ("auto", 3)
    )
    assert chosen.chosen["feedback_scale"] in (1, 0.3, 0.1)
    assert nrmse(chosen.model, test) < 0.5 * nrmse(given.model, test)


def test_a_printed_equation_keeps_the_digits_that_a_large_offset_needs():
    data = records(U + 1.77e9, Y + U / 3)
    model = fit(Arx(lags=2), data).model
    constant, *terms = re.findall(r"([-+=] -?[\d.e+-]+) ?(?:(\w)\(k(-\d)?\))?", model.describe("uy")[0][-1])
    printed = float(constant[0][1:]) + sum(
        float(weight.replace(" ", "")) * data.values[30 + int(lag or 0), "uy".index(name)]
        for weight, name, lag in terms
    )
    assert printed == pytest.approx(model.simulate(data, 2, horizon=1)[30, 0], abs=1e-5)


@ALL
@pytest.mark.parametrize(
    "data",
    [
        records(np.column_stack([U, np.ones(60)]), Y),
        records(np.column_stack([U, U]), np.column_stack([Y, Y])),
        records(U + 1e9, Y * 1e-9),
        records(U, np.full(60, 3.0)),
        records(U[:11], Y[:11]),
        records(U, Y, np.arange(60) % 2 == 0),
        records(U, Y, np.arange(60) < 45),
        records(np.empty((60, 0)), 1.3 ** np.arange(60)),
    ],
    ids=["constant", "equal", "1e9", "flat", "11 rows", "pairs", "lone rows", "exploding series"],
)
def test_awkward_records_give_numbers(trainer, data):
    assert np.isfinite(fit(trainer, data).model.simulate(data, 0)).all()


@ALL
@pytest.mark.parametrize("rows", [1, 2, 10])
def test_too_few_rows_are_refused(trainer, rows):
    with pytest.raises(InputError, match="too few rows"):
        trainer.check(records(U[:rows], Y[:rows]))


@pytest.fixture(scope="module", params=TRAINERS, ids=lambda trainer: trainer.name)
def model(request):
    return fit(request.param, records(U, Y)).model


@pytest.mark.parametrize("warmup", [0, 1, 10])
def test_outputs_after_the_warm_up_change_no_free_run(model, warmup):
    changed = np.where(np.arange(60) < warmup, Y, 1e3)
    np.testing.assert_array_equal(
        model.simulate(records(U, changed), warmup), model.simulate(records(U, Y), warmup)
    )


def test_nothing_passes_between_recordings_or_calls(model):
    alone = model.simulate(records(U, Y), 3)
    both = model.simulate(records(np.append(80 + U, U), np.append(80 + Y, Y), np.arange(120) == 60), 3)
    np.testing.assert_allclose(both[60:], alone, rtol=1e-12)
    np.testing.assert_array_equal(model.simulate(records(U, Y), 3), alone)


def test_no_lag_crosses_a_hole_in_the_training_rows():
    data = records(U, Y).take(np.r_[0:20, 35:60])
    weights = fit(Arx(lags={"u0": (1,), "y0": (1, 2)}), data).model.describe(["u", "y"])[1]
    np.testing.assert_allclose(weights["weight"], [0, 0.2, 1.5, -0.7], atol=1e-8)


@pytest.mark.parametrize(
    ("option", "lags"),
    [
        ("2", {"u0": [0, 1, 2], "y0": [1, 2]}),
        (["3", "0"], {"u0": [0, 3], "y0": [3]}),
        ({"U0": [], "y0": ["2"]}, {"u0": [], "y0": [2]}),
    ],
)
def test_the_forms_of_lags(option, lags):
    data = records(U, Y)
    assert Lags.given(Arx(lags=option).lags, data).by_name(data.names) == lags


@pytest.mark.parametrize(
    ("trainer", "message"),
    [
        (Arx(lags={"u0": (1,)}), "give a list for 'y0'"),
        (Arx(lags={"u00": (1,), "y0": (1,)}), "did you mean 'u0'"),
        (Arx(lags={"u0": (1,), "y0": (0,)}), "start at 1"),
        (Arx(lags=()), "0 regressors"),
        (Arx(lags=55), "too few rows"),
        (NarxClassic(lags=20, units=500), "fewer lags or units"),
        (Narx(lags=20, units=500), "fewer lags or units"),
    ],
)
def test_impossible_settings_are_refused(trainer, message):
    with pytest.raises(InputError, match=message):
        trainer.check(records(U, Y))


def test_a_range_of_lags_shows_the_list_form():
    with pytest.raises(ValidationError, match=r"such as \[1, 2\]"):
        Arx(lags="1:2")
