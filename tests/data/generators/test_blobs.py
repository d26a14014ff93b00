import pandas as pd
from scipy.spatial.distance import pdist

from fnett.data.generators.blobs import Blobs
from tests.conftest import ROOT


def test_the_bundled_file_is_the_generators_output():
    pd.testing.assert_frame_equal(pd.read_csv(ROOT / "data/blobs.csv"), Blobs().generate())


def test_centres_keep_their_separation():
    centres = Blobs(clusters=12, size=2000, dimensions=3, separation=5).generate().groupby("cluster").mean()
    assert centres.shape == (12, 3)
    assert 4.9 < pdist(centres).min() < 6
