"""The compiled training step, against `Networks` and finite differences."""

import numpy as np
import pytest
from scipy.special import log_softmax

from fnett.families.sugeno import kernels, premises, tuning
from fnett.families.sugeno.curves import NO_KNOTS, Knots
from fnett.families.sugeno.grid import RuleGrid
from fnett.families.sugeno.likelihoods import Categorical, Gaussian, targets_of
from fnett.families.sugeno.network import expand
from fnett.families.sugeno.projection import variable_projection
from fnett.families.sugeno.shrinkage import Member, Shrinkage
from fnett.families.sugeno.stochastic import Descent, Examples, descend
from fnett.interfaces.trainer import unobserved
from tests.sugeno_cases import numeric_gradient

ROWS = np.arange(60)
INPUTS = np.c_[np.random.default_rng(0).normal(size=(60, 2)), ROWS % 2]
KNOTS = Knots.at_quantiles(INPUTS)
CLASSES, VALUES = Categorical(ROWS % 3, np.array([0.5, 1, 1.5])), Gaussian(np.sin(INPUTS))
VARIANCES = np.array([[0.5], [1], [2]])


def random_member(rules, likelihood, knots=KNOTS):
    rng = np.random.default_rng(1)
    if isinstance(rules, RuleGrid):
        start = premises.on_grid(rules, INPUTS)
    else:
        start = premises.at_clusters(rules, INPUTS, INPUTS[:, :1], np.ones(3), 1.0, rng)
    shrinkage = Shrinkage(start, knots, likelihood, penalty=0.7)
    return Member(shrinkage, 0.2 * rng.normal(size=len(shrinkage.units)))


def examples(likelihood):
    known = likelihood.targets, likelihood.target_of_row, likelihood.weights
    return Examples(KNOTS.locate(INPUTS), *known, likelihood.variances(VARIANCES))


def plain_loss(member):
    likelihood, (network, curves) = member.shrinkage.likelihood, member.network()
    outputs, targets = network.outputs(INPUTS, curves)[0], targets_of(likelihood, ROWS).T
    if likelihood is VALUES:
        return 0.5 * np.sum((outputs - targets) ** 2 / VARIANCES)
    return -np.sum(likelihood.weights * targets * log_softmax(outputs, axis=0))


@pytest.mark.parametrize("rules", [1, 5, RuleGrid((3, 1, 2))])
@pytest.mark.parametrize("likelihood", [CLASSES, VALUES])
def test_outputs_loss_and_gradient_match_the_plain_ones(rules, likelihood):
    member, (located, *known) = random_member(rules, likelihood), examples(likelihood)
    network, curves = member.network()
    assert np.allclose(member.outputs(located), network.outputs(INPUTS, curves)[0], atol=1e-4)
    start = member.shrinkage.start
    loss, slopes = kernels.on_batch(
        kernels.network_of(member.departures, start), (tuple(located), *known), ROWS
    )
    assert loss == pytest.approx(plain_loss(member), rel=1e-4)
    expected = numeric_gradient(lambda vector: plain_loss(member._replace(vector=vector)), member.vector)
    gradient = kernels.in_departures(member.departures, start, slopes) * member.shrinkage.units
    assert np.allclose(gradient, expected, atol=1e-4 * np.abs(expected).max())


@pytest.mark.parametrize("likelihood", [CLASSES, VALUES])
def test_descent_ends_where_loss_plus_cost_is_flat(likelihood):
    def steepness(member):
        def total(vector):
            return plain_loss(member._replace(vector=vector)) + member._replace(vector=vector).cost

        return np.abs(numeric_gradient(total, member.vector)).max()

    start = random_member(2, likelihood)
    (end,) = descend(
        [Descent(start, examples(likelihood), ROWS, 2000, tuning.RATE / 4)], unobserved, reports=3
    )
    assert steepness(end) < 0.02 < 1 < steepness(start)


def test_projection_leaves_no_gradient_in_the_consequents():
    start, losses = random_member(3, VALUES, NO_KNOTS), []
    end = variable_projection(start, INPUTS, VALUES.targets.T, VARIANCES, 5, lambda loss: losses.append(loss))
    expected = numeric_gradient(
        lambda vector: plain_loss(end._replace(vector=vector)) + end._replace(vector=vector).cost, end.vector
    )
    outputs, backward = end.network()[0].forward(expand(INPUTS))
    assert np.allclose(end.gradient(backward((outputs - VALUES.targets.T) / VARIANCES)), expected, atol=1e-5)
    assert np.abs(expected[-3 * end.shrinkage.coefficients :]).max() < 1e-4
    assert losses[-1] < 0.95 * losses[0]


def test_dropping_rules_or_curves_leaves_the_others_as_they_were():
    member, kept = random_member(4, VALUES), np.array([True, False, False, True])
    network, curves = member.network()
    fewer, (curve,) = member.with_rules(kept).rebuilt(Knots({1: KNOTS.of_column[1]}), 2.0).network()
    assert all(np.array_equal(part, whole[:, kept]) for part, whole in zip(fewer, network, strict=True))
    assert np.array_equal(curve.heights, curves[1].heights)
