"""The search for NARX networks' lags, size and regularisation, judged by free runs on held-out rows."""

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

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

_ORDERS = (1, 2, 3, 5, 8, 12)
_SPACED = ((0, 1, 3, 7), (0, 1, 3, 7, 15), (0, 1, 4, 8, 13, 19))
"""Where sampling is fast, lags far apart show a trend through the noise with few weights."""
_FIRST_RIDGE = 2.0
"""A weight of a unit is expected to be about 0.7."""
_MOST_WEIGHTS = 400
"""A step of training costs their square for each row."""
_HOPELESS = 3.0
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

    def add(self, penalised: PenalisedNetwork, fold: Fold) -> None:
        self.networks.append(penalised)
        self.all_errors.append(fold.all_errors(penalised.network))
        self.errors.append(self.all_errors[-1][:, fold.held_out])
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
        for design in (NarxDesign(self.linear.fewest_lags(0.01), self.limits), short, first):
            self._attempt(design)
        return self.held_out([min(self.best_linear(), self.ranked(linear=False)[0], key=lambda t: t.score)])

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
        moves: list[Callable[[CrossValidated], NarxDesign]] = []
        if self.sample.inputs:
            light = _FIRST_RIDGE / 4 if ridge is None else ridge  # as fewer weights are free
            moves += [lambda best: replace(best.design, linear_in="inputs", ridge=light)]
            moves += [lambda best: replace(best.design, linear_in="outputs", ridge=light)]
        if ridge is None:
            moves += [lambda best: replace(best.design, ridge=best.design.ridge * 4)]
            moves += [lambda best: replace(best.design, ridge=best.design.ridge / 4)]
        if units is None:
            moves += [lambda best: replace(best.design, units=round(best.design.units * 1.6))]
        if lags is None:
            self._climb(first)
            moves += [self._narrower, self._wider]
        else:
            self._attempt(NarxDesign(lags, self.limits))
            self._attempt(first)
        moves += [lambda best: replace(best.design, ramp_share=0.0)]
        moves += [lambda best: replace(best.design, ramp_share=1.0)]

        before = np.inf
        while (now := self.ranked(linear=False)[0].score) < _PROGRESS * before:
            before = now
            for move in moves:
                if self.work.done < _BUDGET:
                    self._attempt(move(self.ranked(linear=False)[0]))
        return "no better design" if self.work.done < _BUDGET else "search budget spent"

    def _climb(self, first: NarxDesign) -> None:
        linear = self.linear
        self._attempt(NarxDesign(linear.fewest_lags(0.01), self.limits))

        def ladder(delays: tuple[int, ...]) -> list[Lags]:
            return [linear.window(order, order, delays) for order in _ORDERS]

        def linear_score(candidates: Iterable[Lags]) -> float:
            return min(self._attempt(NarxDesign(lags, self.limits)) for lags in candidates)

        # Under a smooth input a long delay can look as good as none, so it has to earn its place.
        delays, short = linear.delays, tuple(min(delay, 1) for delay in linear.delays)
        if linear_score(ladder(delays)[:4]) > 0.9 * linear_score(ladder(short)[:4]):
            delays = short
        rungs = ladder(delays)
        linear_score(rungs)
        scores = [self._attempt(replace(first, lags=lags)) for lags in rungs[:-1]]
        if scores[-1] < _PROGRESS * min(scores[:-1]):
            self._attempt(replace(first, lags=rungs[-1]))
        self._attempt(replace(first, lags=linear.fewest_lags(0.05)))
        nearest = dict(reversed(rungs[0].pairs))
        for offsets in _SPACED:
            pairs = linear.window(USUAL_MEMORY, USUAL_MEMORY, delays).pairs
            spaced = Lags(tuple((signal, lag) for signal, lag in pairs if lag - nearest[signal] in offsets))
            self._attempt(replace(first, lags=spaced))

    def _narrower(self, best: CrossValidated) -> NarxDesign:
        penalised = best.networks[0]
        error = RunError(penalised.network, self.sample, SHORT_RUN, self.work, self.folds[0].fitted)
        return replace(best.design, lags=penalised.needed_lags(error))

    def _wider(self, best: CrossValidated) -> NarxDesign:
        near = {(signal, lag + shift) for signal, lag in best.design.lags.pairs for shift in (-1, 0, 1)}
        longest = min(self.sample.typical_length // 3, max(best.design.lags.memory, USUAL_MEMORY))
        pairs = {(s, lag) for s, lag in near if (s >= self.sample.inputs) <= lag <= longest}
        return replace(best.design, lags=Lags(tuple(sorted(pairs.union(best.design.lags.pairs)))))

    def _attempt(self, design: NarxDesign) -> float:
        """The design's held-out error at its best horizon. One far behind the leader is given up early."""
        if design in self.trials:
            return self.trials[design].score
        rivals = self.ranked(linear=not design.units)
        size = count_weights(len(design.lags), design.units, self.sample.outputs.shape[1], bypass=True)
        if rivals and size > _MOST_WEIGHTS:
            return np.inf
        stages = [CrossValidated(design, horizon) for horizon in self.steps_by_horizon]
        for done, fold in enumerate(self.folds, 1):
            penalised = PenalisedNetwork.start(design, self.sample, fold.fitted, self.rng)
            for trial in stages:
                error = RunError(penalised.network, self.sample, trial.horizon, self.work, fold.fitted)
                penalised = penalised.trained(error, self.steps_by_horizon[trial.horizon])
                trial.add(penalised, fold)
            best = self.trials[design] = min(stages, key=lambda trial: trial.score)
            self.on_step(loss=best.score**2, stage="search (held out)")
            if rivals and best.score > _HOPELESS * score(rivals[0].errors[:done]):
                break
        return best.score
