import itertools

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from fnett.data.generators.blobs import Blobs
from fnett.data.rows import Points
from fnett.families.som.chain import Cells, learn
from fnett.families.som.prototypes import chain_order
from fnett.families.som.psom import Psom
from fnett.families.som.split_merge import split_and_merge
from fnett.interfaces.trainer import unobserved


def split(table):
    return table.drop(columns="cluster").to_numpy(copy=True), pd.factorize(table["cluster"])[0]


def blobs(**options):
    return split(Blobs(**options).generate())


def fit(values, seed=0, on_step=unobserved, **options):
    return Psom(**options).fit(Points(values), np.random.default_rng(seed), on_step).model


def finds(values, clusters, seed=0, **options):
    """Whether the map has one unit for each cluster and a purity of 0.98."""
    model = fit(values, seed, **options)
    purity = pd.crosstab(model.locate(values)[0][0], clusters).max(axis=1).sum() / len(values)
    return model.grid.size == clusters.max() + 1 and purity >= 0.98


def test_a_pass_moves_the_winner_and_its_neighbours():
    weights, error = learn(
        np.array([[2.5]], "f4"),
        np.arange(0.0, 12, 2)[:, None],
        0.5,
        1,
        0,
        np.zeros(6),
        np.random.default_rng(0),
    )
    assert (weights.ravel().tolist(), error) == ([1.25, 2.25, 3.25, 6, 8, 10], 0.25)


def test_the_papers_rule_is_competitive_learning_with_a_penalty_and_pruning_and_nothing_else():
    rows = np.random.default_rng(0).normal(size=(12, 3))
    trainer = Psom(rule="share", delay=2, decay=0.5, penalty=2)
    trained = trainer.prune(rows, 9, 0.15, np.random.default_rng(1), unobserved)

    rng, epoch, wins = np.random.default_rng(1), 0, np.zeros(9)
    weights = rng.normal(rows.mean(axis=0), rows.std(axis=0) / 10, (9, 3))
    while (rate := 0.5 * 0.5**epoch) >= 0.01:
        for row in rows[rng.permutation(12)]:
            overload = np.maximum(wins * len(wins) / max(wins.sum(), 12) - 1, 0)
            winner = np.argmin(np.square(row - weights).sum(axis=1) + 2 * rows.var(axis=0).sum() * overload)
            wins[winner] += 1
            near = abs(np.arange(len(wins)) - winner) <= (epoch == 0)
            weights[near] += rate * (row - weights[near])
        epoch += 1
        shares = np.eye(len(wins))[np.square(rows[:, None] - weights).sum(axis=2).argmin(axis=1)].mean(axis=0)
        if epoch >= 2 and shares.min() < 0.15:
            weights, epoch, wins = np.delete(weights, shares.argmin(), axis=0), 0, np.zeros(len(wins) - 1)
    assert 1 < len(weights) < 9
    assert trained == pytest.approx(weights, abs=1e-5)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_split_and_merge_gives_an_idle_unit_half_of_an_overloaded_one(scale):
    cells = Cells.of(scale * np.array([[0.0], [1], [10], [11], [30]]), scale * np.array([[5.5], [30], [99]]))
    assert sorted(split_and_merge(cells, 1).weights.ravel() / scale) == pytest.approx([0.5, 10.5, 30])
    assert split_and_merge(cells, 3).wins.tolist() == [4, 1, 0]


def test_the_papers_rule_removes_one_unit_after_each_delay_and_restarts():
    steps = []
    options = {"rule": "share", "units": 10, "min_share": 0.1, "delay": 6, "radius": 3}
    fit(np.eye(5), on_step=lambda **step: steps.append(step), **options)
    history = pd.DataFrame(steps)
    starts = history.drop_duplicates("units")
    assert starts["units"].tolist() == [10, 9, 8, 7, 6, 5]
    assert starts.index.tolist() == [0, 6, 12, 18, 24, 30]
    assert (starts[["rate", "radius"]] == [0.5, 3]).all(axis=None)
    assert history["radius"][:6].tolist() == [3, 2, 1, 0, 0, 0]
    assert 0.01 <= history["rate"].iloc[-1] < 0.01 / 0.95


