"""An array of fuzzy numbers of any shape, each held as nested intervals, with interval arithmetic."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fnett.arrays import Floats
from fnett.errors import InputError

DEFAULT_CUTS = 11
MOST_CUTS = 1001

Operand: TypeAlias = "FuzzyArray | ArrayLike"


def alpha_levels(cuts: int) -> Floats:
    """alpha = i / (cuts - 1), from the support at 0 to the core at 1."""
    if not 2 <= cuts <= MOST_CUTS:
        raise InputError(f"cuts should be from 2 to {MOST_CUTS}, not {cuts}")
    return np.arange(cuts) / (cuts - 1)


@dataclass(frozen=True, eq=False, repr=False, init=False)
class FuzzyArray:
    """Number `i` has the cut `[lower[i, k], upper[i, k]]` at alpha = k / (cuts - 1).

    `lower` and `upper` have the shape `(*shape, cuts)`. The ends are finite and the cuts nest. Indexing,
    broadcasting and `axis` refer to `shape`. `+ - * / **` and `@` work cut by cut, with each other and with
    crisp numbers, and each occurrence of an operand varies on its own: `x - x` is not zero.
    """

    lower: Floats
    upper: Floats

    __array_ufunc__ = None  # so that `ndarray * FuzzyArray` comes here

    def __init__(self, lower: ArrayLike, upper: ArrayLike) -> None:
        low, high = np.asarray(lower, dtype=float), np.asarray(upper, dtype=float)
        if low.shape != high.shape or low.ndim == 0 or low.shape[-1] < 2:
            raise InputError(
                f"the ends should share a shape (..., 2 or more cuts), not {low.shape} and {high.shape}"
            )
        # Comparisons are false for NaN, and cuts that nest inside a finite support are finite.
        if not (
            (low[..., :-1] <= low[..., 1:]).all()
            and (high[..., 1:] <= high[..., :-1]).all()
            and (low[..., -1] <= high[..., -1]).all()
            and np.isfinite(low[..., 0]).all()
            and np.isfinite(high[..., 0]).all()
        ):
            raise InputError(
                "a fuzzy number needs finite, ordered ends, and each cut inside the one below it"
            )
        object.__setattr__(self, "lower", low)
        object.__setattr__(self, "upper", high)

    @classmethod
    def nearest(cls, lower: Floats, upper: Floats) -> "FuzzyArray":
        """Repair ends: a reversed core closes at its middle, then each cut widens to hold the one above."""
        lower, upper = np.array(lower, dtype=float), np.array(upper, dtype=float)
        middle = (lower[..., -1] + upper[..., -1]) / 2
        lower[..., -1] = np.minimum(lower[..., -1], middle)
        upper[..., -1] = np.maximum(upper[..., -1], middle)
        for cut in reversed(range(lower.shape[-1] - 1)):  # several times faster than `accumulate`
            np.minimum(lower[..., cut], lower[..., cut + 1], out=lower[..., cut])
            np.maximum(upper[..., cut], upper[..., cut + 1], out=upper[..., cut])
        return cls(lower, upper)

    @classmethod
    def from_outline(cls, outline: ArrayLike) -> "FuzzyArray":
        """The inverse of `outline`."""
        lower, upper = np.split(np.asarray(outline, dtype=float), 2, axis=-1)
        return cls(lower, upper[..., ::-1])

    @classmethod
    def trapezoid(
        cls, a: ArrayLike, b: ArrayLike, c: ArrayLike, d: ArrayLike, cuts: int = DEFAULT_CUTS
    ) -> "FuzzyArray":
        """Support [a, d], core [b, c] and straight flanks."""
        return cls.from_outline(np.stack(np.broadcast_arrays(a, b, c, d), axis=-1)).resample(cuts)

    @classmethod
    def bell(
        cls, a: ArrayLike, b: ArrayLike, c: ArrayLike, d: ArrayLike, cuts: int = DEFAULT_CUTS
    ) -> "FuzzyArray":
        """Support [a, d], core [b, c] and flanks of two parabolas that meet at alpha 1/2."""
        alpha = alpha_levels(cuts)
        climbed = np.where(alpha < 0.5, np.sqrt(alpha / 2), 1 - np.sqrt((1 - alpha) / 2))
        return cls(*cls.trapezoid(a, b, c, d, 2)._between_cuts(climbed))

    @classmethod
    def triangle(cls, a: ArrayLike, peak: ArrayLike, d: ArrayLike, cuts: int = DEFAULT_CUTS) -> "FuzzyArray":
        return cls.trapezoid(a, peak, peak, d, cuts)

    @classmethod
    def interval(cls, low: ArrayLike, high: ArrayLike, cuts: int = DEFAULT_CUTS) -> "FuzzyArray":
        return cls.trapezoid(low, low, high, high, cuts)

    @classmethod
    def crisp(cls, values: ArrayLike, cuts: int = DEFAULT_CUTS) -> "FuzzyArray":
        return cls.interval(values, values, cuts)

    @classmethod
    def stack(cls, arrays: Sequence["FuzzyArray"], axis: int = 0) -> "FuzzyArray":
        axis = axis if axis >= 0 else axis - 1
        return cls(np.stack([x.lower for x in arrays], axis), np.stack([x.upper for x in arrays], axis))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.lower.shape[:-1])

    @property
    def cuts(self) -> int:
        return int(self.lower.shape[-1])

    @property
    def alphas(self) -> Floats:
        return alpha_levels(self.cuts)

    @property
    def outline(self) -> Floats:
        """All ends from left to right, `(*shape, 2 cuts)`. A trapezoid of two cuts has its corners here."""
        return np.concatenate([self.lower, self.upper[..., ::-1]], axis=-1)

    @property
    def support(self) -> tuple[Floats, Floats]:
        return self.lower[..., 0], self.upper[..., 0]

    @property
    def core(self) -> tuple[Floats, Floats]:
        return self.lower[..., -1], self.upper[..., -1]

    @property
    def value(self) -> Floats:
        """The mean over the cuts of (L + R) / 2."""
        return np.asarray(((self.lower + self.upper) / 2).mean(axis=-1))

    @property
    def ambiguity(self) -> Floats:
        """The mean over the cuts of R - L."""
        return np.asarray((self.upper - self.lower).mean(axis=-1))

    def alpha_cut(self, alpha: float) -> tuple[Floats, Floats]:
        """The ends at any level. Between stored cuts they follow straight lines."""
        if not 0 <= alpha <= 1:
            raise InputError(f"alpha should be from 0 to 1, not {alpha}")
        lower, upper = self._between_cuts(np.array([alpha * (self.cuts - 1)]))
        return lower[..., 0], upper[..., 0]

    def resample(self, cuts: int) -> "FuzzyArray":
        """The same numbers at another count of cuts."""
        if cuts == self.cuts:
            return self
        return FuzzyArray(*self._between_cuts((alpha_levels(cuts) * (self.cuts - 1)).round(12)))

    def _between_cuts(self, positions: Floats) -> tuple[Floats, Floats]:
        """The ends at fractional cut numbers. Rounding never carries an end past the next stored cut."""
        below = positions.astype(int)
        above, share = np.minimum(below + 1, self.cuts - 1), positions - below

        def follow(ends: Floats, limit: np.ufunc) -> Floats:
            start, stop = ends.take(below, axis=-1), ends.take(above, axis=-1)
            return np.asarray(limit(start + (stop - start) * share, stop))

        return follow(self.lower, np.minimum), follow(self.upper, np.maximum)

    def __len__(self) -> int:
        return len(self.lower[..., 0])

    def __getitem__(self, index: Any) -> "FuzzyArray":
        index = (*(index if isinstance(index, tuple) else (index,)), slice(None))
        return FuzzyArray(self.lower[index], self.upper[index])

    def __repr__(self) -> str:
        corners = np.array2string(self.resample(2).outline, separator=", ", prefix="FuzzyArray(corners=")
        return f"FuzzyArray(corners={corners}, cuts={self.cuts})"

    def _ends(self, other: Operand) -> tuple[Floats, Floats]:
        if not isinstance(other, FuzzyArray):
            values = np.asarray(other, dtype=float)[..., None]
            return values, values
        if other.cuts != self.cuts:
            raise InputError(f"the operands have {self.cuts} and {other.cuts} cuts: resample one of them")
        return other.lower, other.upper

    def __neg__(self) -> "FuzzyArray":
        return FuzzyArray(-self.upper, -self.lower)

    def __add__(self, other: Operand) -> "FuzzyArray":
        lower, upper = self._ends(other)
        return FuzzyArray(self.lower + lower, self.upper + upper)

    def __sub__(self, other: Operand) -> "FuzzyArray":
        lower, upper = self._ends(other)
        return FuzzyArray(self.lower - upper, self.upper - lower)

    def __rsub__(self, other: Operand) -> "FuzzyArray":
        return -self + other

    def __mul__(self, other: Operand) -> "FuzzyArray":
        return _hull([mine * theirs for mine in self._ends(self) for theirs in self._ends(other)])

    def __truediv__(self, other: Operand) -> "FuzzyArray":
        return _quotient(self._ends(self), self._ends(other))

    def __rtruediv__(self, other: Operand) -> "FuzzyArray":
        return _quotient(self._ends(other), self._ends(self))

    __radd__ = __add__
    __rmul__ = __mul__

    def __pow__(self, exponent: int) -> "FuzzyArray":
        """The range of x^k for a whole k, which is narrower than `x * x` where a cut holds zero."""
        if operator.index(exponent) < 0:
            return 1 / self**-exponent
        base = self if exponent % 2 else abs(self)
        return FuzzyArray.nearest(base.lower**exponent, base.upper**exponent)

    def __abs__(self) -> "FuzzyArray":
        least = np.maximum(np.maximum(self.lower, -self.upper), 0)
        return FuzzyArray(least, np.maximum(-self.lower, self.upper))

    def __matmul__(self, other: Operand) -> "FuzzyArray":
        """`(..., n) @ (n,)` or `(..., n) @ (n, m)`."""
        weights = other if isinstance(other, FuzzyArray) else FuzzyArray.crisp(other, self.cuts)
        if len(weights.shape) not in (1, 2) or self.shape[-1:] != weights.shape[:1]:
            raise InputError(f"cannot multiply the shapes {self.shape} and {weights.shape}")
        left = self if len(weights.shape) == 1 else self[..., None, :]
        total = left[..., 0] * weights[0]
        for term in range(1, len(weights)):
            total = total + left[..., term] * weights[term]
        return total

    def sum(self, axis: int) -> "FuzzyArray":
        axis = axis if axis >= 0 else axis - 1
        return FuzzyArray.nearest(self.lower.sum(axis), self.upper.sum(axis))

    def necessary_minus(self, other: Operand) -> "FuzzyArray":
        """The C with other + C = self, or the `nearest` fuzzy number where there is none."""
        lower, upper = self._ends(other)
        return FuzzyArray.nearest(self.lower - lower, self.upper - upper)

    def consistency(self, other: "FuzzyArray") -> Floats:
        """The highest alpha at which the two numbers' cuts overlap, or 0 where none does."""
        lower, upper = self._ends(other)
        heights = []
        for gap in (self.lower - upper, lower - self.upper):  # each grows with alpha
            apart = np.minimum((gap <= 0).sum(axis=-1, keepdims=True), self.cuts - 1).clip(1)
            before, after = (np.take_along_axis(gap, cut, axis=-1)[..., 0] for cut in (apart - 1, apart))
            share = np.divide(
                -before, after - before, out=np.asarray(1.0 * (before <= 0)), where=after > before
            )
            heights.append((apart[..., 0] - 1 + share.clip(0, 1)) / (self.cuts - 1))
        return np.asarray(np.minimum(*heights))


def _hull(candidates: Sequence[Floats]) -> FuzzyArray:
    return FuzzyArray(np.minimum.reduce(candidates), np.maximum.reduce(candidates))


def _quotient(dividend: tuple[Floats, Floats], divisor: tuple[Floats, Floats]) -> FuzzyArray:
    if ((divisor[0] <= 0) & (divisor[1] >= 0)).any():
        raise ZeroDivisionError("the divisor's support holds zero")
    return _hull([top / bottom for top in dividend for bottom in divisor])
