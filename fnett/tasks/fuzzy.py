"""Fuzzy numbers in, fuzzy numbers out, as numbers and in words."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field

from fnett.arrays import Floats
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
        used = source.inputs + source.targets
        variables = {name: variable for name, variable in source.spec.variables.items() if name in used}
        return cls(inputs=source.inputs, targets=source.targets, variables=variables)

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

        ranges = {
            name: variable.words.range for name, variable in self.variables.items() if variable.words.range
        }
        return FuzzyData(
            self.inputs, self.targets, columns(self.inputs), columns(self.targets), ranges, source.groups
        )

    def evaluate(self, model: FuzzyMap, data: FuzzyData, warmup: int | None) -> Evaluation:
        outputs = _outputs(model, data.input_columns)
        predicted, true = outputs.resample(SCORED_CUTS), data.targets(SCORED_CUTS)
        scores = fuzzy_errors(predicted, true, model.target_scaler)
        known = self._answers(true).add_suffix("_true")
        return Evaluation(scores | self._word_scores(predicted, true), self._answers(outputs).join(known))

    def predict(self, model: FuzzyMap, table: Table, options: PredictOptions) -> pd.DataFrame:
        columns = [self.read_input(table, name) for name in self.inputs]
        model.input_scaler.note_outside(np.stack(side_by_side(columns, 2).support, axis=1))
        return self._answers(_outputs(model, columns), all_cuts=options.cuts)

    def read_input(self, table: Table, name: str) -> FuzzyColumn:
        """A variable of several columns may also come as one column of cells, as `invert` writes it."""
        variable = self.variable(name)
        others = [column for column in variable.columns(name) if column != name]
        if not others or any(map(table.has, others)) or not table.has(name):
            return read_variable(table, name, variable)
        if name in variable.columns(name) and table.is_numeric(name):
            log.warning("%s has no column %r, so %r is read as crisp.", table.source, others[0], name)
        return read_cells(table, name, variable.words)

    def _answers(self, numbers: FuzzyArray, all_cuts: bool = False) -> pd.DataFrame:
        shown = numbers if all_cuts else numbers.resample(2)
        outline, values = shown.outline, numbers.value
        columns: dict[str, Any] = {}
        for index, name in enumerate(self.targets):
            columns |= dict(zip(end_names([name], shown.cuts), outline[:, index].T, strict=True))
            columns[f"{name}_value"] = values[:, index]
            if (words := self.words(name)).labels:
                columns[f"{name}_words"] = words.describe(numbers[:, index].resample(SCORED_CUTS))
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


def _outputs(model: FuzzyMap, columns: Sequence[FuzzyColumn]) -> FuzzyArray:
    """Rows are cut and propagated block by block, so that memory holds only the outputs of all."""
    rows = max(_ENDS_IN_A_BLOCK // (len(columns) * model.cuts), 64)
    blocks = [
        model.predict(
            side_by_side([column.take(slice(start, start + rows)) for column in columns], model.cuts)
        )
        for start in range(0, len(columns[0]), rows)
    ]
    return FuzzyArray(np.concatenate([y.lower for y in blocks]), np.concatenate([y.upper for y in blocks]))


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
