"""What the runner, the reader and the commands cost, beside the least that they could."""

import os
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.rows import Peer, Row, timed

_SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(_SCRATCH.name)


def python(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], cwd=FOLDER, check=True, capture_output=True)


def points(rows, columns):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns)).round(5)).add_prefix("x")
    frame.to_csv(FOLDER / "points.csv", index=False)


def long_sweep(jobs):
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, os.sched_getaffinity(os.getppid()))
    points(5000, 8)
    trainer = (
        f"{{use: som, mode: online, shape: [20, 20], epochs: 100, sweep: {{width: {list(range(1, 11))}}}}}"
    )
    (FOLDER / "s.yaml").write_text(
        f"task: cluster\ndata: {{file: points.csv}}\nseeds: {list(range(8))}\ntrainers: [{trainer}]"
    )
    python("-m", "fnett", "train", "s.yaml", "--set", "epochs=1", "--jobs", 1, "--out", "warm")
    seconds, _ = timed(lambda: python("-m", "fnett", "train", "s.yaml", "--jobs", jobs, "--out", "out"))
    return seconds, pd.read_csv(FOLDER / "out/results.csv")["train_quantization_error"].mean()


def two_jobs():
    return long_sweep(2)


def one_job():
    return long_sweep(1)


def one_fit(jobs):
    import fnett
    from benchmarks.sizes import table

    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, os.sched_getaffinity(os.getppid()))
    spec = {"task": "identify", "data": {"target": "y"}}
    run = fnett.run(spec, data=table("identify", 10_000), out=FOLDER / "out", jobs=jobs).iloc[0]
    return run["fit_seconds"], zlib.crc32(
        (FOLDER / "out/runs" / run["run"] / "model.npz").read_bytes()
    ) % 10_000


def fit_on_two_cores():
    return one_fit(2)


def fit_on_one_core():
    return one_fit(1)


def quick_runs(settings, seeds):
    """Seconds for a sweep of runs that cost almost nothing to fit, and its results."""
    import fnett

    points(40, 2)
    spec = {
        "task": "fuzzy",
        "data": {"file": FOLDER / "points.csv", "target": "x1"},
        "split": {"test_fraction": 0.25, "validation": 0},
        "seeds": list(range(seeds)),
        "trainers": ["fuzzy-linear", {"use": "fuzzy-linear", "sweep": {"ridge": list(range(1, settings))}}],
    }
    return timed(lambda: fnett.run(spec, out=FOLDER / "out", jobs=1))


def own_cost():
    seconds, results = quick_runs(50, 20)
    spent = seconds - results["fit_seconds"].sum()
    return spent, 1000 * spent / len(results)


def compare_many():
    _, results = quick_runs(500, 20)
    return timed(lambda: python("-m", "fnett", "compare", "out"), 5)[0], len(results)


def pandas_reads_many():
    _, results = quick_runs(50, 20)
    many = pd.concat([results] * 10)
    many.to_csv(FOLDER / "many.csv", index=False)
    return timed(lambda: python("-c", "import pandas; pandas.read_csv('many.csv')"), 5)[0], len(many)


def read_million():
    from fnett.data.encoder import Cells
    from fnett.data.reading.reader import read_table

    points(1_000_000, 8)
    names = [f"x{column}" for column in range(8)]
    seconds, cells = timed(lambda: Cells.read(read_table(FOLDER / "points.csv", names), names, ()), 7)
    return seconds, cells.values.sum()


def pandas_reads_million():
    points(1_000_000, 8)
    seconds, frame = timed(lambda: pd.read_csv(FOLDER / "points.csv"), 7)
    return seconds, frame.to_numpy().sum()


def small_train():
    points(100, 3)
    (FOLDER / "s.yaml").write_text(
        "task: fuzzy\ndata: {file: points.csv, target: x2}\ntrainers: [fuzzy-linear]"
    )
    folders = iter(range(5))
    return timed(lambda: python("-m", "fnett", "train", "s.yaml", "--out", next(folders)), 5)[0], 100


def small_predict():
    small_train()
    return timed(lambda: python("-m", "fnett", "predict", "0", "points.csv"), 5)[0], 100


def imports():
    return timed(lambda: python("-c", "import numpy, pandas"), 5)[0], 0


ROWS = (
    Row(
        "A sweep of 80 maps on two jobs",
        "quantization error",
        two_jobs,
        (Peer("one job", one_job, 1.8, None),),
    ),
    Row(
        "One default fit of `identify` on two cores",
        "the model's checksum",
        fit_on_two_cores,
        (Peer("one core", fit_on_one_core, 1.6, None),),
    ),
    Row("All but fitting, for 1,000 runs", "ms a run; the goal is 10", own_cost, ()),
    Row(
        "`compare`", "runs", compare_many, (Peer("import pandas, read one CSV", pandas_reads_many, 1, None),)
    ),
    Row(
        "Reading 1,000,000 x 8",
        "sum",
        read_million,
        (Peer("pandas.read_csv", pandas_reads_million, 0.8, None),),
    ),
    Row("A small `train`", "rows", small_train, (Peer("import numpy, pandas", imports, None, None),)),
    Row("A small `predict`", "rows", small_predict, (Peer("import numpy, pandas", imports, None, None),)),
)
