"""`fnett init`."""

from pathlib import Path
from typing import Any

import click

from fnett.cli.models import reading_options
from fnett.cli.output import write


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--target", "targets", metavar="NAME", multiple=True, help="A column to predict.")
@click.option(
    "--task",
    type=click.Choice(["classify", "regress", "cluster", "identify", "fuzzy"]),
    help="Default: judged from the target, and cluster if there is none.",
)
@reading_options
def init(file: Path, targets: tuple[str, ...], task: str | None, **reading: Any) -> None:
    """Print a starting spec for FILE, with each column's role and the reason for any that is left out.

    Save it in the working folder, as in: fnett init bugs.csv --target family > bugs.yaml
    """
    from fnett.experiment.starter import starting_spec

    write(starting_spec(file, targets, task, {key: v for key, v in reading.items() if v is not None}))
