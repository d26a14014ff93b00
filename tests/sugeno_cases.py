"""Shorthands for the tests of Takagi-Sugeno models."""

import numpy as np

from fnett.data.rows import ClassData, RegressionData
from fnett.families.sugeno.sugeno import SugenoForClasses, SugenoForValues
from fnett.interfaces.trainer import unobserved


def fit(trainer, data, seed=0):
    trainer.check(data)
    return trainer.fit(data, np.random.default_rng(seed), unobserved)


def classifier(inputs, labels, trainer=SugenoForClasses, **options):
    return fit(trainer(**options), ClassData.from_texts(inputs, labels)).model


def regressor(inputs, targets, trainer=SugenoForValues, **options):
    return fit(trainer(**options), RegressionData(inputs, targets.reshape(len(inputs), -1))).model


def accuracy(model, inputs, labels):
    return np.mean(np.array(model.classes)[model.classify(inputs).labels] == labels.astype(str))


def nrmse(model, inputs, targets):
    return np.sqrt(np.mean((model.predict(inputs)[:, 0] - targets) ** 2)) / targets.std()


def numeric_gradient(function, point):
    steps = 1e-6 * np.eye(len(point))
    return np.array([function(point + step) - function(point - step) for step in steps]) / 2e-6
