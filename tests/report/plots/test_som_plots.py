from pathlib import Path

import pytest

from tests.conftest import ROOT


def figures(fnett, spec, *settings):
    fnett(
        "train", ROOT / "experiments" / spec, "--out", "out", "--jobs", 1, *(f"--set={s}" for s in settings)
    )
    assert "Skipped" not in fnett("report", "out", "--figures", "figures").stderr
    return [path.stem for path in Path("figures").iterdir()]


def test_every_map_has_a_u_matrix_and_each_pruned_one_a_history(fnett):
    names = figures(fnett, "blobs.yaml", "seeds=[0]")
    assert sum(name.endswith("u-matrix") for name in names) == 4
    assert sum(name.endswith("pruning-history") for name in names) == 2


@pytest.mark.parametrize(
    ("setting", "count"),
    [("sweep.data.generator.addresses=[modulo, einarsson]", 2), ("sweep.data.generator.users=[1]", 1)],
)
def test_each_setting_of_the_channel_has_its_error_curve(fnett, setting, count):
    names = figures(fnett, "fh-cdma-users.yaml", "data.generator.messages=500", setting)
    assert sum("error-rate-against-users" in name for name in names) == count
