"""The report: one HTML page that needs no network and runs no script."""

import base64
import re
from collections.abc import Iterator, Sequence
from importlib import resources
from itertools import groupby
from operator import attrgetter

import jinja2

import fnett
from fnett.experiment.results import Experiment
from fnett.report.answer import answers
from fnett.report.comparison import compare
from fnett.report.figures import Picture
from fnett.report.grid import without_repeated_notes
from fnett.report.tables import comparison_grids

MOST_LINES = 200
Drawn = Sequence[tuple[Experiment, Sequence[Picture]]]


def page(drawn: Drawn) -> str:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    template = resources.files("fnett.report").joinpath("page.html").read_text(encoding="utf-8")
    rankings = compare([experiment for experiment, _ in drawn])
    sections = [
        (experiment, [(trainer, list(own)) for trainer, own in groupby(pictures, attrgetter("trainer"))])
        for experiment, pictures in drawn
    ]
    return environment.from_string(template).render(
        answers=answers(rankings),
        grids=without_repeated_notes(comparison_grids(rankings, MOST_LINES)),
        drawn=sections,
        version=fnett.__version__,
    )


def figure_files(drawn: Drawn, form: str) -> Iterator[tuple[str, bytes]]:
    """Each figure under a distinct, plain file name."""
    taken: set[str] = set()
    for experiment, pictures in drawn:
        for picture in pictures:
            words = f"{experiment.name[:40]} {picture.trainer[:60]} {picture.name[:60]}"
            stem = re.sub(r"[^a-z0-9]+", "-", words.lower()).strip("-")
            name = f"{stem}-{len(taken)}" if stem in taken else stem
            taken.add(name)
            yield f"{name}.{form}", picture.content[form]
