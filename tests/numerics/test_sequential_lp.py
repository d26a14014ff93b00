import numpy as np
from numpy.testing import assert_allclose

from fnett.numerics.loop import minimise
from fnett.numerics.sequential_lp import sequential_lp


def solve(residuals, start, **more):
    def misses(x):
        return np.hstack([residuals(x), -residuals(x)])

    start = np.array(start, dtype=float)
    return minimise(
        sequential_lp(misses, start, low=0 * start, high=0 * start + 1, **more), steps=50, goal=1e-10
    )


def test_it_solves_equations_in_a_few_steps():
    found = solve(lambda x: np.column_stack([np.hypot(*x.T) - 1, x[:, 0] - 0.6]), [0.1, 0.2])
    assert_allclose(found.x, [0.6, 0.8])
    assert found.steps < 8


def test_the_smallest_change_uses_the_strongest_variable_up_to_its_bound():
    origin = np.full(3, 0.5)
    found = solve(lambda x: (x - 0.5) @ [[1], [4], [-2]] - 2.5, [0.9, 0.1, 0.9], origin=origin, price=1e-3)
    assert_allclose(found.x, [0.5, 1, 0.25], atol=1e-7)


def test_runs_stay_in_order_and_ties_come_apart():
    assert_allclose(solve(lambda x: x - [0.2, 0.7], [0.5, 0.5], run=2).x, [0.2, 0.7])
    assert_allclose(solve(lambda x: x - [0.7, 0.2], [0.1, 0.9], run=2).x, [0.45, 0.45], atol=1e-7)
