from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fnett as api
from fnett.errors import InputError
from tests import samples
from tests.conftest import read_output


def trained(folder, task, rows, trainer, **data):
    spec = {"task": task, "data": {"targets": ["y"]} | data, "trainers": [trainer]}
    api.run(spec, data=rows, out=folder / "out", jobs=1)
    return api.load(folder / "out")


def test_a_plane_has_the_importances_of_the_closed_form(tmp_path):
    """Shuffling a term of deviation s gives an exact model the RMSE s times the root of 2."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(2000, 3)), columns=["small", "none", "large"])
    rows["kind"] = rng.choice(["p", "q", "r"], 2000)
    terms = pd.DataFrame(
        {"large": 5 * rows["large"], "kind": 4.0 * (rows["kind"] == "q"), "small": rows["small"]}
    )
    rows["y"] = terms.sum(axis=1)
    model = trained(tmp_path, "regress", rows, "linear")
    rows.loc[:3, "y"] = np.nan
    found = model.explain(rows)
    assert found["input"].tolist() == ["large", "kind", "small", "none"]
    assert found["importance"].tolist() == pytest.approx([*terms.std() * 2**0.5, 0], rel=0.03, abs=1e-6)
    assert (found["spread"][:3] > 0).all()
    assert model.explain(rows).equals(found) and not model.explain(rows, seed=1).equals(found)


def test_a_target_in_large_units_does_not_hide_another(tmp_path):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 2)), columns=["a", "b"])
    rows = rows.assign(y=1e6 * rows["a"], z=rows["b"])
    found = trained(tmp_path, "regress", rows, "linear", targets=["y", "z"]).explain(rows)
    assert found["importance"].tolist() == pytest.approx([1, 1], rel=0.05)


@pytest.mark.parametrize(
    ("task", "trainer"),
    [
        ("classify", {"use": "sugeno", "rules": 1}),
        ("cluster", "som"),
        ("fuzzy", "fuzzy-linear"),
        ("identify", "arx"),
    ],
)
def test_an_input_of_noise_comes_last_in_every_task(task, trainer, tmp_path, fnett):
    rows = samples.table(task)
    rows.insert(0, "noise", np.random.default_rng(1).normal(size=len(rows)))
    trained(tmp_path, task, rows, trainer)
    rows.loc[len(rows) - 1, "y"] = None
    rows.to_csv("t.csv", index=False)
    found = read_output(fnett("explain", "out", "t.csv", "--format", "csv", "--repeats", 3))
    assert found["input"].iloc[-1] == "noise"
    assert found["importance"].iloc[0] > max(5 * abs(found["importance"].iloc[-1]), 0.1)
    assert "rises when the input is shuffled" in fnett("explain", "out", "t.csv", "--repeats", 2).stdout
    rows.drop(columns="y").to_csv("t.csv", index=False)
    assert "no column 'y'" in fnett("explain", "out", "t.csv", status=2).stderr


def test_the_columns_of_a_fuzzy_variable_move_together(fnett):
    low = np.random.default_rng(0).uniform(0, 9, 50)
    rows = pd.DataFrame({"least": low, "most": low + 0.1, "mid": low, "half": 0.2})
    variables = {"x": {"corners": ["least", "most"]}, "y": {"center": "mid", "spread": "half"}}
    model = trained(Path(), "fuzzy", rows, "fuzzy-linear", variables=variables)
    rows.to_csv("t.csv", index=False)
    for given in (rows, "t.csv"):
        assert model.explain(given)["importance"].tolist() == pytest.approx([low.std() * 2**0.5], rel=0.1)
    with pytest.raises(InputError, match="several rows"):
        model.explain(rows[:1])
