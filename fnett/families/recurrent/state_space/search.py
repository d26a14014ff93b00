"""The search for a state-space model's delays, order, units and ridge.

Networks that are trained on the same runs are compared by Akaike's criterion, as the held-out part of a short
record holds too few events to tell them apart. Whatever changes the runs is judged on held-out rows.
"""

import functools
import itertools
import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fnett.arrays import Floats
from fnett.data.series.stability import SHORT_RUN as UNSTABLE_RUN
from fnett.families.recurrent.ensemble import consensus
from fnett.families.recurrent.least_squares import estimate_delays
from fnett.families.recurrent.state_space.calibration import calibrated
from fnett.families.recurrent.state_space.shooting import (
    Segments,
    Shooting,
    mean_square,
    output_steps,
    oversampling,
)
from fnett.families.recurrent.state_space.structure import Candidate, Structure
from fnett.families.recurrent.state_space.subspace import Subspace
from fnett.families.recurrent.state_space.units import POWERS, RAMP, TANH
from fnett.families.recurrent.training import SHORT_RUN, Work
from fnett.families.recurrent.validation import SAMPLE_ROWS, Fold, FoldErrors, affordable
from fnett.interfaces.trainer import OnStep
from fnett.numerics.threads import each

LONG_RUN = 1500
"""The search trains on no longer runs, as their error is too rugged to start on."""
_ORDERS = (1, 2, 3, 4, 6, 8, 12)
_MIXED = (RAMP, TANH)
_BOUNDED = (TANH,)
"""For running sums, which keep every error that an unbounded unit makes beyond the training rows."""
_FIRST_RIDGE = 2.0
_LINEAR_STEPS, _BENT_STEPS, _FOLD_STEPS = 15, 45, 15
"""More steps gain little, and several short trainings find a better minimum than one long one."""
_STARTS = 2
"""For each structure, as about one start in four ends in a poor minimum."""
_PLAIN_ORDER = 4
"""Up to this order, linear models from different starts end alike."""
_EARNED = 0.9
"""Held-out errors differ by more than chance if one is under this share of the other."""
_SLOW_SHARE = 0.25
"""A share of the squared error that is worth a noise model."""
_SLOWEST_UNDER_DRIFT = 150
"""A time constant in rows. It is several times what counts as drift."""
_SMOOTH_STEPS = 0.15
"""A running sum's steps are under this share of its spread, unless noise hides it."""
_TIME_CONSTANTS = 3.0
"""A pole may be 1 if a run lasts fewer of its time constants."""
_SUM_ALLOWANCE = 0.7
"""An exact sum may double the squared error in training, as a pole near 1 is wrong in any longer run."""
_BUDGET = 7e10
"""Multiply-adds for the search, of which half may go on linear models.
A count, unlike a clock, keeps runs repeatable."""