@pytest.mark.parametrize(("name", "clusters"), [("hepta.csv", 7), ("r15.csv", 15)])
def test_public_clusters(public_data, name, clusters):
    values, labels = split(pd.read_csv(public_data(name)))
    paper = {
        "rule": "split-merge",
        "units": 2 * clusters,
        "min_share": np.bincount(labels).min() / len(labels) / 2,
    }
    assert sum(finds(values, labels, seed, **paper) for seed in range(20)) >= 16
    assert all(finds(values, labels, seed) for seed in range(10))


@pytest.mark.parametrize(
    ("clusters", "dimensions", "size"), list(itertools.product([2, 5, 20], [1, 2, 8, 60], [15, 60]))
)
def test_the_number_of_clusters_is_found(clusters, dimensions, size):
    separation = 12 if dimensions > 8 else 7
    assert finds(*blobs(clusters=clusters, dimensions=dimensions, size=size, separation=separation))


@pytest.mark.parametrize("dimensions", [1, 2, 8])
def test_rows_without_groups_get_one_unit(dimensions):
    assert finds(*blobs(clusters=1, size=200, dimensions=dimensions))
    assert fit(np.random.default_rng(0).random((500, dimensions))).grid.size == 1


CHANGES = {
    "tiny": lambda values: values * 1e-9,
    "huge": lambda values: values * 1e9 + 1e12,
    "unlike units": lambda values: values * [1e-4, 1, 1e5],
    "whole numbers": np.round,
    "redundant columns": lambda values: np.column_stack([values, values[:, 0], np.ones(len(values))]),
    "an outlier": lambda values: np.vstack([values[:1] + 500, values[1:]]),
}


@pytest.mark.parametrize("change", CHANGES)
def test_clusters_are_found_however_the_table_is_written(change):
    values, clusters = blobs(dimensions=3)
    assert finds(CHANGES[change](values), clusters)


def test_a_large_cluster_keeps_one_unit_where_the_papers_rule_leaves_it_several():
    clusters = np.repeat([0, 1, 2], [6000, 300, 100])
    values = np.random.default_rng(0).normal(np.array([[0, 0], [10, 0], [10, 8]])[clusters])
    options = {"units": 12, "min_share": 50 / 6400}
    assert finds(values, clusters, **options)
    assert fit(values, rule="share", **options).grid.size > 3


def test_clusters_along_one_column_are_not_drowned_by_standardised_noise():
    clusters = np.repeat(np.arange(10), 20)
    values = np.random.default_rng(0).normal(np.outer(clusters, [9, 0, 0, 0, 0, 0]))
    assert finds(values, clusters)
    assert not finds(values, clusters, scaling="standard")


@pytest.mark.parametrize("copies", [1, 20])
def test_patterns_get_a_unit_each(copies):
    assert finds(np.tile(np.eye(7), (copies, 1)), np.tile(np.arange(7), copies))


@pytest.mark.parametrize("rule", ["valleys", "likelihood", "split-merge", "share"])
def test_no_cluster_is_left_under_the_threshold_and_min_units_are_kept(rule):
    values, _ = blobs()
    assert np.bincount(fit(values, rule=rule, min_share=0.25).assign(values).clusters).min() >= 75
    assert fit(values, rule=rule, min_share=0.25, min_units=8).grid.size == 8


def test_a_chain_orders_units_along_a_curve():
    angles = np.linspace(0, 5, 12)
    arc = np.column_stack([np.cos(angles), np.sin(angles)])
    shuffled = np.random.default_rng(0).permutation(arc)
    chain = shuffled[chain_order(shuffled)]
    assert np.array_equal(chain, arc) or np.array_equal(chain, arc[::-1])


def test_settings_that_could_never_prune_are_refused():
    with pytest.raises(ValidationError, match="before the delay of 50"):
        Psom(delay=50)
    with pytest.raises(ValidationError, match="more than units"):
        Psom(units=3, min_units=4)
    with pytest.raises(ValidationError, match="finds its own count"):
        Psom(rule="share", clusters=3)
