"""The trained map: units on a grid, and the clusters that they form."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from pydantic import model_validator

from fnett import c99
from fnett.arrays import Floats, Ints, Texts
from fnett.data.rows import Points
from fnett.data.scaling import Scaler
from fnett.errors import InputError
from fnett.families.som.cells import nearest_units, rank_units
from fnett.families.som.columns import gap_flags
from fnett.families.som.grid import Grid
from fnett.families.som.words import traits
from fnett.interfaces.clusterer import Assignment, Clusterer
from fnett.interfaces.model import Exhibit, Names

if TYPE_CHECKING:
    from fnett.interfaces.plots import Plot, Run

Scaling: TypeAlias = Literal["standard", "common"]

MAX_WEIGHTS = 50_000_000
_MOST_TOLD = 50  # clusters that `show` puts in words

_CORE_C = """
static int core(const double *x)
{
    double z[FEATURES], least = HUGE_VAL;
    int winner = 0;
    for (int i = 0; i < FEATURES; i++) z[i] = (x[i] - offset[i]) / scale[i];
    for (int unit = 0; unit < UNITS; unit++) {
        double square = 0;
        for (int i = 0; i < FEATURES; i++) {
            double gap = stretch[i] * (z[i] - weights[unit][i]);
            if (gap_flags[i] < 0 || x[gap_flags[i]] == 0) square += gap * gap;
        }
        if (square < least) {
            least = square;
            winner = unit;
        }
    }
    return clusters[winner];
}
"""


def check_size(units: int, inputs: int) -> None:
    if units * inputs > MAX_WEIGHTS:
        raise InputError(
            f"{units:,} units of {inputs:,} inputs are more than the limit of {MAX_WEIGHTS:,} weights."
        )


def check_count(clusters: int | None, data: Points) -> None:
    if clusters and clusters > len(data):
        raise InputError(f"{len(data):,} rows are too few for {clusters:,} clusters.")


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
    """Units on a grid, each of which belongs to a cluster.

    A row x goes to the unit w with the least |stretch (z(x) - w)|, where z standardises. Distances are
    reported as |z(x) - w| whatever the stretch, so that all maps of a table compare.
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
    clusters: Ints | None = None
    """Of each unit. Without them, each unit is a cluster."""
    runner_up: int | None = None
    """The next most plausible count of clusters."""
    gap_flags: Ints | None = None
    """For each input, the one that flags its gaps, or -1. A gap then has no say in a row's unit."""
    moments: Floats | None = None
    """(2, units, inputs): the sums of each unit's standardised training rows, and of their squares."""

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        units, inputs = self.grid.size, len(self.scaler.scale)
        arrays = (self.weights, self.stretch, self.hits, self.clusters, self.gap_flags, self.moments)
        shapes = ((units, inputs), (inputs,), (units,), (units,), (inputs,), (2, units, inputs))
        agree = all(
            array is None or array.shape == shape for array, shape in zip(arrays, shapes, strict=True)
        )
        if not agree or len(self.labels or self.hits) != units:
            raise ValueError("the map's arrays do not fit its grid")
        return self

    @classmethod
    def calibrated(
        cls,
        data: Points,
        scaler: Scaler,
        stretch: Floats,
        grid: Grid,
        weights: Floats,
        winners: Ints | None = None,
        skip_gaps: bool = False,
    ) -> Self:
        """The map of standardised weights, with what the training rows say of each unit.

        A unit takes the commonest label of its rows. One with no rows takes that of the nearest with some.
        """
        flags = gap_flags(data.features)
        bare = cls(
            scaler=scaler,
            stretch=stretch,
            grid=grid,
            weights=weights,
            hits=np.zeros(grid.size, np.int64),
            labels=None,
            gap_flags=flags if skip_gaps and flags.max() >= 0 else None,
        )
        winners = bare.locate(data.inputs)[0][0] if winners is None else winners
        columns = scaler.apply(data.inputs).T.copy()
        sums = [[np.bincount(winners, column**power, grid.size) for column in columns] for power in (1, 2)]
        hits = np.bincount(winners, minlength=grid.size)
        labels = None if data.labels is None else tuple(map(str, bare.commonest(winners, data.labels)))
        moments = np.ascontiguousarray(np.transpose(sums, (0, 2, 1)))
        return bare.model_copy(update={"hits": hits, "labels": labels, "moments": moments})

    def commonest(self, winners: Ints, values: Texts | Ints) -> np.ndarray:
        """For each unit, the commonest value among its rows, or among those of the nearest unit with any."""
        counts = pd.DataFrame({"unit": winners, "value": values}).value_counts(sort=False).sort_index()
        votes = counts.sort_values(ascending=False, kind="stable").reset_index()
        votes, stretched = votes.drop_duplicates("unit").sort_values("unit"), self.weights * self.stretch
        voters = nearest_units(stretched, stretched[votes["unit"].to_numpy()])
        return np.asarray(votes["value"].to_numpy()[voters])

    def clustered(self, clusters: Ints, runner_up: int | None) -> Self:
        """The map with each unit's cluster. They are numbered again, in the order of the units."""
        numbers = pd.factorize(clusters)[0].astype(np.int64)
        other = None if runner_up == numbers.max() + 1 else runner_up
        return self.model_copy(update={"clusters": numbers, "runner_up": other})

    @property
    def unit_clusters(self) -> Ints:
        return np.arange(self.grid.size) if self.clusters is None else self.clusters

    @property
    def count(self) -> int:
        """Of clusters."""
        return int(self.unit_clusters.max()) + 1

    @property
    def parameters(self) -> int:
        return self.weights.size

    @property
    def centres(self) -> Floats:
        """(units, inputs): the weights in original units."""
        centres = self.scaler.undo(self.weights)
        return np.where(np.abs(centres) < 1e-12 * self.scaler.scale, 0.0, centres)  # a 0 stays 0

    def locate(self, values: Floats, places: int = 1) -> tuple[Ints, Floats]:
        """The units nearest to each row, as (places, rows), and each row's distance to the first."""
        scaled = self.scaler.apply(values)
        flags = self.gap_flags
        known = None if flags is None else (flags < 0) | (values[:, flags] == 0)
        ranked = rank_units(scaled * self.stretch, self.weights * self.stretch, places, known)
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
            "clusters": self.count,
        }
        return Assignment(self.unit_clusters[winners], columns, scores)

    def c_core(self, names: Names) -> str:
        varies = self.scaler.high > self.scaler.low
        return (
            c99.sizes(UNITS=self.grid.size, FEATURES=len(self.stretch))
            + c99.constants(
                offset=self.scaler.offset,
                scale=self.scaler.scale,
                stretch=self.stretch * varies,
                weights=self.weights,
                gap_flags=np.full(len(varies), -1) if self.gap_flags is None else self.gap_flags,
                clusters=self.unit_clusters,
            )
            + _CORE_C
        )

    def _in_words(self, names: Names) -> Iterator[str]:
        """The count of clusters, and what sets each apart from the other training rows."""
        other = f" The runner-up count is {self.runner_up}." if self.runner_up else ""
        yield f"The rows form {self.count} cluster{'s' * (self.count > 1)}.{other}"
        if self.moments is None or not 1 < self.count <= _MOST_TOLD:
            return
        members = np.eye(self.count)[self.unit_clusters].T
        sizes = members @ self.hits
        means, squares = members @ self.moments / np.maximum(sizes, 1)[:, None]
        variances = np.maximum(squares - np.square(means), 0) * np.square(self.scaler.scale)
        told = traits(names.features, sizes, self.scaler.undo(means), variances)
        for cluster, (size, words) in enumerate(zip(sizes, told, strict=True)):
            share = f"{size:,.0f} row{'' if size == 1 else 's'}, {size / sizes.sum():.0%}"
            yield f"  Cluster {cluster} ({share}){f': {words}' if size else ''}."

    def show(self, names: Names) -> Exhibit:
        grid, units = self.grid, np.arange(self.grid.size)
        row, column = np.divmod(units, grid.columns)
        about = pd.DataFrame(
            {"unit": units, "row": row, "column": column, "hits": self.hits, "u_matrix": self.u_matrix()}
        )
        if self.labels is not None:
            about["label"] = self.labels
        about["cluster"] = self.unit_clusters
        about.columns = pd.Index([f"map_{name}" if name in names.inputs else name for name in about.columns])
        table = about.join(pd.DataFrame(self.centres, columns=list(names.inputs)))
        kind = "hexagonal" if grid.hexagonal else "rectangular"
        lines = [
            *self._in_words(names),
            "",
            f"A {kind} map of {grid.rows} x {grid.columns} units, trained on {self.hits.sum():,} rows.",
            "Weights are in the columns' own units, and u_matrix is in standard deviations.",
        ]
        return Exhibit(lines, export=table, table=table)

    def plots(self, names: Names, run: "Run") -> Iterator["Plot"]:
        from fnett.families.som import plots

        yield from plots.of_map(self, names)
        yield from plots.pruning(run)

    def u_matrix(self) -> Floats:
        """Each unit's mean distance to the units that it touches. Ridges of it lie between clusters."""
        first, second = self.grid.links()
        lengths = np.linalg.norm(self.weights[first] - self.weights[second], axis=1)
        ends = np.concatenate([first, second])
        totals = np.bincount(ends, np.tile(lengths, 2), self.grid.size)
        return totals / np.maximum(np.bincount(ends, minlength=self.grid.size), 1)
