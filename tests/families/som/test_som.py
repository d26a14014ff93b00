import numpy as np
import pytest
from pydantic import ValidationError

from fnett.data.rows import Points
from fnett.errors import InputError
from fnett.families.som.cells import Patches
from fnett.families.som.grid import Grid
from fnett.families.som.map import Map
from fnett.families.som.psom import Psom
from fnett.families.som.som import Som, principal_plane
from fnett.interfaces.trainer import unobserved


def fit(trainer, values, labels=None):
    return trainer.fit(Points(values, labels), np.random.default_rng(0), unobserved).model


def neighbourhood(grid, width):
    return np.exp(-np.square(grid.positions[:, None] - grid.positions).sum(axis=2) / (2 * width**2))


@pytest.mark.parametrize("hexagonal", [False, True])
@pytest.mark.parametrize("mode", ["batch", "online"])
def test_training_follows_kohonens_rule(mode, hexagonal):
    rows, grid = np.random.default_rng(0).normal(size=(40, 3)), Grid(rows=3, columns=4, hexagonal=hexagonal)
    trainer, steps = Som(mode=mode, epochs=3, width=2, final_width=0.5, start="random"), []
    patches = Patches(rows, np.random.default_rng(0))
    trained = trainer.organise(patches, grid, np.random.default_rng(1), lambda **step: steps.append(step))

    rng = np.random.default_rng(1)
    weights = rows[rng.choice(40, 12, replace=False)]
    if mode == "batch":
        for step in steps:
            squares = np.square(rows[:, None] - weights).sum(axis=2)
            assert step["loss"] == pytest.approx(squares.min(axis=1).mean(), rel=1e-4)
            pull = neighbourhood(grid, step["width"])[squares.argmin(axis=1)]
            weights = pull.T @ rows / pull.sum(axis=0)[:, None]
    else:
        shuffled = np.vstack([rows[rng.permutation(40)] for _ in range(3)])
        for row, step in zip(shuffled, steps, strict=True):
            pull = neighbourhood(grid, step["width"])[np.square(row - weights).sum(axis=1).argmin()]
            weights += step["rate"] * pull[:, None] * (row - weights)
    assert (steps[0]["width"], steps[-1]["width"]) == pytest.approx((2, 0.5))
    assert np.allclose(trained, weights, atol=1e-5)


@pytest.mark.parametrize("shape", [(3, 7), (7, 3)])
def test_pca_start_lays_the_longer_side_along_the_widest_direction(shape):
    rng = np.random.default_rng(0)
    rows, grid = rng.normal(size=(2000, 5)) * [1, 4, 1, 9, 1], Grid(rows=shape[0], columns=shape[1])
    weights = principal_plane(rows, grid, rng)
    assert np.ptp(weights, axis=0) == pytest.approx([0, 8, 0, 18, 0], abs=0.7)
    assert abs(np.corrcoef(weights[:, 3], grid.positions[:, int(shape[0] > shape[1])])[0, 1]) > 0.99


@pytest.mark.parametrize("mode", ["batch", "online"])
def test_a_map_unfolds_over_sorted_rows(mode):
    rows = np.random.default_rng(0).random((2000, 2))
    rows = rows[np.argsort(rows[:, 0])]
    model = fit(Som(shape=(10, 10), mode=mode, start="random"), rows)
    (first, second), distances = model.locate(rows, 2)
    assert model.grid.adjacent(first, second).mean() > 0.95
    assert distances.mean() < 0.2  # a perfect lattice has 0.13
    assert np.array_equal(model.hits, np.bincount(first, minlength=100))


def test_u_matrix_and_labels_of_a_known_chain():
    data = Points(np.array([[0.0], [0], [0], [10]]), np.array(["a", "b", "b", "c"], dtype=object))
    scaler = fit(Som(), data.inputs).scaler
    weights = scaler.apply(np.array([[0.0], [8], [10]]))
    model = Map.calibrated(data, scaler, np.ones(1), Grid(rows=1, columns=3), weights, np.array([0, 0, 0, 2]))
    assert model.u_matrix() * scaler.scale == pytest.approx([8, 5, 2])
    assert (model.labels, model.hits.tolist()) == (("b", "c", "c"), [3, 0, 1])
    with pytest.raises(ValidationError, match="do not fit"):
        Map(**dict(model) | {"weights": weights[:2]})


NOISE = np.random.default_rng(0).normal(size=(40, 50))
AWKWARD = {
    "one row": NOISE[:1, :3],
    "two rows": NOISE[:2, :3],
    "one column": NOISE[:, :1],
    "more columns than rows": NOISE[:10],
    "all equal": np.ones((20, 2)),
    "a constant column": NOISE[:, :2] * [1, 0],
    "equal columns": NOISE[:, [0, 0, 1]],
    "near 1e9": 1e9 + NOISE[:, :2],
    "unlike scales": NOISE[:, :2] * [1e-60, 1e60],
}
TRAINERS = [
    Som(),
    Som(mode="online", shape=(1, 3), scaling="common"),
    Som(shape=(1, 1), epochs=1, clusters="units"),
    Psom(),
    Psom(rule="likelihood"),
    Psom(clusters=2),
    Psom(rule="share", units=9),
    Psom(units=50, min_units=4, min_share=0.3),
]


@pytest.mark.parametrize("trainer", TRAINERS)
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_tables_train(name, trainer):
    values = AWKWARD[name]
    model = fit(trainer, values)
    assert model.hits.sum() == len(values)
    assert np.isfinite(model.centres).all()
    assert model.locate(values)[1].mean() < 1.001 * np.sqrt(values.shape[1])  # one unit at the mean


def test_impossible_settings_are_refused():
    with pytest.raises(ValidationError, match="limit of 40,000 units"):
        Som(shape=(300, 300))
    with pytest.raises(ValidationError, match="more than width"):
        Som(width=1, final_width=2)
    with pytest.raises(InputError, match="limit of 50,000,000 weights"):
        Som(shape=(200, 200)).check(Points(np.zeros((2, 2000))))
