"""Identifying a dynamic system: learn from a record of inputs and outputs, then simulate from inputs."""

from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd

from fnett.arrays import Bools, Floats, Ints
from fnett.data.records import Records, latest_marked
from fnett.data.source import Shape, Source
from fnett.data.table import Table
from fnett.errors import InputError, log
from fnett.interfaces.dynamic import Dynamic
from fnett.tasks.contract import Evaluation, PredictOptions, Score, Task

_BLOWN_UP = 20.0
"""A run has diverged at this many times the largest standardised value that training or the rows held."""
_CORRELATION_LAGS = 25


class IdentifyTask(Task[Records, Dynamic]):
    name = "identify"
    scores = (
        Score("rmse", "root mean squared error in free run, in the targets' units"),
        Score("nrmse", "free-run RMSE over the target's standard deviation, averaged over targets"),
        Score("one_step_rmse", "RMSE one step ahead, given all earlier measurements"),
        Score("last_value_rmse", "one-step RMSE of repeating the last measurement, with no model"),
    )
    shape = Shape(ordered=True)
    predict_options = frozenset({"warmup", "horizon"})

    recording: str | None = None

    @classmethod
    def for_source(cls, source: Source) -> Self:
        if not source.targets:
            raise InputError("identify needs data.targets: the outputs of the system")
        return cls(inputs=source.inputs, targets=source.targets, recording=source.spec.recording)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.inputs or self.targets

    def read(self, source: Source) -> Records:
        table = source.table
        starts = self._starts(table, break_at_gaps=source.spec.missing != "refuse")
        inputs, outputs = table.numbers(self.inputs), table.numbers(self.targets)
        return replace(Records.of(inputs, outputs, starts, self.inputs + self.targets), groups=source.groups)

    def _starts(self, table: Table, break_at_gaps: bool = False) -> Bools:
        starts = np.arange(len(table)) == 0
        if self.recording is not None and table.has(self.recording):
            labels = table.texts(self.recording)
            starts[1:] = labels[1:] != labels[:-1]
        if not break_at_gaps and (holes := np.flatnonzero(table.gaps & ~starts)).size:
            raise InputError(
                f"{table.source}, line {table.lines[holes[0] - 1] + 1}: an empty row inside a time series. "
                "Fill it in or delete it; in a spec, `missing: drop` starts a new stretch after it."
            )
        return np.asarray(starts | table.gaps)

    def evaluate(self, model: Dynamic, data: Records, warmup: int | None) -> Evaluation:
        warmup = data.default_warmup if warmup is None else warmup
        rows = np.flatnonzero(data.ages >= warmup)
        if not rows.size:
            raise InputError(
                f"a warm-up of {warmup} leaves nothing to score: the longest stretch has "
                f"{data.ages.max() + 1} rows. Lower split.warmup."
            )
        _note_short(model, warmup)
        measured, free_run = data.outputs, model.simulate(data, warmup)
        one_step = model.simulate(data, warmup, horizon=1)
        errors = _rms((free_run - measured)[rows])
        # Where the scored rows are constant, the training rows give the scale.
        varies = np.ptp(measured[rows], axis=0) > 0
        spread = np.where(varies, measured[rows].std(axis=0), model.scaler.scale[data.inputs :])
        scores = {
            "rmse": _rms(errors),
            "nrmse": np.mean(errors / spread),
            "one_step_rmse": _rms((one_step - measured)[rows].ravel()),
            "last_value_rmse": _rms(
                (measured[np.maximum(rows - 1, data.first[rows])] - measured[rows]).ravel()
            ),
        }
        if len(self.targets) > 1:
            scores |= {f"rmse_{name}": error for name, error in zip(self.targets, errors, strict=True)}
        columns = [*self.targets, *(f"{name}_true" for name in self.targets)]
        return Evaluation(
            {name: float(value) for name, value in scores.items()},
            pd.DataFrame(np.hstack([free_run, measured]), columns=columns),
            {"residual_correlations": self._correlations(data, measured - one_step)},
            diverged=bool(_blown_up(model, data, free_run).any()),
        )

    def _correlations(self, data: Records, residuals: Floats) -> pd.DataFrame:
        """Of each one-step residual with its own past and each input's. A complete model leaves none."""
        rows = np.flatnonzero(~np.isnan(residuals[:, 0]))
        kept = data.take(rows)
        signals = np.hstack([kept.values[:, : data.inputs], residuals[rows]])
        signals = signals - signals.mean(axis=0)
        signals /= np.maximum(np.linalg.norm(signals, axis=0), np.finfo(float).tiny)
        found, ages = [], kept.ages
        for lag in range(min(_CORRELATION_LAGS + 1, len(rows))):
            products = (signals[lag:, data.inputs :] * (ages[lag:, None] >= lag)).T @ signals[
                : len(rows) - lag
            ]
            for output, target in enumerate(self.targets):
                found += [(target, name, lag, products[output, i]) for i, name in enumerate(self.inputs)]
                found.append((target, target, lag, products[output, data.inputs + output]))
        table = pd.DataFrame(found, columns=["target", "against", "lag", "correlation"])
        return table.assign(bound=1.96 / np.sqrt(len(rows)))

    def predict(self, model: Dynamic, table: Table, options: PredictOptions) -> pd.DataFrame:
        starts = self._starts(table)
        first = latest_marked(starts)
        ages = np.arange(len(table)) - first
        warmup = self._warmup(model, table, ages) if options.warmup is None else options.warmup
        _note_short(model, warmup)
        read = ages < warmup
        if read.all():
            raise InputError(
                f"{table.source} has nothing to predict after a warm-up of {warmup} rows. Add rows or lower "
                "--warmup. Rows to forecast need a filled cell, such as the time, as empty rows are skipped."
            )
        if options.horizon is not None:
            read |= np.bincount(first)[first] - ages > options.horizon
        outputs = np.tile(model.scaler.offset[model.inputs :], (len(table), 1))
        if read.any():
            outputs[read] = table.take(read).numbers(self.targets)
        data = Records.of(table.numbers(self.inputs), outputs, starts)
        model.scaler.note_outside(data.values)
        predicted = model.simulate(data, warmup, options.horizon)
        if (blown := np.flatnonzero(_blown_up(model, data, predicted))).size:
            log.warning("The simulation diverged: it blows up at line %d.", table.lines[blown[0]])
        return pd.DataFrame(predicted, columns=list(self.targets))

    def _warmup(self, model: Dynamic, table: Table, ages: Ints) -> int:
        """As many rows as the model looks back, or as many as come with outputs if those are fewer."""
        if not all(table.has(name) for name in self.targets):
            return 0
        early = ages < model.memory
        blank = np.any([table.take(early).blank(name, words=False) for name in self.targets], axis=0)
        return int(ages[early][blank].min(initial=model.memory))


def _note_short(model: Dynamic, warmup: int) -> None:
    if (needed := model.for_warmup(warmup).memory) > warmup:
        log.warning("A warm-up of %d rows is shorter than the %d that set the model's state.", warmup, needed)


def _rms(errors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.mean(errors**2, axis=0)))


def _blown_up(model: Dynamic, data: Records, predicted: Floats) -> Bools:
    scaler = model.scaler
    largest = np.abs(scaler.apply(np.vstack([data.values, scaler.low, scaler.high]))).max(initial=1.0)
    scaled = (predicted - scaler.offset[data.inputs :]) / scaler.scale[data.inputs :]
    return np.asarray((np.abs(scaled) > _BLOWN_UP * largest).any(axis=1))
