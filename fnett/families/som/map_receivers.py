"""Receivers whose units are learned from the patterns by a self-organising map."""

import math
from abc import abstractmethod
from typing import Literal

import numpy as np
from pydantic import Field

from fnett.arrays import Floats
from fnett.data.signals import Signals
from fnett.errors import log
from fnett.families.som.cells import Patches, nearest_units
from fnett.families.som.grid import Grid
from fnett.families.som.map import check_size
from fnett.families.som.pruning import MAX_UNITS, PsomOptions
from fnett.families.som.receiver import Receiver
from fnett.families.som.som import Side, SomOptions
from fnett.interfaces.trainer import Fit, OnStep, Trainer


class MapReceiver(Trainer[Signals]):
    """Trains a map on the patterns, without their messages. A unit that wins one then takes its message."""

    task = "decode"

    weights: Literal["learned", "binarised"] = "learned"
    """Decide with the weights as learned, or with 1 for each that is positive once centred and else 0."""

    @abstractmethod
    def _learn(self, patterns: Floats, rng: np.random.Generator, on_step: OnStep) -> tuple[Floats, str]:
        """The map's weights, and why training stopped."""

    def fit(self, data: Signals, rng: np.random.Generator, on_step: OnStep) -> Fit[Receiver]:
        # A pattern repeats each value in all its chips. Equal columns learn equal weights, so one stands in.
        patterns = np.ascontiguousarray(data.patterns[:, :: data.channel.l])
        weights, reason = self._learn(patterns, rng, on_step)
        units, first = np.unique(nearest_units(patterns, weights), return_index=True)
        if lost := data.channel.q - len(units):
            log.warning("%d of %d messages have no unit of their own.", lost, data.channel.q)
        order = np.argsort(data.messages[first])
        used = weights[units[order]]
        binary = (used > patterns.mean(axis=0)).astype(float)
        model = Receiver(
            weights=binary if self.weights == "binarised" else used,
            chips=data.channel.l,
            messages=data.messages[first][order],
            units=units[order],
            source=self.weights,
        )
        gap = np.abs(used - patterns[first][order]).max()
        return Fit(model, reason, figures={"units": len(weights), "messages_lost": lost, "weight_gap": gap})


class PsomReceiver(PsomOptions, MapReceiver):
    """A pruning map that ends with one unit for each message. `rule: share` is the paper's receiver."""

    name = "psom"

    rule: Literal["split-merge", "share"] = "split-merge"
    """`share` is the paper's algorithm. `split-merge` adds fnett's split-and-merge step and final means."""
    units: int | None = Field(None, ge=1, le=MAX_UNITS)
    """Units at the start. By default one for each pattern, as the paper advises."""
    min_share: float | None = Field(None, ge=0, le=1)
    """A unit that wins a smaller share of the patterns is removed. By default half of one pattern's share."""

    def _units(self, patterns: Floats) -> int:
        return self.units or max(len(patterns), self.min_units)

    def check(self, data: Signals) -> None:
        check_size(self._units(data.patterns), data.channel.q)

    def prepare(self) -> None:
        self.load_kernels()

    def _learn(self, patterns: Floats, rng: np.random.Generator, on_step: OnStep) -> tuple[Floats, str]:
        min_share = 0.5 / len(patterns) if self.min_share is None else self.min_share
        return self.prune(patterns, self._units(patterns), min_share, rng, on_step), "minimum rate"


class SomReceiver(SomOptions, MapReceiver):
    """A Kohonen map of fixed size. It needs spare units if every message is to get one."""

    name = "som"

    shape: tuple[Side, Side] | None = None
    """Rows and columns of units. By default a square with about nine units for each message."""
    mode: Literal["batch", "online"] = "online"
    """Move the units after every pattern, or once an epoch, which often leaves two messages on one unit."""
    epochs: int = Field(100, ge=1, le=100_000)
    """Passes over all the patterns."""
    width: float | None = Field(2.0, ge=0.01, le=10_000)
    """The neighbourhood's first deviation, in grid steps. Patterns have no order for a wider one to find."""
    final_width: float | None = Field(0.1, ge=0.01, le=10_000)
    """Its last deviation, small so that each winner ends on its own pattern."""

    def _grid(self, patterns: Floats) -> Grid:
        side = math.ceil(3 * math.sqrt(len(patterns)))
        return self.grid((side, side))

    def check(self, data: Signals) -> None:
        check_size(self._grid(data.patterns).size, data.channel.q)

    def prepare(self) -> None:
        self.load_kernels()

    def _learn(self, patterns: Floats, rng: np.random.Generator, on_step: OnStep) -> tuple[Floats, str]:
        return self.organise(Patches(patterns, rng), self._grid(patterns), rng, on_step), "epoch limit"
