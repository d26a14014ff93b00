"""Judged claims as rows for programs and as a page for people."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fnett.report.claims import Check, Measure, ScoreTable
from fnett.report.grid import Grid, markdown_text, number
from fnett.report.verdicts import Figure, Judgement, Runs, measured

_INTRODUCTION = """\
# The papers' claims

`fnett reproduce` writes this page. Each claim, the specs that test it and its criterion are in
`experiments/claims/`. The kind of data limits what a verdict can say:

- **published**: the source's own data or parameters. A claim that holds is `reproduced`.
- **reconstructed**: rebuilt from the source's outline. A claim can only hold `on stand-in data`.
- **synthetic**: invented here, as the source's data is unpublished. It cannot confirm the source's figure.

A figure that rests on data which nobody else has is `not testable`. The goals that fnett set itself are
`met` or `missed`, and say nothing about the papers.

The papers mostly make their claims in words, such as "similar" or "far more". The bounds that stand for
those words are this project's reading. They were written with results in view, so each figure is printed
beside its bound.

Every claim has a control: the same runs, spoilt on purpose, for instance by switching learning off. The
claim's checks must fail the control, or `fnett reproduce` exits with status 1.

A figure is the median over runs unless its check says otherwise, and the range is that of the runs.
Cost is judged by counted multiply-adds; times are only shown.
"""
_KINDS = {
    "paper": "The four papers' own claims",
    "other": "Other authors' figures",
    "goal": "fnett's goals against benchmarks",
}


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
            {"claim": claim.id, "kind": claim.kind, "source": claim.source, "statement": claim.statement}
            | {key: first.get(key) for key in ("what", "figure", "low", "high", "criterion")}
            | {"data": claim.data, "verdict": judgement.verdict, "finding": claim.finding}
            | {"controls": " ".join(_controls(judgement))}
            | {"departures": "; ".join(departures.get(claim.id, ())), "checks": checks}
        )
    return rows


def checks_text(checks: Sequence[Mapping[str, Any]]) -> str:
    return "; ".join(f"{c['what']}: {number(c['figure'])} ({c['criterion'] or 'only shown'})" for c in checks)


def _controls(judgement: Judgement) -> list[str]:
    sentences = []
    for control, spoilt in judgement.controls:
        pairs = zip(judgement.figures, spoilt.figures, strict=True)
        failed = [(own, other) for own, other in pairs if own.check.judged and not other.passes]
        if not judgement.rejects(control, spoilt):
            sentences.append(f"Control ({control.what}): THE CHECKS DO NOT NOTICE IT.")
            continue
        # The most telling is a check that the true runs pass.
        _, figure = max(failed, key=lambda pair: (pair[0].passes, pair[0].value != pair[1].value))
        sentences.append(
            f'Control ({control.what}): fails, with {number(figure.value)} for "{figure.check.what}".'
        )
    return sentences


def verdict_grids(judgements: Sequence[Judgement]) -> list[Grid]:
    """One for each kind of claim, as the kinds are never counted together."""
    grids = []
    for kind, title in _KINDS.items():
        if own := [j for j in judgements if j.claim.kind == kind]:
            rows = [(j.claim.id, j.claim.statement, j.claim.data, j.verdict) for j in own]
            counts = ", ".join(
                f"{verdict}: {n}" for verdict, n in Counter(j.verdict for j in own).most_common()
            )
            header, notes = ("claim", "statement", "data", "verdict"), [f"Of {len(own)}, {counts}."]
            grids.append(Grid(title, header, rows, text_columns=4, notes=notes))
    return grids


def score_grid(table: ScoreTable, runs: Runs) -> Grid:
    labels = table.trainers or tuple(dict.fromkeys(label for spec, label in runs if spec in table.specs))

    def cell(spec: str, label: str) -> str:
        measure = Measure(spec=spec, trainer=label, column=table.column)
        return f"{measured(measure, runs):.2e}" if (spec, label) in runs else ""

    rows = [[Path(spec).stem, *(cell(spec, label) for label in labels)] for spec in table.specs]
    return Grid(table.title, ["experiment", *labels], rows, notes=[table.note] if table.note else [])


def claims_page(judgements: Sequence[Judgement], tables: Sequence[Grid]) -> str:
    parts = [_INTRODUCTION, *(grid.markdown() for grid in (*verdict_grids(judgements), *tables))]
    for judgement in judgements:
        claim = judgement.claim
        specs = dict.fromkeys(f"`{measure.spec}`" for check in claim.checks for measure in check.measures)
        parts.append(f"## {markdown_text(claim.id)}: {judgement.verdict}\n")
        parts.append(
            f"{markdown_text(claim.source)}: {markdown_text(claim.statement)}\n"
            f"Tested on {claim.data} data by {', '.join(specs)}."
            f"{' It must hold on more than half of the examples.' if claim.needs == 'most' else ''}\n"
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
        parts += [f"{markdown_text(sentence)}\n" for sentence in _controls(judgement)]
        if claim.finding:
            parts.append(f"{markdown_text(claim.finding)}\n")
    return "\n".join(parts)
