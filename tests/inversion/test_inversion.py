import functools
import itertools

import numpy as np
import pandas as pd
import pytest

from fnett.data.generators.ediav import Ediav
from fnett.data.table import Table
from fnett.errors import InputError
from fnett.families.fuzzynet.bcrisp import BCrisp
from fnett.families.fuzzynet.fuzzy_lm import FuzzyLM
from fnett.families.fuzzynet.linear import FuzzyLinear
from fnett.fuzzy import FuzzyArray
from fnett.fuzzy.cells import cell_texts, parse_cell
from fnett.interfaces.trainer import unobserved
from fnett.inversion import invert
from fnett.tasks.contract import PredictOptions
from tests.fuzzy_cases import experiment, load

LEVELS = {"range": [0, 10], "labels": ["low", "fair", "high"]}


@functools.cache
def trained(name):
    task, data, more = experiment(name)
    trainer = BCrisp(hidden=[], output="sigmoid", epochs=200) if name == "ediav" else FuzzyLM()
    return task, trainer.fit(more if name == "ediav" else data, np.random.default_rng(0), unobserved).model


@functools.cache
def plane():
    """y = 4 a + 2 b - c and z = c on the cube from 0 to 10, where only a has labels."""
    a, b, c = np.array(list(itertools.product([0.0, 10.0], repeat=3))).T
    frame = pd.DataFrame({"a": a, "b": b, "c": c, "y": 4 * a + 2 * b - c, "z": c})
    task, data = load(frame, targets=["y", "z"], variables={"a": LEVELS})
    return task, FuzzyLinear(ridge=0).fit(data, None, unobserved).model


def case(**cells):
    return Table.from_frame(pd.DataFrame([cells]))


def predicted(subject, found):
    task, model = subject
    return task.predict(model, Table.from_frame(found.to_frame()), PredictOptions())


@pytest.mark.parametrize(
    ("name", "width", "count"),
    [
        ("rule-base", 0, 100),
        ("polynomial", 0, 100),
        ("rule-base", 0.2, 10),
        ("polynomial", 0.1, 10),
        ("ediav", 0.2, 5),
    ],
)
def test_outputs_of_random_inputs_are_reached(name, width, count):
    task, model = subject = trained(name)
    rng = np.random.default_rng(0)
    low, high = model.input_scaler.low[:, None], model.input_scaler.high[:, None]
    shares = rng.random((count, len(low), 1)) + width * rng.normal(size=(count, len(low), 4))
    outputs = model.predict(
        FuzzyArray.from_outline(low + (high - low) * np.sort(shares).clip(0, 1))
    ).resample(2)[:, 0]
    span = (model.target_scaler.high - model.target_scaler.low)[0]
    for text, corners in zip(cell_texts(outputs), outputs.outline, strict=True):
        found = invert(task, model, {task.targets[0]: text}, solutions=1)
        assert found.reached
        assert np.abs(predicted(subject, found).iloc[0, :4] - corners).max() < 2e-3 * span


def test_each_root_of_the_polynomial_is_a_solution():
    found = invert(*trained("polynomial"), {"y": 0})
    assert sorted(float(x.inputs["x"]) for x in found.solutions) == pytest.approx([-1, 2, 4, 6], abs=0.1)


def test_fixed_and_bounded_inputs_and_two_targets():
    found = invert(*plane(), {"Y": 21, "z": "3"}, bounds={"B": (1, 4)}, solutions=3)
    inputs = found.to_frame()[["a", "b", "c"]].astype(float)
    assert len(inputs.drop_duplicates()) == 3
    assert inputs["b"].between(1, 4).all()
    assert (inputs @ [4, 2, -1]).tolist() == pytest.approx([21] * 3, abs=1e-3)
    (only,) = invert(*plane(), {"y": 21}, fixed={"a": "FAIR", "c": 3}).solutions
    assert only.inputs == {"a": "fair", "b": "2", "c": "3"}


def test_out_of_reach_gives_the_closest_answer():
    found = invert(*plane(), {"y": 95})
    assert not found.reached
    (closest,) = found.solutions
    assert (closest.inputs, closest.error) == ({"a": "10", "b": "10", "c": "0"}, pytest.approx(0.5))
    assert not invert(*plane(), {"y": 30}, fixed={"a": 1, "b": 1, "c": 1}).reached


def test_the_smallest_change_comes_first_and_then_the_alternatives():
    found = invert(*plane(), {"y": 29}, near=case(a=5, b=5, c=5))
    assert [x.inputs for x in found.solutions] == [
        {"a": "6", "b": "5", "c": "5"},
        {"a": "5", "b": "7", "c": "5"},
        {"a": "5", "b": "5", "c": "1"},
    ]
    assert [(x.changed, x.change) for x in found.solutions] == [
        ({"a": "5"}, 0.1),
        ({"b": "5"}, 0.2),
        ({"c": "5"}, 0.4),
    ]


