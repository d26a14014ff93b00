"""A small synthetic table and spec for each task, for the tests that cover them all."""

import numpy as np
import pandas as pd
import yaml

from fnett.experiment import registry

TRAINERS = [(task, trainer.name) for task in registry.TASKS for trainer in registry.entry(task).trainers]


def _fuzzy(rng):
    x, z = rng.uniform(1, 3, (2, 60)).round(2)
    y = np.sin(2 * x) + z
    return pd.DataFrame(
        {
            "x": [f"tri({v - 0.1:.2f}, {v}, {v + 0.2:.2f})" for v in x],
            "z": z,
            "y": [f"trap({v - 0.3:.2f}, {v:.2f}, {v + 0.1:.2f}, {v + 0.4:.2f})" for v in y],
        }
    )


def _classes(rng):
    label = np.arange(90) % 3
    x, z = (np.array([[0, 5, 0], [0, 0, 4]])[:, label] + rng.normal(size=(2, 90))).round(2)
    return pd.DataFrame({"x": x, "z": z, "y": np.array(["año", "=1+1", "<b>a_b & $c$"])[label]})


def _values(rng):
    x, z = rng.uniform(-1, 1, (2, 100)).round(2)
    return pd.DataFrame({"x": x, "z": z, "y": (np.sin(3 * x) + z * z + rng.normal(0, 0.02, 100)).round(4)})


def _series(rng):
    x, y = rng.uniform(-1, 1, 240).round(2), np.zeros(240)
    for step in range(2, 240):
        y[step] = 0.6 * y[step - 1] - 0.2 * y[step - 2] + np.tanh(2 * x[step - 1]) + rng.normal(0, 0.01)
    return pd.DataFrame({"x": x, "y": y.round(4)})


def _matrices(rng):
    names = [f"f{row}_c{chip}" for row in range(7) for chip in range(3)]
    return pd.DataFrame(rng.integers(0, 2, (30, 21)), columns=names)


_TABLES = {
    "fuzzy": _fuzzy,
    "classify": _classes,
    "regress": _values,
    "cluster": _classes,
    "decode": _matrices,
    "identify": _series,
}


def table(task):
    """Rows that a model of the task can predict and, but for decode, train on."""
    return _TABLES[task](np.random.default_rng(0))


def spec(task, **keys):
    if task == "decode":
        return {"task": task, "data": {"generator": {"name": "fh-cdma", "q": 7, "l": 3, "users": 3}}} | keys
    return {
        "task": task,
        "data": {"file": "t.csv", "targets": ["y"]},
        "split": {"test_fraction": 0.25},
    } | keys


def write(folder, task, **keys):
    """Write t.csv and s.yaml."""
    table(task).to_csv(folder / "t.csv", index=False)
    (folder / "s.yaml").write_text(yaml.safe_dump(spec(task, **keys)))
    return folder / "s.yaml"
