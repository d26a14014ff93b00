from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_circles
from sklearn.metrics import adjusted_rand_score

import fnett as api
from fnett.data.generators.blobs import Blobs
from tests.c_export import assert_c_matches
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
    assert read_output(fnett("predict", "out", "rows.csv")).equals(labelled[["unit", "distance", "cluster"]])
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


def rings():
    rows, ring = make_circles(400, noise=0.04, factor=0.4, random_state=0)
    return pd.DataFrame({"x": rows[:, 0], "y": rows[:, 1], "cluster": ring})


RIVALS = (
    "{use: som, clusters: units}, {use: sklearn.cluster.KMeans, n_clusters: 12}, "
    "{use: sklearn.cluster.DBSCAN, eps: 0.1}, {use: psom, label: one, clusters: 1}, psom"
)


@pytest.mark.parametrize(
    ("data", "score"), [("targets: [cluster]", "ari"), ("exclude: [cluster]", "separation")]
)
@pytest.mark.parametrize(("table", "count"), [(Blobs(clusters=4).generate(), 4), (rings(), 2)])
def test_the_true_clusters_rank_first_with_or_without_labels(fnett, table, count, data, score):
    train(fnett, table, data, RIVALS)
    ranking = api.compare("out")
    assert len(ranking) == 5
    assert ranking.iloc[0][["trainer", "ranked_by", "train_clusters_mean"]].tolist() == [
        "psom",
        f"train_{score}",
        count,
    ]


def test_ari_is_that_of_the_predicted_clusters(fnett):
    table = Blobs(separation=3).generate()
    train(fnett, table, "targets: [cluster]", "{use: psom, clusters: 4}")
    scores, answers = pd.read_csv("out/results.csv").iloc[0], read_output(fnett("predict", "out", "rows.csv"))
    assert scores["train_clusters"] == answers["cluster"].nunique() == 4
    assert scores["train_ari"] == pytest.approx(adjusted_rand_score(table["cluster"], answers["cluster"]))


def animals():
    rng = np.random.default_rng(0)
    big = np.arange(300) < 100
    table = pd.DataFrame(
        {"mass": rng.normal(100 + 80 * big, 8), "length": rng.normal(20 + 9 * big), "age": rng.random(300)}
    )
    table["home"] = np.where(big & (rng.random(300) < 0.9), "lake", rng.choice(["hill", "wood"], 300))
    table.loc[rng.choice(300, 40, replace=False), "mass"] = np.nan
    return table, big


def test_gaps_make_no_cluster_and_show_says_what_sets_each_apart(fnett):
    table, big = animals()
    train(fnett, table)
    clusters = read_output(fnett("predict", "out", "rows.csv"))["cluster"]
    assert adjusted_rand_score(big, clusters) == 1
    shown = " ".join(fnett("show", "out").stdout.split())
    words = shown.partition(f"Cluster {clusters[0]} (100 rows, 33%): ")[2].partition("Cluster")[0]
    assert "The rows form 2 clusters. The runner-up count is 3." in shown
    assert "high length (29 against 20)" in words
    assert "home is lake in" in words
    assert "age" not in words.partition("A rectangular")[0]


@pytest.mark.parametrize("trainer", ["psom", "som"])
@pytest.mark.parametrize("table", [animals()[0].assign(fixed=3.0), rings().drop(columns="cluster")])
def test_the_c_export_gives_the_same_clusters(fnett, table, trainer):
    train(fnett, table, trainer=trainer)
    saved = api.load("out").saved
    assert_c_matches(saved.task, saved.model, table)


def test_the_report_draws_the_clusters_and_the_map(fnett):
    train(fnett, Blobs(dimensions=3).generate(), "targets: [cluster]", "psom, sklearn.cluster.KMeans")
    fnett("report", "out", "--out", "report.html")
    page = Path("report.html").read_text().lower()
    assert page.count("coloured by the cluster") >= 2
    assert all(name in page for name in ("component planes", "hits and labels", "u-matrix"))
