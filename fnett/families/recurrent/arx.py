"""The linear baseline."""

import numpy as np
from pydantic import JsonValue

from fnett.data.records import Records
from fnett.families.recurrent.lagged import LaggedTrainer
from fnett.families.recurrent.least_squares import LeastSquares
from fnett.families.recurrent.linear_search import LinearSearch
from fnett.families.recurrent.narx_model import NarxModel
from fnett.families.recurrent.trainer import best_on_record, record_error, standardise
from fnett.families.recurrent.validation import FoldErrors, make_folds
from fnett.interfaces.trainer import Fit, OnStep

_SLACK = 0.01
"""Fewer lags are worth this share of the held-out error."""
_MOST_CANDIDATES = 10
"""If the chosen lags run along the whole record worse than its mean does, so many of the next are tried."""


class Arx(LaggedTrainer):
    """Linear least squares one step ahead, with orders and delays chosen by free run. The baseline.

    y(k) = c + sum of A_i y(k - i) + sum of B_j u(k - j)
    """

    name = "arx"

    def fit(self, data: Records, rng: np.random.Generator, on_step: OnStep) -> Fit[NarxModel]:
        scaler, scaled = standardise(data)
        folds = make_folds(scaled)
        candidates = [self.least_lags(scaled)] if self.lags != "auto" else LinearSearch(folds).ranked(_SLACK)
        models = []
        for lags in candidates[:_MOST_CANDIDATES]:
            fits = LeastSquares(scaled, lags)
            on_step(loss=float(fits.solve(lags)[1].mean()), stage="one step")
            models.append(NarxModel(scaler=scaler, inputs=data.inputs, networks=(fits.network(lags),)))
            if len(candidates) == 1 or record_error(models[-1], data) <= 1:
                break
        model = best_on_record(models, data)
        lags = model.networks[0].lags
        errors = [
            fold.all_errors(LeastSquares(fold.scaled, lags, fold.fitted).network(lags)) for fold in folds
        ]
        model = model.model_copy(update={"optimism": FoldErrors(folds, errors).optimism})
        chosen: dict[str, JsonValue] = {"lags": lags.by_name(data.names)} if self.lags == "auto" else {}
        return Fit(model, "solved", chosen, {"total_weights": model.total_weights})
