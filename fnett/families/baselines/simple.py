"""The answers that any model should beat: a constant and a straight line."""

import numpy as np
import pandas as pd
from pydantic import Field

from fnett import c99
from fnett.arrays import Floats
from fnett.data.rows import ClassData, RegressionData
from fnett.data.scaling import Scaler
from fnett.interfaces.model import Exhibit, Names
from fnett.interfaces.predictors import Classifier, Decisions, Regressor
from fnett.interfaces.trainer import ClassWeighted, Fit, OnStep, Trainer
from fnett.numerics.ridge import solve_ridge

_ROUNDING = 1e-11  # a ridge, for each row, that only settles inputs which are sums of each other

_LINEAR_C = """
static void core(const double *x, double *y)
{
    for (int target = 0; target < TARGETS; target++) {
        y[target] = intercepts[target];
        for (int i = 0; i < FEATURES; i++) y[target] += x[i] * slopes[i][target];
    }
}
"""
_SHARES_C = """
static int core(const double *x, double *p)
{
    (void)x;
    for (int label = 0; label < CLASSES; label++) p[label] = shares[label];
    return COMMONEST;
}
"""


class LinearModel(Regressor):
    """y = x slopes + intercepts, with slopes (features, targets)."""

    kind = "linear"

    slopes: Floats
    intercepts: Floats

    @property
    def parameters(self) -> int:
        return int(np.count_nonzero(self.slopes)) + len(self.intercepts)

    def predict(self, inputs: Floats) -> Floats:
        return np.asarray(inputs @ self.slopes + self.intercepts)

    def show(self, names: Names) -> Exhibit:
        lines = []
        for target, slopes, intercept in zip(names.targets, self.slopes.T, self.intercepts, strict=True):
            terms = zip(slopes, names.inputs, strict=True)
            products = (f" {'-' if w < 0 else '+'} {abs(w):.12g} * {term}" for w, term in terms if w)
            lines.append(f"{target} = {intercept:.12g}{''.join(products)}")
        table = pd.DataFrame(np.vstack([self.slopes, self.intercepts]), columns=list(names.targets))
        table.insert(0, "term", [*names.inputs, "intercept"], allow_duplicates=True)
        return Exhibit(lines, table)

    def c_core(self, names: Names) -> str:
        sizes = c99.sizes(FEATURES=len(self.slopes), TARGETS=len(self.intercepts))
        return sizes + c99.constants(slopes=self.slopes, intercepts=self.intercepts) + _LINEAR_C


class Shares(Classifier):
    """The same probabilities for every row."""

    kind = "class-shares"

    shares: Floats

    def classify(self, inputs: Floats) -> Decisions:
        return Decisions(np.full(len(inputs), self.shares.argmax()), np.tile(self.shares, (len(inputs), 1)))

    def show(self, names: Names) -> Exhibit:
        table = pd.DataFrame({"class": self.classes, "probability": self.shares})
        return Exhibit([f"{names.targets[0]} is always {self.classes[self.shares.argmax()]}."], table, table)

    def c_core(self, names: Names) -> str:
        sizes = c99.sizes(CLASSES=len(self.shares), COMMONEST=int(self.shares.argmax()))
        return sizes + c99.constants(shares=self.shares) + _SHARES_C


class Linear(Trainer[RegressionData]):
    """Baseline: a straight line in each input, by least squares."""

    name = "linear"
    task = "regress"

    ridge: float = Field(0.0, ge=0, le=1e12)
    """A penalty on the squared slopes of standardised inputs, set against the sum of squared errors."""

    def fit(self, data: RegressionData, rng: np.random.Generator, on_step: OnStep) -> Fit[LinearModel]:
        scaler, means = Scaler.standard(data.inputs), data.targets.mean(axis=0)
        x = scaler.apply(data.inputs)
        slopes = solve_ridge(x.T @ x, x.T @ (data.targets - means), self.ridge + _ROUNDING * len(x))
        slopes /= scaler.scale[:, None]
        return Fit(LinearModel(slopes=slopes, intercepts=means - scaler.offset @ slopes))


class ConstantValue(Trainer[RegressionData]):
    """Baseline: always the mean of the training targets."""

    name = "constant"
    task = "regress"

    def fit(self, data: RegressionData, rng: np.random.Generator, on_step: OnStep) -> Fit[LinearModel]:
        slopes = np.zeros((data.inputs.shape[1], data.targets.shape[1]))
        return Fit(LinearModel(slopes=slopes, intercepts=data.targets.mean(axis=0)))


class ConstantClass(ClassWeighted, Trainer[ClassData]):
    """Baseline: always the commonest class of the training rows."""

    name = "constant"
    task = "classify"

    def check(self, data: ClassData) -> None:
        data.check(self.class_weight)

    def fit(self, data: ClassData, rng: np.random.Generator, on_step: OnStep) -> Fit[Shares]:
        shares = np.bincount(data.labels) * data.class_weights(self.class_weight) / len(data)
        return Fit(Shares(classes=data.classes, shares=shares))
