"""An expert's model from the spec to each command, with no rows."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml
from numpy.testing import assert_allclose

from tests.conftest import read_output
from tests.expert_cases import DATA, RULES

FORMULA = {
    "use": "formula",
    "equations": {"impact": "min(k * leak * aquifer, 10)"},
    "constants": {"k": "tri(0.9, 1, 1.2)"},
}
TWO = Path(__file__).with_name("two.fis")


def write(name, trainers, data=DATA, **keys):
    Path(name).write_text(yaml.safe_dump({"task": "fuzzy", "data": data, "trainers": trainers} | keys))


def test_both_predict_show_invert_and_report(fnett):
    write("s.yaml", [FORMULA, {"use": "rule-base", "rules": RULES}])
    fnett("train", "s.yaml", "--jobs", 1)
    for trainer, line in (("formula", "k = tri(0.9, 1, 1.2)"), ("rule-base", RULES[2])):
        model = ("results/s", "--trainer", trainer)
        assert line in fnett("show", *model).stdout
        found = fnett(
            "invert",
            *model,
            "--target",
            "impact=4",
            "--fix",
            "aquifer=4",
            "--solutions",
            1,
            "--format",
            "csv",
        )
        Path("found.csv").write_text(found.stdout)
        assert_allclose(read_output(fnett("predict", *model, "found.csv"))["impact_value"], 4, atol=0.01)
    fnett("report", "results/s")
    page = Path("results/s/report.html").read_text(encoding="utf-8")
    assert "with the words that name them" in page
    assert page.count("value for crisp inputs") >= 2


def test_a_fault_names_its_line(fnett):
    Path("s.yaml").write_text(
        "task: fuzzy\ndata: {inputs: [x], targets: [y]}\ntrainers:\n"
        "  - use: formula\n    equations:\n      a: 2 * x\n      y: a + b\n"
        "  - use: rule-base\n    rules:\n"
        "      - IF x is [0, 1] THEN y is 1\n      - IF x is big THEN y is 2\n"
    )
    errors = fnett("train", "s.yaml", status=2).stderr
    assert "line 7: trainers.equations.y: 'b' is no input" in errors
    assert "line 11: trainers.rules: rule 2: x: 'big'" in errors


def test_a_fis_file_is_a_model(fnett):
    Path("odd.fis").write_text(TWO.read_text().replace("'X'", "'X-ray dose'"))
    Path("crisp.csv").write_text("xraydose,z\n2.5,1.5\n7,1\n")
    found = read_output(fnett("predict", "odd.fis", "crisp.csv"))
    assert list(found) == ["Y"]
    assert_allclose(found["Y"], [2.8, float("nan")])
    Path("fuzzy.csv").write_text('xraydose,z\n2.5,"[1.5, 2]"\n')
    found = read_output(fnett("predict", "odd.fis", "fuzzy.csv"))
    assert_allclose(found[["Y", "Y_lo0", "Y_hi0"]], [[3, 2.8, 3.2]])


def test_a_fis_file_can_be_explained(fnett):
    Path("rows.csv").write_text("X,Z,Y\n1,1,1.5\n1,2,3.5\n1,3,5.5\n")
    found = read_output(fnett("explain", TWO, "rows.csv", "--format", "csv")).set_index("input")["importance"]
    assert found["Z"] > 0 == found["X"]


def test_a_spec_finds_its_fis_file_beside_it_and_sees_it_change(fnett):
    Path("own").mkdir()
    shutil.copy(TWO, "own")
    write("own/s.yaml", [{"use": "rule-base", "file": "two.fis"}], {"inputs": ["x", "z"], "targets": ["y"]})
    Path("case.csv").write_text("x,z\n2.5,1.5\n")
    for constant, value in ((4, 2.8), (9, 5.8)):
        Path("own/two.fis").write_text(TWO.read_text().replace("[4]", f"[{constant}]"))
        fnett("train", "own/s.yaml", "--out", "out")
        assert_allclose(read_output(fnett("predict", "out", "case.csv"))["y_value"], value)


@pytest.mark.parametrize("trainer", [FORMULA, {"use": "rule-base", "rules": RULES[:2]}])
def test_a_model_rates_cases_for_others_to_learn(fnett, trainer):
    write("s.yaml", [trainer])
    fnett("train", "s.yaml")
    data = {"generator": {"name": "expert", "model": "results/s", "cases": 60}}
    write(
        "learn.yaml", [trainer, "fuzzy-linear", "constant"], data, split={"test": {"generator": {"seed": 1}}}
    )
    fnett("train", "learn.yaml", "--jobs", 1)
    errors = pd.read_csv("results/learn/results.csv").set_index("trainer")["test_mse_alpha"]
    assert errors[trainer["use"]] < 1e-15
    assert errors["fuzzy-linear"] < errors["constant"] / 2
