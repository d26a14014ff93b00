"""Numeric inputs and numeric targets."""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from fnett.datasets.scaling import Scaler
from fnett.datasets.source import Source
from fnett.datasets.table import Table
from fnett.errors import InputError
from fnett.models.sugeno.data import RegressionData
from fnett.models.sugeno.model import RuleRegressor
from fnett.models.sugeno.words import Wording
from fnett.tasks.contract import Evaluation, Exhibit, PredictOptions, Score, Task


class RegressTask(Task[RegressionData, RuleRegressor]):
    name: ClassVar[str] = "regress"
    scores: ClassVar[tuple[Score, ...]] = (
        Score("rmse", "the root mean squared error, in the targets' units"),
        Score("nrmse", "each target's rmse over its standard deviation in the scored rows, averaged"),
    )
    predict_options: ClassVar[frozenset[str]] = frozenset({"explain"})

    @classmethod
    def for_source(cls, source: Source) -> Self:
        if not source.targets:
            raise InputError("regress needs at least one column in `data.targets`")
        return super().for_source(source)

    def read(self, source: Source) -> RegressionData:
        return RegressionData(source.table.numbers(self.inputs), source.table.numbers(self.targets))

    def evaluate(self, model: RuleRegressor, data: RegressionData, warmup: int | None) -> Evaluation:
        predicted = model.predict(data.inputs)
        squares = np.mean((predicted - data.targets) ** 2, axis=0)
        scored = Scaler.standard(data.targets)
        # Where the scored rows do not vary, as when there is one, the training rows lend their scale.
        deviations = np.where(scored.high > scored.low, scored.scale, model.target_scaler.scale)
        names = [*self.targets, *(f"{target}_true" for target in self.targets)]
        return Evaluation(
            {"rmse": float(np.sqrt(squares.mean())), "nrmse": float(np.mean(np.sqrt(squares) / deviations))},
            pd.DataFrame(np.hstack([predicted, data.targets]), columns=names),
        )

    def predict(self, model: RuleRegressor, table: Table, options: PredictOptions) -> pd.DataFrame:
        inputs = table.numbers(self.inputs)
        model.input_scaler.note_outside(inputs)
        columns: dict[str, Any] = dict(zip(self.targets, model.predict(inputs).T, strict=True))
        if options.explain:
            columns |= Wording(model, self.inputs, self.targets).explanation(inputs)
        return pd.DataFrame(columns)

    def show(self, model: RuleRegressor) -> Exhibit:
        wording = Wording(model, self.inputs, self.targets)
        return Exhibit(wording.lines(), wording.table())
