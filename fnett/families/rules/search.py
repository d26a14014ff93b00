"""Growing rules one at a time, and choosing their count on held-out rows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.data.splits import Split
from fnett.families.rules import settings
from fnett.families.rules.candidates import Candidates
from fnett.families.rules.objective import Objective
from fnett.families.rules.table import RuleTable
from fnett.interfaces.trainer import OnStep
from fnett.numerics.gain import paired_lead


def grow(objective: Objective) -> Iterator[RuleTable]:
    """The best rules found of each count, from none upward, without end.

    It is a floating search (Pudil and others 1994): where a new rule makes an old one nearly useless, the old
    one goes, which also lets a rule gain or change a condition.
    """
    candidates = Candidates(objective)
    rules, loss = objective.refit(objective.no_rules())
    exchanges = 0
    while (extended := candidates.add_best(rules)) is not None:
        more, more_loss = objective.refit(extended)
        if exchanges < settings.EXCHANGES and (fewer := _less_one(objective, more, loss - more_loss)):
            fewer, fewer_loss = objective.refit(fewer)
            if fewer_loss < loss:
                rules, loss, exchanges = fewer, fewer_loss, exchanges + 1
                continue
        yield rules
        rules, loss, exchanges = more, more_loss, 0
    while True:
        yield rules


def _less_one(objective: Objective, rules: RuleTable, gain: float) -> RuleTable | None:
    """Without the old rule that is least missed, if it is missed by less than the newest one's `gain`.

    The others' points make up for it, as in Hassibi and Stork's optimal brain surgeon (1993).
    """
    if len(rules) < 2:
        return None
    strengths = objective.strengths(rules)
    curvature = objective.likelihood.curvature(objective.scores(rules, strengths))
    inverses = np.linalg.inv(objective.grams(rules, strengths, curvature))
    variances = inverses.diagonal(axis1=1, axis2=2)[:, 1:].T
    missed = (rules.points**2 / (2 * variances)).sum(axis=1) - objective.prior.condition_cost * np.bincount(
        rules.rule
    )
    worst = int(missed[:-1].argmin())
    if missed[worst] >= gain:
        return None
    change = -(inverses[:, 1 + worst].T * rules.points[worst] / variances[worst])
    adapted = rules.but(base=rules.base + change[0], points=rules.points + change[1:])
    return adapted.take(np.delete(np.arange(len(rules)), worst))


class Choice(NamedTuple):
    """A count of rules and a prior, with how they did on held-out rows."""

    rules: int
    prior: settings.Prior
    scores: Floats
    """(outputs, held rows)"""
    confidence: float
    """The factor on the scores that suits those rows best."""
    losses: Floats


def _choices(objective: Objective, splits: list[Split], most: int, on_step: OnStep) -> Iterator[Choice]:
    """Ever more rules in each fold, while the held-out loss keeps falling."""
    judge = objective.likelihood.take(held_rows(splits))
    searches = [grow(objective.take(fitted)) for fitted, _ in splits]
    unseen = [objective.columns.T[rows] for _, rows in splits]
    least, best = np.inf, 0
    for count in range(most + 1):
        # On threads these searches are slower, as they spend their time in Python and not in kernels.
        scores = np.vstack(
            [next(search).scores(rows) for search, rows in zip(searches, unseen, strict=True)]
        ).T
        tried = {factor: judge.row_losses(factor * scores) for factor in judge.confidences}
        loss, confidence = min((float(losses.mean()), factor) for factor, losses in tried.items())
        on_step(loss=loss, rules=count, stage="search")
        yield Choice(count, objective.prior, scores, confidence, tried[confidence])
        if loss < least:
            least, best = loss, count
        if count - best >= settings.PATIENCE:
            return


def held_rows(splits: list[Split]) -> Ints:
    return np.concatenate([rows for _, rows in splits])


def choose(objective: Objective, splits: list[Split], most: int, on_step: OnStep) -> Choice:
    """The fewest rules that held-out rows cannot tell from the best choice."""
    tried = [
        choice
        for prior in settings.PRIORS
        for choice in _choices(replace(objective, prior=prior), splits, most, on_step)
    ]
    best = min((choice.losses for choice in tried), key=np.mean)
    margin = max(settings.NEGLIGIBLE * best.mean(), objective.likelihood.negligible * tried[0].losses.mean())
    return next(
        choice
        for choice in sorted(tried, key=lambda choice: (choice.rules, choice.losses.mean()))
        if choice.losses.mean() <= best.mean() + margin or paired_lead(best, choice.losses) < settings.LEAD
    )
