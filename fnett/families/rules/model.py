"""Rules that add points to a value or to classes."""

from typing import Any

import numpy as np

from fnett.arrays import Floats
from fnett.families.rules import words
from fnett.families.rules.likelihood import softmax
from fnett.families.rules.table import RuleTable
from fnett.interfaces.model import Exhibit, Names
from fnett.interfaces.predictors import Classifier, Decisions, Regressor


class RuleRegressor(Regressor):
    """Each target is its score in `RuleTable`."""

    kind = "additive-rules"

    rules: RuleTable

    @property
    def parameters(self) -> int:
        return self.rules.parameters

    def predict(self, inputs: Floats) -> Floats:
        return self.rules.scores(inputs)

    def show(self, names: Names) -> Exhibit:
        about = self.rules, names.features, names.targets
        return Exhibit(["Each rule that holds adds its points to the answer.", "", *words.lines(*about)], words.table(*about))

    def explain(self, inputs: Floats, names: Names) -> dict[str, Any]:
        sizes = np.abs(self.rules.points).sum(axis=1)[:, None] * self.rules.strengths(inputs)
        return {"because": words.reasons(self.rules, inputs, names.features, names.targets, sizes)}


class RuleClassifier(Classifier):
    """The class with the highest score in `RuleTable` wins, and the probabilities are the scores' softmax."""

    kind = "additive-class-rules"

    rules: RuleTable

    @property
    def parameters(self) -> int:
        return self.rules.parameters

    def classify(self, inputs: Floats) -> Decisions:
        scores = self.rules.scores(inputs)
        return Decisions(scores.argmax(axis=1), softmax(scores.T).T)

    def show(self, names: Names) -> Exhibit:
        about = self.rules, names.features, self.classes
        opening = [
            f"Each rule that holds adds its points. {names.targets[0]} is the class with the most, or the first of a tie.",
            "A class's probability is in proportion to exp(points).",
            "",
        ]
        return Exhibit([*opening, *words.lines(*about)], words.table(*about))

    def explain(self, inputs: Floats, names: Names) -> dict[str, Any]:
        """The rules that most favour the answer over the runner-up come first."""
        scores, points = self.rules.scores(inputs), self.rules.points
        first, second = np.argsort(-scores, axis=1, kind="stable")[:, :2].T
        favour = (points[:, first] - points[:, second]) * self.rules.strengths(inputs)
        totals = dict(zip((f"points_{name}" for name in self.classes), scores.T, strict=True))
        return totals | {"because": words.reasons(self.rules, inputs, names.features, self.classes, favour)}
