"""The rows in which clusters are sought, rid of the rounding, gaps and repeats that make false ones."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from fnett.arrays import Bools, Floats, Ints
from fnett.data.rows import Points
from fnett.data.scaling import Scaler
from fnett.families.som import tuning
from fnett.families.som.cells import rank_units, sum_by
from fnett.families.som.columns import gap_flags, input_codes, redundant_inputs
from fnett.numerics.pca import principal_axes


@dataclass(frozen=True)
class Sample:
    rows: Floats
    """(n, p), centred."""
    blurred: Floats
    """The same with noise as wide as their rounding, so that equal values make no peak."""
    blur: Floats
    """(p, p): the covariance of that noise."""
    rotated: bool = False
    """Whether the columns are principal axes. On those a diagonal is a full covariance got cheaply."""

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def lower(self) -> tuple[Ints, ...]:
        return np.nonzero(np.tri(self.rows.shape[1], dtype=bool))

    @cached_property
    def terms(self) -> Floats:
        """(n, terms): 1, x and the lower triangle of x x'. A Gaussian's log density is linear in them."""
        products = self.rows[:, self.lower[0]] * self.rows[:, self.lower[1]]
        return np.ascontiguousarray(np.column_stack([np.ones(len(self)), self.rows, products]))

    @cached_property
    def variances(self) -> Floats:
        variances: Floats = self.rows.var(axis=0) + np.diagonal(self.blur) + 1e-12
        return variances

    def take(self, chosen: Bools) -> "Sample":
        centre = self.rows[chosen].mean(axis=0)
        return Sample(self.rows[chosen] - centre, self.blurred[chosen] - centre, self.blur, self.rotated)

    def sums(self, labels: Ints) -> Floats:
        """(labels that occur, terms): the sum of each one's `terms`."""
        return sum_by(self.terms, labels)


@dataclass(frozen=True)
class Survey:
    """A draw from a table, as a map sees it and as a mixture does."""

    places: Ints
    """The rows' numbers in the table."""
    rows: Floats
    """(n, features), standardised. Gaps are filled from like rows, and wild values are drawn in."""
    stretch: Floats
    """Gives each blurred column a deviation of 1. It is 0 for a column that says nothing of its own."""
    sample: Sample
    patterns: Ints | None
    """Each row's pattern, if the table consists of exact ones."""

    @classmethod
    def of(cls, data: Points, scaler: Scaler, units: int, min_share: float, rng: np.random.Generator) -> Self:
        """A draw that is large enough for a map of so many `units`, and to show a cluster of `min_share`."""
        size = int(max(tuning.SAMPLE_ROWS, tuning.ROWS_PER_UNIT * max(units, 1 / max(min_share, 1e-4))))
        places = rng.choice(len(data), size, replace=False) if len(data) > size else np.arange(len(data))
        values, flags = data.inputs[places], gap_flags(data.features)
        rows = _filled(scaler.apply(values), (flags >= 0) & (values[:, flags] > 0))
        owners, codes, is_category = input_codes(data.features, rows)
        useless = redundant_inputs(codes, is_category)
        used = (owners >= 0) & ~useless[owners] & (np.ptp(rows, axis=0) > 0)
        rows = _drawn_in(rows, max(int(min_share * len(rows)), 1))
        # A change of category changes two indicators, unless the input has only one.
        widths = _rounding(rows) * np.where(np.bincount(owners + 1)[owners + 1] > 1, np.sqrt(2), 1)
        deviations = np.sqrt(rows.var(axis=0) + np.square(widths).mean(axis=0))
        stretch = np.divide(1, deviations, out=np.zeros(len(used)), where=used)
        axes = np.diag(stretch)[:, used if used.any() else [0]]
        if rotated := axes.shape[1] > tuning.AXES:
            axes = axes @ principal_axes(rows @ axes)[1][: tuning.AXES].T
        centred = rows - rows.mean(axis=0)
        blurred = centred + widths * rng.normal(size=rows.shape)
        blur = axes.T * np.square(widths).mean(axis=0) @ axes
        sample = Sample(centred @ axes, blurred @ axes, blur, rotated)
        return cls(places, rows, stretch, sample, _patterns(codes[:, ~useless]))


def _filled(rows: Floats, gaps: Bools) -> Floats:
    """Each gap takes the value of the nearest row that has one. All at the median would be a peak."""
    filled = rows.copy()
    for column in np.flatnonzero(gaps.any(axis=0) & ~gaps.all(axis=0)):
        lacking = gaps[:, column]
        donors = rank_units(rows[lacking], rows[~lacking], 1, known=~gaps[lacking])[0]
        filled[lacking, column] = rows[~lacking, column][donors]
    return filled


def _drawn_in(rows: Floats, few: int) -> Floats:
    """The `few` most extreme values of a column reach at most the others' range beyond those others."""
    if len(rows) <= 4 * few:
        return rows
    low, high = np.partition(rows, [few, -1 - few], axis=0)[[few, -1 - few]]
    reach = np.where(high > low, high - low, np.inf)
    return np.clip(rows, low - reach, high + reach)


def _rounding(rows: Floats) -> Floats:
    """Each cell's blur: a share of the step to the nearest other value, if its own value recurs."""
    widths = np.zeros(rows.shape)
    for place, column in enumerate(rows.T):
        values, which, counts = np.unique(column, return_inverse=True, return_counts=True)
        if 1 < len(values) < len(column):
            steps = np.diff(values, prepend=-np.inf, append=np.inf)
            widths[:, place] = (tuning.BLUR * np.minimum(steps[:-1], steps[1:]) * (counts > 1))[which]
    return widths


def _patterns(codes: Ints) -> Ints | None:
    """Rows are patterns if they are a few words of bits, or a few points that all recur.

    Ratings and categories recur too, but they fill a lattice: there are more of them than an input has
    values, and some differ in a single input.
    """
    if not codes.size or codes.max() >= tuning.FEW_PATTERNS:
        return None
    distinct, which, counts = np.unique(codes, axis=0, return_inverse=True, return_counts=True)
    are_words = codes.max() == 1 and len(distinct) <= codes.shape[1]
    if not are_words and (counts.min() < 3 or len(distinct) > 1.5 * (codes.max() + 1)):
        return None
    apart = (np.count_nonzero(distinct[:place] != row, axis=1) for place, row in enumerate(distinct))
    return which.ravel() if all(differences.min(initial=2) > 1 for differences in apart) else None
