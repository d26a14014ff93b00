"""How a classifier or a regressor depends on its inputs, from the sample of rows that each run keeps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, to_rgba
from numpy.typing import NDArray

from fnett.arrays import Floats
from fnett.data.encoder import CategoryInput, NumberInput
from fnett.experiment.results import Row, scored_rows
from fnett.importance import of_features
from fnett.interfaces.model import Model
from fnett.interfaces.plots import Plot, literal, new_figure
from fnett.interfaces.predictors import Classifier, Regressor
from fnett.report.plots.style import MOST_LINES, SIDE, few_ticks, line_style
from fnett.report.plots.subject import Subject
from fnett.tasks.tabular import SAMPLE, TabularTask

_MOST_FOLDS = 5
_SHUFFLES = 3
_MOST_BARS = 15
_MOST_EFFECTS = 4
_MOST_LEVELS = 8
_STEPS = 30
_ROWS_OF_EFFECT, _ROWS_OF_SURFACE = 100, 20


@dataclass(frozen=True)
class _Sample:
    """One run's model, with some of the rows that it was scored on."""

    task: TabularTask[Any, Any]
    model: Model
    features: Floats
    known: NDArray[Any]

    def values(self, name: str) -> Floats:
        """The first feature of an input."""
        return self.features[:, self._places(name)[0]]

    def _places(self, name: str) -> list[int]:
        return [place for place, feature in enumerate(self.task.encoder.features) if feature.input == name]

    def mean_outputs(
        self, settings: Sequence[tuple[NumberInput | CategoryInput, Floats]], count: int
    ) -> Floats:
        """Partial dependence, (settings, outputs): the mean over `count` rows that are given each setting."""
        # Rows that are evenly spaced in order of their answers have nearly the mean of all.
        step = -(-len(self.features) // count)
        rows = self.features[np.lexsort(self._outputs(self.features).T)[step // 2 :: step]]
        made = np.tile(rows, (len(settings[0][1]), 1, 1))
        for column, values in settings:
            encoded = column.encode(values, column.levels if isinstance(column, CategoryInput) else ())
            made[:, :, self._places(column.name)] = np.transpose(encoded)[:, None]
        return np.asarray(
            self._outputs(made.reshape(-1, rows.shape[1])).reshape(*made.shape[:2], -1).mean(axis=1)
        )

    def _outputs(self, rows: Floats) -> Floats:
        if isinstance(self.model, Regressor):
            return np.reshape(self.model.predict(rows), (len(rows), -1))[:, :1]
        assert isinstance(self.model, Classifier)
        labels, probabilities, _ = self.model.classify(rows)
        return np.eye(len(self.model.classes))[labels] if probabilities is None else probabilities


def plots(subject: Subject) -> Iterator[Plot]:
    scored = [_sample(subject, row) for row in scored_rows(subject.rows)[:_MOST_FOLDS]]
    rng, final = np.random.default_rng(0), _sample(subject, subject.final)
    shufflings = [of_features(run.task, run.model, run.features, run.known) for run in scored if run]
    if final is None or not shufflings:
        return
    ranked = shufflings[0].ranked(np.hstack([shuffling.rises(_SHUFFLES, rng) for shuffling in shufflings]))
    columns = {column.name: column for column in final.task.encoder.inputs}
    used = [columns[name] for name in ranked["input"][ranked["importance"] > 0]]
    used = [x for x in used if (x.levels if isinstance(x, CategoryInput) else x.low < x.high)]
    if used:
        yield _importances(ranked, subject.part_in_words)
        yield _effects(final, used[:_MOST_EFFECTS])
    numbers = [column for column in used if isinstance(column, NumberInput)]
    if len(numbers) > 1 and len(getattr(final.model, "classes", ())) <= MOST_LINES:
        yield _surface(final, *numbers[:2])


def _sample(subject: Subject, row: Row) -> _Sample | None:
    if not subject.has(row, SAMPLE) or (saved := subject.model_of(row)) is None:
        return None
    assert isinstance(saved.task, TabularTask)
    classes = isinstance(saved.model, Classifier)
    table = subject.read(row, SAMPLE, text=(f"{saved.task.targets[0]}_true",) if classes else ())
    count = len(saved.task.encoder.features)
    known = table.iloc[:, count].astype(str).to_numpy() if classes else table.iloc[:, count:].to_numpy(float)
    return _Sample(saved.task, saved.model, np.ascontiguousarray(table.iloc[:, :count], dtype=float), known)


def _importances(ranked: pd.DataFrame, part: str) -> Plot:
    shown = ranked.head(_MOST_BARS)
    figure = new_figure(SIDE, SIDE)
    axes = figure.subplots()
    axes.barh(range(len(shown)), shown["importance"], 0.7, xerr=shown["spread"], error_kw={"linewidth": 0.8})
    axes.set_yticks(range(len(shown)), [literal(name[:24]) for name in shown["input"]])
    axes.set(xlabel="importance", ylim=(max(len(shown), 4) - 0.4, -0.6))
    few_ticks(axes)
    caption = (
        f"How far {ranked.attrs['measure']} rises on {part} rows when an input is shuffled, "
        "with the standard deviation over shuffles and folds."
    )
    more = f" {len(ranked) - len(shown):,} lesser inputs are left out." if len(ranked) > len(shown) else ""
    return Plot("importances", caption + more, figure)


def _steps(sample: _Sample, column: NumberInput) -> Floats:
    """Over all but the most outlying values, which would squeeze the rest into a corner."""
    low, high = np.quantile(sample.values(column.name), [0.01, 0.99])
    if low == high:
        low, high = column.low, column.high
    return np.linspace(float(low), float(high), _STEPS)


def _effects(sample: _Sample, columns: Sequence[NumberInput | CategoryInput]) -> Plot:
    figure, across = new_figure(1.3 * SIDE if len(columns) > 1 else SIDE, SIDE), min(len(columns), 2)
    classes: Sequence[str] = getattr(sample.model, "classes", ())
    commonest = np.argsort([-np.sum(sample.known == name) for name in classes], kind="stable")[:MOST_LINES]
    shown = sorted(commonest) if len(classes) > 2 else [1] if classes else [0]
    panels: list[Axes] = []
    for place, column in enumerate(columns):
        axes = figure.add_subplot(
            -(-len(columns) // across), across, place + 1, sharey=next(iter(panels), None)
        )
        panels.append(axes)
        marks: dict[str, Any]
        if isinstance(column, CategoryInput):
            values, marks = np.arange(float(min(len(column.levels), _MOST_LEVELS))), {"marker": "o", "ls": ""}
            labels = [literal(level[:14]) for level in column.levels[: len(values)]]
            slanted: Any = {"rotation": 30, "ha": "right"} if sum(map(len, labels)) > 20 else {}
            axes.set_xticks(values, labels, **slanted)
            axes.set_xlim(-0.5, len(values) - 0.5)
        else:
            values, marks = _steps(sample, column), {}
            few_ticks(axes, 3)
        outputs = sample.mean_outputs([(column, values)], _ROWS_OF_EFFECT)
        for line, output in enumerate(shown):
            axes.plot(values, outputs[:, output], **line_style(line) | marks)
        axes.set_xlabel(literal(column.name[:30]))
        axes.tick_params(labelleft=place % across == 0)
    subject = f"probability of {classes[1][:24]}" if len(classes) == 2 else "probability"
    figure.supylabel(literal(subject if classes else sample.task.targets[0][:40]), fontsize="medium")
    if len(classes) > 2:
        names = [literal(classes[output][:16]) for output in shown]
        figure.legend(panels[0].lines, names, loc="outside upper center", ncols=4, fontsize="small")
    caption = (
        "The final model's mean answer when one input is set to each value and the others stay as they are."
    )
    return Plot("effects", caption, figure)


def _surface(sample: _Sample, across: NumberInput, up: NumberInput) -> Plot:
    x, y = np.meshgrid(_steps(sample, across), _steps(sample, up))
    outputs = sample.mean_outputs([(across, x.ravel()), (up, y.ravel())], _ROWS_OF_SURFACE)
    outputs, dots = outputs.reshape(*x.shape, -1), (sample.values(across.name), sample.values(up.name))
    figure = new_figure(1.15 * SIDE, SIDE)
    axes = figure.subplots()
    if isinstance(sample.model, Classifier):
        for label, name in enumerate(sample.model.classes):
            lead = outputs[..., label] - np.delete(outputs, label, axis=2).max(axis=2)
            colour, own = line_style(label)["color"], sample.known == name
            axes.contourf(x, y, lead, [0, 2], cmap=ListedColormap([to_rgba(colour, 0.22)]))
            axes.scatter(dots[0][own], dots[1][own], 7, colour, linewidths=0, label=literal(name[:16]))
        figure.legend(loc="outside upper center", ncols=3, fontsize="small", markerscale=2, handletextpad=0)
        caption = "The likeliest class over the two most important numbers. Dots are rows of known class."
    else:
        filled = axes.contourf(x, y, outputs[..., 0], 12, cmap="viridis")
        figure.colorbar(filled, label=literal(sample.task.targets[0][:40]))
        axes.scatter(*dots, 5, "white", edgecolors="black", linewidths=0.3)
        caption = (
            "The prediction over the two most important numbers. Dots are rows; far from them it is a guess."
        )
    axes.set(xlabel=literal(across.name[:40]), ylabel=literal(up.name[:40]))
    few_ticks(axes)
    axes.set(xlim=(x.min(), x.max()), ylim=(y.min(), y.max()))
    return Plot("response surface", f"{caption} The other inputs are averaged over.", figure)
