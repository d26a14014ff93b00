import operator

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from fnett.errors import InputError
from fnett.fuzzy import FuzzyArray

numbers = arrays(float, (3, 8), elements=st.floats(-1e6, 1e6)).map(
    lambda x: FuzzyArray.from_outline(np.sort(x))
)
seeded = settings(derandomize=True, deadline=None, max_examples=60)


def random_numbers(rng, shape, cuts=4):
    return FuzzyArray.from_outline(np.sort(rng.normal(size=(*shape, 2 * cuts))))


def inside(x, share):
    return (x.lower + share * (x.upper - x.lower)).clip(x.lower, x.upper)


def test_product_of_triangles_is_exact_on_each_cut():
    product = FuzzyArray.triangle(1, 2, 3) * FuzzyArray.triangle(-2, -1, 1)
    assert_allclose([product.alpha_cut(alpha) for alpha in (0, 0.5, 1)], [(-6, 3), (-3.75, 0), (-2, -2)])


def test_bell_has_the_published_cut():
    assert_allclose(
        FuzzyArray.bell(0.6, 0.8, 0.8, 1, cuts=5).alpha_cut(0.25), (0.670711, 0.929289), atol=1e-6
    )


@pytest.mark.parametrize("cuts", [2, 7, 11, 50])
@pytest.mark.parametrize("shape", [FuzzyArray.trapezoid, FuzzyArray.bell])
def test_rounding_never_refuses_a_triangle(shape, cuts):
    rng = np.random.default_rng(0)
    peak = rng.normal(size=10_000) * 10.0 ** rng.integers(-9, 10, 10_000)
    left, right = rng.random((2, 10_000)) * rng.choice([0, 1e-16, 1e-9, 1], (2, 10_000))
    triangles = shape(peak - left, peak, peak, peak + right, cuts).resample(13)
    assert_array_equal(triangles.core, (peak, peak))
    assert_array_equal(triangles.support, (peak - left, peak + right))


@pytest.mark.parametrize(
    ("lower", "upper"),
    [
        ([0, 2], [3, 1]),
        ([1, 0], [2, 2]),
        ([0, 0], [1, 2]),
        ([0, np.nan], [1, 1]),
        ([-np.inf, 0], [1, 1]),
        ([0], [1]),
    ],
)
def test_invalid_ends_are_refused(lower, upper):
    with pytest.raises(InputError):
        FuzzyArray(lower, upper)


@seeded
@given(numbers, numbers, st.floats(0, 1), st.floats(0, 1))
@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul])
def test_results_enclose_the_operands_points_and_no_more(operation, x, y, s, t):
    result = operation(x, y)
    point = operation(inside(x, s), inside(y, t))
    assert ((result.lower <= point) & (point <= result.upper)).all()
    corners = [operation(a, b) for a in (x.lower, x.upper) for b in (y.lower, y.upper)]
    assert_array_equal([result.lower, result.upper], [np.min(corners, axis=0), np.max(corners, axis=0)])


@pytest.mark.parametrize("exponent", [0, 1, 2, 3, 4])
def test_powers_are_the_range_over_each_cut(exponent):
    x = random_numbers(np.random.default_rng(1), (20,))
    values = np.array([inside(x, share) ** exponent for share in np.linspace(0, 1, 2001)])
    assert_allclose(
        [(x**exponent).lower, (x**exponent).upper], [values.min(axis=0), values.max(axis=0)], atol=1e-5
    )


def test_division_and_crisp_operands():
    x = FuzzyArray.triangle(1, 2, 4, cuts=2)
    assert_allclose((8 / x).outline, [2, 4, 4, 8])
    assert_allclose((x / -2).outline, [-2, -1, -1, -0.5])
    assert_allclose((x**-1).outline, [0.25, 0.5, 0.5, 1])
    assert_allclose((np.array([1, 5]) - x).outline, [[-3, -1, -1, 0], [1, 3, 3, 4]])
    with pytest.raises(ZeroDivisionError):
        x / (x - 2)
    with pytest.raises(InputError, match="2 and 11 cuts"):
        x + FuzzyArray.crisp(1)


def test_matrix_product_is_a_sum_of_products():
    rng = np.random.default_rng(2)
    x, w = random_numbers(rng, (5, 3)), random_numbers(rng, (3, 2))
    assert_allclose((x @ w).outline, (x[:, :, None] * w).sum(axis=1).outline)
    assert_allclose((x @ [1, -2, 0]).outline, (x[:, 0] - 2 * x[:, 1]).outline)


@seeded
@given(numbers, numbers)
def test_necessary_subtraction_undoes_addition(x, y):
    assert_allclose((x + y).necessary_minus(y).outline, x.outline, atol=1e-8)


def test_necessary_subtraction_gives_the_nearest_number_where_none_solves_it():
    narrow, wide = FuzzyArray.trapezoid(0, 4, 5, 6, cuts=2), FuzzyArray.trapezoid(0, 1, 4, 9, cuts=2)
    assert_allclose(narrow.necessary_minus(wide).outline, [0, 2, 2, 2])


def test_consistency_is_the_highest_level_of_overlap():
    rng = np.random.default_rng(3)
    x, y = random_numbers(rng, (200,)) + rng.normal(0, 2, 200), random_numbers(rng, (200,))
    fine_x, fine_y = x.resample(1000), y.resample(1000)
    overlap = (fine_x.lower <= fine_y.upper) & (fine_y.lower <= fine_x.upper)
    assert_allclose(x.consistency(y), (overlap * fine_x.alphas).max(axis=1), atol=2e-3)
    assert FuzzyArray.crisp([1, 2]).consistency(FuzzyArray.crisp(1)).tolist() == [1, 0]


def test_value_and_ambiguity():
    x = FuzzyArray.trapezoid(0, 2, 3, 9)
    assert_allclose([x.value, x.ambiguity], [3.5, 5])
