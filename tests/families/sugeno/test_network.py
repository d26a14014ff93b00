import numpy as np
import pytest

from fnett.families.sugeno.goals import ClassGoal, ValueGoal
from fnett.families.sugeno.grid import Grid
from fnett.families.sugeno.network import Networks, expand
from fnett.families.sugeno.polish import polish
from fnett.families.sugeno.premises import Premises, k_means
from fnett.families.sugeno.prior import Prior
from fnett.families.sugeno.sugeno_gd import GridNetworks
from tests.sugeno_cases import numeric_gradient

INPUTS = np.random.default_rng(0).normal(size=(30, 3))


def random_premises(rules, networks, rng):
    if isinstance(rules, Grid):
        return Premises.on_grid(rules, INPUTS, networks)
    return Premises(rng.normal(size=(networks, rules, 3)), rng.uniform(0.3, 2, (networks, rules, 3)), None)


@pytest.mark.parametrize("rules", [1, 2, 7])
def test_outputs_are_the_normalised_product_of_gaussians(rules):
    rng = np.random.default_rng(1)
    sets = random_premises(rules, 2, rng)
    networks = Networks(
        sets.centres, sets.precisions, rng.normal(size=(2, rules)), rng.normal(size=(2, rules, 4, 4))
    )
    outputs = networks.outputs(INPUTS)
    for index, (centres, precisions, log_weights, consequents) in enumerate(zip(*networks, strict=True)):
        for row, x in enumerate(INPUTS):
            firing = np.exp(log_weights) * np.exp(-0.5 * precisions * (x - centres) ** 2).prod(axis=1)
            assert np.allclose(outputs[index, :, row], firing @ (consequents @ [*x, 1]) / firing.sum())


@pytest.mark.parametrize("rules", [2, 7, Grid((2, 1, 3))])
@pytest.mark.parametrize("goal", [ClassGoal(np.arange(30) % 3, 3), ValueGoal(np.sin(INPUTS))])
def test_the_penalised_gradient_matches_finite_differences(rules, goal):
    rng = np.random.default_rng(2)
    prior = Prior(random_premises(rules, 2, rng), 3, penalty=0.7)

    def loss_and_gradient(vector):
        networks, cost, to_vector = prior.networks(vector)
        outputs, to_networks = networks.forward(expand(INPUTS))
        losses, errors = goal.losses(outputs, goal.targets(np.arange(30)), np.array([[0.5], [1], [2]]))
        return losses.sum() + cost, to_vector(to_networks(errors))

    point = 0.1 * rng.normal(size=len(prior.units))
    expected = numeric_gradient(lambda vector: loss_and_gradient(vector)[0], point)
    assert np.allclose(loss_and_gradient(point)[1], expected, atol=1e-4)


def test_the_papers_gradient_matches_finite_differences():
    rng = np.random.default_rng(3)
    problem, targets = GridNetworks(Grid((2, 3, 2)), 3, 1), rng.normal(size=(3, 30))
    point = problem.start + 0.2 * rng.normal(size=len(problem.start))
    expected = numeric_gradient(lambda vector: problem.loss_and_gradient(vector, INPUTS, targets)[0], point)
    assert np.allclose(problem.loss_and_gradient(point, INPUTS, targets)[1], expected, atol=1e-7)


def test_polishing_leaves_no_gradient_in_the_consequents():
    prior = Prior(random_premises(3, 1, np.random.default_rng(4)), 2, penalty=0.5)
    targets, spread = np.sin(INPUTS[:, :2]).T, np.array([[0.01], [0.1]])
    losses = []
    vector = polish(
        prior, prior.start(np.ones((1, 3))), INPUTS, targets, spread, 5, lambda loss: losses.append(loss)
    )
    networks, _, to_vector = prior.networks(vector)
    outputs, to_networks = networks.forward(expand(INPUTS))
    gradient = to_vector(to_networks((outputs - targets) / spread))
    assert np.abs(gradient[-2 * prior.coefficients :]).max() < 1e-4
    assert losses[-1] < 0.9 * losses[0]


def test_a_grid_pairs_every_set_with_every_other_and_neighbours_cross_at_one_half():
    grid = Grid((2, 4, 3))
    assert (grid.set_of_rule - [0, 2, 6]).tolist() == [list(place) for place in np.ndindex(2, 4, 3)]
    centres, widths = grid.even_partition(np.zeros(3), np.full(3, 6.0))
    assert centres.tolist() == [0, 6, 0, 2, 4, 6, 0, 3, 6]
    assert np.allclose(np.exp(-0.5 * (np.array([3, 1, 1.5]) / widths[[0, 2, 6]]) ** 2), 0.5)


def test_k_means_finds_separate_clusters():
    rng = np.random.default_rng(5)
    points = 10.0 * (np.arange(400) % 8)[:, None] + rng.normal(size=(400, 2))
    assert np.allclose(np.sort(k_means(points, 8, rng)[:, 0]), 10 * np.arange(8), atol=0.5)
