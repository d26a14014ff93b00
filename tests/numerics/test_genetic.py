from itertools import islice

import numpy as np
from numpy.testing import assert_allclose

from fnett.numerics.genetic import fittest, generations
from fnett.numerics.loop import minimise


def evolve(losses, genes, **more):
    rng = np.random.default_rng(0)
    limit = np.full(genes, 5.0)
    return generations(losses, rng.uniform(-5, 5, (100, genes)), rng, low=-limit, high=limit, **more)


def test_it_finds_the_global_minimum_among_many():
    def rastrigin(x):
        return np.sum((x - 1) ** 2 + 10 * (1 - np.cos(2 * np.pi * x)), axis=1)

    assert_allclose(minimise(fittest(evolve(rastrigin, 3)), steps=200).x, 1, atol=1e-3)


def test_bounds_whole_genes_and_elitism_hold_in_every_generation():
    whole = np.array([True, False, False])
    history = list(islice(evolve(lambda x: np.sum((x - [2.4, 9, 0.3]) ** 2, axis=1), 3, whole=whole), 80))
    everyone = np.concatenate([population for population, _ in history])
    assert (np.abs(everyone) <= 5).all()
    assert (everyone[:, 0] % 1 == 0).all()
    assert (np.diff([loss[0] for _, loss in history]) <= 0).all()
    assert_allclose(history[-1][0][0], [2, 5, 0.3], atol=1e-4)


def test_losses_that_are_not_finite_rank_last():
    best = minimise(fittest(evolve(lambda x: np.where(x[:, 0] < 1, np.nan, x[:, 0]), 1)), steps=50)
    assert 1 <= best.loss < 1.01
