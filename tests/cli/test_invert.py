import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fnett.fuzzy.cells import parse_cell
from tests.conftest import read_output

SPEC = """
task: fuzzy
data:
  file: rooms.csv
  targets: [price]
  variables:
    area: {corners: [least, most]}
    state: {range: [0, 10], labels: [poor, fair, good]}
    price: {range: [0, 120], labels: [cheap, dear]}
trainers: [fuzzy-linear]
"""
ROOMS = """least,most,state,price
10,20,poor,"trap(10, 10, 22, 24)"
30,35,fair,"trap(32, 34, 41, 43)"
50,70,good,"trap(56, 58, 80, 80)"
80,90,poor,"trap(80, 80, 92, 94)"
90,100,good,"trap(96, 98, 110, 110)"
20,50,good,"trap(26, 28, 60, 60)"
"""


@pytest.fixture
def rooms(fnett):
    Path("rooms.csv").write_text(ROOMS)
    Path("rooms.yaml").write_text(SPEC)
    fnett("train", "rooms.yaml", "--jobs", 1)
    return "results/rooms"


def test_predict_reads_the_answers_back(fnett, rooms):
    answer = fnett("invert", rooms, "--target", "price=50", "--bounds", "state=5:", "--format", "csv")
    Path("answer.csv").write_text(answer.stdout)
    assert all(parse_cell(text).points[0] >= 5 for text in read_output(answer)["state"])
    assert read_output(fnett("predict", rooms, "answer.csv"))["price_value"].to_numpy() == pytest.approx(
        50, abs=0.01
    )


def test_a_table_shows_only_what_changes(fnett, rooms):
    Path("case.csv").write_text("state;least;most\nGOOD;80,5;90\n")
    text = fnett("invert", rooms, "--target", "price=cheap", "--near", "case.csv", "--solutions", 1).stdout
    assert "[80.5, 90]" in text
    assert "very possibly cheap (1.00)" in text
    assert "state" not in text


def test_out_of_reach_exits_1_with_the_closest_answer(fnett, rooms):
    result = fnett(
        "invert", rooms, "--target", "price=500", "--fix", "state=good", "--format", "json", status=1
    )
    answer = json.loads(result.stdout)
    assert (answer["reached"], answer["solutions"][0]["inputs"]["state"]) == (False, "good")
    assert "out of reach" in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["--fix", "state"],
        ["--bounds", "area=1-2"],
        ["--target", "price=2"],
        ["--fix", "stat=1"],
        ["--near", "none.csv"],
    ],
)
def test_bad_usage_exits_2(fnett, rooms, arguments):
    assert not fnett("invert", rooms, "--target", "price=50", *arguments, status=2).stdout


def test_regress_and_classify_models(fnett):
    a, b = np.random.default_rng(0).random((2, 80))
    pd.DataFrame({"a": a, "b": b, "y": np.sin(3 * a) + b, "kind": a > b}).to_csv("rows.csv", index=False)
    for task, target in (("regress", "y"), ("classify", "kind")):
        data = f"data: {{file: rows.csv, inputs: [a, b], targets: [{target}]}}"
        Path(f"{task}.yaml").write_text(f"task: {task}\n{data}\ntrainers: [{{use: sugeno, rules: 4}}]")
        fnett("train", f"{task}.yaml", "--jobs", 1)
    answer = fnett("invert", "results/regress", "--target", "y=1.2", "--fix", "b=0.5", "--format", "csv")
    assert sorted(read_output(answer)["a"]) == pytest.approx([0.258, 0.789], abs=0.02)
    Path("answer.csv").write_text(answer.stdout)
    assert read_output(fnett("predict", "results/regress", "answer.csv"))["y"].to_numpy() == pytest.approx(
        1.2, abs=1e-4
    )
    assert (
        "takes numbers"
        in fnett("invert", "results/regress", "--target", "y=1", "--fix", "b=[0, 1]", status=2).stderr
    )
    Path("case.csv").write_text("a,b\n0.2,0.6\n")
    asked = ("invert", "results/classify", "--target", "kind=true", "--near", "case.csv", "--fix", "b")
    (moved,) = read_output(fnett(*asked, "--format", "csv")).itertuples()
    assert (moved.a, moved.b, moved.kind) == (pytest.approx(0.6, abs=0.05), 0.6, True)
    assert "has the class 'False'" in fnett(*asked, "--bounds", "a=:0.3", status=1).stderr
