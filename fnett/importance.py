"""How much each input matters on given rows: how far a model's error rises when that input is shuffled."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fnett.arrays import Floats, Ints, Texts
from fnett.data.fuzzy_columns import read_variable
from fnett.data.fuzzy_rows import side_by_side
from fnett.data.table import Table
from fnett.errors import InputError, log
from fnett.interfaces.clusterer import Clusterer
from fnett.interfaces.dynamic import Dynamic
from fnett.interfaces.fuzzy_map import FuzzyMap
from fnett.interfaces.model import Model
from fnett.interfaces.predictors import Classifier, Regressor
from fnett.names import respelt
from fnett.tasks.contract import PredictOptions, Task
from fnett.tasks.fuzzy import FuzzyTask
from fnett.tasks.tabular import TabularTask

_MOST_ROWS = 5000  # more would narrow the spread by little, and each input takes `repeats` passes over them
_PARTS = 10  # of a long series, each of that many rows, so that runs stay long and all of it has a say


@dataclass(frozen=True)
class Shuffling:
    """A model's error on some rows, with the cells of one input in another order."""

    measure: str
    inputs: Sequence[str]
    rows: int
    error: Callable[[str, Ints], float]
    in_time: bool = False
    """The input of a series is shifted and not shuffled, so that it stays as smooth as it was."""

    def rises(self, repeats: int, rng: np.random.Generator) -> Floats:
        """(inputs, repeats)"""
        rows, errors = np.arange(self.rows), []
        unshuffled = self.error(self.inputs[0], rows)
        with _without_notes():
            for _ in range(repeats):
                shift = round(self.rows * rng.uniform(0.25, 0.75))
                order = np.roll(rows, shift) if self.in_time else rng.permutation(rows)
                errors.append([self.error(name, order) for name in self.inputs])
        return np.asarray(np.transpose(errors) - unshuffled)

    def ranked(self, rises: Floats) -> pd.DataFrame:
        """Each `input` with its `importance`, the mean rise, and `spread`, its deviation over shuffles."""
        found = {"input": self.inputs, "importance": rises.mean(axis=1), "spread": rises.std(axis=1, ddof=1)}
        frame = pd.DataFrame(found).sort_values(
            "importance", ascending=False, kind="stable", ignore_index=True
        )
        frame.attrs["measure"] = self.measure
        return frame


def importances(task: Task[Any, Any], model: Model, table: Table, repeats: int, seed: int) -> pd.DataFrame:
    """On the rows of a table that have all their targets."""
    if not (task.targets and task.inputs) or task.name == "decode":
        raise InputError("explain needs a model that was trained on a table with inputs and a target")
    rng, numeric = np.random.default_rng(seed), not task.shape.class_targets
    if task.shape.ordered:
        parts = np.array_split(np.arange(len(table)), _PARTS)
        table = table.take(np.concatenate([part[:_MOST_ROWS] for part in parts]))
    else:
        variables = task.variables if isinstance(task, FuzzyTask) else {}
        columns = [
            c
            for name in task.targets
            for c in (variables[name].columns(name) if name in variables else [name])
        ]
        rows = np.flatnonzero(~np.any([table.blank(name, words=not numeric) for name in columns], axis=0))
        table = table.take(np.sort(rng.permutation(rows)[:_MOST_ROWS]))
    if len(table) < 2:
        raise InputError(f"shuffling needs several rows with a target, and {table.source} has {len(table)}")
    if isinstance(task, TabularTask):
        known = table.numbers(task.targets) if numeric else table.texts(task.targets[0])
        shuffling = of_features(task, model, task.features_of(table), known)
    elif isinstance(task, FuzzyTask):
        shuffling = _of_fuzzy_cells(task, model, table)
    else:
        shuffling = _of_series(task, model, table)
    return shuffling.ranked(shuffling.rises(repeats, rng))


