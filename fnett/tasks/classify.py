"""Numeric inputs, and one target whose cells are the names of classes."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from fnett.arrays import Floats, Ints
from fnett.datasets.source import Source
from fnett.datasets.table import Table
from fnett.errors import InputError
from fnett.models.sugeno.data import ClassData
from fnett.models.sugeno.model import Classifier, Decisions, RuleClassifier
from fnett.models.sugeno.words import Wording
from fnett.tasks.contract import Evaluation, Exhibit, PredictOptions, Score, Task

_LEAST_PROBABILITY = 1e-15


class ClassifyTask(Task[ClassData, Classifier]):
    name: ClassVar[str] = "classify"
    scores: ClassVar[tuple[Score, ...]] = (
        Score("accuracy", "the share of rows that get their own class", higher_is_better=True),
        Score("macro_f1", "the mean of the classes' F1 scores", higher_is_better=True),
    )
    class_targets: ClassVar[bool] = True
    predict_options: ClassVar[frozenset[str]] = frozenset({"explain"})

    @classmethod
    def for_source(cls, source: Source) -> Self:
        if len(source.targets) != 1:
            raise InputError(f"classify takes one column in `data.targets`, not {len(source.targets)}")
        return super().for_source(source)

    def read(self, source: Source) -> ClassData:
        return ClassData.from_texts(source.table.numbers(self.inputs), source.table.texts(self.targets[0]))

    def strata(self, data: ClassData) -> Ints:
        return data.labels

    def evaluate(self, model: Classifier, data: ClassData, warmup: int | None) -> Evaluation:
        decisions = model.classify(data.inputs)
        # The model's classes come first, then any that training lacked.
        classes = pd.Index(list(dict.fromkeys(model.classes + data.classes)), dtype=object)
        truth = classes.get_indexer(pd.Index(data.classes, dtype=object))[data.labels]
        pairs = truth * len(classes) + decisions.labels
        confusion = np.bincount(pairs, minlength=len(classes) ** 2).reshape(len(classes), -1)
        per_class = _class_scores(confusion, classes)
        scores = {"accuracy": np.trace(confusion) / len(data), "macro_f1": per_class["f1"].mean()}
        if decisions.probabilities is not None:
            scores |= _probability_scores(decisions.probabilities, truth)
        known = {f"{self.targets[0]}_true": classes.to_numpy()[truth]}
        counts = pd.DataFrame(confusion, columns=classes)
        counts.insert(0, "true class", classes, allow_duplicates=True)
        return Evaluation(
            {name: float(score) for name, score in scores.items()},
            pd.DataFrame(self._columns(model, decisions) | known, copy=False),
            {"confusion": counts, "classes": per_class},
        )

    def predict(self, model: Classifier, table: Table, options: PredictOptions) -> pd.DataFrame:
        inputs = table.numbers(self.inputs)
        model.input_scaler.note_outside(inputs)
        decisions = model.classify(inputs)
        columns = self._columns(model, decisions)
        if options.explain:
            assert isinstance(model, RuleClassifier), "only rules are saved"
            network = decisions.labels if model.network_per_class else 0
            columns |= Wording(model, self.inputs, self.targets).explanation(inputs, network)
        return pd.DataFrame(columns, copy=False)

    def show(self, model: Classifier) -> Exhibit:
        assert isinstance(model, RuleClassifier), "only rules are saved"
        wording = Wording(model, self.inputs, self.targets)
        return Exhibit(wording.lines(), wording.table())

    def _columns(self, model: Classifier, decisions: Decisions) -> dict[str, Any]:
        columns: dict[str, Any] = {self.targets[0]: np.array(model.classes, dtype=object)[decisions.labels]}
        if decisions.probabilities is not None:
            columns |= zip((f"p_{name}" for name in model.classes), decisions.probabilities.T, strict=True)
        return columns


def _class_scores(confusion: Ints, classes: "pd.Index[Any]") -> pd.DataFrame:
    """For the classes that are true of a row or predicted for one. A ratio of no rows counts as 0."""
    right, true, predicted = np.diag(confusion), confusion.sum(axis=1), confusion.sum(axis=0)
    scores = {
        "class": classes,
        "rows": true,
        "precision": right / np.maximum(predicted, 1),
        "recall": right / np.maximum(true, 1),
        "f1": 2 * right / np.maximum(true + predicted, 1),
    }
    return pd.DataFrame(scores).iloc[np.flatnonzero(true + predicted)]


def _probability_scores(probabilities: Floats, truth: Ints) -> dict[str, float]:
    """The log loss, and the mean gap between confidence and accuracy over ten bins of confidence."""
    rows, classes = probabilities.shape
    of_truth = probabilities[np.arange(rows), np.minimum(truth, classes - 1)] * (truth < classes)
    confidence = probabilities.max(axis=1)
    bins = np.minimum(confidence * 10, 9).astype(int)
    gaps = np.bincount(bins, weights=confidence - (probabilities.argmax(axis=1) == truth))
    return {
        "log_loss": -np.log(np.maximum(of_truth, _LEAST_PROBABILITY)).mean(),
        "calibration_error": np.abs(gaps).sum() / rows,
    }
