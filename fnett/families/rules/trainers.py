"""The `rules` trainers."""

from dataclasses import replace
from itertools import islice

import numpy as np
from pydantic import Field

from fnett.arrays import Floats, Ints
from fnett.data.rows import ClassData, EncodedRows, RegressionData
from fnett.data.scaling import Scaler
from fnett.data.splits import folds, groups_of, holdout
from fnett.families.rules import settings
from fnett.families.rules.likelihood import Gaussian, Likelihood, Softmax
from fnett.families.rules.model import AdditiveClassifier, AdditiveRegressor
from fnett.families.rules.table import RuleTable
from fnett.interfaces.trainer import ClassWeighted, Fit, HeldOut, OnStep, Trainer
from fnett.options import Options


class _Rules(Options):
    rules: int | None = Field(None, ge=1, le=200)
    """The most rules. By default 20, or three for each class where that is more."""

    def prepare(self) -> None:
        import fnett.families.rules.search  # noqa: F401

    def _learn(
        self,
        data: EncodedRows,
        likelihood: Likelihood,
        labels: Ints | None,
        scaler: Scaler,
        rng: np.random.Generator,
        on_step: OnStep,
    ) -> tuple[RuleTable, Ints, Floats]:
        """Rounded rules, the weightiest first. Also the rows that were held out, and their scores."""
        from fnett.families.rules import rounding
        from fnett.families.rules.objective import Objective
        from fnett.families.rules.search import choose, grow, held_rows

        indicators = np.array([feature.is_indicator for feature in data.features], dtype=bool)
        everything = Objective(np.ascontiguousarray(data.inputs.T), indicators, likelihood)
        conditions = indicators.sum() + 2 * settings.THRESHOLDS * (~indicators).sum()
        room = max(min(settings.MOST_SEARCH_ROWS, settings.MOST_SEARCH_CELLS // conditions), 1000)
        rows = (
            holdout(len(data), room / len(data), rng, labels)[1] if len(data) > room else np.arange(len(data))
        )
        sample = everything.take(rows)
        count = min(settings.FOLDS, len(rows))
        splits = folds(len(rows), count, rng, groups_of(labels, rows), groups_of(data.groups, rows))
        enough = np.searchsorted(np.cumsum([len(held) for _, held in splits]), settings.ENOUGH_HELD_ROWS)
        for_classes = settings.RULES_PER_CLASS * len(scaler.scale) if labels is not None else 0
        most = self.rules or max(settings.USUAL_RULES, min(for_classes, 200))
        splits = [(fitted if len(fitted) else held, held) for fitted, held in splits[: enough + 1]]
        choice = choose(sample, splits, most, on_step)
        sample, everything = replace(sample, prior=choice.prior), replace(everything, prior=choice.prior)
        for rules in islice(grow(sample), choice.rules + 1):
            on_step(loss=float(sample.likelihood.row_losses(sample.scores(rules)).mean()), rules=len(rules))

        rules = rounding.with_few_points(sample, rules, labels is not None)
        rules = everything.refit(rules, free=rules.points != 0)[0]
        rules = rounding.with_round_conditions(sample, rules)
        weights = sample.strengths(rules).std(axis=1) * np.abs(rules.points).max(axis=1)
        rules = rules.take(np.argsort(-weights, kind="stable"))
        rules = everything.refit(rules, free=rules.points != 0, shapes=False)[0]
        caution = min(choice.confidence, 1)
        rules = rules.but(base=rules.base * caution, points=rules.points * caution)
        rules = rounding.with_round_points(everything, rules, scaler.offset, scaler.scale, labels is not None)
        return rules, rows[held_rows(splits)], scaler.undo(choice.scores.T)


class ValueRules(_Rules, Trainer[RegressionData]):
    """A short list of rules that each add points to the value. What `show` prints is the whole model."""

    name = "rules"
    task = "regress"

    def fit(self, data: RegressionData, rng: np.random.Generator, on_step: OnStep) -> Fit[AdditiveRegressor]:
        scaler = Scaler.standard(data.targets)
        likelihood = Gaussian(np.ascontiguousarray(scaler.apply(data.targets).T))
        rules, held, predicted = self._learn(data, likelihood, None, scaler, rng, on_step)
        return Fit(
            AdditiveRegressor(rules=rules, ranges=_ranges(data)),
            chosen={"rules": len(rules)},
            figures=_size(rules),
            held_out=HeldOut(held, predicted),
        )


class ClassRules(_Rules, ClassWeighted, Trainer[ClassData]):
    """A short list of rules that each add points to classes. What `show` prints is the whole model."""

    name = "rules"
    task = "classify"

    def check(self, data: ClassData) -> None:
        data.check(self.class_weight)

    def fit(self, data: ClassData, rng: np.random.Generator, on_step: OnStep) -> Fit[AdditiveClassifier]:
        likelihood = Softmax(data.labels, data.class_weights(self.class_weight))
        unscaled = Scaler.unit_range(np.outer([0.0, 1.0], np.ones(len(data.classes))))
        rules, _, _ = self._learn(data, likelihood, data.labels, unscaled, rng, on_step)
        model = AdditiveClassifier(classes=data.classes, rules=rules, ranges=_ranges(data))
        return Fit(model, chosen={"rules": len(rules)}, figures=_size(rules))


def _size(rules: RuleTable) -> dict[str, float]:
    return {"rule_count": len(rules), "conditions": len(rules.rule)}


def _ranges(data: EncodedRows) -> Floats:
    return np.column_stack([data.inputs.min(axis=0), data.inputs.max(axis=0)])
