"""Identifying a dynamic system: learn from a record of inputs and outputs, then simulate from inputs."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from fnett.arrays import Bools, Floats, Ints
from fnett.control.bands import Bands, forecast, optimism_of
from fnett.control.plant import Plant
from fnett.control.residuals import residual_correlations
from fnett.control.warmup import default_warmups, first_measured, least_warmup, with_holes_filled
from fnett.data.encoder import Encoder
from fnett.data.records import Records
from fnett.data.series.clock import Clock, duration
from fnett.data.series.layout import Layout, Plan, ages_in, per_stretch
from fnett.data.series.resampling import same_rate
from fnett.data.series.rows import LabelledRecords, Series, read_series, times_of
from fnett.data.series.stability import SHORT_RUN, is_unstable
from fnett.data.series.timeline import Timeline
from fnett.data.source import Shape, Source
from fnett.data.table import Table
from fnett.errors import InputError, log
from fnett.interfaces.dynamic import Dynamic
from fnett.interfaces.model import Exhibit, Names
from fnett.interfaces.trainer import Fit
from fnett.numerics.conformal import SCORED_LEVEL, band_scores
from fnett.tasks.contract import BAND_SCORES, Evaluation, PredictOptions, Score, Task

_BLOWN_UP = 20.0
"""A run has diverged at this many times the largest standardised value that training or the rows held."""
_WORSE_THAN_MEAN = 1.1  # in nRMSE: a model of pure noise is a little over 1 by chance
_SHORT_RUNS = Score("short_run_rmse", f"RMSE of runs of {SHORT_RUN} steps, as the plant is unstable")


class IdentifyTask(Task[Records, Dynamic]):
    name = "identify"
    scores = (
        Score("rmse", "root mean squared error in free run, in the targets' units"),
        Score("nrmse", "free-run RMSE over the target's standard deviation, averaged over targets"),
        Score("one_step_rmse", "RMSE one step ahead, given all earlier measurements"),
        Score("last_value_rmse", "one-step RMSE of repeating the last measurement, with no model"),
        *BAND_SCORES,
    )
    shape = Shape(ordered=True)
    predict_options = frozenset({"warmup", "horizon", "interval", "one_recording"})

    recording: str | None = None
    encoder: Encoder = Encoder(inputs=())
    clock: Clock | None = None
    seeks_clock: bool = False
    sample_time: float | None = None
    """In seconds, or in the clock's own unit where that is not known."""
    unstable: bool = False
    """Whether the plant has no free run, so that short runs score its models."""
    least_warmup: int | None = None
    bands: Bands | None = None

    @classmethod
    def for_source(cls, source: Source) -> Self:
        if not source.targets:
            raise InputError("identify needs data.targets: the outputs of the system")
        spec = source.spec
        seeks = spec.time is None or spec.time_column is not None
        return cls(inputs=source.inputs, targets=source.targets, recording=spec.recording, seeks_clock=seeks)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.inputs or self.targets

    @property
    def names(self) -> Names:
        return Names(self.encoder.features, self.targets)

    @property
    def layout(self) -> Layout:
        return Layout(
            self.encoder, self.targets, self.recording, self.clock, self.sample_time, self.seeks_clock
        )

    def read(self, source: Source) -> Series:
        return read_series(source)

    def row_numbers(self, source: Source, rows: Series) -> Ints:
        return rows.labels["row"]

    def settled(self, rows: Series) -> Self:
        if unstable := is_unstable(self.fitted(rows).encode(rows)):
            log.info(
                "The plant is unstable and has no free run, so runs of %d steps rank the models.", SHORT_RUN
            )
        return self.model_copy(update={"unstable": unstable})

    @property
    def leading_scores(self) -> tuple[Score, ...]:
        return (_SHORT_RUNS,) * self.unstable

    def fitted(self, rows: Series) -> Self:
        encoder = Encoder.fitted(self.inputs, rows.cells)
        return self.model_copy(
            update={"clock": rows.clock, "sample_time": rows.sample_time, "encoder": encoder}
        )

    def encode(self, rows: Series) -> Records:
        """A test set that was sampled at another rate is resampled."""
        own, theirs = self.sample_time, rows.sample_time
        alike = self.clock and rows.clock and (self.clock.unit is None) == (rows.clock.unit is None)
        if own and theirs and alike and not same_rate(theirs, own, len(rows)):
            advice = f"The training rows have one every {duration(own)}."
            rows, _ = rows.resampled(own, f"has a row every {duration(theirs)}", advice)
        return rows.records(self.encoder)

    def calibrated(self, fit: Fit[Dynamic], data: Records, refit: Callable[[Records], Dynamic]) -> Self:
        model, longest = fit.model, SHORT_RUN if self.unstable else None
        bands = Bands.fitted(model, data, optimism_of(model, data, refit, longest), longest)
        return self.model_copy(update={"bands": bands, "least_warmup": least_warmup(model, data)})

    def rows_needed(self, model: Dynamic) -> int:
        """The shortest warm-up that does no harm."""
        return model.for_warmup(1).memory if self.least_warmup is None else self.least_warmup

    def plant(self, model: Dynamic) -> Plant:
        return Plant(model, self.layout, self.rows_needed(model), self.unstable)

    def show(self, model: Dynamic) -> Exhibit:
        exhibit = super().show(model)
        return replace(exhibit, lines=[*exhibit.lines, *self.plant(model).lines()])

    def evaluate(self, model: Dynamic, data: Records, warmup: int | None) -> Evaluation:
        labels, count = data.labels if isinstance(data, LabelledRecords) else {}, len(data)
        data, warmups = self._warmed(model, data, warmup)
        rows, measured = np.flatnonzero(data.ages >= warmups), data.outputs
        if not rows.size:
            raise InputError(
                f"a warm-up of {warmups.min()} leaves nothing to score: the longest stretch has "
                f"{data.ages.max() + 1} rows. Lower split.warmup."
            )
        free_run, bands = self._predicted(model, data, warmups, None, self._scored_level(not self.unstable))
        one_step = model.simulate(data, warmups, horizon=1)
        errors = _rms((free_run - measured)[rows])
        # Where the scored rows are constant, the training rows give the scale.
        varies = np.ptp(measured[rows], axis=0) > 0
        spread = np.where(varies, measured[rows].std(axis=0), model.scaler.scale[data.inputs :])
        before = np.maximum(rows - 1, data.first[rows])
        scores: dict[str, Any] = {
            "rmse": _rms(errors),
            "nrmse": np.mean(errors / spread),
            "one_step_rmse": _rms((one_step - measured)[rows].ravel()),
            "last_value_rmse": _rms((measured[before] - measured[rows]).ravel()),
        }
        if len(self.targets) > 1:
            scores |= {f"rmse_{name}": error for name, error in zip(self.targets, errors, strict=True)}
        judged = free_run
        if self.unstable:
            judged, bands = self._predicted(model, data, warmups, SHORT_RUN, self._scored_level(True))
            scores[_SHORT_RUNS.name] = _rms((judged - measured)[rows].ravel())
        if bands is not None:
            scores |= band_scores((judged - bands)[rows], (judged + bands)[rows], measured[rows])
        true = pd.DataFrame(measured, columns=[f"{name}_true" for name in self.targets])
        labels = {name: cells for name, cells in labels.items() if name not in self.targets}
        predictions = pd.concat([self._frame(judged, bands), true], axis=1)[-count:].reset_index(drop=True)
        named = replace(data, names=(*data.names[: data.inputs], *self.targets))
        return Evaluation(
            {name: float(value) for name, value in scores.items()},
            pd.concat(
                [pd.DataFrame(labels), predictions],
                axis=1,
            ),
            {"residual_correlations": residual_correlations(named, measured - one_step)},
            diverged=bool(_blown_up(model, data, judged).any()),
            worse_than_mean=bool(data.inputs and not self.unstable and scores["nrmse"] > _WORSE_THAN_MEAN),
        )

    def _scored_level(self, wanted: bool) -> float | None:
        return (
            SCORED_LEVEL if wanted and self.bands and self.bands.calibration.supports(SCORED_LEVEL) else None
        )

    def _warmed(self, model: Dynamic, data: Records, warmup: int | None) -> tuple[Records, Ints]:
        """The rows to run along, and each one's warm-up.

        All trainers are scored from the default warm-up on. A model that looks further back also gets the
        rows that a split took away before these, and only if those are too few is it scored on fewer rows.
        """
        needed = self.rows_needed(model)
        if warmup is not None:
            _note_short(warmup, needed)
            return data, np.full(len(data), warmup)
        usual, past = data.default_warmup, data.past if isinstance(data, LabelledRecords) else None
        lead = 0 if past is None else min(max(model.memory - usual, 0), len(past))
        if past is not None and lead:
            first = np.append(np.zeros(lead, np.int64), np.where(data.first, data.first + lead, 0))
            data = Records(np.vstack([past[-lead:], data.values]), first, data.inputs, data.names)
        warmups = np.where(data.first == 0, usual + lead, usual)
        return data, np.maximum(warmups, min(needed, int(data.ages.max())))

    def predict(self, model: Dynamic, table: Table, options: PredictOptions) -> pd.DataFrame:
        if options.interval is not None and self.bands is None:
            raise InputError("this model was saved without error bands: train it again for --interval")
        layout = self.layout
        clock, line = layout.arrange(table, options.one_recording)
        plan, horizon = self._plan(model, table, layout.complete(table, line), options)
        ages, first = plan.records.ages, plan.records.first
        needed = (ages < plan.warmups) | (np.bincount(first)[first] - ages > (horizon or len(ages)))
        data = with_holes_filled(model, plan.records, needed)
        predicted, bands = self._predicted(model, data, plan.warmups, horizon, options.interval)
        if (blown := _blown_up(model, data, predicted)).any():
            row = plan.in_table(blown[:, None].astype(float))[:, 0] > 0
            log.warning("The simulation diverged: it blows up at line %d.", table.lines[row.argmax()])
        frame = self._frame(plan.in_table(predicted), None if bands is None else plan.in_table(bands))
        return pd.concat([pd.DataFrame(times_of(table, clock)), frame], axis=1)

    def _plan(
        self, model: Dynamic, table: Table, line: Timeline, options: PredictOptions
    ) -> tuple[Plan, int | None]:
        """The rows at the model's rate, and the horizon in its steps."""
        ratio = line.step / self.sample_time if line.step and self.sample_time else 1.0
        measured = self.layout.has_outputs(table)[line.order]
        if options.warmup is None:
            line = replace(line, starts=line.starts | first_measured(measured, line.starts))
        ages = ages_in(line.starts)
        needed, usual = (
            math.ceil((n - 1) / ratio) + 1 if n else 0 for n in (self.rows_needed(model), model.memory)
        )
        if options.warmup is None:
            warmups = default_warmups(measured, line.starts, usual, options.horizon is None)
            warmups = _without_cold_starts(table, line, warmups, measured, needed)
        else:
            _note_short(options.warmup, needed)
            warmups, measured = np.full(len(ages), options.warmup), measured | (ages < options.warmup)
        if (warm := ages < warmups).all():
            raise InputError(
                f"{table.source} has nothing to predict after a warm-up of {warmups.max()} rows. Add rows "
                "or lower --warmup. Rows to forecast need a filled cell, such as the time, as empty rows are "
                "skipped."
            )
        read = warm.copy()
        if options.horizon is not None:
            if not measured.any():
                raise InputError(f"--horizon needs measured outputs, and {table.source} has none")
            read |= per_stretch(ages + 1, line.starts, np.maximum) - ages > options.horizon
        if holes := int(np.sum(read & ~measured & (per_stretch(measured, line.starts) > 0))):
            log.warning("%d rows lack a measured output, so the model's own prediction stands in.", holes)
        plan = self.layout.read(table, line, warm, read & measured, model.scaler.scale[model.inputs :])
        return plan, options.horizon and max(round(options.horizon * ratio), 1)

    def _predicted(
        self, model: Dynamic, data: Records, warmups: Ints, horizon: int | None, level: float | None
    ) -> tuple[Floats, Floats | None]:
        """The outputs, and the half widths of their bands."""
        if level is None or self.bands is None:
            return model.simulate(data, warmups, horizon), None
        run = forecast(model, data, warmups, horizon)
        return model.unscaled(run.outputs), self.bands.half_widths(model, data, run, level)

    def _frame(self, predicted: Floats, bands: Floats | None) -> pd.DataFrame:
        columns = dict(zip(self.targets, predicted.T, strict=True))
        for name, half in zip(self.targets, () if bands is None else bands.T, strict=False):
            columns |= {f"{name}_lo": columns[name] - half, f"{name}_hi": columns[name] + half}
        return pd.DataFrame(columns)


