"""The `fnett` command. Each command imports what it needs when it runs, so help is instant."""

import gc
import io
import logging
import os
import sys
from typing import Any

import click

import fnett
from fnett.cli.catalogue import examples, schema, trainers
from fnett.cli.init import init
from fnett.cli.invert import invert
from fnett.cli.measure import measure
from fnett.cli.models import explain, export, predict, show
from fnett.cli.output import NoteHandler, note
from fnett.cli.reproduce import reproduce
from fnett.cli.results import compare, report
from fnett.cli.train import train
from fnett.errors import InputError, log


class _Commands(click.Group):
    """Turns what can go wrong into a short message and the documented exit status."""

    def invoke(self, ctx: click.Context) -> Any:
        handler = NoteHandler()
        log.addHandler(handler)
        log.setLevel(logging.INFO)
        try:
            return super().invoke(ctx)
        except InputError as error:
            note(f"Error: {error}")
            ctx.exit(2)
        except (OSError, MemoryError) as error:
            note(f"Error: {str(error) or 'out of memory'}")
            ctx.exit(1)
        except KeyboardInterrupt:
            note("Interrupted. Finished runs are kept, and the same command continues from them.")
            ctx.exit(130)
        finally:
            log.removeHandler(handler)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(fnett.__version__, prog_name="fnett")
def cli() -> None:
    """Train, compare and use fuzzy-number networks, Sugeno rules, self-organising maps and dynamic models.

    To begin: fnett init FILE --target NAME > spec.yaml, then fnett train spec.yaml
    """


for command in (
    init,
    measure,
    train,
    compare,
    predict,
    explain,
    invert,
    show,
    export,
    report,
    reproduce,
    trainers,
    examples,
    schema,
):
    cli.add_command(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each run has one, so starting more only costs time
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # looking for them reads every installed package
    # Importing pandas or numba makes many objects that live for ever; scanning them is a fifth of start-up.
    gc.set_threshold(200_000)
    try:
        cli(prog_name="fnett")
    finally:
        gc.freeze()
