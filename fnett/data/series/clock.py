"""The column that tells a series' time: which it is, and its cells as seconds."""

import re
from collections.abc import Sequence
from typing import Self

import numpy as np

from fnett.arrays import Floats, Texts
from fnett.data.roles import Role, is_clock_name, roles_of
from fnett.data.series import stamps
from fnett.data.table import Table
from fnett.errors import InputError
from fnett.names import fold_name
from fnett.options import Stored

_SECONDS_IN = {
    "ns": 1e-9,
    "us|µs|μs|micros(econds?)?": 1e-6,
    "ms|msec|millis(econds?)?": 1e-3,
    "s|secs?|seconds?": 1.0,
    "min|mins|minutes?": 60.0,
    "h|hrs?|hours?": 3600.0,
    "d|days?": stamps.DAY,
    "weeks?": 7 * stamps.DAY,
    "months?": 365.25 / 12 * stamps.DAY,
    "years?": 365.25 * stamps.DAY,
}
_EPOCH_UNITS = {1e18: 1e-9, 1e15: 1e-6, 1e12: 1e-3, 1e9: 1.0}
"""A count since 1970 tells its unit by its size."""
_COUNTS = re.compile(r"k|n|step|sample", re.IGNORECASE)
_ALSO_QUANTITIES = re.compile(r"(T|[kKnN]|[mM]in)(\W.*|_.*)?")
"""A temperature, a speed or a minimum may rise steadily too, so these names need even steps."""
_SAMPLE = 5000


class Clock(Stored):
    columns: tuple[str, ...]
    """One column, or the date and the time of day."""
    unit: float | None = None
    """The seconds in one unit of the column, where that is known. Time stamps have 1."""
    day_first: bool | None = None
    """How dates such as 03/04/2026 were settled."""
    working_days: bool = False
    """Whether Monday is the step after Friday."""

    @classmethod
    def named(cls, table: Table, name: str) -> Self:
        if not _holds_numbers(table, name):
            return cls(columns=(name,), unit=1.0)
        least = np.nanmin(np.abs(table.column(name, gaps=True)), initial=np.inf)
        since_1970 = (unit for size, unit in _EPOCH_UNITS.items() if size <= least < 5 * size)
        return cls(columns=(name,), unit=_unit_in(name) or next(since_1970, None))

    @classmethod
    def found(cls, table: Table, names: Sequence[str]) -> Self | None:
        """The finest clock among these columns."""
        sample = table.take(slice(_SAMPLE))
        names = [name for name in names if table.names.count(name) == 1]
        roles = roles_of(sample, names, ordered=True, alone=False)
        clocks = [
            cls.named(sample, name)
            for name in names
            if roles[name] is Role.CLOCK
            or (roles[name] is Role.IDENTIFIER and (is_clock_name(name) or _unit_in(name)))
        ]
        clocks = [clock for clock in clocks if clock._is_plausible(sample)]
        stamped = [clock.name for clock in clocks if not _holds_numbers(sample, clock.name)]
        times = [name for name in stamped if stamps.is_time_of_day(_first_cell(sample, name))]
        dates = [name for name in stamped if ":" not in _first_cell(sample, name)]
        if times and dates:
            clocks.insert(0, cls(columns=(dates[0], times[0]), unit=1.0))
        return max(clocks, key=lambda c: (len(set(c._cells(sample))), c.unit is not None), default=None)

    @property
    def name(self) -> str:
        return " and ".join(self.columns)

    @property
    def counts_rows(self) -> bool:
        return self.unit is None and bool(_COUNTS.fullmatch(self.name))

    def read(self, table: Table, step: float | None = None) -> tuple[Self, Floats]:
        """The clock with what the table settles, and each row's seconds, NaN where the cell is empty.

        `step` is the expected sample time, which can settle the order of day and month.
        """
        if len(self.columns) == 1 and _holds_numbers(table, self.name):
            return self, table.column(self.name, gaps=True) * (self.unit or 1.0)
        cells, seconds = self._cells(table), np.full(len(table), np.nan)
        if not len(rows := np.flatnonzero(cells != "")):
            return self, seconds
        options = stamps.readings(cells[rows])
        readable = {order: times for order, times in options.items() if not np.isnan(times).any()}
        if not readable:
            row = rows[max(np.isnan(times).argmax() for times in options.values())]
            raise table.error(row, self.name, f"{cells[row][:60]!r} is not a time like the column's others")
        day_first = next(iter(readable)) if len(readable) == 1 else self._settled(table, readable, step)
        times = readable.get(day_first, next(iter(readable.values())))
        working_days = self.working_days or stamps.has_only_working_days(times)
        seconds[rows] = stamps.without_weekends(times) if working_days else times
        return self.model_copy(update={"day_first": day_first, "working_days": working_days}), seconds

    def _settled(self, table: Table, readings: dict[bool | None, Floats], step: float | None) -> bool | None:
        """Whether the day comes first: by the spacing, or else as it did in training."""
        if np.ptp(readings[True] - readings[False]) == 0:
            return self.day_first
        odd = {order: _odd_steps(times, step) for order, times in readings.items()}
        if odd[True] != odd[False]:
            return odd[True] < odd[False]
        if self.day_first is None:
            example = _first_cell(table, self.columns[0])
            raise InputError(
                f"{table.source}, column {self.name!r}: dates such as {example!r} "
                "could have the day or the month first, and their spacing does not tell. Write them as "
                "year-month-day, or give the seconds between rows as data.sample_time."
            )
        return self.day_first

    def _cells(self, table: Table) -> Texts:
        first, *others = (table.texts(name, gaps=True) for name in self.columns)
        return np.where((first == "") | (others[0] == ""), "", first + " " + others[0]) if others else first

    def _is_plausible(self, table: Table) -> bool:
        """Whether stamps can be read, and more than their rise says that numbers are the time."""
        if not _holds_numbers(table, self.name):
            first = np.array([_first_cell(table, self.name)], dtype=object)
            return not np.isnan(list(stamps.readings(first).values())).all()
        if _ALSO_QUANTITIES.fullmatch(self.name):
            times = table.column(self.name, gaps=True)
            return _odd_steps(times[~np.isnan(times)], None, slack=0.01) < 0.1 * len(times)
        return self.unit is not None or is_clock_name(self.name)


