"""Continuing, failing and sharing work, with real processes and signals."""

import contextlib
import errno
import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from fnett.families.baselines.simple import ConstantClass
from tests.conftest import COMMAND, read_output, same_numbers, wait_until

QUICK = """task: classify
data: {file: points.csv, target: kind}
split: {test_fraction: 0.25}
seeds: %s
trainers: [constant]
"""
SLOW = QUICK.replace("[constant]", "[{use: slow, seconds: %s}]")
PLUGIN = """
import time
from fnett.families.baselines.simple import ConstantClass

class Slow(ConstantClass):
    name = "slow"
    seconds: float

    def fit(self, data, rng, on_step):
        time.sleep(self.seconds)
        return super().fit(data.take(rng.permutation(len(data))[:100]), rng, on_step)
"""
TRAIN = ("train", "--plugin", "slow.py")


@pytest.fixture(autouse=True)
def points(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 4)).round(3), columns=list("abcd"))
    frame.assign(kind=frame.d > 0).to_csv(tmp_path / "points.csv", index=False)
    (tmp_path / "slow.py").write_text(PLUGIN)


def write_spec(text, name="s.yaml"):
    Path(name).write_text(text)


def results(folder="out"):
    return pd.read_csv(Path(folder, "results.csv"))


def finished(folder="out"):
    return {path.parent.name: path.stat().st_mtime_ns for path in Path(folder).glob("runs/*/result.json")}


@pytest.fixture(autouse=True)
def _no_command_outlives_its_test():
    yield
    for child in psutil.Process().children():
        with contextlib.suppress(psutil.Error, ProcessLookupError):
            if "train" in child.cmdline():
                os.killpg(child.pid, signal.SIGKILL)


