"""Synthetic silhouettes of stored-grain beetles. They stand in for Fang's data, which is unpublished."""

from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from fnett.data.generators.contract import Generator


class _Body(NamedTuple):
    length: tuple[float, float]
    width: tuple[float, float]
    squareness: float
    """The exponent n of the outline |x|^n + |y|^n = 1: 2 is an ellipse, and more has straighter sides."""
    limbs: float
    """The length of legs, antennae and snout that can show beyond the outline, in body lengths."""


# Sizes are usual ranges in mm. Squareness and limbs are assumptions, not measurements.
_SPECIES = {
    "Tribolium castaneum": _Body((2.3, 4.4), (1.0, 1.6), 2.8, 0.5),
    "Rhyzopertha dominica": _Body((2.3, 3.0), (0.6, 1.0), 3.4, 0.3),
    "Oryzaephilus surinamensis": _Body((2.5, 3.0), (0.5, 0.8), 2.4, 0.8),
    "Cryptolestes": _Body((1.5, 2.0), (0.4, 0.7), 3.0, 1.2),
    "Sitophilus oryzae": _Body((2.3, 3.5), (0.9, 1.5), 2.0, 1.0),
    "Tenebroides mauritanicus": _Body((6.0, 11.0), (2.5, 3.5), 2.6, 0.5),
    "Alphitobius diaperinus": _Body((5.5, 6.5), (2.5, 3.2), 2.2, 0.4),
    "Callosobruchus chinensis": _Body((2.0, 3.0), (1.3, 2.0), 2.1, 0.8),
    "Latheticus oryzae": _Body((2.5, 3.0), (0.6, 0.8), 3.2, 0.35),
}
_LIMB_THICKNESS = 0.06  # in body widths
_CAMERA_ERROR = 0.02


class Pests(Generator):
    """Area, perimeter, complexity, elongation and fill ratio of synthetic grain beetles."""

    name: ClassVar[str] = "pests"

    species: int = Field(9, ge=2, le=len(_SPECIES))
    """How many species, from the top of the list."""
    specimens: int = Field(100, ge=1, le=100_000)
    """Rows for each species."""
    seed: int = Field(0, ge=0)
    """The seed of the draws."""

    def generate(self) -> pd.DataFrame:
        rng = np.random.default_rng(self.seed)
        frames = [
            _silhouettes(body, self.specimens, rng).assign(species=name)
            for name, body in list(_SPECIES.items())[: self.species]
        ]
        return pd.concat(frames, ignore_index=True)

    def layout(self) -> dict[str, Any]:
        return {"targets": ("species",)}


def _silhouettes(body: _Body, count: int, rng: np.random.Generator) -> pd.DataFrame:
    size, build = rng.beta(2, 2, (2, count))
    length = np.interp(size, (0, 1), body.length)
    width = np.interp(0.6 * size + 0.4 * build, (0, 1), body.width)
    power = 2 / (body.squareness * rng.lognormal(0, 0.1, count))
    limbs = body.limbs * length * rng.uniform(0.4, 1, count)

    quarter_turn = np.linspace(0, np.pi / 2, 65)[:, None]
    x, y = length / 2 * np.sin(quarter_turn) ** power, width / 2 * np.sin(quarter_turn[::-1]) ** power
    area = 4 * np.trapezoid(y, x, axis=0) + limbs * _LIMB_THICKNESS * width
    perimeter = 4 * np.hypot(np.diff(x, axis=0), np.diff(y, axis=0)).sum(axis=0) + 2 * limbs

    errors = rng.lognormal(0, _CAMERA_ERROR, (4, count))
    area, perimeter, length, width = np.array([area, perimeter, length, width]) * errors
    features = {
        "area": area,
        "perimeter": perimeter,
        "complexity": perimeter**2 / (4 * np.pi * area),
        "elongation": length / width,
        "fill": area / (length * width),
    }
    return pd.DataFrame(features).round(4)
