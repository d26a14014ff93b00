"""Training one setting on cross-validation folds, and scoring it on the rows held out."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.data.splits import folds
from fnett.families.sugeno import premises, tuning
from fnett.families.sugeno.curves import NO_KNOTS, Knots, Located
from fnett.families.sugeno.grid import RuleGrid
from fnett.families.sugeno.likelihoods import Likelihood, targets_of
from fnett.families.sugeno.network import expand
from fnett.families.sugeno.precision import SINGLE
from fnett.families.sugeno.projection import affordable_steps, variable_projection
from fnett.families.sugeno.shrinkage import Member, Shrinkage
from fnett.families.sugeno.stochastic import Descent, Examples, descend
from fnett.families.sugeno.warp import Warp
from fnett.interfaces.trainer import OnStep, unobserved
from fnett.numerics.threads import each


def steps_for(rows: int) -> int:
    """More rows need more steps, but fewer passes."""
    return round(tuning.STEPS * float(max(rows / 1000, 1) ** 0.7))


class Coordinates(NamedTuple):
    """The training rows as networks see them."""

    warp: Warp
    knots: Knots
    located: Located

    @classmethod
    def plain(cls, inputs: Floats) -> Self:
        warp = Warp.standard(inputs)
        return cls(warp, NO_KNOTS, NO_KNOTS.locate(warp.apply(inputs, SINGLE)))

    @classmethod
    def transformed(cls, inputs: Floats) -> Self | None:
        """With long tails drawn in and a curve for each input, unless all inputs are flags."""
        warp = Warp.unskewed(inputs) or Warp.standard(inputs)
        warped = warp.apply(inputs, SINGLE)
        knots = Knots.at_quantiles(warped)
        return cls(warp, knots, knots.locate(warped)) if knots.of_column else None

    def without_curves(self) -> Self:
        return self._replace(knots=NO_KNOTS, located=NO_KNOTS.locate(self.located.inputs))


class Setting(NamedTuple):
    rules: int | RuleGrid
    penalty: float
    coordinates: Coordinates


@dataclass(frozen=True)
class Candidate:
    """A setting with a network for each fold, and how they did on the rows that they held out."""

    setting: Setting
    members: list[Member]
    projected: bool
    outputs: Floats
    """(outputs, held rows)"""
    losses: Floats
    dispersion: Floats

    @property
    def rules(self) -> int:
        return int(self.members[0].shrinkage.rules)

    @property
    def loss(self) -> float:
        return float(self.losses.mean())

    @property
    def relevance(self) -> Floats:
        """(folds, inputs), within the bounds from which an input can still come back or go."""
        return np.clip([member.relevance for member in self.members], 0.01, 100)


class CrossValidation:
    """Folds of the training rows that divide no group. Only as many are used as hold out enough rows."""

    def __init__(
        self,
        inputs: Floats,
        likelihood: Likelihood,
        groups: Ints | None,
        rng: np.random.Generator,
        on_step: OnStep,
    ) -> None:
        self.inputs, self.likelihood, self._rng, self._on_step = inputs, likelihood, rng, on_step
        rows = len(inputs)
        count = min(rows, int(np.clip(rows // tuning.HELD_ROWS, *tuning.FOLDS)))
        splits = folds(rows, count, rng, likelihood.strata, groups)
        before = itertools.accumulate((len(held) for _, held in splits), initial=0)
        splits = [split for split, so_far in zip(splits, before, strict=False) if so_far < tuning.HELD_ROWS]
        self.fitted = [rng.permutation(fitted if rows > 1 else held) for fitted, held in splits]
        self.held = [held for _, held in splits]

    def candidate(self, setting: Setting, earlier: Candidate | None) -> Candidate:
        """Train from a fresh start. An earlier candidate lends the inputs' relevance and the dispersion."""
        likelihood, coordinates = self.likelihood, setting.coordinates
        inputs = coordinates.located.inputs
        relevances = np.ones((len(self.held), inputs.shape[1])) if earlier is None else earlier.relevance
        dispersion = np.ones((likelihood.outputs, 1)) if earlier is None else earlier.dispersion
        knots = coordinates.knots
        examples = Examples(
            coordinates.located,
            likelihood.targets,
            likelihood.target_of_row,
            likelihood.weights,
            likelihood.variances(dispersion),
        )
        # More rows afford finer steps and more distinct rules.
        steps = min(steps_for(len(inputs)), tuning.MOST_STEPS)
        plenty = (steps / tuning.STEPS) ** 0.4
        descents = []
        for rows, relevance, rng in zip(
            self.fitted, relevances, self._rng.spawn(len(self.held)), strict=True
        ):
            if isinstance(setting.rules, RuleGrid):
                start = premises.on_grid(setting.rules, inputs[rows[: tuning.SAMPLE_ROWS]])
            else:
                sample = rows[: max(tuning.CLUSTERED_ROWS, 10 * setting.rules)]
                known = inputs[sample], targets_of(likelihood, sample)
                start = premises.at_clusters(setting.rules, *known, relevance, tuning.CRISPNESS * plenty, rng)
            member = Member.at_start(Shrinkage(start, knots, likelihood, setting.penalty), relevance)
            descents.append(Descent(member, examples, rows, steps, tuning.RATE / plenty))
        members = descend(descents, self._on_step)
        outputs = [
            member.outputs(coordinates.located.take(rows))
            for member, rows in zip(members, self.held, strict=True)
        ]
        return self._scored(setting, members, outputs, projected=False)

    def projected(self, candidate: Candidate, penalty: float) -> Candidate:
        """The candidate after variable projection, which drops its curves, or as it is if that is slow."""
        rows = min(len(self.inputs), tuning.MANY_ROWS)
        steps = affordable_steps(candidate.members[0].shrinkage, len(self.held), rows)
        if steps < 0:
            return candidate
        setting = candidate.setting._replace(
            penalty=penalty, coordinates=candidate.setting.coordinates.without_curves()
        )
        warp = setting.coordinates.warp

        def project(fold: int) -> Member:
            sample, member = self.fitted[fold][:rows], candidate.members[fold].rebuilt(NO_KNOTS, penalty)
            inputs, targets = warp.apply(self.inputs[sample]), targets_of(self.likelihood, sample)
            return variable_projection(member, inputs, targets.T, candidate.dispersion, steps, unobserved)

        members = list(each(project, range(len(self.held))))
        outputs = [  # in double precision, as the errors may be tiny
            member.network()[0].outputs(warp.apply(self.inputs[held]))[0]
            for member, held in zip(members, self.held, strict=True)
        ]
        projected = self._scored(setting, members, outputs, projected=True)
        self._on_step(loss=projected.loss)
        return projected

    def straightened(self, candidate: Candidate) -> Iterator[Floats]:
        """For each curve in turn, the held-out losses when the nearest straight line takes its place."""
        inputs, rows = candidate.setting.coordinates.located.inputs, np.concatenate(self.held)
        targets, weights = targets_of(self.likelihood, rows).T, self.likelihood.weights[rows]
        effects = [
            _bends(member, inputs[held]) for member, held in zip(candidate.members, self.held, strict=True)
        ]
        for of_folds in zip(*effects, strict=True):
            outputs = candidate.outputs - np.hstack(of_folds)
            yield self.likelihood.losses(outputs, targets, weights, candidate.dispersion)

    def _scored(
        self, setting: Setting, members: list[Member], of_folds: list[Floats], projected: bool
    ) -> Candidate:
        outputs, rows = np.hstack(of_folds), np.concatenate(self.held)
        targets, weights = targets_of(self.likelihood, rows).T, self.likelihood.weights[rows]
        dispersion = self.likelihood.dispersion(outputs, targets, weights)
        losses = self.likelihood.losses(outputs, targets, weights, dispersion)
        return Candidate(setting, members, projected, outputs, losses, dispersion)


def _bends(member: Member, inputs: Floats) -> Iterator[Floats]:
    """(outputs, rows) for each curve: what its departure from a straight line adds to the outputs."""
    network, curves = member.network()
    strengths = network.strengths(expand(inputs))[0]
    for curve in curves:
        bend = np.interp(inputs[:, curve.column], curve.knots, curve.off_line)
        yield (network.consequents[0, :, :, curve.column].T @ strengths * bend).astype(SINGLE)
