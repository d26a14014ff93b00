import numpy as np
import pytest
from sklearn import datasets

from fnett.errors import InputError
from fnett.families.sugeno.grid import RuleGrid
from fnett.families.sugeno.sugeno_gd import DescentForClasses, DescentForValues, GridNetworks
from tests.sugeno_cases import accuracy, classifier, nrmse, regressor


def test_each_class_learns_sets_of_its_own():
    inputs, labels = datasets.load_iris(return_X_y=True)
    model = classifier(inputs[::2], labels[::2], DescentForClasses)
    assert accuracy(model, inputs[1::2], labels[1::2]) > 0.93
    assert model.consequents.shape == (3, 81, 1, 5)
    assert model.parameters == 3 * (81 * 5 + 4 * 3 * 2)
    assert not np.allclose(model.centres[0], model.centres[1], atol=0.01)
    assert not np.allclose(model.precisions[0], model.precisions[1], atol=0.01)
    memberships = model.probabilities(np.random.default_rng(0).normal(0, 20, (500, 4)))
    assert memberships.min() >= 0
    assert np.allclose(memberships.sum(axis=1), 1)


def test_one_pass_for_all_classes_equals_a_pass_for_each():
    rng = np.random.default_rng(0)
    inputs, targets = rng.normal(size=(20, 2)), rng.normal(size=(3, 20))
    together, alone = GridNetworks(RuleGrid((3, 3)), 3, 1), GridNetworks(RuleGrid((3, 3)), 1, 1)
    point = together.start + 0.2 * rng.normal(size=len(together.start))
    each = [
        alone.loss_and_gradient(part, inputs, row)[1]
        for part, row in zip(np.split(point, 3), targets, strict=True)
    ]
    assert np.allclose(together.loss_and_gradient(point, inputs, targets)[1], np.concatenate(each))


@pytest.mark.parametrize("batch", [1, 16])
def test_it_fits_a_curved_surface(batch):
    inputs = np.random.default_rng(1).uniform(-2, 2, (400, 2))
    targets = np.sin(inputs[:, 0]) * inputs[:, 1]
    model = regressor(inputs[:200], targets[:200], DescentForValues, batch=batch, epochs=40)
    assert nrmse(model, inputs[200:], targets[200:]) < 0.15


def test_a_rate_that_diverges_is_named():
    inputs = np.random.default_rng(2).normal(size=(50, 2))
    with pytest.raises(InputError, match="diverged at `rate: 1000`"):
        regressor(inputs, inputs[:, 0], DescentForValues, rate=1000)
