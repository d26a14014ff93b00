"""How much each input matters on given rows: how far a model's error rises when that input is shuffled."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from fnett.arrays import Floats
from fnett.data.fuzzy_columns import read_variable
from fnett.data.fuzzy_rows import end_names, side_by_side
from fnett.data.table import Table
from fnett.errors import InputError, log
from fnett.interfaces.model import Model
from fnett.names import respelt
from fnett.tasks.contract import PredictOptions, Task
from fnett.tasks.fuzzy import FuzzyTask

Error = Callable[[pd.DataFrame], float]
"""Of what `predict` writes."""
_MOST_ROWS = 5000  # more would narrow the spread by little, and each input takes `repeats` passes over them


def importances(task: Task[Any, Any], model: Model, table: Table, repeats: int, seed: int) -> pd.DataFrame:
    """Each `input` with its `importance`, the mean rise, and `spread`, the deviation over the shuffles.

    The input of a series is shifted in time and not shuffled, so that it stays as smooth as it was.
    """
    if not (task.targets and task.inputs):
        raise InputError("explain needs a model that was trained with inputs and a target")
    rng = np.random.default_rng(seed)
    if len(table) > _MOST_ROWS and not task.shape.ordered:
        table = table.take(np.sort(rng.choice(len(table), _MOST_ROWS, replace=False)))
    if len(table) < 2:
        raise InputError(f"{table.source} has one row, and shuffling needs several")
    predictions = task.predict(model, table, PredictOptions())
    measure, error = _error_of(task, table, predictions)
    rows, rises = np.arange(len(table)), np.empty((len(task.inputs), repeats))
    with _without_notes():
        for repeat in range(repeats):
            shift = round(len(rows) * rng.uniform(0.25, 0.75))
            order = np.roll(rows, shift) if task.shape.ordered else rng.permutation(rows)
            for place, name in enumerate(task.inputs):
                columns = task.variable(name).columns(name) if isinstance(task, FuzzyTask) else (name,)
                shuffled = table.reordered([c for c in columns if table.has(c)] or [name], order)
                rises[place, repeat] = error(task.predict(model, shuffled, PredictOptions()))
    rises -= error(predictions)
    found = {"input": task.inputs, "importance": rises.mean(axis=1), "spread": rises.std(axis=1, ddof=1)}
    frame = pd.DataFrame(found).sort_values("importance", ascending=False, kind="stable", ignore_index=True)
    frame.attrs["measure"] = measure
    return frame


@contextmanager
def _without_notes() -> Iterator[None]:
    """What there is to say of the rows was said for the unshuffled ones."""
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)


def _error_of(task: Task[Any, Any], table: Table, predictions: pd.DataFrame) -> tuple[str, Error]:
    if isinstance(task, FuzzyTask):
        columns = [read_variable(table, name, task.variable(name)) for name in task.targets]
        ends = side_by_side(columns, 2).outline.reshape(len(table), -1)
        return "the RMSE of the corners", _rmse(end_names(task.targets, 2), ends, table)
    if task.name in ("regress", "identify"):
        return "the RMSE", _rmse(list(task.targets), table.numbers(task.targets, gaps=True), table)
    codes, known = pd.factorize(table.texts(task.targets[0], gaps=True))
    rows = np.flatnonzero(known[codes] != "")
    if not len(rows):
        raise InputError(f"no row of {table.source} has a target")
    if task.name == "classify":
        classes = [str(name).removeprefix("p_") for name in predictions.columns[1:]]
        truth = pd.Index(classes).get_indexer(pd.Index(respelt(list(known), classes)))[codes[rows]]
        if classes:
            return "the probability that goes to wrong classes", lambda answers: float(
                1 - np.mean(answers.iloc[:, 1:].to_numpy()[rows, truth] * (truth >= 0))
            )
    column = "label" if task.name == "cluster" else task.targets[0]
    return "the share of wrong answers", lambda answers: float(
        np.mean(answers[column].astype(str).to_numpy()[rows] != known[codes[rows]])
    )


def _rmse(columns: list[str], truth: Floats, table: Table) -> Error:
    def error(answers: pd.DataFrame) -> float:
        squares = (answers[columns].to_numpy(dtype=float) - truth) ** 2
        if np.isnan(squares).all():
            raise InputError(f"no row of {table.source} has both a target and a prediction")
        return float(np.sqrt(np.nanmean(squares)))

    return error
