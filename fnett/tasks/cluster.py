"""Finding groups among the rows of a table. A target, if one is named, labels the groups and scores them."""

from typing import Self

import numpy as np
import pandas as pd

from fnett.arrays import Ints, Texts
from fnett.data.rows import Points
from fnett.data.source import Shape, Source
from fnett.data.table import Table
from fnett.errors import InputError
from fnett.interfaces.clusterer import Clusterer
from fnett.tasks.contract import Evaluation, PredictOptions, Score
from fnett.tasks.tabular import RawRows, TabularTask


class ClusterTask(TabularTask[Points, Clusterer]):
    name = "cluster"
    shape = Shape(class_targets=True)
    scores = (
        Score("quantization_error", "mean distance from a row to its unit, in standard deviations"),
        Score("topographic_error", "share of rows whose two nearest units do not touch on the map"),
        Score("units", "units of the trained map"),
        Score("purity", "share of rows with the commonest label of their unit", higher_is_better=True),
    )

    @classmethod
    def for_source(cls, source: Source) -> Self:
        if len(source.targets) > 1:
            raise InputError(f"cluster takes at most one target, not {', '.join(source.targets)}.")
        return super().for_source(source)

    def read_targets(self, source: Source) -> Texts | None:
        return source.table.texts(self.targets[0]) if self.targets else None

    def encode(self, rows: RawRows) -> Points:
        return Points(self.encoder.apply(rows.cells), rows.targets, **self.about(rows))

    def strata(self, rows: RawRows) -> Ints | None:
        return None if rows.targets is None else pd.factorize(rows.targets)[0]

    def evaluate(self, model: Clusterer, data: Points, warmup: int | None) -> Evaluation:
        clusters, columns, own_scores = model.assign(data.inputs)
        scores, answers = dict(own_scores), pd.DataFrame(columns)
        if data.labels is not None:
            answers["label_true"] = data.labels
            votes = pd.DataFrame({"cluster": clusters, "label": data.labels}).value_counts()
            scores["purity"] = float(np.sum(votes.groupby("cluster").max()) / len(data))
        return Evaluation(scores, answers)

    def predict(self, model: Clusterer, table: Table, options: PredictOptions) -> pd.DataFrame:
        return pd.DataFrame(model.assign(self.features_of(table)).columns)
