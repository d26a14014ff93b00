"""Known functions of fuzzy numbers, reconstructed from the outlines in Villarreal and Arango (2014)."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from fnett.arrays import Floats
from fnett.data.generators.contract import Generator
from fnett.fuzzy import FuzzyArray
from fnett.fuzzy.cells import cell_texts


class _FuzzyFunction(Generator):
    random_cases: int = Field(0, ge=0, le=1_000_000)
    """Draw this many inputs at random, as a test set, in place of the experiment's even ones."""
    seed: int = Field(0, ge=0)
    """Of the random cases."""

    def _points(self, *axes: Floats) -> list[Floats]:
        """Every combination of the axes' points, or random points between their ends."""
        if not self.random_cases:
            return [grid.ravel() for grid in np.meshgrid(*axes, indexing="ij")]
        rng = np.random.default_rng(self.seed)
        return [rng.uniform(axis[0], axis[-1], self.random_cases) for axis in axes]

    def layout(self) -> dict[str, Any]:
        return {"targets": ["y"]}


class CrispToBell(_FuzzyFunction):
    """Crisp x in [0, 1] to a bell with its peak at 0.5 + 0.25 sin(2 pi x) and a spread of 0.04 + 0.08 x."""

    name: ClassVar[str] = "crisp-to-bell"

    def generate(self) -> pd.DataFrame:
        (x,) = self._points(np.arange(41) / 40)
        peak, spread = 0.5 + 0.25 * np.sin(2 * np.pi * x), 0.04 + 0.08 * x
        return pd.DataFrame(
            {"x": x, "y": cell_texts(FuzzyArray.bell(peak - spread, peak, peak, peak + spread))}
        )


class FuzzyFunction(_FuzzyFunction):
    """y = A x1 + B x2^2 with fuzzy A and B, each input being one of five triangles on [0, 1]."""

    name: ClassVar[str] = "fuzzy-function"

    def generate(self) -> pd.DataFrame:
        x1, x2 = (
            FuzzyArray.triangle(np.maximum(peak - 0.25, 0), peak, np.minimum(peak + 0.25, 1))
            for peak in self._points(np.linspace(0, 1, 5), np.linspace(0, 1, 5))
        )
        y = FuzzyArray.bell(0.6, 0.8, 0.8, 1) * x1 + FuzzyArray.trapezoid(0.4, 0.5, 0.6, 0.7) * x2**2
        return pd.DataFrame({"x1": cell_texts(x1), "x2": cell_texts(x2), "y": cell_texts(y)})


class Polynomial(_FuzzyFunction):
    """(x + 1)(x - 2)(x - 4)(x - 6) / 20, extended exactly, on 40 triangles over [-1.5, 6.5]."""

    name: ClassVar[str] = "polynomial"

    def generate(self) -> pd.DataFrame:
        knots, step = np.linspace(-1.5, 6.5, 42, retstep=True)
        (peak,) = self._points(knots[1:-1])
        x = FuzzyArray.triangle(peak - step, peak, peak + step)
        curve = np.polynomial.Polynomial.fromroots([-1, 2, 4, 6]) / 20
        # Over an interval, the extremes lie at its ends or at the turning points inside it.
        turns = [np.clip(turn, x.lower, x.upper) for turn in curve.deriv().roots()]
        heights = curve(np.array([x.lower, x.upper, *turns]))
        y = FuzzyArray.nearest(heights.min(axis=0), heights.max(axis=0))
        return pd.DataFrame({"x": cell_texts(x), "y": cell_texts(y)})
