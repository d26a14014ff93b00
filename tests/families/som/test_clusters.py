"""Which groups `psom` and `som` find in synthetic tables of known shape."""

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

from fnett.data.features import Feature
from fnett.data.rows import Points
from fnett.families.som.psom import Psom
from fnett.families.som.som import Som
from fnett.interfaces.trainer import unobserved
from fnett.numerics.threads import using_cores


def fit(rows, trainer=None, seed=0, **about):
    points = Points(np.asarray(rows, dtype=float), **about)
    return (trainer or Psom()).fit(points, np.random.default_rng(seed), unobserved).model


def agreement(model, rows, labels):
    return adjusted_rand_score(labels[labels >= 0], model.assign(rows).clusters[labels >= 0])


def stacked(*parts):
    return np.vstack(parts), np.repeat(np.arange(len(parts)), list(map(len, parts)))


def arm(turn, rng):
    angles = 9 * np.sqrt(np.linspace(0.08, 1, 105))
    return rng.normal(angles[:, None] * np.column_stack([np.cos(angles + turn), np.sin(angles + turn)]), 0.03)


def in_noise(rng):
    rows, labels = stacked(*(rng.normal([9 * place, 9 * (place % 2)], 1, (150, 2)) for place in range(4)))
    return np.vstack([rows, rng.uniform(-6, [33, 15], (80, 2))]), np.r_[labels, [-1] * 80]


