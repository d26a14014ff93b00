"""One step of a dynamic model from Python, against the loop over `predict` that release 0.1.0 needed."""

import tempfile

import numpy as np
import pandas as pd

from benchmarks.rows import Peer, Row, timed

STEPS = 1000
HISTORY = 20
"""Rows of warm-up, which is as far as `narx` looks back."""


def record(seed, rows):
    """A synthetic tank whose outflow goes with the root of its level."""
    rng = np.random.default_rng(seed)
    pump, level = np.repeat(rng.uniform(0.2, 2, rows // 10), 10), [1.0]
    for flow in pump[:-1]:
        level.append(level[-1] + 0.3 * (flow - level[-1] ** 0.5))
    return pd.DataFrame({"u": pump, "y": level + rng.normal(0, 0.01, rows)})


def contend(loop, **spec):
    """The seconds of one step, and the RMSE of the run."""
    import fnett

    with tempfile.TemporaryDirectory() as folder:
        spec |= {"task": "identify", "data": {"inputs": ["u"], "targets": ["y"]}}
        fnett.run(spec, data=record(0, 600), out=f"{folder}/out", jobs=1)
        model = fnett.load(f"{folder}/out")
    test = record(1, HISTORY + STEPS)
    seconds, outputs = timed(lambda: loop(model, test[:HISTORY], test["u"][HISTORY:].tolist()), repeats=3)
    return seconds / STEPS, float(np.sqrt(np.mean((np.ravel(outputs) - test["y"][HISTORY:]) ** 2)))


def by_steps(model, history, inputs):
    running = model.start(history)
    return [running.step([u]) for u in inputs]


def by_predict(model, history, inputs):
    rows = history.to_numpy().tolist()
    for u in inputs:
        window = pd.DataFrame([*rows[-HISTORY:], [u, np.nan]], columns=["u", "y"])
        rows.append([u, model.predict(window, warmup=HISTORY)["y"].iloc[-1]])
    return [y for _, y in rows[HISTORY:]]


def default_stepped():
    return contend(by_steps)


def narx_stepped():
    return contend(by_steps, trainers=["narx"])


def released():
    return contend(by_predict, trainers=["narx"])


ROWS = tuple(
    Row(
        f"One step of {name} from Python",
        "free-run RMSE",
        own,
        (Peer("`narx` of 0.1.0", released, 100, "released"),),
    )
    for name, own in (("the default dynamic model", default_stepped), ("a `narx` model", narx_stepped))
)
