import numpy as np
import pytest

from fnett.data.features import Feature
from fnett.families.sugeno.curves import Curve
from fnett.families.sugeno.grid import RuleGrid
from fnett.families.sugeno.network import Networks
from fnett.families.sugeno.sugeno_gd import GridNetworks
from tests.sugeno_cases import numeric_gradient

INPUTS = np.random.default_rng(0).normal(size=(30, 3))


@pytest.mark.parametrize("rules", [1, 2, 7])
def test_outputs_are_the_normalised_product_of_gaussians(rules):
    rng = np.random.default_rng(1)
    premises = rng.normal(size=(2, rules, 3)), rng.uniform(0.3, 2, (2, rules, 3)), rng.normal(size=(2, rules))
    networks = Networks(*premises, rng.normal(size=(2, rules, 4, 4)))
    outputs = networks.outputs(
        INPUTS, (Curve(column=1, knots=np.array([-9.0, 0, 9]), heights=np.array([9.0, 0, 9])),)
    )
    for index, (centres, precisions, log_weights, consequents) in enumerate(zip(*networks, strict=True)):
        for row, x in enumerate(INPUTS):
            firing = np.exp(log_weights) * np.exp(-0.5 * precisions * (x - centres) ** 2).prod(axis=1)
            assert np.allclose(
                outputs[index, :, row],
                firing @ (consequents @ [x[0], x[1] + abs(x[1]), x[2], 1]) / firing.sum(),
            )


def test_the_papers_gradient_matches_finite_differences():
    rng = np.random.default_rng(3)
    problem, targets = GridNetworks(RuleGrid((2, 3, 2)), 3, 1), rng.normal(size=(3, 30))
    point = problem.start + 0.2 * rng.normal(size=len(problem.start))
    expected = numeric_gradient(lambda vector: problem.loss_and_gradient(vector, INPUTS, targets)[0], point)
    assert np.allclose(problem.loss_and_gradient(point, INPUTS, targets)[1], expected, atol=1e-7)


def test_a_grid_pairs_every_set_with_every_other_and_neighbours_cross_at_one_half():
    grid = RuleGrid((2, 4, 3))
    assert (grid.set_of_rule - [0, 2, 6]).tolist() == [list(place) for place in np.ndindex(2, 4, 3)]
    centres, widths = grid.even_partition(np.zeros(3), np.full(3, 6.0))
    assert centres.tolist() == [0, 6, 0, 2, 4, 6, 0, 3, 6]
    assert np.allclose(np.exp(-0.5 * (np.array([3, 1, 1.5]) / widths[[0, 2, 6]]) ** 2), 0.5)


def test_a_grid_gives_two_categories_two_sets_and_other_indicators_one():
    features = [
        Feature("age"),
        Feature("age", "gap", "missing"),
        Feature("sex", "category", "male", "female"),
        *(Feature("port", "category", level) for level in "CQS"),
    ]
    assert RuleGrid.checked(3, features, 1).sets == (3, 1, 2, 1, 1, 1)
    assert RuleGrid.checked((4, 1, 3), features, 1).sets == (4, 1, 1, 1, 1, 1)
