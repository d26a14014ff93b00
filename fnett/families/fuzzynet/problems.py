"""Networks as least-squares problems in a flat vector: error + ridge sum(penalty (x - anchor)^2)."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from fnett.arrays import Bools, Floats
from fnett.data.fuzzy_rows import FuzzyData, scaled
from fnett.families.fuzzynet.network import FuzzyNetwork
from fnett.families.fuzzynet.objective import CutError
from fnett.families.fuzzynet.propagation import as_signal
from fnett.fuzzy import alpha_levels

MOST_SECOND_ORDER_PARAMETERS = 1000
_MOST_CURVATURE_ENTRIES = 20_000_000

SIGMOID_PENALTY = 0.25
"""A sigmoid has half the height of tanh and half its slope, so its weights run twice as large."""


class Readout(NamedTuple):
    """What weights that are solved for outside the vector add to the penalty and the degrees of freedom."""

    size: float = 0.0
    freedom: float = 0.0


class LeastSquares(ABC):
    """Penalties are such that a ridge of 1 weighs each weight as it would on standardised variables."""

    start: Floats
    anchor: Floats
    penalty: Floats
    observations: int
    """Rows times targets: the cuts of one number are far from independent."""
    caution: float
    """A factor on the estimate of the ridge."""
    lower: Floats | None = None
    kinks: Bools | None = None

    @property
    @abstractmethod
    def work(self) -> float: ...

    @abstractmethod
    def error(self, x: Floats, ridge: float) -> float:
        """The mean squared error, with the readout's penalty."""

    @abstractmethod
    def slope(self, x: Floats, ridge: float) -> tuple[float, Floats]:
        """`error` and half its gradient."""

    @abstractmethod
    def normal_equations(self, x: Floats, ridge: float) -> tuple[Floats, Floats]: ...

    @abstractmethod
    def network(self, x: Floats, ridge: float) -> FuzzyNetwork: ...

    @property
    def is_large(self) -> bool:
        """Whether normal equations would cost more than they save."""
        return len(self.start) > MOST_SECOND_ORDER_PARAMETERS

    def readout(self, x: Floats, ridge: float) -> Readout:
        return Readout()


