"""Membership functions and the operators that combine their degrees, under the names that .fis files use."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fnett.arrays import Floats


def _ramp(x: Floats, foot: float, top: float) -> Floats:
    """0 up to `foot` and 1 from `top` on. A vertical flank belongs to the set."""
    return (x >= top).astype(float) if top <= foot else ((x - foot) / (top - foot)).clip(0, 1)


def intensified(degree: Floats) -> Floats:
    """Two parabolas that push a degree away from 1/2."""
    return np.where(degree < 0.5, 2 * degree**2, 1 - 2 * (1 - degree) ** 2)


def _spline(x: Floats, foot: float, top: float) -> Floats:
    return intensified(_ramp(x, foot, top))


def _trapezoid(x: Floats, a: float, b: float, c: float, d: float) -> Floats:
    return np.minimum(_ramp(x, a, b), _ramp(-x, -d, -c))


def _gaussian(x: Floats, width: float, centre: float) -> Floats:
    return np.exp(-0.5 * ((x - centre) / width) ** 2)


def _two_gaussians(x: Floats, left_width: float, left: float, right_width: float, right: float) -> Floats:
    return _gaussian(np.minimum(x, left), left_width, left) * _gaussian(
        np.maximum(x, right), right_width, right
    )


def _bell(x: Floats, width: float, exponent: float, centre: float) -> Floats:
    degree = (x - centre) * (1 / width)
    degree *= degree
    degree **= exponent
    degree += 1
    return 1 / degree


def _sigmoid(x: Floats, slope: float, centre: float) -> Floats:
    return np.asarray(1 / (1 + np.exp(slope * (centre - x))))


def _outline(x: Floats, *ends: float) -> Floats:
    cuts = len(ends) // 2
    alphas, points = np.linspace(0, 1, cuts), np.array(ends)
    rising, falling = np.interp(x, points[:cuts], alphas), np.interp(-x, -points[: cuts - 1 : -1], alphas)
    return np.asarray(np.minimum(rising, falling))


class Shape(NamedTuple):
    function: Callable[..., Floats]
    roles: str
    """A letter for each parameter: `x` is a place on the axis, and `s` a width, a slope or an exponent."""


SHAPES = {
    "trimf": Shape(lambda x, a, b, c: _trapezoid(x, a, b, b, c), "xxx"),
    "trapmf": Shape(_trapezoid, "xxxx"),
    "linsmf": Shape(_ramp, "xx"),
    "linzmf": Shape(lambda x, a, b: _ramp(-x, -b, -a), "xx"),
    "smf": Shape(_spline, "xx"),
    "zmf": Shape(lambda x, a, b: _spline(-x, -b, -a), "xx"),
    "pimf": Shape(lambda x, a, b, c, d: _spline(x, a, b) * _spline(-x, -d, -c), "xxxx"),
    "gaussmf": Shape(_gaussian, "sx"),
    "gauss2mf": Shape(_two_gaussians, "sxsx"),
    "gbellmf": Shape(_bell, "ssx"),
    "sigmf": Shape(_sigmoid, "sx"),
    "dsigmf": Shape(lambda x, a, b, c, d: np.abs(_sigmoid(x, a, b) - _sigmoid(x, c, d)), "sxsx"),
    "psigmf": Shape(lambda x, a, b, c, d: _sigmoid(x, a, b) * _sigmoid(x, c, d), "sxsx"),
    # The ends of any count of cuts, as in a cell. No .fis file can hold it.
    "cuts": Shape(_outline, ""),
}


def _hamacher(a: Floats, b: Floats) -> Floats:
    return a * b / np.maximum(a + b - a * b, np.finfo(float).tiny)


Operator = Callable[[Floats, Floats], Floats]

T_NORMS: dict[str, Operator] = {
    "min": np.minimum,
    "prod": np.multiply,
    "bounded_difference": lambda a, b: np.maximum(a + b - 1, 0),
    "einstein_product": lambda a, b: a * b / (1 + (1 - a) * (1 - b)),
    "hamacher_product": _hamacher,
    "drastic_product": lambda a, b: np.minimum(a, b) * (np.maximum(a, b) == 1),
}
"""For AND and for implication."""

S_NORMS: dict[str, Operator] = {
    "max": np.maximum,
    "sum": np.add,
    "probor": lambda a, b: a + b - a * b,
    "bounded_sum": lambda a, b: np.minimum(a + b, 1),
    "einstein_sum": lambda a, b: (a + b) / (1 + a * b),
    "hamacher_sum": lambda a, b: 1 - _hamacher(1 - a, 1 - b),
    "drastic_sum": lambda a, b: np.where(np.minimum(a, b) == 0, np.maximum(a, b), 1.0),
}
"""For OR and for aggregation."""
