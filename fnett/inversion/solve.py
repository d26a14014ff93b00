"""`invert`: which spaces are searched in which order, and which answers are kept."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fnett.arrays import Floats
from fnett.data.fuzzy_domain import CRISP, INTERVAL, TRIANGLE, shape_of
from fnett.data.table import Table
from fnett.errors import InputError, log
from fnett.interfaces.fuzzy_map import FuzzyMap
from fnett.inversion.answers import Answer, Inversion
from fnett.inversion.goals import Label, Region, goals_of
from fnett.inversion.inputs import inputs_of
from fnett.inversion.problem import InverseProblem
from fnett.inversion.request import check_search
from fnett.inversion.search import candidates
from fnett.inversion.space import Space
from fnett.tasks.contract import Task
from fnett.tasks.fuzzy import FuzzyTask

_DISTINCT = 0.05
"""Solutions differ by this share of some input's range."""
_DETOUR = 3
"""Other solutions may lie this many times as far from the case or the rows as the best, or one range."""
_MOST_GENES = 2000
_RETRIES = 3


def invert(
    task: Task[Any, Any],
    model: FuzzyMap,
    targets: Mapping[str, str | float],
    fixed: Mapping[str, str | float] | None = None,
    bounds: Mapping[str, tuple[float, float]] | None = None,
    near: Table | None = None,
    *,
    solutions: int = 5,
    words: bool = False,
    tolerance: float = 0.01,
    seed: int = 0,
) -> Inversion:
    """Find up to `solutions` distinct inputs for which a fuzzy model gives the `targets`.

    `targets` and `fixed` hold cells by name: numbers, fuzzy numbers or labels. The other inputs stay inside
    their `bounds` and ranges, and with `words` those that have labels take only labels. With `near`, a table
    of one case, the answers are the smallest changes to it. A number or a fuzzy number is reached when it is
    missed by at most `tolerance`, a share of the target's range in training.
    """
    assert isinstance(task, FuzzyTask), "tables of numbers have an inversion of their own"
    check_search(len(task.inputs), near, solutions, tolerance, seed)
    domain = task.domain if model.is_empirical else None
    goals, inputs = (
        goals_of(task, model, targets),
        inputs_of(task, model, domain, fixed or {}, bounds or {}, near),
    )
    if words and not any(x.words.labels for x in inputs):
        raise InputError("no input has labels, so the answer cannot be in words")
    problem = InverseProblem(task, model, inputs, goals, domain, near is not None, tolerance)
    rng = np.random.default_rng(seed)
    answers = [] if problem.new_shape else _answers(problem, solutions, words, rng)
    if (not answers or answers[0].missed) and (loose := problem.loosened()):
        others = _answers(loose, solutions, words, rng)
        if not others[0].missed:
            log.warning("The training rows have nothing like this answer, so trust it less.")
        answers = answers if answers and others[0].missed else others
    _note_ends_beyond(problem, answers[0])
    return Inversion(not answers[0].missed, tuple(answer.solution(problem) for answer in answers))


def _note_ends_beyond(problem: InverseProblem, best: Answer) -> None:
    """`at most 60` asks for a value of at most 60, where users may have meant the whole answer."""
    for target, goal in problem.goals:
        if type(goal) is Region and not best.missed and shape_of(goal.cell.at(2).outline[None]) == INTERVAL:
            name, (low, high) = problem.task.targets[target], best.outputs[target].support
            if high > goal.cell.points[-1] + problem.tolerance * goal.span:
                log.info("The upper end of %s passes the limit. To cap it, use the target %s_hi.", name, name)
            if low < goal.cell.points[0] - problem.tolerance * goal.span:
                log.info("The lower end of %s passes the limit. To cap it, use the target %s_lo.", name, name)


def _answers(problem: InverseProblem, count: int, words: bool, rng: np.random.Generator) -> list[Answer]:
    if all(x.settled for x in problem.inputs):
        given = Answer.of(problem, [x.text or "" for x in problem.inputs])
        labels_only = all(isinstance(goal, Label) for _, goal in problem.goals)
        if not any(x.free for x in problem.inputs):
            return [given]
        if not given.missed and (given.error == 0 or labels_only):
            log.info("The case already meets the target.")
            return [given]

    found, run = _simplest(problem, count, words, rng)
    return found[:1] if found[0].missed else _with_alternatives(problem, found, count, run, words, rng)


