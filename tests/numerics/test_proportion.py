import pytest
from scipy.stats import binomtest

from fnett.numerics.proportion import wilson_interval


def test_wilsons_interval_is_scipys():
    for errors in 0, 3, 500, 1000:
        expected = binomtest(errors, 1000).proportion_ci(method="wilson")
        assert wilson_interval(errors / 1000, 1000) == pytest.approx(tuple(expected), abs=1e-8)
