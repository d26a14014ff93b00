"""What all trainers of dynamic models share."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from fnett.data.records import Records
from fnett.data.scaling import Scaler
from fnett.data.series.stability import SHORT_RUN, is_unstable
from fnett.families.recurrent.validation import warm_rows
from fnett.interfaces.dynamic import Dynamic
from fnett.interfaces.trainer import Trainer

ModelT = TypeVar("ModelT", bound=Dynamic)


class DynamicTrainer(Trainer[Records]):
    task = "identify"

    def prepare(self) -> None:
        import scipy.linalg.lapack  # noqa: F401

        from fnett.families.recurrent import kernels  # noqa: F401


def standardise(records: Records) -> tuple[Scaler, Records]:
    scaler = Scaler.standard(records.values)
    return scaler, records.scaled(scaler)


def record_error(model: Dynamic, data: Records) -> float:
    """The RMSE, in standard deviations, of the model's runs along its training record.

    They are free runs, but for a series with no input or an unstable plant, which only short runs can follow.
    """
    scaled = data.scaled(model.scaler)
    rows, origins = warm_rows(scaled), np.arange(len(scaled))
    horizon = SHORT_RUN if not scaled.inputs or is_unstable(scaled) else None
    origins[rows] = scaled.runs(rows, horizon).origins
    predicted = model.for_warmup(int(scaled.ages[rows[0]])).run(scaled, origins)
    return float(np.sqrt(np.mean((predicted - scaled.outputs)[rows] ** 2)))


def best_on_record(models: Sequence[ModelT], data: Records) -> ModelT:
    """The one with the least `record_error`, and of equals the first.

    Trainers compare short runs on a sample, which can hide a drift or a blow-up.
    """
    return models[0] if len(models) == 1 else min(models, key=lambda model: record_error(model, data))
