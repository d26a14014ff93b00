"""The steps of the search for clusters, each against an obvious version."""

import itertools

import numpy as np
import pytest
from scipy import special, stats
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score

from fnett.families.som import mixture_kernels as kernels
from fnett.families.som.mixture import Gaussians, _ward, ladder, likeliest
from fnett.families.som.sample import Sample
from fnett.families.som.valleys import Valley, one_peak_likelihood


def sample_of(rows):
    rows = rows - rows.mean(axis=0)
    return Sample(rows, rows, np.zeros((rows.shape[1],) * 2))


def test_the_expectation_step_weighs_rows_by_gaussian_densities():
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], 300)
    sample = sample_of(
        np.vstack([rng.normal(size=(300, 2)) @ [[2, 1], [0, 0.5]], rng.normal(2, [0.4, 1], (300, 2))])
    )
    gaussians = Gaussians.fitted(sample, sample.sums(labels))
    assert gaussians.covariances[0] == pytest.approx(np.cov(sample.rows[:300].T), abs=0.03)
    logs = np.column_stack(
        [
            stats.multivariate_normal(mean, own).logpdf(sample.rows)
            - np.trace(np.linalg.solve(own, gaussians.floor)) / 2
            for mean, own in zip(gaussians.means, gaussians.covariances, strict=True)
        ]
    )
    given = sample.terms @ gaussians.coefficients(sample)
    assert given == pytest.approx(logs + np.log(2 * np.pi * 300))
    ranked, sums, shares = np.empty((2, 600), np.int64), np.zeros((2, 6)), special.softmax(logs, axis=1)
    totals = special.logsumexp(given, axis=1).sum(), special.entr(shares).sum()
    assert kernels.expect(given, sample.terms, ranked, sums) == pytest.approx(totals, rel=1e-3)
    assert np.array_equal(ranked, np.argsort(-logs).T)
    assert sums == pytest.approx(shares.T @ sample.terms, abs=0.02)


def test_merging_under_a_shared_covariance_is_wards():
    rows = np.random.default_rng(0).normal(size=(40, 3))
    expected = hierarchy.fcluster(hierarchy.ward(rows), 6, "maxclust")
    assert adjusted_rand_score(_ward(np.ones(40), rows.copy(), 6), expected) == 1


def test_merging_under_own_covariances_takes_the_least_loss_each_time():
    sample, cells = sample_of(np.random.default_rng(0).normal(size=(120, 2))), np.arange(120) % 10

    def cost(own):
        rows = sample.rows[np.isin(cells, own)]
        covariance = (len(rows) * np.cov(rows.T, bias=True) + 3 * np.eye(2)) / (len(rows) + 3) + np.eye(
            2
        ) / 10
        return len(rows) * (np.linalg.slogdet(covariance)[1] / 2 - np.log(len(rows)))

    groups = [[cell] for cell in range(10)]
    while len(groups) > 3:
        a, b = min(
            itertools.combinations(groups, 2), key=lambda two: cost(two[0] + two[1]) - sum(map(cost, two))
        )
        groups = [group for group in groups if group not in (a, b)] + [a + b]
    heirs = kernels.merge(sample.sums(cells), np.eye(2), np.eye(2) / 10, 3.0, 3)
    assert {frozenset(np.flatnonzero(heirs == heir)) for heir in heirs} == set(map(frozenset, groups))


def test_the_likeliest_mixture_has_the_true_size():
    rows = np.random.default_rng(0).normal(np.repeat([[0, 0], [6, 0], [0, 6]], 100, axis=0))
    mixtures = ladder(sample_of(rows), np.arange(300) // 20)
    assert (len(mixtures[0]), len(mixtures[likeliest(mixtures)]), len(mixtures[-1])) == (15, 3, 1)


@pytest.mark.parametrize("law", [stats.uniform(), stats.norm(), stats.lognorm(0.8), stats.triang(0)])
def test_one_peak_fits_about_as_well_as_the_true_density(law):
    places = law.rvs(400, random_state=0)
    assert one_peak_likelihood(places) == pytest.approx(law.logpdf(places).sum(), abs=6)


def test_a_level_density_seldom_shows_a_valley_and_two_gaussians_do():
    def passes(places):
        first, second = np.split(np.sort(places)[:, None], 2)
        return Valley(first, second, np.ones(1)).margin(2, -1.5, 5) > 0

    rng = np.random.default_rng(0)
    assert sum(passes(rng.random(120)) for _ in range(200)) <= 6
    assert sum(passes(rng.normal(np.repeat([0, 4.5], 60))) for _ in range(200)) >= 190
