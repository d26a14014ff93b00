"""Error bands around any regressor's predictions, from its errors on rows that it had not seen."""

from collections.abc import Callable
from typing import Self

import numpy as np

from fnett.arrays import Floats
from fnett.data.rows import RegressionData
from fnett.data.scaling import Scaler
from fnett.data.splits import folds
from fnett.interfaces.trainer import HeldOut
from fnett.numerics.conformal import Calibration
from fnett.numerics.kmeans import k_means, relative_distances
from fnett.options import Stored

FEWEST_ROWS = 10  # the greatest of 9 errors is the least that a 90% band can rest on
_FOLDS = 5
_ENOUGH_ROWS = 1000  # they set a 90% band's coverage to within one point
_MOST_ROWS = 5000
_CENTRES = 24
_MOST_FEATURES = 40  # more would cost a large solve, for effects that the held-out rows cannot resolve
_CLIP = 3.0  # standard deviations: the fitted size is not extrapolated
_FLOOR = 0.2  # of the usual error, added so that the logarithms of lucky rows do not rule the fit
_PENALTIES = np.logspace(0, 5, 11)
_DRIFT = 0.5  # of the target's deviation, for each standard deviation beyond the training rows
_BLOCK_ROWS = 20_000


def cross_predictions(
    data: RegressionData, predict: Callable[[RegressionData, Floats], Floats], rng: np.random.Generator
) -> HeldOut:
    """`predict(training rows, inputs)` on one fold after another, until enough rows are predicted."""
    rows, predictions = [], []
    for fitted, held in folds(len(data), _FOLDS, rng, groups=data.groups):
        rows.append(held)
        predictions.append(predict(data.take(fitted), data.inputs[held]))
        if sum(map(len, rows)) >= _ENOUGH_ROWS:
            break
    return HeldOut(np.concatenate(rows), np.concatenate(predictions))


class Territory(Stored):
    """Where the training rows lie: within `reach` of some centre, and inside each feature's range."""

    scaler: Scaler
    centres: Floats
    reach: float

    @classmethod
    def fitted(cls, data: RegressionData, rng: np.random.Generator) -> Self:
        scaler = Scaler.standard(data.inputs)
        # An indicator stays 0 or 1, as a rare category is no far outlier.
        scale = np.where([feature.is_indicator for feature in data.features], 1.0, scaler.scale)
        scaler = scaler.model_copy(update={"scale": scale})
        points = scaler.apply(data.inputs[rng.choice(len(data), min(len(data), _MOST_ROWS), replace=False)])
        # A centre for every few rows would sit on the rows, and make all new ones look far away.
        centres = k_means(points, min(_CENTRES, 1 + len(points) // 10), rng)
        return cls(scaler=scaler, centres=centres, reach=float(_distances(points, centres).max()))

    def place(self, inputs: Floats) -> tuple[Floats, Floats, Floats]:
        """The scaled rows, their distances to the nearest centre, and how far they lie outside."""
        points = self.scaler.apply(inputs)
        distances = _distances(points, self.centres)
        past_range = points - points.clip(*self.scaler.apply(np.array([self.scaler.low, self.scaler.high])))
        return points, distances, np.maximum(distances - self.reach, np.linalg.norm(past_range, axis=1))


class Bands(Stored):
    """prediction ± factor(level) * hypot(size, drift), with the factor calibrated on held-out rows.

    size = exp(terms · weights) is a ridge fit to the logarithm of the held-out errors. Its terms are the
    scaled inputs, the prediction, their squares, and the distance from the training rows. `drift` is 0 among
    those rows and grows with the way beyond them, where no error was ever measured.
    """

    territory: Territory
    target_scaler: Scaler
    term_scaler: Scaler
    weights: Floats
    """(terms + 1, targets), with the intercept last."""
    calibration: Calibration

    @classmethod
    def fitted(cls, data: RegressionData, held_out: HeldOut, rng: np.random.Generator) -> Self:
        kept = rng.permutation(len(held_out.rows))[:_MOST_ROWS]
        rows, predictions = held_out.rows[kept], held_out.predictions[kept]
        territory, target_scaler = Territory.fitted(data, rng), Scaler.standard(data.targets)
        errors = np.abs(predictions - data.targets[rows])
        terms = _terms(*territory.place(data.inputs[rows])[:2], target_scaler.apply(predictions))
        term_scaler = Scaler.standard(terms)
        least, sizes = 1e-15 * target_scaler.scale, errors.mean(axis=0)
        for _ in range(2):  # the second floor follows the first fit, and so does not blur quiet regions
            weights, left_out = _ridge(term_scaler.apply(terms), np.log(errors + _FLOOR * sizes + least))
            sizes = np.exp(left_out)
        return cls(
            territory=territory,
            target_scaler=target_scaler,
            term_scaler=term_scaler,
            weights=weights,
            calibration=Calibration.fitted(errors, sizes),
        )

    def around(self, inputs: Floats, predictions: Floats, level: float) -> tuple[Floats, Floats]:
        """The lower and upper ends, each (rows, targets)."""
        factor, halves = self.calibration.factor(level), np.empty_like(predictions)
        for start in range(0, len(inputs), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            points, distances, beyond = self.territory.place(inputs[block])
            terms = _terms(points, distances, self.target_scaler.apply(predictions[block]))
            terms = self.term_scaler.apply(terms.clip(self.term_scaler.low, self.term_scaler.high))
            sizes = np.exp(terms @ self.weights[:-1] + self.weights[-1])
            halves[block] = factor * np.hypot(sizes, _DRIFT * np.outer(beyond, self.target_scaler.scale))
        return predictions - halves, predictions + halves


def _distances(points: Floats, centres: Floats) -> Floats:
    squares = relative_distances(points, centres).min(axis=1) + np.vecdot(points, points)
    return np.asarray(np.sqrt(squares.clip(0)))


def _terms(points: Floats, distances: Floats, predictions: Floats) -> Floats:
    plain = np.hstack([points, predictions]) if points.shape[1] <= _MOST_FEATURES else predictions
    plain = plain.clip(-_CLIP, _CLIP)
    return np.column_stack([plain, plain**2, distances])


def _ridge(terms: Floats, values: Floats) -> tuple[Floats, Floats]:
    """For centred terms: the weights at the penalty of least leave-one-out error, and those predictions.

    A row's size is thereby fitted without its own error, as a new row's is.
    """
    left, singular, right = np.linalg.svd(terms, full_matrices=False)
    means = values.mean(axis=0)
    projected = left.T @ (values - means)

    def misses(penalty: float) -> Floats:
        shrinkage = singular**2 / (singular**2 + penalty)
        leverages = left**2 @ shrinkage + 1 / len(terms)
        return np.asarray((values - means - (left * shrinkage) @ projected) / (1 - leverages[:, None]))

    penalty = min(_PENALTIES, key=lambda penalty: float(np.sum(misses(penalty) ** 2)))
    slopes = right.T @ ((singular / (singular**2 + penalty))[:, None] * projected)
    return np.vstack([slopes, means]), values - misses(penalty)
