"""A series' rows before encoding: in the order of time, and evenly spaced."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fnett.arrays import Bools, Floats, Ints
from fnett.data.encoder import Cells, Encoder
from fnett.data.records import Records, breaks, latest_marked
from fnett.data.series.clock import Clock, duration
from fnett.data.series.resampling import Resampling, same_rate
from fnett.data.series.timeline import Timeline, by_clock, by_rows
from fnett.data.source import Source
from fnett.data.splits import groups_of
from fnett.data.table import Table
from fnett.errors import InputError, log

_PAST_ROWS = 1000  # the longest lag that a model can have
_USUAL_UNITS = (1e-9, 1e-6, 1e-3, 1.0, 60.0, 3600.0, 86_400.0)


@dataclass(frozen=True)
class Series:
    source: str
    names: tuple[str, ...]
    """The inputs, then the targets."""
    cells: Cells
    outputs: Floats
    starts: Bools
    labels: Mapping[str, NDArray[Any]]
    """What stands before each row's prediction: its place in the table as `row`, and its time as written."""
    seconds: Floats | None = None
    sample_time: float | None = None
    clock: Clock | None = None
    groups: Ints | None = None
    past: "Series | None" = None
    """The rows of the first stretch that a split took away before these."""

    def __len__(self) -> int:
        return len(self.outputs)

    def take(self, rows: Ints) -> Self:
        first = latest_marked(self.starts)
        before = np.arange(max(first[rows[0]], rows[0] - _PAST_ROWS), rows[0]) if len(rows) else rows
        past = self._at(before, breaks(first, before)) if len(before) else None
        return replace(self._at(rows, breaks(first, rows)), past=past)

    def _at(self, rows: Ints, starts: Bools) -> Self:
        return replace(
            self,
            cells=self.cells.take(rows),
            outputs=self.outputs[rows],
            starts=starts,
            labels={name: cells[rows] for name, cells in self.labels.items()},
            seconds=None if self.seconds is None else self.seconds[rows],
            groups=groups_of(self.groups, rows),
            past=None,
        )

    def records(self, encoder: Encoder) -> "LabelledRecords":
        names = (*(feature.name for feature in encoder.features), *self.names[len(encoder.inputs) :])
        records = LabelledRecords.of(encoder.apply(self.cells), self.outputs, self.starts, names)
        past = None if self.past is None else self.past.records(encoder).values
        return replace(records, groups=self.groups, labels=self.labels, past=past)

    def resampled(
        self, step: float, why: str, advice: str | None, spreads: Floats | None = None
    ) -> tuple[Self, Resampling]:
        """At even steps of so many seconds. With `advice` it is refused where that is not sound.

        Rows to predict come with the outputs' standard deviations in training, as `spreads`.
        """
        assert self.seconds is not None
        grid = Resampling.of(self.seconds, self.starts, step, cover=spreads is not None)
        inputs, held = len(self.cells.levels), self._at(grid.sources, grid.starts)
        old, new = np.hstack([self.cells.values, self.outputs]), np.hstack([held.cells.values, held.outputs])
        spreads = np.append(
            self.cells.values.std(axis=0), self.outputs.std(axis=0) if spreads is None else spreads
        )
        for place, (name, signal) in enumerate(zip(self.names, old.T, strict=True)):
            if advice and not grid.is_sound(signal, place < inputs, spreads[place]):
                raise InputError(
                    f"{self.source} {why}, and {name!r} changes too much between rows to be resampled. "
                    + advice
                )
            if place >= inputs or self.cells.levels[place] is None:
                new[:, place] = grid.apply(signal, place < inputs)
        log.info("%s %s, so it was resampled every %s.", self.source, why, duration(step))
        cells = replace(held.cells, values=new[:, :inputs])
        return replace(
            held, cells=cells, outputs=new[:, inputs:], seconds=step * grid.new, sample_time=step
        ), grid


@dataclass(frozen=True)
class LabelledRecords(Records):
    """Encoded rows, with what scoring them needs of their `Series`. A part of them is plain records."""

    labels: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    past: Floats | None = None

    def take(self, rows: Ints) -> Self:
        return replace(super().take(rows), labels={}, past=None)


