"""Free runs on held-out parts of the training record, by which trainers choose their settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from fnett.arrays import Bools, Floats, Ints
from fnett.data.records import Records, Runs
from fnett.data.series.stability import SHORT_RUN as UNSTABLE_RUN
from fnett.data.series.stability import is_unstable
from fnett.numerics.gain import paired_lead

_FOLDS, _TURNS = 3, 2
"""Each fold holds out two blocks, so that it is judged on more than one part of the record."""
SAMPLE_ROWS, _SAMPLE_PARTS = 6000, 6
"""A search sees no more of a long record, so that its time is bounded."""
FINAL_ROWS = 10 * SAMPLE_ROWS
"""More rows than these no longer improve a network of a few hundred weights."""
_HORIZONS = (40, 500)
"""Long runs show drift. Short ones are less at the mercy of a slow disturbance."""
_SERIES_HORIZONS = (1, 10, 100)
"""With no input to hold it on course, no long run of a noisy or chaotic series beats the mean."""
AS_GOOD = 1.03
"""A linear model is the result if its held-out error is within this factor of the networks'."""
_FAR_WORSE = 1.5
_BLOCKS = 12
"""Of held-out rows, in a paired test. Each must be long enough for their errors to be nearly independent."""
ROUNDING = 1e-5
"""In standard deviations. Models that are closer than this are equally good, and the simpler one wins."""
_NEGLIGIBLE_ERROR = 1e-6


class Predictor(Protocol):
    """One network of any form."""

    @property
    def units(self) -> int: ...

    def predict(self, scaled: Records, runs: Runs) -> Floats:
        """(rows of the runs, outputs)."""

    def pole_radius(self, inputs: int, outputs: int) -> float:
        """Of the linear part: the largest pole's size."""


def warm_rows(scaled: Records) -> Ints:
    """The rows after the default warm-up, which are never none."""
    return np.flatnonzero(scaled.ages >= min(scaled.default_warmup, int(scaled.ages.max()) // 2))


def scored_horizons(scaled: Records) -> tuple[int, ...]:
    if is_unstable(scaled):
        return (1, UNSTABLE_RUN)
    return _HORIZONS if scaled.inputs else _SERIES_HORIZONS


def score(errors: Sequence[Floats]) -> float:
    """The mean absolute error over the folds' errors, as a geometric mean over the horizons.

    Squares would let one event decide that only the held-out rows contain, and so no fold could learn.
    """
    means = np.abs(np.concatenate(errors, axis=1)).mean(axis=(1, 2))
    return float(np.exp(np.log(means + _NEGLIGIBLE_ERROR).mean()))


@dataclass(frozen=True)
class Fold:
    """Scored runs pass through all rows, and so stay long, but training runs stop at each held-out block.

    If they went through it, a network could learn a slow disturbance by heart and seem to predict it there.
    """

    scaled: Records
    fitted: Bools
    runs: list[Runs]
    unstable: bool = False

    def all_errors(self, network: Predictor) -> Floats:
        """On all rows of the runs: (horizons, rows, outputs).

        They are enlarged for an unstable linear model of a stable plant, as it will meet longer runs.
        """
        predicted = np.array([network.predict(self.scaled, runs) for runs in self.runs])
        errors = np.asarray(predicted - self.scaled.outputs[self.runs[0].rows])
        if network.units or self.unstable:
            return errors
        radius = network.pole_radius(self.scaled.inputs, errors.shape[2])
        return np.asarray(errors * np.interp(radius, (1.0, 1.001), (1.0, 3.0)))

    @property
    def held_out(self) -> Bools:
        """Which rows of the runs are not fitted."""
        return ~self.fitted[self.runs[0].rows]

    def errors(self, network: Predictor) -> Floats:
        """`all_errors` on the rows that are not fitted."""
        return self.all_errors(network)[:, self.held_out]


@dataclass(frozen=True)
class FoldErrors:
    """What one kind of model made of several folds."""

    folds: Sequence[Fold]
    all_errors: Sequence[Floats]
    """`Fold.all_errors` for each."""

    def _errors(self, *, held_out: bool) -> Floats:
        pairs = zip(self.folds, self.all_errors, strict=False)
        return np.concatenate([errors[:, fold.held_out == held_out] for fold, errors in pairs], axis=1)

    @property
    def score(self) -> float:
        return score([self._errors(held_out=True)])

    @property
    def fitted_score(self) -> float:
        errors = self._errors(held_out=False)
        return score([errors]) if errors.size else self.score

    def beats(self, other: "FoldErrors", share: float, lead: float = 0.0) -> bool:
        """Whether its score is under this share of the other's, and lower by `lead` standard errors.

        A model that does far worse on the rows that it was fitted to has only been lucky on the others.
        """
        if (
            self.score >= share * other.score - ROUNDING
            or self.fitted_score >= _FAR_WORSE * share * other.fitted_score
        ):
            return False
        return not lead or paired_lead(self._block_scores(), other._block_scores()) > lead

    def _block_scores(self) -> Floats:
        errors = self._errors(held_out=True)
        blocks = np.array_split(errors, min(_BLOCKS, errors.shape[1]), axis=1)
        return np.log([score([block]) for block in blocks]).astype(float)

    def rms(self) -> Floats:
        """Each output's error in the longest runs."""
        return np.asarray(np.sqrt(np.mean(self._errors(held_out=True)[-1] ** 2, axis=0)))

    def rmse(self, scale: Floats) -> float:
        """Over all outputs, whose standard deviations are `scale`."""
        return float(np.sqrt(np.mean((self.rms() * scale) ** 2)))

    @property
    def optimism(self) -> tuple[float, ...]:
        """For each output, how many times the longest runs' error on held-out rows is that on fitted ones."""
        held, fitted = (np.abs(self._errors(held_out=side)[-1]) + _NEGLIGIBLE_ERROR for side in (True, False))
        return tuple((held.mean(axis=0) / fitted.mean(axis=0)).tolist()) if len(fitted) else ()


def even_sample(scaled: Records, rows: int = SAMPLE_ROWS) -> Records:
    """All of a short record, or so many rows in parts that are spread along a long one."""
    if len(scaled) <= rows:
        return scaled
    usable, length = np.flatnonzero(np.bincount(scaled.first)[scaled.first] > 1), rows // _SAMPLE_PARTS
    parts = np.array_split(usable, _SAMPLE_PARTS)
    return scaled.take(np.concatenate([part[max(len(part) - length, 0) // 2 :][:length] for part in parts]))


def make_folds(scaled: Records, sample_rows: int = SAMPLE_ROWS) -> list[Fold]:
    """Folds whose held-out blocks take turns along a sample of the record. No block splits a group."""
    sample = even_sample(scaled, sample_rows)
    rows = warm_rows(sample)
    holder = np.full(len(sample), -1)
    holder[rows] = np.arange(len(rows)) * min(_FOLDS * _TURNS, len(rows)) // len(rows) % _FOLDS
    if sample.groups is not None and len(np.unique(sample.groups[rows])) >= _FOLDS:
        holder = np.searchsorted(np.unique(sample.groups[rows]), sample.groups) % _FOLDS
    runs, unstable = [sample.runs(rows, horizon) for horizon in scored_horizons(scaled)], is_unstable(scaled)
    return [Fold(sample, holder != fold, runs, unstable) for fold in range(_FOLDS)]


def affordable(folds: list[Fold]) -> list[Fold]:
    """The folds that networks are trained on. A longer record needs fewer to tell designs apart."""
    return folds[: max(SAMPLE_ROWS // len(folds[0].scaled), 1)]
