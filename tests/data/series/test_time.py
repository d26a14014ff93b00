"""Records as loggers write them. In any layout, the rows must reach a trainer as the plant made them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from fnett.data.encoder import Encoder
from fnett.data.records import Records
from fnett.data.series.rows import read_series
from fnett.data.series.stability import is_unstable
from fnett.data.source import Shape, load_source
from fnett.data.spec import DataSpec
from fnett.errors import InputError

ROWS = 200
RNG = np.random.default_rng(0)
STEPS = np.arange(ROWS)


def plant(seed=0, rows=ROWS):
    u = np.random.default_rng(seed).normal(size=rows)
    return pd.DataFrame({"u": u, "y": lfilter([0, 0.5], [1, -0.8], u)})


def read(frame, **spec):
    return read_series(load_source(DataSpec(targets=("y",), **spec), Path(), Shape(ordered=True), frame))


def assert_is_the_plant(series, stretches=1, rows=ROWS):
    records = series.records(Encoder.fitted(series.names[:-1], series.cells))
    assert (records.names, len(records), series.starts.sum()) == (("u", "y"), rows, stretches)
    later = np.flatnonzero(~series.starts)
    np.testing.assert_allclose(records.outputs[later, 0], records.values[later - 1] @ [0.5, 0.8], atol=1e-12)


def stamps(form, every="10min", start="2026-03-01 20:00"):
    return pd.date_range(start, periods=ROWS, freq=every).strftime(form)


CLOCKS = {
    "seconds": ({"time": STEPS * 0.1}, 0.1),
    "milliseconds by name": ({"Time (ms)": STEPS * 20}, 0.02),
    "milliseconds since 1970": ({"timestamp": 1_770_000_000_000 + STEPS * 250}, 0.25),
    "noisy stamps": ({"t": STEPS + RNG.uniform(-0.25, 0.25, ROWS)}, 1),
    "a sleeping loop": ({"t": RNG.uniform(0.9, 1.1, ROWS).cumsum()}, 1),
    "rounded": ({"t": np.round(STEPS / 60, 2)}, 1 / 60),
    "ISO": ({"when": stamps("%Y-%m-%dT%H:%M:%S")}, 600),
    "decimal comma": ({"when": stamps("%Y-%m-%d %H:%M:%S,%f", "100ms")}, 0.1),
    "minutes and seconds": ({"Time": [f"{k // 120:02}:{k % 120 / 2:04.1f}" for k in STEPS]}, 0.5),
    "durations": ({"elapsed": pd.to_timedelta(STEPS, unit="h").astype(str)}, 3600),
    "typed": ({"when": pd.date_range("2026-03-01", periods=ROWS, freq="h")}, 3600),
    "day first": ({"when": stamps("%d/%m/%Y %H:%M")}, 600),
    "month first": ({"when": stamps("%m/%d/%y %I:%M:%S %p")}, 600),
    "named months": ({"date": stamps("%d-%b-%Y %H:%M")}, 600),
    "past midnight": ({"when": stamps("%H:%M:%S", "2min")}, 120),
    "date and time": ({"Date": stamps("%d.%m.%Y", "h"), "Time": stamps("%H:%M", "h")}, 3600),
    "monthly": ({"when": stamps("%d/%m/%Y", "MS")}, 30.44 * 86400),
    "year and month": ({"month": stamps("%Y-%m", "MS")}, 30.44 * 86400),
    "working days": ({"when": stamps("%Y-%m-%d", "B")}, 86400),
    "digits of a date": ({"date": stamps("%Y%m%d", "D").astype(int)}, 86400),
}


@pytest.mark.parametrize("kind", CLOCKS)
@pytest.mark.parametrize("layout", ["in order", "newest first", "shuffled", "with gaps"])
def test_a_clock_gives_the_order_the_gaps_and_the_sample_time(kind, layout):
    columns, sample_time = CLOCKS[kind]
    frame = plant().assign(**columns)
    if layout == "shuffled" and kind in ("past midnight", "rounded", "noisy stamps"):
        frame = frame.iloc[np.r_[1, 0, 2:50, 52, 50, 51, 53:ROWS]]
    else:
        rows = {
            "in order": STEPS,
            "newest first": STEPS[::-1],
            "shuffled": np.random.default_rng(1).permutation(ROWS),
            "with gaps": np.r_[:40, 43:100, 120:ROWS],
        }
        frame = frame.iloc[rows[layout]]
    series = read(frame)
    assert_is_the_plant(series, 3 if layout == "with gaps" else 1, len(frame))
    assert series.sample_time == pytest.approx(sample_time, rel=0.011)
    assert list(series.labels) == ["row", *columns]
    np.testing.assert_array_equal(frame["y"].to_numpy()[series.labels["row"]], series.outputs[:, 0])


def test_one_missing_row_is_a_gap_among_jitter():
    frame = plant().assign(t=STEPS + RNG.normal(0, 0.05, ROWS)).drop(index=[70, 150])
    assert_is_the_plant(read(frame), 3, ROWS - 2)


def test_a_clock_that_ticks_more_slowly_than_the_rows_keeps_their_order():
    frame = plant().assign(when=stamps("%Y-%m-%d %H:%M:%S", "200ms"))
    for rows in (frame, frame[::-1]):
        assert_is_the_plant(series := read(rows))
        assert series.sample_time == pytest.approx(0.2, rel=0.03)


@pytest.mark.parametrize("timed", [True, False])
def test_interleaved_recordings_are_sorted_apart(timed):
    both = pd.concat([plant(seed).assign(t=STEPS, rig=rig) for seed, rig in enumerate("AB")]).sort_index()
    assert_is_the_plant(read(both if timed else both.drop(columns="t"), recording="rig"), 2, 2 * ROWS)
    if timed:
        with pytest.raises(InputError, match=r"line 3: .* 'rig' tells them apart"):
            read(both)


@pytest.mark.parametrize("jitter", [0, 0.05])
def test_a_clock_that_begins_again_begins_a_stretch(jitter):
    runs = [plant(seed).assign(time=STEPS + RNG.normal(0, jitter, ROWS)) for seed in range(3)]
    assert_is_the_plant(read(pd.concat(runs)), 3, 3 * ROWS)


def test_a_row_that_was_written_twice_counts_once_and_rows_that_disagree_are_set_apart():
    frame = plant().assign(time=STEPS).iloc[np.r_[:50, 49:ROWS]].reset_index(drop=True)
    assert_is_the_plant(read(frame))
    frame.loc[50, "y"] += 1
    assert_is_the_plant(read(frame), 4, ROWS + 1)
    with pytest.raises(InputError, match=r"lines \d+ and \d+: two rows have the same time"):
        read(plant().assign(time=np.sort(RNG.integers(0, 40, ROWS) ** 2 // 9)), time="time")


@pytest.mark.parametrize("every", ["10min", "30min", "h"])
def test_the_end_of_summer_time_mixes_no_rows(every):
    local = pd.date_range("2026-10-24 20:00", periods=ROWS, freq=every, tz="Europe/Madrid")
    series = read(plant().assign(when=local.strftime("%Y-%m-%d %H:%M")))
    assert_is_the_plant(series, series.starts.sum())
    assert series.starts.sum() <= 6


def test_a_row_that_lacks_a_value_ends_a_stretch_and_one_that_lacks_its_time_does_not():
    frame = plant().assign(time=STEPS.astype(float))
    frame.loc[30, "u"] = frame.loc[90, "time"] = np.nan
    assert_is_the_plant(read(frame), 2, ROWS - 1)


def test_dates_that_could_be_read_two_ways_are_refused_until_the_spacing_is_given():
    frame = plant(rows=12).assign(date=[f"{day:02}/01/2026" for day in range(1, 13)])
    with pytest.raises(InputError, match=r"day or the month first.*data\.sample_time"):
        read(frame)
    assert read(frame, sample_time=86400).clock.day_first is True
    assert read(frame, sample_time=30 * 86400).clock.day_first is False


@pytest.mark.parametrize(
    "column", [{"T": 20 + RNG.exponential(size=ROWS).cumsum()}, {"remaining": STEPS[::-1] * 0.5}]
)
def test_an_unused_column_that_only_rises_or_falls_is_no_clock(column):
    series = read(plant().assign(**column), inputs=("u",))
    assert series.clock is None
    assert_is_the_plant(series)


def test_the_clock_can_be_named_ignored_or_given_its_unit():
    frame = plant().assign(odo=STEPS * 5)[::-1]
    assert_is_the_plant(series := read(frame, time="odo", sample_time=0.005))
    assert (series.sample_time, series.clock.unit) == (0.005, 0.001)
    assert_is_the_plant(read(plant().assign(time=STEPS[::-1]), time="none"))


def slow_wave(seconds):
    return pd.DataFrame({"time": seconds, "u": np.sin(seconds / 15), "y": np.cos(seconds / 20)})


UNEVEN = {
    "at random": RNG.uniform(0.3, 1.7, ROWS).cumsum(),
    "slower at the end": np.r_[np.arange(160), 160 + np.arange(40) * 2],
    "faster at the end": np.r_[np.arange(185), 185 + np.arange(15) / 2],
}


@pytest.mark.parametrize("kind", UNEVEN)
def test_uneven_sampling_is_resampled_where_that_is_sound_and_else_refused(kind):
    series = read(slow_wave(UNEVEN[kind]))
    expected = slow_wave(UNEVEN[kind][0] + series.sample_time * np.arange(len(series)))
    np.testing.assert_allclose(series.outputs[:, 0], expected["y"], atol=2e-3)
    np.testing.assert_allclose(series.cells.values[:, 0], expected["u"], atol=2e-3)
    rough = plant().assign(time=UNEVEN[kind])
    with pytest.raises(InputError, match=r"unevenly sampled, and 'u' changes too much.*data\.sample_time"):
        read(rough)
    assert read(rough, sample_time=1).sample_time == 1


def closed_loop(pole, noise):
    rng, y, u = np.random.default_rng(0), [0.0], []
    for _ in range(600):
        u.append(rng.normal() - 1.2 * y[-1])
        y.append(pole * y[-1] + 0.5 * u[-1] + noise * rng.normal())
    return Records.of(np.array(u)[:, None], np.array(y[:-1])[:, None])


@pytest.mark.parametrize("noise", [0, 0.05])
@pytest.mark.parametrize(("pole", "unstable"), [(0.9, False), (1.0, False), (1.03, True), (1.3, True)])
def test_a_plant_under_feedback_is_known_to_be_unstable(pole, unstable, noise):
    assert is_unstable(closed_loop(pole, noise)) == unstable
