"""The pruning self-organising map of de Deus, de Castro and Portugheis (1999)."""

import functools
import importlib
import math
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from fnett.arrays import Floats
from fnett.data.rows import Points
from fnett.data.scaling import Scaler
from fnett.families.som.cells import nearest_units
from fnett.families.som.grid import Grid
from fnett.families.som.likelihood import Judge
from fnett.families.som.map import Map, Scaling, check_size, stretch_for
from fnett.interfaces.trainer import Fit, OnStep, Trainer
from fnett.numerics.pca import principal_axes
from fnett.options import Options

MAX_UNITS = 2048
_SAMPLE_ROWS = 5000
_SAMPLE_AXES = 48
_ROWS_PER_UNIT = 20


def _least_wins(min_share: float, rows: Floats) -> float:
    """A share of exactly `min_share` is not under it, however the product rounds."""
    return min_share * len(rows) * (1 - 1e-9)


class PsomOptions(Options):
    units: int | None = Field(None, ge=1, le=MAX_UNITS)
    """Units at the start. By default one for each row up to 30, then one for five rows up to 200."""
    min_units: int = Field(1, ge=1, le=MAX_UNITS)
    """Pruning stops at this many units."""
    delay: int = Field(4, ge=1, le=10_000)
    """Epochs from a start or restart to the first pruning. The radius shrinks to 0 in them."""
    radius: int = Field(1, ge=0, le=MAX_UNITS)
    """How many units on each side learn with the winner, at a start or restart."""
    rate: float = Field(0.5, gt=0, le=1)
    """The learning rate at a start or restart."""
    decay: float = Field(0.75, gt=0, le=0.9999)
    """What the rate is multiplied by after each epoch."""
    min_rate: float = Field(0.01, gt=0, le=1)
    """Training ends when the rate falls below this."""
    penalty: bool = True
    """Make a unit that wins too much hand rows over to the unit that is least missed."""

    @property
    def _epochs(self) -> int:
        return math.floor(math.log(self.min_rate / self.rate, self.decay) + 1e-9) + 1

    @model_validator(mode="after")
    def _can_prune(self) -> Self:
        if self._epochs < self.delay:
            raise ValueError(
                f"the rate falls below min_rate in {max(self._epochs, 0)} epochs, "
                f"before the delay of {self.delay} is over"
            )
        if self.units and self.min_units > self.units:
            raise ValueError(f"min_units {self.min_units} is more than units {self.units}")
        return self

    def load_kernels(self) -> None:
        importlib.import_module("fnett.families.som.penalty")

    def prune(
        self, rows: Floats, units: int, min_share: float, rng: np.random.Generator, on_step: OnStep
    ) -> Floats:
        """(units left, inputs): the paper's algorithm, from small random weights, on scaled rows.

        After the delay, each epoch ends by counting wins, penalising, and removing the weakest unit if its
        share is under the threshold. A removal restarts rate and radius from the weights reached.
        """
        from fnett.families.som.chain import Cells, learn
        from fnett.families.som.penalty import penalise

        samples = rows.astype(np.float32, order="C")
        least_wins = _least_wins(min_share, rows)
        weights = rng.normal(rows.mean(axis=0), rows.std(axis=0) / 10, (units, rows.shape[1]))
        epoch = 0
        while True:
            rate = self.rate * self.decay**epoch
            radius = max(self.radius - 2 * epoch * self.radius // self.delay, 0)
            weights, error = learn(samples, weights, rate, radius, rng)
            on_step(loss=error, units=len(weights), rate=rate, radius=radius)
            epoch += 1
            if epoch < self.delay:
                continue
            cells = Cells.of(samples, weights)
            if self.penalty:
                cells = penalise(cells, least_wins)
            if finished := epoch >= self._epochs:
                cells = cells.settled()
            weights = cells.weights
            if len(weights) > self.min_units and cells.wins.min() < least_wins:
                weights, epoch = np.delete(weights, cells.wins.argmin(), axis=0), 0
            elif finished:
                return weights


class Psom(PsomOptions, Trainer[Points]):
    """A chain of units that is pruned while it learns, and so finds the number of clusters."""

    name = "psom"
    task = "cluster"

    min_share: float = Field(0.005, ge=0, le=1)
    """A unit that wins a smaller share of the rows is removed. The paper takes half the smallest class's."""
    rule: Literal["likelihood", "share"] = "likelihood"
    """`share` is the paper's: prune by `min_share` alone. `likelihood` also merges units of one cluster."""
    scaling: Literal["auto", Scaling] = "auto"
    """Give all columns one deviation, or keep their proportions (`common`). `auto` takes the likelier."""

    def _units(self, data: Points) -> int:
        return self.units or max(min(len(data), 30), min(len(data) // 5, 200), self.min_units)

    def check(self, data: Points) -> None:
        check_size(self._units(data), data.inputs.shape[1])

    def prepare(self) -> None:
        self.load_kernels()

    def fit(self, data: Points, rng: np.random.Generator, on_step: OnStep) -> Fit[Map]:
        scaler = Scaler.standard(data.inputs)
        rows, units, stretches = scaler.apply(data.inputs), self._units(data), self._stretches(scaler)
        if self.rule == "share":
            scaling, reason = next(iter(stretches)), "minimum rate"
            weights = self.prune(rows * stretches[scaling], units, self.min_share, rng, on_step)
        else:
            scaling, weights = self._likeliest(rows, stretches, units, rng, on_step)
            reason = "likeliest map"
        stretch, grid = stretches[scaling], Grid(rows=1, columns=len(weights))
        model = Map.calibrated(data, scaler, stretch, grid, weights, nearest_units(rows * stretch, weights))
        return Fit(model, reason, chosen={"units": grid.size, "scaling": scaling})

    def _stretches(self, scaler: Scaler) -> dict[Scaling, Floats]:
        """The scalings to try. Where the columns' deviations are alike, the two are the same in effect."""
        if self.scaling != "auto":
            return {self.scaling: stretch_for(self.scaling, scaler)}
        standard, common = stretch_for("standard", scaler), stretch_for("common", scaler)
        return {"standard": standard, "common": common} if common.min() < 0.8 else {"standard": standard}

    def _likeliest(
        self,
        rows: Floats,
        stretches: dict[Scaling, Floats],
        units: int,
        rng: np.random.Generator,
        on_step: OnStep,
    ) -> tuple[Scaling, Floats]:
        """Train and merge on a sample's widest axes, then settle on the whole table.

        The sample is large enough to show a cluster of `min_share`.
        """
        from fnett.families.som.chain import Cells
        from fnett.families.som.merging import drop_small, merge_to_likeliest, rechained

        size = max(_SAMPLE_ROWS, _ROWS_PER_UNIT * max(units, 1 / max(self.min_share, 1 / len(rows))))
        sample = rows[rng.choice(len(rows), int(size), replace=False)] if len(rows) > size else rows
        judge, weights, costs = Judge.of(sample), {}, {}
        for scaling, stretch in stretches.items():
            step = functools.partial(on_step, scaling=scaling)
            wide = len(stretch) > _SAMPLE_AXES
            axes = principal_axes(sample * stretch)[1][:_SAMPLE_AXES] if wide else np.eye(len(stretch))
            seen = sample * stretch @ axes.T
            cells = Cells.of(seen, self.prune(seen, units, 0.0, rng, step))
            found, costs[scaling] = merge_to_likeliest(cells, judge, self.min_units, step)
            weights[scaling] = found @ axes
        best = min(costs, key=costs.__getitem__)
        least_wins = _least_wins(self.min_share, rows)
        kept = drop_small(rows * stretches[best], weights[best], least_wins, self.min_units)
        on_step(loss=kept.square_errors().mean(), units=len(kept.wins), scaling=best)
        return best, rechained(kept.weights)
