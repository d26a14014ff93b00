"""Whole-process time and memory of each trainer and command, on a small, a usual and a large table.

python -m benchmarks.sizes [TASK [TRAINER]]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import fnett
from benchmarks.rows import timed
from fnett.experiment import registry

SIZES = (100, 10_000, 1_000_000)
# Their time is in proportion to their epochs, of which they have hundreds or thousands by default.
SHORTENED = {name: {"epochs": 100} for name in ("bcrisp", "agcrisp", "bafuzzy", "befuzzy", "vertex")}
# The papers' methods and the baselines are not meant for a million rows. Nor are fuzzy cells and decoders.
LARGE = ("sugeno", "rules", "psom", "state-space")
EXPERT = {
    "formula": {"equations": {"y": "k * x0 * x1 + x2 * (1 - x2)"}, "constants": {"k": "tri(0.9, 1, 1.2)"}},
    "rule-base": {"rules": ["IF x0 is low OR x1 is low THEN y is low", "IF x0 is high THEN y is high"]},
}


def table(task, rows):
    """Synthetic rows with four inputs and the target y."""
    rng = np.random.default_rng(rows)
    x = rng.uniform(-1, 1, (rows, 4))
    y = np.sin(2 * x[:, 0]) * x[:, 1] + np.abs(x[:, 2]) + 0.3 * x[:, 3] + rng.normal(0, 0.05, rows)
    if task == "decode":
        names = [f"f{row}_c{chip}" for row in range(7) for chip in range(3)]
        return pd.DataFrame(rng.integers(0, 2, (rows, 21)), columns=names)
    if task == "cluster":
        y = rng.integers(6, size=rows)
        x = rng.normal(0, 6, (6, 4))[y] + rng.normal(size=(rows, 4))
    if task == "classify":
        y = np.digitize(y, [0.2, 0.5, 0.8])
    if task == "identify":
        for step in range(2, rows):
            y[step] = 0.9 * y[step - 1] - 0.3 * y[step - 2] + np.tanh(y[step])
    frame = pd.DataFrame(x).add_prefix("x").assign(y=y).round(4)
    if task == "fuzzy":
        frame = frame.map(lambda v: f"tri({v - 0.05:.4f}, {v}, {v + 0.05 + 0.05 * abs(v):.4f})")
    return frame


def spec(task, trainer, rows):
    data = {"file": "t.csv", "target": "y"}
    if task == "decode":
        data = {"generator": {"name": "fh-cdma", "messages": 100 * rows}}
    if trainer == "rule-base":
        data["variables"] = {
            name: {"range": [-2, 3], "labels": ["low", "high"]} for name in ("x0", "x1", "y")
        }
    options = (SHORTENED | EXPERT).get(trainer, {})
    return json.dumps({"task": task, "data": data, "trainers": [{"use": trainer} | options]})


# A child's peak memory counts that of its parent, so a small process stands between.
_METER = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def command(folder, *arguments):
    """Seconds and peak megabytes."""
    metered = [sys.executable, "-c", _METER, sys.executable, "-m", "fnett", *arguments]
    seconds, peak = map(float, subprocess.check_output(metered, cwd=folder).split())
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def measure(task, trainer, rows, is_default):
    with tempfile.TemporaryDirectory() as name:
        folder, frame = Path(name), table(task, rows)
        frame.to_csv(folder / "t.csv", index=False)
        (folder / "s.yaml").write_text(spec(task, trainer.name, rows))
        seconds, megabytes = command(folder, "train", "s.yaml", "--out", "out")
        figures = {"train": f"{seconds:.2f}", "peak MB": f"{megabytes:.0f}"}
        if not any(folder.glob("out/runs/*/model.npz")):
            return figures
        commands = {"predict": ("predict", "out", "t.csv")}
        if is_default:
            commands["report"] = ("report", "out")
            if task != "decode":
                commands["export"] = ("export", "out", "--format", "c")
            if task in ("classify", "regress"):
                commands["explain"] = ("explain", "out", "t.csv")
            if task in ("fuzzy", "regress"):
                commands["invert"] = ("invert", "out", "--target", "y=0.5", "--tolerance", "0.2")
        figures |= {name: f"{command(folder, *arguments)[0]:.2f}" for name, arguments in commands.items()}
        model = fnett.load(folder / "out")
        return figures | {"Python predict, ms": f"{1000 * timed(lambda: model.predict(frame), 2)[0]:.0f}"}


def main(only_task=None, only_trainer=None):
    columns = ("train", "peak MB", "predict", "Python predict, ms", "invert", "explain", "export", "report")
    print(f"| task | trainer | {' | '.join(columns)} |\n|---|---|{'--:|' * len(columns)}")
    for task in [only_task] if only_task else registry.TASKS:
        for index, trainer in enumerate(registry.entry(task).trainers):
            if only_trainer in (None, trainer.name):
                trainer.model_construct().prepare()  # compilation is not part of it
                sizes = SIZES if trainer.name in LARGE and task != "decode" else SIZES[:2]
                found = [measure(task, trainer, rows, index == 0) for rows in sizes]
                cells = [
                    " / ".join(f[column] for f in found) if column in found[0] else "" for column in columns
                ]
                print(f"| {task} | {trainer.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
