import itertools

import numpy as np
import pandas as pd
import pytest

from fnett.data.fuzzy_rows import FuzzyData
from fnett.data.table import Table
from fnett.families.fuzzynet.fuzzy_lm import FuzzyLM
from fnett.families.fuzzynet.widening import extended
from fnett.fuzzy import FuzzyArray
from fnett.tasks.contract import PredictOptions
from tests.fuzzy_cases import load
from tests.network_cases import fit

X = np.arange(1.0, 11)[:, None]
SHAPES = {
    "crisp": FuzzyArray.crisp(X),
    "interval": FuzzyArray.interval(X - 0.5, X + 0.5),
    "triangle": FuzzyArray.triangle(X - 0.5, X, X + 0.25),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("options", [{"cuts": 3, "hidden": ()}, {"propagation": "direct", "hidden": ()}])
def test_a_wider_input_gives_the_range_of_the_line(shape, options):
    fitted = fit(FuzzyLM(**options), FuzzyData.from_arrays(SHAPES[shape], 1 - 2 * SHAPES[shape]))
    wide = FuzzyArray.trapezoid([[2], [1]], [[2], [4]], [[8], [4]], [[8], [9]], fitted.model.cuts)
    found, true = fitted.model.predict(wide).outline, (1 - 2 * wide).outline
    assert found[..., [0, -1]] == pytest.approx(true[..., [0, -1]], abs=0.2)
    if "propagation" in fitted.chosen:  # of forms that tie, one that encloses, which also narrows the core
        assert found == pytest.approx(true, abs=1e-4)


def test_each_cut_is_the_range_of_a_bent_function_over_its_box():
    def surface(a, b, c):
        return np.sin(5 * a) + (a - 0.4) * (b - 0.5) - 2 * (c - 0.3) ** 2

    corners = np.sort(np.random.default_rng(0).uniform(size=(20, 3, 4)))
    inputs = FuzzyArray.from_outline(corners).resample(3)
    answers = extended(
        lambda x: surface(*x.swapaxes(0, 1))[:, None], inputs, np.zeros((3, 3)), np.zeros(3, bool)
    )
    for row, cut in np.ndindex(20, 3):
        axes = np.linspace(inputs.lower[row, :, cut], inputs.upper[row, :, cut], 41).T
        values = surface(*np.meshgrid(*axes))
        assert answers[row, 0, [cut, -1 - cut]] == pytest.approx([values.min(), values.max()], abs=2e-3)


def answers(task, model, **columns):
    return task.predict(model, Table.from_frame(pd.DataFrame(columns)), PredictOptions())


def test_gaps_in_training_do_not_teach_that_width_is_harmless_and_a_constant_has_no_effect():
    x = np.linspace(0, 10, 30)
    frame = pd.DataFrame({"x": np.where(np.arange(30) == 14, np.nan, x), "same": "[1, 2]", "y": 2 * x + 50})
    task, rows = load(frame, targets=["y"], inputs=["x", "same"])
    model = fit(FuzzyLM(cuts=2), rows).model
    found = answers(task, model, x=["[2, 8]", "[2, 8]", None], same=["[1, 2]", "[-50, 90]", "7"])
    assert found[["y_lo0", "y_hi0"]].to_numpy().ravel() == pytest.approx([54, 66, 54, 66, 50, 70], abs=0.3)


LEVELS = ["low", "fair", "high", "top"]


def table_of_words(skipped=()):
    cells = [cell for cell in itertools.product(range(4), repeat=2) if cell not in skipped]
    frame = pd.DataFrame([(LEVELS[a], LEVELS[b], LEVELS[max(a, b) if a + b != 3 else 0]) for a, b in cells])
    variables = {name: {"range": [0, 7], "labels": LEVELS} for name in "aby"}
    return frame.set_axis(list("aby"), axis=1), variables


def test_a_table_of_words_gets_its_own_rows_and_leaves_the_others_to_the_network():
    frame, variables = table_of_words(skipped=[(1, 1)])
    task, rows = load(frame, targets=["y"], variables=variables)
    model = fit(FuzzyLM(cuts=3), rows).model
    plain = model.model_copy(update={"rules": None})
    assert model.predict(rows.inputs(3)).outline == pytest.approx(rows.targets(3).outline)
    assert task.evaluate(plain, rows, None).scores["label_accuracy"] < 1
    left_out = [answers(task, own, a=["fair"], b=["fair"])["y_value"][0] for own in (model, plain)]
    assert left_out[0] == pytest.approx(left_out[1])
    low, high = answers(task, model, a=["?"], b=["low"]).loc[0, ["y_lo0", "y_hi0"]]
    assert low < 1e-9 and high > 6 - 1e-9, "it holds the answers of all the rules that it covers"


def test_rows_that_conflict_are_no_rules():
    frame, variables = table_of_words()
    frame.loc[len(frame)] = ["low", "low", "top"]
    rows = load(frame, targets=["y"], variables=variables)[1]
    assert fit(FuzzyLM(cuts=2, propagation="direct"), rows).model.rules is None


def test_an_unknown_word_in_training_does_not_teach_that_either():
    words = np.tile(LEVELS, 6)
    frame = pd.DataFrame(
        {"w": [*words, "?", "at least high"], "y": [*np.tile([50.0, 60, 70, 80], 6), 65, 75]}
    )
    task, rows = load(frame, targets=["y"], variables={"w": {"range": [0, 7], "labels": LEVELS}})
    model = fit(FuzzyLM(cuts=2, propagation="direct", hidden=()), rows).model
    found = answers(task, model, w=["?", *LEVELS])
    assert (found["y_lo0"][0], found["y_hi0"][0]) == pytest.approx((50, 80), abs=4)
    assert found["y_lo0"][0] <= found["y_lo0"][1:].min() + 1e-9
    assert found["y_hi0"][0] >= found["y_hi0"][1:].max() - 1e-9
