"""`fnett reproduce`."""

import re
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fnett.cli.output import note, print_grid, write
from fnett.cli.train import jobs_option, progress_bar
from fnett.data.bundled import BUNDLED
from fnett.errors import InputError, suggest
from fnett.writing import json_text, rows_csv

if TYPE_CHECKING:
    from fnett.experiment.results import Experiment
    from fnett.report.claims import Claim, ClaimFile, Control
    from fnett.report.verdicts import Runs


@click.command()
@click.option(
    "--out",
    type=click.Path(path_type=Path, file_okay=False),
    default=Path("results/reproduce"),
    help="Where the runs and claims.csv, claims.json and claims.md go. Default: results/reproduce.",
)
@click.option("--only", metavar="ID", multiple=True, help="Only the claims whose id starts with this.")
@click.option(
    "--experiments",
    "folder",
    type=click.Path(path_type=Path, file_okay=False, exists=True),
    default=BUNDLED / "experiments",
    help="A copy of experiments/ to use in place of the bundled one.",
)
@click.option("--record", is_flag=True, help="Accept these verdicts and figures as the recorded ones.")
@jobs_option
def reproduce(out: Path, only: tuple[str, ...], folder: Path, record: bool, jobs: int | None) -> None:
    """Test the papers' claims, and exit 1 if a verdict or a figure departs from the recorded one.

    It also exits 1 if a claim holds for its control, whose runs are spoilt on purpose. A claim that does not
    hold is a finding and no error. Public data is looked for under FNETT_DATA.
    """
    from fnett.experiment.results import read_json
    from fnett.files import write_file
    from fnett.report import claim_pages
    from fnett.report.claims import read_claims
    from fnett.report.verdicts import ABSENT, judge

    file = _chosen(read_claims(folder / "claims"), only)
    training = _Training(file, folder, out, jobs)
    wanted = [run for claim in file.claims for run in claim.runs]
    shown = [table for table in file.tables if {spec for spec, _ in wanted} >= set(table.specs)]
    wanted += [(spec, label) for table in shown for spec in table.specs for label in table.trainers]
    runs = training.plain(wanted)
    judgements = []
    for claim in file.claims:
        controls = claim.controls if runs.keys() >= set(claim.runs) else ()
        judgements.append(
            judge(claim, runs, folder, [training.spoilt(claim, control) for control in controls])
        )
    record_path = folder / "claims" / "recorded.json"
    recorded = read_json(record_path) if record_path.exists() else {}
    if record:
        recorded |= {j.claim.id: j.record() for j in judgements if j.verdict != ABSENT}
        write_file(record_path, json_text(recorded))
        recorded = read_json(record_path)
    departures = {j.claim.id: j.faults + j.departures(recorded.get(j.claim.id)) for j in judgements}

    tables = [claim_pages.score_grid(t, runs) for t in shown if {spec for spec, _ in runs} >= set(t.specs)]
    rows = claim_pages.claim_rows(judgements, departures)
    out.mkdir(parents=True, exist_ok=True)
    write_file(out / "claims.json", json_text(rows))
    write_file(
        out / "claims.csv",
        rows_csv([row | {"checks": claim_pages.checks_text(row["checks"])} for row in rows]),
    )
    write_file(out / "claims.md", claim_pages.claims_page(judgements, tables))
    for grid in (*tables, *claim_pages.verdict_grids(judgements)):
        print_grid(grid)
        write("\n")
    note(f"Figures and findings are in {out / 'claims.md'}.")
    if moved := [f"  {claim}: {text}" for claim, texts in departures.items() for text in texts]:
        note("\n".join(["These depart from the record, or have a faulty control:", *moved]))
        sys.exit(1)


def _chosen(file: "ClaimFile", only: tuple[str, ...]) -> "ClaimFile":
    ids = [claim.id for claim in file.claims]
    for prefix in only:
        if not any(name.startswith(prefix) for name in ids):
            raise InputError(f"no claim's id starts with {prefix!r}; {suggest(prefix, ids)}")
    return file.model_copy(update={"claims": [c for c in file.claims if not only or c.id.startswith(only)]})


@dataclass
class _Training:
    """Runs just the trainers that claims measure, out of all that their specs have."""

    file: "ClaimFile"
    folder: Path
    out: Path
    jobs: int | None
    done: dict[str, "Experiment | None"] = field(default_factory=dict)

    def plain(self, wanted: Sequence[tuple[str, str]]) -> "Runs":
        """Those whose data is present."""
        runs: dict[tuple[str, str], Experiment] = {}
        for spec in dict.fromkeys(spec for spec, _ in wanted):
            labels = dict.fromkeys(label for own, label in wanted if own == spec)
            if experiment := self._run(spec, labels, {}, Path(spec).stem):
                runs |= {(spec, label): experiment for label in labels}
        return runs

    def spoilt(self, claim: "Claim", control: "Control") -> "Runs":
        runs = {}
        for spec, label in claim.runs:
            if change := control.change.get(label):
                settings = {key if "." in key else f"trainers.{label}.{key}": change[key] for key in change}
                words = " ".join([Path(spec).stem, label, *(f"{k} {v}" for k, v in change.items())])
                if experiment := self._run(
                    spec, [label], settings, "controls/" + re.sub(r"[^\w.]+", "-", words)
                ):
                    runs[spec, label] = experiment
        return runs

    def _run(
        self, spec: str, labels: Collection[str], settings: dict[str, str], name: str
    ) -> "Experiment | None":
        from fnett.data.source import MissingDataError
        from fnett.experiment.design import load_design
        from fnett.experiment.plan import make_plan
        from fnett.experiment.runner import RunOptions, run_plan

        if name in self.done:
            return self.done[name]
        design = load_design(self.folder / spec, self.file.set.get(spec, {}) | settings)
        candidates = [
            candidate for candidate in design.candidates if (candidate.sweep or candidate.label) in labels
        ]
        if lacking := set(labels) - {candidate.sweep or candidate.label for candidate in candidates}:
            raise InputError(f"{spec} has no trainer {min(lacking)!r}")
        try:
            plan = make_plan(replace(design, candidates=candidates))
        except MissingDataError as error:
            note(f"Skipping {spec}: {error}")
            return None
        note(f"Training {name} ({len(plan.jobs)} runs).")
        with progress_bar(plan.name, len(plan.jobs)) as advance:
            self.done[name] = run_plan(plan, self.out / name, RunOptions(jobs=self.jobs), advance)
        return self.done[name]
