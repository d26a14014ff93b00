import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score, silhouette_score

from fnett.numerics import partitions


@pytest.mark.parametrize(("first", "second"), [(1, 1), (1, 4), (3, 5), (40, 2)])
def test_the_adjusted_rand_index_is_scikit_learns(first, second):
    rng = np.random.default_rng(0)
    a = rng.integers(first, size=60)
    b = np.where(rng.random(60) < 0.6, a % second, rng.integers(second, size=60))
    assert partitions.adjusted_rand_index(a, b.astype(str)) == pytest.approx(adjusted_rand_score(a, b))


def test_the_silhouette_is_scikit_learns():
    rows = np.random.default_rng(0).normal(size=(80, 3))
    clusters = np.r_[7, (rows[1:, 0] > 0) + 2 * (rows[1:, 1] > 1)]
    score = partitions.silhouette(partitions.distances_between(rows), clusters)
    assert score == pytest.approx(silhouette_score(rows, clusters))


def test_longest_steps_are_the_heights_of_single_linkage():
    rows = np.random.default_rng(0).normal(size=(50, 2))
    expected = squareform(hierarchy.cophenet(hierarchy.single(rows)))
    assert partitions.longest_steps(partitions.distances_between(rows)) == pytest.approx(expected)
