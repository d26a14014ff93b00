import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

from fnett.errors import InputError, OptionError
from fnett.fuzzy.extremes import least
from fnett.fuzzy.formula.parser import parse_equations


def span(text, steps=None, **boxes):
    graph, nodes = parse_equations({"result": text} | (steps or {}), list(boxes))
    low, high = np.array([np.broadcast_to(box, 2) for box in boxes.values()], dtype=float).T
    return np.ravel(graph.ranges([nodes["result"]], low[None], high[None]))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 + 2 * x - 8 / 4 / 2", 6),
        ("-x^2", -9),
        ("2^x^2", 512),
        ("2 ** -1 × X", 1.5),
        ("(-x)^3", -27),
        ("min(x, 7, 5) + max(x, 4) + abs(1 - x)", 9),
        ("log(exp(x)) + ln(1) + log10(100) + log(8, 2)", 8),
        ("sqrt(x + 1) + cbrt(-8) + root(81, 4)", 3),
        ("mean(x, 4, 8) + wmean(x, 1, 7, 3)", 11),
        ("`x` * 1.5e1 + .5 + 0 * pi", 45.5),
    ],
)
def test_crisp_values(text, value):
    assert_allclose(span(text, x=3), [value, value])


@pytest.mark.parametrize(
    ("text", "box", "ends"),
    [
        ("x * (4 - x)", (1, 3), (3, 4)),
        ("x * (4 - x)", (0.3, 2.9), (1.11, 4)),
        ("x - x", (1, 3), (0, 0)),
        ("x * x", (-1, 2), (0, 4)),
        ("x / (1 + x)", (0, 3), (0, 0.75)),
        ("x * exp(-x)", (0.1, 7), (7 * np.exp(-7), 1 / np.e)),
        ("min(x, 1 - x)", (0.1, 0.83), (0.1, 0.5)),
        # Interval arithmetic alone would see a zero under the line, or a negative number under the root.
        ("1 / (x^2 - x + 1)", (0, 2), (1 / 3, 4 / 3)),
        ("sqrt(x^2 - 2 * x + 5)", (0, 4), (2, 13**0.5)),
    ],
)
def test_a_repeated_variable_is_one_variable(text, box, ends):
    assert_allclose(span(text, x=box), ends, atol=1e-8)


def test_a_variable_stays_one_through_a_chain_in_any_order():
    steps = {"rest": "4 - product", "product": "a * b"}
    assert_allclose(span("product * rest", steps, a=(1, 1.5), b=(1, 2)), (3, 4))


@pytest.mark.parametrize(
    "text", ["1 / x", "log(x + 1)", "sqrt(x)", "x^-2", "exp(1000 * x)", "min(0, 1 / (x*x - x))"]
)
def test_there_is_no_range_where_the_formula_is_undefined_inside(text):
    assert np.isnan(span(text, x=(-1, 2))).all()


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("x*y - x^2 + y*z - y^2/2", lambda x, y, z: x * y - x**2 + y * z - y**2 / 2),
        ("(x - y)^2 * exp(-z*x) + y", lambda x, y, z: (x - y) ** 2 * np.exp(-z * x) + y),
        ("max(x*z, -y) - abs(x - z)", lambda x, y, z: np.maximum(x * z, -y) - abs(x - z)),
        ("(3 + x)^y / (1 + y^2) - z", lambda x, y, z: (3 + x) ** y / (1 + y**2) - z),
    ],
)
def test_ranges_agree_with_a_dense_grid(text, function):
    low, high = np.sort(np.random.default_rng(0).uniform(-2, 2, (2, 30, 3)), axis=0)
    graph, nodes = parse_equations({"f": text}, ["x", "y", "z"])
    for a, b, lower, upper in zip(low, high, *graph.ranges([nodes["f"]], low, high), strict=True):
        values = function(*np.meshgrid(*np.linspace(a, b, 61).T, sparse=True))
        slack = np.ptp(values)
        assert -1e-9 < values.min() - lower < 0.02 * slack
        assert -1e-9 < upper - values.max() < 0.02 * slack


@pytest.mark.parametrize("count", [3, 14])
def test_a_mean_with_fuzzy_weights_has_the_range_of_its_corners(count):
    rng = np.random.default_rng(count)
    values, weights = np.sort(rng.uniform(0.1, 5, (2, count, 2)))
    boxes = {f"{kind}{i}": pair[i] for i in range(count) for kind, pair in (("x", values), ("w", weights))}
    corners = np.array(list(itertools.product(*weights)))
    means = corners @ values / corners.sum(axis=1, keepdims=True)
    assert_allclose(span(f"wmean({', '.join(boxes)})", **boxes), [means[:, 0].min(), means[:, 1].max()])


def test_the_search_finds_each_goal_and_tells_of_holes():
    def costs(points, boxes):
        bowl = ((points - [0.3, 0.4]) ** 2).sum(axis=1) + boxes
        return np.column_stack([bowl, np.where(points[:, 0] < 0.9, -points[:, 1], np.nan)])

    low, high = np.array([[0, 0], [0.5, 0.2], [1, 1]]), np.array([[1, 1], [0.5, 0.9], [1, 1]])
    values, defined = least(costs, low, high, np.full((3, 2), 3), 8)
    assert_allclose(values, [[0, -1], [1.04, -0.9], [2.85, np.nan]], atol=1e-11)
    assert defined.tolist() == [[True, False], [True, True], [True, False]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x +", "at the end"),
        ("", "at the end"),
        ("2 x", r"an operator such as \* before 'x'"),
        ("x (4 - x)", "an operator"),
        ("(x", "closing bracket"),
        ("xx", "'xx' is no input, constant or equation"),
        ("sqr(x)", "did you mean 'sqrt'"),
        ("wmean(x, 1, 2)", "is written as"),
        ("tri(1, 2, 3)", "under `constants`"),
        ("__import__('os').getcwd()", "no function '__import__'"),
        ("x.real", "an operator"),
        ("result + 1", "depends on itself"),
        ("1e999", "larger than"),
        pytest.param("(" * 999 + "x" + ")" * 999, "limit of 50", id="deep"),
        pytest.param("+".join("x" * 6000), "limit of 5,000", id="many"),
        pytest.param("x" * 30_000, "limit of 20,000", id="long"),
    ],
)
def test_a_bad_equation_says_which_and_why(text, cause):
    with pytest.raises(OptionError, match=cause) as caught:
        span(text, x=1)
    assert caught.value.place == ("equations", "result")


def test_a_long_chain_that_doubles_at_each_step_is_quick():
    steps = {f"s{i + 1}": f"(s{i} + s{i}) / 2" for i in range(300)}
    assert_allclose(span("s300", steps, s0=(1, 2)), (1, 2))
    with pytest.raises(InputError, match="has this name already"):
        span("s0", {"s0": "1"}, s0=1)
