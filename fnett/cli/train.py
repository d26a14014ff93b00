"""`fnett train`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fnett.cli.models import plugin_option
from fnett.cli.output import MOST_LINES, note, print_comparison, write
from fnett.errors import InputError
from fnett.writing import setting_text

if TYPE_CHECKING:
    from fnett.experiment.plan import Plan
    from fnett.experiment.results import Experiment

jobs_option = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1, 1024),
    help="Worker processes. Default: all cores, once there is enough work to pay for them.",
)


def _assignments(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if wrong := [text for text in given if "=" not in text]:
        raise click.BadParameter(f"{wrong[0]!r} should be KEY=VALUE")
    return {key.strip(): value for key, _, value in (text.partition("=") for text in given)}


@click.command()
@click.argument("specs", metavar="SPEC...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(path_type=Path, file_okay=False),
    help="The folder of results. Default: results/NAME. Several specs each get a folder inside it.",
)
@click.option(
    "--set",
    "settings",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_assignments,
    help="Change the spec, as in split.folds=10, trainers.bcrisp.hidden=[5], or cuts=5 for every trainer.",
)
@plugin_option
@jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
@click.option(
    "--time-limit",
    metavar="SECONDS",
    type=click.FloatRange(0, 1e9, min_open=True),
    help="A run that takes longer fails.",
)
@click.option("--fail-fast", is_flag=True, help="Stop at the first run that fails.")
@click.option("--dry-run", is_flag=True, help="Check spec and data and count the runs, but train nothing.")
def train(
    specs: tuple[Path, ...],
    out: Path | None,
    settings: dict[str, str],
    plugins: tuple[Path, ...],
    dry_run: bool,
    **how: Any,
) -> None:
    """Run every trainer, seed and fold of each SPEC, then print the comparison.

    Repeating a command continues it: finished runs are not done again.
    """
    from fnett.experiment.document import checked
    from fnett.experiment.runner import RunOptions, default_folder, run_plan
    from fnett.report.comparison import compare

    options = checked(RunOptions, how, "the options")
    plans = _checked_plans(specs, settings, plugins)
    experiments = []
    for plan in plans:
        folder = out if out and len(plans) == 1 else default_folder(plan, out)
        if dry_run:
            _print_count(plan, folder)
            continue
        with progress_bar(plan.name, len(plan.jobs)) as advance:
            experiments.append(run_plan(plan, folder, options, advance))
        _tell_choices(experiments[-1])
        note(f"Results are in {folder}.")
        if options.fail_fast and _failures(experiments):
            break
    print_comparison(compare(experiments))
    if failures := _failures(experiments):
        note(f"{len(failures)} of {sum(len(plan.jobs) for plan in plans)} runs failed:")
        note("\n".join(failures[:MOST_LINES]))
        sys.exit(1)


def _checked_plans(
    specs: tuple[Path, ...], settings: dict[str, str], files: tuple[Path, ...]
) -> list["Plan"]:
    from fnett.experiment.design import load_design
    from fnett.experiment.plan import make_plan
    from fnett.experiment.plugins import Plugin

    plugins = [Plugin.read(file) for file in files]
    plans: dict[str, Plan] = {}
    problems = []
    for spec in dict.fromkeys(specs):
        try:
            plan = make_plan(load_design(spec, settings, plugins))
            if plans.setdefault(plan.name.casefold(), plan) is not plan:
                raise InputError(f"{spec}: another spec is also named {plan.name!r}: give one a `name`")
        except InputError as problem:
            problems.append(str(problem))
    if problems:
        raise InputError("\n".join(problems))
    return list(plans.values())


def _print_count(plan: "Plan", folder: Path) -> None:
    from fnett.experiment.store import check_folder, finished_row

    check_folder(folder, plan.sources)
    done = sum(finished_row(folder, job.run) is not None for job in plan.jobs)
    runs = f"{len(plan.jobs)} run{'s' * (len(plan.jobs) != 1)}"
    write(f"{plan.name}: {runs}, {done} already done in {folder}. Spec and data are in order.\n")


@contextmanager
def progress_bar(name: str, total: int) -> Iterator[Callable[[int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    from fnett.report.grid import printable

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as progress:
        bar = progress.add_task(printable(name), total=total)
        yield lambda done: progress.update(bar, completed=done)


def _tell_choices(experiment: "Experiment") -> None:
    from fnett.experiment.results import read_record

    for label, row in list(experiment.final_rows().items())[:10]:
        if row["status"] != "failed" and (chosen := read_record(experiment.run_folder(row))["chosen"]):
            rounded = {key: float(f"{v:.3g}") if isinstance(v, float) else v for key, v in chosen.items()}
            choices = ", ".join(f"{key}={setting_text(value)}" for key, value in rounded.items())
            note(f"{label} chose {choices} (seed {row['seed']}).")


def _failures(experiments: list["Experiment"]) -> list[str]:
    rows = (row for experiment in experiments for row in experiment.rows)
    return [f"  {row['run']}: {row['error']}" for row in rows if row["status"] == "failed"]
