"""How well scores (outputs, rows) explain the rows, as a negative log-likelihood."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.families.rules import settings
from fnett.numerics.softmax import softmax


class Likelihood(ABC):
    usual_points: ClassVar[float] = 1.0
    """The size of a strong effect."""
    confidences: ClassVar[tuple[float, ...]] = (1.0,)
    """Factors on the scores, of which held-out rows take the best."""
    negligible: ClassVar[float] = 0.0
    """A share of the loss without rules, for which nobody would read more of them."""

    @abstractmethod
    def take(self, rows: Ints) -> Self: ...

    @abstractmethod
    def base(self) -> Floats:
        """The best constant scores."""

    @abstractmethod
    def loss(self, scores: Floats) -> tuple[float, Floats]:
        """With its gradient."""

    @abstractmethod
    def curvature(self, scores: Floats) -> Floats:
        """The diagonal of the Gauss-Newton Hessian."""

    @abstractmethod
    def row_losses(self, scores: Floats) -> Floats:
        """(rows,): by these, held-out rows choose the count of rules."""


@dataclass(frozen=True)
class Gaussian(Likelihood):
    """rows / 2 x log(mean squared error), summed over targets: the noise is estimated with the rules."""

    targets: Floats
    """(outputs, rows), standardised."""

    def take(self, rows: Ints) -> Self:
        return type(self)(np.ascontiguousarray(self.targets[:, rows]))

    def base(self) -> Floats:
        return np.asarray(self.targets.mean(axis=1))

    def _noise(self, errors: Floats) -> Floats:
        return np.asarray(np.vecdot(errors, errors)[:, None] / errors.shape[1] + settings.LEAST_NOISE)

    def loss(self, scores: Floats) -> tuple[float, Floats]:
        errors = scores - self.targets
        noise = self._noise(errors)
        return float(errors.shape[1] / 2 * np.log(noise).sum()), errors / noise

    def curvature(self, scores: Floats) -> Floats:
        return np.ones_like(scores) / self._noise(scores - self.targets)

    def row_losses(self, scores: Floats) -> Floats:
        return np.asarray(((scores - self.targets) ** 2).sum(axis=0))


@dataclass(frozen=True)
class Softmax(Likelihood):
    """The weighted sum over rows of -log softmax(scores)[label]."""

    usual_points = 2.0  # odds of 7 to 1
    confidences = settings.CONFIDENCES
    negligible = settings.NEGLIGIBLE_FOR_CLASSES

    labels: Ints
    class_weights: Floats

    def take(self, rows: Ints) -> Self:
        return type(self)(self.labels[rows], self.class_weights)

    def base(self) -> Floats:
        counts = np.bincount(self.labels, minlength=len(self.class_weights))
        return np.log((counts + 0.5) * self.class_weights)

    @cached_property
    def _weights(self) -> Floats:
        return self.class_weights[self.labels]

    @cached_property
    def _own(self) -> Ints:
        """The place of each row's class in the flattened scores."""
        return self.labels * len(self.labels) + np.arange(len(self.labels))

    def _errors(self, scores: Floats) -> tuple[Floats, Floats]:
        """The probabilities less the truth, and those of the rows' own classes."""
        errors = softmax(scores).ravel()
        own = errors[self._own]
        errors[self._own] = own - 1
        return errors.reshape(scores.shape), own

    def loss(self, scores: Floats) -> tuple[float, Floats]:
        errors, own = self._errors(scores)
        return -float(self._weights @ np.log(own)), errors * self._weights

    def curvature(self, scores: Floats) -> Floats:
        # The diagonal alone ignores that raising one class lowers the others, which this factor restores.
        shares, classes = softmax(scores), len(scores)
        return shares * (1 - shares) * (self._weights * classes / (classes - 1))

    def row_losses(self, scores: Floats) -> Floats:
        """The Brier score, on which a few confident mistakes weigh less than on the log loss."""
        return np.asarray((self._errors(scores)[0] ** 2).sum(axis=0) * self._weights)
