"""Rows that sum up other rows. The arithmetic decides, so a class called Total is still data."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.data.reading.survey import Survey

Statistic = Callable[[Floats], Any]

_TOTAL = (
    r"(?:.*\b)?(?:sub)?total(?:e?s|e)?\b.*|sum|suma|soma|somme|summe|gesamt\w*|all|overall|"
    "合计|总计|小计|合計|總計|小計|합계|итого|всего|tổng|tổng cộng"
)
_NAMED: dict[str, tuple[Statistic, ...]] = {
    r"(?:means?|averages?|avg)\b.*|promedio|m[eé]dia|moyenne|mittel(?:wert)?|durchschnitt|平均值?|평균": (
        np.mean,
    ),
    r"m[eé]dian[ae]?": (np.median,),
    r"s\.?d|std|st\w*\.? ?dev\w*|desv.*|standardabw.*|[eé]cart.type": (np.std, lambda v: np.std(v, ddof=1)),
    r"var(?:iance)?": (np.var, lambda v: np.var(v, ddof=1)),
    r"sem?|st\w*\.? ?err\w*": (lambda v: np.std(v, ddof=1) / np.sqrt(len(v)),),
    r"m[ií]n(?:im\w+)?": (np.min,),
    r"m[aá]x(?:im\w+)?": (np.max,),
    r"n|count": (len,),
}
_LAST_ROWS = 12
_LAST_UNNAMED_ROWS = 3
_FEWEST_ROWS = 3
_SLACK = 1e-3  # a total of exact values differs a little from the sum of their rounded cells
_FEWEST_STEPS = 15  # a smaller count may equal the sum of those above it by chance
_CHANCE = 1e-4


@np.errstate(all="ignore")  # a huge cell is refused later, if its column is used
def summary_rows(survey: Survey) -> list[int]:
    """The totals, means and their like under a table, a total above it, and subtotals within it."""
    if not survey.numbers:
        return []
    rows = np.flatnonzero(survey.kept)
    within = _subtotals(survey, rows) if survey.textual else []
    rows = np.setdiff1d(rows, within) if within else rows
    for place in range(max(len(rows) - _LAST_ROWS, _FEWEST_ROWS), len(rows)):
        above, rest = _Above(survey, rows[:place]), rows[place:].tolist()
        begins = above.is_named_summary(rest[0])
        if begins or (len(rest) <= _LAST_UNNAMED_ROWS and above.is_plain_summary(rest[0])):
            more = [row for row in rest[1:] if above.is_named_summary(row) or above.is_any_statistic(row)]
            if len(more) == len(rest) - 1 or above.has_total(rest[0]):
                return [*within, rest[0], *more]
    return within


def _subtotals(survey: Survey, rows: Ints) -> list[int]:
    named = np.zeros(len(survey.kept), dtype=bool)
    for place in survey.textual:
        texts = survey.texts(place)
        named |= texts.str.fullmatch(f"(?:{_TOTAL}):?", case=False).to_numpy(dtype=bool)
    places = np.flatnonzero(named[rows]).tolist()
    if places == [0] and _Above(survey, rows[1:]).has_total(rows[0]):
        return [rows[0]]
    found: list[int] = []
    for before, place in zip([-1, *places], places, strict=False):
        if place == before + 1 or not _Above(survey, rows[before + 1 : place]).agrees(rows[place], np.sum):
            break
        found.append(rows[place])
    # All rows of that name but a grand total must add up, or it is a class.
    return found if len(found) >= max(len(places) - 1, 2) else []


class _Above:
    """The rows that a summary would be of."""

    def __init__(self, survey: Survey, rows: Ints) -> None:
        self.survey, self.rows = survey, rows

    def column(self, place: int, last: int = 0) -> Floats:
        rows, values = self.rows[-last:], self.survey.numbers[place]
        unbroken = len(rows) and rows[-1] - rows[0] < len(rows)  # then a million rows need no copy
        values = values[rows[0] : rows[-1] + 1] if unbroken else values[rows]
        return values if (finite := np.isfinite(values)).all() else values[finite]

    def matches(self, place: int, value: float, statistic: Statistic) -> bool:
        if len(column := self.column(place)) < (1 if statistic is np.sum else 2):
            return False
        slack = (_SLACK if statistic is np.sum else 1e-9) * abs(value)
        return bool(abs(statistic(column) - value) <= max(_rounding(value), slack) < np.inf)

    def agrees(self, row: int, statistic: Statistic, share: float = 0.5) -> bool:
        values = self.survey.values(row)
        count = sum(self.matches(place, value, statistic) for place, value in values.items())
        return any(values.values()) and count >= share * len(values)

    def is_named_summary(self, row: int) -> bool:
        """Whether a row has a name such as Total that no row above has, and numbers that bear it out."""
        cells, values = self.survey.cells(row), self.survey.values(row)
        for place in self.survey.textual:
            name = cells[place].rstrip(":. ").lower()
            named = [s for pattern, some in _NAMED.items() if re.fullmatch(pattern, name) for s in some]
            is_total = bool(re.fullmatch(_TOTAL, name))
            if not (named or is_total) or (self.survey.texts(place).iloc[self.rows] == cells[place]).any():
                continue
            if not values or any(self.agrees(row, statistic) for statistic in named):
                return True
            # A total that was not brought up to date is still far above the rows.
            stale = sum(self._towers(place, value) for place, value in values.items()) > len(values) / 2
            if is_total and (stale or self.agrees(row, np.sum) or self.agrees(row, np.mean, share=1)):
                return True
        return False

    def is_plain_summary(self, row: int) -> bool:
        """Whether a row's numbers alone show it to be one, whatever it is called."""
        return self.has_total(row) or self._has_means(row) or self.is_any_statistic(row, begins=True)

    def is_any_statistic(self, row: int, begins: bool = False) -> bool:
        """The first summary row also needs a word where a number belongs, as the evidence is weak."""
        if begins and not self.survey.words(row):
            return False
        statistics: list[Statistic] = [np.sum, *(statistic for some in _NAMED.values() for statistic in some)]
        return any(self.agrees(row, statistic, share=1) for statistic in statistics)

    def has_total(self, row: int) -> bool:
        values = self.survey.values(row)
        totals = [
            v for place, v in values.items() if self._towers(place, v) and self.matches(place, v, np.sum)
        ]
        telling = len(totals) > 2 or any(
            abs(total) > _FEWEST_STEPS * 2 * _rounding(total) for total in totals
        )
        return telling and 2 * len(totals) >= len(values)

    def _towers(self, place: int, value: float) -> bool:
        return all(abs(value) > 2.5 * np.abs(self.column(place, last)).max(initial=0) for last in (100, 0))

    def _has_means(self, row: int) -> bool:
        """The middle of a symmetric design is a mean by nature, and a coarse value may be one by chance."""
        chance = 1.0
        for place, value in self.survey.values(row).items():
            if not self.matches(place, value, np.mean):
                return False
            column = self.column(place)
            if abs((column.min() + column.max()) / 2 - value) > _rounding(value):
                chance *= min(2 * _rounding(value) / column.std(), 1)
        return chance < _CHANCE


def _rounding(value: float) -> float:
    """Half a unit of the last decimal that a value shows."""
    decimals = next((count for count in range(12) if round(float(value), count) == value), 12)
    return 0.501 * 10.0**-decimals