def read_series(source: Source) -> Series:
    spec, table = source.spec, source.table
    if spec.missing == "refuse":
        _refuse_empty_rows(table, spec.recording)
    clock, line, sample_time = _timeline(source)
    cells = Cells.read(table, source.inputs, source.categories, gaps=False).take(line.order)
    series = Series(
        table.source,
        source.inputs + source.targets,
        cells,
        table.numbers(source.targets)[line.order],
        line.starts,
        {name: cells[line.order] for name, cells in ({"row": source.rows} | times_of(table, clock)).items()},
        line.seconds,
        sample_time,
        clock,
        groups_of(source.groups, line.order),
    )
    if line.step and sample_time and not (line.even and same_rate(line.step, sample_time, len(table))):
        advice = (
            f"If interpolation is good enough, set data.sample_time, such as {line.step:.3g}. "
            "If the rows are evenly spaced whatever the clock says, set `time: none`."
        )
        series, _ = series.resampled(sample_time, spacing(line), None if spec.sample_time else advice)
    if alone := int(np.sum(series.starts & np.roll(series.starts, -1))):
        log.info("%d of %d rows have no neighbour in time, and so teach nothing.", alone, len(series))
    return series


def spacing(line: Timeline) -> str:
    return f"has a row every {duration(line.step or 0)}" if line.even else "is unevenly sampled"


def times_of(table: Table, clock: Clock | None) -> dict[str, NDArray[Any]]:
    """The clock's cells, in the table's order."""
    return {
        name: table.parsed(name).to_numpy()
        if table.parsed(name).dtype.kind in "iufM"
        else table.texts(name, gaps=True)
        for name in (clock.columns if clock else ())
    }


def other_columns(table: Table, taken: tuple[str, ...]) -> list[str]:
    used = {table.position(name) for name in taken if table.has(name)}
    return [name for place, name in enumerate(table.names) if name and place not in used]


def _timeline(source: Source) -> tuple[Clock | None, Timeline, float | None]:
    """The clock, the rows' order, and the sample time."""
    spec, table, signals = source.spec, source.table, source.inputs + source.targets
    clock = Clock.named(table, spec.time_column) if spec.time_column else None
    if spec.time is None and spec.generator is None:
        clock = Clock.found(table, other_columns(table, (*signals, spec.recording or "")))
    if clock is None:
        return None, by_rows(table, spec.recording), spec.sample_time
    clock, seconds = clock.read(table, spec.sample_time)
    line = by_clock(table, spec.recording, seconds, signals, spec.sample_time)
    if spec.sample_time and line.step and clock.unit is None:
        unit = _unit(spec.sample_time, line, clock)
        clock = clock.model_copy(update={"unit": unit})
        line = replace(line, seconds=unit * seconds[line.order], step=unit * line.step)
    stretches = f", in {line.starts.sum():,} stretches" * (int(line.starts.sum()) > 1)
    if line.step and line.even:
        step = duration(line.step) if clock.unit else f"{line.step:.4g}"
        log.info("Time: %s, with a row every %s%s.", clock.name, step, stretches)
    return clock, line, spec.sample_time or line.step


def _unit(sample_time: float, line: Timeline, clock: Clock) -> float:
    """The seconds in one unit of a clock that does not say, given the seconds between its rows."""
    assert line.step
    if line.even and (clock.counts_rows or line.step == 1):
        return sample_time / line.step
    fitting = (unit for unit in _USUAL_UNITS if abs(unit * line.step / sample_time - 1) < 0.25)
    return next(fitting, 1.0)


def _refuse_empty_rows(table: Table, recording: str | None) -> None:
    holes = np.flatnonzero(table.gaps)
    if recording is not None:
        labels = table.texts(recording)
        holes = holes[labels[holes] == labels[holes - 1]]
    if holes.size:
        raise InputError(
            f"{table.source}, line {table.lines[holes[0] - 1] + 1}: an empty row inside a time series. "
            "Fill it in or delete it; `missing: drop` starts a new stretch after it."
        )
