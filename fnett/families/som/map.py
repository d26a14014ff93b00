"""The rows that a map is trained on, and the trained map."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from pydantic import model_validator

from fnett.arrays import Floats, Ints, Texts
from fnett.data.rows import Points
from fnett.data.scaling import Scaler
from fnett.errors import InputError
from fnett.families.som.cells import nearest_units, rank_units
from fnett.families.som.grid import Grid
from fnett.interfaces.clusterer import Assignment, Clusterer
from fnett.interfaces.model import Exhibit, Names

if TYPE_CHECKING:
    from fnett.interfaces.plots import Plot, Run

Scaling: TypeAlias = Literal["standard", "common"]

MAX_WEIGHTS = 50_000_000


def check_size(units: int, inputs: int) -> None:
    if units * inputs > MAX_WEIGHTS:
        raise InputError(
            f"{units:,} units of {inputs:,} inputs are more than the limit of {MAX_WEIGHTS:,} weights."
        )


def stretch_for(scaling: Scaling, scaler: Scaler) -> Floats:
    """What each standardised column is multiplied by: 1, or its deviation as a share of the largest."""
    varies = scaler.high > scaler.low
    if scaling == "standard" or not varies.any():
        return np.ones(len(varies))
    # A column narrower than the floor counts for nothing anyway, and would vanish in single precision.
    return np.clip(
        scaler.scale / scaler.scale[varies].max(), 1e-9, 1.0, where=varies, out=np.ones(len(varies))
    )


class Map(Clusterer):
    """Units on a grid. A row x belongs to the unit w with the least |stretch (z(x) - w)|, z standardising.

    Distances are reported as |z(x) - w| whatever the stretch, so that all maps of a table compare.
    """

    kind = "map"

    scaler: Scaler
    stretch: Floats
    grid: Grid
    weights: Floats
    """(units, inputs), standardised."""
    hits: Ints
    """How many training rows each unit wins."""
    labels: tuple[str, ...] | None

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        units, inputs = self.grid.size, len(self.scaler.scale)
        shapes = (self.weights.shape, self.stretch.shape, self.hits.shape)
        if shapes != ((units, inputs), (inputs,), (units,)) or len(self.labels or self.hits) != units:
            raise ValueError("the map's arrays do not fit its grid")
        return self

    @classmethod
    def calibrated(
        cls, data: Points, scaler: Scaler, stretch: Floats, grid: Grid, stretched: Floats, winners: Ints
    ) -> Self:
        """The map of weights trained on stretched rows. Each unit takes the commonest label of its rows.

        A unit with no rows takes the label of the nearest unit that has some.
        """
        weights, hits = stretched / stretch, np.bincount(winners, minlength=grid.size)
        labels = None
        if data.labels is not None:
            votes = count_votes(winners, data.labels).drop_duplicates("unit").sort_values("unit")
            voters = nearest_units(stretched, stretched[hits > 0])
            labels = tuple(map(str, votes["label"].to_numpy()[voters]))
        return cls(scaler=scaler, stretch=stretch, grid=grid, weights=weights, hits=hits, labels=labels)

    @property
    def parameters(self) -> int:
        return self.weights.size

    @property
    def centres(self) -> Floats:
        """(units, inputs): the weights in original units."""
        return self.scaler.undo(self.weights)

    def locate(self, values: Floats, places: int = 1) -> tuple[Ints, Floats]:
        """The units nearest to each row, as (places, rows), and each row's distance to the first."""
        scaled = self.scaler.apply(values)
        ranked = rank_units(scaled * self.stretch, self.weights * self.stretch, places)
        scaled -= self.weights[ranked[0]]
        return ranked, np.sqrt(np.einsum("ij,ij->i", scaled, scaled))

    def assign(self, inputs: Floats) -> Assignment:
        (winners, runners_up), distances = self.locate(inputs, places=2)
        columns: dict[str, Any] = {"unit": winners, "distance": distances}
        if self.labels is not None:
            columns["label"] = np.array(self.labels, dtype=object)[winners]
        scores = {
            "quantization_error": float(distances.mean()),
            "topographic_error": float(np.mean(~self.grid.adjacent(winners, runners_up))),
            "units": self.grid.size,
        }
        return Assignment(winners, columns, scores)

    def show(self, names: Names) -> Exhibit:
        grid, units = self.grid, np.arange(self.grid.size)
        row, column = np.divmod(units, grid.columns)
        about = pd.DataFrame(
            {"unit": units, "row": row, "column": column, "hits": self.hits, "u_matrix": self.u_matrix()}
        )
        if self.labels is not None:
            about["label"] = self.labels
        about.columns = pd.Index([f"map_{name}" if name in names.inputs else name for name in about.columns])
        table = about.join(pd.DataFrame(self.centres, columns=list(names.inputs)))
        kind = "hexagonal" if grid.hexagonal else "rectangular"
        lines = [
            f"A {kind} map of {grid.rows} x {grid.columns} units, trained on {self.hits.sum():,} rows.",
            "Weights are in the columns' own units, and u_matrix is in standard deviations.",
        ]
        return Exhibit(lines, export=table, table=table)

    def plots(self, names: Names, run: "Run") -> Iterator["Plot"]:
        from fnett.families.som import plots

        yield plots.u_matrix(self)
        yield from plots.pruning(run)

    def u_matrix(self) -> Floats:
        """Each unit's mean distance to the units that it touches. Ridges of it lie between clusters."""
        first, second = self.grid.links()
        lengths = np.linalg.norm(self.weights[first] - self.weights[second], axis=1)
        ends = np.concatenate([first, second])
        totals = np.bincount(ends, np.tile(lengths, 2), self.grid.size)
        return totals / np.maximum(np.bincount(ends, minlength=self.grid.size), 1)


def count_votes(winners: Ints, labels: Texts) -> pd.DataFrame:
    """The `count` of each `unit` and `label` that occur together, largest first."""
    counts = pd.DataFrame({"unit": winners, "label": labels}).value_counts(sort=False).sort_index()
    return counts.sort_values(ascending=False, kind="stable").reset_index()
