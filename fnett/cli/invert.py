"""`fnett invert`."""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fnett.cli.models import model_argument, reading_options
from fnett.cli.output import note, print_grid, write
from fnett.report.grid import Grid

if TYPE_CHECKING:
    from fnett.inversion import Solution


def _cells(_context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    cells: dict[str, str] = {}
    for text in given:
        name, equals, cell = map(str.strip, text.partition("="))
        if not (equals and cell):
            raise click.BadParameter(f"{text!r} should be {option.metavar}")
        if name in cells:
            raise click.BadParameter(f"{name!r} is given twice")
        cells[name] = cell
    return cells


def _bounds(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, tuple[float, float]]:
    bounds = {}
    for name, text in _cells(context, option, given).items():
        try:
            low, high = map(str.strip, text.split(":"))
            bounds[name] = (float(low) if low else -math.inf, float(high) if high else math.inf)
        except ValueError:
            raise click.BadParameter(f"{text!r} should be two numbers, as in {name}=0.5:2") from None
    return bounds


@click.command()
@model_argument
@click.option(
    "--target",
    "targets",
    metavar="NAME=CELL",
    multiple=True,
    required=True,
    callback=_cells,
    help="What the model should give: a number, a fuzzy number, a label, or `at least` or `at most` one.",
)
@click.option(
    "--fix", "fixed", metavar="NAME=CELL", multiple=True, callback=_cells, help="Hold an input at a value."
)
@click.option(
    "--bounds",
    metavar="NAME=LO:HI",
    multiple=True,
    callback=_bounds,
    help="Narrow an input's range. One end may be left out.",
)
@click.option(
    "--near",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="A table of one case: find the smallest change to it.",
)
@click.option("--words", is_flag=True, help="Inputs that have labels take only labels.")
@click.option("--solutions", default=5, show_default=True, help="The most solutions to give.")
@click.option(
    "--tolerance",
    default=0.01,
    show_default=True,
    help="The largest miss that counts as reached, as a share of the target's range in training.",
)
@click.option("--seed", default=0, show_default=True, help="Of the genetic search.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    help="`fnett predict` reads the CSV.",
)
@reading_options
def invert(
    model: Path,
    trainer: str | None,
    plugins: tuple[Path, ...],
    targets: dict[str, str],
    fixed: dict[str, str],
    bounds: dict[str, tuple[float, float]],
    near: Path | None,
    words: bool,
    solutions: int,
    tolerance: float,
    seed: int,
    form: str,
    **reading: Any,
) -> None:
    """Find inputs for which a fuzzy or regress model gives a target.

    Inputs stay in their declared ranges, or else in those seen in training. A target out of reach gets the
    closest answer and exit status 1.
    """
    from fnett.trained import load
    from fnett.writing import frame_csv, json_text

    trained = load(model, trainer, plugins)
    case = None if near is None else trained.table(near, **reading)
    found = trained.invert(
        targets,
        fixed=fixed,
        bounds=bounds,
        near=case,
        solutions=solutions,
        words=words,
        tolerance=tolerance,
        seed=seed,
    )
    if form == "table":
        for number, solution in enumerate(found.solutions, 1):
            write("\n" if number > 1 else "")
            print_grid(_grid(solution, f"Solution {number}" if found.reached else "Closest answer"))
    else:
        write(frame_csv(found.to_frame()) if form == "csv" else json_text(found.to_dict()))
    if not found.reached:
        miss = f"{100 * found.solutions[0].error:.3g}%"
        note(
            f"The target is out of reach. The closest answer found misses it by {miss} of its training range."
        )
        sys.exit(1)


def _grid(solution: "Solution", title: str) -> Grid:
    """Near a case, only the inputs that change are listed."""
    near = solution.change is not None
    shown = {name: solution.inputs[name] for name in (solution.changed if near else solution.inputs)}
    values = shown | dict(solution.outputs)
    words = {name: text for name, text in solution.words.items() if text != values.get(name)}
    columns = {
        "variable": list(values),
        "was": [solution.changed.get(name, "") for name in values],
        "value": list(values.values()),
        "in words": [words.get(name, "") for name in values],
    }
    columns = {heading: cells for heading, cells in columns.items() if any(cells)}
    figures = f"error {solution.error:g}" + (f", change {solution.change:.3g}" if near else "")
    return Grid(
        f"{title} ({figures})",
        list(columns),
        list(map(list, zip(*columns.values(), strict=True))),
        len(columns),
    )
