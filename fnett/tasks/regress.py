"""A table of inputs, and numeric targets."""

from typing import Any, Self

import numpy as np
import pandas as pd

from fnett.arrays import Floats
from fnett.data.rows import RegressionData
from fnett.data.scaling import Scaler
from fnett.data.source import Source
from fnett.data.table import Table
from fnett.errors import InputError
from fnett.interfaces.predictors import Regressor
from fnett.tasks.contract import Evaluation, PredictOptions, Score
from fnett.tasks.tabular import RawRows, TabularTask


class RegressTask(TabularTask[RegressionData, Regressor]):
    name = "regress"
    scores = (
        Score("rmse", "the root mean squared error, in the targets' units"),
        Score("nrmse", "each target's rmse over its standard deviation in the scored rows, averaged"),
        Score("mae", "the mean absolute error, in the targets' units"),
        Score("r2", "the share of each target's variance that is explained, averaged", higher_is_better=True),
    )
    predict_options = frozenset({"explain"})

    target_scaler: Scaler = Scaler.standard(np.empty((1, 0)))
    """Of the training rows."""

    @classmethod
    def for_source(cls, source: Source) -> Self:
        if not source.targets:
            raise InputError("regress needs at least one column in `data.targets`")
        return super().for_source(source)

    def read_targets(self, source: Source) -> Floats:
        return source.table.numbers(self.targets)

    def fitted(self, rows: RawRows) -> Self:
        scaler = Scaler.standard(np.asarray(rows.targets))
        return super().fitted(rows).model_copy(update={"target_scaler": scaler})

    def encode(self, rows: RawRows) -> RegressionData:
        return RegressionData(self.encoder.apply(rows.cells), np.asarray(rows.targets), **self.about(rows))

    def evaluate(self, model: Regressor, data: RegressionData, warmup: int | None) -> Evaluation:
        predicted = self.values(model, data.inputs)
        errors = predicted - data.targets
        squares = np.mean(errors**2, axis=0)
        scored = Scaler.standard(data.targets)
        # Where the scored rows do not vary, as when there is one, the training rows lend their scale.
        deviations = np.where(scored.high > scored.low, scored.scale, self.target_scaler.scale)
        scores = {
            "rmse": np.sqrt(squares.mean()),
            "nrmse": np.mean(np.sqrt(squares) / deviations),
            "mae": np.abs(errors).mean(),
            "r2": 1 - np.mean(squares / deviations**2),
        }
        names = [*self.targets, *(f"{target}_true" for target in self.targets)]
        return Evaluation(
            {name: float(score) for name, score in scores.items()},
            pd.DataFrame(np.hstack([predicted, data.targets]), columns=names),
        )

    def values(self, model: Regressor, inputs: Floats) -> Floats:
        """(rows, targets), also from a user's model that gives one target as a flat array."""
        return np.reshape(model.predict(inputs), (len(inputs), len(self.targets)))

    def predict(self, model: Regressor, table: Table, options: PredictOptions) -> pd.DataFrame:
        inputs = self.features_of(table)
        columns: dict[str, Any] = dict(zip(self.targets, self.values(model, inputs).T, strict=True))
        if options.explain:
            columns |= model.explain(inputs, self.names)
        return pd.DataFrame(columns)
