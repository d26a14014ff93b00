"""Nothing that a user wrote is lost, also where files are locked as they are on Windows."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from fnett import files
from tests import samples
from tests.conftest import COMMAND


@pytest.fixture
def train(fnett):
    samples.write(Path(), "regress", trainers=["linear"], seeds=[0, 1])
    return lambda *more, status=0: fnett("train", "s.yaml", "--out", "out", "--jobs", 1, *more, status=status)


def everything(folder="out"):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def in_a_run(name):
    return next(Path("out").glob(f"runs/*seed1*/{name}"))


def test_notes_and_edits_survive_training_again(train):
    train()
    in_a_run("history.csv").with_name("notes.txt").write_text("my notes")
    in_a_run("predictions.csv").write_text("my edits")
    Path("out/results.csv").write_text("my table")
    train()
    assert {b"my notes", b"my edits", b"my table"} <= set(everything().values())
    assert pd.read_csv("out/results.csv").status.tolist() == ["ok", "ok"]


@pytest.mark.parametrize("name", ["results.csv", "experiment.json"])
def test_a_folder_with_the_users_own_file_is_refused_untouched(train, name):
    Path("out").mkdir()
    Path("out", name).write_text("{}")
    assert "was not written by fnett" in train(status=2).stderr
    assert everything() == {Path("out", name): b"{}"}


def test_the_report_and_predictions_replace_no_file_of_the_users(fnett, train):
    train()
    Path("out/report.html").write_text("mine")
    assert "was not written by fnett" in fnett("report", "out", status=2).stderr
    assert "would overwrite" in fnett("predict", "out", "t.csv", "--out", "./t.csv", status=2).stderr
    assert Path("out/report.html").read_text() == "mine"


def test_two_specs_of_one_name_keep_apart_and_earlier_tables_open(fnett):
    for folder, trainer in (("a", "linear"), ("b", "constant")):
        Path(folder).mkdir()
        fnett("train", samples.write(Path(folder), "regress", trainers=[trainer]))
    fnett("train", "a/s.yaml", "--set", "seeds=[4]")
    for folder, trainer in (("s", "linear"), ("s-2", "constant"), ("s/earlier/1", "linear")):
        assert trainer in fnett("compare", f"results/{folder}", "--format", "csv").stdout


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("model.npz", lambda content: content[:200] + bytes(50) + content[250:]),
        ("result.json", lambda content: b"[]"),
        ("result.json", lambda content: json.dumps(json.loads(content) | {"row": {"status": 3}}).encode()),
    ],
)
def test_a_damaged_run_is_set_aside_and_trained_again(fnett, train, name, damage):
    train()
    run, path = in_a_run(name).parent, in_a_run(name)
    expected = fnett("predict", run, "t.csv").stdout
    path.write_bytes(damage(path.read_bytes()))
    notes = train().stderr
    assert "set-aside" in notes
    assert "1 to run" in notes
    assert fnett("predict", run, "t.csv").stdout == expected


def test_failed_runs_exit_1_though_the_pipe_is_closed(train):
    Path("broken.py").write_text(
        "from fnett.plugin import Trainer\n"
        "class Broken(Trainer):\n"
        "    name = 'broken'\n"
        "    task = 'regress'\n"
        "    def fit(self, data, rng, on_step): 1 / 0\n"
    )
    read, write = os.pipe()
    os.close(read)
    command = [*COMMAND, "train", "s.yaml", "--plugin", "broken.py", "--set", "trainers=[linear, broken]"]
    assert subprocess.run(command, stdout=write, stderr=subprocess.DEVNULL).returncode == 1
    os.close(write)


def lock(monkeypatch, locked):
    """Renaming or removing a file fails while `locked(path)`, as when another program has it open."""
    for name in ("rename", "replace", "unlink"):

        def change(path, *more, plain=getattr(Path, name), **options):  # noqa: B008
            if path.exists() and any(locked(Path(own)) for own in (path, *more)):
                raise PermissionError(13, "Access is denied", str(path))
            return plain(path, *more, **options)

        monkeypatch.setattr(Path, name, change)


def test_a_brief_lock_loses_no_run(train, monkeypatch):
    tries = iter([True, True])
    lock(monkeypatch, lambda path: path.name == files.UNFINISHED and next(tries, False))
    train()
    assert next(tries, None) is None
    assert pd.read_csv("out/results.csv").status.tolist() == ["ok", "ok"]


def test_a_table_that_is_open_in_excel_stays_whole(train, monkeypatch):
    train()
    before = everything()
    monkeypatch.setattr(files, "_PATIENCE", 0)
    lock(monkeypatch, lambda path: path.name == "results.csv")
    assert "open in another program" in train("--set", "seeds=[5]", status=2).stderr
    assert everything() == before


@pytest.mark.parametrize(
    ("name", "safe"), [("aux", "aux_"), ("COM1.x", "COM1_.x"), ("a: b", "a-b"), ("D:x", "D-x")]
)
def test_names_become_folders_that_windows_takes(fnett, name, safe):
    fnett("train", samples.write(Path(), "regress", name=name, trainers=[{"use": "linear", "label": name}]))
    assert [path.name for path in Path("results").iterdir()] == [safe]
    assert all(files.portable_name(path.name) == path.name for path in Path("results").rglob("*"))


def test_excel_can_read_the_accents_of_predictions(fnett):
    fnett("train", samples.write(Path(), "classify", trainers=["constant"]), "--out", "out")
    fnett("predict", "out", "t.csv", "--out", "p.csv")
    assert Path("p.csv").read_bytes().startswith("\ufeffy,".encode())


def test_a_quoted_windows_path_gets_a_plain_message(fnett):
    Path("s.yaml").write_text('task: regress\ndata: {file: "C:\\Users\\ana\\t.csv"}\n')
    notes = fnett("train", "s.yaml", status=2).stderr
    assert "line 2" in notes
    assert "backslash" in notes


@pytest.mark.parametrize("switch", ["1", "0"])
def test_runs_work_inside_a_pool_and_without_multiprocessing(train, switch):
    Path("pool.py").write_text(
        "import multiprocessing, fnett\n"
        "def work(out): return list(fnett.run('s.yaml', out=out, jobs=2).status)\n"
        "if __name__ == '__main__':\n"
        "    with multiprocessing.Pool(1) as pool: print(pool.map(work, ['out']))\n"
    )
    environment = os.environ | {"JOBLIB_MULTIPROCESSING": switch}
    done = subprocess.run(
        [sys.executable, "pool.py"], env=environment, capture_output=True, text=True, timeout=120
    )
    assert done.stdout.strip() == "[['ok', 'ok']]", done.stderr


def test_the_time_limit_stops_a_trainer_that_never_looks_up(fnett):
    forest = {"use": "sklearn.ensemble.GradientBoostingRegressor", "n_estimators": 3_000_000}
    notes = fnett(
        "train", samples.write(Path(), "regress", trainers=[forest]), "--time-limit", 0.3, status=1
    ).stderr
    assert "time limit of 0.3 s" in notes
