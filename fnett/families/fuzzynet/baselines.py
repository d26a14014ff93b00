"""`centre-range` and `constant`: what the field compares a model of intervals with."""

import numpy as np
from pydantic import Field

from fnett.arrays import Floats
from fnett.data.fuzzy_rows import FuzzyData, scaled
from fnett.families.fuzzynet.linear import LinearMap, check_linear_size
from fnett.families.fuzzynet.model import free_ends
from fnett.fuzzy import DEFAULT_CUTS, MOST_CUTS, FuzzyArray
from fnett.interfaces.trainer import Fit, OnStep, Trainer

_ROUNDING = 1e-9  # of scaled variables


class CentreRange(Trainer[FuzzyData]):
    """Baseline: constrained centre and range regression (Lima Neto and De Carvalho 2010), cut by cut.

    centre(y) = b0 + sum of b centre(x) by least squares, and radius(y) = c0 + sum of c radius(x) by least
    squares with no c below zero, so that no radius is negative.
    """

    name = "centre-range"
    task = "fuzzy"

    cuts: int = Field(DEFAULT_CUTS, ge=2, le=MOST_CUTS)
    """How many alpha-cuts stand for a fuzzy number."""

    def check(self, data: FuzzyData) -> None:
        check_linear_size(data, self.cuts)

    def prepare(self) -> None:
        import scipy.optimize  # noqa: F401

    def fit(self, data: FuzzyData, rng: np.random.Generator, on_step: OnStep) -> Fit[LinearMap]:
        return Fit(centre_range_map(data, self.cuts))


def centre_range_map(data: FuzzyData, cuts: int) -> LinearMap:
    input_scaler, target_scaler = data.scalers()
    x, y = scaled(data.inputs(cuts), input_scaler), scaled(data.targets(cuts), target_scaler)
    ends = 2 * cuts
    weights, bias = np.zeros((x.shape[1], ends, y.shape[1], ends)), np.zeros((y.shape[1], ends))
    fitted = set()
    for cut in range(cuts):
        by_centre, by_radius = _regressions(*_centres_and_radii(x, cut), *_centres_and_radii(y, cut))
        fitted |= {*np.round(by_centre, 9).ravel(), *np.round(by_radius, 9).ravel()}
        sides = ((cut, -1), (ends - 1 - cut, 1))
        for end, sign in sides:
            bias[:, end] = by_centre[-1] + sign * by_radius[-1]
            for source, its_sign in sides:
                weights[:, source, :, end] = (by_centre[:-1] + sign * its_sign * by_radius[:-1]) / 2
    scaling = {"cuts": cuts, "input_scaler": input_scaler, "target_scaler": target_scaler}
    return LinearMap(**scaling, weights=weights, bias=bias, free=len(fitted - {0}))


def _centres_and_radii(numbers: FuzzyArray, cut: int) -> tuple[Floats, Floats]:
    lower, upper = numbers.lower[..., cut], numbers.upper[..., cut]
    return (lower + upper) / 2, (upper - lower) / 2


def _regressions(centres: Floats, radii: Floats, y_centres: Floats, y_radii: Floats) -> tuple[Floats, Floats]:
    """Each is (inputs + 1, targets), with the intercepts last. A radius that never varies has no slope."""
    from scipy.optimize import nnls

    slopes = np.linalg.lstsq(centres - centres.mean(axis=0), y_centres, rcond=_ROUNDING)[0]
    by_centre = np.vstack([slopes, y_centres.mean(axis=0) - centres.mean(axis=0) @ slopes])
    design = np.column_stack([radii * (np.ptp(radii, axis=0) > _ROUNDING), np.ones(len(radii))])
    return by_centre, np.column_stack([nnls(design, own)[0] for own in y_radii.T])


class MeanNumber(Trainer[FuzzyData]):
    """Baseline: always the mean of the training targets, end by end."""

    name = "constant"
    task = "fuzzy"

    cuts: int = Field(DEFAULT_CUTS, ge=2, le=MOST_CUTS)
    """How many alpha-cuts stand for a fuzzy number."""

    def check(self, data: FuzzyData) -> None:
        check_linear_size(data, self.cuts)

    def fit(self, data: FuzzyData, rng: np.random.Generator, on_step: OnStep) -> Fit[LinearMap]:
        input_scaler, target_scaler = data.scalers()
        bias = scaled(data.targets(self.cuts), target_scaler).outline.mean(axis=0)
        model = LinearMap(
            cuts=self.cuts,
            input_scaler=input_scaler,
            target_scaler=target_scaler,
            weights=np.zeros((len(data.input_names), 2 * self.cuts, *bias.shape)),
            bias=bias,
            free=free_ends(data.target_columns, self.cuts, centred=False),
        )
        return Fit(model)