def test_a_fuzzy_input_keeps_its_shape_when_it_moves():
    best = invert(
        *plane(), {"y": 29}, near=case(a="bell(4, 5, 5, 6)", b="cuts(1, 4, 5, 5, 6, 9)", c=5)
    ).solutions[0]
    assert parse_cell(best.inputs["a"]).at().outline == pytest.approx(
        FuzzyArray.bell(5, 6, 6, 7).outline, abs=1e-2
    )
    assert best.inputs["b"] == "cuts(1, 4, 5, 5, 6, 9)"


def test_a_case_on_target_stays_unless_bounds_move_it():
    near = case(a=5, b=5, c=5)
    assert [x.change for x in invert(*plane(), {"y": "at least 20"}, near=near).solutions] == [0]
    best = invert(*plane(), {"y": "at least 20"}, bounds={"a": (-np.inf, 3)}, near=near).solutions[0]
    assert best.inputs == {"a": "3", "b": "6.5", "c": "5"}


@pytest.mark.parametrize("words", [False, True])
def test_what_must_change_for_a_landfill_to_rate_low(words):
    subject = trained("ediav")
    landfill = Ediav().generate().iloc[1]
    found = invert(*subject, {"CFIN": "bajo"}, near=case(**landfill), words=words, solutions=2)
    assert found.reached
    assert predicted(subject, found)["CFIN_words"].str.startswith("very possibly Bajo").all()
    best = found.solutions[0]
    assert 1 <= len(best.changed) <= 4
    assert all(best.inputs[name] == landfill[name] for name in best.inputs.keys() - best.changed.keys())
    assert all(text in subject[0].words(name).labels for name, text in best.inputs.items()) == words


def test_a_label_is_answered_with_labels():
    subject = trained("rule-base")
    found = invert(*subject, {"y": "high"})
    assert len(found.solutions) > 1
    assert predicted(subject, found)["y_words"].str.startswith("very possibly high").all()


def test_the_seed_decides_the_answers():
    first, again, other = (invert(*plane(), {"y": 21}, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"targets": {}}, "name a target"),
        ({"targets": {"a": 1}}, "no target 'a'"),
        ({"targets": {"y": 1, "Y": 2}}, "twice"),
        ({"targets": {"y": "tri(3, 2, 1)"}}, "the target y: .*out of order"),
        ({"fixed": {"a": "lwo"}}, "the input a: 'lwo' is not a label"),
        ({"fixed": {"a": 11}}, "outside its range"),
        ({"fixed": {"a": 1}, "bounds": {"a": (0, 2)}}, "both fixed and bounded"),
        ({"bounds": {"b": (2, 1)}}, "least to greatest"),
        ({"bounds": {"b": (np.nan, 1)}}, "least to greatest"),
        ({"bounds": {"b": (11, 12)}}, "outside its range"),
        ({"bounds": {"a": (1, 2)}, "words": True}, "no label of a"),
        ({"near": Table.from_frame(pd.DataFrame({"a": [1, 2]}))}, "has 2 rows"),
        ({"near": case(a=1, b=1)}, "no column 'c'"),
        ({"solutions": 0}, "from 1 to 100"),
    ],
)
def test_bad_requests(arguments, message):
    with pytest.raises(InputError, match=message):
        invert(*plane(), **{"targets": {"y": 1}} | arguments)


def test_large_values_and_a_constant_input():
    a, b = np.random.default_rng(0).random((2, 20))
    task, data = load(
        pd.DataFrame({"a": 1e9 + a, "b": 1e-9 * b, "same": 7.0, "y": 1e9 + a + b}), targets=["y"]
    )
    subject = task, FuzzyLinear().fit(data, None, unobserved).model
    found = invert(*subject, {"y": 1e9 + 0.75})
    assert {x.inputs["same"] for x in found.solutions} == {"7"}
    assert predicted(subject, found)["y_value"].tolist() == pytest.approx([1e9 + 0.75] * 5, abs=1e-3)


def test_no_point_of_a_fine_grid_is_a_smaller_change():
    task, model = trained("rule-base")
    grid = np.stack(np.meshgrid(*[np.linspace(0, 1, 201)] * 2), axis=-1).reshape(-1, 2)
    values = model.predict(FuzzyArray.crisp(grid, cuts=2)).value[:, 0]
    for start in np.random.default_rng(0).uniform(0, 0.5, (5, 2)):
        best = invert(task, model, {"y": 0.7}, near=case(x1=start[0], x2=start[1]), solutions=1).solutions[0]
        assert best.change == pytest.approx(np.abs(grid[values >= 0.7] - start).sum(axis=1).min(), abs=0.01)
