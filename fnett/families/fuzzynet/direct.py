"""`direct` propagation: a linear map, and a crisp network on the cuts' ends that corrects it."""

from typing import NamedTuple

import numpy as np

from fnett.arrays import Floats
from fnett.data.fuzzy_rows import FuzzyData, scaled
from fnett.data.scaling import Scaler
from fnett.families.fuzzynet.network import FuzzyNetwork
from fnett.families.fuzzynet.problems import SIGMOID_PENALTY, LeastSquares, Readout, curvature_rows
from fnett.families.fuzzynet.propagation import Architecture, Pass

_LEAST_VARIANCE = 1e-10
"""As a share of an input's largest: below it, a direction of the input's ends holds only rounding."""
_LEAST_RIDGE = 1e-14  # keeps the readout's system regular where two units are alike
_BIAS_PENALTY = 0.1
"""As a share of a slope's. It only keeps a unit from drifting off to where no row reaches it."""


class _Axes:
    """The few directions in which each input's ends vary, scaled so that each input has variance 1."""

    def __init__(self, data: FuzzyData, cuts: int, scaler: Scaler) -> None:
        means, coordinates, self._bases = [], [], []
        for column, offset, scale in zip(data.input_columns, scaler.offset, scaler.scale, strict=True):
            ends = (column.at(cuts).outline - offset) / scale
            means.append(ends.mean(axis=0))
            ends -= means[-1]
            variances, directions = np.linalg.eigh(ends.T @ ends / len(ends))
            kept = variances > _LEAST_VARIANCE * max(variances[-1], _LEAST_VARIANCE)
            self._bases.append(directions[:, kept] / np.sqrt(variances[kept].sum()))
            coordinates.append(self._bases[-1].T @ ends.T)
        self._mean = np.concatenate(means)
        self.coordinates = np.vstack([*coordinates, np.ones(len(data))])
        """(axes + 1, rows). The last is the constant 1."""

    def from_ends(self, layer: Floats) -> Floats:
        """Weights on the ends and a bias, as weights on the coordinates that do the same on these rows."""
        parts = zip(np.split(layer[:, :-1], len(self._bases), axis=1), self._bases, strict=True)
        slopes = [part @ basis / (basis * basis).sum(axis=0) for part, basis in parts]
        return np.column_stack([*slopes, layer[:, -1] + layer[:, :-1] @ self._mean])

    def to_ends(self, layer: Floats) -> Floats:
        parts = np.split(layer, np.cumsum([basis.shape[1] for basis in self._bases]), axis=1)
        slopes = np.hstack([part @ basis.T for part, basis in zip(parts, self._bases, strict=False)])
        return np.column_stack([slopes, layer[:, -1] - slopes @ self._mean])


class _Solved(NamedTuple):
    forward: Pass | None
    features: Floats
    gram: Floats
    correction: Floats
    """(target ends, features): what the readout adds to the anchor's."""
    residuals: Floats


