import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from fnett.data.reading.reader import parse_table
from fnett.data.table import Table
from fnett.errors import InputError
from fnett.experiment.model_file import SavedModel, model_bytes, read_model
from fnett.families.fuzzynet.linear import FuzzyLinear
from fnett.interfaces.fuzzy_map import FuzzyMap
from fnett.interfaces.trainer import unobserved
from fnett.tasks.contract import PredictOptions
from fnett.tasks.fuzzy import FuzzyTask
from tests.fuzzy_cases import experiment, load

WORDS = {"range": [0, 10], "labels": ["low", "medium", "Very High"]}


def corners(text, **variable):
    """The corners of the variable x in a file."""
    task = FuzzyTask(inputs=["x"], targets=["y"], variables={"x": variable})
    return task.read_input(parse_table(text.encode(), "f.csv", task.columns), "x").at(2).outline.tolist()


def doubler(**options):
    """y = 2 x, with x as two columns and y in words."""
    frame = pd.DataFrame({"a": [0, 1, 2, 1], "b": [1, 3, 5, 1], "y": ["[0, 2]", "[2, 6]", "[4, 10]", "2"]})
    task, data = load(frame, targets=["y"], variables={"x": {"corners": ["a", "b"]}, "y": WORDS})
    return task, FuzzyLinear(ridge=0, **options).fit(data, None, unobserved).model


def predict(task, model, options=None, **columns):
    return task.predict(model, Table.from_frame(pd.DataFrame(columns)), options or PredictOptions())


@pytest.mark.parametrize(
    ("text", "variable", "expected"),
    [
        ("c,s\n5,1\n", {"center": "c", "spread": "s"}, [[4, 5, 5, 6]]),
        ("x,l,r\n5,1,0\n", {"left": "l", "right": "r"}, [[4, 5, 5, 5]]),
        ("a,b\n1,2\n", {"corners": ["a", "b"]}, [[1, 1, 2, 2]]),
        ("c,b,a\n3,2,1\n", {"corners": ["a", "b", "c"]}, [[1, 2, 2, 3]]),
        ('x,y\n"[1, 2]",0\n', {"corners": ["a", "b"]}, [[1, 1, 2, 2]]),
        ("x,y\nvery  high ,0\n3,0\nLOW,0\n3,0\n", WORDS, [[6, 8, 10, 10], [3] * 4, [0, 0, 2, 4], [3] * 4]),
        ("x,y\n2,0\n1,0\n", {"range": [0, 3], "labels": [1, 2]}, [[1, 2, 3, 3], [0, 0, 1, 2]]),
        ('x;y\n"tri(1,5; 2; 2,5)";0\n1.000,5;0\n', {}, [[1.5, 2, 2, 2.5], [1000.5] * 4]),
    ],
)
def test_ways_to_write_a_variable(text, variable, expected):
    assert corners(text, **variable) == expected


@pytest.mark.parametrize(
    ("text", "variable", "message"),
    [
        ('x,y\n1,0\n1,0\n\n"tri(3, 2, 1)",0\n', {}, "f.csv, line 5, column 'x': .*out of order"),
        ("x,y\nlow,0\nlow,0\nmedum,0\n", WORDS, "line 4, column 'x': .*did you mean 'medium'"),
        ("x,y\nlow,0\n,0\n", WORDS, "line 3, column 'x': the cell is empty"),
        ("x,y\nlow,0\ninf,0\n", WORDS, "line 3, column 'x'"),
        ("x;y\nlow;0\n1.234;0\n", WORDS, "line 3, column 'x': .*thousands"),
        ("a,b\n1,2\n3,2\n", {"corners": ["a", "b"]}, "line 3, column 'b': 2 is less than 3"),
        ("x,s\n1,-2\n", {"spread": "s"}, "line 2, column 's': .*negative"),
        ("x,a\n1,2\n", {"corners": ["a", "b"]}, "no column 'b'"),
    ],
)
def test_bad_cells_are_located(text, variable, message):
    with pytest.raises(InputError, match=message):
        corners(text, **variable)


def test_bell_shaped_columns():
    frame = pd.DataFrame({"x": [0.8], "s": [0.2], "y": [0]})
    _, data = load(frame, targets=["y"], variables={"x": {"spread": "s", "shape": "bell"}})
    assert data.inputs(5).lower[0, 0, 1] == pytest.approx(0.670711)


def test_predict_writes_corners_value_and_words(caplog):
    answers = predict(*doubler(), b=[1, 500], other=["", ""], a=[0.5, 500])
    assert list(answers) == ["y_lo0", "y_lo1", "y_hi1", "y_hi0", "y_value", "y_words"]
    assert answers.iloc[0].tolist() == pytest.approx([1, 1, 2, 2, 1.5, "very possibly low (1.00)"])
    assert "1 of 2 rows" in caplog.text


def test_predict_can_write_every_cut():
    answers = predict(*doubler(cuts=3), PredictOptions(cuts=True), a=[1], b=[2])
    assert list(answers)[:6] == ["y_lo0", "y_lo0.5", "y_lo1", "y_hi1", "y_hi0.5", "y_hi0"]


def test_many_rows_keep_their_order():
    values = np.linspace(0, 5, 60_000)
    assert_allclose(predict(*doubler(), a=values, b=values)["y_value"], 2 * values, atol=1e-9)


