"""Commands that use a trained model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from fnett.cli.output import print_frame, print_grid, write
from fnett.files import write_output
from fnett.report.grid import Grid, column_format, printable
from fnett.writing import frame_csv

Command = TypeVar("Command", bound=Callable[..., Any])
_MOST_ROWS = 500

plugin_option = click.option(
    "--plugin",
    "plugins",
    metavar="FILE.py",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Also offer the trainers and models that this file defines.",
)
out_option = click.option(
    "--out",
    type=click.Path(path_type=Path, dir_okay=False),
    help="Write to this file, not to standard output.",
)


def model_argument(command: Command) -> Command:
    """MODEL, --trainer and --plugin, as the parameters `model`, `trainer` and `plugins`."""
    command = plugin_option(command)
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
@click.option(
    "--one-recording", is_flag=True, help="identify: FILE needs no column that tells recordings apart."
)
@click.option(
    "--interval",
    metavar="SHARE",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="regress, identify: add the band that holds this share of true values, such as 0.9.",
)
@out_option
@reading_options
def predict(
    model: Path, trainer: str | None, plugins: tuple[Path, ...], file: Path, out: Path | None, **options: Any
) -> None:
    """Write CSV with one prediction for each row of FILE.

    MODEL is a run's folder, a .fis file, or an experiment's folder, which means the first seed's final model.
    """
    from fnett.trained import load

    text = frame_csv(load(model, trainer, plugins).predict(file, **options))
    if out is None:
        write(text)
    else:  # Excel needs the mark to see UTF-8, and other programs are best off without one
        write_output(out, text.encode("utf-8" if text.isascii() else "utf-8-sig", "replace"), (file, model))


@click.command()
@model_argument
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--repeats", type=click.IntRange(2, 1000), default=10, show_default=True, help="Shuffles of each input."
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Of the shuffles.")
@click.option("--format", "form", type=click.Choice(["table", "csv"]), default="table")
@reading_options
def explain(
    model: Path, trainer: str | None, plugins: tuple[Path, ...], file: Path, form: str, **options: Any
) -> None:
    """Rank a model's inputs by how much they matter on the rows of FILE, which has the targets too."""
    from fnett.trained import load

    found = load(model, trainer, plugins).explain(file, **options)
    if form == "csv":
        write(frame_csv(found))
        return
    written = column_format([found["importance"].abs().max()], [found["spread"].max()])
    rows = [(name, written(mean), written(spread)) for name, mean, spread in found.itertuples(index=False)]
    notes = [
        f"importance: how far {found.attrs['measure']} rises when the input is shuffled.",
        "spread: its standard deviation over the shuffles.",
    ]
    print_grid(Grid("", list(found.columns), rows, notes=notes))


@click.command()
@model_argument
@click.option("--format", "form", type=click.Choice(["c", "fis"]), required=True)
@click.option("--name", default="fnett", show_default=True, help="c: the prefix of the public names.")
@click.option("--single", is_flag=True, help="c: one network of an ensemble. It says what that costs.")
@out_option
def export(
    model: Path, trainer: str | None, plugins: tuple[Path, ...], form: str, out: Path | None, **options: Any
) -> None:
    """Write one file that computes what `predict` does: C99, or a fuzzy inference system."""
    from fnett.trained import load

    text = load(model, trainer, plugins).export(form, **options)
    if out is None:
        write(text)
    else:
        write_output(out, text.encode(), (model,))


@click.command()
@model_argument
@click.option("--format", "form", type=click.Choice(["table", "csv"]), default="table")
def show(model: Path, trainer: str | None, plugins: tuple[Path, ...], form: str) -> None:
    """Print a model's weights, rules or map units, or export them as CSV."""
    from fnett.trained import load

    exhibit = load(model, trainer, plugins).show()
    if form == "csv":
        write(frame_csv(exhibit.export))
        return
    write("".join(f"{printable(line)}\n" for line in exhibit.lines))
    if exhibit.table is not None:
        print_frame(exhibit.table.head(_MOST_ROWS))
        if len(exhibit.table) > _MOST_ROWS:
            write(f"{len(exhibit.table) - _MOST_ROWS:,} more rows are left out: --format csv has them all.\n")