def of_features(
    task: TabularTask[Any, Any], model: Model, features: Floats, known: NDArray[Any]
) -> Shuffling:
    """For encoded rows, with their known values or classes. An input's features move together."""
    error: Callable[[Floats], float]
    if isinstance(model, Regressor):
        measure, of_values = _value_error(known, len(task.targets))

        def error(rows: Floats) -> float:
            return of_values(np.reshape(model.predict(rows), known.shape))
    else:
        measure, error = _class_error(model, features[:1], known)
    owners = np.array([feature.input for feature in task.encoder.features], dtype=object)

    def shuffled(name: str, order: Ints) -> float:
        return error(np.where(owners == name, features[order], features))

    return Shuffling(measure, task.inputs, len(features), shuffled)


def _of_fuzzy_cells(task: FuzzyTask, model: Model, table: Table) -> Shuffling:
    """By the corners of the answers."""
    assert isinstance(model, FuzzyMap)
    targets = [read_variable(table, name, task.variable(name)) for name in task.targets]
    measure, error = _value_error(side_by_side(targets, 2).outline.reshape(len(table), -1), len(targets))
    features = list(zip(task.names.features, task.features_of(table), strict=True))

    def shuffled(name: str, order: Ints) -> float:
        columns = [column.take(order) if feature.input == name else column for feature, column in features]
        outputs, answered = task.answers_for(model, columns)
        return error(
            np.where(answered[..., None], outputs.resample(2).outline, np.nan).reshape(len(table), -1)
        )

    return Shuffling(measure, task.inputs, len(table), shuffled)


def _of_series(task: Task[Any, Any], model: Model, table: Table) -> Shuffling:
    assert isinstance(model, Dynamic)
    measure, error = _value_error(table.numbers(task.targets, gaps=True), len(task.targets))
    # Left to itself, `predict` would take all rows before an unmeasured tail as the warm-up.
    options = PredictOptions(warmup=model.memory)

    def shuffled(name: str, order: Ints) -> float:
        predicted = task.predict(model, table.reordered(name, order), options)
        return error(predicted[list(task.targets)].to_numpy(dtype=float))

    return Shuffling(measure, task.inputs, len(table), shuffled, in_time=True)


def _value_error(known: Floats, targets: int) -> tuple[str, Callable[[Floats], float]]:
    """Several targets are each measured in their own deviation, lest the one with the largest unit rule."""
    by_target = known.reshape(len(known), targets, -1).swapaxes(0, 1).reshape(targets, -1)
    deviations = np.ma.masked_invalid(by_target).std(axis=1).filled(0) if targets > 1 else np.ones(1)
    units = np.where(deviations > 0, deviations, 1).repeat(known.shape[1] // targets)

    def error(predicted: Floats) -> float:
        squares = ((predicted - known) / units) ** 2
        if np.isnan(squares).all():
            raise InputError("no row has both a target and a prediction")
        return float(np.sqrt(np.nanmean(squares)))

    return "the RMSE" if targets == 1 else "the RMSE of the standardised targets", error


def _class_error(model: Model, row: Floats, known: Texts) -> tuple[str, Callable[[Floats], float]]:
    codes, names = pd.factorize(known)
    if isinstance(model, Clusterer):

        def mislabelled(rows: Floats) -> float:
            given, labels = pd.factorize(np.asarray(model.assign(rows).columns["label"]))
            return float(np.mean(np.array(respelt(list(labels), list(names)))[given] != known))

        return "the share of wrong labels", mislabelled
    assert isinstance(model, Classifier)
    truth = pd.Index(model.classes).get_indexer(pd.Index(respelt(list(names), model.classes)))[codes]

    def error(rows: Floats) -> float:
        labels, probabilities, _ = model.classify(rows)
        if probabilities is None:
            return float(np.mean(labels != truth))
        return float(1 - np.mean(probabilities[np.arange(len(rows)), truth] * (truth >= 0)))

    if model.classify(row).probabilities is None:
        return "the share of wrong classes", error
    return "the mean probability of the wrong classes", error


@contextmanager
def _without_notes() -> Iterator[None]:
    """What there is to say of the rows was said for the unshuffled ones."""
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)
