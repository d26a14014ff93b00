import numpy as np
import pytest
from numpy.testing import assert_allclose

from fnett.data.fuzzy_rows import FuzzyData
from fnett.errors import InputError
from fnett.families.fuzzynet.agcrisp import AGCrisp
from fnett.fuzzy import FuzzyArray
from fnett.interfaces.trainer import unobserved
from tests.fuzzy_cases import experiment


def fit(data, on_step=unobserved, **options):
    return AGCrisp(**options).fit(data, np.random.default_rng(0), on_step).model


def test_polynomial_nodes_find_the_exponents():
    x = FuzzyArray.from_outline(
        np.sort(np.random.default_rng(0).uniform(-0.1, 1.1, (40, 2, 4))).clip(0, 1)
    ).resample(3)
    y = (2 * x[:, 0] ** 3 - x[:, 1])[:, None]
    model = fit(FuzzyData.from_arrays(x, y), nodes="polynomial", hidden=[], cuts=3, epochs=150)
    assert model.weight_table(["a", "b"], ["y"])["exponent"].tolist() == [3, 1, 1]
    assert_allclose(model.predict(x).outline, y.outline, atol=1e-4)
    assert np.isfinite(model.predict(x * 1e90 - 1e89).outline).all()


@pytest.mark.parametrize("nodes", ["sigmoid", "linear", "polynomial"])
def test_a_deep_model_has_the_loss_that_its_genes_had_and_encloses_crisp_inputs(nodes):
    task, data, _ = experiment("fuzzy-function")
    losses = []
    model = fit(data, lambda loss: losses.append(loss), nodes=nodes, hidden=[3, 2], epochs=30)
    unclipped = task.model_copy(update={"never_negative": ()})
    error = unclipped.evaluate(model, data, None).scores["mse_alpha"]
    assert error == pytest.approx(losses[-1], rel=2e-5)  # the population is scored in single precision
    assert losses[-1] < losses[0] / 3
    x = data.inputs(11) - 0.3
    low, high = model.predict(x).core
    inner = model.predict(FuzzyArray.crisp(x.core[0])).value
    assert ((low - 1e-12 <= inner) & (inner <= high + 1e-12)).all()


def test_it_fits_the_landfills():
    task, data, _ = experiment("ediav")
    assert task.evaluate(fit(data, hidden=[], output="sigmoid"), data, None).scores["mse_alpha"] < 3e-3


@pytest.mark.parametrize(
    "options",
    [{"population": 100_000, "hidden": [100]}, {"nodes": "polynomial", "hidden": [], "output": "sigmoid"}],
)
def test_refusals(options):
    with pytest.raises(InputError):
        AGCrisp(**options).check(experiment("polynomial")[1])


def test_it_goes_on_from_exported_weights(tmp_path):
    task, data, _ = experiment("fuzzy-function")
    first = fit(data, hidden=[3], epochs=30)
    first.export(task.inputs, task.targets).to_csv(tmp_path / "weights.csv", index=False)
    second = fit(data, start=tmp_path / "weights.csv", epochs=5)
    before, after = (task.evaluate(model, data, None).scores["mse_alpha"] for model in (first, second))
    assert second.hidden == (3,)
    assert after <= before * (1 + 1e-9)
