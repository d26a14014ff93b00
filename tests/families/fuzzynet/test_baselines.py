import numpy as np
import pytest
from scipy.optimize import lsq_linear

from fnett.data.fuzzy_rows import FuzzyData
from fnett.families.fuzzynet.baselines import CentreRange, MeanNumber
from fnett.families.fuzzynet.linear import FuzzyLinear
from fnett.families.fuzzynet.vertex import Vertex
from fnett.fuzzy import FuzzyArray
from tests.network_cases import fit

RNG = np.random.default_rng(0)
CENTRES, RADII = RNG.normal(size=(40, 2)), RNG.uniform(size=(40, 2))
CENTRE = CENTRES @ [2, -1] + RNG.normal(size=40)
RADIUS = 1 + RADII @ [1, -0.7] + RNG.uniform(0, 0.1, 40)
ROWS = FuzzyData.from_arrays(
    FuzzyArray.interval(CENTRES - RADII, CENTRES + RADII),
    FuzzyArray.interval((CENTRE - RADIUS)[:, None], (CENTRE + RADIUS)[:, None]),
)


def test_centre_range_is_two_regressions_of_which_one_has_no_negative_weight():
    centres, radii = (np.column_stack([part, np.ones(40)]) for part in (CENTRES, RADII))
    by_radius = lsq_linear(radii, RADIUS, (0, np.inf), method="bvls").x
    centre, radius = centres @ np.linalg.lstsq(centres, CENTRE)[0], radii @ by_radius
    low, high = fit(CentreRange(), ROWS).model.predict(ROWS.inputs(11))[:, 0].support
    assert by_radius[1] == 0
    assert (low, high) == (pytest.approx(centre - radius), pytest.approx(centre + radius))


def test_constant_is_the_mean_of_each_end():
    low, high = fit(MeanNumber(), ROWS).model.predict(ROWS.inputs(11) * 3)[0, 0].support
    assert (low, high) == pytest.approx((np.mean(CENTRE - RADIUS), np.mean(CENTRE + RADIUS)))


@pytest.mark.parametrize(
    ("trainer", "count"),
    [(MeanNumber(), 2), (CentreRange(), 5), (FuzzyLinear(), 10), (Vertex(hidden=(2,), epochs=20), 2 * 9)],
)
def test_parameters_are_the_free_ones_whatever_the_cuts(trainer, count):
    assert fit(trainer, ROWS).model.parameters == count
