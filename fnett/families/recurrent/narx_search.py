"""The search for NARX networks' lags, size and regularisation, judged by free runs on held-out rows."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fnett.arrays import Floats
from fnett.data.records import Records
from fnett.data.series.stability import SHORT_RUN as UNSTABLE_RUN
from fnett.families.recurrent.ensemble import consensus
from fnett.families.recurrent.lags import Lags
from fnett.families.recurrent.least_squares import USUAL_MEMORY
from fnett.families.recurrent.linear_search import LinearSearch
from fnett.families.recurrent.narx_network import count_weights
from fnett.families.recurrent.penalised import NarxDesign, PenalisedNetwork
from fnett.families.recurrent.saturation import saturation_limits
from fnett.families.recurrent.training import SHORT_RUN, RunError, Work
from fnett.families.recurrent.validation import ROUNDING, Fold, FoldErrors, affordable, score
from fnett.interfaces.trainer import OnStep
from fnett.numerics.threads import each

_ORDERS = (1, 2, 3, 5, 8, 12)
_FIRST_RIDGE = 2.0
"""A weight of a unit is expected to be about 0.7."""
_MOST_WEIGHTS = 400
"""A step of training costs their square for each row."""
_HOPELESS = 1.5
"""A design with this many times the leader's error on one fold is not trained on the others."""
_PROGRESS = 0.97
"""A round of changes must cut the held-out error to this share to earn another round."""
_BUDGET = 5e10
"""Multiply-adds after which no more changes are tried. A count, unlike a clock, keeps runs repeatable."""


@dataclass
class CrossValidated:
    """A design trained on each fold up to runs of `horizon` steps, and its errors on the held-out rows."""

    design: NarxDesign
    horizon: int
    networks: list[PenalisedNetwork] = field(default_factory=list)
    errors: list[Floats] = field(default_factory=list)
    score: float = np.inf

    all_errors: list[Floats] = field(default_factory=list)

    def add(self, penalised: PenalisedNetwork, all_errors: Floats, fold: Fold) -> None:
        self.networks.append(penalised)
        self.all_errors.append(all_errors)
        self.errors.append(all_errors[:, fold.held_out])
        self.score = score(self.errors)


