import numpy as np
import pytest
from scipy.optimize import lsq_linear

from fnett.numerics.levenberg_marquardt import levenberg_marquardt
from fnett.numerics.loop import minimise
from fnett.numerics.rprop import rprop


def solved(residuals, jacobian, start, **options):
    def normal_equations(x):
        return jacobian(x).T @ jacobian(x), jacobian(x).T @ residuals(x)

    points = levenberg_marquardt(lambda x: np.sum(residuals(x) ** 2), normal_equations, start, **options)
    return minimise(points, steps=200)


def linear_system(seed):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(30, 8)) @ rng.normal(size=(8, 8)), rng.normal(size=30)


def test_rosenbrock():
    found = solved(
        lambda x: np.array([10 * (x[1] - x[0] ** 2), 1 - x[0]]),
        lambda x: np.array([[-20 * x[0], 10], [-1, 0]]),
        np.array([-1.2, 1]),
    )
    assert found.x == pytest.approx([1, 1])
    assert found.reason == "converged"


def test_ridge_regression():
    a, b = linear_system(0)
    found = solved(lambda x: a @ x - b, lambda x: a, np.zeros(8), ridge=3.0)
    assert found.x == pytest.approx(np.linalg.solve(a.T @ a + 3 * np.eye(8), a.T @ b), abs=1e-7)


@pytest.mark.parametrize("seed", range(5))
def test_bounds_agree_with_scipy(seed):
    a, b = linear_system(seed)
    lower = np.array([-np.inf, 0, 0, 0, 0.1, 0.1, -0.1, -0.1])
    expected = lsq_linear(a, b, (lower, np.inf), method="bvls").x
    assert (expected == lower).any()
    assert solved(lambda x: a @ x - b, lambda x: a, np.ones(8), lower=lower).x == pytest.approx(
        expected, abs=1e-6
    )


@pytest.mark.parametrize("seed", range(5))
def test_weights_settle_at_a_kink_where_the_plain_method_stalls(seed):
    """|Ax - b|^2 + (sum |x| + 1)^2 is convex, and is non-negative least squares in x's two parts."""
    a, b = linear_system(seed)
    parts = lsq_linear(
        np.vstack([np.hstack([a, -a]), np.full(16, 3)]), np.append(b, -1), (0, np.inf), method="bvls"
    )
    problem = (
        lambda x: np.append(a @ x - b, 3 * np.abs(x).sum() + 1),
        lambda x: np.vstack([a, np.copysign(3, x)]),
        np.ones(8),
    )
    found = solved(*problem, kinks=np.ones(8, dtype=bool))
    assert found.loss == pytest.approx(2 * parts.cost, rel=1e-9)
    assert (found.x == 0).any()
    assert solved(*problem).loss > found.loss * (1 + 1e-6)


def test_rprop_ignores_the_scale_of_a_gradient_and_keeps_bounds():
    scales, centre = np.array([1e-8, 1, 1e8]), np.array([2.0, -1, 0.5])

    def bowl(x):
        return float(scales @ (x - centre) ** 2), 2 * scales * (x - centre)

    *_, last = (point for point, _ in zip(rprop(bowl, np.ones(3), lower=0.0), range(150), strict=False))
    assert last.x == pytest.approx([2, 0, 0.5], abs=1e-6)
