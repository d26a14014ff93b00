"""How wide a band must be to hold a given share of new errors, judged by errors on held-out rows."""

from typing import Self

import numpy as np

from fnett.arrays import Floats
from fnett.errors import InputError
from fnett.options import Stored

SCORED_LEVEL = 0.9
"""Of the bands that `interval_coverage` and `interval_width` score."""
_MOST_KEPT = 2000  # order statistics, which resolve a level to 0.05%


class Calibration(Stored):
    """Split conformal prediction with normalised errors (Lei et al., 2018, JASA 113, section 5.2).

    A band is prediction ± factor(level) * scale. The factor is the quantile at level (n + 1) / n of
    |error| / scale over n held-out rows. `scale` is any positive guess of how large a row's error is.
    """

    ratios: Floats
    """(kept, targets): evenly spaced order statistics of |error| / scale, from least to greatest."""
    rows: int

    @classmethod
    def fitted(cls, errors: Floats, scales: Floats | float = 1.0) -> Self:
        """From finite errors, (rows, targets)."""
        ratios = np.sort(np.abs(errors) / scales, axis=0)
        kept = np.linspace(0, len(ratios) - 1, min(len(ratios), _MOST_KEPT)).round().astype(int)
        return cls(ratios=ratios[kept], rows=len(ratios))

    def supports(self, level: float) -> bool:
        """Whether there were enough rows: the greatest of n errors is exceeded once in n + 1 times."""
        return level * (self.rows + 1) <= self.rows + 1e-9

    def factor(self, level: float) -> Floats:
        """(targets,)"""
        if not self.supports(level):
            raise InputError(
                f"the model's bands rest on {self.rows:,} held-out rows, which are too few for --interval "
                f"{level:g}: the most is {np.floor(1e4 * self.rows / (self.rows + 1)) / 1e4:g}"
            )
        share = np.clip((level * (self.rows + 1) - 1) / max(self.rows - 1, 1), 0, 1)
        return np.asarray(np.quantile(self.ratios, share, axis=0))


def band_scores(low: Floats, high: Floats, known: Floats) -> dict[str, float]:
    """The share of known values inside their bands, and the bands' mean width."""
    return {
        "interval_coverage": float(np.mean((low <= known) & (known <= high))),
        "interval_width": float(np.mean(high - low)),
    }
