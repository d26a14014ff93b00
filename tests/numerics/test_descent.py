import itertools

import numpy as np

from fnett.numerics.descent import adam, gradient_descent


def bowl(x):
    return float(x @ x), 2 * x


def test_gradient_descent_follows_its_closed_form():
    points = list(itertools.islice(gradient_descent(bowl, np.ones(2), rate=np.array([0.1, 0.25])), 4))
    assert np.allclose([point.x for point in points], np.array([0.8, 0.5]) ** np.arange(4)[:, None])


def test_adam_first_moves_by_its_rate_and_rests_once_annealed():
    points = list(itertools.islice(adam(bowl, np.array([3.0, -0.5]), rate=0.1, anneal_over=300), 303))
    assert np.allclose(points[1].x, [2.9, -0.4])
    assert points[-1].loss < 1e-8
    assert np.array_equal(points[-1].x, points[-2].x)
