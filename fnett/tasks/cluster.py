"""Finding groups among the rows of a table. A target, if one is named, labels the groups and scores them."""

from typing import Self

import numpy as np
import pandas as pd

from fnett.arrays import Floats, Ints, Texts
from fnett.data.rows import Points
from fnett.data.scaling import Scaler
from fnett.data.source import Shape, Source
from fnett.data.table import Table
from fnett.errors import InputError
from fnett.interfaces.clusterer import Clusterer
from fnett.numerics import partitions
from fnett.numerics.pca import principal_axes
from fnett.tasks.contract import Evaluation, PredictOptions, Score
from fnett.tasks.tabular import RawRows, TabularTask

PLANE = "plane"
"""The table of a run from which the report draws the clusters: x, y, `cluster` and perhaps `label`."""
_SAMPLE_ROWS = 1000  # for the plane and the silhouettes, whose work grows with the square of the rows

_LABELLED = (
    Score("ari", "adjusted Rand index: 1 if the clusters are the labels, 0 by chance", higher_is_better=True),
    Score("purity", "share of rows with the commonest label of their unit", higher_is_better=True),
)


def _standardised(data: Points) -> Floats:
    """Indicators stay 0 or 1, lest a rare category outweigh the numbers."""
    indicators = [feature.is_indicator for feature in data.features]
    return np.where(indicators, data.inputs, Scaler.standard(data.inputs).apply(data.inputs))


def _separation(rows: Floats, clusters: Ints) -> float:
    """The better of two silhouettes: distances suit round clusters, and longest steps suit curved ones."""
    if np.ptp(clusters) == 0:
        return 0.0
    distances = partitions.distances_between(rows)
    return max(
        partitions.silhouette(own, clusters) for own in (distances, partitions.longest_steps(distances))
    )


def _plane(data: Points, rows: Floats) -> pd.DataFrame:
    """The inputs themselves if there are one or two, and else the two principal components."""
    if rows.shape[1] <= 2:
        return pd.DataFrame(data.inputs, columns=[f"input {feature.name}" for feature in data.features])
    places = (rows - rows.mean(axis=0)) @ principal_axes(rows)[1][:2].T
    return pd.DataFrame(
        places, columns=["first principal component", "second principal component"][: places.shape[1]]
    )


class ClusterTask(TabularTask[Points, Clusterer]):
    name = "cluster"
    shape = Shape(class_targets=True)
    scores = (
        Score(
            "separation", "how far apart the clusters lie, from -1 to 1: a silhouette", higher_is_better=True
        ),
        Score("clusters", "clusters found"),
        Score("units", "units of the trained map"),
        Score("quantization_error", "mean distance from a row to its unit, in standard deviations"),
        Score("topographic_error", "share of rows whose two nearest units do not touch on the map"),
        *_LABELLED,
    )

    @classmethod
    def for_source(cls, source: Source) -> Self:
        if len(source.targets) > 1:
            raise InputError(f"cluster takes at most one target, not {', '.join(source.targets)}.")
        return super().for_source(source)

    @classmethod
    def scores_for(cls, source: Source) -> tuple[Score, ...]:
        unlabelled, (ari, purity) = cls.scores[: -len(_LABELLED)], _LABELLED
        return (ari, *unlabelled, purity) if source.targets else unlabelled

    def read_targets(self, source: Source) -> Texts | None:
        return source.table.texts(self.targets[0]) if self.targets else None

    def encode(self, rows: RawRows) -> Points:
        return Points(self.encoder.apply(rows.cells), rows.targets, **self.about(rows))

    def strata(self, rows: RawRows) -> Ints | None:
        return None if rows.targets is None else pd.factorize(rows.targets)[0]

    def evaluate(self, model: Clusterer, data: Points, warmup: int | None) -> Evaluation:
        clusters, columns, own_scores = model.assign(data.inputs)
        drawn = np.sort(
            np.random.default_rng(0).choice(len(data), min(len(data), _SAMPLE_ROWS), replace=False)
        )
        sample = data.take(drawn)
        rows = _standardised(sample)
        scores = {
            "separation": _separation(rows, clusters[drawn]),
            "clusters": np.unique(clusters[clusters >= 0]).size,
        }
        answers = pd.DataFrame({**columns, "cluster": clusters})
        plane = _plane(sample, rows).assign(cluster=clusters[drawn])
        if data.labels is not None:
            answers["label_true"], plane["label"] = data.labels, data.labels[drawn]
            votes = pd.DataFrame({"unit": columns.get("unit", clusters), "label": data.labels}).value_counts()
            scores["purity"] = float(np.sum(votes.groupby("unit").max()) / len(data))
            scores["ari"] = partitions.adjusted_rand_index(clusters, data.labels)
        return Evaluation({**scores, **own_scores}, answers, {PLANE: plane})

    def predict(self, model: Clusterer, table: Table, options: PredictOptions) -> pd.DataFrame:
        clusters, columns, _ = model.assign(self.features_of(table))
        return pd.DataFrame({**columns, "cluster": clusters})
