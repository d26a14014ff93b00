import itertools

import numpy as np

from fnett.numerics.descent import gradient_descent


def bowl(x):
    return float(x @ x), 2 * x


def test_gradient_descent_follows_its_closed_form():
    points = list(itertools.islice(gradient_descent(bowl, np.ones(2), rate=np.array([0.1, 0.25])), 4))
    assert np.allclose([point.x for point in points], np.array([0.8, 0.5]) ** np.arange(4)[:, None])
