"""The twelve real tables, as the same encoded folds for every contender.

A peer's environment has no fnett of today, so this file runs itself in fnett's to get them.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.rows import timed

CLASSES = ("penguins", "titanic", "credit", "vehicle", "sick", "vowel", "rice", "heteroptera")
VALUES = ("concrete", "mpg", "powerplant", "insurance")


class Fold(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    """Classes are counted from 0."""
    groups: np.ndarray
    """Empty where the rows have none."""
    indicators: np.ndarray
    """Which columns stand for a category or a gap."""
    X_test: np.ndarray
    y_test: np.ndarray


def folds(table):
    with tempfile.TemporaryDirectory() as folder:
        python = os.environ.get("FNETT_PYTHON", sys.executable)
        subprocess.run([python, "-m", "benchmarks.tables", table, folder], check=True, capture_output=True)
        return [Fold(**np.load(path)) for path in sorted(Path(folder).iterdir())]


def summed(tables, fit, count=5):
    """The seconds of one `fit(fold)`, which returns a predictor, summed over the tables.

    Also the mean accuracy, or the geometric mean of the RMSE. Each is first averaged over `count` folds.
    """
    seconds, scores = 0, []
    for table in tables:
        own = []
        for fold in folds(table)[:count]:
            spent, predict = timed(lambda: fit(fold))  # noqa: B023
            seconds += spent / count
            errors = np.ravel(predict(fold.X_test)) - fold.y_test
            own.append(np.mean(errors == 0) if table in CLASSES else np.sqrt(np.mean(errors**2)))
        scores.append(np.mean(own))
    return seconds, np.mean(scores) if tables[0] in CLASSES else np.exp(np.mean(np.log(scores)))


def trained(trainer, fold):
    """The model that one of fnett's trainers gives."""
    from fnett.data.features import Feature
    from fnett.data.rows import ClassData, RegressionData
    from fnett.interfaces.trainer import unobserved

    features = tuple(
        Feature(str(at), "category" if flag else "number") for at, flag in enumerate(fold.indicators)
    )
    about = {"features": features, "groups": fold.groups if len(fold.groups) else None}
    if trainer.task == "classify":
        data = ClassData(fold.X, fold.y, tuple(map(str, range(fold.y.max() + 1))), **about)
    else:
        data = RegressionData(fold.X, fold.y[:, None], **about)
    return trainer.fit(data, np.random.default_rng(0), unobserved).model


def predictor(model):
    return (lambda X: model.classify(X).labels) if hasattr(model, "classify") else model.predict


def _write(table, folder):
    import pandas as pd

    from fnett.experiment.design import load_design
    from fnett.experiment.plan import make_plan

    (dataset,) = make_plan(load_design(Path(f"experiments/benchmarks/{table}.yaml"))).datasets.values()
    for index in range(dataset.split.folds):
        parts = [dataset.data.take(rows) for rows in dataset.rows(0, index)]
        train, test = map(dataset.task.fitted(parts[0]).encode, parts)
        if table in CLASSES:
            y, y_test = train.labels, pd.Index(train.classes).get_indexer(test.classes)[test.labels]
        else:
            y, y_test = train.targets[:, 0], test.targets[:, 0]
        indicators = [feature.is_indicator for feature in train.features]
        fold = Fold(
            train.inputs, y, [] if train.groups is None else train.groups, indicators, test.inputs, y_test
        )
        np.savez(Path(folder, f"{index}.npz"), **fold._asdict())


if __name__ == "__main__":
    _write(*sys.argv[1:])