SHAPES = {
    "rings": lambda rng: make_circles(600, noise=0.05, factor=0.5, random_state=0),
    "crescents": lambda rng: make_moons(400, noise=0.06, random_state=0),
    "sparse crescents": lambda rng: make_moons(150, noise=0.05, random_state=0),
    "spiral arms": lambda rng: stacked(*(arm(turn, rng) for turn in (0, 2.09, 4.19))),
    "long": lambda rng: stacked(
        *(rng.normal([0, 7 * row], [12, 1], (200, 2)) @ [[4, 3], [-3, 4]] for row in range(3))
    ),
    "skewed": lambda rng: stacked(
        rng.lognormal(0, 0.6, (300, 3)), rng.lognormal(0, 0.6, (300, 3)) + np.array([6, 5, 0])
    ),
    "slabs": lambda rng: stacked(rng.uniform(0, [1, 2], (500, 2)), rng.uniform([1.2, 0], [2.2, 2], (500, 2))),
    "unequal": lambda rng: stacked(rng.normal(0, 1, (2000, 2)), rng.normal([0, 8], 0.5, (40, 2))),
    "in noise": in_noise,
    "answers to ten questions": lambda rng: stacked(
        *(1.0 * (rng.random((200, 10)) < yes) for yes in (0.1, 0.9))
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_groups_of_any_shape_stay_whole_and_apart(shape):
    rows, labels = SHAPES[shape](np.random.default_rng(0))
    model = fit(rows)
    assert model.count == labels.max() + 1
    assert agreement(model, rows, labels) > 0.95


@pytest.mark.parametrize("shape", ["rings", "crescents", "skewed", "in noise"])
def test_a_som_is_cut_in_the_same_way(shape):
    rows, labels = SHAPES[shape](np.random.default_rng(0))
    assert agreement(fit(rows, Som(shape=(14, 14))), rows, labels) > 0.9


@pytest.mark.parametrize(("apart", "sizes"), [(3, (600, 600)), (3.5, (200, 200)), (4, (250, 70))])
def test_overlapping_gaussians_are_told_apart(apart, sizes):
    for rng in np.random.default_rng(0).spawn(3):
        assert (
            fit(stacked(rng.normal(0, 1, (sizes[0], 2)), rng.normal([apart, 0], 1, (sizes[1], 2)))[0]).count
            == 2
        )


@pytest.mark.parametrize("kind", ["normal", "uniform", "lognormal"])
def test_one_population_is_one_cluster(kind):
    counts = []
    for seed, (size, columns) in enumerate(itertools.product([60, 200, 500], [1, 2, 3, 5, 10])):
        rows = getattr(np.random.default_rng(seed), kind)(size=(size, columns))
        counts += [fit(rows).count, fit(np.round(3 * rows / rows.std())).count]
    assert counts.count(1) >= 29


def heights(rng):
    return rng.normal(170, 7, 800)


FALSE_STEPS = {
    "whole centimetres": lambda rng: [heights(rng).round()],
    "nearest five": lambda rng: [5 * (heights(rng) / 5).round()],
    "two units": lambda rng: [cm := (heights(rng) / 4).round(), cm / 2.54, np.log(cm)],
    "a number and its range": lambda rng: [cm := heights(rng), cm > 170, np.digitize(cm, [160, 165, 180])],
    "functions": lambda rng: [x := heights(rng) / 170, x**2, np.exp(3 * x), (x - 1) ** 2],
    "sizes and their ratios": lambda rng: [
        a := heights(rng),
        b := rng.lognormal(3, 0.2, 800),
        a * b,
        b / a**2,
    ],
    "ratings": lambda rng: rng.integers(1, 6, (2, 800)),
    "related ratings": lambda rng: np.clip(
        (rng.normal(3, 0.7, 800) + rng.normal(0, 0.7, (6, 800))).round(), 1, 5
    ),
    "counts": lambda rng: np.log1p(rng.poisson(3, (2, 800))),
    "yes and no": lambda rng: [heights(rng), *(rng.random((3, 800)) < [[0.5], [0.2], [0.03]])],
}


@pytest.mark.parametrize("table", FALSE_STEPS)
@pytest.mark.parametrize("trainer", [Psom(), Som()], ids=["psom", "som"])
def test_the_way_a_table_is_written_makes_no_cluster(table, trainer):
    assert fit(np.transpose(FALSE_STEPS[table](np.random.default_rng(0))), trainer).count == 1


def test_categories_make_no_cluster_even_if_one_follows_from_another():
    rng = np.random.default_rng(0)
    city = rng.integers(6, size=900)
    features = (
        Feature("height"),
        *(Feature("city", "category", name) for name in "abcdef"),
        *(Feature("land", "category", name) for name in "xyz"),
    )
    assert (
        fit(
            np.column_stack([rng.normal(size=900), np.eye(6)[city], np.eye(3)[city % 3]]), features=features
        ).count
        == 1
    )


@pytest.mark.parametrize(
    "rows", [np.eye(7), np.eye(40), np.tile([[0, 3], [1, 7], [4, 4], [9, 0], [6, 8]], (20, 1))]
)
def test_exact_patterns_get_a_unit_and_a_cluster_each(rows):
    model = fit(rows)
    assert model.count == model.grid.size == len(np.unique(rows, axis=0))


@pytest.mark.parametrize("trainer", [Psom, Som])
def test_a_count_can_be_asked_for(trainer):
    rng = np.random.default_rng(0)
    rows, labels = stacked(
        *(rng.normal(centre, 1, (100, 2)) for centre in ([0, 0], [7, 0], [30, 20], [30, 27]))
    )
    assert agreement(fit(rows, trainer(clusters=2)), rows, labels // 2) == 1
    for count in 1, 3, 4, 7:
        model = fit(rows, trainer(clusters=count))
        assert len(set(model.assign(rows).clusters)) == count
        assert count == 4 or model.runner_up == 4


def test_the_runner_up_is_the_closest_decision():
    rng = np.random.default_rng(0)
    far = rng.normal([0, 30], 1, (200, 2))
    close, closer = (
        fit(np.vstack([far, rng.normal(0, 1, (200, 2)), rng.normal([gap, 0], 1, (200, 2))]))
        for gap in (3.3, 2)
    )
    assert [(model.count, model.runner_up) for model in (close, closer)] == [(3, 2), (2, 3)]


def test_any_count_of_cores_gives_the_same_map():
    rows = make_moons(300, noise=0.06, random_state=0)[0] * [1, 9]
    with using_cores(2):
        on_two = fit(rows)
    assert np.array_equal(on_two.weights, fit(rows).weights)


def test_public_sets(public_data):
    scores = []
    for name in "chainlink", "jain", "d31", "aggregation", "ecoli", "geyser", "penguins", "rice":
        table = pd.read_csv(public_data(f"{name}.csv"))
        labels = table.pop("species" if name == "penguins" else table.columns[-1])
        rows = table.select_dtypes("number").dropna()
        scores.append(agreement(fit(rows), rows.to_numpy(float), pd.factorize(labels[rows.index])[0]))
    assert np.mean(scores) >= 0.8
