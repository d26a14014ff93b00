"""Kohonen's self-organising map."""

import importlib
import math
from typing import Annotated, Any, Literal, Self, TypeAlias

import numpy as np
from pydantic import Field, model_validator

from fnett.arrays import Floats, Ints
from fnett.data.rows import Points
from fnett.data.scaling import Scaler
from fnett.errors import InputError
from fnett.families.som import tuning
from fnett.families.som.cells import Patches, nearest_units
from fnett.families.som.grid import Grid
from fnett.families.som.map import Map, Scaling, check_count, check_size, stretch_for
from fnett.families.som.sample import Survey
from fnett.interfaces.trainer import Fit, OnStep, Trainer
from fnett.numerics.kmeans import k_means
from fnett.numerics.pca import principal_axes
from fnett.options import Options

Side: TypeAlias = Annotated[int, Field(ge=1, le=4096)]

MAX_UNITS = 40_000
_MOST_CELLS = 120  # that the search for clusters starts from. A larger map's units are pooled by k-means
_LEAST_STEPS = 200  # how often, at least, online training lowers its rate and width
_STEP_WORK = 2**29  # weights visited in one call of the kernel, after which Ctrl-C is heard


def _gaussian(first: Floats, second: Floats, width: float) -> Floats:
    """exp(-(a - b)^2 / (2 width^2)) for all pairs, and 0 where it is so small as to slow arithmetic down."""
    exponent = np.square(np.subtract.outer(first, second) / width) / 2
    return np.exp(-exponent, out=np.zeros_like(exponent), where=exponent < 30)


def _axes(grid: Grid) -> list[tuple[Floats, Ints]]:
    """For x and for y: the distinct coordinates, and which of them each unit has."""
    return [np.unique(axis, return_inverse=True) for axis in grid.positions.T]


def _smooth(values: Floats, grid: Grid, width: float) -> Floats:
    """The sum over units c of h(c, j) values[c]. The Gaussian h factors, so each axis is one product."""
    (xs, x_index), (ys, y_index) = _axes(grid)
    plane = np.zeros((values.shape[1], len(ys), len(xs)))
    plane[:, y_index, x_index] = values.T
    smooth: Floats = _gaussian(ys, ys, width) @ plane @ _gaussian(xs, xs, width)
    return smooth[:, y_index, x_index].T


def principal_plane(rows: Floats, grid: Grid, rng: np.random.Generator) -> Floats:
    """Weights spread evenly over the rows' two widest directions, the grid's longer side on the widest."""
    sample = rows[rng.choice(len(rows), min(len(rows), 2000), replace=False)]
    deviations, directions = principal_axes(sample)
    spans = deviations[:2, None] * directions[:2]
    places = grid.positions - grid.positions.mean(axis=0)
    reach = np.abs(places).max(axis=0)
    places = (places / np.maximum(reach, 0.5))[:, np.argsort(-reach, kind="stable")]
    weights: Floats = sample.mean(axis=0) + places[:, : len(spans)] @ spans
    return weights


class SomOptions(Options):
    shape: tuple[Side, Side] | None = None
    """Rows and columns of units; [1, N] is a chain. By default a square of about 5 sqrt(rows) units."""
    topology: Literal["rectangular", "hexagonal"] = "rectangular"
    """How the units are packed."""
    mode: Literal["batch", "online"] = "batch"
    """Move the units once an epoch, to the weighted means of the rows, or after every row."""
    epochs: int = Field(20, ge=1, le=100_000)
    """Passes over all the rows."""
    width: float | None = Field(None, ge=0.01, le=10_000)
    """The Gaussian neighbourhood's first deviation in grid steps. By default 1/4 of the longer side."""
    final_width: float | None = Field(None, ge=0.01, le=10_000)
    """Its last deviation. By default 1, or sqrt(units) / 10 for a map of under 100 units."""
    rate: float = Field(0.5, gt=0, le=1)
    """The first learning rate of online mode. It falls to a fiftieth of this."""
    start: Literal["pca", "random"] = "pca"
    """The first weights: a plane along the two widest directions, or rows drawn at random."""

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if self.shape and math.prod(self.shape) > MAX_UNITS:
            raise ValueError(f"shape {list(self.shape)} is more than the limit of {MAX_UNITS:,} units")
        if self.width and self.final_width and self.final_width > self.width:
            raise ValueError(f"final_width {self.final_width:g} is more than width {self.width:g}")
        return self

    def load_kernels(self) -> None:
        if self.mode == "online":
            importlib.import_module("fnett.families.som.kernels")

    def grid(self, default_shape: tuple[int, int]) -> Grid:
        rows, columns = self.shape or default_shape
        return Grid(rows=rows, columns=columns, hexagonal=self.topology == "hexagonal")

    def organise(self, patches: Patches, grid: Grid, rng: np.random.Generator, on_step: OnStep) -> Floats:
        """(units, inputs): the trained weights, for rows that are already scaled."""
        rows = patches.rows
        if self.start == "pca":
            weights = principal_plane(rows, grid, rng)
        else:
            weights = rows[rng.choice(len(rows), grid.size, replace=grid.size > len(rows))]
        if self.mode == "batch":
            return self._batch(patches, weights, grid, on_step)
        return self._online(rows, weights, grid, rng, on_step)

    def _widths(self, grid: Grid, steps: int) -> Floats:
        """A fall in inverse time. It ends at the final width, even in one step."""
        last = self.final_width or min(1.0, math.sqrt(grid.size) / 10, self.width or 1.0)
        first = self.width or max(grid.rows / 4, grid.columns / 4, last)
        return 1 / np.linspace(1 / last, 1 / first, steps)[::-1]

    def _batch(self, patches: Patches, weights: Floats, grid: Grid, on_step: OnStep) -> Floats:
        """w_j = sum_i h(c_i, j) x_i / sum_i h(c_i, j), where c_i wins row i."""
        total_square = np.vdot(patches.rows, patches.rows)
        for width in self._widths(grid, self.epochs):
            sums = patches.sums(weights)
            error = float(total_square + np.vdot(sums[:, -1:] * weights - 2 * sums[:, :-1], weights))
            on_step(loss=max(error, 0.0) / len(patches.rows), width=width)
            pulled = _smooth(sums, grid, width)
            np.divide(pulled[:, :-1], pulled[:, -1:], out=weights, where=pulled[:, -1:] > 0)
        return weights

    def _online(
        self, rows: Floats, weights: Floats, grid: Grid, rng: np.random.Generator, on_step: OnStep
    ) -> Floats:
        from fnett.families.som.kernels import present

        parts = max(math.ceil(_LEAST_STEPS / self.epochs), math.ceil(len(rows) * weights.size / _STEP_WORK))
        parts = min(parts, len(rows))
        steps = self.epochs * parts
        orders = (
            part for _ in range(self.epochs) for part in np.array_split(rng.permutation(len(rows)), parts)
        )
        rates = np.geomspace(self.rate, self.rate / 50, steps)
        (xs, x_index), (ys, y_index) = _axes(grid)
        samples, moving = rows.astype(np.float32, order="C"), weights.T.astype(np.float32, order="C")
        for order, rate, width in zip(orders, rates, self._widths(grid, steps), strict=True):
            across = _gaussian(xs, xs, width).astype(np.float32).take(x_index, axis=1)
            down = _gaussian(ys, ys, width).astype(np.float32).take(y_index, axis=1)
            error = present(moving, samples, order, rate, across, x_index, down, y_index)
            on_step(loss=error / len(order), width=width, rate=rate)
        return moving.T.astype(float, order="C")


