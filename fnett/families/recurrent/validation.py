"""Free runs on held-out parts of the training record, by which trainers choose their settings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fnett.arrays import Bools, Floats, Ints
from fnett.data.records import Records, Runs
from fnett.families.recurrent.network import Network

_FOLDS, _TURNS = 3, 2
_SAMPLE_PARTS, _PART_ROWS = 6, 1000
_HORIZONS = (40, 500)
"""Long runs show drift. Short ones are less at the mercy of a slow disturbance."""
# With no input to hold it on course, any long run of a noisy or chaotic series is no better than the mean.
_SERIES_HORIZONS = (1, 10, 100)
_NEGLIGIBLE_ERROR = 1e-6


def warm_rows(scaled: Records) -> Ints:
    """The rows after the default warm-up, which are never none."""
    return np.flatnonzero(scaled.ages >= min(scaled.default_warmup, int(scaled.ages.max()) // 2))


def scored_runs(scaled: Records, rows: Ints) -> list[Runs]:
    return [scaled.runs(rows, horizon) for horizon in (_HORIZONS if scaled.inputs else _SERIES_HORIZONS)]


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

    def errors(self, network: Network) -> Floats:
        """On the rows that are not fitted: (horizons, rows, outputs).

        An unstable linear model's are enlarged, for the longer runs that it will be put to.
        """
        rows = self.runs[0].rows
        predicted = np.array([network.predict(self.scaled, runs) for runs in self.runs])
        radius = 1.0 if network.units else network.pole_radius(self.scaled.inputs, predicted.shape[2])
        growth = np.interp(radius, (1.0, 1.001), (1.0, 3.0))
        return np.asarray(growth * (predicted - self.scaled.outputs[rows])[:, ~self.fitted[rows]])


def even_sample(scaled: Records) -> Records:
    """All of a short record, or parts spread along a long one, so that a search takes a bounded time."""
    if len(scaled) <= _SAMPLE_PARTS * _PART_ROWS:
        return scaled
    usable = np.flatnonzero(np.bincount(scaled.first)[scaled.first] > 1)
    parts = np.array_split(usable, _SAMPLE_PARTS)
    return scaled.take(
        np.concatenate([part[max(len(part) - _PART_ROWS, 0) // 2 :][:_PART_ROWS] for part in parts])
    )


def make_folds(scaled: Records) -> list[Fold]:
    """Folds whose held-out blocks take turns along a sample of the record."""
    sample = even_sample(scaled)
    rows = warm_rows(sample)
    holder = np.full(len(sample), -1)
    holder[rows] = np.arange(len(rows)) * min(_FOLDS * _TURNS, len(rows)) // len(rows) % _FOLDS
    runs = scored_runs(sample, rows)
    return [Fold(sample, holder != fold, runs) for fold in range(_FOLDS)]