class DirectProblem(LeastSquares):
    """The vector holds the hidden layers. The readout is solved for exactly (variable projection).

    The ridge draws the readout toward the `linear` map, or all weights toward `first` if there is none.
    """

    # The estimate treats the network as linear in its weights, which understates the noise that it can fit.
    caution = 3.0

    def __init__(
        self,
        first: FuzzyNetwork,
        data: FuzzyData,
        linear: Floats | None,
        rng: np.random.Generator | None = None,
    ) -> None:
        """With an `rng`, the hidden weights start at random."""
        self._first, self._work, anchored = first, 0.0, linear is None
        self._axes = _Axes(data, first.cuts, first.input_scaler)
        coordinates, self._units = self._axes.coordinates, first.hidden[-1] if first.hidden else 0
        self._body = Architecture((len(coordinates) - 1, *first.hidden), sigmoid_output=True)
        *self._hidden, last = first.architecture.layers(first.weights[0])
        if linear is not None:
            self._linear = linear
        else:
            self._linear = last if first.bypass is None else np.column_stack([first.bypass, last[:, -1]])
        self._anchor_readout = last[:, : self._units] * anchored
        targets = scaled(data.targets(first.cuts), first.target_scaler).outline.reshape(len(data), -1).T
        self._targets = targets - self._axes.from_ends(self._linear) @ coordinates
        self.observations = len(data) * len(data.target_names)

        self.start, self.penalty = np.empty((2, self._body.count))
        variance = max(targets.var(axis=1).mean(), 1e-6)
        layers = zip(
            self._body.layers(self.start), self._body.layers(self.penalty), self._hidden, strict=True
        )
        for depth, (layer, penalty, given) in enumerate(layers):
            penalty[:] = SIGMOID_PENALTY * variance * (SIGMOID_PENALTY if depth else 1)
            penalty[:, -1] *= _BIAS_PENALTY
            if rng is None:
                layer[:] = given if depth else self._axes.from_ends(given)
            else:
                fan_in = layer.shape[1] / 16 if depth else len(data.input_names)
                layer[:] = rng.normal(scale=2 / np.sqrt(fan_in), size=layer.shape)
                layer[:, -1] = rng.normal(scale=2, size=len(layer)) - (
                    layer[:, :-1].sum(1) / 2 if depth else 0
                )
        self.anchor = self.start * anchored
        self._readout_penalty = np.r_[np.full(self._units, SIGMOID_PENALTY), np.ones(len(coordinates) - 1), 0]
        self._gram = coordinates @ coordinates.T
        self._kept: tuple[tuple[bytes, float], _Solved] | None = None

    @property
    def work(self) -> float:
        return self._work

    def _solved(self, x: Floats, ridge: float) -> _Solved:
        if self._kept is None or self._kept[0] != (x.tobytes(), ridge):
            coordinates, units = self._axes.coordinates, self._units
            forward = Pass(self._body, x[None], coordinates[None, :-1]) if units else None
            features = coordinates if forward is None else np.vstack([forward.output[0], coordinates])
            gram = np.empty((len(features), len(features)))
            gram[units:, units:] = self._gram
            gram[:units] = features[:units] @ features.T
            gram[:, :units] = gram[:units].T
            targets = self._targets
            if self._anchor_readout.any():
                targets = targets - self._anchor_readout @ features[:units]
            correction = np.linalg.solve(self._damped(gram, features, ridge), features @ targets.T).T
            residuals = correction @ features
            residuals -= targets
            self._work += features.shape[1] * (len(x) + len(features) * (units + 2 * len(targets)))
            self._kept = (x.tobytes(), ridge), _Solved(forward, features, gram, correction, residuals)
        return self._kept[1]

    def _damped(self, gram: Floats, features: Floats, ridge: float) -> Floats:
        prior: Floats = features.shape[1] * max(ridge, _LEAST_RIDGE) * self._readout_penalty
        return gram + np.diag(prior)

    def _size(self, solved: _Solved) -> float:
        return float(np.mean(solved.correction**2 @ self._readout_penalty))

    def _unit_weights(self, solved: _Solved) -> Floats:
        return solved.correction[:, : self._units] + self._anchor_readout

    def readout(self, x: Floats, ridge: float) -> Readout:
        solved = self._solved(x, ridge)
        freedom = np.trace(np.linalg.solve(self._damped(solved.gram, solved.features, ridge), solved.gram))
        return Readout(self._size(solved), float(freedom) * len(self._first.target_scaler.low))

    def error(self, x: Floats, ridge: float) -> float:
        solved = self._solved(x, ridge)
        squares = float(np.vdot(solved.residuals, solved.residuals))
        return squares / solved.residuals.size + ridge * self._size(solved)

    def slope(self, x: Floats, ridge: float) -> tuple[float, Floats]:
        solved = self._solved(x, ridge)
        assert solved.forward is not None, "without hidden layers there is nothing to differentiate"
        delta = self._unit_weights(solved).T @ solved.residuals
        self._work += 2 * delta.shape[1] * len(x)
        return self.error(x, ridge), solved.forward.gradient(delta[None])[0] / solved.residuals.size

    def normal_equations(self, x: Floats, ridge: float) -> tuple[Floats, Floats]:
        """J is that of the hidden weights, less what the readout can make up for (Kaufman 1975)."""
        solved = self._solved(x, ridge)
        features = solved.features[:, curvature_rows(solved.features.shape[1], len(x))].copy()
        forward = Pass(self._body, x[None], features[None, self._units : -1])
        inverse = np.linalg.inv(
            np.linalg.cholesky(self._damped(features @ features.T, features, max(ridge, 1e-13)))
        )
        whitened = inverse @ features

        def projected(seed: Floats) -> Floats:
            jacobian = forward.jacobian(seed[None, :, None])[0]
            explained = jacobian @ whitened.T
            self._work += jacobian.size * (len(x) / 2 + len(features))
            return np.asarray((jacobian @ jacobian.T - explained @ explained.T) / features.shape[1])

        readout = self._unit_weights(solved)
        links = readout.T @ readout / len(readout)
        if len(self._first.hidden) == 1:  # a weight then moves one unit only, so all outputs share one J
            each = len(x) // self._units
            curvature = projected(np.ones(self._units)) * links.repeat(each, axis=0).repeat(each, axis=1)
        else:
            sizes, seeds = np.linalg.eigh(links)
            strong = np.flatnonzero(sizes >= 1e-10 * sizes[-1])
            curvature = np.sum([sizes[index] * projected(seeds[:, index]) for index in strong], axis=0)
        return curvature, self.slope(x, ridge)[1]

    def network(self, x: Floats, ridge: float) -> FuzzyNetwork:
        solved = self._solved(x, ridge)
        linear = self._linear + self._axes.to_ends(solved.correction[:, self._units :])
        if not self._units:
            return self._first.model_copy(update={"weights": linear.reshape(1, -1)})
        entry, *deeper = self._body.layers(x)
        last = np.column_stack([self._unit_weights(solved), linear[:, -1]])
        weights = np.concatenate([layer.ravel() for layer in (self._axes.to_ends(entry), *deeper, last)])
        return self._first.model_copy(update={"weights": weights[None], "bypass": linear[:, :-1].copy()})
