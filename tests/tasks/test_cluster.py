from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fnett.data.generators.blobs import Blobs
from tests.conftest import read_output


def train(fnett, table, data="", trainer="psom", status=0):
    table.to_csv("rows.csv", index=False)
    Path("spec.yaml").write_text(
        f"{{task: cluster, data: {{file: rows.csv, {data}}}, trainers: [{trainer}]}}"
    )
    return fnett("train", "spec.yaml", "--out", "out", "--jobs", 1, status=status)


def test_scores_predictions_and_units_agree(fnett):
    table = Blobs(separation=3).generate()
    train(fnett, table, "targets: [cluster]", "{use: som, shape: [3, 4]}")
    scores = pd.read_csv("out/results.csv").iloc[0]
    answers = read_output(fnett("predict", "out", "rows.csv"))
    units = read_output(fnett("show", "out", "--format", "csv"))
    rows = table[["x1", "x2"]].to_numpy()
    distances = np.linalg.norm((rows[:, None] - units[["x1", "x2"]].to_numpy()) / rows.std(axis=0), axis=2)
    first, second = np.argsort(distances)[:, :2].T
    places = units[["row", "column"]].to_numpy()
    assert np.array_equal(answers["unit"], first)
    assert np.allclose(answers["distance"], distances.min(axis=1))
    assert np.array_equal(units["hits"], np.bincount(first, minlength=12))
    assert scores["train_quantization_error"] == pytest.approx(distances.min(axis=1).mean())
    assert scores["train_topographic_error"] == pytest.approx(
        np.mean(abs(places[first] - places[second]).max(axis=1) > 1)
    )
    assert 0.7 < scores["train_purity"] == pytest.approx(np.mean(answers["label"] == table["cluster"]))


def test_a_target_is_optional_and_changes_no_unit(fnett):
    table = Blobs().generate()
    train(fnett, table, "targets: [cluster]")
    labelled = read_output(fnett("predict", "out", "rows.csv"))
    train(fnett, table, "inputs: [x1, x2]")
    assert read_output(fnett("predict", "out", "rows.csv")).equals(labelled[["unit", "distance"]])
    assert "train_purity" not in pd.read_csv("out/results.csv")


def test_an_input_keeps_its_name_in_the_table_of_units(fnett):
    train(fnett, Blobs().generate().rename(columns={"x1": "hits"}), "targets: [cluster]")
    assert read_output(fnett("show", "out", "--format", "csv"))["map_hits"].tolist() == [50] * 6


def test_rows_far_outside_are_answered_and_counted(fnett):
    train(fnett, Blobs().generate(), "targets: [cluster]")
    Path("far.csv").write_text("x2,x1\n0,500\n0,0\n")
    result = fnett("predict", "out", "far.csv")
    assert read_output(result)["distance"][0] > 50
    assert "1 of 2 rows" in result.stderr


def test_two_targets_are_refused(fnett):
    assert "at most one target" in train(fnett, Blobs().generate(), "targets: [cluster, x2]", status=2).stderr
