import numpy as np
import pytest
from numpy.testing import assert_allclose

from fnett.data.fuzzy_rows import FuzzyData
from fnett.errors import InputError
from fnett.families.fuzzynet.linear import FuzzyLinear
from fnett.fuzzy import FuzzyArray
from fnett.interfaces.trainer import unobserved
from tests.fuzzy_cases import experiment, from_spec


def trapezoids(rng, *shape):
    return FuzzyArray.from_outline(np.sort(rng.normal(size=(*shape, 4)))).resample(11)


def fit(x, y, **options):
    return FuzzyLinear(**options).fit(FuzzyData.from_arrays(x, y), None, unobserved)


def test_without_ridge_it_is_least_squares_on_the_corners():
    rng = np.random.default_rng(0)
    x, y = trapezoids(rng, 60, 3), trapezoids(rng, 60, 2)
    design = np.column_stack([x.resample(2).outline.reshape(60, -1), np.ones(60)])
    expected = design @ np.linalg.lstsq(design, y.outline.reshape(60, -1))[0]
    assert_allclose(
        fit(x, y, ridge=0).model.predict(x).outline, np.sort(expected.reshape(60, 2, -1)), atol=1e-9
    )


def test_it_recovers_interval_arithmetic_and_shows_its_slopes():
    rng = np.random.default_rng(1)
    x, new = trapezoids(rng, 30, 2), trapezoids(rng, 30, 2)
    model = fit(x, x @ [[2], [-3]] + 1).model
    assert_allclose(model.predict(new).outline, (new @ [[2], [-3]] + 1).outline, atol=1e-6)
    assert_allclose(model.weight_table(["a", "b"], ["y"])["slope"], [2, -3], atol=1e-6)


def test_the_chosen_ridge_has_the_least_leave_one_out_error():
    rng = np.random.default_rng(2)
    x = rng.random((12, 6))
    x = (x - x.min(axis=0)) / np.ptp(x, axis=0)
    y = x[:, :1] + rng.normal(0, 0.2, (12, 1))

    def left_out_error(ridge):
        design, penalty = np.column_stack([x, np.ones(12)]), np.diag([12 * ridge] * 6 + [0])
        others = [(np.delete(design, row, 0), np.delete(y, row)) for row in range(12)]
        weights = np.array([np.linalg.solve(a.T @ a + penalty, a.T @ b) for a, b in others])
        return np.sum((np.vecdot(design, weights) - y[:, 0]) ** 2)

    ridge = fit(FuzzyArray.crisp(x), FuzzyArray.crisp(y)).chosen["ridge"]
    assert left_out_error(ridge) < min(left_out_error(ridge * 3), left_out_error(ridge / 3))


@pytest.mark.parametrize("rows", [1, 2, 5, 50])
@pytest.mark.parametrize("ridge", ["auto", 0])
def test_awkward_columns_and_few_rows(rows, ridge):
    x = trapezoids(np.random.default_rng(3), rows)
    inputs = FuzzyArray.stack([x, x, 0 * x + 7, x + 1e9], axis=1)
    targets = FuzzyArray.stack([2 * x + 1e9, 0 * x + 3], axis=1)
    predicted = fit(inputs, targets, ridge=ridge).model.predict(inputs)
    slack = 1e-4 if rows == 50 or ridge == 0 else np.ptp(targets.outline[:, 0])
    assert_allclose(predicted.outline, targets.outline, rtol=0, atol=slack)


def test_too_many_weights_are_refused():
    with pytest.raises(InputError, match="the limit is"):
        FuzzyLinear(cuts=1001).check(experiment("ediav")[1])


def test_china_temperatures(public_data):
    public_data("china_temp.csv")
    _, data = from_spec("benchmarks/china-temp-folds.yaml")
    train, test = data.take(np.arange(675)), data.take(np.arange(675, 899))
    predicted = FuzzyLinear().fit(train, None, unobserved).model.predict(test.inputs(11)).outline
    true, mean = test.targets(11).outline, train.targets(11).outline.mean(axis=0)
    assert np.linalg.norm(predicted - true) / np.linalg.norm(mean - true) == pytest.approx(0.28, abs=0.01)
