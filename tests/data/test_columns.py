"""Tables as they come: what each column is taken for, and what the encoder makes of it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from fnett.data.encoder import MOST_LEVELS, Cells, Encoder
from fnett.data.roles import Role, roles_of
from fnett.data.table import Table
from tests.conftest import read_output

ROWS = 60
RNG = np.random.default_rng(0)
NOISE = RNG.normal(size=ROWS).round(3)


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("obs", np.arange(ROWS) + 1, Role.COUNTER),
        ("obs", RNG.permutation(ROWS), Role.COUNTER),
        ("PatientID", RNG.choice(10**6, ROWS, replace=False), Role.IDENTIFIER),
        ("who", [f"person {chr(65 + row % 26)}{row}x" for row in range(ROWS)], Role.IDENTIFIER),
        ("when", pd.date_range("2020-01-01", periods=ROWS).strftime("%d/%m/%Y"), Role.CLOCK),
        ("logged", 1.7e9 + np.cumsum(RNG.uniform(1, 9, ROWS)), Role.CLOCK),
        ("file", ["ant/1.png", "bee/1.JPG"] * (ROWS // 2), Role.IDENTIFIER),
        ("colour", ["1. White"] * (ROWS - 1) + ["2. Black"], Role.CATEGORY),
        ("grade", pd.Categorical(["1", "2", "3"] * (ROWS // 3)), Role.CATEGORY),
        ("notes", [""] * ROWS, Role.EMPTY),
        ("ok", ["True", "False"] * (ROWS // 2), Role.CATEGORY),
        ("children", ["1", "2", "3+"] * (ROWS // 3), Role.CATEGORY),
        # These only look like the ones above.
        ("acid", NOISE, Role.NUMBER),
        ("reaction time", np.abs(NOISE), Role.NUMBER),
        ("age", RNG.integers(18, 90, ROWS), Role.NUMBER),
        ("weight", np.sort(RNG.uniform(50, 90, ROWS)), Role.NUMBER),
    ],
)
def test_a_column_has_its_role(name, cells, role):
    table = Table.from_frame(pd.DataFrame({name: cells, "x": NOISE}))
    assert roles_of(table, [name, "x"])[name] is role


def train(fnett, frame, task, status=0, data=(), **keys):
    frame.to_csv("t.csv", index=False)
    trainer = {"regress": "linear", "classify": "lda"}[task]
    spec = {"task": task, "data": {"file": "t.csv", "target": "y", **dict(data)}, "trainers": [trainer]}
    Path("s.yaml").write_text(yaml.safe_dump(spec | keys))
    return fnett("train", "s.yaml", "--out", "out", "--jobs", 1, status=status)


def predict(fnett, **columns):
    pd.DataFrame(columns).to_csv("new.csv", index=False)
    return fnett("predict", "out", "new.csv")


def score(name):
    return pd.read_csv("out/results.csv")[name].mean()


def test_a_counter_is_no_input_unless_it_is_the_only_one(fnett):
    sorted_by_class = pd.DataFrame({"n": range(ROWS), "x": NOISE, "y": np.repeat([*"abc"], ROWS // 3)})
    notes = train(fnett, sorted_by_class, "classify", split={"folds": 5}).stderr
    assert "Inputs: x. Left out: n" in notes
    assert score("test_accuracy") < 0.55
    train(fnett, pd.DataFrame({"dose": range(1, 41), "y": range(3, 123, 3)}), "regress")
    assert read_output(predict(fnett, dose=[7])).y[0] == pytest.approx(21)


def test_categories_codes_and_gaps_train_and_strangers_get_a_counted_answer(fnett):
    frame = pd.DataFrame(
        {"sex": ["female", "male", "male"] * 20, "site": [7, 3, 9, 7] * 15, "x": NOISE, "k": 4}
    )
    frame["y"] = 10 * (frame.sex == "female") + frame.site.map({7: 0, 3: 5, 9: 1}) + frame.x
    frame.loc[5, "y"] = np.nan
    train(fnett, frame, "regress", data={"categories": ["site"]})
    found = predict(fnett, sex=["female", "other", None], site=[3, 9.0, 1], x=[1, None, 0], k=[4, 400, -1])
    expected = [16, 1 + frame.x.drop(5).median(), 0]
    assert read_output(found).y.tolist() == pytest.approx(expected, abs=1e-6)
    assert "1 of 3 rows have a category of 'sex' that training did not, such as 'other'" in found.stderr
    assert "1 of 3 rows lack 'x'" in found.stderr
    assert "[sex is male]" in fnett("show", "out").stdout


@pytest.mark.parametrize(("missing", "rows"), [("fill", 59), ("drop", 58), ("refuse", None)])
def test_what_becomes_of_rows_with_gaps_and_how_the_rest_are_numbered(fnett, missing, rows):
    frame = pd.DataFrame({"x": NOISE, "y": np.arange(ROWS) + 100.0})
    frame.loc[3, "x"] = frame.loc[8, "y"] = np.nan
    done = train(fnett, frame, "regress", 0 if rows else 2, {"missing": missing})
    if rows is None:
        assert "line 5" in done.stderr
        return
    predictions = pd.read_csv(next(Path("out").glob("runs/*/predictions.csv")))
    assert len(predictions) == rows
    assert (predictions.row == predictions.y_true - 100).all()


@pytest.mark.parametrize(("gap", "classes"), [("NA", {"EU", "US"}), ("0.5", {"EU", "US", "NA"})])
def test_na_in_a_target_is_missing_only_where_other_columns_use_it_so(fnett, gap, classes):
    frame = pd.DataFrame({"x": [gap, *NOISE[1:]], "y": ["EU", "US", "NA"] * 20})
    train(fnett, frame, "classify", trainers=["constant"])
    assert {name[2:] for name in read_output(predict(fnett, x=[0])).columns[1:]} == classes


def test_the_encoder_learns_from_training_rows_alone_and_bounds_its_width():
    frame = pd.DataFrame({"x": [1, 2, np.nan, 900], "c": ["a", "b", "a", "z"]})
    cells = Cells.read(Table.from_frame(frame), ["x", "c"], ["c"])
    encoder = Encoder.fitted(["x", "c"], cells.take(np.arange(3)))
    assert [feature.name for feature in encoder.features] == ["x", "[c is b]"]
    assert encoder.apply(cells).tolist() == [[1, 0], [2, 1], [1.5, 0], [900, 0]]
    many = Cells.read(Table.from_frame(pd.DataFrame({"c": [f"c{row}" for row in range(500)]})), ["c"], ["c"])
    encoded = Encoder.fitted(["c"], many).apply(many)
    assert encoded.shape[1] == MOST_LEVELS + 1
    assert (encoded.sum(axis=1) == 1).all()


NEAREST = [{"use": "sklearn.neighbors.KNeighborsClassifier", "n_neighbors": 1}]


def test_copies_of_a_row_stay_on_one_side(fnett):
    once = pd.DataFrame({"x": NOISE, "y": RNG.choice(["a", "b"], ROWS)})
    train(fnett, pd.concat([once] * 3), "classify", split={"folds": 4}, trainers=NEAREST)
    assert score("test_accuracy") < 0.7


def test_rows_of_a_few_categories_repeat_by_nature(fnett):
    frame = pd.DataFrame({"c": [*"abcd"] * 15, "y": [*"wxyz"] * 15})
    train(fnett, frame, "classify", split={"folds": 4}, trainers=NEAREST)
    assert score("test_accuracy") == 1


def test_no_group_lies_on_both_sides(fnett):
    person = np.repeat(np.arange(30), 4)
    frame = pd.DataFrame(
        {"person": person, "x": person + RNG.random(120) / 9, "y": np.array([*"ab"])[person % 2]}
    )
    train(fnett, frame, "classify", split={"folds": 4}, trainers=NEAREST, data={"inputs": ["x"]})
    assert score("test_accuracy") == 1
    assert (
        "Inputs: x."
        in train(fnett, frame, "classify", split={"folds": 4, "groups": "person"}, trainers=NEAREST).stderr
    )
    assert score("test_accuracy") < 0.5


def test_a_test_file_is_matched_by_name_and_spelling_and_refused_if_it_trains(fnett):
    def rows(count):
        a, b = RNG.normal(size=(2, count))
        return pd.DataFrame({"a": a + 3 * np.sign(a), "b": b, "y": (a > 0) * 1})

    frame = rows(ROWS)
    rows(30).astype(float)[["y", "b", "a"]].to_csv("later.csv", index=False)
    train(fnett, frame, "classify", split={"test": {"file": "later.csv"}})
    assert score("test_accuracy") == 1
    frame.sample(frac=1, random_state=0).to_csv("later.csv", index=False)
    assert (
        "are training rows too"
        in train(fnett, frame, "classify", 2, split={"test": {"file": "later.csv"}}).stderr
    )


def test_a_measured_target_is_no_set_of_classes(fnett):
    assert "task: regress" in train(fnett, pd.DataFrame({"x": NOISE, "y": NOISE + 1}), "classify", 2).stderr


def test_rank_by_and_class_weights_find_the_rare_class(fnett):
    frame = pd.DataFrame(
        {"x": RNG.normal(size=400) + np.arange(400) // 380, "y": ["well"] * 380 + ["ill"] * 20}
    )
    logistic = "sklearn.linear_model.LogisticRegression"
    trainers = ["constant", {"use": logistic, "label": "weighted", "class_weight": "balanced"}]
    for keys, best in (({}, "constant"), ({"rank_by": "balanced_accuracy"}, "weighted")):
        train(fnett, frame, "classify", trainers=trainers, split={"folds": 4}, **keys)
        assert read_output(fnett("compare", "out", "--format", "csv")).trainer[0] == best


@pytest.mark.parametrize(
    ("y", "task"), [(NOISE * 2, "regress"), (np.where(NOISE > 0, "NO", "sí"), "classify")]
)
def test_init_writes_a_spec_that_trains(fnett, y, task):
    frame = pd.DataFrame({"id": range(ROWS), "x: #1": NOISE, "010": ["a", "b"] * 30, "y": y})
    frame.to_csv("t.csv", index=False)
    spec = fnett("init", "t.csv", "--target", "y").stdout
    assert f"task: {task}" in spec
    assert "# id is left out: it is an identifier" in spec
    Path("s.yaml").write_text(spec, encoding="utf-8")
    assert "Inputs: x: #1, 010 (categories)." in fnett("train", "s.yaml", "--dry-run").stderr
