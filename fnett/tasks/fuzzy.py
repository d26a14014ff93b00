"""Fuzzy numbers in, fuzzy numbers out, as numbers and in words."""

from collections.abc import Collection, Sequence
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field

from fnett.arrays import Bools, Floats
from fnett.data.fuzzy_columns import corners_of, read_categories, read_input, read_variable
from fnett.data.fuzzy_domain import Domain
from fnett.data.fuzzy_encoder import FuzzyEncoder
from fnett.data.fuzzy_rows import FuzzyData, Levels, end_names, side_by_side
from fnett.data.scaling import Scaler
from fnett.data.source import Shape, Source
from fnett.data.table import Table
from fnett.data.variables import Variable
from fnett.errors import InputError, log
from fnett.fuzzy import DEFAULT_CUTS, FuzzyArray
from fnett.fuzzy.cells import LARGEST
from fnett.fuzzy.column import FuzzyColumn
from fnett.fuzzy.words import VERY_POSSIBLY, LinguisticVariable
from fnett.interfaces.fuzzy_map import FuzzyMap
from fnett.interfaces.model import Names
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
        Score("lower_rmse", "root mean squared error of the cuts' lower ends, in the target's units"),
        Score("upper_rmse", "root mean squared error of the cuts' upper ends, in the target's units"),
        Score("hausdorff", "mean error of the worse end of each cut, in the target's units"),
        Score("coverage", "share of the target's support inside the predicted one", higher_is_better=True),
        Score("label_accuracy", "share of rows whose best label is the target's", higher_is_better=True),
        Score("answered", "share of rows that get an answer; others count as `?`", higher_is_better=True),
    )
    shape = Shape(fuzzy_cells=True)
    predict_options: ClassVar[frozenset[str]] = frozenset({"cuts"})

    variables: dict[str, Variable] = Field(default_factory=dict)
    encoder: FuzzyEncoder = FuzzyEncoder()
    limits: dict[str, tuple[float, float]] = Field(default_factory=dict)
    """The ranges that answers stay in."""
    never_negative: tuple[str, ...] = ()
    """The targets whose training rows crowd toward zero from above."""
    domain: Domain | None = None

    @classmethod
    def for_source(cls, source: Source) -> Self:
        if not (source.inputs and source.targets):
            raise InputError(
                f"fuzzy needs at least one name in `data.{'targets' if source.inputs else 'inputs'}`"
            )
        variables = source.spec.variables
        encoder = FuzzyEncoder(
            ranges={name: own.words.range for name, own in variables.items() if own.words.range},
            takes_gaps=source.spec.missing != "refuse",
        )
        return cls(inputs=source.inputs, targets=source.targets, variables=variables, encoder=encoder)

    def variable(self, name: str) -> Variable:
        return self.variables.get(name) or Variable()

    def words(self, name: str) -> LinguisticVariable:
        return self.variable(name).words

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(column for name in self.inputs for column in self.variable(name).columns(name))

    @property
    def names(self) -> Names:
        return Names(self.encoder.features(self.inputs), self.targets)

    def read(self, source: Source) -> FuzzyData:
        inputs, levels = self._read_inputs(source.table, source.categories, self.inputs)
        targets = tuple(read_variable(source.table, name, self.variable(name)) for name in self.targets)
        words = {name: self.words(name) for name in (*self.inputs, *self.targets, *self.variables)}
        return FuzzyData(self.inputs, self.targets, inputs, targets, words, source.groups, levels)

    def _read_inputs(
        self, table: Table, categories: Collection[str], gapped: Collection[str]
    ) -> tuple[tuple[FuzzyColumn, ...], Levels]:
        columns, levels, takes_gaps = [], {}, self.encoder.takes_gaps
        for name in self.inputs:
            if name in categories:
                column, levels[name] = read_categories(table, name, takes_gaps)
            else:
                column = self.read_input(table, name, gaps=takes_gaps and name in gapped)
            columns.append(column)
        return tuple(columns), levels

    def read_input(self, table: Table, name: str, gaps: bool = False) -> FuzzyColumn:
        """A variable of several columns may also come as one column of cells, as `invert` writes it."""
        variable = self.variable(name)
        others = [column for column in variable.columns(name) if column != name]
        if others and not any(map(table.has, others)) and table.has(name):
            if name in variable.columns(name) and table.is_numeric(name):
                log.warning("%s has no column %r, so %r is read as crisp.", table.source, others[0], name)
            variable = Variable(range=variable.range, labels=variable.labels)
        return read_input(table, name, variable, gaps)

    def fitted(self, rows: FuzzyData) -> Self:
        targets = np.stack([corners_of(column) for column in rows.target_columns], axis=1)
        limits, never_negative = {}, []
        for name, corners in zip(self.targets, targets.swapaxes(0, 1), strict=True):
            if span := self.words(name).range:
                # Labels need not cover all that a variable can be, so their span gives way to the rows.
                seen = float(corners.min(initial=span[0])), float(corners.max(initial=span[1]))
                limits[name] = self.variable(name).range or seen
            elif _crowds_toward_zero(corners[:, 0]):
                never_negative.append(name)
        inputs = np.stack([corners_of(column) for column in rows.input_columns], axis=1)
        inputs[:, [name in rows.levels for name in rows.input_names]] = 0
        learned = {
            "encoder": self.encoder.fitted(rows),
            "limits": limits,
            "never_negative": tuple(never_negative),
            "domain": Domain.fitted(inputs, targets) if len(rows) else None,
        }
        return self.model_copy(update=learned)

    def encode(self, rows: FuzzyData) -> FuzzyData:
        """A test set may call its columns by other names."""
        return self.encoder.encode(rows.renamed(self.inputs))

    def features_of(self, table: Table) -> list[FuzzyColumn]:
        """A new table's inputs, as the model takes them."""
        columns, levels = self._read_inputs(table, self.encoder.categories, self.encoder.ranges)
        self.encoder.note_unknown(dict(zip(self.inputs, columns, strict=True)), levels)
        return list(self.encoder.apply(self.inputs, columns, levels))

    def answer_limits(self, model: FuzzyMap) -> Floats:
        """(2, targets): the least and the greatest that an answer can be."""
        floors = dict.fromkeys(self.never_negative if model.is_empirical else (), (0.0, LARGEST))
        return np.transpose([(floors | self.limits).get(name, (-np.inf, np.inf)) for name in self.targets])

    def outputs(self, model: FuzzyMap, inputs: FuzzyArray) -> FuzzyArray:
        """What the model gives for (rows, features), within the `answer_limits`."""
        low, high = self.answer_limits(model)[..., None]
        return FuzzyArray.from_outline(model.predict(inputs).outline.clip(low, high))

    def answers_for(self, model: FuzzyMap, columns: Sequence[FuzzyColumn]) -> tuple[FuzzyArray, Bools]:
        """The outputs and which are answers. Rows are cut block by block, so that memory holds few inputs."""
        rows = max(_ENDS_IN_A_BLOCK // (len(columns) * model.cuts), 64)
        outlines, answered = [], []
        for start in range(0, len(columns[0]), rows):
            inputs = side_by_side([column.take(slice(start, start + rows)) for column in columns], model.cuts)
            outlines.append(self.outputs(model, inputs).outline)
            answered.append(model.answers(inputs))
        return FuzzyArray.from_outline(np.concatenate(outlines)), np.concatenate(answered)

    def evaluate(self, model: FuzzyMap, data: FuzzyData, warmup: int | None) -> Evaluation:
        outputs, answered = self.answers_for(model, data.input_columns)
        true = data.targets(SCORED_CUTS)
        predicted = self._unknown_where(~answered, outputs.resample(SCORED_CUTS), true)
        scores = fuzzy_errors(predicted, true, model.target_scaler, answered)
        scores |= self._word_scores(predicted, true, answered) | {
            "answered": float(answered.all(axis=1).mean())
        }
        tables = self._confusion(predicted, true, answered)
        known = self._answers(true, np.ones_like(answered)).add_suffix("_true")
        return Evaluation(scores, self._answers(outputs, answered).join(known), tables)

    def _unknown_where(self, lacking: Bools, outputs: FuzzyArray, true: FuzzyArray) -> FuzzyArray:
        """No answer is scored as `?`, so that a model gains nothing by passing over hard rows."""
        seen = zip(self.targets, true.lower.min(axis=(0, 2)), true.upper.max(axis=(0, 2)), strict=True)
        whole = np.array([self.words(name).range or (low, high) for name, low, high in seen])
        return FuzzyArray.from_outline(
            np.where(lacking[..., None], whole.repeat(true.cuts, axis=1), outputs.outline)
        )

    def predict(self, model: FuzzyMap, table: Table, options: PredictOptions) -> pd.DataFrame:
        columns, scaler = self.features_of(table), model.input_scaler
        corners = np.stack([corners_of(column).T for column in columns], axis=-1).swapaxes(0, 1)
        span = "the range seen in training" if model.is_empirical else "the model's range"
        scaler.note_outside(np.where(scaler.low == scaler.high, corners[:, 1:2], corners), span)
        outputs, answered = self.answers_for(model, columns)
        note_unanswered(answered)
        return self._answers(outputs, answered, all_cuts=options.cuts)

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

    def _confusion(self, predicted: FuzzyArray, true: FuzzyArray, answered: Bools) -> dict[str, pd.DataFrame]:
        """Of the best labels of the first target that has labels."""
        for index, words in enumerate(map(self.words, self.targets)):
            if labels := list(words.labels):
                pairs = words.best_labels(true[:, index]) * len(labels) + words.best_labels(
                    predicted[:, index]
                )
                counts = np.bincount(pairs[answered[:, index]], minlength=len(labels) ** 2).reshape(
                    len(labels), -1
                )
                table = pd.DataFrame(counts, columns=labels)
                table.insert(0, "true label", labels, allow_duplicates=True)
                return {"confusion": table}
        return {}

    def _word_scores(self, predicted: FuzzyArray, true: FuzzyArray, answered: Bools) -> dict[str, float]:
        """`every_label` is the share of answers that say nothing: each label is "very possibly"."""
        right, vacuous = [], []
        for index, words in enumerate(map(self.words, self.targets)):
            if words.labels:
                same = words.best_labels(predicted[:, index]) == words.best_labels(true[:, index])
                right.append(same & answered[:, index])
                vacuous.append(words.consistency(predicted[:, index]).min(axis=-1) >= VERY_POSSIBLY)
        return (
            {"label_accuracy": float(np.mean(right)), "every_label": float(np.mean(vacuous))} if right else {}
        )


def note_unanswered(answered: Bools) -> None:
    if lacking := int((~answered).any(axis=1).sum()):
        log.warning(
            "The model has no answer for %d of %d rows, which are left empty.", lacking, len(answered)
        )


def target_spans(scaler: Scaler) -> Floats:
    """Each target's range in training, or 1 where it was constant."""
    span = scaler.high - scaler.low
    return np.where(span > 1e-15 * np.abs(scaler.high), span, 1.0)


def _crowds_toward_zero(lower_ends: Floats) -> bool:
    """None is negative, and the lowest quarter of the way up from zero holds well over its share of them."""
    return bool(
        len(lower_ends) and lower_ends.min() >= 0 and np.mean(lower_ends <= lower_ends.max() / 4) > 1 / 3
    )


def fuzzy_errors(
    predicted: FuzzyArray, true: FuzzyArray, target_scaler: Scaler, answered: Bools | bool = True
) -> dict[str, float]:
    """The task's numeric scores of (rows, targets) numbers at any count of cuts. No answer covers nothing."""
    predicted, true = predicted.resample(SCORED_CUTS), true.resample(SCORED_CUTS)
    span = target_spans(target_scaler)
    left, right = predicted.lower - true.lower, predicted.upper - true.upper
    (low, high), (true_low, true_high) = predicted.support, true.support
    rounding = 1e-9 * span
    overlap = np.minimum(high + rounding, true_high) - np.maximum(low - rounding, true_low)
    width = true_high - true_low
    covered = np.divide(overlap.clip(0), width, out=1.0 * (overlap >= 0), where=width > 0)
    return {
        "mse_alpha": float(np.mean((left**2 + right**2) / span[:, None] ** 2) / 2),
        "value_rmse": float(np.sqrt(np.mean((left + right) ** 2)) / 2),
        "ambiguity_rmse": float(np.sqrt(np.mean((right - left) ** 2))),
        "lower_rmse": float(np.sqrt(np.mean(left**2))),
        "upper_rmse": float(np.sqrt(np.mean(right**2))),
        "hausdorff": float(np.maximum(np.abs(left), np.abs(right)).mean()),
        "coverage": float(np.mean(covered * answered)),
    }
