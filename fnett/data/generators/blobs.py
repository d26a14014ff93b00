"""Round Gaussian clusters whose number is known."""

from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from fnett.arrays import Floats
from fnett.data.generators.contract import Generator

MAX_CELLS = 50_000_000


class Blobs(Generator):
    """Gaussian clusters of deviation 1 and equal size, placed at random."""

    name = "blobs"

    clusters: int = Field(6, ge=1, le=200)
    """How many there are."""
    size: int = Field(50, ge=1)
    """Rows in each."""
    dimensions: int = Field(2, ge=1, le=1000)
    """Columns, named x1, x2 and so on."""
    separation: float = Field(7.0, gt=0, le=1e6)
    """The least distance between two centres."""
    seed: int = Field(0, ge=0)
    """Draws the centres and the rows."""

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        if (cells := self.clusters * self.size * self.dimensions) > MAX_CELLS:
            raise ValueError(f"{cells:,} numbers are more than the limit of {MAX_CELLS:,}")
        return self

    def _centres(self, rng: np.random.Generator) -> Floats:
        """Drawn from a box that grows a little whenever a draw falls too near another centre."""
        centres, reach = np.empty((0, self.dimensions)), self.separation / self.dimensions
        while len(centres) < self.clusters:
            centre = rng.uniform(-reach, reach, self.dimensions)
            if (np.linalg.norm(centres - centre, axis=1) >= self.separation).all():
                centres = np.vstack([centres, centre])
            else:
                reach *= 1.01
        return centres

    def generate(self) -> pd.DataFrame:
        rng = np.random.default_rng(self.seed)
        values = rng.normal(np.repeat(self._centres(rng), self.size, axis=0)).round(3)
        table = pd.DataFrame(values, columns=[f"x{column + 1}" for column in range(self.dimensions)])
        return table.assign(cluster=[f"c{row // self.size + 1}" for row in range(len(values))])

    def layout(self) -> dict[str, Any]:
        return {"targets": ["cluster"]}
