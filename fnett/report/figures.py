"""Which plots an experiment gets, and their bytes."""

import functools
import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import matplotlib as mpl

from fnett.errors import InputError, log
from fnett.experiment.results import FINAL, PREDICTIONS, Experiment
from fnett.interfaces.plots import Plot
from fnett.report.comparison import compare
from fnett.report.plots import classify, cluster, decode, fuzzy, identify, regress
from fnett.report.plots.learning import learning_curves
from fnett.report.plots.style import STYLE
from fnett.report.plots.subject import Subject

MOST_TRAINERS = 8
_OF_TASK: dict[str, Callable[[Subject], Iterator[Plot]]] = {
    "fuzzy": fuzzy.plots,
    "classify": classify.plots,
    "regress": regress.plots,
    "cluster": cluster.plots,
    "identify": identify.plots,
}
_OF_EXPERIMENT: dict[str, Callable[[Experiment], Iterator[Plot]]] = {"decode": decode.experiment_plots}


@dataclass(frozen=True)
class Picture:
    trainer: str
    """Empty for a plot of the whole experiment."""
    name: str
    caption: str
    width: float
    content: dict[str, bytes]
    """By file format."""


def pictures(experiment: Experiment, formats: Sequence[str]) -> list[Picture]:
    """The experiment's own plots, each trainer's, and learning curves. A damaged run is named and skipped."""
    task = experiment.manifest["task"]
    drawn: list[Picture] = []

    def draw(label: str, plots: Callable[[], Iterator[Plot]]) -> bool:
        try:
            with mpl.rc_context(STYLE):
                drawn.extend([_picture(label, plot, formats) for plot in plots()])
        except InputError as error:
            log.warning("Skipped: %s", error)
            return False
        return True

    whole = [s for s in _subjects(experiment) if draw(s.label, functools.partial(_of_trainer, task, s))]
    if task in _OF_EXPERIMENT:
        draw("", functools.partial(_OF_EXPERIMENT[task], experiment))
    drawn.sort(key=lambda picture: bool(picture.trainer))
    draw("", functools.partial(learning_curves, whole))
    return drawn


def _of_trainer(task: str, subject: Subject) -> Iterator[Plot]:
    if task in _OF_TASK and PREDICTIONS in subject.record["files"]:  # an expert's model may have no rows
        yield from _OF_TASK[task](subject)
    if (saved := subject.saved) is not None:
        yield from saved.model.plots(saved.task.names, subject)


def _subjects(experiment: Experiment) -> list[Subject]:
    """The best trainers on the first setting of the data, each with its first seed that has no failed run."""
    subjects: dict[str, Subject] = {}
    for line in (line for ranking in compare([experiment]) for line in ranking.lines if line.rows):
        if line.label in subjects or len(subjects) == MOST_TRAINERS:
            continue
        own = [
            r
            for r in experiment.rows
            if (r["trainer"], r["dataset"]) == (line.label, line.rows[0]["dataset"])
        ]
        for seed in dict.fromkeys(row["seed"] for row in own):
            rows = [row for row in own if row["seed"] == seed]
            if rows[-1]["fold"] == FINAL and all(row["status"] != "failed" for row in rows):
                subjects[line.label] = Subject(experiment, line.label, rows)
                break
    return list(subjects.values())


def _picture(label: str, plot: Plot, formats: Sequence[str]) -> Picture:
    content = {}
    for form in formats:
        stream = io.BytesIO()
        with warnings.catch_warnings(record=True) as remarks:
            plot.figure.savefig(stream, format=form)
        if form != "svg" and any("Glyph" in str(remark.message) for remark in remarks):
            log.warning("The font lacks some letters of your labels, which SVG figures do show.")
        content[form] = stream.getvalue()
        plot.figure.set_layout_engine("none")  # the layout is found once
    return Picture(label, plot.name, plot.caption, plot.figure.get_figwidth(), content)
