"""Where rules start: at clusters of the rows, or on a grid."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fnett.arrays import Floats
from fnett.families.sugeno.grid import Grid
from fnett.families.sugeno.network import SINGLE
from fnett.numerics.kmeans import k_means, relative_distances

SAMPLE_ROWS = 2000
_GRID_SPAN = (0.01, 0.99)  # as quantiles, so that an outlier does not stretch the grid


@dataclass(frozen=True)
class Premises:
    """Centres and precisions as (networks, rules, inputs), or for a grid as (networks, sets)."""

    centres: Floats
    precisions: Floats
    grid: Grid | None

    @classmethod
    def on_grid(cls, grid: Grid, inputs: Floats, networks: int) -> Self:
        low, high = np.quantile(inputs, _GRID_SPAN, axis=0)
        centres, widths = grid.even_partition(low, high)
        for_each = np.ones((networks, 1))
        return cls(
            (for_each * centres).astype(SINGLE),
            (for_each / np.maximum(widths, 0.05) ** 2).astype(SINGLE),
            grid,
        )

    @classmethod
    def at_clusters(
        cls,
        rules: int,
        samples: list[tuple[Floats, Floats]],
        relevance: Floats,
        crispness: float,
        rng: np.random.Generator,
    ) -> Self:
        """For each network, from its sample of (inputs, targets), with the inputs scaled by its `relevance`.

        A row's nearest rule starts about exp(crispness) times as strong as its second, however many inputs
        there are. The targets join the clustering with that weight, so that a rule tends to hold one class.
        """
        centres = np.zeros((len(samples), rules, relevance.shape[1]), dtype=SINGLE)
        precisions = np.ones_like(centres)
        for network, (inputs, targets) in enumerate(samples if rules > 1 else ()):
            scaled = inputs * relevance[network]
            pull = crispness * np.linalg.norm(relevance[network])
            means = k_means(np.hstack([scaled, pull * targets.T]), rules, rng)[:, : inputs.shape[1]]
            nearest, second = np.partition(relative_distances(scaled, means), 1, axis=1)[:, :2].T
            centres[network] = means / relevance[network]
            precisions[network] = 2 * crispness / max((second - nearest).mean(), 1e-3)
        return cls(centres, precisions, None)

    def of_network(self, network: int) -> Self:
        return type(self)(self.centres[network, None], self.precisions[network, None], self.grid)

    def spread(self, of_sets: Floats) -> Floats:
        return of_sets if self.grid is None else self.grid.spread(of_sets)

    def gather(self, of_rules: Floats) -> Floats:
        return of_rules if self.grid is None else self.grid.gather(of_rules)
