"""The pruning self-organising map of de Deus, de Castro and Portugheis (1999), and fnett's additions."""

import importlib
import math
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from fnett.arrays import Floats
from fnett.interfaces.trainer import OnStep
from fnett.options import Options

MAX_UNITS = 2048
_SETTLING_STEPS = 30  # Lloyd's steps. Units in clusters stop within a few, and others only drift


class Schedule(NamedTuple):
    delay: int
    decay: float
    penalty: float


# The paper gives no numbers, and asks for a rate that falls slowly: its weights get nowhere by other means.
_PAPER = Schedule(delay=10, decay=0.95, penalty=1.0)
# Split-and-merge does the penalty's work, and the final means do that of the long tail of small rates.
_SPLIT_MERGE = Schedule(delay=4, decay=0.75, penalty=0.0)


def least_wins_for(min_share: float, rows: Floats) -> float:
    """A share of exactly `min_share` is not under it, however the product rounds."""
    return min_share * len(rows) * (1 - 1e-9)


class PsomOptions(Options):
    rule: Literal["valleys", "likelihood", "split-merge", "share"]
    units: int | None = Field(None, ge=1, le=MAX_UNITS)
    """Units at the start. By default from 30 for a small table to 200 for one of 6,000 rows."""
    min_units: int = Field(1, ge=1, le=MAX_UNITS)
    """Pruning stops at this many units."""
    delay: int | None = Field(None, ge=1, le=10_000)
    """Epochs from a start or restart to the first pruning. By default 10 under `rule: share`, else 4."""
    radius: int = Field(1, ge=0, le=MAX_UNITS)
    """How many units on each side learn with the winner at first. It is 0 from halfway through the delay."""
    rate: float = Field(0.5, ge=0, le=1)
    """The learning rate at a start or restart. 0 switches learning off."""
    decay: float | None = Field(None, gt=0, le=0.9999)
    """What the rate is multiplied by after each epoch. By default 0.95 under `rule: share`, else 0.75."""
    min_rate: float = Field(0.01, gt=0, le=1)
    """Training ends when the rate falls below this."""
    penalty: Annotated[float, Field(ge=0, le=1e6)] | bool | None = None
    """The paper's handicap on units that win too often. By default 1 under `rule: share`, else 0."""

    @property
    def _schedule(self) -> Schedule:
        usual = _PAPER if self.rule == "share" else _SPLIT_MERGE
        penalty = usual.penalty if self.penalty is None else float(self.penalty)
        return Schedule(self.delay or usual.delay, self.decay or usual.decay, penalty)

    @property
    def _epochs(self) -> int:
        """From a restart to the end of training."""
        if not self.rate:
            return self._schedule.delay
        return math.floor(math.log(self.min_rate / self.rate, self._schedule.decay) + 1e-9) + 1

    @model_validator(mode="after")
    def _can_prune(self) -> Self:
        if self._epochs < self._schedule.delay:
            raise ValueError(
                f"the rate falls below min_rate in {max(self._epochs, 0)} epochs, "
                f"before the delay of {self._schedule.delay} is over"
            )
        if self.units and self.min_units > self.units:
            raise ValueError(f"min_units {self.min_units} is more than units {self.units}")
        return self

    def load_kernels(self) -> None:
        importlib.import_module("fnett.families.som.split_merge")

    def prune(
        self,
        rows: Floats,
        units: int,
        min_share: float,
        rng: np.random.Generator,
        on_step: OnStep,
        briefly: bool = False,
    ) -> Floats:
        """(units left, inputs): a chain trained from small random weights, on scaled rows.

        Each epoch is a pass of competitive learning, with the penalty in units of the rows' total variance.
        After the delay, the unit that is nearest to fewest rows is removed if its share is under `min_share`,
        and then the rate, the radius and the count of wins restart. That is all of `rule: share`.
        The other rules split and merge before each count, and end with each unit at the mean of its rows.
        `briefly` ends training with the delay, for units that only start a search.
        """
        from fnett.families.som.chain import Cells, learn
        from fnett.families.som.split_merge import split_and_merge

        delay, decay, penalty = self._schedule
        samples, deviations = rows.astype(np.float32, order="C"), rows.std(axis=0)
        least_wins, handicap = least_wins_for(min_share, rows), penalty * float(deviations @ deviations)
        weights = rng.normal(rows.mean(axis=0), deviations / 10, (units, rows.shape[1]))
        epoch, epochs = 0, delay if briefly else self._epochs
        while True:
            if epoch == 0:
                wins = np.zeros(len(weights))
            rate = self.rate * decay**epoch
            radius = max(self.radius - 2 * epoch * self.radius // delay, 0)
            weights, error = learn(samples, weights, rate, radius, handicap, wins, rng)
            on_step(loss=error, units=len(weights), rate=rate, radius=radius)
            epoch += 1
            if epoch < delay:
                continue
            cells = Cells.of(samples, weights)
            if self.rule != "share":
                cells = split_and_merge(cells, least_wins)
                cells = cells.settled(delay if briefly else _SETTLING_STEPS) if epoch >= epochs else cells
            weights = cells.weights
            if len(weights) > self.min_units and cells.wins.min() < least_wins:
                weights, epoch = np.delete(weights, cells.wins.argmin(), axis=0), 0
            elif epoch >= epochs:
                return weights
