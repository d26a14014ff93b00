"""Finding groups among rows of numbers. A target, if one is named, labels the groups and scores them."""

from typing import Self

import numpy as np
import pandas as pd

from fnett.arrays import Floats, Ints
from fnett.datasets.source import Source
from fnett.datasets.table import Table
from fnett.errors import InputError
from fnett.models.som.map import Map, Points, count_votes
from fnett.tasks.contract import Evaluation, Exhibit, PredictOptions, Score, Task


def _answers(model: Map, winners: Ints, distances: Floats) -> pd.DataFrame:
    answers = pd.DataFrame({"unit": winners, "distance": distances})
    if model.labels is not None:
        answers["label"] = np.array(model.labels, dtype=object)[winners]
    return answers


class ClusterTask(Task[Points, Map]):
    name = "cluster"
    class_targets = True
    scores = (
        Score("quantization_error", "mean distance from a row to its unit, in standard deviations"),
        Score("topographic_error", "share of rows whose two nearest units do not touch on the map"),
        Score("units", "units of the trained map"),
        Score("purity", "share of rows with the commonest label of their unit", higher_is_better=True),
    )

    @classmethod
    def for_source(cls, source: Source) -> Self:
        if not source.inputs:
            raise InputError("cluster needs at least one input column.")
        if len(source.targets) > 1:
            raise InputError(f"cluster takes at most one target, not {', '.join(source.targets)}.")
        return super().for_source(source)

    def read(self, source: Source) -> Points:
        labels = source.table.texts(self.targets[0]) if self.targets else None
        return Points(source.table.numbers(self.inputs), labels)

    def strata(self, data: Points) -> Ints | None:
        return None if data.labels is None else pd.factorize(data.labels)[0]

    def evaluate(self, model: Map, data: Points, warmup: int | None) -> Evaluation:
        (winners, runners_up), distances = model.locate(data.values, places=2)
        scores = {
            "quantization_error": float(distances.mean()),
            "topographic_error": float(np.mean(~model.grid.adjacent(winners, runners_up))),
            "units": model.grid.size,
        }
        answers = _answers(model, winners, distances)
        if data.labels is not None:
            answers["label_true"] = data.labels
            scores["purity"] = count_votes(winners, data.labels).drop_duplicates("unit")["count"].sum() / len(
                data
            )
        return Evaluation(scores, answers)

    def predict(self, model: Map, table: Table, options: PredictOptions) -> pd.DataFrame:
        values = table.numbers(self.inputs)
        model.scaler.note_outside(values)
        (winners,), distances = model.locate(values)
        return _answers(model, winners, distances)

    def show(self, model: Map) -> Exhibit:
        grid, units = model.grid, np.arange(model.grid.size)
        row, column = np.divmod(units, grid.columns)
        about = pd.DataFrame(
            {"unit": units, "row": row, "column": column, "hits": model.hits, "u_matrix": model.u_matrix()}
        )
        if model.labels is not None:
            about["label"] = model.labels
        about.columns = pd.Index([f"map_{name}" if name in self.inputs else name for name in about.columns])
        table = about.join(pd.DataFrame(model.centres, columns=list(self.inputs)))
        kind = "hexagonal" if grid.hexagonal else "rectangular"
        lines = [
            f"A {kind} map of {grid.rows} x {grid.columns} units, trained on {model.hits.sum():,} rows.",
            "Weights are in the columns' own units, and u_matrix is in standard deviations.",
        ]
        return Exhibit(lines, export=table, table=table)
