import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from fnett.errors import InputError
from fnett.families.expert.audit import audit
from fnett.families.expert.rule_base import RuleBase
from fnett.families.expert.rule_text import rule_text
from fnett.fuzzy import FuzzyArray
from fnett.fuzzy.cells import cell_texts
from fnett.fuzzy.inference.engine import Engine
from fnett.fuzzy.inference.fis_writer import write_fis
from fnett.fuzzy.inference.membership import S_NORMS, T_NORMS
from fnett.interfaces.trainer import unobserved
from tests.c_export import assert_c_matches
from tests.expert_cases import DATA, RULES, VARIABLES, every_shape, written
from tests.fuzzy_cases import from_spec


def cases(*rows):
    return pd.DataFrame(rows, columns=["leak", "aquifer"])


def system_of(*rules, **options):
    return written("rule-base", rules=list(rules), **options).saved.model.system


# At leak 0.5 and aquifer 3.4: unlikely 0.75, likely 0.25, useful 0.6, vital 0.4.
@pytest.mark.parametrize(
    ("premise", "degree"),
    [
        ("leak is unlikely AND aquifer is useful", 0.6),
        ("Leak IS Likely or aquifer = vital", 0.4),
        ("leak is unlikely OR aquifer is vital AND leak is likely", 0.75),
        ("(leak is unlikely OR aquifer is vital) AND leak is likely", 0.25),
        ("aquifer is not vital", 0.6),
        ("NOT (leak is likely OR aquifer is vital)", 0.6),
        ("NOT leak is not likely", 0.25),
        ("aquifer is at least useful AND leak is at most likely", 1),
        ("aquifer is not very useful", 0.64),
        ("leak is somewhat likely", 0.5),
        ("leak is tri(0, 2, 3) OR aquifer is [0, 1]", 0.25),
        ("anything", 1),
    ],
)
def test_a_premise_has_its_degree_and_prints_as_it_reads(premise, degree):
    system = system_of(f"IF {premise} THEN impact is low")
    assert_allclose(Engine(system).degrees(np.array([[0.5], [3.4]])), degree)
    assert system_of(rule_text(system, system.rules[0])) == system


@pytest.mark.parametrize("weight", ["WITH 0.5", "(0.5)", "with weight 0.5", "[0.5]"])
def test_sugeno_rules_take_numbers_lines_words_and_weights(weight):
    rules = [
        "IF leak is unlikely THEN impact = 2 * (leak + 1) - aquifer / 2",
        f"IF leak is likely THEN impact is 8 {weight}",
        "IF aquifer is vital THEN impact is medium",
    ]
    found = written("rule-base", rules=rules).predict(cases((0.5, 3.4)))["impact_value"]
    assert_allclose(found, (0.75 * 1.3 + 0.125 * 8 + 0.4 * 5) / 1.275)


def test_a_rule_may_be_written_as_matlab_prints_it():
    printed = "If (leak is likely) and (aquifer is not poor) then (impact is medium) (1)"
    assert system_of(printed) == system_of(RULES[2])


def test_names_and_labels_may_hold_the_words_of_the_grammar():
    labels = ["not good", "good and cheap", "good", "very good"]
    data = {
        "inputs": ["wear and tear"],
        "targets": ["a", "b"],
        "variables": {"wear and tear": {"range": [0, 7], "labels": labels}},
    }
    rules = [f"IF wear and tear is {label} THEN a is {i} AND b is {-i}" for i, label in enumerate(labels)]
    found = written("rule-base", data, rules=rules).predict(pd.DataFrame({"wear and tear": [0, 2, 4, 6]}))
    assert_allclose(found[["a_value", "b_value"]], np.outer(range(4), [1, -1]))


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("leak is likely THEN impact is low", "expected IF"),
        ("IF leek is likely THEN impact is low", "no input 'leek': did you mean 'leak'"),
        ("IF leak is likly THEN impact is low", "leak: 'likly' is not a label"),
        ("IF leak is likely THEN impact is huge", "impact: 'huge' is not a label"),
        ("IF leak is likely THEN impact is [20, 30]", "outside the range"),
        ("IF leak is likely THEN impact is 1e99 * 1e99 * 1e99 * 1e99", "larger than"),
        ("IF leak is likely", "expected AND, OR or THEN at the end"),
        ("IF (leak is likely THEN impact is low", "closing bracket"),
        ("IF leak is likely THEN impact is low WITH 2", "from 0 to 1"),
        ("IF leak is likely THEN impact is leak * aquifer", "should be linear"),
        ("IF leak is likely THEN impact is low AND impact is high", "two conclusions"),
        pytest.param("IF " + "(" * 999, "limit of 50", id="deep"),
    ],
)
def test_a_bad_rule_says_which_and_why(rule, cause):
    with pytest.raises(InputError, match=f"rule 2: .*{cause}"):
        system_of(RULES[0], rule)


