"""Shorthands for the tests of Takagi-Sugeno models."""

import numpy as np
import pandas as pd

from fnett.data.rows import ClassData, RegressionData
from fnett.experiment.design import load_design
from fnett.experiment.model_file import SavedModel
from fnett.experiment.plan import make_plan
from fnett.families.sugeno.sugeno import SugenoForClasses, SugenoForValues
from fnett.interfaces.trainer import unobserved
from fnett.trained import TrainedModel


def fit(trainer, data, seed=0):
    trainer.check(data)
    return trainer.fit(data, np.random.default_rng(seed), unobserved)


def classifier(inputs, labels, trainer=SugenoForClasses, **options):
    return fit(trainer(**options), ClassData.from_texts(inputs, labels)).model


def regressor(inputs, targets, trainer=SugenoForValues, **options):
    return fit(trainer(**options), RegressionData(inputs, targets.reshape(len(inputs), -1))).model


def passengers(count=300):
    """A table with two categories, three categories, gaps, a class and a measured target."""
    rng = np.random.default_rng(0)
    age, female, port = rng.lognormal(3, 0.8, count), rng.random(count) < 0.4, rng.integers(3, size=count)
    gaps = rng.random(count) < 0.15
    fare = np.where(female, 30 + 10 * np.log(age), 15 * (port == 1)) + 8 * gaps + rng.normal(0, 4, count)
    return pd.DataFrame(
        {
            "age": np.where(gaps, np.nan, age),
            "sex": np.where(female, "female", "male"),
            "port": np.array(["Cork", "Leith", "Hull"])[port],
            "fare": fare,
            "saved": np.where(female ^ (rng.random(count) < 0.05 + 0.3 * gaps), "yes", "no"),
        }
    )


def trained(trainer, rows, target):
    """A `TrainedModel` of `passengers`."""
    data = {"inputs": ["age", "sex", "port"], "target": target}
    design = load_design({"task": trainer.task, "data": data, "trainers": ["constant"]})
    (dataset,) = make_plan(design, rows).datasets.values()
    task = dataset.task.fitted(dataset.data)
    return TrainedModel(SavedModel(task, trainer.name, fit(trainer, task.encode(dataset.data)).model))


def accuracy(model, inputs, labels):
    return np.mean(np.array(model.classes)[model.classify(inputs).labels] == labels.astype(str))


def nrmse(model, inputs, targets):
    return np.sqrt(np.mean((model.predict(inputs)[:, 0] - targets) ** 2)) / targets.std()


def numeric_gradient(function, point):
    steps = 1e-6 * np.eye(len(point))
    return np.array([function(point + step) - function(point - step) for step in steps]) / 2e-6
