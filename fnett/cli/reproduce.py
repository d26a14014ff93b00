"""`fnett reproduce`."""

import sys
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
    from fnett.report.claims import ClaimFile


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

    A claim that does not hold is a finding and no error. Public data is looked for under FNETT_DATA.
    """
    from fnett.experiment.results import read_json
    from fnett.files import write_file
    from fnett.report import claim_pages
    from fnett.report.claims import read_claims
    from fnett.report.verdicts import ABSENT, judge

    file = _chosen(read_claims(folder / "claims"), only)
    experiments = _train(file, folder, out, jobs)
    judgements = [judge(claim, experiments, folder) for claim in file.claims]
    record_path = folder / "claims" / "recorded.json"
    recorded = read_json(record_path) if record_path.exists() else {}
    if record:
        recorded |= {j.claim.id: j.record() for j in judgements if j.verdict != ABSENT}
        write_file(record_path, json_text(recorded))
        recorded = read_json(record_path)
    departures = {j.claim.id: j.departures(recorded.get(j.claim.id)) for j in judgements}

    tables = [
        claim_pages.score_grid(t, experiments) for t in file.tables if experiments.keys() >= set(t.specs)
    ]
    rows = claim_pages.claim_rows(judgements, departures)
    out.mkdir(parents=True, exist_ok=True)
    write_file(out / "claims.json", json_text(rows))
    write_file(
        out / "claims.csv",
        rows_csv([row | {"checks": claim_pages.checks_text(row["checks"])} for row in rows]),
    )
    write_file(out / "claims.md", claim_pages.claims_page(judgements, tables))
    for grid in tables:
        print_grid(grid)
        write("\n")
    print_grid(claim_pages.verdict_grid(judgements))
    note(f"Figures and findings are in {out / 'claims.md'}.")
    if moved := [f"  {claim}: {text}" for claim, texts in departures.items() for text in texts]:
        note("\n".join(["These depart from the record:", *moved]))
        sys.exit(1)


def _chosen(file: "ClaimFile", only: tuple[str, ...]) -> "ClaimFile":
    ids = [claim.id for claim in file.claims]
    for prefix in only:
        if not any(name.startswith(prefix) for name in ids):
            raise InputError(f"no claim's id starts with {prefix!r}; {suggest(prefix, ids)}")
    return file.model_copy(update={"claims": [c for c in file.claims if not only or c.id.startswith(only)]})


def _train(file: "ClaimFile", folder: Path, out: Path, jobs: int | None) -> dict[str, "Experiment"]:
    """The results of each spec that a claim names and whose data is present."""
    from fnett.data.source import MissingDataError
    from fnett.experiment.design import load_design
    from fnett.experiment.plan import make_plan
    from fnett.experiment.runner import RunOptions, run_plan

    specs = dict.fromkeys(m.spec for claim in file.claims for check in claim.checks for m in check.measures)
    experiments = {}
    for spec in specs:
        try:
            plan = make_plan(load_design(folder / spec, file.set.get(spec)))
        except MissingDataError as error:
            note(f"Skipping {spec}: {error}")
            continue
        note(f"Training {spec} ({len(plan.jobs)} runs).")
        with progress_bar(plan.name, len(plan.jobs)) as advance:
            experiments[spec] = run_plan(plan, out / Path(spec).stem, RunOptions(jobs=jobs), advance)
    return experiments
