"""The pruning self-organising map of de Deus, de Castro and Portugheis (1999)."""

import functools
from typing import Literal

import numpy as np
from pydantic import Field

from fnett.arrays import Floats
from fnett.data.rows import Points
from fnett.data.scaling import Scaler
from fnett.families.som.cells import nearest_units
from fnett.families.som.grid import Grid
from fnett.families.som.likelihood import Judge
from fnett.families.som.map import Map, Scaling, check_size, stretch_for
from fnett.families.som.pruning import PsomOptions, least_wins_for
from fnett.interfaces.trainer import Fit, OnStep, Trainer
from fnett.numerics.pca import principal_axes

_SAMPLE_ROWS = 5000
_SAMPLE_AXES = 48
_ROWS_PER_UNIT = 20


class Psom(PsomOptions, Trainer[Points]):
    """A chain of units that is pruned while it learns, and so finds the number of clusters."""

    name = "psom"
    task = "cluster"

    min_share: float = Field(0.005, ge=0, le=1)
    """A unit that wins a smaller share of the rows is removed. The paper takes half the smallest class's."""
    rule: Literal["likelihood", "split-merge", "share"] = "likelihood"
    """`share` is the paper's. `split-merge` adds that step and final means. `likelihood` also merges."""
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
        if self.rule != "likelihood":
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
        least_wins = least_wins_for(self.min_share, rows)
        kept = drop_small(rows * stretches[best], weights[best], least_wins, self.min_units)
        on_step(loss=kept.square_errors().mean(), units=len(kept.wins), scaling=best)
        return best, rechained(kept.weights)
