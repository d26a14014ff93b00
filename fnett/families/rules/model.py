"""Rules that add points to a value or to classes."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.families.rules import words
from fnett.families.rules.table import RuleTable
from fnett.interfaces.model import Exhibit, Model, Names
from fnett.interfaces.predictors import Classifier, Decisions, Regressor
from fnett.numerics.softmax import softmax

if TYPE_CHECKING:
    from fnett.interfaces.plots import Plot, Run


class _AdditiveModel(Model):
    rules: RuleTable
    ranges: Floats
    """(features, 2), of the training rows."""

    @property
    def parameters(self) -> int:
        return self.rules.parameters

    @abstractmethod
    def outputs(self, names: Names) -> Sequence[str]:
        """What the points go to."""

    @abstractmethod
    def opening(self, names: Names) -> list[str]:
        """How points become the answer."""

    def columns(self, names: Names) -> Sequence[str]:
        """The scores' names in files."""
        return names.targets

    def show(self, names: Names) -> Exhibit:
        about = self.rules, names.features, self.outputs(names)
        return Exhibit([*self.opening(names), "", *words.lines(*about)], words.table(*about))

    def exported(self, form: str, names: Names) -> str:
        from fnett.families.rules.export import fis

        if form != "fis":
            return super().exported(form, names)
        return fis(self.rules, self.ranges, names.features, self.columns(names))

    def plots(self, names: Names, run: "Run") -> Iterator["Plot"]:
        from fnett.families.rules.plots import conditions

        return conditions(self.rules, self.ranges, names.features)


class AdditiveRegressor(_AdditiveModel, Regressor):
    """Each target is its score in `RuleTable`."""

    kind = "additive-rules"

    def predict(self, inputs: Floats) -> Floats:
        return self.rules.scores(inputs)

    def outputs(self, names: Names) -> Sequence[str]:
        return names.targets

    def opening(self, names: Names) -> list[str]:
        return ["Each rule that holds adds its points to the answer."]

    def explain(self, inputs: Floats, names: Names) -> dict[str, Any]:
        sizes = np.abs(self.rules.points).sum(axis=1)[:, None] * self.rules.strengths(inputs)
        return {"because": words.reasons(self.rules, inputs, names.features, names.targets, sizes)}

    def c_core(self, names: Names) -> str:
        from fnett.families.rules.export import C_VALUES, c_scores

        return c_scores(self.rules) + C_VALUES


class AdditiveClassifier(_AdditiveModel, Classifier):
    """The class with the highest score in `RuleTable` wins, and the probabilities are the scores' softmax."""

    kind = "additive-class-rules"

    def classify(self, inputs: Floats) -> Decisions:
        scores = self.rules.scores(inputs)
        return Decisions(_ranked(scores)[:, 0], softmax(scores.T).T)

    def outputs(self, names: Names) -> Sequence[str]:
        # A class that is a number would read as points.
        return [name if name[:1].isalpha() else f"class {name}" for name in self.classes]

    def columns(self, names: Names) -> Sequence[str]:
        return [f"points_{name}" for name in self.classes]

    def opening(self, names: Names) -> list[str]:
        return [
            f"Each rule that holds adds its points, and {names.targets[0]} is the class with the most.",
            "A tie goes to the class that is named first. Probabilities are in proportion to exp(points).",
        ]

    def explain(self, inputs: Floats, names: Names) -> dict[str, Any]:
        """The rules that most favour the answer over the runner-up come first."""
        scores, points = self.rules.scores(inputs), self.rules.points
        first, second = _ranked(scores)[:, :2].T
        favour = (points[:, first] - points[:, second]) * self.rules.strengths(inputs)
        totals = dict(zip(self.columns(names), scores.T, strict=True))
        return totals | {
            "because": words.reasons(self.rules, inputs, names.features, self.outputs(names), favour)
        }

    def c_core(self, names: Names) -> str:
        from fnett.families.rules.export import C_CLASSES, c_scores

        return c_scores(self.rules) + C_CLASSES


def _ranked(scores: Floats) -> Ints:
    """Each row's classes, best first. Round points often tie, and rounding errors must not break the tie."""
    return np.argsort(-np.rint(scores * 1e9), axis=1, kind="stable")
