"""A table of inputs, and numeric targets."""

from collections.abc import Callable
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
from fnett.interfaces.trainer import Fit
from fnett.numerics.conformal import SCORED_LEVEL, band_scores
from fnett.tasks.bands import FEWEST_ROWS, Bands, cross_predictions
from fnett.tasks.contract import BAND_SCORES, Evaluation, PredictOptions, Score
from fnett.tasks.tabular import RawRows, TabularTask


class RegressTask(TabularTask[RegressionData, Regressor]):
    name = "regress"
    scores = (
        Score("rmse", "the root mean squared error, in the targets' units"),
        Score("nrmse", "each target's rmse over its standard deviation in the scored rows, averaged"),
        Score("mae", "the mean absolute error, in the targets' units"),
        Score("r2", "the share of each target's variance that is explained, averaged", higher_is_better=True),
        *BAND_SCORES,
    )
    predict_options = frozenset({"explain", "interval"})

    target_scaler: Scaler = Scaler.standard(np.empty((1, 0)))
    """Of the training rows."""
    bands: Bands | None = None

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

    def calibrated(
        self, fit: Fit[Regressor], data: RegressionData, refit: Callable[[RegressionData], Regressor]
    ) -> Self:
        if len(data) < FEWEST_ROWS:
            return self
        rng = np.random.default_rng(0)
        try:
            held_out = fit.held_out or cross_predictions(
                data, lambda rows, inputs: self.values(refit(rows), inputs), rng
            )
        except InputError:  # the trainer needs all the rows that there are
            return self
        if len(held_out.rows) < FEWEST_ROWS or not np.isfinite(held_out.predictions).all():
            return self
        return self.model_copy(update={"bands": Bands.fitted(data, held_out, rng)})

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
        if self.bands is not None:
            scores |= band_scores(*self.bands.around(data.inputs, predicted, SCORED_LEVEL), data.targets)
        names = [*self.targets, *(f"{target}_true" for target in self.targets)]
        return Evaluation(
            {name: float(score) for name, score in scores.items()},
            pd.DataFrame(np.hstack([predicted, data.targets]), columns=names),
            self.sample(model, data.inputs, data.targets),
        )

    def values(self, model: Regressor, inputs: Floats) -> Floats:
        """(rows, targets), also from a user's model that gives one target as a flat array."""
        return np.reshape(model.predict(inputs), (len(inputs), len(self.targets)))

    def predict(self, model: Regressor, table: Table, options: PredictOptions) -> pd.DataFrame:
        inputs = self.features_of(table)
        predicted = self.values(model, inputs)
        columns: dict[str, Any] = dict(zip(self.targets, predicted.T, strict=True))
        if options.interval is not None:
            columns = self._with_bands(inputs, predicted, options.interval)
        if options.explain:
            columns |= model.explain(inputs, self.names)
        return pd.DataFrame(columns)

    def _with_bands(self, inputs: Floats, predicted: Floats, level: float) -> dict[str, Floats]:
        if self.bands is None:
            raise InputError(
                "this model has no error bands, as it comes from fnett 0.1.0 or had too few rows to hold "
                "some out: train it again to use --interval"
            )
        names = [f"{target}{end}" for target in self.targets for end in ("", "_lo", "_hi")]
        if len(set(names)) < len(names):
            raise InputError("a target has the name of another's band, ending in _lo or _hi: rename it")
        values = np.stack([predicted, *self.bands.around(inputs, predicted, level)], axis=2)
        return dict(zip(names, values.reshape(len(inputs), -1).T, strict=True))
