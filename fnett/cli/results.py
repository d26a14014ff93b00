"""Commands that read results and train nothing."""

from pathlib import Path

import click

from fnett.cli.output import print_comparison, write

folders_argument = click.argument(
    "folders", metavar="DIR...", nargs=-1, required=True, type=click.Path(path_type=Path)
)


@click.command()
@folders_argument
@click.option(
    "--format", "form", type=click.Choice(["table", "csv", "json", "markdown", "latex"]), default="table"
)
def compare(folders: tuple[Path, ...], form: str) -> None:
    """Compare the trainers in each DIR, or in the folders directly under it."""
    from fnett.experiment.results import read_experiments
    from fnett.report import comparison
    from fnett.report.tables import comparison_grids
    from fnett.writing import json_text, rows_csv

    rankings = comparison.compare(read_experiments(folders))
    if form == "table":
        print_comparison(rankings)
    elif form in ("csv", "json"):
        records = comparison.records(rankings)
        write(rows_csv(records) if form == "csv" else json_text(records))
    else:
        grids = comparison_grids(rankings)
        write("\n".join(grid.markdown() if form == "markdown" else grid.latex() for grid in grids))
