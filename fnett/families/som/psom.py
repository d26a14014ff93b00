"""The pruning map as a clusterer."""

import functools
import importlib
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from fnett.arrays import Floats
from fnett.data.rows import Points
from fnett.data.scaling import Scaler
from fnett.families.som import tuning
from fnett.families.som.cells import means_by, nearest_units
from fnett.families.som.grid import Grid
from fnett.families.som.map import Map, Scaling, check_count, check_size, stretch_for
from fnett.families.som.pruning import MAX_UNITS, PsomOptions
from fnett.families.som.sample import Survey
from fnett.interfaces.trainer import Fit, OnStep, Trainer
from fnett.numerics.pca import principal_axes
from fnett.numerics.threads import each

if TYPE_CHECKING:
    from fnett.families.som.mixture import Mixture

Step = dict[str, Any]


class Psom(PsomOptions, Trainer[Points]):
    """A chain of units that is pruned to the fewest that tell the clusters apart. It finds their number."""

    name = "psom"
    task = "cluster"

    rule: Literal["valleys", "likelihood", "split-merge", "share"] = "valleys"
    """`valleys` finds groups of any shape and `likelihood` Gaussian ones. `share` is the paper's."""
    clusters: int | None = Field(None, ge=1, le=MAX_UNITS)
    """How many clusters to make, under `rule: valleys`. By default the count is found."""
    min_share: float = Field(tuning.MIN_SHARE, ge=0, le=1)
    """A cluster with a smaller share of the rows is removed. The paper takes half the smallest class's."""
    scaling: Literal["auto", Scaling] = "auto"
    """Give all columns one deviation, or keep their proportions (`common`). `auto` tries both."""

    @model_validator(mode="after")
    def _can_count(self) -> Self:
        if self.clusters and self.rule != "valleys":
            raise ValueError(f"`rule: {self.rule}` finds its own count, so `clusters` needs `rule: valleys`")
        return self

    def _units(self, data: Points) -> int:
        usual = max(min(len(data), 30), min(len(data) // 5, 60), min(len(data) // 30, 200))
        return self.units or max(usual, self.min_units, min(2 * (self.clusters or 0), MAX_UNITS))

    def check(self, data: Points) -> None:
        check_size(self._units(data), data.inputs.shape[1])
        check_count(self.clusters, data)

    def prepare(self) -> None:
        self.load_kernels()
        if self.rule in ("valleys", "likelihood"):
            importlib.import_module("fnett.families.som.clusters")

    def fit(self, data: Points, rng: np.random.Generator, on_step: OnStep) -> Fit[Map]:
        scaler = Scaler.standard(data.inputs)
        if self.rule in ("valleys", "likelihood"):
            return self._by_mixtures(data, scaler, rng, on_step)
        scaling = "standard" if self.scaling == "auto" else self.scaling
        stretch = stretch_for(scaling, scaler)
        weights = self.prune(
            scaler.apply(data.inputs) * stretch, self._units(data), self.min_share, rng, on_step
        )
        model = Map.calibrated(data, scaler, stretch, Grid(rows=1, columns=len(weights)), weights / stretch)
        return Fit(model, "minimum rate", chosen={"units": len(weights), "scaling": scaling})

    def _stretches(self, scaler: Scaler, survey: Survey) -> dict[Scaling, Floats]:
        """The scalings to try. Like deviations make them the same, and very unlike ones mean unlike units."""
        used = survey.stretch > 0
        common = stretch_for("common", scaler) * used
        both: dict[Scaling, Floats] = {"standard": survey.stretch, "common": common}
        if self.scaling != "auto":
            return {self.scaling: both[self.scaling]}
        low, high = np.multiply(tuning.LIKE_UNITS, common.max())
        return both if low < common.min(where=used, initial=1) < high else {"standard": survey.stretch}

    def _ladder(
        self, survey: Survey, units: int, start: tuple[Floats, np.random.Generator]
    ) -> tuple[list["Mixture"], list[Step]]:
        """The mixtures that grow out of a chain's cells, and the steps of the chain's learning."""
        from fnett.families.som.mixture import ladder

        (stretch, rng), steps = start, list[Step]()
        rows = survey.rows * stretch
        if survey.sample.rotated:
            rows = rows @ principal_axes(rows)[1][: tuning.AXES].T
        weights = self.prune(rows, units, 0.0, rng, lambda **step: steps.append(step), briefly=True)
        return ladder(survey.sample, nearest_units(rows, weights)), steps

    def _by_mixtures(
        self, data: Points, scaler: Scaler, rng: np.random.Generator, on_step: OnStep
    ) -> Fit[Map]:
        """Learn many units, find the clusters among their cells, and keep the units that those need."""
        from fnett.families.som.clusters import find_clusters, gaussian_clusters
        from fnett.families.som.prototypes import chain_order, prototypes

        units = self._units(data)
        survey = Survey.of(data, scaler, units, self.min_share, rng)
        stretches, ladders = self._stretches(scaler, survey), []
        starts = zip(stretches.values(), rng.spawn(len(stretches)), strict=True)
        results = each(functools.partial(self._ladder, survey, units), starts)
        for scaling, (mixtures, steps) in zip(stretches, results, strict=True):
            ladders.append(mixtures)
            for step in steps:
                on_step(**step, scaling=scaling, stage="search")
            for mixture in mixtures:
                if mixture.bic < np.inf:
                    on_step(units=len(mixture), cost=mixture.bic, scaling=scaling, stage="search")
        mixtures = min(ladders, key=lambda mixtures: min(mixture.bic for mixture in mixtures))
        if self.rule == "valleys":
            labels, runner_up = find_clusters(survey, mixtures, self.min_share, self.clusters)
        else:
            labels, runner_up = gaussian_clusters(survey, mixtures, self.min_share)
        rows, labels = survey.rows[labels >= 0], labels[labels >= 0]
        fewest = self.min_units if labels.any() else max(self.min_units, _few_distinct(rows))
        found = {
            scaling: prototypes(rows * stretch, labels, fewest, rng) for scaling, stretch in stretches.items()
        }
        scaling = min(found, key=lambda own: found[own].cost)
        weights = means_by(rows, found[scaling].cells)
        order = chain_order(weights * stretches[scaling])
        order = order[np.argsort(pd.factorize(found[scaling].clusters[order])[0], kind="stable")]
        grid, clusters = Grid(rows=1, columns=len(order)), found[scaling].clusters[order]
        model = Map.calibrated(data, scaler, stretches[scaling], grid, weights[order], skip_gaps=True)
        model = model.clustered(clusters, runner_up)
        chosen = {"clusters": model.count, "units": grid.size, "scaling": scaling}
        return Fit(model, "solved", chosen=chosen)


def _few_distinct(rows: Floats) -> int:
    """How many distinct rows there are, if they are few enough for a unit each. Otherwise 1."""
    count = len(np.unique(rows @ np.sqrt(np.arange(2, 2 + rows.shape[1]) + np.pi)))
    return count if count <= tuning.FEW_PATTERNS else 1
