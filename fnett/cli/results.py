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


@click.command()
@folders_argument
@click.option(
    "--out", type=click.Path(path_type=Path, dir_okay=False), help="Default: report.html in the first DIR."
)
@click.option(
    "--figures",
    metavar="FOLDER",
    type=click.Path(path_type=Path, file_okay=False),
    help="Also write each figure to a file of its own in this folder.",
)
@click.option(
    "--figure-format", type=click.Choice(["svg", "pdf", "png"]), default="svg", help="Of those files."
)
def report(folders: tuple[Path, ...], out: Path | None, figures: Path | None, figure_format: str) -> None:
    """Write one self-contained HTML page with the tables and plots of each DIR."""
    from fnett.experiment.results import read_experiments
    from fnett.files import write_drawings, write_output

    experiments = read_experiments(folders)

    from fnett.report.figures import pictures
    from fnett.report.page import figure_files, page

    formats = list(dict.fromkeys(["svg", figure_format] if figures else ["svg"]))
    drawn = [(experiment, pictures(experiment, formats)) for experiment in experiments]
    html = page(drawn).encode(errors="replace")
    files = (
        {figures / name: content for name, content in figure_files(drawn, figure_format)} if figures else {}
    )
    if out is None:
        out = next(folder for folder in folders if folder.is_dir()) / "report.html"
        write_drawings(files | {out: html})
    else:
        write_drawings(files)
        write_output(out, html)
    write(f"{out}\n")
