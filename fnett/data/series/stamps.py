"""Dates and times of day, as seconds."""

import re
import warnings

import numpy as np
import pandas as pd

from fnett.arrays import Floats, Texts

DAY = 86_400.0

_TIME = r"(\d{1,3}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*([AP]M)?"
_MINUTES = r"\d+:\d\d[.,]\d+"
_DATE_AND_REST = r"^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d\d)\b[ T,]*(.*)$"
_FEWEST_WORKING_DAYS = 15  # three weeks with no weekend are no accident


def is_time_of_day(text: str) -> bool:
    return bool(re.fullmatch(_TIME, text, re.IGNORECASE))


def readings(stamps: Texts) -> dict[bool | None, Floats]:
    """The stamps in seconds, NaN where one cannot be read, by whether the day comes before the month.

    The only key is None where that does not arise.
    """
    texts = pd.Series(stamps, dtype=object)
    if is_time_of_day(stamps[0]):
        return {None: _past_midnights(_time_of_day(texts))}
    if re.match(r"\d+ days? ", stamps[0]):
        return {None: np.asarray(pd.to_timedelta(texts, errors="coerce").dt.total_seconds(), dtype=float)}
    if re.fullmatch(_MINUTES, stamps[0]):
        parts = texts.str.replace(",", ".").str.extract(r"^(\d+):(\d\d(?:\.\d+)?)$").astype(float)
        return {None: np.asarray(60 * parts[0] + parts[1], dtype=float)}
    if not re.match(_DATE_AND_REST, stamps[0]):
        if re.search(r":\d\d,\d", stamps[0]):
            texts = texts.str.replace(",", ".")
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            form = "ISO8601" if re.match(r"\d{4}", stamps[0]) else None
            return {None: _seconds(pd.to_datetime(texts, format=form, utc=True, errors="coerce"))}
    first, second, year, rest = (part for _, part in texts.str.extract(_DATE_AND_REST).items())
    dates, of_day = first + "/" + second + "/" + year, _time_of_day(rest.replace("", "0:00"))
    years = "%Y" if len(year.iloc[0]) == 4 else "%y"
    return {
        day_first: _seconds(pd.to_datetime(dates, format=form + years, utc=True, errors="coerce")) + of_day
        for day_first, form in ((True, "%d/%m/"), (False, "%m/%d/"))
    }


def has_only_working_days(seconds: Floats) -> bool:
    """Whether the stamps are a day apart, from Monday to Friday."""
    days = np.unique(seconds) / DAY
    daily = len(days) >= _FEWEST_WORKING_DAYS and np.median(np.diff(days)) == 1 and not (days % 1).any()
    return bool(daily and np.is_busday(days.astype(np.int64).astype("datetime64[D]")).all())


def without_weekends(seconds: Floats) -> Floats:
    days = (seconds // DAY).astype(np.int64).astype("datetime64[D]")
    return np.asarray(DAY * np.busday_count("1970-01-01", days), dtype=float)


def _seconds(dates: "pd.Series[pd.Timestamp]") -> Floats:
    return np.asarray((dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds(), dtype=float)


def _time_of_day(texts: "pd.Series[str]") -> Floats:
    parts = texts.str.upper().str.extract("^" + _TIME)
    hours, minutes = parts[0].astype(float), parts[1].astype(float)
    hours = hours.where(parts[3].isna(), hours % 12 + 12 * (parts[3] == "PM"))
    seconds = parts[2].fillna("0").astype(str).str.replace(",", ".").astype(float)
    return np.asarray(3600 * hours + 60 * minutes + seconds, dtype=float)


def _past_midnights(seconds: Floats) -> Floats:
    """A clock with no date that jumps by more than half a day has passed midnight."""
    return seconds if not (seconds < DAY).all() else np.unwrap(seconds, period=DAY)
