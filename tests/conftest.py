import gc
import io
import os
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from threadpoolctl import threadpool_limits

ROOT = Path(__file__).parent.parent
gc.set_threshold(200_000)  # as the command does: scanning the libraries' objects again and again is slow
COMMAND = (sys.executable, "-m", "fnett")


@pytest.fixture(autouse=True, scope="session")
def _one_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture
def public_data():
    """public_data("glass.csv") is the file's path under FNETT_DATA. The test is skipped without it."""

    def find(name):
        path = Path(os.environ.get("FNETT_DATA", ROOT / "data")).resolve() / name
        if not path.exists():
            pytest.skip(f"{name} is not under FNETT_DATA")
        return path

    return find


@pytest.fixture
def fnett(tmp_path, monkeypatch):
    """fnett("train", "spec.yaml") runs a command inside tmp_path and checks its exit status."""
    from fnett.cli.main import cli

    if "FNETT_DATA" in os.environ:
        monkeypatch.setenv("FNETT_DATA", str(Path(os.environ["FNETT_DATA"]).resolve()))
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        result = CliRunner().invoke(cli, [str(argument) for argument in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


def read_output(result):
    """The CSV that a command printed."""
    return pd.read_csv(io.StringIO(result.stdout))


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def same_numbers(first, second):
    """Two folders of results agree in everything but times."""
    tables = [
        pd.read_csv(folder / "results.csv", dtype=str).drop(columns="fit_seconds")
        for folder in (first, second)
    ]
    pd.testing.assert_frame_equal(*tables)
    for run in tables[0]["run"]:
        for name in ("model.npz", "predictions.csv"):
            assert (first / "runs" / run / name).read_bytes() == (second / "runs" / run / name).read_bytes()
