"""Rows and shorthands for the tests of networks on fuzzy numbers."""

import numpy as np

from fnett.data.fuzzy_rows import FuzzyData
from fnett.fuzzy import FuzzyArray
from fnett.interfaces.trainer import unobserved


def fit(trainer, rows, seed=0):
    trainer.check(rows)
    trainer.prepare()
    return trainer.fit(rows, np.random.default_rng(seed), unobserved)


def score(task, fitted, rows):
    return task.evaluate(fitted.model, rows, None).scores["mse_alpha"]


def awkward_rows(rows):
    """A constant input, two equal ones and one near 1e9. One target is constant."""
    x = np.random.default_rng(0).uniform(size=rows)
    inputs = np.column_stack([np.full(rows, 7.0), x, x, 1e9 + x**2])
    targets = np.column_stack([1e9 + np.sin(3 * x), np.full(rows, 2.0)])
    return FuzzyData.from_arrays(
        FuzzyArray.triangle(inputs - [0, 0.1, 0.1, 0], inputs, inputs),
        FuzzyArray.interval(targets, targets + np.array([0.2, 0])),
    )


def noisy_rows(rows, inputs, seed, bend=1.0):
    """Triangles, and a noisy triangle that follows three of them: in a straight line if `bend` is 0."""
    rng = np.random.default_rng(seed)
    x, spread = rng.uniform(size=(rows, inputs)), rng.uniform(0, 0.05, (rows, inputs))
    y = x[:, :1] - x[:, 1:2] + bend * np.sin(6 * x[:, 2:3]) + rng.normal(scale=0.1, size=(rows, 1))
    width = 0.05 + spread[:, :1]
    return FuzzyData.from_arrays(
        FuzzyArray.triangle(x - spread, x, x + spread), FuzzyArray.triangle(y - width, y, y + width)
    )


def squared_error(fitted, rows):
    return np.mean((fitted.model.predict(rows.inputs(11)).outline - rows.targets(11).outline) ** 2)
