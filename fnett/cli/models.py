"""Commands that use a trained model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from fnett.cli.output import print_frame, write
from fnett.report.grid import printable
from fnett.writing import frame_csv

Command = TypeVar("Command", bound=Callable[..., Any])
_MOST_ROWS = 500


def model_argument(command: Command) -> Command:
    """MODEL and --trainer, as the parameters `model` and `trainer`."""
    command = click.option("--trainer", metavar="LABEL", help="Which model, where MODEL has several.")(
        command
    )
    return click.argument("model", type=click.Path(path_type=Path))(command)


def reading_options(command: Command) -> Command:
    """What settles a doubt about a file, as parameters named after the fields of `ReadOptions`."""
    for option in (
        click.option("--sheet", help="The sheet of an .xlsx file."),
        click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
        click.option(
            "--separator", type=click.Choice([",", ";", "|", "tab", "space"]), help="Between cells."
        ),
        click.option("--encoding", help="The text encoding, such as cp1252 or gbk."),
        click.option(
            "--columns",
            metavar="A,B",
            callback=lambda _context, _option, names: names and tuple(map(str.strip, names.split(","))),
            help="Names for the columns of a file with no header.",
        ),
    ):
        command = option(command)
    return command


@click.command()
@model_argument
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--cuts", is_flag=True, help="fuzzy: add every alpha-cut.")
@click.option("--explain", is_flag=True, help="classify, regress: add each row's strongest rules.")
@click.option("--warmup", type=click.IntRange(0), help="identify: how many first rows give measured outputs.")
@click.option(
    "--horizon", type=click.IntRange(1), help="identify: predict this many steps ahead, not a free run."
)
@reading_options
def predict(model: Path, trainer: str | None, file: Path, **options: Any) -> None:
    """Write CSV with one prediction for each row of FILE.

    MODEL is a run's folder, or an experiment's folder, which means the first seed's final model.
    """
    from fnett.trained import load

    write(frame_csv(load(model, trainer).predict(file, **options)))


@click.command()
@model_argument
@click.option("--format", "form", type=click.Choice(["table", "csv"]), default="table")
def show(model: Path, trainer: str | None, form: str) -> None:
    """Print a model's weights, rules or map units, or export them as CSV."""
    from fnett.trained import load

    exhibit = load(model, trainer).show()
    if form == "csv":
        write(frame_csv(exhibit.export))
        return
    write("".join(f"{printable(line)}\n" for line in exhibit.lines))
    if exhibit.table is not None:
        print_frame(exhibit.table.head(_MOST_ROWS))
        if len(exhibit.table) > _MOST_ROWS:
            write(f"{len(exhibit.table) - _MOST_ROWS:,} more rows are left out: --format csv has them all.\n")
