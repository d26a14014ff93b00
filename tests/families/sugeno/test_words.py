import re

import numpy as np
import pytest

from fnett.families.sugeno.sugeno_gd import DescentForClasses, DescentForValues
from fnett.families.sugeno.words import Wording
from tests.sugeno_cases import classifier, regressor

RNG = np.random.default_rng(0)
INPUTS = np.c_[RNG.uniform(100, 300, 200), RNG.lognormal(0, 1.5, 200)]
TARGETS = np.sin(INPUTS[:, 0] / 40) + np.log(INPUTS[:, 1])
NAMES = ("area", "mass")


def columns(table, prefix):
    return table.filter(regex=f"^{prefix}").to_numpy()


@pytest.mark.parametrize("options", [{"rules": 4}, {"sets": (2, 3)}, {"trainer": DescentForValues}])
def test_the_exported_table_alone_reproduces_the_predictions(options):
    model = regressor(INPUTS, TARGETS, **options)
    table = Wording(model, NAMES, ["y"]).table()
    terms = INPUTS.copy()
    if bend := re.search(r"asinh\(\(mass (.+)\) / (.+)\)", table.columns[-2]):
        terms[:, 1] = np.arcsinh((terms[:, 1] + float(bend[1].replace(" ", ""))) / float(bend[2]))
    assert bool(bend) == ("trainer" not in options)
    distances = (terms[:, None] - columns(table, "centre of")) / columns(table, "width of")
    firing = table["weight"].to_numpy() * np.exp(-0.5 * distances**2).prod(axis=2)
    proposals = np.c_[terms, np.ones(200)] @ columns(table, "y: ").T
    assert np.allclose(
        (firing * proposals).sum(axis=1) / firing.sum(axis=1), model.predict(INPUTS)[:, 0], atol=1e-4
    )


def test_a_plane_reads_as_its_equation():
    model = regressor(INPUTS, 3 + 0.5 * INPUTS[:, 0] - 2 * INPUTS[:, 1])
    assert (
        Wording(model, NAMES, ["y"]).lines()[-1]
        == "  IF the inputs are anything THEN y = 3 + 0.5 * area - 2 * mass"
    )


def test_each_class_gets_a_rule_that_says_where_it_lies():
    middles = {"little": 100, "fair": 500, "big": 900}
    labels = np.resize(list(middles), 210)
    inputs = np.c_[np.random.default_rng(1).normal([middles[label] for label in labels], 30), np.full(210, 4)]
    text = "\n".join(Wording(classifier(inputs, labels), NAMES, ["kind"]).lines())
    rules = re.findall(
        r"IF area is (?:very )?(\w+) \[(\S+) to (\S+)\] THEN kind is (\w+) \((?:9\d|100)%\)\n +score of", text
    )
    assert sorted((kind, word) for word, _, _, kind in rules) == [
        ("big", "large"),
        ("fair", "medium"),
        ("little", "small"),
    ]
    assert all(float(low) < middles[kind] < float(high) < float(low) + 300 for _, low, high, kind in rules)


def test_long_premises_name_the_inputs_that_matter_first():
    inputs = np.random.default_rng(1).normal(size=(400, 10))
    model = classifier(inputs, inputs[:, 7] * inputs[:, 8] > 0, rules=4)
    for words in Wording(model, [f"x{column}" for column in range(10)], ["y"]).table()["words"]:
        assert re.match(r"IF x[78] is .* AND 4 weaker conditions THEN", words)


def test_an_explanation_names_the_strongest_rule_of_the_given_network():
    model = classifier(INPUTS, INPUTS[:, 0] > 200, DescentForClasses, epochs=5)
    corners = np.array([[100, 0], [300, INPUTS[:, 1].max()]])
    wording = Wording(model, NAMES, ["y"])
    explained = wording.explanation(corners, np.array([0, 1]))
    assert explained["rule_1"].tolist() == [1, 9]
    assert (explained["strength_1"] > explained["strength_2"]).all()
    assert explained["because"][0].startswith("IF area is small AND mass is small THEN membership = ")
    assert explained["because"][1] == re.sub(r" \[.*?\]", "", wording.table()["words"][17])
