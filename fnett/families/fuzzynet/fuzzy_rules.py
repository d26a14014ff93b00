"""What the paper's rules for fuzzy weights share: a rate that adapts, and momentum."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import count
from typing import ClassVar

import numpy as np
from pydantic import Field

from fnett.arrays import Floats
from fnett.families.fuzzynet.network import FuzzyNetwork
from fnett.families.fuzzynet.objective import CutError
from fnett.families.fuzzynet.trainer import BATCH, EPOCHS_ON_A_BATCH, MOST_EPOCHS, PaperTrainer
from fnett.numerics.loop import Point

_GROWTH, _SHRINKAGE, _TOLERATED_RISE = 1.05, 0.5, 1.04
"""The usual factors of an adaptive rate: it grows slowly, and is cut hard when the error rises."""
_RATES = (1e-8, 1e4)  # so that a long run of good or bad epochs can be undone in a few hundred


class FuzzyRule(PaperTrainer):
    """The paper gives no rate. Ours grows while the error falls, and an epoch that raises it is undone."""

    fuzzy_weights: ClassVar[bool] = True

    epochs: int = Field(3000, ge=0, le=MOST_EPOCHS)
    """The most passes over the training rows."""
    rate: float = Field(0.1, gt=0, le=100)
    """The first learning rate."""
    momentum: float = Field(0.98, ge=0, lt=1)
    """The share of an epoch's change that the next one repeats."""
    batch: int = Field(BATCH, ge=1)
    """With more rows than this, each ten epochs work on a new random sample of this many."""

    def _epochs(self, error: CutError, network: FuzzyNetwork, rng: np.random.Generator) -> Iterator[Point]:
        weights = previous = self._first_weights(network)
        loss, rate = error.loss(weights), self.rate
        for epoch in count():
            if epoch % EPOCHS_ON_A_BATCH == 0 and error.draw(self.batch, rng):
                loss = error.loss(weights)
            yield Point(weights, loss)
            corrected = self._corrected(error, weights, rate)
            trial = self._restored(corrected + self.momentum * (weights - previous))
            trial_loss, previous = error.loss(trial), weights
            if trial_loss <= _TOLERATED_RISE * loss:
                rate = min(rate * (_GROWTH if trial_loss < loss else 1.0), _RATES[1])
                weights, loss = trial, trial_loss
            else:
                rate = max(rate * _SHRINKAGE, _RATES[0])

    def _first_weights(self, network: FuzzyNetwork) -> Floats:
        return network.weight_cuts.copy()

    def _restored(self, weights: Floats) -> Floats:
        """Fuzzy numbers again: ends that are out of order meet halfway, which favours neither cut."""
        outline = np.concatenate([weights[:, 0], weights[::-1, 1]])
        outline = (np.maximum.accumulate(outline) + np.minimum.accumulate(outline[::-1])[::-1]) / 2
        return np.stack([outline[: len(weights)], outline[: len(weights) - 1 : -1]], axis=1)

    @abstractmethod
    def _corrected(self, error: CutError, weights: Floats, rate: float) -> Floats:
        """The weights (cuts, 2, count) after one application of the rule to all rows."""
