import re
from itertools import islice

import numpy as np
import pandas as pd
import pytest

import fnett
from fnett.families.rules.likelihood import Gaussian, Softmax
from fnett.families.rules.objective import Objective
from fnett.families.rules.rounding import round_numbers
from fnett.families.rules.search import grow
from fnett.fuzzy.inference.engine import Engine
from fnett.fuzzy.inference.fis_reader import read_fis
from tests.c_export import assert_c_matches


def patients(rows, seed):
    """Synthetic, with a step, a ramp, an interaction, a category, telling gaps and a useless input."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": rng.integers(18, 80, rows),
            "bmi": rng.uniform(18, 42, rows).round(1),
            "smoker": rng.choice(["yes", "no"], rows),
            "ward": rng.choice(["east", "north", "west"], rows),
            "dose": np.where(rng.random(rows) < 0.2, np.nan, rng.random(rows)),
        }
    )
    cost = 4 * frame.age + 300 * (frame.smoker == "yes") * (frame.bmi >= 30) + 100 * frame.dose.isna()
    cost += 80 * (frame.ward == "west") + rng.normal(0, 15, rows)
    return frame.assign(cost=cost, risk=pd.cut(cost, [-np.inf, 220, 350, np.inf], labels=["low", "mid", "2"]))


def trained(folder, task, frame, target, **options):
    frame.to_csv(folder / "rows.csv", index=False)
    data = {"file": str(folder / "rows.csv"), "target": target}
    data["exclude"] = [name for name in ("cost", "risk") if name in frame and name != target]
    fnett.run({"task": task, "data": data, "trainers": [{"use": "rules"} | options]}, out=folder / "out")
    return fnett.load(folder / "out")


@pytest.fixture(scope="module")
def values(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("values"), "regress", patients(400, 0), "cost")


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("classes"), "classify", patients(400, 0), "risk", rules=7)


def by_hand(lines, rows):
    """The scores, from nothing but the printed text."""
    text = "\n".join(lines)
    fills = {name: float(fill) for name, fill in re.findall(r"a missing (\w+) counts as ([\d.]*\d)", text)}

    def holds(condition):
        if bound := re.fullmatch(r"(\w+) is at (least|most) (\S+)(?: ± (\S+))?", condition):
            name, side, threshold, width = bound.groups()
            beyond = (rows[name].fillna(fills.get(name, 0)) - float(threshold)) * (
                1 if side == "least" else -1
            )
            return np.interp(beyond, [-float(width), float(width)], [0, 1]) if width else beyond >= 0
        name, negated, level = re.fullmatch(r"(\w+) is (not )?(\w+)", condition).groups()
        return (rows[name].isna() if level == "missing" else rows[name] == level) != bool(negated)

    start = re.search(r"^Start from (.*)", text, re.MULTILINE)[1]
    scores = pd.DataFrame({name: float(n) for n, name in re.findall(r"(\S+) for ([^,]+)", start)}, rows.index)
    for premise, points in re.findall(r"^\d+\. IF (.*) THEN (.*)", text, re.MULTILINE):
        conditions = premise.split(" AND ")
        assert len(conditions) <= 3
        for number, name in re.findall(r"(\S+) to ([^,]+)", points):
            scores[name] += float(number) * np.prod([holds(condition) for condition in conditions], axis=0)
    return scores


def test_the_printed_text_gives_the_predicted_values(values):
    rows = patients(300, 1)
    np.testing.assert_allclose(by_hand(values.show().lines, rows).cost, values.predict(rows).cost, atol=1e-9)


def test_the_printed_text_gives_the_predicted_classes_and_probabilities(classes):
    rows = patients(300, 1)
    scores, predicted = by_hand(classes.show().lines, rows), classes.predict(rows)
    assert scores.round(9).idxmax(axis=1).str.removeprefix("class ").tolist() == predicted.risk.tolist()
    shares = np.exp(scores).div(np.exp(scores).sum(axis=1), axis=0)
    np.testing.assert_allclose(shares, predicted[["p_2", "p_low", "p_mid"]], atol=1e-12)
    assert (predicted.risk == rows.risk).mean() > 0.8
    assert len(classes.show().export) <= 1 + 7


def test_it_finds_the_true_rules_and_few_others(values):
    rows, premises = patients(2000, 1), values.show().export["if"]
    assert np.sqrt(np.mean((values.predict(rows).cost - rows.cost) ** 2)) < 25
    assert len(premises) <= 1 + 6
    assert premises.str.contains("smoker is yes").any()
    assert premises.str.contains(r"dose is (?:not )?missing").any()
    assert premises.str.contains(r"bmi is at (?:least|most) (?:29\.9|30)").any()


def test_the_explained_points_add_up_to_the_answer(values, classes):
    rows = patients(50, 2)
    for because, cost in values.predict(rows, explain=True)[["because", "cost"]].to_numpy():
        assert sum(map(float, re.findall(r"(\S+) to cost", because))) == pytest.approx(cost, abs=0.01)
    for because, total in classes.predict(rows, explain=True)[["because", "points_low"]].to_numpy():
        assert sum(map(float, re.findall(r"(\S+) to low", because))) == pytest.approx(total, abs=1e-4)


@pytest.mark.parametrize("which", ["values", "classes"])
def test_both_exports_compute_the_model(which, request):
    model, rows = request.getfixturevalue(which), patients(200, 3)
    assert_c_matches(model.saved.task, model.saved.model, rows)
    inputs = model.saved.task.features_of(model.table(rows))
    found = Engine(read_fis(model.export("fis"), "rules.fis"))(inputs)
    np.testing.assert_allclose(found, by_hand(model.show().lines, rows), atol=1e-6)


def test_noise_gets_hardly_a_rule(tmp_path):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 5)), columns=list("abcdy"))
    assert len(trained(tmp_path, "regress", noise, "y").show().export) <= 1 + 1


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_a_line_is_found_in_any_units(tmp_path, scale):
    rows = pd.DataFrame({"x": np.random.default_rng(0).random(40) * scale, "same": 3.0})
    model = trained(tmp_path, "regress", rows.assign(y=2 * rows.x), "y")
    np.testing.assert_allclose(model.predict(rows).y, 2 * rows.x, atol=0.01 * scale)


@pytest.mark.parametrize(
    ("task", "y"), [("regress", [1, 1, 1]), ("regress", [1, 2]), ("regress", [1]), ("classify", [*"aab"])]
)
def test_tiny_tables_train(tmp_path, task, y):
    rows = pd.DataFrame({"x": [0.3, 0.1, 0.7][: len(y)], "y": y})
    assert trained(tmp_path, task, rows, "y").predict(rows).notna().all(axis=None)


@pytest.mark.parametrize("kind", ["values", "classes"])
def test_the_gradient_is_that_of_the_loss_and_growing_lowers_it(kind):
    rng = np.random.default_rng(0)
    columns = rng.normal(size=(3, 200))
    y = np.tanh(columns[0]) * (columns[1] > 0) + columns[2] ** 2
    likelihood = (
        Gaussian(y[None]) if kind == "values" else Softmax(np.digitize(y, [0.3, 1]), np.array([1, 2, 0.5]))
    )
    objective = Objective(columns, np.zeros(3, dtype=bool), likelihood)
    path = list(islice(grow(objective), 5))
    assert [len(rules) for rules in path] == [0, 1, 2, 3, 4]
    assert (np.diff([likelihood.loss(objective.scores(rules))[0] for rules in path]) < 0).all()

    rules = path[-1].but(threshold=path[-1].threshold + 0.1, width=path[-1].width * 2)
    np.testing.assert_allclose(objective.scores(rules).T, rules.scores(columns.T), atol=1e-12)
    _, by_points, by_shape = objective.loss(rules)
    points, shape = rng.normal(size=by_points.shape), rng.normal(size=by_shape.shape)

    def loss(step):
        moved = {"base": rules.base + step * points[0], "points": rules.points + step * points[1:]}
        moved |= {
            "threshold": rules.threshold + step * shape[0],
            "width": rules.width * np.exp(step * shape[1]),
        }
        return objective.loss(rules.but(**moved))[0]

    slope = np.vdot(points, by_points) + np.vdot(shape, by_shape)
    assert (loss(1e-7) - loss(-1e-7)) / 2e-7 == pytest.approx(slope, rel=1e-5)


def test_round_numbers_come_ever_closer():
    assert list(dict.fromkeys(round_numbers(27.83, 8)))[:5] == [30, 28, 27.8, 27.85, 27.83]
