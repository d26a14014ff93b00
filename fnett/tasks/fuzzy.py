"""Fuzzy numbers in, fuzzy numbers out, as numbers and in words."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field

from fnett.arrays import Bools, Floats
from fnett.data.fuzzy_columns import read_cells, read_variable
from fnett.data.fuzzy_rows import FuzzyData, end_names, side_by_side
from fnett.data.scaling import Scaler
from fnett.data.source import Shape, Source
from fnett.data.table import Table
from fnett.data.variables import Variable
from fnett.errors import InputError, log
from fnett.fuzzy import DEFAULT_CUTS, FuzzyArray
from fnett.fuzzy.column import FuzzyColumn
from fnett.fuzzy.words import VERY_POSSIBLY, LinguisticVariable
from fnett.interfaces.fuzzy_map import FuzzyMap
from fnett.tasks.contract import Evaluation, PredictOptions, Score, Task

SCORED_CUTS = DEFAULT_CUTS
"""Every model is scored at these levels, whatever its own, so that scores can be compared."""

_ENDS_IN_A_BLOCK = 2**18


class FuzzyTask(Task[FuzzyData, FuzzyMap]):
    name: ClassVar[str] = "fuzzy"
    scores: ClassVar[tuple[Score, ...]] = (
        Score("mse_alpha", "mean squared error of the cuts' ends, with the training targets scaled to 0..1"),
        Score("value_rmse", "root mean squared error of the cuts' midpoints, in the target's units"),
        Score("ambiguity_rmse", "root mean squared error of the cuts' widths, in the target's units"),
        Score("coverage", "share of the target's support inside the predicted one", higher_is_better=True),
        Score("label_accuracy", "share of rows whose best label is the target's", higher_is_better=True),
        Score("answered", "share of rows that get an answer; others are not scored", higher_is_better=True),
    )
    shape = Shape(fuzzy_cells=True)
    predict_options: ClassVar[frozenset[str]] = frozenset({"cuts"})

    variables: dict[str, Variable] = Field(default_factory=dict)

    @classmethod
    def for_source(cls, source: Source) -> Self:
        if not (source.inputs and source.targets):
            raise InputError(
                f"fuzzy needs at least one name in `data.{'targets' if source.inputs else 'inputs'}`"
            )
        return cls(inputs=source.inputs, targets=source.targets, variables=source.spec.variables)

    def variable(self, name: str) -> Variable:
        return self.variables.get(name) or Variable()

    def words(self, name: str) -> LinguisticVariable:
        return self.variable(name).words

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(column for name in self.inputs for column in self.variable(name).columns(name))

    def read(self, source: Source) -> FuzzyData:
        def columns(names: tuple[str, ...]) -> tuple[FuzzyColumn, ...]:
            return tuple(read_variable(source.table, name, self.variable(name)) for name in names)

        words = {name: self.words(name) for name in (*self.inputs, *self.targets, *self.variables)}
        return FuzzyData(
            self.inputs, self.targets, columns(self.inputs), columns(self.targets), words, source.groups
        )

    def evaluate(self, model: FuzzyMap, data: FuzzyData, warmup: int | None) -> Evaluation:
        outputs, answered = _outputs(model, data.input_columns)
        true, scored = data.targets(SCORED_CUTS), answered.all(axis=1)
        scores = {"answered": float(scored.mean())}
        if scored.any():
            pair = outputs[scored].resample(SCORED_CUTS), true[scored]
            scores = fuzzy_errors(*pair, model.target_scaler) | self._word_scores(*pair) | scores
        known = self._answers(true, np.ones_like(answered)).add_suffix("_true")
        return Evaluation(scores, self._answers(outputs, answered).join(known))

    def predict(self, model: FuzzyMap, table: Table, options: PredictOptions) -> pd.DataFrame:
        columns = [self.read_input(table, name) for name in self.inputs]
        model.input_scaler.note_outside(np.stack(side_by_side(columns, 2).support, axis=1))
        outputs, answered = _outputs(model, columns)
        if lacking := int((~answered).any(axis=1).sum()):
            log.warning(
                "The model has no answer for %d of %d rows, which are left empty.", lacking, len(table)
            )
        return self._answers(outputs, answered, all_cuts=options.cuts)

    def read_input(self, table: Table, name: str) -> FuzzyColumn:
        """A variable of several columns may also come as one column of cells, as `invert` writes it."""
        variable = self.variable(name)
        others = [column for column in variable.columns(name) if column != name]
        if not others or any(map(table.has, others)) or not table.has(name):
            return read_variable(table, name, variable)
        if name in variable.columns(name) and table.is_numeric(name):
            log.warning("%s has no column %r, so %r is read as crisp.", table.source, others[0], name)
        return read_cells(table, name, variable.words)

    def _answers(self, numbers: FuzzyArray, answered: Bools, all_cuts: bool = False) -> pd.DataFrame:
        shown = numbers if all_cuts else numbers.resample(2)
        outline, values = (
            np.where(answered[..., None], shown.outline, np.nan),
            np.where(answered, numbers.value, np.nan),
        )
        columns: dict[str, Any] = {}
        for index, name in enumerate(self.targets):
            columns |= dict(zip(end_names([name], shown.cuts), outline[:, index].T, strict=True))
            columns[f"{name}_value"] = values[:, index]
            if (words := self.words(name)).labels:
                texts = words.describe(numbers[:, index].resample(SCORED_CUTS))
                columns[f"{name}_words"] = np.where(answered[:, index], texts, "")
        return pd.DataFrame(columns)

    def _word_scores(self, predicted: FuzzyArray, true: FuzzyArray) -> dict[str, float]:
        """`every_label` is the share of answers that say nothing: each label is "very possibly"."""
        right, vacuous = [], []
        for index, words in enumerate(map(self.words, self.targets)):
            if words.labels:
                right.append(words.best_labels(predicted[:, index]) == words.best_labels(true[:, index]))
                vacuous.append(words.consistency(predicted[:, index]).min(axis=-1) >= VERY_POSSIBLY)
        return (
            {"label_accuracy": float(np.mean(right)), "every_label": float(np.mean(vacuous))} if right else {}
        )


def target_spans(scaler: Scaler) -> Floats:
    """Each target's range in training, or 1 where it was constant."""
    span = scaler.high - scaler.low
    return np.where(span > 1e-15 * np.abs(scaler.high), span, 1.0)