class NarxSearch:
    """Climbs a ladder of orders, then changes one thing at a time in the best design."""

    def __init__(self, scaled: Records, rng: np.random.Generator, on_step: OnStep, folds: list[Fold]) -> None:
        self.rng, self.on_step, self.work = rng, on_step, Work()
        self.all_folds, self.limits = folds, saturation_limits(scaled)
        self.sample = self.all_folds[0].scaled
        self.folds = affordable(self.all_folds)
        self.steps_by_horizon = {1: 30, SHORT_RUN: 20, max(len(self.sample) // 3, 100): 35}
        if folds[0].unstable:
            self.steps_by_horizon = {1: 30, UNSTABLE_RUN: 20}
        self.trials: dict[NarxDesign, CrossValidated] = {}

    @staticmethod
    def first_units(records: Records) -> int:
        return 4 + 2 * len(records.outputs.T)

    def ranked(self, *, linear: bool) -> list[CrossValidated]:
        finished = [trial for trial in self.trials.values() if len(trial.networks) == len(self.folds)]
        return sorted((t for t in finished if linear != bool(t.design.units)), key=lambda trial: trial.score)

    @property
    def leader(self) -> CrossValidated:
        """Among the networks with units."""
        return self.ranked(linear=False)[0]

    def best_linear(self) -> CrossValidated:
        """The one with the fewest lags among those within 1% of the best."""
        trials = self.ranked(linear=True)
        return min(
            (t for t in trials if t.score <= 1.01 * trials[0].score + ROUNDING),
            key=lambda t: len(t.design.lags),
        )

    @functools.cached_property
    def linear(self) -> LinearSearch:
        return LinearSearch(self.all_folds)

    def probe(self) -> FoldErrors:
        """The errors of the best of a few likely designs, which tell whether a search is worth its time."""
        first = NarxDesign(
            self.linear.fewest_lags(0.05), self.limits, self.first_units(self.sample), _FIRST_RIDGE
        )
        short = replace(first, lags=self.linear.window(2, 2, self.linear.delays))
        self._attempt(first, short, NarxDesign(self.linear.fewest_lags(0.01), self.limits))
        return self.held_out([min(self.best_linear(), self.leader, key=lambda t: t.score)])

    def held_out(self, trials: Sequence[CrossValidated]) -> FoldErrors:
        """Of the trials' networks together."""
        by_fold = zip(*(trial.all_errors for trial in trials), strict=True)
        return FoldErrors(self.folds, [consensus(np.array(errors))[0] for errors in by_fold])

    def run(self, lags: Lags | None, units: int | None, ridge: float | None) -> str:
        """Search for whichever of these is None, and say why the search ended."""
        first = NarxDesign(
            lags or Lags(()),
            self.limits,
            units or self.first_units(self.sample),
            _FIRST_RIDGE if ridge is None else ridge,
        )
        if lags is None:
            self._climb(first)
        else:
            self._attempt(first, NarxDesign(lags, self.limits))

        def vary(*changes: dict[str, Any]) -> None:
            if self.work.done < _BUDGET:
                self._attempt(*(replace(self.leader.design, **change) for change in changes))

        before = np.inf
        while self.leader.score < _PROGRESS * before:
            before = self.leader.score
            if ridge is None:
                vary({"ridge": self.leader.design.ridge * 4}, {"ridge": self.leader.design.ridge / 4})
            larger: list[dict[str, Any]] = []
            if units is None:
                larger.append({"units": round(self.leader.design.units * 1.6)})
            if lags is None:
                larger.append({"lags": self._wider()})
            vary(*larger)
        return "no better design" if self.work.done < _BUDGET else "search budget spent"

    def _climb(self, first: NarxDesign) -> None:
        linear = self.linear
        self._attempt(NarxDesign(linear.fewest_lags(0.01), self.limits))

        def ladder(delays: tuple[int, ...]) -> list[Lags]:
            return [linear.window(order, order, delays) for order in _ORDERS]

        def linear_score(candidates: Iterable[Lags]) -> float:
            return min(self._attempt(*(NarxDesign(lags, self.limits) for lags in candidates)))

        # Under a smooth input a long delay can look as good as none, so it has to earn its place.
        delays, short = linear.delays, tuple(min(delay, 1) for delay in linear.delays)
        if linear_score(ladder(delays)[:4]) > 0.9 * linear_score(ladder(short)[:4]):
            delays = short
        rungs = ladder(delays)
        linear_score(rungs)
        scores = self._attempt(*(replace(first, lags=lags) for lags in rungs[:-1]))
        further = [linear.fewest_lags(0.05), *rungs[-1:] * (scores[-1] < _PROGRESS * min(scores[:-1]))]
        self._attempt(*(replace(first, lags=lags) for lags in further))

    def _wider(self) -> Lags:
        lags = self.leader.design.lags
        near = {(signal, lag + shift) for signal, lag in lags.pairs for shift in (-1, 0, 1)}
        longest = min(self.sample.typical_length // 3, max(lags.memory, USUAL_MEMORY))
        pairs = {(s, lag) for s, lag in near if (s >= self.sample.inputs) <= lag <= longest}
        return Lags(tuple(sorted(pairs.union(lags.pairs))))

    def _attempt(self, *designs: NarxDesign) -> list[float]:
        """Each design's held-out error at its best horizon. One far behind on the first fold is given up."""
        racing: dict[NarxDesign, list[CrossValidated]] = {}
        for design in designs:
            size = count_weights(len(design.lags), design.units, self.sample.outputs.shape[1], bypass=True)
            has_rival = any(bool(other.units) == bool(design.units) for other in (*self.trials, *racing))
            if design not in self.trials and (size <= _MOST_WEIGHTS or not has_rival):
                racing[design] = [CrossValidated(design, horizon) for horizon in self.steps_by_horizon]
        for folds in (self.folds[:1], self.folds[1:]):
            jobs = list(itertools.product(racing, folds))
            found = each(self._trained, zip(jobs, self.rng.spawn(len(jobs)), strict=True))
            for (design, fold), (stages, work) in zip(jobs, found, strict=True):
                for trial, stage in zip(racing[design], stages, strict=True):
                    trial.add(*stage, fold)
                self.trials[design] = min(racing[design], key=lambda trial: trial.score)
                self.work.done += work.done
                self.on_step(loss=self.trials[design].score ** 2, stage="search (held out)")
            racing = {design: stages for design, stages in racing.items() if self._has_hope(design)}
        return [self.trials[design].score if design in self.trials else np.inf for design in designs]

    def _has_hope(self, design: NarxDesign) -> bool:
        """Against the best design of its sort, linear or not, on the first fold."""
        rivals = (t for other, t in self.trials.items() if bool(other.units) == bool(design.units))
        return self.trials[design].score <= _HOPELESS * min(score(rival.errors[:1]) for rival in rivals)

    def _trained(
        self, job: tuple[tuple[NarxDesign, Fold], np.random.Generator]
    ) -> tuple[list[tuple[PenalisedNetwork, Floats]], Work]:
        """A network and its errors after each horizon's training."""
        ((design, fold), rng), stages, work = job, [], Work()
        penalised = PenalisedNetwork.start(design, self.sample, fold.fitted, rng)
        for horizon, steps in self.steps_by_horizon.items():
            error = RunError(penalised.network, self.sample, horizon, work, fold.fitted)
            penalised = penalised.trained(error, steps)
            stages.append((penalised, fold.all_errors(penalised.network)))
        return stages, work