@pytest.mark.parametrize("cuts", [2, 4, 21])
def test_scores_by_hand_whatever_the_cuts(cuts):
    task, model = doubler(cuts=cuts)
    frame = pd.DataFrame({"x": ["[0.5, 2]", "[0, 1]"], "y": ["[3, 7]", "1"]})  # predicted: [1, 4], [0, 2]
    evaluation = task.evaluate(model, load(frame, targets=["y"])[1], None)
    assert evaluation.scores == pytest.approx(
        {
            "mse_alpha": (4 + 9 + 1 + 1) / 4 / 10**2,
            "value_rmse": (2.5**2 / 2) ** 0.5,
            "ambiguity_rmse": ((1 + 4) / 2) ** 0.5,
            "lower_rmse": ((4 + 1) / 2) ** 0.5,
            "upper_rmse": ((9 + 1) / 2) ** 0.5,
            "hausdorff": (3 + 1) / 2,
            "coverage": (1 / 4 + 1) / 2,
            "label_accuracy": 0.5,
            "every_label": 0,
            "answered": 1,
        }
    )
    assert evaluation.predictions["y_hi0_true"].tolist() == [7, 1]


def test_a_saved_model_keeps_its_labels(tmp_path):
    task, train, test = experiment("ediav")
    model = FuzzyLinear().fit(train, None, unobserved).model
    (tmp_path / "model.npz").write_bytes(model_bytes(SavedModel(task, "fuzzy-linear", model)))
    saved = read_model(tmp_path / "model.npz")
    assert saved.task.evaluate(saved.model, test, None).predictions.equals(
        task.evaluate(model, test, None).predictions
    )


class Timid(FuzzyMap):
    """y = x, with no answer above 5."""

    def predict(self, inputs):
        return inputs

    def answers(self, inputs):
        return inputs.support[1] <= 5


def timid():
    task, data = load(inputs=["x"], targets=["y"], variables={"x": WORDS, "y": WORDS, "z": {"range": [1, 2]}})
    input_scaler, target_scaler = data.scalers()
    return task, data, Timid(cuts=2, input_scaler=input_scaler, target_scaler=target_scaler)


def test_a_spec_with_no_rows_gives_words():
    _, data, model = timid()
    assert (len(data), data.words["z"].range, model.input_scaler.high) == (0, (1, 2), [10])


def test_rows_with_no_answer_are_left_empty_and_scored_as_unknown(caplog):
    task, _, model = timid()
    answers = predict(task, model, x=[1, 7])
    assert answers["y_value"].isna().tolist() == [False, True]
    assert answers["y_words"][1] == ""
    assert "no answer for 1 of 2 rows" in caplog.text
    scores = task.evaluate(
        model, load(pd.DataFrame({"x": [1, 7], "y": [2, 0]}), targets=["y"])[1], None
    ).scores
    # The first is 1 for 2. The second counts as [0, 10] for 0, and earns neither a label nor coverage.
    assert (scores["answered"], scores["label_accuracy"], scores["coverage"]) == (0.5, 0.5, 0)
    assert scores["upper_rmse"] == pytest.approx((101 / 2) ** 0.5)


def linear(frame, **data):
    task, rows = load(pd.DataFrame(frame), targets=["y"], **data)
    return task, FuzzyLinear(ridge=0).fit(rows, None, unobserved).model


def test_categories_need_no_options_and_an_unknown_one_is_counted(caplog):
    soil, x = ["clay", "sand", "loam"] * 4, np.arange(12) ** 0.5
    task, model = linear({"soil": soil, "x": x, "y": x + np.tile([0, 5, 7], 4)})
    assert task.names.inputs == ["[soil is clay]", "[soil is loam]", "[soil is sand]", "x"]
    assert predict(task, model, soil=["sand", "loam"], x=[1, 2])["y_value"].tolist() == pytest.approx([6, 9])
    new = Table.from_frame(pd.DataFrame({"soil": ["peat", None, "clay"], "x": 1}))
    assert task.features_of(new)[0].at(2).outline.tolist() == [[0, 0, 1, 1], [0, 0, 1, 1], [1, 1, 1, 1]]
    assert "1 of 3 rows have a category of 'soil' that training did not, such as 'peat'" in caplog.text
    assert "1 of 3 rows lack 'soil'" in caplog.text


def test_a_gap_is_the_declared_range_or_else_that_of_the_training_rows():
    frame = {"a": ["1.5", "", "?", "[2, 4]"], "w": ["low", "low", "", "?"], "lo": [1, 2, None, 0.5], "hi": 3}
    variables = {"w": WORDS, "b": {"corners": ["lo", "hi"]}}
    _, rows = load(pd.DataFrame(frame | {"y": 1}), targets=["y"], variables=variables)
    a, w, b = rows.inputs(2).outline[..., [0, 3]].swapaxes(0, 1).tolist()
    assert a == [[1.5, 1.5], [1.5, 4], [1.5, 4], [2, 4]]
    assert w == [[0, 4], [0, 4], [0, 10], [0, 10]]
    assert b[2] == [0.5, 3]
    with pytest.raises(InputError, match="line 3, column 'a': the cell is empty"):
        load(pd.DataFrame(frame | {"y": 1}), targets=["y"], variables=variables, missing="refuse")


def test_answers_stay_in_a_declared_range():
    subject = linear({"x": [1.0, 2.5, 4], "y": [2, 5, 8]}, variables={"y": {"range": [0, 10]}})
    assert predict(*subject, x=[-3, 3, 9])["y_value"].tolist() == pytest.approx([0, 6, 10])


@pytest.mark.parametrize(("x", "least"), [(np.linspace(0, 3, 30) ** 3, 0), (np.linspace(0, 9, 30), -10)])
def test_only_a_target_that_crowds_toward_zero_has_a_floor(x, least):
    assert predict(*linear({"x": x, "y": 2 * x}), x=[-5])["y_lo0"][0] == pytest.approx(least)
