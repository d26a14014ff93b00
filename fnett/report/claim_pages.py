"""Judged claims as rows for programs and as a page for people."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fnett.experiment.results import Experiment
from fnett.report.claims import Check, Measure, ScoreTable
from fnett.report.grid import Grid, markdown_text, number
from fnett.report.verdicts import Figure, Judgement, measured

_INTRODUCTION = """\
# The papers' claims

`fnett reproduce` writes this page. Each claim, the specs that test it and its criterion are in
`experiments/claims/`. The kind of data limits what a verdict can say:

- **published**: the source's own data or parameters. A claim that holds is `reproduced`.
- **reconstructed**: rebuilt from the source's outline. A claim can only hold `on stand-in data`.
- **synthetic**: invented here, as the source's data is unpublished. It cannot confirm the source's figure.

A figure is the median over runs unless its check says otherwise, and the range is that of the runs.
Cost is judged by counted multiply-adds; times are only shown.
"""


def _criterion(check: Check) -> str:
    bounds = (("at least", check.at_least), ("at most", check.at_most))
    return " and ".join(f"{words} {number(bound)}" for words, bound in bounds if bound is not None)


def _range(figure: Figure) -> str:
    return "" if figure.low == figure.high else f"{number(figure.low, 3)} to {number(figure.high, 3)}"


def claim_rows(judgements: Sequence[Judgement], departures: Mapping[str, list[str]]) -> list[dict[str, Any]]:
    """One row a claim. Its first check gives `figure`, and `checks` has them all."""
    rows = []
    for judgement in judgements:
        claim, figures = judgement.claim, judgement.figures
        checks = [
            {
                "what": figure.check.what,
                "figure": figure.value,
                "low": figure.low,
                "high": figure.high,
                "runs": figure.runs,
                "criterion": _criterion(figure.check),
                "passes": figure.passes if figure.check.judged else None,
            }
            for figure in figures
        ]
        first = (
            checks[0] if checks else {"what": claim.checks[0].what, "criterion": _criterion(claim.checks[0])}
        )
        rows.append(
            {"claim": claim.id, "source": claim.source, "statement": claim.statement}
            | {key: first.get(key) for key in ("what", "figure", "low", "high", "criterion")}
            | {"data": claim.data, "verdict": judgement.verdict, "finding": claim.finding}
            | {"departures": "; ".join(departures.get(claim.id, ())), "checks": checks}
        )
    return rows


def checks_text(checks: Sequence[Mapping[str, Any]]) -> str:
    return "; ".join(f"{c['what']}: {number(c['figure'])} ({c['criterion'] or 'only shown'})" for c in checks)


def verdict_grid(judgements: Sequence[Judgement]) -> Grid:
    rows = [(j.claim.id, j.claim.statement, j.claim.data, j.verdict) for j in judgements]
    return Grid("", ("claim", "statement", "data", "verdict"), rows, text_columns=4)


def score_grid(table: ScoreTable, experiments: Mapping[str, Experiment]) -> Grid:
    labels = list(
        dict.fromkeys(label for spec in table.specs for label in experiments[spec].manifest["trainers"])
    )

    def cell(spec: str, label: str) -> str:
        if label not in experiments[spec].manifest["trainers"]:
            return ""
        measure = Measure(spec=spec, trainer=label, column=table.column)
        return number(measured(measure, experiments[spec], Path())[0], 3)

    rows = [[experiments[spec].name, *(cell(spec, label) for label in labels)] for spec in table.specs]
    return Grid(table.title, ["experiment", *labels], rows, notes=[table.note] if table.note else [])


def claims_page(judgements: Sequence[Judgement], tables: Sequence[Grid]) -> str:
    parts = [_INTRODUCTION, verdict_grid(judgements).markdown(), *(grid.markdown() for grid in tables)]
    for judgement in judgements:
        claim = judgement.claim
        specs = dict.fromkeys(f"`{measure.spec}`" for check in claim.checks for measure in check.measures)
        parts.append(f"## {markdown_text(claim.id)}: {judgement.verdict}\n")
        parts.append(
            f"{markdown_text(claim.source)}: {markdown_text(claim.statement)}\n"
            f"Tested on {claim.data} data by {', '.join(specs)}."
            f"{' Most of the checks must pass.' if claim.needs == 'most' else ''}\n"
        )
        rows = [
            (
                figure.check.what,
                _criterion(figure.check) or "only shown",
                number(figure.value),
                _range(figure),
                ("yes" if figure.passes else "no") if figure.check.judged else "",
            )
            for figure in judgement.figures
        ]
        if rows:
            parts.append(Grid("", ("check", "criterion", "figure", "range", "passes"), rows, 2).markdown())
        if claim.finding:
            parts.append(f"{markdown_text(claim.finding)}\n")
    return "\n".join(parts)