class Som(SomOptions, Trainer[Points]):
    """Kohonen's self-organising map, on a rectangular or hexagonal grid of fixed size."""

    name = "som"
    task = "cluster"

    scaling: Scaling = "standard"
    """Give every column the same deviation, or keep their proportions (for columns in one unit)."""

    clusters: Annotated[int, Field(ge=1, le=_MOST_CELLS)] | Literal["units"] | None = None
    """How many clusters to cut the map into, or `units` for one a unit. By default the count is found."""

    def _grid(self, data: Points) -> Grid:
        side = min(round(math.sqrt(5 * math.sqrt(len(data)))), 40)
        return self.grid((side, side))

    def check(self, data: Points) -> None:
        units = self._grid(data).size
        check_size(units, data.inputs.shape[1])
        if isinstance(self.clusters, int):
            check_count(self.clusters, data)
            if self.clusters > units:
                raise InputError(f"{units:,} units are too few for {self.clusters} clusters.")

    def prepare(self) -> None:
        self.load_kernels()
        if self.clusters != "units":
            importlib.import_module("fnett.families.som.clusters")

    def fit(self, data: Points, rng: np.random.Generator, on_step: OnStep) -> Fit[Map]:
        grid, scaler = self._grid(data), Scaler.standard(data.inputs)
        stretch = stretch_for(self.scaling, scaler)
        patches = Patches(scaler.apply(data.inputs) * stretch, rng)
        weights = self.organise(patches, grid, rng, on_step)
        winners = patches.winners(weights)
        model = Map.calibrated(data, scaler, stretch, grid, weights / stretch, winners)
        chosen: dict[str, Any] = {} if self.shape else {"shape": [grid.rows, grid.columns]}
        if self.clusters != "units":
            model = _cut(model, data, winners, self.clusters, rng)
            chosen["clusters"] = model.count
        return Fit(model, "epoch limit", chosen=chosen)


def _cut(model: Map, data: Points, winners: Ints, count: int | None, rng: np.random.Generator) -> Map:
    """Find the clusters as `psom` does, from this map's cells. A unit joins the one with most of its rows."""
    from fnett.families.som.clusters import find_clusters
    from fnett.families.som.mixture import ladder

    survey = Survey.of(data, model.scaler, _MOST_CELLS, tuning.MIN_SHARE, rng)
    cells = winners = winners[survey.places]
    if len(np.unique(cells)) > _MOST_CELLS:
        units = model.weights * model.stretch
        cells = nearest_units(units, k_means(units[winners], _MOST_CELLS, rng))[winners]
    labels, runner_up = find_clusters(survey, ladder(survey.sample, cells), tuning.MIN_SHARE, count)
    winners, labels = winners[labels >= 0], labels[labels >= 0]
    clusters = model.commonest(winners, labels)
    for outvoted in sorted(set(labels.tolist()) - set(clusters.tolist())) if count else ():
        can_spare = np.bincount(clusters)[clusters] > 1
        clusters[(can_spare * (1 + np.bincount(winners, labels == outvoted, len(clusters)))).argmax()] = (
            outvoted
        )
    return model.clustered(clusters, runner_up)