def duration(seconds: float) -> str:
    """As in "10 min"."""
    units = ((stamps.DAY, "d"), (3600.0, "h"), (60.0, "min"))
    size, unit = next((pair for pair in units if seconds >= pair[0] and seconds > 60), (1.0, "s"))
    return f"{seconds / size:.4g} {unit}"


def _unit_in(name: str) -> float | None:
    """Of a name such as `hours`, `time_ms` or `Time (min)`."""
    words = re.findall(r"[^\W_]+", fold_name(name))
    if not words or (len(words) > 1 and not is_clock_name(name)) or words in (["s"], ["h"], ["d"]):
        return None
    return next((seconds for unit, seconds in _SECONDS_IN.items() if re.fullmatch(unit, words[-1])), None)


def _first_cell(table: Table, name: str) -> str:
    return str(next(filter(None, table.take(slice(_SAMPLE)).texts(name, gaps=True)), ""))


def _holds_numbers(table: Table, name: str) -> bool:
    """20260301 is a date."""
    cell = _first_cell(table, name)
    if re.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d", cell) and "date" in fold_name(name):
        return False
    return table.is_numeric(name) or bool(re.fullmatch(r"[-+]?\d*[.,]?\d*([eE][-+]?\d+)?", cell))


def _odd_steps(times: Floats, step: float | None, slack: float = 0.5) -> int:
    """How many steps between the distinct times are not about the usual one."""
    steps = np.diff(np.unique(times))
    return int(np.sum(np.abs(steps / (step or np.median(steps)) - 1) > slack)) if len(steps) else 0
