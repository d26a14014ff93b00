"""Inversion of models whose answers are known in closed form."""

import numpy as np
import pandas as pd
import pytest

from fnett.data.encoder import CategoryInput, Encoder, NumberInput
from fnett.data.scaling import Scaler
from fnett.errors import InputError
from fnett.experiment.model_file import SavedModel
from fnett.families.baselines.simple import LinearModel
from fnett.interfaces.predictors import Classifier, Decisions
from fnett.tasks.classify import ClassifyTask
from fnett.tasks.regress import RegressTask
from fnett.trained import TrainedModel

# The features are a, b, whether b is missing, n, and one for each colour.
ENCODER = Encoder(
    inputs=(
        NumberInput(name="a", low=0, high=10, fill=5),
        NumberInput(name="b", low=0, high=10, fill=5, gaps=9),
        NumberInput(name="n", low=0, high=10, fill=2.5, whole=True),
        CategoryInput(
            name="colour", levels=("blue", "green", "red"), has_gaps=False, has_others=False, fallback=0
        ),
    )
)
INPUTS = ("a", "b", "n", "colour")
SLOPES = np.array([4.0, 2, 0, -1, 0, 0, 100])


def regressor():
    task = RegressTask(
        inputs=INPUTS,
        targets=("y", "z"),
        encoder=ENCODER,
        target_scaler=Scaler.standard(np.array([[-10.0, 0], [160, 10]])),
    )
    return TrainedModel(
        SavedModel(task, "", LinearModel(slopes=np.c_[SLOPES, np.eye(7)[1]], intercepts=np.zeros(2)))
    )


def classifier(score):
    """The class is "yes" where the score of the features is over 0."""

    class Scored(Classifier):
        def classify(self, inputs):
            yes = 1 / (1 + np.exp(-score(inputs).clip(-30, 30)))
            return Decisions((yes > 0.5).astype(int), np.c_[1 - yes, yes])

    task = ClassifyTask(inputs=INPUTS, targets=("y",), encoder=ENCODER)
    return TrainedModel(SavedModel(task, "", Scored(classes=("no", "yes"))))


def case(**cells):
    return pd.DataFrame([{"a": 5.0, "b": 5.0, "n": 5, "colour": "blue"} | cells])


def moves(found):
    return [{name: answer.inputs[name] for name in answer.changed} for answer in found.solutions]


def test_the_smallest_change_of_class_comes_first_and_counts_stay_whole():
    found = classifier(lambda x: x @ SLOPES - 28.5).invert({"y": "YES"}, near=case())
    assert moves(found) == [{"a": "5.88"}, {"b": "6.76"}, {"n": "1"}, {"colour": "red"}]
    assert [answer.change for answer in found.solutions] == [0.088, 0.176, 0.4, 1]


def test_sharp_thresholds_that_must_all_be_passed():
    model = classifier(lambda x: np.where((x[:, 0] > 7) & (x[:, 1] <= 2.505) & (x[:, 5] == 1), 1.0, -1.0))
    found = model.invert({"y": "yes"}, near=case(), solutions=1)
    assert moves(found) == [{"a": "7.01", "b": "2.5", "colour": "green"}]


@pytest.mark.parametrize("sharp", [False, True])
def test_no_point_of_a_fine_grid_is_a_smaller_change_of_class(sharp):
    def score(x):
        waves = np.sin(x[:, 0]) + np.cos(1.3 * x[:, 1]) - 1.2
        return np.sign(waves) if sharp else waves

    model, rng = classifier(score), np.random.default_rng(0)
    grid = np.stack(np.meshgrid(*[np.linspace(0, 10, 401)] * 2), axis=-1).reshape(-1, 2)
    for a, b in rng.uniform(0, 10, (6, 2)):
        found = model.invert({"y": "yes"}, near=case(a=a, b=b), solutions=1)
        assert model.predict(found.to_frame())["y"].tolist() == ["yes"]
        least = np.abs(grid[score(grid) > 0] - [a, b]).sum(axis=1).min() / 10
        assert found.solutions[0].change == pytest.approx(least, abs=0.005)


def test_fixed_and_bounded_inputs_and_a_class_out_of_reach():
    model = classifier(lambda x: x @ SLOPES - 28.5)
    held = {"colour": None, "n": 4}
    found = model.invert({"y": "yes"}, near=case(), fixed=held, bounds={"a": (0, 4)}, solutions=1)
    assert found.solutions[0].inputs == {"a": "4", "b": "8.26", "n": "4", "colour": "blue"}
    found = model.invert({"y": "yes"}, near=case(), fixed=held, bounds={"a": (0, 1)})
    assert (found.reached, moves(found)) == (False, [{"a": "1", "b": "10"}])


def test_a_gap_and_a_new_category_stay_unless_they_must_change():
    model, near = regressor(), case(b=np.nan, colour="pink")
    best = model.invert({"y": 29}, near=near).solutions[0]
    assert best.inputs == {"a": "6", "b": "", "n": "5", "colour": "pink"}
    found = model.invert({"y": 125, "z": 7}, near=near, solutions=1)
    assert moves(found) == [{"a": "4", "b": "7", "colour": "red"}]
    assert model.predict(found.to_frame()).iloc[0].tolist() == [125, 7]


def test_values_with_no_case_are_distinct_and_exact():
    model = regressor()
    rows = model.invert({"y": 130}, bounds={"b": (1, 4)}, solutions=3).to_frame()
    assert len(rows.drop_duplicates()) == 3 and rows["b"].astype(float).between(1, 4).all()
    assert rows["n"].str.isdigit().all() and set(rows["colour"]) == {"red"}
    assert model.predict(rows)["y"].tolist() == pytest.approx([130] * 3, abs=1e-3)


def test_ranges_of_values_and_fractions_as_a_last_resort():
    model = regressor()
    assert moves(model.invert({"y": "at least 20"}, near=case())) == [{}]
    assert moves(model.invert({"y": "[33, 40]"}, near=case(), solutions=1)) == [{"a": "7"}]
    assert moves(model.invert({"y": 27.5}, near=case(), fixed={"a": None, "b": None})) == [{"n": "2.5"}]
    (closest,) = model.invert({"y": 177}).solutions
    assert (closest.inputs, closest.error) == ({"a": "10", "b": "10", "n": "0", "colour": "red"}, 0.1)


def test_a_class_with_no_case_is_sought_near_the_usual_row():
    best = classifier(lambda x: x[:, 0] - 7.005).invert({"y": "yes"}).solutions[0]
    assert best.inputs == {"a": "7.01", "b": "5", "n": "2", "colour": "blue"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"targets": {"y": "yess"}}, "no class 'yess': did you mean 'yes'"),
        ({"fixed": {"colour": "gren"}}, "the input colour: it has no category 'gren'"),
        ({"fixed": {"a": None}}, "name a case"),
        ({"fixed": {"a": "[1, 2]"}}, "takes numbers"),
        ({"fixed": {"a": 1}, "bounds": {"a": (0, 2)}}, "both fixed and bounded"),
        ({"bounds": {"colour": (0, 1)}}, "no bounds"),
        ({"bounds": {"a": (11, 12)}}, "outside its range"),
        ({"near": pd.concat([case(), case()])}, "has 2 rows"),
        ({"near": case().drop(columns="n")}, "no column 'n'"),
    ],
)
def test_bad_requests(arguments, message):
    with pytest.raises(InputError, match=message):
        classifier(lambda x: x[:, 0]).invert(**{"targets": {"y": "yes"}} | arguments)