class StructureSearch:
    """Finds a `linear` model, climbs a ladder of orders with units, then changes one thing at a time."""

    def __init__(self, folds: list[Fold], limits: Floats, rng: np.random.Generator, on_step: OnStep) -> None:
        self.folds, self.limits, self.rng, self.on_step = affordable(folds), limits, rng, on_step
        self.sample, self.unstable = folds[0].scaled, folds[0].unstable
        self.tried: dict[Structure, list[Candidate]] = {}
        self.work = Work()
        self._subspaces = functools.cache(functools.partial(Subspace.several, self.sample))
        self._held_out: dict[Structure, FoldErrors] = {}

    def orders(self, states: int | None) -> list[int]:
        return [states] if states else [order + len(self.limits) - 1 for order in _ORDERS]

    def linear(self, states: int | None, units: int | None) -> Structure:
        """The best linear structure. Its delays, running sums and allowance for drift serve networks too."""
        inputs, orders = self.sample.inputs, self.orders(states)
        horizon = UNSTABLE_RUN if self.unstable else LONG_RUN if inputs else SHORT_RUN
        small = Structure(min(orders[-1], len(self.limits) + 2), (0,) * inputs, horizon)
        delays = tuple(delay - 1 if delay > 2 else 0 for delay in estimate_delays(self.sample))
        if any(delays):
            prompt, late = (self._climb(first, orders) for first in (small, replace(small, delays=delays)))
            share = _EARNED if late.states >= prompt.states else 1 / _EARNED
            small = replace(small, delays=self._better(late, prompt, share).delays)
        if horizon == LONG_RUN:
            radius = self.best(small).training.network.pole_radius()
            if self._drifts(small, units):
                # Held-out blocks flatter a model that follows the drift, as its fitted rows surround them.
                small = self._better(replace(small, drifts=True), small, 1 / _EARNED**2)
            if radius > 1 - _TIME_CONSTANTS / min(self.sample.typical_length, LONG_RUN):
                small = replace(small, integrated=self._running_sums(small, units))
        return self._climb(small, [order for order in orders if order >= len(small.integrated)])

    def _running_sums(self, small: Structure, units: int | None) -> tuple[int, ...]:
        """The smooth outputs of a plant with a pole near 1, if exact sums fit about as well."""
        smooth = tuple(np.flatnonzero(output_steps(self.sample) < _SMOOTH_STEPS).tolist())
        if not 0 < len(smooth) <= small.states:
            return ()
        free = small if units == 0 else self._first_bent(small, None, None)
        # With states to spare, the linear start may hold a second slow pole, which training keeps.
        orders = [order for order in (small.states - 1, small.states) if order >= len(smooth)]
        summing = self._climb(replace(free, integrated=smooth, kinds=_BOUNDED if free.units else ()), orders)
        if free.units and self.sample.typical_length < LONG_RUN:
            # On a short record, a slow nonlinear plant with fewer states can pass for a sum.
            smaller = (self.best(replace(free, states=n)) for n in range(len(self.limits), summing.states))
            if any(other.rank < self.best(summing).rank and other.training.forgets for other in smaller):
                return ()
        bar = self.best(free).criterion + _SUM_ALLOWANCE
        if self.best(summing).criterion >= bar and summing.units:  # missing a sum costs more than a retry
            self._train(*(replace(summing, states=order) for order in orders))
        return smooth if any(self.best(replace(summing, states=n)).criterion < bar for n in orders) else ()

    def _drifts(self, small: Structure, units: int | None) -> bool:
        """Whether a small model's errors are largely slow, and a few units do not explain them away."""

        def slow_error(structure: Structure) -> float:
            training = self.best(structure).training
            return training.error - mean_square(training.without_drift(training.errors))

        if slow_error(small) < _SLOW_SHARE * self.best(small).training.error:
            return False
        if units == 0:
            return True
        bent = self._first_bent(small, None, None)
        left = self.best(bent).training.error
        return (
            left > _SLOW_SHARE * self.best(small).training.error or slow_error(bent) > 2 * _SLOW_SHARE * left
        )

    def _first_bent(self, linear: Structure, units: int | None, ridge: float | None) -> Structure:
        ridge = _FIRST_RIDGE if ridge is None else ridge
        # Spare units help training out of poor minima, and only a long record can afford them.
        usual = 6 if self.sample.outputs.size / oversampling(self.sample) > SAMPLE_ROWS / 2 else 4
        return replace(
            linear, units=units or usual, kinds=_BOUNDED if linear.integrated else _MIXED, ridge=ridge
        )

    def bend(self, linear: Structure, states: int | None, units: int | None, ridge: float | None) -> bool:
        """Search for whichever of these is None. False if no network promises more than the linear model."""
        first, bar = self._first_bent(linear, units, ridge), self.best(linear).criterion
        self.tried = {
            s: found for s, found in self.tried.items() if replace(s.linear, states=linear.states) == linear
        }
        orders = [order for order in self.orders(states) if order >= len(linear.integrated)]
        best = self._climb(first, orders)
        if self.best(best).criterion > bar and self._can_afford(first):
            self.best(first)
        if min(candidate.criterion for candidate in self.ranked()) > bar:
            return False

        def vary(*changes: dict[str, Any]) -> bool:
            leader = self.ranked()[0]
            changed = (replace(leader.structure, **change) for change in changes)
            self._train(*(s for s in changed if s not in self.tried and self._can_afford(s)))
            return self.ranked()[0] is not leader

        if self.sample.inputs:
            vary({"affine": True})
        if states is None:  # a poor minimum may have hidden that fewer states do as well
            fewer = [order for order in orders if order < self.ranked()[0].structure.states]
            vary(*({"states": order} for order in fewer[:-3:-1]))
        if not linear.integrated:
            vary(*({"kinds": kinds} for kinds in (POWERS, (RAMP,), (TANH,))))
        if units is None:
            while not self.ranked()[0].is_polynomial and vary(
                {"units": 2 * self.ranked()[0].structure.units}
            ):
                pass
            vary({"units": max(self.ranked()[0].structure.units // 2, 1)})
        if ridge is None and not vary({"ridge": _FIRST_RIDGE / 4}):
            vary({"ridge": _FIRST_RIDGE * 4})
        return True

    def forget_networks(self) -> None:
        """So that `bend` starts afresh. The linear models stay."""
        self.tried = {structure: found for structure, found in self.tried.items() if not structure.units}

    def restart(self, networks: int) -> None:
        """Give the leading structures more starts: about as many as the ensemble has `networks`."""
        for _ in range(2 if networks > 4 * _STARTS else 1):
            leaders = list(dict.fromkeys(candidate.structure for candidate in self.ranked()))
            self._train(*filter(self._can_afford, leaders[: max(networks // (2 * _STARTS), 1)]))

    def ranked(self) -> list[Candidate]:
        """The networks with units, the best first.

        Powers that only fit roughly are left out, as they blow up a little beyond the training rows.
        """
        bent = [c for structure, found in self.tried.items() if structure.units for c in found]
        bent = [c for c in bent if c.structure.kinds != POWERS or c.is_polynomial]
        bent.sort(key=lambda candidate: candidate.rank)
        return [c for c in bent if c.is_polynomial] if bent[0].is_polynomial else bent

    def best(self, structure: Structure) -> Candidate:
        if structure not in self.tried:
            self._train(structure)
        return min(self.tried[structure], key=lambda candidate: candidate.criterion)

    def held_out(self, candidates: Sequence[Candidate]) -> list[FoldErrors]:
        """The errors of the first candidate and of all together, once trained on each fold alone."""

        def errors(job: tuple[Fold, Candidate]) -> tuple[Floats, Work]:
            fold, candidate = job
            structure = candidate.structure
            segments = Segments.cut(self.sample, structure.delays, structure.horizon, fold.fitted)
            training = self.retrained(candidate, segments, _FOLD_STEPS).training
            return fold.all_errors(calibrated(training)), training.work

        done = list(each(errors, [(fold, candidate) for fold in self.folds for candidate in candidates]))
        self.work.done += sum(work.done for _, work in done)
        by_fold = np.array([found for found, _ in done]).reshape(
            len(self.folds), len(candidates), *done[0][0].shape
        )
        first = FoldErrors(self.folds, list(by_fold[:, 0]))
        return [first, FoldErrors(self.folds, [consensus(found)[0] for found in by_fold])]

    def linear_held_out(self, structure: Structure) -> FoldErrors:
        if structure not in self._held_out:
            self._held_out[structure] = self.held_out([self.best(structure)])[0]
        return self._held_out[structure]

    def retrained(self, candidate: Candidate, segments: Segments, steps: int) -> Candidate:
        """The candidate after more steps, on other runs."""
        structure = candidate.structure
        training = Shooting(calibrated(candidate.training), segments, Work(), drifts=structure.drifts)
        training.descend(steps, structure.ridge, largest_pole=self._largest_pole(structure))
        return Candidate.of(structure, training)

    def _better(self, challenger: Structure, holder: Structure, share: float) -> Structure:
        wins = self.linear_held_out(challenger).score < share * self.linear_held_out(holder).score
        return challenger if wins else holder

    def _largest_pole(self, structure: Structure) -> float:
        """What a linear model may have. Under drift a slower one would take a disturbance for its state."""
        if structure.units or self.unstable:
            return math.inf
        return 1 - structure.drifts / (_SLOWEST_UNDER_DRIFT * oversampling(self.sample))

    def _can_afford(self, structure: Structure) -> bool:
        steps = _STARTS * _BENT_STEPS if structure.units else _LINEAR_STEPS
        cost = steps * self.sample.outputs.size * structure.weights(len(self.limits)) ** 2
        return self.work.done + cost < (_BUDGET if structure.units else _BUDGET / 2)

    def _climb(self, first: Structure, orders: Sequence[int]) -> Structure:
        """Raise the order until several in a row have gained nothing.

        A network gains only if it also beats the linear model of its order. Linear models are quick to train,
        and so get more chances: two orders may pass before a further resonance pays.
        """
        best, failures = replace(first, states=orders[0]), 0
        self.best(best)
        for order in orders[1:]:
            structure = replace(first, states=order)
            too_far = failures == 2 or order > best.states + 4 if first.units else failures == 3
            if too_far or not self._can_afford(structure):
                break
            failures += 1
            if (found := self.best(structure)).rank < self.best(best).rank:
                best = structure
                failures *= bool(first.units) and found.criterion > self.best(structure.linear).criterion
        return best

    def _train(self, *structures: Structure) -> None:
        jobs = [job for s in structures for job in (self._bent(s) if s.units else self._straight(s))]
        for candidate in each(operator.call, jobs):
            self.tried.setdefault(candidate.structure, []).append(candidate)
            self.work.done += candidate.training.work.done
            self.on_step(loss=math.exp(min(candidate.criterion, 700)), stage="search")

    def _straight(self, structure: Structure) -> list[Callable[[], Candidate]]:
        """Trainings from the subspace estimates that run best along the rows.

        At a high order several fit equally well with different poles, and only some lead to a good network.
        """
        segments = Segments.cut(self.sample, structure.delays, structure.horizon)
        largest = self._largest_pole(structure)
        inner, subspaces = (
            structure.states - len(structure.integrated),
            self._subspaces(structure.delays, structure.integrated),
        )
        starts = [
            Shooting(s.network(inner, self.limits, largest), segments, Work(), drifts=structure.drifts)
            for s in subspaces
        ]
        starts.sort(key=lambda start: start.error)

        def train(training: Shooting) -> Candidate:
            training.whiten()
            training.descend(_LINEAR_STEPS, largest_pole=largest)
            training.whiten()
            return Candidate.of(structure, training)

        count = _STARTS if structure.states > _PLAIN_ORDER else 1
        return [functools.partial(train, start) for start in starts[:count]]

    def _bent(self, structure: Structure) -> list[Callable[[], Candidate]]:
        """Trainings from the linear models of the same order."""
        self.best(structure.linear)

        def train(linear: Candidate, rng: np.random.Generator) -> Candidate:
            return Candidate.of(structure, linear.bent(structure, structure.units, _BENT_STEPS, rng))

        starts = zip(itertools.cycle(self.tried[structure.linear]), self.rng.spawn(_STARTS))
        return [functools.partial(train, *start) for start in starts]