def test_fuzzy_inputs_get_the_range_of_the_crisp_answers():
    model = written("rule-base", rules=RULES, cuts=3).saved.model
    corners = np.sort(np.random.default_rng(0).uniform(0, 1, (12, 2, 4))) * [[2], [5]]
    inputs = FuzzyArray.from_outline(corners).resample(3)
    found = model.predict(inputs)
    for row, cut in itertools.product(range(12), range(3)):
        grid = np.meshgrid(*np.linspace(inputs.lower[row, :, cut], inputs.upper[row, :, cut], 60).T)
        values = model.values(np.reshape(grid, (2, -1)).T)
        assert_allclose(
            [found.lower[row, 0, cut], found.upper[row, 0, cut]], [values.min(), values.max()], atol=0.02
        )


def test_a_peak_inside_an_interval_is_found():
    rules = ["IF leak is likely THEN impact is high", "IF leak is not likely THEN impact is low"]
    found = written("rule-base", rules=rules).predict(cases(("?", 1)))
    assert_allclose(found[["impact_lo0", "impact_hi0"]], [[14 / 9, 76 / 9]], atol=1e-4)


def test_uncovered_cases_are_named_and_get_no_answer():
    model = written("rule-base", rules=RULES[:2])
    assert audit(model.saved.model.system).gaps == [
        "leak is likely and aquifer is useful",
        "leak is likely and aquifer is vital",
    ]
    found = model.predict(cases((1, 4), ("likely", "vital"), ("?", "vital"), ("certain", "vital"), (9, 9)))
    assert found["impact_value"].isna().tolist() == [True, True, True, False, False]
    assert (found["impact_words"][:3] == "").all()


def test_a_stretch_between_sets_is_uncovered():
    rules = ["IF x is tri(0, 0, 4) THEN y is 1", "IF x is tri(6, 10, 10) THEN y is 2"]
    model = written("rule-base", {"inputs": ["x"], "targets": ["y"]}, rules=rules)
    assert audit(model.saved.model.system).gaps == ["x is 5"]


def test_conflicts_are_named():
    assert audit(system_of(*RULES)).conflicts == 0
    found = audit(system_of(*RULES, "IF aquifer is vital AND leak is certain THEN impact is low", RULES[1]))
    assert found.clashes == [
        "rules 1 and 4: impact is high or low where leak is certain and aquifer is vital"
    ]


def test_a_table_of_words_gets_each_of_its_rows_right_and_no_other():
    rng = np.random.default_rng(0)
    rows = cases(*itertools.product(VARIABLES["leak"]["labels"], VARIABLES["aquifer"]["labels"]))
    rows["impact"] = rng.choice(VARIABLES["impact"]["labels"], 9)
    words = written("rule-base", rows=rows[1:]).predict(rows)["impact_words"]
    assert words[0] == ""
    assert [text.split()[2] for text in words[1:]] == rows["impact"][1:].tolist()


def test_a_table_gives_lopsided_labels_back():
    task, rows = from_spec("rule-base.yaml")
    model = RuleBase().fit(rows, np.random.default_rng(0), unobserved).model
    assert task.evaluate(model, rows, None).scores["label_accuracy"] == 1


def test_a_table_takes_open_cells_numbers_and_rows_that_disagree():
    rows = cases(("at least likely", "?"), (0.1, "poor"), ("unlikely", "poor"), ("unlikely", "poor"))
    system = written(
        "rule-base", rows=rows.assign(impact=["high", "low", "low", "medium"])
    ).saved.model.system
    assert [rule_text(system, rule) for rule in system.rules] == [
        "IF leak is at least likely THEN impact is high",
        "IF leak is unlikely AND aquifer is poor THEN impact is low",
        "IF leak is unlikely AND aquifer is poor THEN impact is medium WITH 0.5",
    ]


