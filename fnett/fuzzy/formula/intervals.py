"""Interval arithmetic on arrays. Both ends are NaN where an operation is undefined somewhere inside."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np

from fnett.arrays import Bools, Floats

Interval = tuple[Floats, Floats]

_RISING: Interval = (np.ones(1), np.ones(1))
_ROUNDING = 1e-13
"""A base this far under zero is zero, as where x^2 - 2x + 1 is rounded on its way into a root."""


def _negated(x: Interval) -> Interval:
    return -x[1], -x[0]


def _hull(function: np.ufunc, x: Interval, y: Interval) -> Interval:
    corners = [function(a, b) for a in x for b in y]
    return reduce(np.minimum, corners), reduce(np.maximum, corners)


def _unless(undefined: Bools, x: Interval) -> Interval:
    return np.where(undefined, np.nan, x[0]), np.where(undefined, np.nan, x[1])


def _holds_zero(x: Interval) -> Bools:
    return (x[0] <= 0) & (x[1] >= 0)


def _power(base: Interval, exponent: Interval) -> Interval:
    whole = (exponent[0] == exponent[1]) & (exponent[0] == np.round(exponent[0]))
    undefined = (~whole & (base[0] < -_ROUNDING)) | (_holds_zero(base) & (exponent[0] < 0))
    base = np.where(whole, base[0], np.maximum(base[0], 0)), np.where(whole, base[1], np.maximum(base[1], 0))
    low, high = _hull(np.power, base, exponent)
    low = np.where(_holds_zero(base) & (exponent[1] > 0), np.minimum(low, 0), low)
    return _unless(undefined | np.isnan(base[0] + exponent[0]), (low, high))


def _power_slopes(base: Interval, exponent: Interval) -> tuple[Interval, ...]:
    return _unless(~(base[0] >= 0), exponent), (base[0] - 1, base[1] - 1)


class Operation(NamedTuple):
    ends: Callable[..., Interval]
    slopes: Callable[..., tuple[Interval, ...]]
    """For each argument, an interval that holds every sign that the slope takes. NaN allows any."""


def _rising(function: np.ufunc) -> Operation:
    return Operation(
        lambda *x: (function(*(low for low, _ in x)), function(*(high for _, high in x))),
        lambda *x: (_RISING,) * len(x),
    )


OPERATIONS = {
    "+": _rising(np.add),
    "-": Operation(lambda x, y: (x[0] - y[1], x[1] - y[0]), lambda x, y: (_RISING, _negated(_RISING))),
    "*": Operation(lambda x, y: _hull(np.multiply, x, y), lambda x, y: (y, x)),
    "/": Operation(
        lambda x, y: _unless(_holds_zero(y), _hull(np.divide, x, y)), lambda x, y: (y, _negated(x))
    ),
    "^": Operation(_power, _power_slopes),
    "abs": Operation(
        lambda x: (np.maximum(np.maximum(x[0], -x[1]), 0), np.maximum(-x[0], x[1])), lambda x: (x,)
    ),
    "log": Operation(lambda x: _unless(x[0] <= 0, (np.log(x[0]), np.log(x[1]))), lambda x: (_RISING,)),
    "exp": _rising(np.exp),
    "cbrt": _rising(np.cbrt),
    "min": _rising(np.minimum),
    "max": _rising(np.maximum),
}
