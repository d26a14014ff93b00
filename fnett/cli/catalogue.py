"""Commands that tell what fnett offers."""

import shutil
from pathlib import Path
from typing import Any

import click

from fnett.cli.models import plugin_option
from fnett.cli.output import note, print_grid, write
from fnett.data.bundled import BUNDLED
from fnett.errors import InputError, suggest
from fnett.report.grid import Grid
from fnett.writing import json_text


@click.command()
@click.argument("name", required=False)
@plugin_option
def trainers(name: str | None, plugins: tuple[Path, ...]) -> None:
    """List the trainers, or the options of the trainer or generator NAME."""
    from fnett.experiment import registry
    from fnett.experiment.plugins import Plugin
    from fnett.experiment.schema import option_rows, summary

    entries = {task: registry.entry(task) for task in registry.TASKS}
    every = [trainer for entry in entries.values() for trainer in entry.trainers]
    every += registry.outside_trainers([Plugin.read(file) for file in plugins])
    if name is None:
        rows = [(t.task, t.name, summary(t)) for task in entries for t in every if t.task == task]
        notes = [
            "A task's first trainer is its default. `fnett trainers NAME` lists a trainer's options.",
            "Any scikit-learn estimator works by its dotted name, such as sklearn.svm.SVR.",
        ]
        print_grid(Grid("", ("task", "trainer", "method"), rows, text_columns=3, notes=notes))
        return
    offered: list[tuple[str, Any]] = [(t.task, t) for t in [*every, *registry.library_trainers(name)]]
    offered += [(task, generator) for task, entry in entries.items() for generator in entry.generators]
    found = [(task, model) for task, model in offered if model.name == name]
    if not found:
        raise InputError(f"unknown trainer {name!r}; {suggest(name, (model.name for _, model in offered))}")
    for index, (task, model) in enumerate(found):
        write("\n" if index else "")
        header = ("option", "default", "values", "meaning")
        print_grid(Grid(f"{name} ({task}): {summary(model)}", header, option_rows(model), text_columns=4))


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path, file_okay=False))
def examples(folder: Path) -> None:
    """Copy the bundled experiments/ and data/ into DIR. Files that are there already are kept."""
    kept = []
    for source in sorted(path for part in ("experiments", "data") for path in (BUNDLED / part).rglob("*.*")):
        copy = folder / source.relative_to(BUNDLED)
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
        elif copy.read_bytes() != source.read_bytes():
            kept.append(str(copy))
    if kept:
        note(f"Kept your own {', '.join(kept)}.")
    note(f"Copied the examples. Try: fnett train {folder / 'experiments' / 'ediav.yaml'}")


@click.command()
def schema() -> None:
    """Print the JSON Schema of specs, with which editors complete and check them."""
    from fnett.experiment.schema import spec_schema

    write(json_text(spec_schema()))
