import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from fnett.errors import InputError
from fnett.fuzzy.inference.engine import Engine
from fnett.fuzzy.inference.fis_reader import read_fis
from fnett.fuzzy.inference.fis_writer import write_fis
from fnett.fuzzy.inference.membership import S_NORMS, T_NORMS
from fnett.fuzzy.inference.system import Clause, Premise, Rule, System, Term, Variable
from tests.conftest import ROOT
from tests.expert_cases import RULES, every_shape, written

TWO = (ROOT / "tests/families/expert/two.fis").read_text()


@pytest.mark.parametrize(
    ("shape", "parameters", "points", "degrees"),
    [
        ("trimf", (1, 2, 6), (0, 1.5, 2, 5), (0, 0.5, 1, 0.25)),
        ("trapmf", (1, 1, 2, 4), (0.9, 1, 3, 4), (0, 1, 0.5, 0)),
        ("pimf", (0, 4, 5, 9), (1, 3, 4.5, 8), (0.125, 0.875, 1, 0.125)),
        ("zmf", (0, 4), (-1, 1, 5), (1, 0.875, 0)),
        ("linzmf", (0, 4), (-1, 1, 5), (1, 0.75, 0)),
        ("gaussmf", (2, 1), (1, 3), (1, np.exp(-0.5))),
        ("gauss2mf", (1, 0, 2, 3), (-1, 2, 7), (np.exp(-0.5), 1, np.exp(-2))),
        ("gbellmf", (2, 1.5, 1), (1, -1, 5), (1, 0.5, 1 / 9)),
        ("sigmf", (np.log(3), 1), (1, 2, -1e9), (0.5, 0.75, 0)),
        ("cuts", (0, 3, 4, 4, 5, 9), (-1, 1.5, 4, 4.5, 7, 10), (0, 0.25, 1, 0.75, 0.25, 0)),
    ],
)
def test_memberships_at_known_points(shape, parameters, points, degrees):
    assert_allclose(
        Term(name="", shape=shape, parameters=parameters).membership(np.array(points, float)), degrees
    )


@pytest.mark.parametrize(
    ("method", "value"), [("centroid", 32 / 9), ("bisector", 3.5), ("som", 1), ("mom", 3), ("lom", 5)]
)
def test_a_clipped_triangle_is_defuzzified_as_in_closed_form(method, value):
    """tri(0, 2, 8) clipped at 1/2 is trap(0, 1, 5, 8)."""
    output = Variable(name="y", range=(0, 10), terms=(Term(name="", shape="trimf", parameters=(0, 2, 8)),))
    rule = Rule(premise=Premise(), conclusions=(Clause(variable=0, term=0),), weight=0.5)
    inputs = (Variable(name="x", range=(0, 1)),)
    system = System(inputs=inputs, outputs=(output,), rules=(rule,), defuzzification=method)
    assert_allclose(Engine(system)(np.zeros((1, 1))), value, atol=0.013 if method.endswith("om") else 1e-4)


@pytest.mark.parametrize("implication", ["min", "prod"])
def test_the_kernel_agrees_with_a_slow_sum(implication):
    system = every_shape(implication=implication)
    rows, ys = np.random.default_rng(0).uniform(0, 10, (20, 2)), np.linspace(0, 10, 20_001)
    expected = []
    for row in rows:
        joined = np.zeros_like(ys)
        for rule in system.rules:
            degrees = [
                c.degree(system.inputs[c.variable].terms[c.term].membership(row[c.variable]))
                for c in rule.premise.parts
            ]
            strength = rule.weight * (min if rule.premise.connective == "and" else max)(degrees)
            members = system.outputs[0].terms[rule.conclusions[0].term].membership(ys)
            joined = np.maximum(
                joined, np.minimum(members, strength) if implication == "min" else members * strength
            )
        expected.append(np.trapezoid(joined * ys) / np.trapezoid(joined))
    assert_allclose(Engine(system)(rows)[:, 0], expected, atol=2e-4)


def test_norms_have_their_identities_and_are_dual():
    a, b = np.meshgrid(*[np.linspace(0, 1, 9)] * 2)
    unbounded = {name: norm for name, norm in S_NORMS.items() if name != "sum"}
    for t_norm, s_norm in zip(T_NORMS.values(), unbounded.values(), strict=True):
        assert_allclose(t_norm(a, np.ones_like(a)), a)
        assert_allclose(s_norm(a, b), 1 - t_norm(1 - a, 1 - b), atol=1e-15)


