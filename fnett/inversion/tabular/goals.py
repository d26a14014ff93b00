"""What it means for a classifier or a regressor to give what the user wants."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from fnett.arrays import Floats
from fnett.errors import InputError, suggest
from fnett.fuzzy.words import LinguisticVariable
from fnett.interfaces.predictors import Classifier, Decisions, Regressor
from fnett.inversion.request import about
from fnett.names import respelt
from fnett.tasks.fuzzy import target_spans
from fnett.tasks.regress import RegressTask

EXACT, CLOSE, MISSED = 0.0, 1.0, 2.0
"""Grades. A row that misses has MISSED plus the size of its miss, so that less is always better."""
_TIE = 1e-6  # a smaller lead in log-odds could turn over in another machine's rounding
_FIVE_DECIMALS = 5e-6


class Goal(Protocol):
    """It judges encoded rows, (rows, features)."""

    def misses(self, features: Floats) -> Floats:
        """(rows, conditions): as smooth as the model, and below 0 where a row is safely on target."""

    def grades(self, features: Floats) -> Floats: ...

    def outcome(self, features: Floats) -> tuple[dict[str, str], float]:
        """For one row: the model's outputs as text, and the error that users are told."""


class WantedClass:
    def __init__(self, model: Classifier, target: str, wanted: str) -> None:
        (name,) = respelt([wanted], model.classes)
        if name not in model.classes:
            raise InputError(f"{target} has no class {wanted!r}: {suggest(wanted, model.classes)}")
        self.model, self.target, self.label = model, target, model.classes.index(name)

    def _deficits(self, decisions: Decisions) -> Floats:
        """(rows, other classes): how far each is ahead of the wanted one."""
        if decisions.probabilities is not None:
            scores = np.log(decisions.probabilities.clip(1e-300))
        elif decisions.margins is not None:
            scores = decisions.margins
        else:
            scores = np.eye(len(self.model.classes))[decisions.labels]
        return np.asarray(np.delete(scores, self.label, axis=1) - scores[:, [self.label]])

    def misses(self, features: Floats) -> Floats:
        return self._deficits(self.model.classify(features)) + 100 * _TIE

    def grades(self, features: Floats) -> Floats:
        decisions = self.model.classify(features)
        deficit = self._deficits(decisions).max(axis=1)
        won = np.where(np.abs(deficit) > _TIE, EXACT, CLOSE)
        return np.where(decisions.labels == self.label, won, MISSED + deficit.clip(0))

    def outcome(self, features: Floats) -> tuple[dict[str, str], float]:
        """The error is how far the wanted class's probability lies below the leading one's."""
        (label,), probabilities, _ = self.model.classify(features)
        outputs = {self.target: self.model.classes[label]}
        if probabilities is None:
            return outputs, float(label != self.label)
        outputs[f"p_{self.model.classes[self.label]}"] = f"{probabilities[0, self.label]:.6g}"
        return outputs, float(abs(probabilities[0, label] - probabilities[0, self.label]))


class WantedValues:
    """Each named target should lie in an interval, which may be a point. Misses are shares of its range."""

    def __init__(
        self, task: RegressTask, model: Regressor, wanted: Mapping[str, str | float], tolerance: float
    ) -> None:
        self.task, self.model, self.tolerance = task, model, tolerance
        self.places = [task.targets.index(name) for name in wanted]
        self.spans = target_spans(task.target_scaler)[self.places]
        intervals = []
        for (name, text), place, span in zip(wanted.items(), self.places, self.spans, strict=True):
            least = float(task.target_scaler.low[place])
            unlimited = LinguisticVariable((least - 1e3 * span, least + 1e3 * span))
            with about(f"the target {name}"):
                intervals.append(unlimited.read(str(text)).at(2).core)
        self.low, self.high = np.array(intervals).T

    def _outside(self, features: Floats) -> Floats:
        values = self.task.values(self.model, features)[:, self.places]
        return np.hstack([(self.low - values) / self.spans, (values - self.high) / self.spans])

    def misses(self, features: Floats) -> Floats:
        inward = np.minimum((self.high - self.low) / self.spans / 2, 1e-6)
        return np.asarray(self._outside(features) + np.tile(inward, 2))

    def grades(self, features: Floats) -> Floats:
        outside = np.nan_to_num(self._outside(features), nan=np.inf)
        slack = np.tile(np.where(self.low < self.high, 1e-12, _FIVE_DECIMALS), 2)
        miss = outside.max(axis=1)
        return np.select(
            [(outside <= slack).all(axis=1), miss <= self.tolerance], [EXACT, CLOSE], MISSED + miss
        )

    def outcome(self, features: Floats) -> tuple[dict[str, str], float]:
        values = zip(self.task.targets, self.task.values(self.model, features)[0], strict=True)
        return {name: f"{value:.6g}" for name, value in values}, float(self._outside(features).max(initial=0))