def _outputs(model: FuzzyMap, columns: Sequence[FuzzyColumn]) -> tuple[FuzzyArray, Bools]:
    """The outputs and which are answers. Rows are cut block by block, so that memory holds few inputs."""
    rows = max(_ENDS_IN_A_BLOCK // (len(columns) * model.cuts), 64)
    outlines, answered = [], []
    for start in range(0, len(columns[0]), rows):
        inputs = side_by_side([column.take(slice(start, start + rows)) for column in columns], model.cuts)
        outlines.append(model.predict(inputs).outline)
        answered.append(model.answers(inputs))
    return FuzzyArray.from_outline(np.concatenate(outlines)), np.concatenate(answered)


def fuzzy_errors(predicted: FuzzyArray, true: FuzzyArray, target_scaler: Scaler) -> dict[str, float]:
    """The task's numeric scores of (rows, targets) numbers at any count of cuts."""
    predicted, true = predicted.resample(SCORED_CUTS), true.resample(SCORED_CUTS)
    span = target_spans(target_scaler)
    left, right = predicted.lower - true.lower, predicted.upper - true.upper
    (low, high), (true_low, true_high) = predicted.support, true.support
    rounding = 1e-9 * span
    overlap = np.minimum(high + rounding, true_high) - np.maximum(low - rounding, true_low)
    width = true_high - true_low
    return {
        "mse_alpha": float(np.mean((left**2 + right**2) / span[:, None] ** 2) / 2),
        "value_rmse": float(np.sqrt(np.mean((left + right) ** 2)) / 2),
        "ambiguity_rmse": float(np.sqrt(np.mean((right - left) ** 2))),
        "coverage": float(
            np.divide(overlap.clip(0), width, out=1.0 * (overlap >= 0), where=width > 0).mean()
        ),
    }