def curvature_rows(rows: int, parameters: int, each: int = 1) -> slice:
    """The rows for J'J, where `each` has that many residuals. A sample steers as well; the slope uses all."""
    return slice(None, None, max(1, rows * each // max(1000, 8 * parameters)))


def _flank_profiles(targets: Floats) -> Floats:
    """(cuts, profiles), from 1 at the support to 0 at the core: a line, and the targets' mean flanks."""
    flanks = np.abs(targets - targets[-1]).sum(axis=(2, 3))
    sloping = [flank / flank[0] for flank in flanks.T if flank[0] > 0]
    profiles = [1 - alpha_levels(len(targets))] if sloping else []
    for flank in sloping:
        if all(np.abs(flank - known).max() > 0.02 for known in profiles):
            profiles.append(flank)
    return np.reshape(profiles, (-1, len(targets))).T


def _fuzzy_basis(profiles: Floats) -> Floats:
    """(cuts, 2, terms): the core's centre, its radius, then each profile to the left and to the right.

    Any sum of these is a fuzzy number, as long as no term but the first is negative.
    """
    ones, zeros = np.ones((len(profiles), 1)), np.zeros(profiles.shape)
    return np.stack([np.hstack([ones, -ones, -profiles, zeros]), np.hstack([ones, ones, zeros, profiles])], 1)


class CutProblem(LeastSquares):
    """`interval` or `exact` propagation. `coarse` fits three cuts, which is enough to compare networks.

    A network that is `anchored` is drawn toward its first weights, and fuzzy ones may then take any shape.
    """

    # Widths tie the weights down apart from values, so a row tells more than one observation does.
    caution = 0.5

    def __init__(self, first: FuzzyNetwork, data: FuzzyData, *, anchored: bool, coarse: bool) -> None:
        self._first, cuts = first, first.cuts
        inputs = as_signal(scaled(data.inputs(cuts), first.input_scaler))
        targets = as_signal(scaled(data.targets(cuts), first.target_scaler))
        self.observations = targets[0, 0].size
        self.penalty = self._penalties(inputs, targets)
        self.start, self._basis = np.ravel(first.weights), None
        if first.is_fuzzy:
            steps = np.triu(np.ones((cuts, cuts - 1)))
            self._basis = _fuzzy_basis(steps if anchored else _flank_profiles(targets))
            terms = np.linalg.pinv(self._basis.reshape(2 * cuts, -1)) @ first.weights.reshape(2 * cuts, -1)
            terms[1:] = np.where(terms[1:] > 1e-12, terms[1:], 0.0)
            self.start, self.penalty = terms.ravel(), np.tile(self.penalty, len(terms))
            self.lower = np.where(np.arange(terms.size) < terms.shape[1], -np.inf, 0.0)
        elif first.propagation == "interval":
            self.kinks = ~first.architecture.is_bias
        self.anchor = self.start * anchored

        self._cuts = np.arange(cuts)
        if not anchored and all((signal == signal[0]).all() for signal in (inputs, targets)):
            self._cuts = self._cuts[:1]
        elif not anchored and coarse and cuts > 4:
            self._cuts = np.rint(np.array([0.1, 0.5, 0.9]) * (cuts - 1)).astype(int)

        def over(rows: slice) -> CutError:
            chosen = (signal[self._cuts, ..., rows] for signal in (inputs, targets))
            return CutError(
                first.architecture, *chosen, fuzzy=first.is_fuzzy, exact=first.propagation == "exact"
            )

        sample = curvature_rows(len(data), len(self.start), each=min(2 * targets.shape[2], 8))
        self._all = over(slice(None))
        self._sample = self._all if sample.step == 1 else over(sample)

    def _penalties(self, inputs: Floats, targets: Floats) -> Floats:
        architecture = self._first.architecture
        penalty = np.full(architecture.count, SIGMOID_PENALTY)
        layers = architecture.layers(penalty)
        layers[0][:, :-1] = np.maximum(inputs[0].var(axis=(0, 2)), 0.01)
        for layer in layers if architecture.sigmoid_output else layers[:-1]:
            layer *= SIGMOID_PENALTY * max(targets[0].var(axis=(0, 2)).mean(), 1e-6)
        return np.where(architecture.is_bias, 0.0, penalty)

    @property
    def work(self) -> float:
        return sum(error.work for error in {self._all, self._sample})

    @property
    def is_large(self) -> bool:
        per_cut = 0 if self._basis is None else (2 * self._first.architecture.count) ** 2
        return super().is_large or len(self._cuts) * per_cut > _MOST_CURVATURE_ENTRIES

    def _weights(self, x: Floats) -> Floats:
        if self._basis is None:
            return x[None]
        return self._basis[self._cuts] @ x.reshape(self._basis.shape[-1], -1)

    def _by_terms(self, by_weights: Floats) -> Floats:
        if self._basis is None:
            return by_weights.ravel()
        basis = self._basis[self._cuts].reshape(-1, self._basis.shape[-1])
        return (basis.T @ by_weights.reshape(len(basis), -1)).ravel()

    def error(self, x: Floats, ridge: float) -> float:
        return self._all.loss(self._weights(x))

    def slope(self, x: Floats, ridge: float) -> tuple[float, Floats]:
        error, gradient = self._all.loss_and_gradient(self._weights(x))
        return error, self._by_terms(gradient) / 2

    def normal_equations(self, x: Floats, ridge: float) -> tuple[Floats, Floats]:
        curvature, slope = self._sample.normal_equations(self._weights(x))
        slope = self._by_terms(slope) if self._sample is self._all else self.slope(x, ridge)[1]
        if self._basis is not None:
            basis, count = self._basis[self._cuts], self._first.architecture.count
            half = (basis.mT @ curvature.reshape(len(basis), 2, -1)).reshape(len(basis), -1, 2, count)
            curvature = np.tensordot(half, basis, ((0, 2), (0, 1))).mT.reshape(len(x), -1)
        return curvature, slope

    def network(self, x: Floats, ridge: float) -> FuzzyNetwork:
        if self._basis is None:
            return self._first.model_copy(update={"weights": x[None]})
        # Summed term by term, so that rounding cannot break the nesting.
        terms = x.reshape(self._basis.shape[-1], -1)
        weights = sum(
            shape[..., None] * term for shape, term in zip(self._basis.transpose(2, 0, 1), terms, strict=True)
        )
        return self._first.model_copy(update={"weights": weights})
