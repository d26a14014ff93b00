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
    trainer = {
        "ediav": BCrisp(hidden=[], output="sigmoid", epochs=200),
        "polynomial": FuzzyLM(propagation="exact", weights="crisp", hidden=[10], output="linear"),
        "rule-base": FuzzyLM(propagation="interval", weights="crisp", hidden=[4], output="linear"),
    }[name]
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
        ("rule-base", 0, 12),
        ("polynomial", 0, 12),
        ("rule-base", 0.2, 4),
        ("polynomial", 0.1, 4),
        ("ediav", 0.2, 2),
    ],
)
def test_outputs_of_random_inputs_are_reached(name, width, count):
    task, model = subject = trained(name)
    rng = np.random.default_rng(0)
    low, high = model.input_scaler.low[:, None], model.input_scaler.high[:, None]
    shares = rng.random((count, len(low), 1)) + width * rng.normal(size=(count, len(low), 4))
    inputs = FuzzyArray.from_outline(low + (high - low) * np.sort(shares).clip(0, 1))
    outputs = task.outputs(model, inputs).resample(2)[:, 0]
    span = (model.target_scaler.high - model.target_scaler.low)[0]
    for text, corners in zip(cell_texts(outputs), outputs.outline, strict=True):
        found = invert(task, model, {task.targets[0]: text}, solutions=1, tolerance=2e-3)
        assert found.reached
        again = predicted(subject, found).iloc[0]
        assert np.abs((again.iloc[:4] if width else again.iloc[4]) - corners).max() < 2e-3 * span


def test_each_root_of_the_polynomial_is_a_solution():
    found = invert(*trained("polynomial"), {"y": 0})
    assert all(x.inputs["x"].startswith("tri(") for x in found.solutions), "as it was trained on triangles"
    peaks = sorted(parse_cell(x.inputs["x"]).points[1] for x in found.solutions)
    assert peaks == pytest.approx([-1, 2, 4, 6], abs=0.1)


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
    task = task.model_copy(update={"domain": None})  # so that the answers are crisp, as the grid is
    grid = np.stack(np.meshgrid(*[np.linspace(0, 1, 201)] * 2), axis=-1).reshape(-1, 2)
    values = model.predict(FuzzyArray.crisp(grid, cuts=2)).value[:, 0]
    for start in np.random.default_rng(0).uniform(0, 0.5, (5, 2)):
        best = invert(task, model, {"y": 0.7}, near=case(x1=start[0], x2=start[1]), solutions=1).solutions[0]
        assert best.change == pytest.approx(np.abs(grid[values >= 0.7] - start).sum(axis=1).min(), abs=0.01)


@functools.cache
def air():
    """Daily intervals. `part` is a share of `whole`, which lowers y as much as `part` raises it."""
    rng = np.random.default_rng(0)
    whole, spread = rng.uniform(20, 100, 200), rng.uniform(0.1, 0.3, (2, 200))
    part, site = whole * rng.uniform(0.1, 0.8, 200), rng.choice(["north", "south", "city"], 200)
    centre, radius = 100 + part - whole + 15 * (site == "city"), 2 + whole * spread[0] / 2
    centres, radii = (
        {"whole": whole, "part": part, "y": centre},
        (whole * spread[0], part * spread[1], radius),
    )
    frame = pd.DataFrame({"site": site, "wind": rng.uniform(size=200)})
    for (name, own), reach in zip(centres.items(), radii, strict=True):
        frame[name] = cell_texts(FuzzyArray.interval(own - reach, own + reach))
    task, data = load(frame, targets=["y"])
    return task, FuzzyLinear(cuts=2).fit(data, None, unobserved).model


def test_answers_have_the_shapes_of_the_training_rows():
    found = invert(*air(), {"y": "[60, 80]"}, solutions=3)
    assert found.reached
    for inputs in (solution.inputs for solution in found.solutions):
        assert inputs["site"] in ("north", "south", "city")
        assert parse_cell(inputs["wind"]).is_crisp
        assert inputs["whole"][0] == inputs["part"][0] == "["
    assert predicted(air(), found)[["y_lo0", "y_hi0"]].to_numpy() == pytest.approx(
        np.tile([60, 80], (3, 1)), abs=1
    )


@pytest.mark.parametrize(("wanted", "reached"), [(96, True), (125, False)])
def test_a_part_is_not_raised_above_its_whole(wanted, reached):
    near = case(whole="[40, 60]", part="[25, 35]", wind=0.5, site="south")
    found = invert(*air(), {"y": wanted}, fixed={"site": "North"}, near=near, solutions=1)
    part, whole = (np.array(parse_cell(found.solutions[0].inputs[name]).points) for name in ("part", "whole"))
    assert found.reached == reached
    assert (part <= whole + 0.1 * (not reached)).all()


def test_a_category_changes_where_nothing_else_can():
    fixed, near = {"whole": "[40, 60]", "part": "[25, 35]", "wind": 0.5}, case(site="south")
    assert invert(*air(), {"y": "at least 90"}, fixed, near=near).solutions[0].changed == {"site": "south"}
    with pytest.raises(InputError, match="no category 'citty': did you mean 'city'"):
        invert(*air(), {"y": 90}, {"site": "citty"})


def test_each_end_can_be_capped(caplog):
    caplog.set_level("INFO", "fnett")
    near = case(whole="[40, 60]", part="[25, 35]", wind=0.5, site="south")
    by_value = predicted(air(), invert(*air(), {"y": "at most 70"}, near=near, solutions=1))
    assert by_value["y_hi0"][0] > 72
    assert "use the target y_hi" in caplog.text
    found = invert(*air(), {"y_hi": "at most 70", "Y_lo0": "at least 58"}, near=near, solutions=1)
    low, high = predicted(air(), found).loc[0, ["y_lo0", "y_hi0"]]
    assert found.reached
    assert 58 <= low < high <= 70
