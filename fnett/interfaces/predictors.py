"""Models that give a row of numbers a value or a class. Inputs are (rows, features), in original units."""

from abc import abstractmethod
from typing import Any, NamedTuple

from fnett.arrays import Floats, Ints
from fnett.errors import InputError
from fnett.interfaces.model import Model, Names


class Predictor(Model):
    def explain(self, inputs: Floats, names: Names) -> dict[str, Any]:
        """The columns that `predict --explain` adds: why each row got its answer."""
        raise InputError("--explain needs a model with rules. `fnett explain` ranks the inputs of any model")


class Regressor(Predictor):
    """Its `c_core` defines `static void core(const double *x, double *y)`, for one row."""

    @abstractmethod
    def predict(self, inputs: Floats) -> Floats:
        """(rows, targets), in original units."""


class Decisions(NamedTuple):
    labels: Ints
    """Places in the model's `classes`."""
    probabilities: Floats | None = None
    """(rows, classes)"""
    margins: Floats | None = None
    """(rows, classes): what ranks the rows for each class, in a model that has no probabilities."""


class Classifier(Predictor):
    """Its `c_core` defines `static int core(const double *x, double *p)`, for one row.

    That returns the label and fills `p` with the probabilities, or else with the margins.
    """

    classes: tuple[str, ...]

    @abstractmethod
    def classify(self, inputs: Floats) -> Decisions: ...
