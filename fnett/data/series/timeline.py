"""The order of a table's rows in time, and where its stretches begin."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from fnett.arrays import Bools, Floats, Ints
from fnett.data.table import Table
from fnett.errors import InputError, log

_GAP = 1.5  # in steps: nearer to a missing row than to none
_JITTER = 0.15  # the RMS of steps about their mean, as a share of it, that moves no model's answer much
_SPAN, _STRAY, _OTHER_RATE = 8, 0.45, 2.5
"""Over `_SPAN` rows, noisy stamps of an even sampling stay within `_STRAY` steps (RMS) of their places, while
uneven steps add up. Rows that are ever off by `_OTHER_RATE` steps were sampled at another rate."""
_FEW = 0.2  # the share of steps that can go back in a file that is mostly in order, or be gaps
_INTERLEAVED = 3  # recordings whose typical run of rows is shorter take turns


@dataclass(frozen=True)
class Timeline:
    """All arrays are in the order of time, recording by recording."""

    order: Ints
    """The table's rows."""
    starts: Bools
    """Which begin a stretch."""
    seconds: Floats | None = None
    step: float | None = None
    """The mean time between neighbours in a stretch."""
    even: bool = True

    def kept(self, keep: Bools) -> Self:
        """Without some rows, after each of which a new stretch begins."""
        starts = self.starts | ~np.roll(keep, 1)
        seconds = None if self.seconds is None else self.seconds[keep]
        return replace(self, order=self.order[keep], starts=starts[keep], seconds=seconds)


def by_rows(table: Table, recording: str | None) -> Timeline:
    """For a table with no clock, where an empty or dropped row is a gap."""
    labels = _labels(table, recording)
    runs = np.cumsum(_changes(labels))
    interleaved = np.median(np.bincount(runs)[runs]) < _INTERLEAVED
    order = np.argsort(labels if interleaved else runs, kind="stable")
    return Timeline(order, _changes(labels[order]) | _changes(table.gaps.astype(np.int64).cumsum()[order]))


def by_clock(
    table: Table, recording: str | None, seconds: Floats, signals: Sequence[str], expected: float | None
) -> Timeline:
    """Rows with the same time and the same `signals` count once. `expected` is the likely step."""
    labels = _labels(table, recording)
    order = np.argsort(labels, kind="stable")
    if np.isnan(seconds).any():
        seconds = _filled(seconds, labels, order)
    steps = np.diff(seconds[order])[~_changes(labels[order])[1:]]
    if np.sum(steps < 0) > np.sum(steps > 0):
        order = np.lexsort((-np.arange(len(table)), labels))
    order, starts = _sorted(order, seconds, labels)
    if (np.diff(order) < 0)[~starts[1:]].any():
        log.info("The rows of %s were put in the order of time.", table.source)
    line = Timeline(order, starts, seconds[order])
    ties = np.append(False, np.diff(seconds[order]) == 0) & ~starts
    if not ties.any():
        return _spaced(line, False, expected)
    copies = ties & _same_as_before(table, signals, order)
    _refuse_mixed_recordings(table, order, ties & ~copies, seconds[order])
    if _is_coarse(ties, copies):
        return _spaced(line, True, expected)
    ties &= ~_made_up_for(seconds[order], starts)
    copies &= ties
    if copies.any():
        log.info("%d rows of %s repeat the row before, and count once.", copies.sum(), table.source)
    starts = starts | _apart(table, order, ties & ~copies)
    return _spaced(Timeline(order[~copies], starts[~copies], seconds[order[~copies]]), False, expected)


def _labels(table: Table, recording: str | None) -> Ints:
    return np.zeros(len(table), np.int64) if recording is None else pd.factorize(table.texts(recording))[0]


def _changes(values: Ints) -> Bools:
    return np.asarray(np.diff(values, prepend=-1) != 0)


def _filled(seconds: Floats, labels: Ints, order: Ints) -> Floats:
    """A row with no time lies one usual step from its neighbour in the recording."""
    times = pd.Series(seconds[order])
    steps = times.groupby(labels[order]).diff()
    step = steps.median() if steps.notna().any() else 1.0
    drift = step * np.arange(len(times))
    known = (times - drift).groupby(labels[order])
    filled = np.empty(len(seconds))
    filled[order] = times.fillna(known.ffill().fillna(known.bfill()).fillna(0.0) + drift)
    return filled


def _sorted(order: Ints, seconds: Floats, labels: Ints) -> tuple[Ints, Bools]:
    """Sorted by time, unless that would mix runs for each of which the clock began again."""
    starts = _changes(labels[order])
    back = np.append(False, np.diff(seconds[order]) < 0) & ~starts
    if not back.any():
        return order, starts
    merged = order[np.lexsort((seconds[order], labels[order]))]
    before, after = np.diff(seconds[order])[~(starts | back)[1:]], np.diff(seconds[merged])[~starts[1:]]
    if back.mean() < _FEW:
        crowded = 0.55 * np.median(before)  # two runs that are mixed halve every other step at least
        if np.sum(after <= crowded) > np.sum(before <= crowded) + 3 * back.sum():
            return order, starts | back
    return merged, starts


