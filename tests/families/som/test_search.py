"""The grid, and the quick ways of finding winners against the obvious one."""

import numpy as np
import pytest

from fnett.families.som import kernels
from fnett.families.som.cells import Patches, rank_units
from fnett.families.som.grid import Grid


def ranked(rows, weights):
    return np.argsort(np.square(rows[:, None] - weights).sum(axis=2), axis=1, kind="stable").T


@pytest.mark.parametrize("hexagonal", [False, True])
@pytest.mark.parametrize("shape", [(3, 7), (7, 3), (1, 9), (9, 1), (4, 2), (1, 1)])
def test_links_are_all_pairs_that_touch(shape, hexagonal):
    grid = Grid(rows=shape[0], columns=shape[1], hexagonal=hexagonal)
    gaps = np.linalg.norm(grid.positions[:, None] - grid.positions, axis=2)
    touching = np.isclose(gaps, 1) if hexagonal else (gaps > 0) & (gaps < 1.5)
    assert np.array_equal(np.transpose(grid.links()), np.argwhere(np.triu(touching)))
    inside = touching.sum(axis=1).reshape(shape)[1:-1, 1:-1]
    assert (inside == (6 if hexagonal else 8)).all()


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
@pytest.mark.parametrize(("inputs", "units"), [(1, 2), (3, 7), (30, 100)])
def test_every_search_finds_the_nearest_unit(inputs, units, scale):
    rng = np.random.default_rng(0)
    rows, weights = scale * rng.normal(size=(200, inputs)), scale * rng.normal(size=(units, inputs))
    expected = ranked(rows, weights)
    assert np.array_equal(rank_units(rows, weights, 2), expected[:2])
    winners, sums = np.empty(200, np.int64), np.zeros(weights.shape)
    kernels.assign(weights.T.astype("f4", order="C"), rows.astype("f4"), winners, sums)
    assert np.array_equal(winners, expected[0])
    assert np.allclose(sums, np.eye(units)[winners].T @ rows, atol=1e-5 * scale)


@pytest.mark.parametrize("inputs", [1, 2, 12])
@pytest.mark.parametrize("spread", [0.01, 1, 5])
def test_patches_skip_no_winner(inputs, spread):
    rng = np.random.default_rng(1)
    rows = rng.normal(np.repeat(rng.normal(size=(8, inputs)), 500, axis=0), 0.2)
    weights = spread * rng.normal(size=(60, inputs))
    patches, expected = Patches(rows, rng), ranked(rows, weights)[0]
    assert np.array_equal(patches.winners(weights), expected)
    sums = np.eye(60)[expected].T @ np.column_stack([rows, np.ones(len(rows))])
    assert np.allclose(patches.sums(weights), sums, atol=1e-2)