def _simplest(
    problem: InverseProblem, count: int, words: bool, rng: np.random.Generator
) -> tuple[list[Answer], int]:
    """The answers in the simplest space that serves, and its `run`. Small spaces get further tries."""
    spaces, slack = list(_spaces(problem, words)), problem.tolerance / 10
    retries = [space for space in spaces if space.is_small] * _RETRIES
    found: list[Answer] = []
    answers: list[Answer] = []
    for space in spaces + retries:
        answers = _search(space, count, rng, [answer.outline for answer in answers[:2]])
        if not found or (answers[0].missed, answers[0].error + slack) < (found[0].missed, found[0].error):
            found, run = answers, space.run
        if not found[0].missed and found[0].error <= slack:
            break
    return found, run


def _with_alternatives(
    problem: InverseProblem, found: list[Answer], count: int, run: int, words: bool, rng: np.random.Generator
) -> list[Answer]:
    """Near a case, all starts end at the smallest change. The next do without the input that moved most."""
    latest, most_change = found[0], max(_DETOUR * found[0].change, 1)
    for _ in range(count - 1 if problem.near else 0):
        can_stay = [x.free and x.settled for x in problem.inputs]
        moved = problem.distances(latest.outline, problem.given) * can_stay
        problem = problem.holding(int(moved.argmax()))
        if not moved.any() or not any(x.free for x in problem.inputs):
            break
        latest = _search(Space(problem, run, words), 1, rng)[0]
        if latest.missed or latest.change > most_change:
            break
        found.append(latest)
    return _distinct(problem, [x for x in found if not x.missed and x.change <= most_change])[:count]


def _spaces(problem: InverseProblem, words: bool) -> Iterator[Space]:
    """From the simplest answers up: labels, numbers of the usual shape, free corners, free cuts."""
    free = [x for x in problem.inputs if x.free and not x.is_category]
    vague = all(isinstance(goal, Region) for _, goal in problem.goals)
    labels_fit = all(x.fitting_labels for x in free if x.words.labels) and any(x.words.labels for x in free)
    if words or (vague and labels_fit and not problem.near):
        yield Space(problem, words=True)
    if words:
        return
    yield Space(problem)
    if any(x.shape != CRISP for x in free):
        yield Space(problem, run=4)
        ends = min(max(len(goal.cell.points) for _, goal in problem.goals), 2 * problem.cuts)
        if ends > 4 and any(x.shape & TRIANGLE for x in free) and ends * len(free) <= _MOST_GENES:
            yield Space(problem, run=ends)


def _search(space: Space, count: int, rng: np.random.Generator, hints: Sequence[Floats] = ()) -> list[Answer]:
    """Distinct answers, best first. It stops once it has `count` exact ones."""
    problem = space.problem
    found: list[Answer] = []
    for genes in candidates(space, 3 + (count if problem.near else 2 * count), rng, hints):
        found = _distinct(problem, [*found, _shortest(space, genes)])
        if not problem.near and sum(answer.error == 0 for answer in found) >= count:
            break
    return found


def _shortest(space: Space, genes: Floats) -> Answer:
    """The individual in as few digits as lose nothing."""
    full = Answer.of(space.problem, space.texts(genes, 9))
    for digits in range(3, 9):
        short = Answer.of(space.problem, space.texts(genes, digits))
        if short.missed <= full.missed and short.error <= full.error:
            return short
    return full


def _distinct(problem: InverseProblem, answers: list[Answer]) -> list[Answer]:
    """Near a case, changes may be small, so they need differ only by a quarter of the smaller one."""
    kept: list[Answer] = []
    unfelt = 0 if problem.near else problem.tolerance / 10  # such errors give way to nearness to the rows
    for answer in sorted(answers, key=lambda own: (own.missed, max(own.error, unfelt), own.change)):
        if all(
            problem.distances(answer.outline, other.outline).max()
            > (min(_DISTINCT, other.change / 4) if problem.near else _DISTINCT)
            for other in kept
        ):
            kept.append(answer)
    return kept
