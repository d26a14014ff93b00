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
from fnett.report.claims import Check, Claim, Control, Measure
from fnett.tasks.contract import PredictOptions
from fnett.writing import setting_text

Runs = Mapping[tuple[str, str], Experiment]
"""For a spec and a trainer's label, the results that hold its runs."""

ABSENT = "data not present"
UNTESTABLE = "not testable"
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
    controls: Sequence[tuple[Control, "Judgement"]] = ()

    @property
    def holds(self) -> bool:
        examples: dict[str, bool] = {}
        for figure in self.figures:
            if figure.check.judged:
                name = figure.check.example or figure.check.what
                examples[name] = examples.get(name, True) and figure.passes
        passes = list(examples.values())
        return all(passes) if self.claim.needs == "all" else 2 * sum(passes) > len(passes)

    @property
    def verdict(self) -> str:
        if not self.figures:
            return ABSENT
        if not self.claim.testable:
            return UNTESTABLE
        if self.claim.kind == "goal":
            return "met" if self.holds else "missed"
        if not self.holds:
            return "not reproduced"
        return "reproduced" if self.claim.data == "published" else "holds on stand-in data"

    def rejects(self, control: Control, spoilt: "Judgement") -> bool:
        """Whether a control fails the claim. Where the true runs fail it too, that alone would show nothing,
        so of the checks that they pass and that the control touches, it must fail one.
        """
        passed = [
            other.passes
            for own, other in zip(self.figures, spoilt.figures, strict=True)
            if own.check.judged
            and own.passes
            and any(m.trainer in control.change for m in own.check.measures)
        ]
        return not spoilt.holds and not (passed and all(passed))

    @property
    def faults(self) -> list[str]:
        """Of the controls. One whose runs crashed fails every check, and so tests none."""
        found = []
        for control, spoilt in self.controls:
            if any(math.isnan(figure.low) for figure in spoilt.figures if figure.check.judged):
                found.append(f"the control did not run: {control.what}")
            elif not self.rejects(control, spoilt):
                found.append(f"its checks do not notice the control: {control.what}")
        return found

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


def judge(claim: Claim, runs: Runs, folder: Path, spoilt: Sequence[Runs] = ()) -> Judgement:
    """`runs` has all whose data is present, and `spoilt` has those that each control changes."""
    if not runs.keys() >= set(claim.runs):
        return Judgement(claim, ())
    figures = []
    for check in claim.checks:
        sides = [_rows(measure, runs) for measure in check.measures]
        if check.at_equal is not None:
            sides = _at_equal_error(sides, check.at_equal, check.of.column)
        (value, values), *others = (
            _summarised(measure, rows, runs, folder)
            for measure, rows in zip(check.measures, sides, strict=True)
        )
        divisor = others[0][0] if others else 1.0
        scale = 1 / divisor if divisor else math.inf
        ratio = value / divisor if divisor else value * scale
        figures.append(Figure(check, ratio, min(values) * scale, max(values) * scale, len(values)))
    controls = zip(claim.controls, spoilt, strict=False)
    return Judgement(claim, figures, [(c, judge(claim, {**runs, **own}, folder)) for c, own in controls])


def measured(measure: Measure, runs: Runs) -> float:
    return _summarised(measure, _rows(measure, runs), runs, Path())[0]


def _rows(measure: Measure, runs: Runs) -> list[Row]:
    experiment = runs[measure.spec, measure.trainer]
    rows = [
        row
        for row in experiment.rows
        if measure.trainer in (row["trainer"], experiment.manifest["trainers"][row["trainer"]]["sweep"])
        and all(setting_text(row.get(key)) == value for key, value in measure.where.items())
    ]
    if not rows:
        raise InputError(f"{measure.spec} has no runs of {measure.trainer!r} with {measure.where}")
    return scored_rows(rows)


def _at_equal_error(sides: list[list[Row]], error: str, cost: str) -> list[list[Row]]:
    """For each side and seed, its cheapest run that is as good as the worse side's best."""

    def error_of(row: Row) -> float:
        return math.inf if row.get(error) is None else float(row[error])

    cheapest: list[list[Row]] = [[] for _ in sides]
    for seed in dict.fromkeys(row["seed"] for row in sides[0]):
        tried = [[row for row in rows if row["seed"] == seed] for rows in sides]
        level = max(min(map(error_of, rows)) for rows in tried)
        for kept, rows in zip(cheapest, tried, strict=True):
            reaching = (row for row in rows if error_of(row) <= level)
            kept.append(min(reaching, key=lambda row: row.get(cost, math.inf)))
    return cheapest


def _summarised(measure: Measure, rows: list[Row], runs: Runs, folder: Path) -> tuple[float, list[float]]:
    """A measure's summary and the values behind it. A failed run makes it NaN, which passes no check."""
    experiment = runs[measure.spec, measure.trainer]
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
