"""`fnett invert`."""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fnett.cli.models import model_argument, reading_options
from fnett.cli.output import note, print_frame, print_grid, write
from fnett.report.grid import Grid

if TYPE_CHECKING:
    from fnett.control.following import Following
    from fnett.inversion import Solution
    from fnett.trained import TrainedModel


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


def _fixed(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str | None]:
    """A bare name has the value None."""
    valued = tuple(text for text in given if "=" in text)
    return dict.fromkeys(text.strip() for text in given if "=" not in text) | _cells(context, option, valued)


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
    callback=_cells,
    help="What the model should give: a class, a number, a fuzzy number, a label, or `at least` or `at most` "
    'one. For a fuzzy target, NAME_hi or NAME_lo caps one end, as in "o3_hi=at most 60".',
)
@click.option(
    "--follow",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="identify: measured rows, then rows with targets and no inputs. It is written back with the inputs.",
)
@click.option(
    "--fix",
    "fixed",
    metavar="NAME=CELL",
    multiple=True,
    callback=_fixed,
    help="Hold an input at a value. For classify and regress, NAME alone keeps its value in the case.",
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
@click.option("--seed", default=0, show_default=True, help="Of the search.")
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
    follow: Path | None,
    fixed: dict[str, str | None],
    bounds: dict[str, tuple[float, float]],
    near: Path | None,
    words: bool,
    solutions: int,
    tolerance: float,
    seed: int,
    form: str,
    **reading: Any,
) -> None:
    """Find inputs for which a model gives a class, a value or a fuzzy number, or follows a path.

    Inputs stay in their declared ranges, or else in those seen in training. A target out of reach gets the
    closest answer and exit status 1.
    """
    from fnett.trained import load
    from fnett.writing import frame_csv, json_text

    if follow is None and not targets:
        raise click.UsageError("give a --target, or for a dynamic model a path to --follow")
    if follow is not None and (targets or fixed or near or words):
        raise click.UsageError("--follow takes its targets, and any inputs that are fixed, from its file")
    trained = load(model, trainer, plugins)
    if follow is not None:
        _write_following(trained.follow(follow, bounds=bounds, tolerance=tolerance, **reading), form)
        return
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
        note(f"The target is out of reach. The closest answer found {_miss(trained, found.solutions[0])}.")
        sys.exit(1)


def _miss(trained: "TrainedModel", closest: "Solution") -> str:
    if trained.saved.task.name == "classify":
        return f"has the class {closest.outputs[trained.targets[0]]!r}"
    return f"misses it by {100 * closest.error:.3g}% of its training range"


def _write_following(found: "Following", form: str) -> None:
    from fnett.writing import frame_csv, json_text

    if form == "table":
        print_frame(found.table[found.predicted.notna().any(axis=1)])
    elif form == "csv":
        write(frame_csv(found.table))
    else:
        rows = found.table.astype(dict.fromkeys(found.table.select_dtypes("datetime"), str))
        write(json_text({"reached": found.reached, "miss": found.miss, "rows": rows.to_dict("records")}))
    miss = f"{100 * found.miss:.3g}% of the target's training range"
    if not found.reached:
        note(f"The path is out of reach. The closest inputs found miss it by {miss}, at line {found.line}.")
        sys.exit(1)
    note(f"The model follows the path within {miss}.")


def _grid(solution: "Solution", title: str) -> Grid:
    """Near a case, only the inputs that change are listed."""
    near = solution.change is not None
    shown = {name: solution.inputs[name] for name in (solution.changed if near else solution.inputs)}
    values = shown | dict(solution.outputs)
    words = {name: text for name, text in solution.words.items() if text != values.get(name)}
    columns = {
        "variable": list(values),
        "was": [solution.changed[name] or "missing" if name in solution.changed else "" for name in values],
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
