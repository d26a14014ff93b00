"""The command as a real process: installed elsewhere, under limits, and in unfriendly surroundings."""

import os
import re
import resource
import shutil
import site
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests import samples
from tests.conftest import COMMAND, ROOT


def run(*command, status=0, **options):
    done = subprocess.run([str(part) for part in command], capture_output=True, encoding="utf-8", **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def imported(*arguments, **options):
    report = run(sys.executable, "-X", "importtime", "-m", "fnett", *arguments, **options).stderr
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in report.splitlines()}


def test_commands_import_only_what_they_need(tmp_path):
    heavy = {"numba", "scipy", "pandas", "sklearn", "matplotlib", "joblib", "distributed"}
    assert imported("--help") & (heavy | {"click", "numpy", "pydantic"}) == {"click"}
    spec = samples.write(tmp_path, "fuzzy", trainers=["bcrisp"])
    assert imported("train", spec, cwd=tmp_path) & heavy == {"pandas"}
    assert imported("predict", "results/s", "t.csv", cwd=tmp_path) & heavy == {"pandas"}
    assert imported("compare", "results/s", cwd=tmp_path) & heavy == set()


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the working tree."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("fnett", "experiments", "data"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    git = ("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com")
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        run(*git, *command)
    (folder / "data" / "private.csv").write_text("not ours to ship")
    return folder


def install(source, target):
    """The command of a copy of fnett in `target`, which borrows only its dependencies from here."""
    pip = (sys.executable, "-m", "pip")
    run(*pip, "install", "--no-deps", "--no-build-isolation", "--no-compile", "--target", target, source)
    libraries = os.pathsep.join([str(target), *site.getsitepackages()])
    return ("env", f"PYTHONPATH={libraries}", sys.executable, "-S", target / "bin" / "fnett")


def test_a_copy_from_git_runs_its_examples(repository, tmp_path):
    fnett = install(f"git+{repository.as_uri()}", tmp_path / "site")
    run(*fnett, "examples", "mine", cwd=tmp_path)
    assert "in order" in run(*fnett, "train", "mine/experiments/pests.yaml", "--dry-run", cwd=tmp_path).stdout


def test_a_wheel_compiles_and_plots_where_nothing_but_the_results_can_be_written(repository, tmp_path):
    """A file stands wherever a cache folder would go, which stops even root from making one."""
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, repository)
    fnett = install(next(tmp_path.glob("*.whl")), tmp_path / "site")
    shipped = {path.name for path in (tmp_path / "site" / "fnett" / "bundled").rglob("*")}
    assert shipped >= {"pests.csv", "ediav.yaml", "recorded.json"}
    assert "private.csv" not in shipped

    for folder in [path.parent for path in (tmp_path / "site").rglob("__init__.py")]:
        (folder / "__pycache__").touch()
    (tmp_path / "home").touch()
    bare = {"cwd": tmp_path, "env": {"PATH": os.environ["PATH"], "HOME": str(tmp_path / "home")}}
    samples.write(tmp_path, "classify", trainers=[{"use": "rules", "rules": 2}])
    assert "Compiling" in run(*fnett, "train", "s.yaml", **bare).stderr
    run(*fnett, "report", "results/s", **bare)


def test_accents_work_under_a_c_locale_from_another_folder(tmp_path):
    (tmp_path / "in").mkdir()
    rows = samples.table("classify").rename(columns={"y": "presión"})
    rows.to_csv(tmp_path / "in" / "año.csv", index=False)
    spec = "name: año\ntask: classify\ndata: {file: año.csv, target: presión}\n"
    (tmp_path / "in" / "s.yaml").write_text(spec, encoding="utf-8")
    bare = {
        "env": os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
        "cwd": tmp_path,
    }
    assert "año: training score" in run(*COMMAND, "train", "in/s.yaml", **bare).stdout
    assert run(*COMMAND, "predict", "results/año", "in/año.csv", **bare).stdout.startswith("presión,")


def test_output_may_be_piped_into_head(fnett):
    fnett("train", samples.write(Path(), "regress", trainers=["linear"], split={}))
    pd.concat([samples.table("regress")] * 200).to_csv("long.csv", index=False)
    done = run(
        "bash", "-o", "pipefail", "-c", '"$@" | head -1', "-", *COMMAND, "predict", "results/s", "long.csv"
    )
    assert (done.stdout, done.stderr) == ("y\n", "")


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (3 * 2**29, 3 * 2**29))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


@pytest.mark.parametrize(
    ("task", "keys", "limit"),
    [
        ("fuzzy", "trainers: [{use: bcrisp, cuts: 1000000000}]", "1001"),
        ("fuzzy", "trainers: [{use: bafuzzy, hidden: [4000, 4000, 4000], cuts: 1001}]", "limit|less than"),
        ("classify", "trainers: [{use: sugeno, rules: grid, sets: 3}]", "rules: auto"),
        ("classify", "trainers: [sugeno-gd]", "rules: auto"),
        ("regress", "trainers: [{use: sugeno, rules: 1000000000}]", "less than"),
        ("cluster", "trainers: [{use: som, shape: [100000, 100000]}]", "limit|less than"),
        ("identify", "trainers: [{use: esn, units: 10000000}]", "less than"),
        ("cluster", f"seeds: {list(range(1000))}\nsplit: {{folds: 150}}", "100,000"),
    ],
    ids=lambda value: value[:50],
)
def test_a_huge_request_is_refused_within_little_memory_and_time(tmp_path, task, keys, limit):
    rows = pd.DataFrame(np.random.default_rng(0).integers(0, 5, (200, 14))).add_prefix("x")
    rows.to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "s.yaml").write_text(f"task: {task}\ndata: {{file: t.csv, target: x0}}\n{keys}")
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = run(*COMMAND, "train", "s.yaml", status=2, cwd=tmp_path, preexec_fn=capped, env=environment)
    assert re.search(limit, done.stderr)
