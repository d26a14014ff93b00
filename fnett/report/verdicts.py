"""Judging claims by results, and noticing when a verdict or a figure has moved."""

import math
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fnett.data.reading.reader import read_table
from fnett.errors import InputError
from fnett.experiment.model_file import read_model
from fnett.experiment.results import MODEL, Experiment, Row, scored_rows
from fnett.report.claims import Check, Claim, Measure
from fnett.tasks.contract import PredictOptions
from fnett.writing import setting_text

ABSENT = "data not present"
REFUTED = "not reproduced"
_SUMMARIES: dict[str, Callable[[Sequence[float]], float]] = {
    "median": statistics.median,
    "mean": statistics.fmean,
    "min": min,
    "max": max,
}


@dataclass(frozen=True)
class Figure:
    """A check's value, and the least and greatest of its runs. A ratio's runs are over the denominator."""

    check: Check
    value: float
    low: float
    high: float
    runs: int

    @property
    def passes(self) -> bool:
        least, most = self.check.at_least, self.check.at_most
        return (least is None or self.value >= least) and (most is None or self.value <= most)

    @property
    def rounded(self) -> float:
        """The value as it is recorded."""
        return float(f"{self.value:.6g}")

    def departs_from(self, recorded: float | None) -> bool:
        if recorded is None or not math.isfinite(self.value):
            return (recorded is None) == math.isfinite(self.value)
        low, high = sorted((recorded / self.check.tolerance, recorded * self.check.tolerance))
        return not low - self.check.slack <= self.rounded <= high + self.check.slack


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    figures: Sequence[Figure]
    """Empty where the data is not present."""

    @property
    def verdict(self) -> str:
        if not self.figures:
            return ABSENT
        passes = [figure.passes for figure in self.figures if figure.check.judged]
        if not (all(passes) if self.claim.needs == "all" else 2 * sum(passes) > len(passes)):
            return REFUTED
        return "reproduced" if self.claim.data == "published" else "holds on stand-in data"

    def record(self) -> dict[str, Any]:
        figures = {figure.check.what: figure.rounded for figure in self.figures if figure.check.judged}
        return {"verdict": self.verdict, "figures": figures}

    def departures(self, recorded: Mapping[str, Any] | None) -> list[str]:
        """How this differs from the record. Absent data is no departure."""
        if self.verdict == ABSENT:
            return []
        if recorded is None:
            return ["it has no recorded verdict"]
        moved = [
            f"{figure.check.what} is {figure.value:.4g}, recorded as {before}"
            for figure in self.figures
            if figure.check.judged
            and figure.departs_from(before := recorded["figures"].get(figure.check.what))
        ]
        if self.verdict != recorded["verdict"]:
            moved.insert(0, f"the verdict is {self.verdict!r}, recorded as {recorded['verdict']!r}")
        return moved


def judge(claim: Claim, experiments: Mapping[str, Experiment], folder: Path) -> Judgement:
    """`experiments` has the results of each spec whose data is present."""
    if any(measure.spec not in experiments for check in claim.checks for measure in check.measures):
        return Judgement(claim, ())
    figures = []
    for check in claim.checks:
        (value, values), *others = (
            measured(measure, experiments[measure.spec], folder) for measure in check.measures
        )
        divisor = others[0][0] if others else 1.0
        scale = 1 / divisor if divisor else math.inf
        figures.append(Figure(check, value * scale, min(values) * scale, max(values) * scale, len(values)))
    return Judgement(claim, figures)


def measured(measure: Measure, experiment: Experiment, folder: Path) -> tuple[float, list[float]]:
    """A measure's summary and the values behind it. A failed run makes it NaN, which passes no check."""
    rows = [
        row
        for row in experiment.rows
        if row["trainer"] == measure.trainer
        and all(setting_text(row.get(key)) == value for key, value in measure.where.items())
    ]
    rows = scored_rows(rows)
    if not rows:
        raise InputError(f"{measure.spec} has no runs of {measure.trainer!r} with {measure.where}")
    values = [value for row in rows for value in _values(measure, row, experiment, folder)]
    if any(map(math.isnan, values)):
        return math.nan, [math.nan]
    if measure.equals is not None:
        values = [float(value == measure.equals) for value in values]
    return _SUMMARIES[measure.summary](values), values


def _values(measure: Measure, row: Row, experiment: Experiment, folder: Path) -> list[float]:
    if row["status"] == "failed":
        return [math.nan]
    if measure.predict:
        saved = read_model(experiment.run_folder(row) / MODEL)
        table = read_table(folder / measure.predict, saved.task.columns)
        return [
            float(value) for value in saved.task.predict(saved.model, table, PredictOptions())[measure.column]
        ]
    if measure.column not in row:
        raise InputError(f"the results of {measure.trainer} in {measure.spec} have no {measure.column}")
    return [math.inf if row[measure.column] is None else float(row[measure.column])]  # None: it diverged
