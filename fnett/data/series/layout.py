"""What a model remembers of its record's layout, and a new table read by that."""

from dataclasses import dataclass, replace

import numpy as np

from fnett.arrays import Bools, Floats, Ints
from fnett.data.encoder import CategoryInput, Encoder
from fnett.data.records import Records, latest_marked
from fnett.data.series.clock import Clock, duration
from fnett.data.series.resampling import Resampling, same_rate
from fnett.data.series.rows import Series, other_columns, spacing
from fnett.data.series.timeline import Timeline, by_clock, by_rows
from fnett.data.table import Table
from fnett.errors import InputError, log


@dataclass(frozen=True)
class Layout:
    encoder: Encoder
    targets: tuple[str, ...]
    recording: str | None
    clock: Clock | None
    sample_time: float | None
    seeks_clock: bool
    """Whether a clock that training did not have is used."""

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.encoder.inputs)

    @property
    def seconds(self) -> float | None:
        """The sample time, if it is known to be in seconds."""
        return self.sample_time if self.clock is None or self.clock.unit else None

    def arrange(self, table: Table, one_recording: bool = False) -> tuple[Clock | None, Timeline]:
        """The table's clock and its order. The timeline has a step only if it must be resampled."""
        if not len(table):
            raise InputError(f"{table.source} has no rows")
        recording = None if one_recording else self.recording
        if recording is not None and not table.has(recording):
            raise InputError(
                f"{table.source} has no column {recording!r}, which tells the recordings apart. "
                "Add it, or pass --one-recording if all its rows are one recording."
            )
        own = self.clock is not None and all(map(table.has, self.clock.columns))
        clock, signals = self.clock if own else None, (*self.inputs, *filter(table.has, self.targets))
        if not own and self.seeks_clock:
            clock = Clock.found(table, other_columns(table, (*signals, self.recording or "")))
        if clock is None:
            return None, by_rows(table, recording)
        in_seconds = clock.unit is not None and (self.clock is None or self.clock.unit is not None)
        comparable = self.sample_time if own or in_seconds else None
        clock, seconds = clock.read(table, comparable)
        if np.sum(~np.isnan(seconds)) < 2:
            return clock, by_rows(table, recording)
        line = by_clock(table, recording, seconds, signals or clock.columns, comparable)
        if comparable and line.step and not (line.even and same_rate(line.step, comparable, len(table))):
            return clock, line
        return clock, replace(line, step=None)

    def lacks_inputs(self, table: Table) -> Bools:
        """(rows, inputs)"""
        blanks = [table.blank(c.name, words=isinstance(c, CategoryInput)) for c in self.encoder.inputs]
        return np.array(blanks, dtype=bool).reshape(len(blanks), len(table)).T

    def has_outputs(self, table: Table) -> Bools:
        if not all(map(table.has, self.targets)):
            return np.zeros(len(table), dtype=bool)
        return np.asarray(~np.any([table.blank(name, words=False) for name in self.targets], axis=0))

    def read(self, table: Table, line: Timeline, warm: Bools, read: Bools, spreads: Floats) -> "Plan":
        """The rows of the timeline at the model's rate. `warm` is the warm-up, `read` the outputs used."""
        rows, outputs = table.take(line.order), np.full((len(line.order), len(self.targets)), np.nan)
        if read.any():
            outputs[read] = rows.take(read).numbers(self.targets)
        names = self.inputs + self.targets
        series = Series(table.source, names, self.encoder.read(rows), outputs, line.starts, {}, line.seconds)
        grid = None
        if line.step and self.sample_time:
            rate = f"a row every {duration(self.sample_time)}"
            series, grid = series.resampled(
                self.sample_time, spacing(line), f"The model needs {rate}.", spreads
            )
            ends = grid.starts | np.roll(grid.starts, -1)
            warm = np.where(ends, warm[grid.sources], np.interp(grid.new, grid.old, warm) == 1)
        return Plan(
            series.records(self.encoder), per_stretch(warm, series.starts), line.order, len(table), grid
        )

    def complete(self, table: Table, line: Timeline) -> Timeline:
        """Without the rows that lack an input."""
        lacking = np.asarray(self.lacks_inputs(table)[line.order].any(axis=1))
        if lacking.all():
            raise InputError(f"every row of {table.source} lacks an input")
        if lacking.any():
            what = "They get no prediction, and a new stretch begins after them"
            log.warning("%d of %d rows lack an input. %s.", lacking.sum(), len(table), what)
        return line.kept(~lacking)


@dataclass(frozen=True)
class Plan:
    """A table's rows as a model takes them, and the way back."""

    records: Records
    """With NaN for the outputs that are not measured or not to be read."""
    warmups: Ints
    """For each row, the warm-up of its stretch."""
    order: Ints
    rows: int
    grid: Resampling | None

    def in_table(self, values: Floats) -> Floats:
        """(rows of the records, columns) as (rows of the table, columns), NaN where there is no answer."""
        if self.grid is not None:
            values = np.column_stack([self.grid.back(column) for column in values.T])
        placed = np.full((self.rows, values.shape[1]), np.nan)
        placed[self.order] = values
        return placed


def per_stretch(counts: Ints | Bools, starts: Bools, reduce: np.ufunc = np.add) -> Ints:
    """For each row, the sum of these over its stretch."""
    totals = reduce.reduceat(counts.astype(np.int64), np.flatnonzero(starts))
    return np.asarray(totals[np.cumsum(starts) - 1])


def ages_in(starts: Bools) -> Ints:
    return np.arange(len(starts)) - latest_marked(starts)
