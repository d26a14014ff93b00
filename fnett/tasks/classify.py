"""A table of inputs, and one target whose cells are the names of classes."""

from typing import Any, Self

import numpy as np
import pandas as pd

from fnett.arrays import Floats, Ints, Texts
from fnett.data.rows import ClassData
from fnett.data.source import Shape, Source
from fnett.data.table import Table
from fnett.errors import InputError
from fnett.interfaces.predictors import Classifier, Decisions
from fnett.names import fold_name, respelt
from fnett.tasks.contract import Evaluation, PredictOptions, Score
from fnett.tasks.tabular import RawRows, TabularTask

_LEAST_PROBABILITY = 1e-15
_FEW_CLASSES = 20  # up to this many whole numbers can be codes, even if each has few rows


class ClassifyTask(TabularTask[ClassData, Classifier]):
    name = "classify"
    scores = (
        Score("accuracy", "the share of rows that get their own class", higher_is_better=True),
        Score("macro_f1", "the mean of the classes' F1 scores", higher_is_better=True),
        Score("balanced_accuracy", "the mean of the classes' own accuracies", higher_is_better=True),
        Score("auc", "the area under each class's ROC curve, averaged", higher_is_better=True),
    )
    shape = Shape(class_targets=True)
    predict_options = frozenset({"explain"})

    @classmethod
    def for_source(cls, source: Source) -> Self:
        if len(source.targets) != 1:
            raise InputError(f"classify takes one column in `data.targets`, not {len(source.targets)}")
        return super().for_source(source)

    def read_targets(self, source: Source) -> Texts:
        (target,) = self.targets
        texts = source.table.texts(target)
        if fold_name(target) not in map(fold_name, source.spec.categories) and _are_measured(texts):
            raise InputError(
                f"{source.table.source}: {target!r} has {len(set(texts)):,} different numbers in "
                f"{len(texts):,} rows, so it is measured: use `task: regress`. "
                "If they are codes, add it to data.categories"
            )
        return texts

    def encode(self, rows: RawRows) -> ClassData:
        return ClassData.from_texts(
            self.encoder.apply(rows.cells), np.asarray(rows.targets), **self.about(rows)
        )

    def strata(self, rows: RawRows) -> Ints:
        return pd.factorize(np.asarray(rows.targets), sort=True)[0]

    def evaluate(self, model: Classifier, data: ClassData, warmup: int | None) -> Evaluation:
        decisions = model.classify(data.inputs)
        # The model's classes come first, then any that training lacked.
        own = respelt(data.classes, model.classes)
        classes = pd.Index(list(dict.fromkeys([*model.classes, *own])), dtype=object)
        truth = classes.get_indexer(pd.Index(own, dtype=object))[data.labels]
        pairs = truth * len(classes) + decisions.labels
        confusion = np.bincount(pairs, minlength=len(classes) ** 2).reshape(len(classes), -1)
        per_class = _class_scores(confusion, classes)
        scores = {
            "accuracy": np.trace(confusion) / len(data),
            "macro_f1": per_class["f1"].mean(),
            "balanced_accuracy": per_class["recall"][per_class["rows"] > 0].mean(),
        }
        ranking = decisions.margins if decisions.probabilities is None else decisions.probabilities
        if ranking is not None and len(own) > 1:
            scores["auc"] = auc(ranking, truth)
        if decisions.probabilities is not None:
            scores |= _probability_scores(decisions.probabilities, truth)
        known = classes.to_numpy()[truth]
        counts = pd.DataFrame(confusion, columns=classes)
        counts.insert(0, "true class", classes, allow_duplicates=True)
        return Evaluation(
            {name: float(score) for name, score in scores.items()},
            pd.DataFrame(self._columns(model, decisions) | {f"{self.targets[0]}_true": known}, copy=False),
            {"confusion": counts, "classes": per_class} | self.sample(model, data.inputs, known),
        )

    def predict(self, model: Classifier, table: Table, options: PredictOptions) -> pd.DataFrame:
        inputs = self.features_of(table)
        columns = self._columns(model, model.classify(inputs))
        if options.explain:
            columns |= model.explain(inputs, self.names)
        return pd.DataFrame(columns, copy=False)

    def _columns(self, model: Classifier, decisions: Decisions) -> dict[str, Any]:
        columns: dict[str, Any] = {self.targets[0]: np.array(model.classes, dtype=object)[decisions.labels]}
        if decisions.probabilities is not None:
            columns |= zip((f"p_{name}" for name in model.classes), decisions.probabilities.T, strict=True)
        return columns


def _are_measured(texts: Texts) -> bool:
    """Whether would-be classes are numbers that hardly repeat, or many fractions."""
    distinct = pd.Series(pd.unique(texts), dtype=object).str.replace(",", ".")
    numbers = pd.to_numeric(distinct, errors="coerce").to_numpy(dtype=float)
    signs = [len(numbers) > _FEW_CLASSES, 2 * len(numbers) > len(texts), (numbers != np.trunc(numbers)).any()]
    return bool(np.isfinite(numbers).all() and sum(signs) >= 2)


def auc(ranking: Floats, truth: Ints) -> float:
    """The chance that a row of a class ranks above a row of the others, averaged over the classes present."""
    areas = []
    for label in np.unique(truth):
        scores = ranking[:, label] if label < ranking.shape[1] else np.zeros(len(truth))
        own, others = np.sort(scores[truth == label]), np.sort(scores[truth != label])
        below = others.searchsorted(own, "left") + others.searchsorted(own, "right")  # a tie counts half
        areas.append(below.mean() / (2 * len(others)))
    return float(np.mean(areas))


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
