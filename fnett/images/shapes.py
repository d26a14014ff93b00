"""The shape features of a closed outline."""

import numpy as np
from scipy.spatial import ConvexHull
from skimage.measure import approximate_polygon

from fnett.arrays import Floats

_TOLERANCE = 0.6
"""In pixels. Smaller wiggles come from the grid or from noise, and would lengthen the perimeter."""
_CORNER = np.radians(35)
_ROUNDING = 0.5
"""How far, in pixels, the grid and the blur draw a corner in."""


def area_of(outline: Floats) -> float:
    x, y = outline.T
    return float(abs(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2)


def shape_features(outline: Floats, scale: float = 1.0) -> dict[str, float]:
    """`outline` is (points, 2) in pixels, and `scale` is the length of a pixel."""
    area, hull = area_of(outline), ConvexHull(outline)
    perimeter = _perimeter(outline)
    width, length = _least_rectangle(outline[hull.vertices])
    return {
        "area": area * scale**2,
        "perimeter": perimeter * scale,
        "complexity": perimeter**2 / (4 * np.pi * area),
        "elongation": length / width,
        "fill": area / (length * width),
        "length": length * scale,
        "width": width * scale,
        "solidity": area / hull.volume,
    }


def _perimeter(outline: Floats) -> float:
    """The length of a polygon that follows the outline, with its corners put back where they were."""
    edges = np.diff(approximate_polygon(outline, _TOLERANCE) @ (1, 1j))
    turns = np.abs(np.angle(edges * np.roll(edges, 1).conj()))
    return float(np.abs(edges).sum() + 2 * _ROUNDING * np.sin(turns[turns > _CORNER] / 2).sum())


def _least_rectangle(hull: Floats) -> list[float]:
    """The sides of the smallest rectangle around a convex polygon. One lies along an edge of the polygon."""
    points = hull[:, 0] + 1j * hull[:, 1]
    edges = np.roll(points, 1) - points
    turned = np.outer(np.abs(edges) / edges, points)
    sides = np.column_stack([np.ptp(turned.real, axis=1), np.ptp(turned.imag, axis=1)])
    return sorted(sides[sides.prod(axis=1).argmin()].tolist())
