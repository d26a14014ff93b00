import re

import numpy as np
import pytest
from sklearn.datasets import make_classification

from fnett.data.features import numeric_features
from fnett.families.sugeno.sugeno import SugenoForClasses, SugenoForValues
from fnett.families.sugeno.sugeno_gd import DescentForClasses, DescentForValues
from fnett.interfaces.model import Names
from tests.sugeno_cases import classifier, passengers, regressor, trained

RNG = np.random.default_rng(0)
INPUTS = np.c_[RNG.uniform(100, 300, 200), RNG.lognormal(0, 1.5, 200)]
TARGETS = np.sin(INPUTS[:, 0] / 40) + np.log(INPUTS[:, 1])
NAMES = Names(numeric_features(["area", "mass"]), ["y"])
TEN = Names(numeric_features(f"x{column}" for column in range(10)), ["y"])


def computed(table, area, mass):
    """The predictions that the exported table alone gives."""

    def term(text):
        if curve := re.fullmatch(r"curve\((.+)\)", text):
            knots, values = (
                np.array(table[f"{kind} of {text}"][0].split(), float) for kind in ("knots", "values")
            )
            return term(curve[1]) + np.interp(term(curve[1]), knots, values - knots)
        if bend := re.fullmatch(r"asinh\(\((\w+) (.) (\S+)\) / (\S+)\)", text):
            return np.arcsinh((term(bend[1]) + float(bend[2] + bend[3])) / float(bend[4]))
        return {"area": area, "mass": mass, "intercept": np.ones_like(area)}[text]

    def columns(prefix):
        names = [name for name in table if name.startswith(prefix)]
        return table[names].to_numpy(), np.column_stack([term(name.removeprefix(prefix)) for name in names])

    (centres, terms), (widths, _), (slopes, factors) = map(columns, ("centre of ", "width of ", "y: "))
    firing = table["weight"].to_numpy() * np.exp(
        -0.5 * (((terms[:, None] - centres) / widths) ** 2).sum(axis=2)
    )
    return (firing * (factors @ slopes.T)).sum(axis=1) / firing.sum(axis=1)


@pytest.mark.parametrize(
    "options", [{"rules": 3}, {"sets": (2, 3)}, {"trainer": DescentForValues, "epochs": 5}]
)
def test_the_exported_table_alone_reproduces_the_predictions(options):
    model = regressor(INPUTS, TARGETS + np.random.default_rng(1).normal(0, 0.3, 200), **options)
    exhibit, wider = model.show(NAMES), INPUTS * [1.1, 1.05]
    assert any("curve(" in name for name in exhibit.export) == ("rules" in options)
    assert any("asinh(" in name for name in exhibit.export) == ("rules" in options)
    assert np.allclose(computed(exhibit.export, *wider.T), model.predict(wider)[:, 0], atol=1e-9)
    assert any("shortened" in line for line in exhibit.lines)


def test_a_plane_reads_as_its_equation():
    model = regressor(INPUTS, 3 + 0.5 * INPUTS[:, 0] - 2 * INPUTS[:, 1])
    assert model.show(NAMES).lines[-1] == "  IF the inputs are anything THEN y = 3 + 0.5 * area - 2 * mass"


def test_each_class_gets_a_rule_that_says_where_it_lies():
    middles = {"little": 100, "fair": 500, "big": 900}
    labels = np.resize(list(middles), 210)
    inputs = np.c_[np.random.default_rng(1).normal([middles[label] for label in labels], 30), np.full(210, 4)]
    text = "\n".join(classifier(inputs, labels).show(NAMES).lines)
    rules = re.findall(
        r"IF area is (?:very )?(\w+) \[(\S+) to (\S+)\] THEN y is (\w+) \((?:9\d|100)%\)\n +score of", text
    )
    assert sorted((kind, word) for word, _, _, kind in rules) == [
        ("big", "large"),
        ("fair", "medium"),
        ("little", "small"),
    ]
    assert all(float(low) < middles[kind] < float(high) < float(low) + 300 for _, low, high, kind in rules)


def test_premises_name_only_the_inputs_that_matter():
    inputs = np.random.default_rng(1).normal(size=(400, 10))
    model = classifier(inputs, inputs[:, 7] * inputs[:, 8] > 0, rules=4)
    for words in model.show(TEN).export["words"]:
        assert re.match(r"IF (x[78] is [^A]* AND ){1,2}[89] weaker conditions THEN", words)


def test_an_explanation_names_the_strongest_rule_of_the_winning_network():
    model = classifier(INPUTS, INPUTS[:, 0] > 200, DescentForClasses, epochs=20)
    explained = model.explain(np.array([[100, 0], [300, 0.0]]), NAMES)
    assert explained["rule_1"].tolist() == [1, 7]
    assert (explained["strength_1"] > explained["strength_2"]).all()
    assert re.match(r"IF area is very small .*THEN y is False \(area \+", explained["because"][0])


@pytest.mark.parametrize("options", [{}, {"rules": 2}, {"sets": [2, 2, *[1] * 8]}])
def test_no_sentence_names_a_class_against_the_model(options):
    inputs, labels = make_classification(400, 10, n_informative=5, n_classes=4, flip_y=0.1, random_state=0)
    model = classifier(inputs, labels, **options)
    answers, explained = model.classify(inputs).labels, model.explain(inputs, TEN)
    assert [int(re.search(r"THEN y is (\d)", text)[1]) for text in explained["because"]] == answers.tolist()
    for rule, words in enumerate(model.show(TEN).export["words"], 1):
        given, then = answers[explained["rule_1"] == rule], words.split(" THEN ")[1]
        named = {int(label): int(share) for label, share in re.findall(r"(\d) \((?:under )?(\d+)%", then)}
        assert named == pytest.approx({label: 100 * np.mean(given == label) for label in given}, abs=1)
        assert then.startswith("y is") == (len(given) > 0 and np.bincount(given).max() >= 0.9 * len(given))


def test_because_gives_each_rows_own_largest_effects():
    inputs = np.random.default_rng(2).normal(size=(300, 10))
    inputs -= inputs.mean(axis=0)
    model = regressor(inputs, 10 + 2 * inputs[:, 3] - 4 * inputs[:, 6])
    rows = np.zeros((2, 10))
    rows[:, [3, 6]] = [[3, 0.25], [-0.5, -2]]
    assert model.explain(rows, TEN)["because"].tolist() == [
        "IF x3 is very large AND x6 is medium THEN y = 15 (x3 +6, x6 -1)",
        "IF x6 is very small AND x3 is small THEN y = 17 (x6 +8, x3 -1)",
    ]


@pytest.mark.parametrize(
    ("trainer", "target"),
    [(SugenoForClasses(), "saved"), (SugenoForValues(), "fare"), (DescentForClasses(epochs=10), "saved")],
)
def test_categories_and_gaps_read_as_statements(trainer, target):
    rows = passengers()
    model = trained(trainer, rows, target)
    premises = re.findall(r"IF (.*) THEN", "\n".join(model.show().lines))
    assert any("sex is female" in premise for premise in premises)
    assert not any(
        re.search(r"(sex|port|missing)\]? is (very|small|medium|large)", text) for text in premises
    )
    because = model.predict(rows, explain=True)["because"]
    for name in ("sex", "port"):
        said = because.str.extract(rf"{name} is (\w+)")[0].dropna()
        assert said.tolist() == rows[name][said.index].tolist()
    assert because.str.contains("sex is").mean() > 0.9
    lacking = because.str.contains("age is missing")
    assert lacking.any() and rows["age"][lacking].isna().all()
