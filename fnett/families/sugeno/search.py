"""Choosing the inputs' encoding, the number of rules and the penalty by their held-out loss."""

import math

from fnett.data.scaling import Scaler
from fnett.families.sugeno.encoding import Encoding
from fnett.families.sugeno.grid import Grid
from fnett.families.sugeno.learner import MANY_ROWS, Learner, Setting, Trial

USUAL_PENALTY = 1.0
_PENALTY_FACTOR = 4.0
_MOST_MOVES = 4
_TEACHERS = 3

# The share of the held-out loss that each change must save.
_GAIN = 0.015
_GAIN_OF_DOUBLING = 0.05
_GAIN_OF_POLISHING = 0.15
_CHANCE = 0.5


class Search:
    """Changes one thing at a time, and keeps a change that lowers the loss by more than chance would."""

    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self._trials: list[Trial] = []
        self._encodings = [Encoding.straight(Scaler.standard(learner.inputs))]
        if unskewed := Encoding.unskewed(learner.inputs):
            self._encodings.append(unskewed)

    def best(self, sizes: list[int] | Grid, penalty: float | None) -> Trial:
        """Among ascending counts of rules, each twice the last, or on one grid."""
        best = self._first(sizes if isinstance(sizes, Grid) else sizes[0], penalty or USUAL_PENALTY)
        if not isinstance(sizes, Grid):
            best = self._grown(best, sizes[1:])
            if best.prior.rules > 2 * sizes[0]:  # the first rules were too few to judge the encoding
                best = self._with_best_encoding(best, best)
        return self._with_best_penalty(best) if penalty is None else best

    def teachers(self, best: Trial) -> list[Trial]:
        """The few best trials, of any size, over the same encoding."""
        alike = [trial for trial in self._trials if trial.setting.encoding is best.setting.encoding]
        alike.sort(key=lambda trial: trial.losses.mean())
        return [trial for trial in alike[:_TEACHERS] if trial.losses.mean() <= 1.3 * alike[0].losses.mean()]

    def _first(self, rules: int | Grid, penalty: float) -> Trial:
        setting = Setting(rules, penalty, self._encodings[0])
        # A fit to measured targets needs the size of their noise, which a rough fit tells.
        rough = self._learner.trial(setting, None) if self._learner.goal.strata is None else None
        return self._with_best_encoding(self._polished(self._tried(setting, rough)), rough)

    def _with_best_encoding(self, best: Trial, earlier: Trial | None) -> Trial:
        for encoding in [other for other in self._encodings if other is not best.setting.encoding]:
            trial = self._polished(self._tried(best.setting._replace(encoding=encoding), earlier))
            best = trial if self._beats(trial, best, _GAIN) else best
        return best

    def _grown(self, best: Trial, sizes: list[int]) -> Trial:
        # With few rows, large rule bases serve as teachers, and the final network may be smaller.
        gain = _GAIN_OF_DOUBLING if len(self._learner.inputs) > MANY_ROWS else _GAIN
        failures = 0
        for rules in sizes:
            trial = self._resized(best, rules)
            best, failures = (trial, 0) if self._beats(trial, best, gain) else (best, failures + 1)
            if failures >= 2 and rules >= 8:  # some patterns show nothing to fewer rules
                break
        return best

    def _with_best_penalty(self, start: Trial) -> Trial:
        rows = len(self._learner.inputs)
        if not start.polished and rows > max(MANY_ROWS, 4 * start.prior.packing.size):
            return start  # so many rows leave the penalty little say
        best = start
        for factor in (1 / _PENALTY_FACTOR, _PENALTY_FACTOR):
            for _ in range(_MOST_MOVES):
                penalty = best.setting.penalty * factor
                if best.polished:
                    trial = self._learner.polished(best, penalty)
                else:
                    trial = self._tried(best.setting._replace(penalty=penalty), best)
                if not self._beats(trial, best, _GAIN):
                    break
                best = trial
            if best is not start:
                break
        return best

    def _resized(self, best: Trial, rules: int) -> Trial:
        trial = self._tried(best.setting._replace(rules=rules), best)
        return self._polished(trial) if best.polished or self._beats(trial, best, _GAIN) else trial

    def _polished(self, trial: Trial) -> Trial:
        """Each round lowers the estimate of the noise, and so lets the next fit more closely."""
        for _ in range(_MOST_MOVES):
            polished = self._learner.polished(trial, trial.setting.penalty)
            if not self._beats(polished, trial, _GAIN_OF_POLISHING):
                break
            trial = polished
        return trial

    def _tried(self, setting: Setting, earlier: Trial | None) -> Trial:
        self._trials.append(self._learner.trial(setting, earlier))
        return self._trials[-1]

    def _beats(self, trial: Trial, other: Trial, share: float) -> bool:
        gains = other.losses - trial.losses
        chance = _CHANCE * gains.std() / math.sqrt(len(gains))
        return bool(gains.mean() > max(chance, share * other.losses.mean(), self._learner.goal.negligible))
