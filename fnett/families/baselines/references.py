"""Two of scikit-learn's classifiers under short names, with settings that suit them as references."""

from abc import abstractmethod
from typing import Any

import numpy as np
from pydantic import Field

from fnett.arrays import Floats
from fnett.data.rows import ClassData
from fnett.errors import InputError
from fnett.families.baselines.fitted import FittedClassifier, input_scaler
from fnett.interfaces.trainer import ClassWeighted, Fit, OnStep, Trainer


class _Reference(ClassWeighted, Trainer[ClassData]):
    task = "classify"

    @abstractmethod
    def _estimator(self, shares: Floats, weights: Floats) -> Any:
        """For classes with these shares of the rows and these weights."""

    def check(self, data: ClassData) -> None:
        data.check(self.class_weight)

    def prepare(self) -> None:
        self._estimator(np.ones(1), np.ones(1))

    def fit(self, data: ClassData, rng: np.random.Generator, on_step: OnStep) -> Fit[FittedClassifier]:
        data.check()  # a fold may lack what the whole table has
        scaler = input_scaler(data)
        estimator = self._estimator(
            np.bincount(data.labels) / len(data), data.class_weights(self.class_weight)
        )
        estimator.fit(scaler.apply(data.inputs), data.labels)
        return Fit(FittedClassifier(scaler=scaler, classes=data.classes, estimator=estimator))


class Svc(_Reference):
    """Reference: scikit-learn's support vector classifier, with a Gaussian kernel on standardised inputs."""

    name = "svc"

    c: float = Field(10.0, gt=0, le=1e6)
    """The cost of a row on the wrong side of the margin."""

    def _estimator(self, shares: Floats, weights: Floats) -> Any:
        from sklearn.svm import SVC

        return SVC(C=self.c, class_weight=dict(enumerate(weights)))


class Lda(_Reference):
    """Reference: scikit-learn's linear discriminant analysis."""

    name = "lda"

    def check(self, data: ClassData) -> None:
        super().check(data)
        _check_spread(data)

    def fit(self, data: ClassData, rng: np.random.Generator, on_step: OnStep) -> Fit[FittedClassifier]:
        _check_spread(data)
        return super().fit(data, rng, on_step)

    def _estimator(self, shares: Floats, weights: Floats) -> Any:
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

        return LinearDiscriminantAnalysis(priors=shares * weights)


def _check_spread(data: ClassData) -> None:
    _, first_of_class = np.unique(data.labels, return_index=True)
    if np.array_equal(data.inputs, data.inputs[first_of_class[data.labels]]):
        raise InputError("lda needs a class with two rows that differ")
