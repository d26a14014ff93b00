import numpy as np
import pandas as pd
import pytest
import yaml
from numpy.testing import assert_allclose

from fnett.errors import InputError
from fnett.fuzzy import FuzzyArray
from fnett.fuzzy.cells import cell_texts, parse_cell
from tests.expert_cases import written
from tests.fuzzy_cases import EXPERIMENTS

XY = {"inputs": ["x"], "targets": ["y"]}


def test_each_cut_is_the_range_over_the_inputs_and_constants():
    model = written("formula", XY, equations={"y": "k * x * (4 - x)"}, constants={"k": "tri(1, 2, 4)"})
    found = model.predict(pd.DataFrame({"x": ["[1, 3]", "tri(0, 1, 4)"]}), cuts=True)
    ends = found[["y_lo0", "y_lo0.5", "y_lo1", "y_hi1", "y_hi0.5", "y_hi0"]]
    assert_allclose(ends, [[3, 4.5, 6, 8, 12, 16], [0, 1.5 * 1.75, 6, 6, 12, 16]])


def test_a_row_outside_the_domain_gets_no_answer_for_that_target_alone():
    model = written("formula", XY | {"targets": ["y", "z"]}, equations={"y": "1 / x", "z": "x"})
    found = model.predict(pd.DataFrame({"x": ["tri(-1, 1, 2)", "2"]}))
    assert_allclose(found[["y_value", "z_value"]], [[np.nan, 0.75], [0.5, 2]])


@pytest.mark.parametrize("start", [{}, {"A": "tri(-3, 0, 1)", "B": "40"}])
def test_the_papers_constants_are_recovered(start):
    data = {"generator": {"name": "fuzzy-function"}}
    model = written("formula", data, equations={"y": "A * x1 + B * x2^2"}, constants=start, learn=["A", "B"])
    constants = model.saved.model.constants
    for name, true in (("A", "bell(0.6, 0.8, 0.8, 1)"), ("B", "trap(0.4, 0.5, 0.6, 0.7)")):
        assert_allclose(parse_cell(constants[name]).at().outline, parse_cell(true).at().outline, atol=1e-8)
    assert model.saved.model.parameters == 7


def test_nonlinear_constants_of_unlike_sizes_are_found_from_no_start():
    x = np.linspace(1, 60, 30)
    top, rate = FuzzyArray.triangle(4000, 5000, 5500), FuzzyArray.interval(0.04, 0.06)
    y = top * FuzzyArray(np.exp(-np.outer(x, rate.upper)), np.exp(-np.outer(x, rate.lower)))
    rows = pd.DataFrame({"x": x, "y": cell_texts(y)})
    model = written("formula", XY, rows, equations={"y": "top * exp(-rate * x)"}, learn=["top", "rate"])
    for name, true in (("top", top), ("rate", rate)):
        assert_allclose(parse_cell(model.saved.model.constants[name]).at().outline, true.outline, rtol=1e-6)


def test_on_noisy_crisp_rows_it_is_least_squares():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 5, 50)
    y = 3 * x - 2 + rng.normal(size=50)
    model = written(
        "formula", XY, pd.DataFrame({"x": x, "y": y}), equations={"y": "a * x + b"}, learn=["a", "b"]
    )
    assert_allclose(
        [float(text) for text in model.saved.model.constants.values()], np.polyfit(x, y, 1), rtol=1e-5
    )


def test_a_category_counts_as_one_or_zero():
    rows = pd.DataFrame({"soil": ["clay", "sand", "peat"] * 2, "x": [1.5, 2, 3] * 2, "y": [6.5, 2, 3] * 2})
    model = written("formula", {"targets": ["y"]}, rows, equations={"y": "x + 5 * [soil is clay]"})
    assert_allclose(model.predict(rows)["y_value"], rows["y"])


def test_the_bundled_ediav_rates_the_bundled_landfills_and_tops_out_at_1000():
    spec = yaml.safe_load((EXPERIMENTS / "ediav-formula.yaml").read_text(encoding="utf-8"))
    model = written(data=spec["data"], **spec["trainers"][0])
    rows = pd.read_csv(EXPERIMENTS.parent / "data" / "ediav.csv")
    assert_allclose(model.predict(rows)["CFIN_value"], [parse_cell(x).at().value for x in rows["CFIN"]])
    assert_allclose(model.saved.model.values(model.saved.model.input_scaler.high[None]), 1000)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"equations": {"z": "x"}}, "the target 'y' needs an equation"),
        ({"equations": {"y": "k"}, "constants": {"k": "tri(3, 2, 1)"}}, "constants.k: .* out of order"),
        ({"equations": {"y": "x"}, "constants": {"x": 1}}, "is an input"),
        ({"equations": {"y": "k"}, "learn": ["k"]}, "learning needs rows"),
    ],
)
def test_bad_options_are_refused_before_any_run(options, cause):
    with pytest.raises(InputError, match=cause):
        written("formula", XY, **options)
