import itertools

import numpy as np
from scipy.optimize import rosen, rosen_der

from fnett.numerics.lbfgs import lbfgs
from fnett.numerics.loop import minimise


def test_it_solves_rosenbrock_and_every_step_descends():
    points = list(itertools.islice(lbfgs(lambda x: (rosen(x), rosen_der(x)), np.full(10, -1.0)), 200))
    assert np.allclose(points[-1].x, 1, atol=1e-6)
    assert all(after.loss < before.loss for before, after in itertools.pairwise(points))


def test_a_loss_that_is_not_finite_shortens_the_step():
    def fenced(x):
        return (float((x[0] - 0.1) ** 2) if x[0] < 0.2 else float("nan")), 2 * (x - 0.1)

    assert abs(minimise(lbfgs(fenced, np.zeros(1)), steps=50).x[0] - 0.1) < 1e-8


def test_it_ends_at_once_on_a_minimum():
    solution = minimise(lbfgs(lambda x: (float(x @ x), 2 * x), np.zeros(3)), steps=50)
    assert (solution.steps, solution.reason) == (0, "converged")
