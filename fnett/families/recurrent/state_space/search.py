"""The search for a state-space model's delays, order, units and ridge.

Networks that are trained on the same runs are compared by Akaike's criterion, as the held-out part of a short
record holds too few events to tell them apart. Whatever changes the runs is judged on held-out rows.
"""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fnett.arrays import Floats
from fnett.data.records import Records
from fnett.data.series.stability import SHORT_RUN as UNSTABLE_RUN
from fnett.families.recurrent.ensemble import consensus
from fnett.families.recurrent.least_squares import estimate_delays
from fnett.families.recurrent.state_space.calibration import calibrated
from fnett.families.recurrent.state_space.shooting import Segments, Shooting
from fnett.families.recurrent.state_space.subspace import Subspace
from fnett.families.recurrent.state_space.units import CUBE, RAMP, SQUARE, TANH
from fnett.families.recurrent.training import SHORT_RUN, Work
from fnett.families.recurrent.validation import Fold, HeldOut, affordable
from fnett.interfaces.trainer import OnStep
from fnett.numerics.threads import each

_ORDERS = (1, 2, 3, 4, 6, 8, 12)
_MIXED, _OTHER_KINDS = (RAMP, TANH), ((RAMP,), (TANH,), (CUBE, SQUARE))
_FIRST_RIDGE = 2.0
_LINEAR_STEPS, _BENT_STEPS, _FOLD_STEPS = 15, 45, 15
"""More steps gain little, and several short trainings find a better minimum than one long one."""
_STARTS = 2
"""For each structure, as about one start in four ends in a poor minimum."""
_EARNED = 0.9
"""A delay or a short horizon must cut the held-out error to this share."""
_SLOW_POLE, _SLOW_STEPS = 0.99, 0.3
"""An output may be a running sum if the plant has such a pole, and its steps are this share of its spread."""
_MOST_WEIGHTS = 600
"""A step of training costs their square for each row."""
_BUDGET = 1.5e11
"""Multiply-adds after which no more changes are tried. A count, unlike a clock, keeps runs repeatable."""


@dataclass(frozen=True)
class Structure:
    """With no units, a linear model."""

    states: int
    delays: tuple[int, ...]
    horizon: int | None
    """The length of the runs that it is trained on. None is whole stretches."""
    integrated: tuple[int, ...] = ()
    units: int = 0
    kinds: tuple[int, ...] = ()
    ridge: float = 0.0

    @property
    def linear(self) -> Self:
        return replace(self, units=0, kinds=(), ridge=0.0)

    def weights(self, outputs: int) -> int:
        width = self.states + len(self.delays) + 1
        return (self.states + outputs) * (width + self.units) + self.units * width


@dataclass(frozen=True)
class Candidate:
    structure: Structure
    training: Shooting
    criterion: float

    @classmethod
    def of(cls, structure: Structure, training: Shooting) -> Self:
        return cls(structure, training, training.criterion)


