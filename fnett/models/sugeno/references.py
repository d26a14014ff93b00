"""scikit-learn's classifiers, as references in tables. They are scored and not saved."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from fnett.arrays import Floats
from fnett.datasets.scaling import Scaler
from fnett.errors import InputError
from fnett.models.contract import Fit, OnStep, Trainer
from fnett.models.sugeno.data import ClassData
from fnett.models.sugeno.model import Classifier, Decisions


class ReferenceModel(Classifier):
    estimator: Any

    @property
    def parameters(self) -> int:
        """The coefficients, and the support vectors if it has any."""
        arrays = ("support_vectors_", "dual_coef_", "coef_", "intercept_")
        return sum(int(np.size(getattr(self.estimator, name, ()))) for name in arrays)

    def classify(self, inputs: Floats) -> Decisions:
        scaled = self.input_scaler.apply(inputs)
        offers_probabilities = hasattr(self.estimator, "predict_proba")
        return Decisions(
            self.estimator.predict(scaled),
            self.estimator.predict_proba(scaled) if offers_probabilities else None,
        )


class _Reference(Trainer[ClassData]):
    model_type: ClassVar[None] = None

    @abstractmethod
    def _estimator(self) -> Any: ...

    def check(self, data: ClassData) -> None:
        data.check()

    def prepare(self) -> None:
        self._estimator()

    def fit(self, data: ClassData, rng: np.random.Generator, on_step: OnStep) -> Fit[ReferenceModel]:
        self.check(data)  # a fold may lack what the whole table has
        scaler = Scaler.standard(data.inputs)
        estimator = self._estimator().fit(scaler.apply(data.inputs), data.labels)
        return Fit(ReferenceModel(input_scaler=scaler, classes=data.classes, estimator=estimator), "solved")


class Svc(_Reference):
    """Reference: scikit-learn's support vector classifier, with a Gaussian kernel on standardised inputs."""

    name: ClassVar[str] = "svc"

    c: float = Field(10.0, gt=0, le=1e6)
    """The cost of a row on the wrong side of the margin."""

    def _estimator(self) -> Any:
        from sklearn.svm import SVC

        return SVC(C=self.c)


class Lda(_Reference):
    """Reference: scikit-learn's linear discriminant analysis."""

    name: ClassVar[str] = "lda"

    def check(self, data: ClassData) -> None:
        super().check(data)
        _, first_of_class = np.unique(data.labels, return_index=True)
        if np.array_equal(data.inputs, data.inputs[first_of_class[data.labels]]):
            raise InputError("lda needs a class with two rows that differ")

    def _estimator(self) -> Any:
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

        return LinearDiscriminantAnalysis()
