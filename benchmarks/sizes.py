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
# The papers' methods and kernel machines are not meant for a million rows. Nor are fuzzy cells and decoders.
LARGE = ("sugeno", "rules", "linear", "psom", "som", "state-space", "narx", "esn", "arx")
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


def time_trainer(folder, frame):
    """Training and predicting, from the command line and from Python."""
    seconds, megabytes = command(folder, "train", "s.yaml", "--out", "out")
    data = None if "generator" in (folder / "s.yaml").read_text() else frame
    python = timed(lambda: fnett.run(folder / "s.yaml", data=data, out=folder / "python"))[0]
    figures = {"train": f"{seconds:.2f}", "peak MB": f"{megabytes:.0f}", "fnett.run": f"{python:.2f}"}
    if any(folder.glob("out/runs/*/model.npz")):
        model = fnett.load(folder / "out")
        figures["predict"] = f"{command(folder, 'predict', 'out', 't.csv')[0]:.2f}"
        figures["model.predict"] = f"{timed(lambda: model.predict(frame), 2)[0]:.3f}"
    return figures


def commands(task, folder, frame):
    """What else can be done with the task's default model: a command's arguments, and its Python call."""
    model = fnett.load(folder / "out")
    yield "show", ["out"], model.show
    yield "report", ["out"], None
    if task == "decode":
        return
    yield "init", ["t.csv", "--target", "y", "--task", task], None
    yield "export", ["out", "--format", "c"], lambda: model.export("c")
    yield "explain", ["out", "t.csv"], lambda: model.explain(frame)
    if task in ("classify", "regress"):
        yield "predict --explain", ["out", "t.csv"], lambda: model.predict(frame, explain=True)
    if task in ("regress", "identify"):
        yield "predict --interval 0.9", ["out", "t.csv"], lambda: model.predict(frame, interval=0.9)
    if task in ("classify", "regress", "fuzzy"):
        y = "2" if task == "classify" else "0.5"
        yield (
            "invert",
            ["out", "--target", f"y={y}", "--tolerance", "0.2"],
            lambda: model.invert({"y": y}, tolerance=0.2),
        )
    if task == "identify" and len(frame) < SIZES[-1]:  # --follow takes up to 200,000 rows
        path = frame.assign(y=model.predict(frame)["y"].fillna(frame["y"]), x3=frame["x3"][:50])
        path.to_csv(folder / "path.csv", index=False)
        yield "invert --follow path.csv", ["out", "--tolerance", "1"], lambda: model.follow(path, tolerance=1)


def time_commands(task, folder, frame):
    figures = {}
    for name, arguments, call in commands(task, folder, frame):
        figures[name] = {"command line": f"{command(folder, *name.split(), *arguments)[0]:.2f}"}
        if call:
            figures[name]["Python"] = f"{timed(call)[0]:.3f}"
    return figures


def heading(names, columns):
    return f"| {' | '.join((*names, *columns))} |\n|{'---|' * len(names)}{'--:|' * len(columns)}"


def line(names, columns, by_size):
    cells = [" / ".join(figures[column] for figures in by_size if column in figures) for column in columns]
    return f"| {' | '.join((*names, *cells))} |"


def main(only_task=None, only_trainer=None):
    columns, ways = ("train", "fnett.run", "peak MB", "predict", "model.predict"), ("command line", "Python")
    print(heading(("task", "trainer"), columns))
    later = [heading(("task", "command"), ways)]
    for task in [only_task] if only_task else registry.TASKS:
        for index, trainer in enumerate(registry.entry(task).trainers):
            if only_trainer not in (None, trainer.name):
                continue
            trainer.model_construct().prepare()  # compilation is not part of it
            own, others = [], []
            for rows in SIZES if trainer.name in LARGE and task != "decode" else SIZES[:2]:
                with tempfile.TemporaryDirectory() as name:
                    folder, frame = Path(name), table(task, rows)
                    frame.to_csv(folder / "t.csv", index=False)
                    (folder / "s.yaml").write_text(spec(task, trainer.name, rows))
                    own.append(time_trainer(folder, frame))
                    others.append(time_commands(task, folder, frame) if index == 0 else {})
            print(line((task, trainer.name), columns, own), flush=True)
            later += [
                line((task, f"`{name}`"), ways, [f.get(name, {}) for f in others]) for name in others[0]
            ]
    print("", *later, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