def test_rules_may_name_categories():
    rows = pd.DataFrame({"soil": ["clay", "sand", "peat"] * 2, "y": [1, 2, 2] * 2})
    rules = ["IF soil is clay THEN y is 1", "IF soil is not clay THEN y is 2"]
    assert_allclose(
        written("rule-base", {"targets": ["y"]}, rows, rules=rules).predict(rows)["y_value"], rows["y"]
    )


@pytest.mark.parametrize("inference", ["mamdani", "sugeno"])
def test_tuning_finds_shifted_sets_and_keeps_the_partition(inference):
    shifted = {
        "unlikely": "trap(0, 0, 0.2, 0.5)",
        "likely": "trap(0.2, 0.5, 1, 1.5)",
        "certain": "trap(1, 1.5, 2, 2)",
    }
    true = written(
        "rule-base",
        DATA | {"variables": VARIABLES | {"leak": {"labels": shifted}}},
        rules=RULES,
        inference=inference,
    )
    rng = np.random.default_rng(0)
    inputs = rng.uniform(0, [2, 5], (600, 2))
    values = true.saved.model.values(inputs)
    rows = cases(*inputs).assign(impact=values + rng.normal(0, 0.1, (600, 1)))[:200]
    given, tuned = (
        written("rule-base", rows=rows, rules=RULES, inference=inference, tune=x).saved.model
        for x in (False, True)
    )
    before, after = (np.std(model.values(inputs[200:]) - values[200:]) for model in (given, tuned))
    assert after < 0.06 < 0.5 < before
    leak = tuned.system.inputs[0]
    assert_allclose(sum(term.membership(inputs[:, 0]) for term in leak.terms), 1)
    assert_allclose(leak.terms[1].parameters, [0.2, 0.5, 1, 1.5], atol=0.08)


def _mixed_rows(names, tops, count=4):
    corners = np.sort(np.random.default_rng(1).uniform(-0.05, 1.05, (len(names), count, 4))) * np.reshape(
        tops, (-1, 1, 1)
    )
    numbers = [
        cell_texts(FuzzyArray.from_outline(x)) + cell_texts(FuzzyArray.crisp(x[:, 1])) for x in corners
    ]
    return pd.DataFrame(dict(zip(names, numbers, strict=True))).assign(**{names[0]: np.roll(numbers[0], 1)})


@pytest.mark.parametrize(
    "options",
    [
        {"rules": RULES},
        {
            "rules": [
                *RULES[:2],
                "IF NOT (leak is extremely likely OR aquifer is cuts(1, 1, 2, 3, 3.2, 9))"
                " THEN impact is not low",
            ]
        },
        {
            "rules": [RULES[0], "IF leak is likely THEN impact is 1 + leak - aquifer / 9"],
            "conjunction": "prod",
        },
        {"rules": ["IF anything THEN impact is leak"], "defuzzification": "wtsum"},
        *({"rules": RULES, "defuzzification": method} for method in ("bisector", "som", "mom", "lom")),
    ],
)
def test_the_c_export_gives_the_same_answers(options):
    model = written("rule-base", cuts=4, **options).saved
    words = cases(("likely", "vital"), ("?", "poor"), ("certain", "at most useful"))
    assert_c_matches(
        model.task,
        model.model,
        pd.concat([_mixed_rows(["leak", "aquifer"], [2, 5]), words], ignore_index=True),
    )


@pytest.mark.parametrize(("t_norm", "s_norm"), list(zip([*T_NORMS, "prod"], S_NORMS, strict=True)))
def test_the_c_export_has_every_shape_and_norm(t_norm, s_norm, tmp_path):
    (tmp_path / "a.fis").write_text(write_fis(every_shape(conjunction=t_norm, aggregation=s_norm)))
    model = written(
        "rule-base", {"inputs": ["z", "x"], "targets": ["y"]}, file=tmp_path / "a.fis", cuts=2
    ).saved
    assert_c_matches(model.task, model.model, _mixed_rows(["x", "z"], [10, 10], 2)[2:].reset_index(drop=True))


def test_a_fis_export_is_refused_where_only_the_declared_range_holds_the_answers():
    assert "'linear',[5 0 0]" in written("rule-base", rules=["IF anything THEN impact is 5 * leak"]).export(
        "fis"
    )
    with pytest.raises(InputError, match="from 0 to 12"):
        written("rule-base", rules=["IF anything THEN impact is 6 * leak"]).export("fis")