def _without_cold_starts(table: Table, line: Timeline, warmups: Ints, measured: Bools, needed: int) -> Ints:
    """Too short a warm-up is refused. A stretch with none, where others have one, is not predicted."""
    if not measured.any():
        if needed:
            log.warning(
                "%s has no measured outputs, so the run starts from their training mean.", table.source
            )
        return warmups
    lengths = per_stretch(ages_in(line.starts) + 1, line.starts, np.maximum)
    if (short := (warmups > 0) & (warmups < needed) & (warmups < lengths)).any():
        row = short.argmax()
        raise InputError(
            f"{table.source}, line {table.lines[line.order[row]]}: the model needs {needed} rows with "
            f"measured outputs to set its state, and this stretch begins with {warmups[row]}. Add earlier "
            f"rows, or pass --warmup {warmups[row]} to accept a worse start."
        )
    if needed and (cold := warmups == 0).any():
        log.warning(
            "%d rows get no prediction: their stretch has no measured output to start from.", cold.sum()
        )
        return np.where(cold, lengths, warmups)
    return warmups


def _note_short(warmup: int, needed: int) -> None:
    if needed > warmup:
        log.warning("A warm-up of %d rows is shorter than the %d that set the model's state.", warmup, needed)


def _rms(errors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.mean(errors**2, axis=0)))


def _blown_up(model: Dynamic, data: Records, predicted: Floats) -> Bools:
    scaler = model.scaler
    largest = np.abs(scaler.apply(np.vstack([data.values, scaler.low, scaler.high]))).max(initial=1.0)
    scaled = (predicted - scaler.offset[data.inputs :]) / scaler.scale[data.inputs :]
    return np.asarray((np.abs(scaled) > _BLOWN_UP * largest).any(axis=1))