def _same_as_before(table: Table, signals: Sequence[str], order: Ints) -> Bools:
    cells = np.column_stack([pd.factorize(table.parsed(name))[0][order] for name in signals])
    return np.append(False, (cells[1:] == cells[:-1]).all(axis=1))


def _refuse_mixed_recordings(table: Table, order: Ints, ties: Bools, seconds: Floats) -> None:
    if ties.mean() < _FEW:
        return
    moments = pd.factorize(seconds)[0]
    for position, name in enumerate(table.names):
        codes = pd.factorize(table.frame[position])[0][order]
        distinct = int(codes.max()) + 1
        few = distinct <= min(np.bincount(moments).max(), len(order) / 2)
        if few and pd.Index(moments * distinct + codes).is_unique:
            raise InputError(
                f"{table.source}, line {table.lines[order[ties.argmax()]]}: several rows have the same time, "
                f"and the column {name!r} tells them apart. Name it as data.recording."
            )


def _is_coarse(ties: Bools, copies: Bools) -> bool:
    """Whether the clock ticks more slowly than rows come, with about as many rows for each tick."""
    counts = np.bincount(np.cumsum(~ties))[1:]
    steady = np.mean(np.abs(counts - np.median(counts)) <= np.maximum(1, counts / 10)) > 1 - _FEW
    return bool(steady and ties.mean() > _FEW / 2 and (ties & ~copies).any())


def _made_up_for(seconds: Floats, starts: Bools) -> Bools:
    """Where a double step lies next to the row's own, as when a rounded stamp fell early or late."""
    steps = np.where(starts, 0.0, np.diff(seconds, prepend=seconds[0]))
    if not steps.any():
        return starts
    double = np.abs(steps / np.median(steps[steps > 0]) - 2) < 0.5
    return np.asarray(np.roll(double, 1) | np.roll(double, -1))


def _apart(table: Table, order: Ints, ties: Bools) -> Bools:
    """The starts that keep rows of the same time, as where summer time ends, out of every stretch."""
    if ties.any():
        first, second = sorted(table.lines[order[[ties.argmax() - 1, ties.argmax()]]])
        cause = (
            f"{table.source}, lines {first} and {second}: two rows have the same time and different values"
        )
        if ties.mean() > _FEW / 10:
            raise InputError(
                f"{cause}, as have many others. In a spec, data.recording tells series apart, and "
                "`time: none` ignores the clock."
            )
        log.warning("%s. A new stretch begins after each such pair.", cause)
    return np.asarray(ties | np.roll(ties, 1) | np.roll(ties, -1))


def _spaced(line: Timeline, coarse: bool, expected: float | None) -> Timeline:
    """With its gaps, its step and whether that is even."""
    assert line.seconds is not None
    inside = ~line.starts
    steps = np.diff(line.seconds, prepend=line.seconds[0]) * inside
    if not steps.any():
        return line
    usual = float(np.quantile(steps[steps > 0], 0.5, method="lower"))
    if expected and np.mean(np.abs(steps[inside] / expected - 1) < 0.01) > 0.5 - _FEW:
        usual = expected
    elif not coarse and np.mean(near := np.abs(steps[inside] / usual - 1) < 0.6) > 1 - _FEW:
        usual = float(steps[inside][near].mean())  # the median of rounded stamps is off
    # A late stamp makes a long step too, but the rows after it are back in their places.
    offsets = np.pad(np.cumsum((steps / usual - 1) * inside), (3, 2), mode="edge")
    shift = np.convolve(offsets, np.array([1, 1, 1, -1, -1, -1]) / 3, mode="valid")
    gaps = (steps > _GAP * usual) & (coarse | (shift > 0.5) | (steps > (_GAP + 1) * usual))
    step = _mean(steps[inside & ~gaps], line.seconds)
    slowed = np.convolve(gaps, np.ones(2 * _SPAN)).max() == 2 * _SPAN  # gap after gap is another rate
    if coarse or (not slowed and _is_even(steps[inside & ~gaps] / step - 1)):
        return replace(line, starts=line.starts | gaps, step=step)
    gaps = steps > 3 * np.quantile(steps[inside], 0.75)
    step = _mean(steps[inside & ~gaps], line.seconds)
    return replace(line, starts=line.starts | gaps, step=step, even=False)


def _mean(steps: Floats, seconds: Floats) -> float:
    """The mean step, with no more digits than the stamps bear out."""
    mean = float(steps.mean())
    doubt = 2 * steps.std() / len(steps) ** 0.75 + np.spacing(np.abs(seconds).max())
    rounded = (float(f"{mean:.{digits}g}") for digits in range(1, 18))
    return next(value for value in rounded if abs(value - mean) <= min(doubt, mean / 100))


def _is_even(errors: Floats) -> bool:
    """From each step's error, as a share of the mean step."""
    spans = np.convolve(errors, np.ones(min(_SPAN, len(errors))), mode="valid")
    bounded = len(errors) > 2 * _SPAN and np.sqrt(np.mean(spans**2)) <= _STRAY
    return bool(np.abs(spans).max() <= _OTHER_RATE and (bounded or np.sqrt(np.mean(errors**2)) <= _JITTER))
