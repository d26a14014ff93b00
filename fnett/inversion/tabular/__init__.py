"""Inversion of classifiers and regressors, whose inputs are numbers and categories."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fnett.data.table import Table
from fnett.errors import InputError, log
from fnett.interfaces.model import Model
from fnett.interfaces.predictors import Classifier, Regressor
from fnett.inversion.answers import Inversion, Solution
from fnett.inversion.request import by_name, check_search
from fnett.inversion.tabular.goals import EXACT, MISSED, Goal, WantedClass, WantedValues
from fnett.inversion.tabular.search import Candidate, RowSearch
from fnett.inversion.tabular.space import RowSpace
from fnett.tasks.regress import RegressTask
from fnett.tasks.tabular import TabularTask

_STARTS = 4
_DISTINCT = 0.05  # solutions differ by this share of some input's range
_DETOUR = 3  # other solutions may change a case this many times as much as the best, or by one whole range


def invert_row(
    task: TabularTask[Any, Any],
    model: Model,
    targets: Mapping[str, str | float],
    fixed: Mapping[str, str | float | None] | None = None,
    bounds: Mapping[str, tuple[float, float]] | None = None,
    near: Table | None = None,
    *,
    solutions: int = 5,
    words: bool = False,
    tolerance: float = 0.01,
    seed: int = 0,
) -> Inversion:
    """Up to `solutions` distinct rows for which the model gives the `targets`: a class, or values.

    With `near`, a table of one case, they are the smallest changes to it. Without one, a class is sought near
    the usual row of training, as most of the rows that have a given class are like none that was seen.
    """
    check_search(len(task.inputs), near, solutions, tolerance, seed)
    if words:
        raise InputError("no input has labels, so the answer cannot be in words")
    goal = _goal(task, model, targets, tolerance)
    held, narrowed = by_name(fixed or {}, task.inputs, "input"), by_name(bounds or {}, task.inputs, "input")
    space = RowSpace.of(task.encoder, held, narrowed, near, near is not None or isinstance(goal, WantedClass))
    if space.near and near is None:
        log.info("With no case from --near, inputs start at their medians and commonest categories.")
    rng = np.random.default_rng(seed)
    found = _found(RowSearch(space, goal, rng), solutions)
    if (
        found[0].grade > EXACT
        and (space.each("free") & space.each("whole") & ~space.each("is_category")).any()
    ):
        finer = _found(RowSearch(space.with_fractions(), goal, rng), solutions)
        if finer[0].grade < found[0].grade and finer[0].grade < MISSED:
            log.info("No whole numbers were found that meet the target, so the answer has fractions.")
            found = finer
    answers = (_solution(space, goal, candidate, near is not None) for candidate in found)
    return Inversion(found[0].grade < MISSED, tuple(answers))


def _goal(
    task: TabularTask[Any, Any], model: Model, targets: Mapping[str, str | float], tolerance: float
) -> Goal:
    if not isinstance(model, Classifier | Regressor):
        raise InputError(f"a model of the {task.name} task cannot be inverted")
    if not (wanted := by_name(targets, task.targets, "target")):
        raise InputError(f"name a target, as in {task.targets[0]}=VALUE")
    if isinstance(model, Classifier):
        return WantedClass(model, task.targets[0], str(wanted[task.targets[0]]))
    assert isinstance(task, RegressTask)
    return WantedValues(task, model, wanted, tolerance)


def _found(search: RowSearch, count: int) -> list[Candidate]:
    """Distinct and best first. Where the goal is out of reach, only the closest."""
    space = search.space
    at_home = search.best_of(space.each("home")[None])
    if not space.each("free").any():
        return [at_home]
    if space.near and at_home.grade == EXACT:
        if not at_home.change:
            log.info("The case already meets the target.")
        return [at_home]
    found: list[Candidate] = []
    for candidate in search.candidates(_STARTS if space.near else _STARTS + 2 * count):
        found = _distinct(space, [*found, candidate])
        if not space.near and sum(other.grade == EXACT for other in found) >= count:
            break
    if found[0].grade >= MISSED:
        return found[:1]
    most_change = max(_DETOUR * found[0].change, 1)
    if space.near:
        found = _distinct(space, found + _alternatives(search, found[0], count - 1, most_change))
    return [other for other in found if other.grade < MISSED and other.change <= most_change][:count]


def _alternatives(search: RowSearch, latest: Candidate, count: int, most_change: float) -> list[Candidate]:
    """Each does without the input that moved most in the one before."""
    space, found = search.space, []
    for _ in range(count):
        moved = space.distances(latest.row, space.each("home"))
        space = space.holding(int(moved.argmax()))
        if not moved.any() or not space.each("free").any():
            break
        latest = min(RowSearch(space, search.goal, search.rng).candidates(2))
        if latest.grade >= MISSED or latest.change > most_change:
            break
        found.append(latest)
    return found


def _distinct(space: RowSpace, candidates: list[Candidate]) -> list[Candidate]:
    """Near a case, changes may be small, so they need differ only by a quarter of the smaller one."""
    kept: list[Candidate] = []
    for candidate in sorted(candidates):
        if all(
            space.distances(candidate.row, other.row).max()
            > (min(_DISTINCT, other.change / 4) if space.near else _DISTINCT)
            for other in kept
        ):
            kept.append(candidate)
    return kept


def _solution(space: RowSpace, goal: Goal, candidate: Candidate, has_case: bool) -> Solution:
    outputs, error = goal.outcome(space.features(candidate.row[None]))
    inputs = {axis.name: axis.text(value) for axis, value in zip(space.axes, candidate.row, strict=True)}
    before = {axis.name: axis.text(axis.origin) for axis in space.axes if has_case}
    return Solution(
        inputs=inputs,
        outputs=outputs,
        words={},
        error=round(error, 5),
        changed={name: text for name, text in before.items() if text != inputs[name]},
        change=round(candidate.change, 5) if has_case else None,
    )
