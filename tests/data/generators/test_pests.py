import numpy as np
import pandas as pd

from fnett.data.generators.pests import Pests
from tests.conftest import ROOT


def test_the_bundled_table_is_the_generators_output():
    pd.testing.assert_frame_equal(pd.read_csv(ROOT / "data/pests.csv"), Pests().generate())


def test_six_species_are_the_first_rows_of_nine():
    pd.testing.assert_frame_equal(Pests(species=6).generate(), Pests().generate()[:600])


def test_a_weevil_measures_about_as_an_ellipse_with_limbs():
    weevil = Pests(specimens=2000).generate().groupby("species").median().loc["Sitophilus oryzae"]
    length, width, limbs = 2.9, 1.2, 0.7 * 2.9
    outline = np.pi * np.sqrt((length**2 + width**2) / 2)
    expected = [np.pi / 4 * length * width + 0.06 * width * limbs, outline + 2 * limbs, length / width]
    assert np.allclose(weevil[["area", "perimeter", "elongation"]], expected, rtol=0.04)
