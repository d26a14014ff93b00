"""Training one setting on cross-validation folds, and scoring it on the rows held out."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fnett.arrays import Floats
from fnett.data.splits import folds
from fnett.families.sugeno.encoding import Encoding
from fnett.families.sugeno.goals import Goal
from fnett.families.sugeno.grid import Grid
from fnett.families.sugeno.lessons import Lessons
from fnett.families.sugeno.network import SINGLE, Networks
from fnett.families.sugeno.polish import affordable_steps, polish
from fnett.families.sugeno.premises import SAMPLE_ROWS, Premises
from fnett.families.sugeno.prior import Prior
from fnett.interfaces.trainer import OnStep

MANY_ROWS = 6000
"""From here on, chance in the rows matters less than time does."""

_RATE = 0.2
_STEPS = 120
_CRISPNESS = 0.75  # rules that overlap widely learn best from few rows
_ENOUGH_HELD_ROWS = 1000
_MOST_STEPS = 1500


def steps_for(rows: int) -> int:
    """More rows need more steps, but fewer passes."""
    return round(_STEPS * float(max(rows / 1000, 1) ** 0.7))


class Setting(NamedTuple):
    rules: int | Grid
    penalty: float
    encoding: Encoding


@dataclass(frozen=True)
class Trial:
    """A setting with a network for each fold, and their losses on the rows that they held out."""

    setting: Setting
    prior: Prior
    vector: Floats
    networks: list[Networks]
    polished: bool
    losses: Floats
    spread: Floats

    @property
    def relevance(self) -> Floats:
        """(folds, inputs), within the bounds from which an input can still come back or go."""
        return np.clip(self.prior.relevance(self.vector), 0.01, 100).astype(SINGLE)


class Learner:
    """The folds train side by side on the same batches, each giving no weight to its held-out rows."""

    def __init__(self, inputs: Floats, goal: Goal, rng: np.random.Generator, on_step: OnStep) -> None:
        self.inputs, self.goal, self._rng, self._on_step = inputs, goal, rng, on_step
        rows = len(inputs)
        count = min(rows, 5 if rows < 10 * _ENOUGH_HELD_ROWS else 10)
        splits = folds(rows, count, rng, goal.strata)[: math.ceil(_ENOUGH_HELD_ROWS * count / rows)]
        self._fitted = [rng.permutation(fitted if rows > 1 else held) for fitted, held in splits]
        self._held = [held for _, held in splits]
        self._weights = np.zeros((len(splits), rows), dtype=SINGLE)
        for weights, fitted in zip(self._weights, self._fitted, strict=True):
            weights[fitted] = 1

    def trial(self, setting: Setting, earlier: Trial | None) -> Trial:
        """Train from a fresh start. An earlier trial lends the inputs' relevance and the errors' spread."""
        inputs = setting.encoding.apply(self.inputs, SINGLE)
        relevance = np.ones((len(self._held), inputs.shape[1]), dtype=SINGLE)
        spread = np.ones((self.goal.outputs, 1))
        if earlier is not None:
            relevance, spread = earlier.relevance, earlier.spread
        # More rows afford finer steps and more distinct rules.
        steps = min(steps_for(len(inputs)), _MOST_STEPS)
        plenty = (steps / _STEPS) ** 0.4
        rate, crispness = _RATE / plenty, _CRISPNESS * plenty
        samples = [rows[:SAMPLE_ROWS] for rows in self._fitted]
        if isinstance(setting.rules, Grid):
            premises = Premises.on_grid(setting.rules, inputs[samples[0]], len(samples))
        else:
            pairs = [(inputs[rows], self.goal.targets(rows)) for rows in samples]
            premises = Premises.at_clusters(setting.rules, pairs, relevance, crispness, self._rng)
        prior = Prior(premises, self.goal.outputs, setting.penalty)
        lessons = Lessons(inputs, self.goal.targets, self._weights, self.goal, spread)
        vector = lessons.teach(prior, prior.start(relevance), steps, rate, self._rng, self._on_step)
        return self._judged(setting, prior, vector, polished=False)

    def polished(self, trial: Trial, penalty: float) -> Trial:
        """The trial after variable projection, or as it is where that does not apply or would be slow."""
        steps = affordable_steps(trial.prior, min(len(self.inputs), MANY_ROWS))
        if self.goal.strata is not None or steps < 0:
            return trial
        prior = Prior(trial.prior.premises, self.goal.outputs, penalty)
        starts = trial.vector.reshape(len(self._held), -1)
        vectors = [
            polish(
                prior.of_network(fold),
                starts[fold],
                trial.setting.encoding.apply(self.inputs[rows]),
                self.goal.targets(rows),
                trial.spread,
                steps,
                self._on_step,
            )
            for fold, rows in enumerate(fitted[:MANY_ROWS] for fitted in self._fitted)
        ]
        setting = trial.setting._replace(penalty=penalty)
        return self._judged(setting, prior, np.concatenate(vectors), polished=True)

    def _judged(self, setting: Setting, prior: Prior, vector: Floats, polished: bool) -> Trial:
        together = prior.networks(vector)[0]
        networks = [Networks(*(array[fold, None] for array in together)) for fold in range(len(self._held))]
        outputs = [
            network.outputs(setting.encoding.apply(self.inputs[held], vector.dtype))[0]
            for network, held in zip(networks, self._held, strict=True)
        ]
        losses, spread = self.goal.judge(np.hstack(outputs), self.goal.targets(np.concatenate(self._held)))
        return Trial(setting, prior, vector, networks, polished, losses, spread)