def start(*arguments):
    return subprocess.Popen(
        [*COMMAND, *TRAIN, "--out", "out", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def workers_of(process):
    return [c for c in psutil.Process(process.pid).children() if "LokyProcess" in " ".join(c.cmdline())]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_killed_command_continues_and_an_edited_cell_starts_afresh(fnett, jobs):
    write_spec(SLOW % (list(range(10)), 0.3))
    process = start("s.yaml", "--jobs", jobs)
    wait_until(lambda: len(finished()) >= 4)
    process.kill()
    process.communicate(timeout=30)  # which would wait for any worker that lived on
    kept = finished()
    assert 4 <= len(kept) < 10
    assert f"lacks {10 - len(kept)} of its 10 runs" in fnett("compare", "out").stderr

    assert f"{10 - len(kept)} to run" in fnett(*TRAIN, "s.yaml", "--out", "out", "--jobs", 1).stderr
    assert finished().items() >= kept.items()
    assert len(finished()) == len(results()) == 10

    before = set(results()["run"])
    Path("points.csv").write_text(Path("points.csv").read_text().replace("0.126", "0.127", 1))
    assert "10 runs, 0 already done" in fnett(*TRAIN, "s.yaml", "--out", "out", "--dry-run").stdout
    assert set(results()["run"]) == before


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_stops_a_long_run_and_keeps_what_is_finished(fnett, jobs):
    write_spec(QUICK.replace("[constant]", "[constant, {use: slow, seconds: 9000}]") % [0, 1])
    process = start("s.yaml", "--jobs", jobs)
    wait_until(lambda: len(finished()) == 2)
    os.killpg(process.pid, signal.SIGINT)
    _, notes = process.communicate(timeout=30)
    assert process.returncode == 130
    assert "Interrupted" in notes
    assert "Traceback" not in notes
    assert results()["status"].tolist() == ["ok", "ok"]


def test_runs_outlive_a_worker_and_match_one_job_bit_for_bit(fnett):
    write_spec(SLOW % (list(range(8)), 0.3))
    process = start("s.yaml", "--jobs", "2")
    wait_until(finished)
    workers_of(process)[0].kill()
    process.communicate(timeout=120)
    assert process.returncode == 0
    fnett(*TRAIN, "s.yaml", "--out", "alone", "--jobs", 1)
    same_numbers(Path("out"), Path("alone"))


def test_a_run_that_kills_each_of_its_workers_fails_alone(fnett):
    write_spec(QUICK.replace("[constant]", "[{use: slow, seconds: 9000}, constant]") % [0])
    process = start("s.yaml", "--jobs", "2")
    wait_until(finished)

    def kill_workers_until_done():
        try:
            for worker in workers_of(process):
                worker.kill()
        except psutil.Error:
            pass
        return process.poll() is not None

    wait_until(kill_workers_until_done)
    assert process.returncode == 1
    assert "its worker process died" in process.communicate()[1]
    assert results()["status"].tolist() == ["failed", "ok"]


def test_two_commands_into_one_folder_lose_nothing_and_never_mix(fnett):
    write_spec(SLOW % ([0, 1, 2], 0.3), "first.yaml")
    write_spec(SLOW % ([5, 6], 0.3), "second.yaml")
    processes = [start(name, "--jobs", "1") for name in ("first.yaml", "second.yaml")]
    for process in processes:
        process.communicate(timeout=120)
        assert process.returncode == 0
    assert len(finished()) == 5
    tables = [results()["seed"].tolist(), results("out/earlier/1")["seed"].tolist()]
    assert sorted(tables) == [[0, 1, 2], [5, 6]]


def test_failed_runs_are_listed_and_tried_again_while_the_rest_are_kept(fnett, monkeypatch):
    write_spec(QUICK.replace("[constant]", "[constant, lda]") % [0, 1, 2])
    fit, calls = ConstantClass.fit, []

    def fails_twice(self, *arguments):
        calls.append(self)
        return fit(self, *arguments) if len(calls) > 2 else 1 / 0

    monkeypatch.setattr(ConstantClass, "fit", fails_twice)
    notes = fnett(*TRAIN, "s.yaml", "--out", "out", "--jobs", 1, status=1).stderr
    assert "2 of 6 runs failed" in notes
    assert notes.count("ZeroDivisionError") == 2
    assert results()["status"].tolist() == ["failed"] * 2 + ["ok"] * 4
    for path in Path("out").rglob("*.json"):
        json.loads(path.read_text(), parse_constant=pytest.fail)
    compared = read_output(fnett("compare", "out", "--format", "csv")).set_index("trainer")
    assert compared.loc["constant", ["failed", "rank", "best"]].tolist() == [2, 2, False]

    fnett(*TRAIN, "s.yaml", "--out", "out", "--jobs", 1)
    assert len(calls) == 5


def test_fail_fast_and_the_time_limit(fnett):
    write_spec(SLOW % ([0, 1, 2], 9000))
    options = ("--out", "out", "--jobs", 1, "--time-limit", 0.05)
    assert "time limit of 0.05 s" in fnett(*TRAIN, "s.yaml", *options, "--fail-fast", status=1).stderr
    assert results()["status"].tolist() == ["failed"]
    fnett(*TRAIN, "s.yaml", *options, status=1)
    assert results()["status"].tolist() == ["failed"] * 3


@pytest.mark.parametrize("name", ["result.json", "model.npz", "predictions.csv"])
def test_a_run_with_a_file_cut_short_is_done_again(fnett, name):
    write_spec(QUICK % [0, 1])
    fnett(*TRAIN, "s.yaml", "--out", "out")
    path = next(Path("out").glob(f"runs/*seed1*/{name}"))
    size = path.stat().st_size
    os.truncate(path, size // 2)
    assert "1 to run" in fnett(*TRAIN, "s.yaml", "--out", "out").stderr
    assert path.stat().st_size > size * 0.9


def test_a_full_disk_fails_that_run_and_leaves_no_partial_files(fnett, monkeypatch):
    write_spec(QUICK % [0, 1, 2])
    write_bytes, models = Path.write_bytes, []

    def full_for_the_second_model(path, content):
        models.extend([path] * (path.name == "model.npz"))
        if path.name == "model.npz" and len(models) == 2:
            write_bytes(path, content[:10])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", full_for_the_second_model)
    assert "No space left" in fnett(*TRAIN, "s.yaml", "--out", "out", status=1).stderr
    assert results()["status"].tolist() == ["ok", "failed", "ok"]
    assert len(list(Path("out").rglob("model.npz"))) == 2


def test_enough_work_moves_to_all_cores_by_itself(fnett):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("one core")
    write_spec(SLOW % ([0, 1], 9000))
    process = start("s.yaml")
    wait_until(lambda: workers_of(process))  # beside the run that began in the command's own process
    assert process.poll() is None


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers on loopback, in a folder that has none of the data."""
    elsewhere = tmp_path / "cluster"
    elsewhere.mkdir()
    address_file = elsewhere / "scheduler.json"
    processes = []

    def dask(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", address_file]
        processes.append(subprocess.Popen(command, cwd=elsewhere, stderr=subprocess.DEVNULL))

    try:
        dask("scheduler", "--port", "0")
        wait_until(lambda: address_file.exists() and address_file.read_text().endswith("}"))
        for threads in ("1", "2"):
            dask("worker", "--nthreads", threads, "--no-nanny")
        from distributed import Client

        address = json.loads(address_file.read_text())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_dask_outlives_a_worker_matches_one_job_and_names_a_lost_scheduler(fnett, cluster):
    address, (scheduler, worker, _) = cluster
    write_spec(SLOW % (list(range(12)), 0.3))
    process = start("s.yaml", "--scheduler", address)
    wait_until(finished)
    worker.kill()
    assert len(finished()) < 12
    _, notes = process.communicate(timeout=120)
    assert process.returncode == 0, notes
    fnett(*TRAIN, "s.yaml", "--out", "alone", "--jobs", 1)
    same_numbers(Path("out"), Path("alone"))

    write_spec(SLOW % (list(range(200)), 0.3))
    process = start("s.yaml", "--scheduler", address)
    wait_until(lambda: len(finished()) > 12)
    scheduler.kill()
    _, notes = process.communicate(timeout=120)
    assert process.returncode
    assert notes.count("lost the Dask scheduler") == 1
    assert "Traceback" not in notes


def test_an_unreachable_scheduler_is_named_and_nothing_is_written(fnett):
    write_spec(QUICK % [0])
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        notes = fnett(*TRAIN, "s.yaml", "--out", "out", "--scheduler", address, status=2).stderr
    assert f"cannot reach a Dask scheduler at {address}" in notes
    assert not Path("out").exists()