def test_a_sugeno_file_gives_its_weighted_mean():
    z, x = 1.5, 2.5
    assert_allclose(
        Engine(read_fis(TWO, "two.fis"))(np.array([[z, x], [z, 7]])),
        [[(0.25 * (2 * z - x + 0.5) + 0.375 * 4) / 0.625], [np.nan]],
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("'trimf',[-1 1 3]", "'trimf',[1 -1 3]", "line 23: .* least to greatest"),
        ("'trimf',[-1 1 3]", "'trimf',[1 3]", "line 23: trimf takes 3"),
        ("'trimf',[-1 1 3]", "'custom',[1 3]", "line 23: the shape 'custom'"),
        ("'trimf',[-1 1 3]", "'gaussmf',[0 3]", "line 23: the width"),
        ("[2 -1 0.5]", "[2 pi 0.5]", "line 30: .* should hold numbers"),
        ("0 2, 2", "0 3, 2", "line 35: 'X' has no set 3"),
        ("0 2, 2", "2, 2", "line 35: a rule of this system is written as"),
        ("(0.5)", "(5)", "line 35: weight should be less"),
        ("NumRules=2", "NumRules=3", "line 7: NumRules is 3"),
        ("NumInputs=2", "NumInputs=3", r"has no \[Input3\]"),
        ("wtaver", "centroid", "no DefuzzMethod for a sugeno"),
        ("AndMethod='prod'", "AndMethod='mine'", "the method 'mine'"),
        ("Range=[0 1]\n", "", r"line 26: \[Output1\] has no Range"),
    ],
)
def test_a_bad_file_names_its_line(old, new, message):
    with pytest.raises(InputError, match=f"two.fis.* {message}"):
        read_fis(TWO.replace(old, new), "two.fis")


def _systems():
    yield every_shape()
    yield every_shape(
        conjunction="einstein_product", disjunction="einstein_sum", aggregation="sum", implication="prod"
    )
    yield read_fis(TWO, "two.fis")
    yield written("rule-base", rules=RULES).saved.model.system
    yield written("rule-base", rules=[*RULES, "IF anything THEN impact is 2 * leak + 1"]).saved.model.system


def _rows(system, beyond=0.0):
    low, high = np.transpose([x.range for x in system.inputs])
    shares = np.random.default_rng(0).uniform(-beyond, 1 + beyond, (40, len(low)))
    return np.vstack([low + shares * (high - low), low, high])


def test_what_is_written_reads_back_with_the_same_answers():
    for system in _systems():
        rows = _rows(system, beyond=0.5)
        assert_allclose(Engine(read_fis(write_fis(system), ""))(rows), Engine(system)(rows), atol=1e-9)


def test_two_sigmoids_on_one_input_become_their_product_and_three_are_refused():
    steps = tuple(Term(name="it's\nhigh", shape="sigmf", parameters=(2, centre)) for centre in (1, 3))
    one = Variable(name="y", range=(0, 1), terms=(Term(name="one", shape="constant", parameters=(1,)),))
    both = (Clause(variable=0, term=0), Clause(variable=0, term=1, negated=True))

    def system(parts):
        rule = Rule(premise=Premise(parts=parts), conclusions=(Clause(variable=0, term=0),))
        inputs = (Variable(name="Y", range=(0, 4), terms=steps),)
        return System(
            inputs=inputs, outputs=(one,), rules=(rule,), conjunction="prod", defuzzification="wtsum"
        )

    x = np.linspace(0, 4, 9)[:, None]
    expected = 1 / (1 + np.exp(2 - 2 * x)) / (1 + np.exp(2 * x - 6))
    assert_allclose(Engine(read_fis(write_fis(system(both)), ""))(x), expected)
    with pytest.raises(InputError, match="cannot hold rule 1"):
        write_fis(system(both + both[:1]))


@pytest.mark.skipif(not shutil.which("octave"), reason="needs Octave with its fuzzy-logic-toolkit")
def test_octave_reads_what_is_written_and_agrees(tmp_path):
    script = "pkg load fuzzy-logic-toolkit;"
    for place, system in enumerate(_systems()):
        (tmp_path / f"{place}.fis").write_text(write_fis(system))
        np.savetxt(tmp_path / f"{place}.in", _rows(system)[-8:])
        script += f"dlmwrite('{place}.out', evalfis(load('{place}.in'), readfis('{place}.fis'), 1001));"
    done = subprocess.run(["octave", "-qfH", "--eval", script], cwd=tmp_path, capture_output=True, text=True)
    if "is not installed" in done.stderr:
        pytest.skip("Octave lacks its fuzzy-logic-toolkit")
    assert done.returncode == 0, done.stderr
    for place, system in enumerate(_systems()):
        theirs = np.loadtxt(tmp_path / f"{place}.out")
        assert_allclose(
            Engine(system)(_rows(system)[-8:])[:, 0], theirs, atol=1e-9 if system.is_sugeno else 1e-3
        )


@pytest.mark.parametrize(
    "name",
    ["investment_portfolio", "mam22", "shower", "tipper", "fpeaks", "heart_disease_risk", "slcp", "tippersg"],
)
def test_published_systems_give_the_answers_of_fuzzylite(name, public_data):
    system = read_fis(public_data(f"fis/{name}.fis").read_text(), name)
    inputs, outputs = np.hsplit(pd.read_csv(public_data(f"fis/{name}.csv")).to_numpy(), [len(system.inputs)])
    assert (
        np.abs(Engine(system)(inputs) - outputs) < 1e-3 * np.ptp([x.range for x in system.outputs], axis=1)
    ).all()
    if system.is_sugeno:
        # fuzzylite computed these from parameters of three decimals, and without rules weaker than 1e-6.
        rounded = re.sub(r"\d+\.\d{4,}", lambda x: f"{float(x[0]):.3f}", write_fis(system))
        assert_allclose(
            Engine(read_fis(rounded, name))(inputs), outputs, atol=2e-5 if name == "tippersg" else 1e-8
        )