class StructureSearch:
    """Finds a `linear` model, climbs a ladder of orders with units, then changes one thing at a time."""

    def __init__(self, folds: list[Fold], limits: Floats, rng: np.random.Generator, on_step: OnStep) -> None:
        self.folds, self.limits, self.rng, self.on_step = affordable(folds), limits, rng, on_step
        self.sample, self.unstable = folds[0].scaled, folds[0].unstable
        self.tried: dict[Structure, list[Candidate]] = {}
        self.work = Work()
        self._subspaces = functools.cache(functools.partial(Subspace.several, self.sample))
        self._held_out: dict[Structure, HeldOut] = {}

    def orders(self, states: int | None) -> list[int]:
        return [states] if states else [order + len(self.limits) - 1 for order in _ORDERS]

    def linear(self, states: int | None) -> Structure:
        """The best linear structure. Its delays, horizon and running sums serve the networks too."""
        inputs, orders = self.sample.inputs, self.orders(states)
        horizon = UNSTABLE_RUN if self.unstable else None if inputs else SHORT_RUN
        best = self._climb(Structure(0, (0,) * inputs, horizon), orders, patience=3)
        delays = tuple(delay - 1 if delay > 2 else 0 for delay in estimate_delays(self.sample))
        if any(delays):
            delayed = self._climb(replace(best, delays=delays), orders, patience=2)
            best = self._better(delayed, best, _EARNED if delayed.states >= best.states else 1 / _EARNED)
        if horizon is not None:
            return best
        steps = np.diff(self.sample.outputs, axis=0)[self.sample.ages[1:] > 0]
        slow = tuple(np.flatnonzero(steps.std(axis=0) < _SLOW_STEPS).tolist())
        radius = max(
            self.best(replace(best, states=order)).training.network.pole_radius()
            for order in {best.states, orders[0]}
        )
        if 0 < len(slow) <= orders[-1] and radius > _SLOW_POLE:
            summing = self._climb(
                replace(best, integrated=slow), [n for n in orders if n >= len(slow)], patience=2
            )
            best = self._better(summing, best, 1.0)
        return self._better(replace(best, horizon=2 * SHORT_RUN), best, _EARNED)

    def bend(self, linear: Structure, states: int | None, units: int | None, ridge: float | None) -> None:
        """Search for whichever of these is None."""
        first = replace(
            linear,
            units=units or 2 + 2 * len(self.limits),
            kinds=_MIXED,
            ridge=_FIRST_RIDGE if ridge is None else ridge,
        )
        orders = [order for order in self.orders(states) if order >= len(linear.integrated)]
        self._climb(first, orders, patience=2, at_least=linear.states)

        def vary(**change: object) -> bool:
            leader = self.ranked()[0]
            changed = replace(leader.structure, **change)  # type: ignore[arg-type]
            return self._can_afford(changed) and self.best(changed).criterion < leader.criterion

        for kinds in _OTHER_KINDS:
            vary(kinds=kinds)
        if units is None:
            while vary(units=2 * self.ranked()[0].structure.units):
                pass
            vary(units=max(self.ranked()[0].structure.units // 2, 1))
        if ridge is None and not vary(ridge=_FIRST_RIDGE / 4):
            vary(ridge=_FIRST_RIDGE * 4)

    def restart(self, structures: int) -> None:
        """Give the leading structures more starts."""
        for structure in list(dict.fromkeys(c.structure for c in self.ranked()))[:structures]:
            if self._can_afford(structure):
                self._train(structure)

    def ranked(self) -> list[Candidate]:
        """All networks with units, the best first."""
        bent = [c for structure, found in self.tried.items() if structure.units for c in found]
        return sorted(bent, key=lambda candidate: candidate.criterion)

    def best(self, structure: Structure) -> Candidate:
        if structure not in self.tried:
            self._train(structure)
        return min(self.tried[structure], key=lambda candidate: candidate.criterion)

    def held_out(self, candidates: Sequence[Candidate]) -> list[HeldOut]:
        """The errors of the first candidate and of all together, once trained on each fold alone."""

        def errors(job: tuple[Fold, Candidate]) -> tuple[Floats, Work]:
            fold, candidate = job
            training = self.retrained(candidate, self.sample, _FOLD_STEPS, fold).training
            return fold.all_errors(calibrated(training)), training.work

        done = list(each(errors, [(fold, candidate) for fold in self.folds for candidate in candidates]))
        self.work.done += sum(work.done for _, work in done)
        by_fold = np.array([found for found, _ in done]).reshape(
            len(self.folds), len(candidates), *done[0][0].shape
        )
        first = HeldOut(self.folds, list(by_fold[:, 0]))
        return [first, HeldOut(self.folds, [consensus(found)[0] for found in by_fold])]

    def linear_held_out(self, structure: Structure) -> HeldOut:
        if structure not in self._held_out:
            self._held_out[structure] = self.held_out([self.best(structure)])[0]
        return self._held_out[structure]

    def retrained(
        self, candidate: Candidate, scaled: Records, steps: int, fold: Fold | None = None
    ) -> Candidate:
        """The candidate after more steps, on other rows."""
        structure = candidate.structure
        segments = Segments.cut(scaled, structure.delays, structure.horizon, fold.fitted if fold else None)
        training = Shooting(calibrated(candidate.training), segments, Work())
        training.descend(steps, structure.ridge, stable=not structure.units and not self.unstable)
        return Candidate.of(structure, training)

    def _better(self, challenger: Structure, holder: Structure, share: float) -> Structure:
        wins = self.linear_held_out(challenger).score < share * self.linear_held_out(holder).score
        return challenger if wins else holder

    def _can_afford(self, structure: Structure) -> bool:
        return self.work.done < _BUDGET and structure.weights(len(self.limits)) <= _MOST_WEIGHTS

    def _climb(self, first: Structure, orders: Sequence[int], patience: int, at_least: int = 0) -> Structure:
        """Raise the order, beyond `at_least`, until `patience` in a row have done no better."""
        best, failures = replace(first, states=orders[0]), 0
        self.best(best)
        for order in orders[1:]:
            structure = replace(first, states=order)
            if (failures >= patience and order > at_least) or not self._can_afford(structure):
                break
            failures += 1
            if self.best(structure).criterion < self.best(best).criterion:
                best, failures = structure, 0
        return best

    def _train(self, structure: Structure) -> None:
        found = list(self._bent(structure) if structure.units else [self._straight(structure)])
        self.tried.setdefault(structure, []).extend(found)
        self.work.done += sum(candidate.training.work.done for candidate in found)
        self.on_step(loss=math.exp(min(self.best(structure).criterion, 700)), stage="search")

    def _straight(self, structure: Structure) -> Candidate:
        """The subspace estimate that runs best along the rows, trained."""
        segments, stable = (
            Segments.cut(self.sample, structure.delays, structure.horizon),
            not self.unstable,
        )
        work, inner = Work(), structure.states - len(structure.integrated)
        starts = [
            s.network(inner, self.limits, stable=stable)
            for s in self._subspaces(structure.delays, structure.integrated)
        ]
        training = min((Shooting(start, segments, work) for start in starts), key=lambda start: start.error)
        training.whiten()
        training.descend(_LINEAR_STEPS, stable=stable)
        training.whiten()
        return Candidate.of(structure, training)

    def _bent(self, structure: Structure) -> Iterator[Candidate]:
        linear = self.best(structure.linear).training

        def train(rng: np.random.Generator) -> Candidate:
            training = linear.branch()
            training.bend(np.resize(structure.kinds, structure.units), _BENT_STEPS, structure.ridge, rng)
            return Candidate.of(structure, training)

        return each(train, self.rng.spawn(_STARTS))
