"""Writes the pages of the manual that come from the code. Run with `make docs`."""

from pathlib import Path

import click

from fnett.cli.main import cli
from fnett.data.spec import DataSpec
from fnett.data.variables import Variable
from fnett.experiment import registry
from fnett.experiment.schema import option_rows, summary
from fnett.experiment.spec import Spec, SplitSpec, TrainerEntry

GENERATED = "`make docs` writes this page from the code."


def table(header, rows):
    lines = [header, ["---"] * len(header), *([cell.replace("|", "\\|") for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def options(model, heading):
    rows = [(f"`{name}`", default, values, text) for name, default, values, text in option_rows(model)]
    return [
        heading,
        summary(model),
        *([table(("key", "default", "values", "meaning"), rows)] if rows else []),
    ]


def keys_page():
    yield from ("# Keys of a spec", f"{GENERATED} [Specs](specs.md) shows them in use.")
    sections = {
        "The top level": Spec,
        "`data`": DataSpec,
        "`data.variables.NAME`": Variable,
        "`split`": SplitSpec,
        "An entry of `trainers`": TrainerEntry,
    }
    for title, model in sections.items():
        yield from options(model, f"## {title}")


def trainers_page():
    yield from (
        "# Trainers, scores and generators",
        f"{GENERATED} `fnett trainers NAME` prints the same options.",
    )
    for task in registry.TASKS:
        entry = registry.entry(task)
        scores = [
            (f"`{s.name}`", "higher" if s.higher_is_better else "lower", s.meaning) for s in entry.task.scores
        ]
        yield from (f"## Task `{task}`", "The first score ranks, and the first trainer is the default.")
        yield table(("score", "better", "meaning"), scores)
        for trainer in entry.trainers:
            yield from options(trainer, f"### `{trainer.name}`")
        for generator in entry.generators:
            yield from options(generator, f"### Generator `{generator.name}`")


def commands_page():
    yield from ("# Commands", GENERATED)
    yield "Results go to standard output, and progress and notes to standard error."
    statuses = [
        ("0", "Done."),
        ("1", "A run failed, a claim departs from its record, or a target is out of reach."),
        ("2", "A bad spec, table, model file or usage. Nothing was written."),
        ("130", "Interrupted. Finished runs are kept."),
    ]
    yield table(("exit status", "meaning"), statuses)
    for name, command in cli.commands.items():
        context = click.Context(
            command,
            info_name=f"fnett {name}",
            terminal_width=100,
            max_content_width=100,
            **cli.context_settings,
        )
        yield from (f"## fnett {name}", f"```text\n{command.get_help(context)}\n```")


def pages():
    made = {"keys.md": keys_page(), "trainers.md": trainers_page(), "commands.md": commands_page()}
    return {name: "\n\n".join(parts) + "\n" for name, parts in made.items()}


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
